"""A model as it may be saved: with no total of a few rows, nor one to be had by subtraction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.evidence import Evidence, Model, Profile, Sample, Tally
from explainer.model.schema import Bools, Ints
from explainer.model.tallies import FEWEST_TO_AVERAGE, without_small_totals
from explainer.model.tree import Tree

MOST_PARTS = 64  # only a tree whose size was set cuts a column into more


def fit_to_save(model: Model, segments: Sequence[Ints]) -> Model:
    """`segments` hold positions among the leaves."""
    tree, evidence = model.tree, model.evidence
    if evidence is None or (charted := evidence.data or evidence.test) is None:
        return model
    data, test = evidence.data, evidence.test
    profiles = [_without_remainders(each, tree, charted.groups.cases) for each in evidence.profiles]
    shown = tuple(each for each in profiles if np.count_nonzero(each.outcomes.cases) > 1)
    if tree.schema.is_regression:
        data, test = (each and without_small_totals(each) for each in (data, test))
    elif test:
        test = _with_small_groups_joined(test, tree, segments)
    return replace(model, evidence=replace(evidence, data=data, test=test, profiles=shown))


def _are_few(cases: Ints) -> Bools:
    return (cases > 0) & (cases < FEWEST_TO_AVERAGE)


def _with_small_groups_joined(test: Sample, tree: Tree, segments: Sequence[Ints]) -> Sample:
    """Their outcomes go to the likest other group of their segment and verdict.

    So the scores and page one stay exact. Their numbers of cases stay, since by those a saved
    tree knows its own table.
    """
    cases, totals, errors = (
        _cases_counted(test, tree),
        test.groups.totals.copy(),
        test.errors.copy(),
    )
    verdicts, shares = tree.predictions[tree.leaves], tree.shares[tree.leaves]
    segment = np.full(len(cases), -1)
    for number, members in enumerate(segments):
        segment[members] = number
    for group in np.argsort(cases, kind="stable").tolist():
        if not _are_few(cases[group]):
            continue
        is_alike = (verdicts == verdicts[group]) & (segment == segment[group])
        others = np.flatnonzero(is_alike & (cases > 0))
        if len(others := others[others != group]):
            gaps = np.abs(shares[others] - shares[group]).sum(axis=1)
            likest = others[gaps.argmin()]
            for counts in (cases, totals, errors):
                counts[likest] += counts[group]
                counts[group] = 0
    return replace(test, groups=Tally(test.groups.cases, totals), errors=errors)


def _cases_counted(test: Sample, tree: Tree) -> Ints:
    """How many cases' outcomes each group holds: those that it got right, and the others."""
    verdicts = tree.predictions[tree.leaves].astype(np.intp)
    return np.rint(test.groups.totals[np.arange(len(verdicts)), verdicts] + test.errors).astype(
        np.intp
    )


def joined_groups(model: Model) -> Bools:
    """By leaf: whether it gave or took outcomes in the test when the tree was saved."""
    tree, test = model.tree, model.evidence.test if model.evidence else None
    if test is None or tree.schema.is_regression:
        return np.zeros(len(tree.leaves), dtype=bool)
    return np.asarray(_cases_counted(test, tree) != test.groups.cases)


def evidence_as_counted(model: Model) -> Evidence:
    """With the test's cases where their outcomes are."""
    evidence = model.evidence or Evidence()
    if evidence.test is None or not joined_groups(model).any():
        return evidence
    groups = replace(evidence.test.groups, cases=_cases_counted(evidence.test, model.tree))
    return replace(evidence, test=replace(evidence.test, groups=groups))


def _without_remainders(profile: Profile, tree: Tree, by_leaf: Ints) -> Profile:
    """Empties bands until no branch's total, less theirs or taken from theirs, is of a few rows."""
    cases = profile.outcomes.cases.copy()
    parts = list(_parts(tree, profile.bands[0].column, by_leaf))
    if len(parts) > MOST_PARTS:
        cases[:], parts = 0, parts[:1]
    meets = np.array([[not (band & part).is_empty for band in profile.bands] for part, _ in parts])
    sizes = np.array([size for _, size in parts])
    while (bands := _telling_bands(cases, sizes, meets)) is not None:
        cases[bands[cases[bands].argmin()]] = 0
    return replace(profile, outcomes=Tally(cases, profile.outcomes.totals * (cases > 0)[:, None]))


def _parts(tree: Tree, column: int, by_leaf: Ints) -> Iterator[tuple[Condition, int]]:
    """The branches that this column alone sets apart, with their cases."""
    pending = [(0, Condition.anything(column, tree.schema.columns[column]))]
    while pending:
        node, condition = pending.pop()
        if tree.asks[node] == column:
            pending += [(child, condition & tree.answer(child)) for child in tree.children[node]]
        else:
            yield condition, int(by_leaf[tree.leaf_positions(node)].sum())


def _telling_bands(cases: Ints, sizes: Ints, meets: Bools) -> Ints | None:
    """Some that together are a few rows from a run of the parts. `meets` is (parts, bands)."""
    for first, end in combinations(range(len(sizes) + 1), 2):
        touching = meets[first:end].any(axis=0) & (cases > 0)
        within = touching & ~meets[:first].any(axis=0) & ~meets[end:].any(axis=0)
        for bands in (within, touching):
            if bands.any() and _are_few(np.abs(sizes[first:end].sum() - cases[bands].sum())):
                return np.flatnonzero(bands)
    return None
