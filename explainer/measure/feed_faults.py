"""Changes that cases do not make by themselves: a unit, an emptied column, a renamed category."""

from collections.abc import Mapping, Sequence
from math import exp, log
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from explainer.fit.sampling import sample_of
from explainer.measure.column_moves import moves_from_counts, standard_gap
from explainer.measure.periods import evenly_spaced
from explainer.model.baseline import ColumnSummary
from explainer.model.column_changes import ColumnMove, FeedFault
from explainer.model.schema import Column, Floats, Kind, Rows
from explainer.model.tree import Tree

FEWEST_ROWS = 20
CLEAR = 4.5  # standard errors
MANY_MORE_BLANKS, NEARLY_ALL, USUALLY_VARIES = 0.25, 0.95, 0.6
ANY_FACTOR_FROM = 5.0
USUAL_FACTORS = (7, 10, 12, 24, 30, 52, 60, 100, 365, 1_000, 3_600, 10_000, 1_000_000)
SMALL_FACTORS = (1.609, 2.205, 2.54, 3.281, 3.785)  # miles, pounds, inches, feet and gallons
SMALLEST_MISFIT = 0.15
DWARFED = 50
SMALLEST_RENAMED, FEWEST_RENAMED = 0.02, 10


class Spelled(NamedTuple):
    """One text that a column of categories holds."""

    code: float  # what it is read as
    cases: int


def feed_faults(
    then: Sequence[ColumnSummary], rows: Rows, texts: Sequence[Mapping[str, Spelled]]
) -> list[FeedFault]:
    """Against a summary of earlier rows."""
    faults = []
    for index, (column, summary) in enumerate(zip(rows.schema.columns, then, strict=True)):
        values = rows.values[index]
        fault = _emptied(index, summary, values)
        if column.kind is Kind.NUMBER and (recorded := _quantiles(values)) is not None:
            fault = (
                fault or _stuck(index, summary, values) or _in_other_unit(index, summary, recorded)
            )
        elif column.kind is Kind.CATEGORY:
            shares = summary.counts / summary.cases
            fault = fault or _renamed(
                index, column, shares, summary.spellings, texts[index], len(rows)
            )
        if fault:
            faults.append(fault)
    return faults


def faults_from_counts(
    tree: Tree | None, rows: Rows, texts: Sequence[Mapping[str, Spelled]], used: Sequence[int]
) -> list[FeedFault]:
    """With no earlier rows: by the model's own categories, and any counts that a tree stores."""
    moves = moves_from_counts(tree, rows.values) if tree else {}
    faults = []
    for index in used if len(rows) >= FEWEST_ROWS else ():
        column, values = rows.schema.columns[index], rows.values[index]
        fault = None
        if (blank := float(np.isnan(values).mean())) >= NEARLY_ALL:
            fault = FeedFault(index, "emptied", None, blank)
        elif column.kind is Kind.CATEGORY:
            fault = _renamed(index, column, None, frozenset(), texts[index], len(rows))
        elif column.kind is Kind.NUMBER and tree and index in moves:
            fault = _fits_in_other_unit(tree, rows, moves[index])
        if fault:
            faults.append(fault)
    return faults


def out_of_range(rows: Rows, learned: Mapping[int, tuple[float, float]]) -> list[FeedFault]:
    """For a model that stores no counts, but shows the range of the numbers that it learned."""
    faults = []
    for index, (low, high) in learned.items():
        values = rows.values[index]
        sizes, reach = np.abs(values[np.abs(values) > 0]), max(abs(low), abs(high))
        if rows.schema.columns[index].kind is not Kind.NUMBER or len(sizes) < FEWEST_ROWS:
            continue
        if np.median(sizes) > reach + (high - low):
            faults.append(FeedFault(index, "too_large"))
        elif np.quantile(sizes, 0.99) < reach / DWARFED:
            faults.append(FeedFault(index, "too_small"))
    return faults


def _emptied(index: int, then: ColumnSummary, values: Floats) -> FeedFault | None:
    blanks = int(np.isnan(values).sum())
    before, after = then.blanks / then.cases, blanks / len(values)
    is_many = after - before >= MANY_MORE_BLANKS or after == 1
    is_clear = standard_gap(then.blanks, then.cases, blanks, len(values)) > CLEAR
    return FeedFault(index, "emptied", before, after) if is_many and is_clear else None


def _quantiles(values: Floats) -> Floats | None:
    recorded = values[~np.isnan(values)]
    if len(recorded) < FEWEST_ROWS:
        return None
    return evenly_spaced(np.sort(recorded[sample_of(len(recorded))]))


