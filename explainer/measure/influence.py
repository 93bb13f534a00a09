"""How much each column moves a model that is not one tree, and which way."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.equation import Equation
from explainer.model.schema import Floats, Kind, Rows
from explainer.model.scoring import Scorer
from explainer.model.subject import Pull, Trend
from explainer.model.tallies import FEWEST_TO_AVERAGE
from explainer.model.usual import round_values

MOST_ROWS = 2_000
MOST_CELLS = 2**23
BANDS = 8
SLIGHT, MINOR = 0.05, 0.35  # the movement against a trend, as a share of that with it


def rows_to_ask(rows: Rows) -> Rows:
    cells = len(rows.values) * max(len(rows.schema.classes), 1)
    most = min(MOST_ROWS, max(MOST_CELLS // cells, 100))
    return rows.take(np.sort(np.random.default_rng(0).permutation(len(rows))[:most]))


def as_shares(sizes: Floats) -> Floats:
    return np.asarray(sizes / (sizes.sum() or 1.0))


def _when_shuffled(
    ask: Callable[[list[Floats]], Floats], rows: Rows, columns: Sequence[int]
) -> Floats:
    """(columns, rows, ...): the answers once each column's values are dealt out at random."""
    order, answers = np.random.default_rng(0).permutation(len(rows)), []
    size = max(MOST_CELLS // 8 // (len(rows) * len(rows.values)), 1)
    for start in range(0, len(columns), size):
        some = columns[start : start + size]
        dealt = [
            np.concatenate([values[order] if index == each else values for each in some])
            for index, values in enumerate(rows.values)
        ]
        answers += np.split(ask(dealt), len(some))
    return np.array(answers)


def shuffling_pushes(scorer: Scorer, rows: Rows) -> Floats:
    """(scores, columns, rows): how far each row's own value moves it from another row's."""
    dealt = _when_shuffled(scorer.outputs, rows, range(len(rows.values)))
    moves = np.nan_to_num(scorer.outputs(rows.values) - dealt).transpose(2, 0, 1)
    return np.asarray(moves[1:] if len(moves) == 2 else moves)


def rises_in_error(
    answer: Callable[[Sequence[Floats]], Floats], test: Rows, columns: Sequence[int]
) -> dict[int, float]:
    assert test.outcome is not None
    test = test.take(~np.isnan(test.outcome))
    if not len(test):
        return {}
    rows = rows_to_ask(test.take(np.tile(np.arange(len(test)), min(1 + MOST_ROWS // len(test), 8))))
    gaps = np.abs(
        np.vstack([answer(rows.values), *_when_shuffled(answer, rows, columns)]) - rows.outcome
    )
    losses = gaps if rows.schema.is_regression else np.sign(gaps)
    return dict(
        zip(columns, np.nan_to_num(losses[1:] - losses[0]).mean(axis=1).tolist(), strict=True)
    )


def pulls_in(rows: Rows, pushes: Floats, columns: Sequence[int]) -> dict[int, tuple[Pull, ...]]:
    pulls = {}
    for index in columns:
        found = ((band, band.passes(rows.values[index])) for band in _bands(rows, index))
        bands = {band: inside for band, inside in found if inside.sum() >= FEWEST_TO_AVERAGE}
        if len(bands) > 1:
            means = np.array([pushes[:, index, inside].mean(axis=1) for inside in bands.values()])
            is_ordered = rows.schema.columns[index].kind is not Kind.CATEGORY
            pulls[index] = _by_class(list(bands), means, is_ordered, len(rows.schema.classes))
    return pulls


def pulls_of_terms(equation: Equation) -> dict[int, tuple[Pull, ...]]:
    """With no rows: for plain slopes, and for categories."""
    pulls, classes = {}, len(equation.schema.classes)
    for index in {term.column for term in equation.terms}:
        column = equation.schema.columns[index]
        terms = [term for term in equation.terms if term.column == index]
        if column.kind is Kind.CATEGORY:
            values = np.arange(float(column.unseen_code))
            bands = [Condition.of_codes(index, [code], False) for code in range(len(values))]
        elif all(not t.curve and not (t.condition and t.condition.edges) for t in terms):
            values, bands = np.arange(2.0), [Condition(index, (-inf, inf), False)] * 2
        else:
            continue
        means = np.asarray(
            sum(np.outer(t.inputs(values, column.kind), t.coefficients) for t in terms)
        )
        if len(bands) > 1 and np.ptp(means, axis=0).any():
            pulls[index] = _by_class(bands, means, column.kind is not Kind.CATEGORY, classes)
    return pulls


def _bands(rows: Rows, index: int) -> list[Condition]:
    column, values = rows.schema.columns[index], rows.values[index]
    known, blank = values[~np.isnan(values)], Condition(index, (), True)
    distinct = np.unique(known)
    if column.kind is Kind.CATEGORY:
        return [*(Condition.of_codes(index, [int(code)], False) for code in distinct), blank]
    tops = distinct[:-1]
    if len(distinct) > BANDS:
        quantiles = np.quantile(known, np.arange(1, BANDS) / BANDS, method="lower")
        tops = round_values(quantiles, column.kind, is_whole=not (distinct % 1).any())
    edges = [-inf, *tops.tolist(), inf]
    return [
        *(Condition(index, span, False) for span in pairwise(edges)),
        blank,
    ]


def _by_class(
    bands: list[Condition], means: Floats, is_ordered: bool, classes: int
) -> tuple[Pull, ...]:
    """`means` is (bands, scores)."""
    scores = np.hstack([-means, means]) if classes == 2 else means
    return tuple(_pull(bands, score, is_ordered) for score in scores.T)


def _pull(bands: list[Condition], score: Floats, is_ordered: bool) -> Pull:
    most = bands[int(score.argmax())]
    if is_ordered:
        return Pull(_trend(bands, score), most)
    return Pull("answer", most, tuple(code for b in score.argsort() for code in bands[b].codes))


def _trend(bands: list[Condition], means: Floats) -> Trend:
    recorded = means[:-1] if bands[-1].blank else means
    if np.ptp(recorded) <= np.ptp(means) / 2:  # being blank matters more than the value
        return "answer"
    steps = np.diff(recorded)
    rise, fall = steps[steps > 0].sum(), -steps[steps < 0].sum()
    against = min(rise, fall) / max(rise, fall)
    if against > MINOR:
        return "both"
    if rise > fall:
        return "higher" if against <= SLIGHT else "mostly_higher"
    return "lower" if against <= SLIGHT else "mostly_lower"
