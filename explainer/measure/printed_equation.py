"""The equation as it is printed, and what each column does to a typical case."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import floor, inf, isfinite, log10

import numpy as np

from explainer.measure.printed_cuts import printed_edges
from explainer.measure.typical_values import (
    TypicalMove,
    category_steps,
    moving_together,
    number_step,
    occurs,
    step_within,
)
from explainer.model.conditions import moved
from explainer.model.equation import SECONDS_PER_DAY, Equation, Term
from explainer.model.evidence import Effect
from explainer.model.schema import Floats, Kind, Rows
from explainer.numerals import significant

FEWEST_DIGITS = 4
CAUTIOUS_DIGITS = 6  # where nothing tells how large a column's values get
SCORE_TOLERANCE = 0.008  # at the very worst corner of the ranges: 0.2 points of probability
SPREAD_TOLERANCE = 0.001
CAUTIOUS_DATES = (0.0, 50_000.0 * SECONDS_PER_DAY)  # 1970 to 2106
EDGE_NOISE = 1e-12  # relative; what arithmetic leaves on a bin's edge
SAMPLE_ROWS = 30_000


def rounded(equation: Equation, rows: Sequence[Rows]) -> Equation:
    """With the fewest digits at which it still gives its model's answers."""
    rows = [part for part in rows if len(part)]
    equation = replace(equation, terms=tuple(t for t in equation.terms if any(t.coefficients)))
    digits = _digits(equation, rows)
    terms = [_term_to(term, digits[term.column]) for term in equation.terms]
    intercepts = tuple(significant(number, digits[None]) for number in equation.intercepts)
    return _with_printed_bins(replace(equation, intercepts=intercepts, terms=tuple(terms)), rows)


def _term_to(term: Term, digits: int) -> Term:
    return replace(term, coefficients=tuple(significant(c, digits) for c in term.coefficients))


def _digits(equation: Equation, rows: Sequence[Rows]) -> dict[int | None, int]:
    """By column, None being the intercepts. Digits go to whatever could be furthest off."""
    terms = _by_column(equation)
    probes = {index: _probes(equation, index, terms[index], rows) for index in terms}
    digits: dict[int | None, int] = dict.fromkeys([*terms, None], FEWEST_DIGITS)
    if unknown := [index for index in terms if probes[index] is None]:
        # A large intercept is a sign of large terms that cancel it, unless it is in the
        # outcome's own units.
        large = floor(log10(max(map(abs, equation.intercepts)) / 100 + 1))
        extra = 1 if equation.link == "identity" else large
        digits |= dict.fromkeys([*unknown, None], CAUTIOUS_DIGITS + extra)
    known = {index: values for index, values in probes.items() if values is not None}

    def error(index: int | None) -> float:
        if index is None:
            return max(abs(significant(b, digits[None]) - b) for b in equation.intercepts)
        short = [_term_to(term, digits[index]) for term in terms[index]]
        gaps = _added(equation, short, known[index]) - _added(equation, terms[index], known[index])
        return float(np.abs(gaps[np.isfinite(gaps)]).max(initial=0.0))

    errors = {index: error(index) for index in [*known, None]}
    tolerance = _tolerance(equation, known, rows)
    while sum(errors.values()) > tolerance:  # ends by 17 digits, where every error is 0
        worst = max(errors.values())
        for index in [index for index in errors if errors[index] > worst / 2]:
            digits[index] += 1
            errors[index] = error(index)
    return digits


def _tolerance(equation: Equation, probes: dict[int, Floats], rows: Sequence[Rows]) -> float:
    if equation.link != "identity":
        return SCORE_TOLERANCE if equation.link == "logistic" else SCORE_TOLERANCE / 2
    if rows:
        spreads = [_spread(equation.scores(_thinned(part).values)) for part in rows]
    else:  # the ends of a range lie further out than most cases do
        terms = _by_column(equation)
        recorded = {index: values[np.isfinite(values)] for index, values in probes.items()}
        spreads = [_spread(_added(equation, terms[i], recorded[i])) / 2 for i in probes]
    return SPREAD_TOLERANCE * max(spreads, default=0.0) or 1e-5 * abs(equation.intercepts[0])


def _spread(scores: Floats) -> float:
    finite = scores[np.isfinite(scores)]
    return float(finite.std()) if len(finite) else 0.0


def _probes(
    equation: Equation, index: int, terms: Sequence[Term], rows: Sequence[Rows]
) -> Floats | None:
    """Values that reach every term of a column and both ends of its range, if that is known."""
    column = equation.schema.columns[index]
    if column.kind is Kind.CATEGORY:
        return np.append(np.arange(column.unseen_code + 1.0), np.nan)
    ends = [end.reduce(part.values[index]) for part in rows for end in (np.fmin, np.fmax)]
    ends = [end for end in ends if isfinite(end)] or list(_extent(equation, index) or ())
    if not ends and column.kind is Kind.DATE:
        ends = list(CAUTIOUS_DATES)
    if not ends and any(term.condition is None for term in terms):
        return None
    edges = [edge for term in terms if term.condition for edge in term.condition.edges]
    across = np.linspace(min(ends, default=0.0), max(ends, default=0.0), 33)
    return np.array([*across, *edges, np.nan])