def _stuck(index: int, then: ColumnSummary, values: Floats) -> FeedFault | None:
    """Filled with 0, -1 or 999. Any other one value may be a month or a year."""
    value = float(np.nanmedian(values))
    is_filler = value in (0, -1) or (set(f"{abs(value):.0f}") == {"9"} and abs(value) >= 99)
    if not is_filler or len(np.unique(then.quantiles)) < 2:
        return None
    before, after = float(np.mean(then.quantiles == value)), float(np.mean(values == value))
    if after < NEARLY_ALL or before > USUALLY_VARIES:
        return None
    return FeedFault(index, "stuck", None, after, value)


def _in_other_unit(index: int, then: ColumnSummary, now: Floats) -> FeedFault | None:
    """Small values and large ones have all been multiplied alike."""
    sizes = [np.abs(each[each != 0]) for each in (then.quantiles, now)]
    if min(map(len, sizes)) < 5 or min(len(np.unique(e)) for e in (then.quantiles, now)) < 2:
        return None
    if len(sizes[0]) / len(then.quantiles) * (then.cases - then.blanks) < FEWEST_ROWS:
        return None
    before, after = (np.log(np.quantile(each, np.linspace(0.2, 0.8, 7))) for each in sizes)
    step = float(np.median(after - before))
    scatter, size = float(np.abs(after - before - step).max()), exp(abs(step))
    if size >= ANY_FACTOR_FROM and scatter <= 0.25 * abs(step):
        size = next((f for f in USUAL_FACTORS if abs(log(size / f)) < 0.09), size)
    else:
        size = next((f for f in SMALL_FACTORS if abs(log(size / f)) < 0.025), 0.0)
        if not size or scatter > 0.08 or len(np.unique(then.quantiles)) < FEWEST_ROWS:
            return None
    return FeedFault(index, "unit", None, size if step > 0 else 1 / size)


def _fits_in_other_unit(tree: Tree, rows: Rows, move: ColumnMove) -> FeedFault | None:
    """The rows divide quite unlike the learner's, but not once a usual factor is taken out."""
    index = move.values.column
    if move.after - move.before < SMALLEST_MISFIT or len(np.unique(rows.values[index])) < 3:
        return None
    sample = rows.take(sample_of(len(rows)))
    fitting = {}
    for factor in (*USUAL_FACTORS, *(1 / each for each in USUAL_FACTORS)):
        values = list(sample.values)
        values[index] = values[index] / factor
        if index not in moves_from_counts(tree, values):
            fitting[factor] = _misfit(tree, values)
    if not fitting or min(fitting.values()) > _misfit(tree, sample.values) / 2:
        return None
    return FeedFault(index, "unit", None, min(fitting, key=fitting.__getitem__))


def _misfit(tree: Tree, values: Sequence[Floats]) -> float:
    leaves = tree.route(values)
    shares = np.bincount(leaves[leaves >= 0], minlength=len(tree)) / len(leaves)
    return float(np.abs(shares - tree.sizes / tree.sizes[0])[tree.leaves].sum())


def _renamed(
    index: int,
    column: Column,
    shares: Floats | None,
    spellings: frozenset[str],
    texts: Mapping[str, Spelled],
    cases: int,
) -> FeedFault | None:
    """A known name has gone, and a new one is about as common as it was."""
    known = spellings | {normalize("NFC", str(label).strip()) for label in column.categories}
    new = {t: s for t, s in texts.items() if t not in known and _is_a_name(column, s.code)}
    name = max(new, key=lambda text: new[text].cases, default=None)
    if name is None or new[name].cases < max(FEWEST_RENAMED, SMALLEST_RENAMED * cases):
        return None
    share, kept = new[name].cases / cases, np.zeros(column.unseen_code + 1)
    for text, spelled in texts.items():
        if text not in new and spelled.code >= 0:
            kept[int(spelled.code)] += spelled.cases / cases
    gone = [code for code in range(column.unseen_code) if kept[code] <= 0.05 * share]
    if new[name].code < column.unseen_code:  # it differs only in letter case or spacing
        gone = [code for code in gone if code == new[name].code]
    elif shares is not None:
        gone = [
            code for code in gone if share / 2 <= shares[code] <= 2 * share and shares[code] < 1
        ]
        gone = sorted(gone, key=lambda code: abs(shares[code] - share))[:1]
    if not gone:
        return None
    return FeedFault(index, "renamed", None, share, gone[0] if len(gone) == 1 else np.nan, name)


def _is_a_name(column: Column, code: float) -> bool:
    """Numbers and truth values have many spellings, and any of them will do."""
    if not code >= 0:
        return False
    return code == column.unseen_code or isinstance(column.categories[int(code)], str)
