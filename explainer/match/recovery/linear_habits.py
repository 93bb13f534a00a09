"""Whole preparations of a linear model's table, with each step done alike in every column.

Bettering one input at a time ends in mixtures that fit the table by chance, and no split well.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import combinations, product

import numpy as np

from explainer.match.recovery.code_tables import own_numbers
from explainer.match.recovery.linear_fills import has_fill
from explainer.match.recovery.linear_fits import (
    FAR_OFF,
    MOST_FEATURES_RECODED,
    NOISE,
    Fit,
    Fitter,
    Start,
)
from explainer.match.recovery.options import Options
from explainer.match.recovery.stock import Reach, Stock
from explainer.model.schema import Floats, Kind

STARTS_FOLLOWED, MOST_DEPARTURES, MOST_LOGARITHMS = 2, 12, 6
FEW_VALUES = 12  # a number with no more is often left unscaled, and filled with its commonest
CLEAR_RATIO = 10.0  # by which a logarithm must lessen the misfit
BEYOND_FRESH_ROWS = 20.0  # as a misfit in two directions
MEAN, MEDIAN, COMMONEST, ZERO = 1, 2, 3, 11  # bits of `Options.fills`

Chosen = dict[int, Options]


def usual_preparations(fitter: Fitter, starts: Sequence[Start], stock: Stock) -> Iterator[Fit]:
    """Those that depart least from the usual codes come first."""
    begun = (fit for start in starts for fit in _scalings(fitter, start, stock))
    coded = (_with_likeliest_codes(fitter, with_logarithms(fitter, fit)) for fit in begun)
    nearest = nsmallest(STARTS_FOLLOWED, coded, key=lambda each: each.misfit)
    for fit in nearest[:1] if not fitter.optimum.is_levelled else ():
        # A solver that stopped early gives a logarithm so little weight that it hardly shows.
        yield from nsmallest(MOST_LOGARITHMS, _each_logarithm(fitter, fit), key=lambda x: x.misfit)
    for fits in zip(*(_departures(fitter, fit) for fit in nearest), strict=False):
        for fit in fits:
            yield from _fillings(fitter, fit)


def with_logarithms(fitter: Fitter, fit: Fit) -> Fit:
    """A column that is far too large leaves every start equally far off."""
    for _ in fit.slopes.chosen:
        nearer = (x for x in _each_logarithm(fitter, fit) if _is_clearly_nearer(x, fit))
        if (best := min(nearer, key=lambda each: each.misfit, default=None)) is None:
            break
        fit = best
    return fit


def _each_logarithm(fitter: Fitter, fit: Fit) -> Iterator[Fit]:
    for index, own in fit.slopes.chosen.items() if not fit.start.scaler else ():
        is_plain = own.is_amount and own.form == "number"
        made = fitter.options(fit.start, fit.stock, index, Reach.RARE) if is_plain else ()
        for each in (x for x in made if x.form.startswith("log")):
            yield replace(_choosing(fit, {index: each.take([0])}), reach=Reach.RARE)


def is_unlevel(fit: Fit) -> bool:
    """Whether there is slope even where a solver that left some elsewhere would have left none."""
    if fit.slopes.optimum.is_levelled or not np.isfinite(fit.misfit):
        return False
    return fit.slopes.misfit_where_levelled > BEYOND_FRESH_ROWS


def _is_clearly_nearer(other: Fit, fit: Fit) -> bool:
    if CLEAR_RATIO * other.misfit < fit.misfit:
        return True
    if not (is_unlevel(fit) and other.misfit < fit.misfit):
        return False
    return CLEAR_RATIO * other.slopes.misfit_where_levelled < fit.slopes.misfit_where_levelled


def partly_scaled(fitter: Fitter, stock: Stock) -> list[Fit]:
    """With a scaler on the columns that were picked by hand; the nearest first."""
    plain = fitter.as_it_stands(stock)
    if plain is None or len(plain.slopes.design) > MOST_FEATURES_RECODED:
        return []
    fits = []
    for coding, scaler in product(fitter.puzzle.outcomes[:2], ("standard", "min_max")):
        start = Start(plain.start.layout, coding, scaler, scales_all=False)
        whole = fitter.begun(start, stock, plain.slopes.rows)
        if whole and np.isfinite(whole.misfit) and (unscaled := _unscaled_by_refit(whole)):
            fitter.renew_work()
            fits.append(fitter.descended(fitter.recoded(_choosing(whole, unscaled))))
    near = (fit for fit in fits if fit.misfit < FAR_OFF * fitter.freedom)
    return nsmallest(STARTS_FOLLOWED, near, key=lambda each: each.misfit)


def relabelled(fitter: Fitter, stock: Stock) -> list[Fit]:
    """With the labels that the model never met taken for one label, in all the columns at once."""
    if (plain := fitter.as_it_stands(stock)) is None:
        return []
    whole = replace(stock.for_split(stock.kept), scaler="")
    coded = (j for j in fitter.used if fitter.puzzle.schema.columns[j].kind is Kind.CATEGORY)
    ways = {j: fitter.options(plain.start, whole, j, Reach.PLAIN)[0] for j in coded}
    ways = {j: each for j, each in ways.items() if any(each.relabelled)}
    labels = {j: [x.categories[int(at)] for at in x.table[:, 0]] for j, x in ways.items()}
    fits = []
    for label in dict.fromkeys(x for own in labels.values() for x in own):
        places = {j: own.index(label) if label in own else 0 for j, own in labels.items()}
        fits.append(_choosing(plain, {j: ways[j].take([place]) for j, place in places.items()}))
    return nsmallest(1, fits, key=lambda each: each.misfit)


def _unscaled_by_refit(fit: Fit) -> Chosen:
    """Refitted on scaled columns, one that was never scaled has its weight times its spread."""
    optimum, refitted, found = fit.slopes.optimum, fit.slopes.refitted_weights(), {}
    for index, own in fit.slopes.chosen.items():
        places = optimum.features_of(index)
        stored, due = optimum.weights[:, places], refitted[:, places]
        is_nearer = np.abs(due - stored * own.spreads).sum() < np.abs(due - stored).sum()
        if own.scalers[0] and is_nearer:
            found[index] = _unscaled(own)
    return found


def _scalings(fitter: Fitter, start: Start, stock: Stock) -> Iterator[Fit]:
    for scaler, scales_all in (("", True), *product(("standard", "min_max"), (True, False))):
        fit = fitter.begun(Start(start.layout, start.coding, scaler, scales_all), stock, stock.kept)
        if fit is None:
            continue
        yield fit
        few = (j for j, own in fit.slopes.chosen.items() if own.scalers[0] and _is_few(own))
        if not scales_all and (unscaled := {j: _unscaled(fit.slopes.chosen[j]) for j in few}):
            yield _choosing(fit, unscaled)
    if ranked := fitter.begun(Start(start.layout, start.coding, ranks_from=0), stock, stock.kept):
        yield replace(ranked, reach=Reach.RARE)


def _with_likeliest_codes(fitter: Fitter, fit: Fit) -> Fit:
    for index in 2 * _coded(fit) if np.isfinite(fit.misfit) else ():
        orders, costs = _orders(fitter, fit, index)
        fit = _choosing(fit, {index: orders.take([int(costs.argmin())])})
    return fit


def _departures(fitter: Fitter, fit: Fit) -> Iterator[Fit]:
    """As it is, then with one column in another order, then with two."""
    others: list[tuple[float, int, Options]] = []
    for index in _coded(fit) if np.isfinite(fit.misfit) else ():
        orders, costs = _orders(fitter, fit, index)
        ways = np.argsort(costs)[1:MOST_DEPARTURES].tolist()
        others += [(costs[way] - costs.min(), index, orders.take([way])) for way in ways]
    nearest = nsmallest(MOST_DEPARTURES, others, key=lambda each: each[0])
    for count in range(3):
        for changes in combinations(nearest, count):
            if len(chosen := {index: way for _, index, way in changes}) == count:
                yield _choosing(fit, chosen)


def _orders(fitter: Fitter, fit: Fit, index: int) -> tuple[Options, Floats]:
    """Codes from 0, with blanks as the commonest label; and what a refit would gain on each."""
    ways = fitter.ways_like(fit, index, Reach.SCALED)
    is_usual = np.fmin.reduce(ways.table[:, :-1], axis=1) == 0
    is_usual &= np.isnan(ways.table[:, -1]) | (ways.table[:, -1] == _blank_codes(ways)[0])
    if own_numbers([str(label) for label in ways.raw.levels.labels]) is not None:
        is_usual &= _departure(ways) == 0  # nobody numbers "1", "2" and "3+" out of order
    usual = np.flatnonzero(is_usual)
    distinct = np.unique(np.nan_to_num(ways.table[usual]), axis=0, return_index=True)[1]
    ways = ways.take(usual[np.sort(distinct)]) if len(usual) else fit.slopes.chosen[index]
    return ways, fit.slopes.gains_with(index, ways) + NOISE * _departure(ways)


def _departure(ways: Options) -> Floats:
    """0 for the alphabet or the labels' own numbers, 1 for another order, 2 for labels merged."""
    codes = np.sort(ways.table[:, :-1], axis=1)
    steps = np.diff(codes, axis=1)
    is_merged, is_own = (steps == 0).any(axis=1), (steps > 1).any(axis=1)
    return np.asarray(1.0 * ~(ways.is_alphabetical | is_own) + is_merged)


