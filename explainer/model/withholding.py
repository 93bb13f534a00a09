"""A model as it may be saved: with no total of a few rows, nor one to be had by subtraction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.evidence import Evidence, Model, Profile, Sample, Tally
from explainer.model.schema import Bools, Ints
from explainer.model.tallies import FEWEST_TO_AVERAGE, recounted, without_small_totals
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
    if not evidence.data_is_training and _are_few(charted.groups.cases).any():
        shown = ()  # a chart's totals, less the other groups', would give the small ones'
    if tree.schema.is_regression:
        data, test = (each and without_small_totals(each) for each in (data, test))
    else:
        test = test and _without_small_counts(test, tree, segments)
        if not evidence.data_is_training:  # those groups are as small as the user asked
            data = data and _without_small_counts(data, tree, segments)
    saved = replace(model, evidence=replace(evidence, data=data, test=test, profiles=shown))
    if test is None:
        return without_test(saved)
    return _without_shuffles(saved) if _cases_left_out(test, tree) else saved


def without_test(model: Model) -> Model:
    evidence = replace(model.evidence or Evidence(), test=None, held_out=False)
    if evidence.data is None:  # the charts were of the test
        evidence = replace(evidence, profiles=())
    return _without_shuffles(replace(model, evidence=evidence))


def _without_shuffles(model: Model) -> Model:
    """They were measured on all the test rows."""
    return replace(model, evidence=replace(model.evidence or Evidence(), shuffled={}))


def _cases_left_out(sample: Sample, tree: Tree) -> int:
    if tree.schema.is_regression:
        return 0
    return sample.cases - int(_cases_counted(sample, tree).sum())


def _are_few(cases: Ints) -> Bools:
    return (cases > 0) & (cases < FEWEST_TO_AVERAGE)


def _without_small_counts(sample: Sample, tree: Tree, segments: Sequence[Ints]) -> Sample | None:
    """A small group's outcomes go to another with its verdict, so the scores stay exact.

    One in its own segment is best, since page one then stays exact too. The numbers of cases stay
    where they are, since by those a saved tree knows its own table.
    """
    verdicts = tree.predictions[tree.leaves].astype(np.intp)
    parts = verdicts.copy()
    for number, members in enumerate(segments, start=1):
        parts[members] += number * len(tree.schema.classes)
    sample = _joined_within(verdicts, _joined_within(parts, sample, tree), tree)
    is_alone = _are_few(_cases_counted(sample, tree))
    return _leaving_out(is_alone, sample, tree) if is_alone.any() else sample


def _joined_within(parts: Ints, sample: Sample, tree: Tree) -> Sample:
    """Each small group's outcomes are added to those of the likest other group of its part."""
    cases, shares = _cases_counted(sample, tree), tree.shares[tree.leaves]
    totals, errors = sample.groups.totals.copy(), sample.errors.copy()
    for group in np.argsort(cases, kind="stable").tolist():
        if not _are_few(cases[group]):
            continue
        others = np.flatnonzero((parts == parts[group]) & (cases > 0))
        if len(others := others[others != group]):
            gaps = np.abs(shares[others] - shares[group]).sum(axis=1)
            likest = others[gaps.argmin()]
            for counts in (cases, totals, errors):
                counts[likest] += counts[group]
                counts[group] = 0
    return replace(sample, groups=Tally(sample.groups.cases, totals), errors=errors)


def _leaving_out(groups: Bools, sample: Sample, tree: Tree) -> Sample | None:
    """Every score is then of the other rows: one of all of them would give these by subtraction."""
    rest = Tally(_cases_counted(sample, tree) * ~groups, sample.groups.totals * ~groups[:, None])
    if not rest.cases.any():
        return None
    return replace(recounted(sample, tree, rest), groups=Tally(sample.groups.cases, rest.totals))


def _cases_counted(sample: Sample, tree: Tree) -> Ints:
    """How many cases' outcomes each group holds: those that it got right, and the others."""
    verdicts = tree.predictions[tree.leaves].astype(np.intp)
    right = sample.groups.totals[np.arange(len(verdicts)), verdicts]
    return np.rint(right + sample.errors).astype(np.intp)


def joined_groups(sample: Sample | None, tree: Tree) -> Bools:
    """By leaf: whether it gave, took or lost outcomes when the tree was saved."""
    if sample is None or tree.schema.is_regression:
        return np.zeros(len(tree.leaves), dtype=bool)
    return np.asarray(_cases_counted(sample, tree) != sample.groups.cases)


def evidence_as_counted(model: Model) -> Evidence:
    """With each sample's cases where their outcomes are."""
    tree, evidence = model.tree, model.evidence or Evidence()

    def as_counted(sample: Sample | None) -> Sample | None:
        if sample is None or not joined_groups(sample, tree).any():
            return sample
        groups = Tally(_cases_counted(sample, tree), sample.groups.totals)
        return replace(sample, groups=groups, kept_back=_cases_left_out(sample, tree))

    return replace(evidence, data=as_counted(evidence.data), test=as_counted(evidence.test))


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
