"""How the outcome varies along the columns that matter most."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import floor, inf

import numpy as np

from explainer.measure.sources import Lots, RowSource
from explainer.model.conditions import Condition
from explainer.model.equation import SECONDS_PER_DAY
from explainer.model.evidence import Profile, Tally
from explainer.model.round_cuts import roundest
from explainer.model.schema import Column, Floats, Grain, Ints, Kind, Rows, Schema
from explainer.model.small_groups import solid_questions
from explainer.model.tallies import FEWEST_TO_AVERAGE, tally
from explainer.model.tree import Tree

MOST_PROFILES = 4
PROFILE_BANDS = 6
MOST_CATEGORIES_WHOLE = 12  # so that no month goes missing
FEWEST_AT_AN_EXTREME = 20
MOST_CUTS_MARKED, MOST_CUTS_SHOWN = 3, 15
ROWS_TO_PLACE_BANDS = 20_000


def main_cuts(tree: Tree, column: int) -> list[float]:
    """The cuts on a column that remove most impurity, in rising order."""
    strongest = solid_questions(tree, column)[:MOST_CUTS_MARKED]
    edges = {edge for node in strongest for edge in tree.answer(tree.children[node][0]).edges}
    return sorted(edges - {-inf, inf})[:MOST_CUTS_MARKED]


def profiles(
    tree: Tree, rows: Rows, source: RowSource, ranked: Sequence[int]
) -> tuple[Profile, ...]:
    """`rows` place the bands, and the source counts them."""
    found = []
    for index in ranked[:MOST_PROFILES]:
        edges = band_edges(tree, rows, index)
        lots = source.tally_by(index, edges).usable
        bands = _bands(tree.schema, index, edges, lots)
        outcomes = _discreet_tally(bands, lots, len(tree.schema.classes))
        if np.count_nonzero(outcomes.cases) > 1:
            found.append(Profile(bands, outcomes))
    return tuple(found)


def with_test(profile: Profile, test: Rows) -> Profile:
    assert test.outcome is not None
    cells = _cells(profile.bands, test.values[profile.bands[0].column]) + 1
    counted = tally(cells, test.outcome, len(profile.bands) + 1, len(test.schema.classes))
    return replace(profile, tested=Tally(counted.cases[1:], counted.totals[1:]))


def band_edges(tree: Tree, rows: Rows, index: int) -> list[float]:
    column, values = tree.schema.columns[index], rows.values[index]
    if column.kind is Kind.CATEGORY:
        return []
    known = values[~np.isnan(values)]
    edges = even_edges(column, known, main_cuts(tree, index), PROFILE_BANDS)
    if len(known) > ROWS_TO_PLACE_BANDS:  # its bands are then too large to give a row away
        return edges
    questions = solid_questions(tree, index)[:MOST_CUTS_SHOWN]
    cuts = {edge for node in questions for edge in tree.answer(tree.children[node][0]).edges}
    ordered, shown = np.sort(known), sorted(cuts - {-inf, inf})
    return sorted({_snapped(edge, shown, ordered) for edge in edges})


def _snapped(edge: float, cuts: list[float], ordered: Floats) -> float:
    """To a cut that is a few rows away, whose outcomes would otherwise follow by subtraction."""
    if not cuts:
        return edge
    own, *places = np.searchsorted(ordered, [edge, *cuts], side="right")
    between = np.abs(np.array(places) - own)
    is_near = 0 < between.min() < FEWEST_TO_AVERAGE
    return cuts[int(between.argmin())] if is_near else edge


def _discreet_tally(bands: tuple[Condition, ...], lots: Lots, classes: int) -> Tally:
    """A cell with only a few rows is left empty."""
    cells = _cells(bands, lots.values) + 1
    outcomes = tally(cells, lots.outcome, len(bands) + 1, classes, lots.weights)
    enough = outcomes.cases[1:] >= FEWEST_TO_AVERAGE
    return Tally(outcomes.cases[1:] * enough, outcomes.totals[1:] * enough[:, None])


def _cells(bands: tuple[Condition, ...], values: Floats) -> Ints:
    """Each value's band; -1 for a blank where blanks are too few to have one."""
    numbers = np.zeros(len(values), dtype=np.uint8)
    for number, band in enumerate(bands, start=1):
        numbers += np.uint8(number) * band.passes(values)
    return numbers.astype(np.intp) - 1