def _fillings(fitter: Fitter, fit: Fit) -> Iterator[Fit]:
    filled = {j: own for j, own in fit.slopes.chosen.items() if has_fill(own)}
    ways = {j: fitter.ways_like(fit, j, fit.reach) for j in filled}
    seen = set()
    for blank_code, bit, few_apart in product(
        (0, 1, 2), (MEAN, MEDIAN, COMMONEST, ZERO), (True, False)
    ):
        chosen = {}
        for index, own in filled.items():
            tables = ways[index].table
            if own.form == "codes":
                due = np.append(own.table[0, :-1], _blank_codes(own)[blank_code])
                is_due = np.isclose(tables, due, equal_nan=True).all(axis=1)
            elif own.form == "dummy":
                is_due = tables[:, 0] != (blank_code == 1)
            else:
                own_bit = COMMONEST if few_apart and _is_few(own) else bit
                is_due = ways[index].fills >> own_bit & 1 > 0
            chosen[index] = ways[index].take([int(is_due.argmax())]) if is_due.any() else own
        if (key := tuple(each.table.tobytes() for each in chosen.values())) not in seen:
            seen.add(key)
            yield _choosing(fit, chosen)


def _blank_codes(ways: Options) -> tuple[Floats, Floats, Floats]:
    """That of the commonest label, the one after the last, and the mean of the codes."""
    counts = np.bincount(ways.of_rows, minlength=ways.table.shape[1])[:-1]
    codes = ways.table[:, :-1]
    mean = np.nan_to_num(codes) @ counts / counts.sum()
    return codes[:, counts.argmax()], np.fmax.reduce(codes, axis=1) + 1, mean


def _coded(fit: Fit) -> list[int]:
    return [index for index, own in fit.slopes.chosen.items() if own.form == "codes"]


def _is_few(own: Options) -> bool:
    return own.raw.has_few_levels and own.raw.levels.blank <= FEW_VALUES


def _unscaled(own: Options) -> Options:
    return replace(own, centres=np.zeros(1), spreads=np.ones(1), scalers=np.array([""]))


def _choosing(fit: Fit, chosen: Chosen) -> Fit:
    return replace(fit, slopes=replace(fit.slopes, chosen={**fit.slopes.chosen, **chosen}))
