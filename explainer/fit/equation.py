"""The equation to set beside a tree: logistic or linear, small enough to print whole."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from explainer.fit.sampling import sample_of, sparing_rare_classes
from explainer.fit.solvers import fit_logistic, fit_ridge, most_useful
from explainer.model.conditions import Condition
from explainer.model.equation import Equation, Term
from explainer.model.schema import Column, Floats, Kind, Rows, Schema
from explainer.model.small_groups import TEACHING_ROWS
from explainer.model.tallies import FEWEST_TO_AVERAGE

MAX_TERMS = 24
MAX_TERMS_UNSELECTED = 40  # a page holds this many, so they are kept if they are all there is
MAX_COEFFICIENTS = 100  # in all the scores of an equation for many classes
MAX_CATEGORIES = 200  # the commonest of one column compete for a term
MOST_ROWS = 200_000
SELECTION_CELLS = 4_000_000
ABSENT_SCORE = -30.0  # of a class that no row has; the other scores add up to 0


class _Input(NamedTuple):
    """Terms that are kept or left out together: a category, or a number and its blank."""

    value: Term
    blank: Term | None = None

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.value,) if self.blank is None else (self.value, self.blank)


class _Scaling(NamedTuple):
    centre: float = 0.0
    scale: float = 1.0
    fill: float = 0.0  # what a blank counts as


def fit_equation(rows: Rows) -> Equation | None:
    """None where the outcome does not vary, or no column does."""
    assert rows.outcome is not None
    schema = rows.schema
    usable = np.isfinite(rows.outcome) & (
        schema.is_regression | (rows.outcome < len(schema.classes))
    )
    if not usable.all():
        return fit_equation(rows.take(usable))
    if not len(rows) or np.ptp(rows.outcome) == 0:
        return None
    if _can_be_sampled(rows.outcome, schema):
        return fit_equation(rows.take(sample_of(len(rows), MOST_ROWS)))
    inputs = _selected(list(_inputs(rows)), rows, rows.outcome)
    if not inputs:
        return None
    design, scalings = _design(inputs, rows)
    if schema.is_regression:
        weights = fit_ridge(design, rows.outcome)
    else:
        weights = _class_weights(design, rows.outcome, len(schema.classes))
    return _in_original_units(schema, inputs, scalings, weights)


def _can_be_sampled(outcome: Floats, schema: Schema) -> bool:
    """Whether a long table's sample would still hold plenty of its rarest class."""
    if len(outcome) <= 2 * MOST_ROWS or schema.is_regression:
        return len(outcome) > 2 * MOST_ROWS
    return bool(np.bincount(outcome.astype(np.intp)).min() > len(outcome) / 40)


def _inputs(rows: Rows) -> Iterator[_Input]:
    for index, (column, values) in enumerate(zip(rows.schema.columns, rows.values, strict=True)):
        if column.kind is Kind.CATEGORY:
            for condition in _categories(index, values, column):
                yield _Input(Term(index, (), condition))
            continue
        blank = Term(index, (), Condition(index, (), True))
        has_blanks = bool(np.isnan(values).any())
        if 0 < np.fmax.reduce(values) / 2 - np.fmin.reduce(values) / 2 < 1e150:  # can be squared
            yield _Input(Term(index, ()), blank if has_blanks or column.has_blanks else None)
        elif has_blanks and not np.isnan(values).all():
            yield _Input(blank)


def _categories(index: int, values: Floats, column: Column) -> list[Condition]:
    """All but the commonest, which is the reference. Rare and unseen ones count as that one."""
    counts, blank = column.counts(values), column.blank_code
    counts[column.unseen_code] = 0
    commonest = np.argsort(-counts, kind="stable")[1 : MAX_CATEGORIES + 1]
    enough = np.clip(
        len(values) // 200, 2 if len(values) <= TEACHING_ROWS else FEWEST_TO_AVERAGE, 30
    )
    return [
        Condition(index, (), True) if code == blank else Condition.of_codes(index, [code], False)
        for code in sorted(commonest[counts[commonest] >= enough].tolist())
    ]