def _extent(equation: Equation, index: int) -> tuple[float, float] | None:
    return equation.extents[index] if equation.extents else None


def _with_printed_bins(equation: Equation, rows: Sequence[Rows]) -> Equation:
    columns = equation.schema.columns
    bins = [
        term.condition
        for term in equation.terms
        if term.condition and term.condition.edges and columns[term.column].kind is Kind.NUMBER
    ]
    if not bins:
        return equation
    slack = {
        (condition.column, edge): (edge - abs(edge) * EDGE_NOISE, edge + abs(edge) * EDGE_NOISE)
        for condition in bins
        for edge in set(condition.edges) - {-inf, inf}
    }
    schema, moves = printed_edges(equation.schema, bins, slack, rows)
    terms = [
        replace(t, condition=t.condition and moved(t.condition, moves)) for t in equation.terms
    ]
    kept = (term for term in terms if term.condition is None or not term.condition.is_empty)
    return replace(equation, schema=schema, terms=tuple(kept))


def effects(equation: Equation, rows: Rows | None) -> tuple[Effect, ...]:
    """A typical case with each column in turn moved by a realistic step; the largest first."""
    terms = _by_column(equation)
    known = _thinned(rows) if rows is not None and len(rows) else None
    steps = {}
    for index in terms:
        if (step := _step(equation, index, known)) is None:
            return ()
        steps[index] = step
    typical = {i: _added(equation, terms[i], np.array([steps[i].typical])) for i in terms}
    scores = sum(typical.values(), np.array([equation.intercepts]))

    def effect(index: int, end: float, along: dict[int, tuple[float, float]]) -> Effect:
        moves = {index: (steps[index].start, end), **along}
        added = (
            _added(equation, terms[i], np.array(move)) - typical[i] for i, move in moves.items()
        )
        before, after = _answers(equation, sum(added, scores)).tolist()
        return Effect(index, steps[index].start, end, tuple(before), tuple(after), tuple(along))

    alone = []
    for index, step in steps.items():
        ends = [end for end in step.ends if known is None or occurs(known, steps, index, end)]
        alone += _largest_first(effect(index, end, {}) for end in ends)[:1]
    if known is None:
        return tuple(_largest_first(alone))
    partners = moving_together(known, steps, [each.column for each in _largest_first(alone)])
    leading = (each for each in alone if each.column in partners)
    return tuple(_largest_first(effect(e.column, e.end, partners[e.column]) for e in leading))


def _largest_first(found: Iterable[Effect]) -> list[Effect]:
    defined = (each for each in found if np.isfinite([each.before, each.after]).all())
    return sorted(defined, key=_size, reverse=True)


def _step(equation: Equation, index: int, rows: Rows | None) -> TypicalMove | None:
    column = equation.schema.columns[index]
    values = np.empty(0) if rows is None else rows.values[index]
    recorded = values[np.isfinite(values)]
    if column.kind is Kind.CATEGORY:
        return category_steps(column, recorded)
    if len(recorded):
        return number_step(column, recorded)
    if len(values):
        return TypicalMove(np.nan, np.nan, ())
    extent = _extent(equation, index)
    return None if extent is None else step_within(column, *extent)


def _size(effect: Effect) -> float:
    return max(
        abs(after - before) for before, after in zip(effect.before, effect.after, strict=True)
    )


def _answers(equation: Equation, scores: Floats) -> Floats:
    with np.errstate(all="ignore"):
        if equation.link != "identity":
            return equation.chances(scores)
        return (
            scores if equation.output is None else equation.output.function(scores[:, 0])[:, None]
        )


def _by_column(equation: Equation) -> dict[int, list[Term]]:
    terms = defaultdict[int, list[Term]](list)
    for term in equation.terms:
        terms[term.column].append(term)
    return dict(terms)


def _added(equation: Equation, terms: Sequence[Term], values: Floats) -> Floats:
    """(values, scores): what the terms of one column add to the scores; NaN where undefined."""
    kind = equation.schema.columns[terms[0].column].kind
    inputs = np.array([term.inputs(values, kind) for term in terms]).T
    inputs[np.isinf(inputs)] = np.nan
    return np.asarray(inputs @ np.array([term.coefficients for term in terms]))


def _thinned(rows: Rows) -> Rows:
    if len(rows) <= SAMPLE_ROWS:
        return rows
    return rows.take(np.sort(np.random.default_rng(0).integers(len(rows), size=SAMPLE_ROWS)))