def _bands(schema: Schema, index: int, edges: list[float], lots: Lots) -> tuple[Condition, ...]:
    column, blank = schema.columns[index], np.isnan(lots.values)
    if column.kind is Kind.CATEGORY:
        bands = _category_bands(index, column, lots.take(~blank), len(schema.classes))
    else:
        edges = _without_slivers(edges, lots.take(~blank) if blank.any() else lots)
        bands = [Condition(index, span, False) for span in pairwise([-inf, *edges, inf])]
    return (
        (*bands, Condition(index, (), True))
        if lots.cases(blank) >= FEWEST_TO_AVERAGE or not bands
        else tuple(bands)
    )


def _without_slivers(edges: list[float], lots: Lots) -> list[float]:
    """Two of the tree's cuts may have only a few rows between them, which then join a neighbour."""
    above = [lots.cases(lots.values > edge) for edge in edges]
    kept, left = [], lots.cases()
    for edge, cases in zip(edges, above, strict=True):
        if not (0 < left - cases < FEWEST_TO_AVERAGE or 0 < cases < FEWEST_TO_AVERAGE):
            kept.append(edge)
            left = cases
    return kept


def _category_bands(index: int, column: Column, lots: Lots, classes: int) -> list[Condition]:
    """The commonest categories and the two at the extremes, then all others together."""
    most = MOST_CATEGORIES_WHOLE if column.unseen_code <= MOST_CATEGORIES_WHOLE else PROFILE_BANDS
    codes = lots.values.astype(np.intp)
    cells = tally(codes, lots.outcome, column.unseen_code + 1, classes, lots.weights)
    counts = cells.cases[:-1]
    named = [
        c for c in np.argsort(-counts, kind="stable").tolist() if counts[c] >= FEWEST_TO_AVERAGE
    ]
    if len(named) > most:
        solid = [code for code in named if counts[code] >= FEWEST_AT_AN_EXTREME] or named
        solid.sort(key=lambda code: cells.totals[code, 0] / counts[code])
        named = list(dict.fromkeys([solid[0], solid[-1], *named]))[: most - 1]
    bands = [Condition.of_codes(index, [code], False) for code in sorted(named)]
    if counts[named].sum() < cells.cases.sum():
        bands.append(Condition.of_codes(index, set(range(len(counts) + 1)) - set(named), False))
    return bands


def even_edges(column: Column, values: Floats, cuts: list[float], most: int) -> list[float]:
    """The tree's cuts, and round numbers between them that make the bands about equally full."""
    ordered = np.sort(values[:: 1 + len(values) // ROWS_TO_PLACE_BANDS])
    if not len(ordered):
        return cuts
    fewest = max(FEWEST_TO_AVERAGE, len(ordered) / most / 2)
    edges = list(cuts)
    shares = (np.arange(1, most)[:, None] + [-0.25, 0.25]) / most
    for low, high in np.quantile(ordered, shares):
        if low == high and column.kind is Kind.NUMBER and high < ordered[-1]:
            # Many rows share this value, so any number short of the next one parts them alike.
            high = np.nextafter(ordered[np.searchsorted(ordered, low, side="right")], -inf)
        edge = _round_edge(column, low, high)
        places = np.searchsorted(ordered, [edge, -inf, inf, *edges], side="right")
        if len(edges) < most - 1 and np.abs(places[1:] - places[0]).min() >= fewest:
            edges.append(edge)
    return sorted(edges)


def _round_edge(column: Column, low: float, high: float) -> float:
    if column.kind is Kind.DATE:
        return float(np.nextafter((low + high) / 2 // SECONDS_PER_DAY * SECONDS_PER_DAY, -inf))
    edge = float(roundest(np.array([low]), np.array([high]))[0])
    return edge if column.grain is Grain.ANY else floor(edge) + 0.5