def _selected(inputs: list[_Input], rows: Rows, outcome: Floats) -> list[_Input]:
    """As many of the most useful inputs as can be printed on a page."""
    regression = rows.schema.is_regression
    room = len(rows) // 3 if regression else MAX_COEFFICIENTS // len(rows.schema.classes)
    sizes = [len(each.terms) for each in inputs]
    if sum(sizes) <= np.clip(room, 2, MAX_TERMS_UNSELECTED):
        return inputs
    room = int(np.clip(room, 2, MAX_TERMS))
    size = int(np.clip(SELECTION_CELLS // sum(sizes), 1_000, 20_000))
    which, _ = sparing_rare_classes(
        np.zeros(len(rows), np.intp) if regression else outcome.astype(np.intp), size
    )
    design = _design(inputs, rows.take(which))[0][1:]
    targets = outcome[which, None]
    if not regression:
        targets = (targets == np.unique(targets)).astype(np.float64)
    return [inputs[place] for place in most_useful(design, targets, sizes, room)]


def _design(inputs: Sequence[_Input], rows: Rows) -> tuple[Floats, list[_Scaling]]:
    """(1 + terms, rows), led by ones. Numbers are standardised; indicators stay 0 and 1."""
    design = np.empty((1 + sum(len(each.terms) for each in inputs), len(rows)))
    design[0] = 1.0
    lines, scalings = iter(design[1:]), []
    for each in inputs:
        values, kind = rows.values[each.value.column], rows.schema.columns[each.value.column].kind
        own = [next(lines) for _ in each.terms]
        for line, term in zip(own, each.terms, strict=True):
            line[:] = term.inputs(values, kind)
        scalings.append(_standardise(*own) if each.value.condition is None else _Scaling())
    return design, scalings


def _standardise(line: Floats, blanks: Floats | None = None) -> _Scaling:
    """In place, with the median for a blank."""
    fill = 0.0
    if blanks is not None and not blanks.all():
        line[blanks > 0] = fill = float(np.median(line[blanks == 0]))
    centre = float(line.mean())
    line -= centre
    scale = float(np.sqrt(line @ line / len(line))) or 1.0
    line /= scale
    return _Scaling(centre, scale, fill)


def _class_weights(design: Floats, outcome: Floats, classes: int) -> Floats:
    """(scores, 1 + terms)."""
    codes = outcome.astype(np.intp)
    if classes == 2:
        return fit_logistic(design, codes, scores=1)
    present = np.bincount(codes, minlength=classes) > 0
    weights = np.zeros((classes, len(design)))
    weights[~present, 0] = ABSENT_SCORE
    weights[present] = fit_logistic(design, np.cumsum(present)[codes] - 1, int(present.sum()))
    return weights


def _in_original_units(
    schema: Schema, inputs: Sequence[_Input], scalings: Sequence[_Scaling], weights: Floats
) -> Equation:
    by_term = iter(weights.T)
    intercepts, terms, columns = next(by_term), [], list(schema.columns)
    for (value, blank), scaling in zip(inputs, scalings, strict=True):
        per_unit = next(by_term) / scaling.scale
        intercepts = intercepts - per_unit * scaling.centre
        terms.append(replace(value, coefficients=tuple(per_unit.tolist())))
        if blank is not None:
            added = next(by_term) + per_unit * scaling.fill
            terms.append(replace(blank, coefficients=tuple(added.tolist())))
        elif value.condition is None:  # with no term for it, a blank would be read as a zero
            columns[value.column] = replace(columns[value.column], takes_blank=False)
    return Equation(
        replace(schema, columns=tuple(columns)),
        "identity" if schema.is_regression else "logistic" if len(weights) == 1 else "softmax",
        tuple(intercepts.tolist()),
        tuple(terms),
        fitted_here=True,
    )
