"""What later stages take for granted about a Model, checked for one that comes from a file."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf, isfinite
from operator import lt

import numpy as np

from explainer.limits import MAX_CLASSES, MAX_COLUMNS, MAX_NODES
from explainer.model.conditions import Condition
from explainer.model.equation import Equation
from explainer.model.evidence import Contest, Effect, Evidence, Model, Sample, Tally
from explainer.model.schema import Floats, Ints, Kind, Schema
from explainer.model.tallies import FEWEST_TO_AVERAGE
from explainer.model.tree import Tree, preorder

MOST_CASES = 2**53  # so that counts stay exact, and their sums cannot overflow


def check_model(model: Model) -> None:
    """Raises a ValueError that names the first fault."""
    _check_tree(model.tree)
    if model.equation is not None:
        _check_equation(model.equation, model.tree.schema)
    if model.evidence is not None:
        _check_evidence(model.evidence, model.tree)
        for effect in model.evidence.effects:
            _check_effect(effect, model.equation)


def _need(truth: object, what: str) -> None:
    if not truth:
        raise ValueError(f"bad {what}")


def _within(numbers: Iterable[float] | Floats | Ints, low: float, high: float) -> bool:
    """NaN and the infinities are within nothing."""
    array = numbers if isinstance(numbers, np.ndarray) else np.fromiter(numbers, np.float64)
    return bool((np.isfinite(array) & (array >= low) & (array <= high)).all())


def _check_array(
    array: Floats | Ints, shape: tuple[int, ...], what: str, low: float = 0.0, high: float = inf
) -> None:
    _need(array.shape == shape and _within(array, low, high), what)


def _check_verdicts(verdicts: Floats, schema: Schema, what: str) -> None:
    if schema.is_regression:
        _need(np.isfinite(verdicts).all(), what)
    else:
        _need(np.isin(verdicts, np.arange(len(schema.classes))).all(), what)


def _check_threshold(threshold: float | None, position: int, schema: Schema) -> None:
    if threshold is not None:
        _need(0 <= position < len(schema.classes) and 0 <= threshold <= 1, "threshold")


def _check_schema(schema: Schema) -> None:
    _need(0 < len(schema.columns) <= MAX_COLUMNS, f"number of columns: 1 to {MAX_COLUMNS:,} fit")
    _need(len(schema.classes) <= MAX_CLASSES, f"number of classes: {MAX_CLASSES:,} fit")
    _need(len(set(schema.names)) == len(schema.columns), "column names")
    _need(len(set(schema.classes)) == len(schema.classes), "classes")
    for column in schema.columns:
        _need(len(set(column.categories)) == len(column.categories), "categories")
        _need(column.kind is Kind.CATEGORY or not column.categories, "categories")
        _need(not isinstance(column.zone, int) or abs(column.zone) < 24 * 60, "zone")


def _check_condition(condition: Condition, schema: Schema) -> None:
    index, edges, _ = condition
    _need(0 <= index < len(schema.columns), "column in a condition")
    _need(len(edges) % 2 == 0 and all(map(lt, edges, edges[1:])), "edges in a condition")
    column = schema.columns[index]
    if column.kind is Kind.CATEGORY:
        known = all(-1 <= edge <= column.unseen_code and edge.is_integer() for edge in edges)
        _need(known, "category in a condition")


def _check_tree(tree: Tree) -> None:
    _check_schema(tree.schema)
    _check_outline(tree)
    _check_questions(tree)
    nodes, classes = len(tree), len(tree.schema.classes)
    _check_array(tree.predictions, (nodes,), "predictions", low=-inf)
    _check_verdicts(tree.predictions, tree.schema, "predictions")
    _check_array(tree.shares, (nodes, classes), "shares", high=1 + 1e-9)
    _need(not classes or np.allclose(tree.shares.sum(axis=1), 1.0), "shares")
    _check_array(tree.sizes, (nodes,), "sizes", low=1, high=MOST_CASES)
    below = np.bincount(tree.parents[1:], tree.sizes[1:], minlength=nodes)
    _need((below == tree.sizes)[tree.asks >= 0].all(), "sizes")
    _check_array(tree.weights, (nodes,), "weights")
    _check_array(tree.impurities, (nodes,), "impurities", low=-inf)  # rounding may pass zero
    _check_threshold(tree.origin.threshold, tree.origin.threshold_class, tree.schema)
    for (column, _), (low, high) in tree.slack.items():
        _need(0 <= column < len(tree.schema.columns) and low <= high, "slack")


def _check_outline(tree: Tree) -> None:
    parents = tree.parents
    _need(parents.ndim == 1 and 0 < len(parents) <= MAX_NODES, f"nodes: 1 to {MAX_NODES:,} fit")
    earlier = (parents[1:] >= 0) & (parents[1:] < np.arange(1, len(parents)))
    _need(parents[0] == -1 and earlier.all(), "parents")
    _need(np.array_equal(preorder(tree.children)[0], np.arange(len(tree))), "order of nodes")


def _check_questions(tree: Tree) -> None:
    conditions = tree.conditions
    _need(len(conditions) == len(tree) and conditions[0] is None, "conditions")
    _need(conditions.count(None) == 1, "conditions")
    for children in filter(None, tree.children):
        answers = [tree.answer(child) for child in children]
        _check_bands(answers, tree.schema)
        index = answers[0].column
        whole = Condition.anything(index, tree.schema.columns[index])
        _need(len(answers) > 1 and _share_out(answers, whole), "answers to a question")


def _check_bands(bands: Sequence[Condition], schema: Schema) -> None:
    for band in bands:
        _check_condition(band, schema)
    _need(len({band.column for band in bands}) == 1, "column in a condition")


def _share_out(answers: Sequence[Condition], whole: Condition) -> bool:
    """Whether each value of `whole` passes exactly one of the answers."""
    spans = sorted(span for answer in answers for span in answer.spans)
    ends = (spans[0][0], spans[-1][1]) if spans else ()
    return (
        ends == whole.edges
        and all(one[1] == other[0] for one, other in pairwise(spans))
        and sum(answer.blank for answer in answers) == whole.blank
    )


def _check_equation(equation: Equation, of_tree: Schema) -> None:
    schema = equation.schema
    _check_schema(schema)
    _need(schema.is_regression == of_tree.is_regression == (equation.link == "identity"), "link")
    _need(equation.link != "logistic" or len(schema.classes) == 2, "link")
    _need(set(schema.classes) <= set(of_tree.classes), "classes in the equation")
    scores = 1 if equation.link in ("identity", "logistic") else len(schema.classes)
    for numbers in (equation.intercepts, *(term.coefficients for term in equation.terms)):
        _need(len(numbers) == scores and all(map(isfinite, numbers)), "coefficients")
    for term in equation.terms:
        _need(0 <= term.column < len(schema.columns), "column in the equation")
        if term.condition is None:
            _need(schema.columns[term.column].kind is not Kind.CATEGORY, "term")
        else:
            _check_condition(term.condition, schema)
            _need(term.condition.column == term.column and not term.condition.is_empty, "term")
    _need(len(equation.extents) in (0, len(schema.columns)), "extents")
    _need(all(low <= high for low, high in filter(None, equation.extents)), "extents")
    _check_threshold(equation.threshold, equation.threshold_class, schema)


def _check_evidence(evidence: Evidence, tree: Tree) -> None:
    schema = tree.schema
    for sample in filter(None, (evidence.data, evidence.test)):
        _check_sample(sample, tree)
    for profile in evidence.profiles:
        _check_bands(profile.bands, schema)
        _check_tally(profile.outcomes, len(profile.bands), schema)
        counted = profile.outcomes.totals.sum(axis=1)
        _need(schema.is_regression or (counted <= profile.outcomes.cases).all(), "totals")
    _need(_within(evidence.quartiles, 0, len(tree) - 1), "quartiles")
    _need(all(-inf < low <= high < inf for low, high in evidence.quartiles.values()), "quartiles")
    named = (*evidence.shuffled, *evidence.identifiers, *evidence.leaks)
    _need(_within(named, 0, len(schema.columns) - 1), "column in the evidence")
    _need(_within(evidence.shuffled.values(), -inf, inf), "shuffled")
    _need(0 <= (evidence.first_question_kept or 0) <= 1, "first_question_kept")


def _check_sample(sample: Sample, tree: Tree) -> None:
    _check_tally(sample.groups, len(tree.leaves), tree.schema)
    _need(sample.groups.cases.any(), "cases")
    _check_verdicts(np.array([sample.baseline]), tree.schema, "baseline")
    _check_array(sample.errors, (len(tree.leaves),), "errors")
    if tree.schema.classes:
        _check_class_counts(sample, tree)
    _need(_within((sample.baseline_error, sample.margin), 0, inf), "errors")
    _need(_within((sample.no_outcome, sample.no_answer), 0, MOST_CASES), "cases")
    for contest in filter(None, (sample.equation, sample.original)):
        _check_contest(contest, tree.schema)


def _check_class_counts(sample: Sample, tree: Tree) -> None:
    """A group may hold the outcomes of small ones, which then have none."""
    cases, counted = sample.groups.cases, sample.groups.totals.sum(axis=1)
    is_emptied = (counted + sample.errors == 0) & (cases > 0)
    room = cases + cases[is_emptied].sum()
    _need((counted <= room).all() and counted.sum() <= cases.sum(), "totals")
    _need((sample.errors <= room).all() and sample.errors.sum() <= cases.sum(), "errors")


def _check_contest(contest: Contest, schema: Schema) -> None:
    scores = (contest.tree, contest.other, contest.agreement)
    _need(_within(scores, 0, inf if schema.is_regression else 1), "scores")
    _need(0 <= contest.cases <= MOST_CASES and 0 <= contest.margin < inf, "scores")


def _check_tally(tally: Tally, cells: int, schema: Schema) -> None:
    _check_array(tally.cases, (cells,), "cases", high=MOST_CASES)
    if schema.is_regression:
        _need(tally.totals.shape == (cells, 2), "totals")
        withheld = np.isnan(tally.totals).all(axis=1) & (tally.cases < FEWEST_TO_AVERAGE)
        _need(_within(tally.totals[~withheld], -inf, inf), "totals")
        _need((tally.totals[~withheld, 1] >= 0).all(), "totals")
    else:
        _check_array(tally.totals, (cells, len(schema.classes)), "totals", high=MOST_CASES)


def _check_effect(effect: Effect, equation: Equation | None) -> None:
    columns = equation.schema.columns if equation else ()
    _need(equation and 0 <= effect.column < len(columns), "column in an effect")
    _need(_within(effect.along, 0, len(columns) - 1), "column in an effect")
    assert equation is not None
    column, classes = columns[effect.column], len(equation.schema.classes)
    for step in filter(lambda value: value == value, (effect.start, effect.end)):  # NaN: a blank
        is_code = 0 <= step <= column.unseen_code and step.is_integer()
        _need(is_code if column.kind is Kind.CATEGORY else isfinite(step), "step in an effect")
    low, high = (0.0, 1.0) if classes else (-inf, inf)
    for result in (effect.before, effect.after):
        _check_array(np.array(result), (classes or 1,), "effect", low, high)
