"""Settles each input by the mean and variance that a saved scaler stores of it.

That shows what the scaler was given. Whether the model was fitted after it, and on which rows, is
left to the model's own numbers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, product

import numpy as np

from explainer.match.raw_table import RawColumn
from explainer.match.recovery.habits import left_by_order
from explainer.match.recovery.ingredients import unclaimed
from explainer.match.recovery.options import Ingredient, Options, are_alike
from explainer.match.recovery.outliers import usual_fences
from explainer.match.recovery.rarer_rows import could_give, rarest, trimmed
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.splits import (
    COMMON_SEEDS,
    OTHER_SEEDS,
    Split,
    by_position,
    by_seed,
    usual_sizes,
)
from explainer.match.recovery.stock import Reach, Stock
from explainer.match.stated import Known, codes_of
from explainer.model.schema import Floats, Ints
from explainer.read.models.preparation import Recoding
from explainer.read.models.sklearn.moments import ScaledInput
from explainer.read.tables.spelling import fold

DOUBLE_ERROR, ERROR = 1e-10, 2e-6  # the rows may have been held in single precision
ANCHORS = 8  # columns by which a split is screened
ANCHORS_MATCHED = 2  # if they have few values: one of those could match by chance
MOST_ROW_SETS = 8
WORK, WORK_PER_SPLIT = 3_000_000, 2_000  # in rows
WORK_FOR_RARER_SEEDS = 20_000_000  # on rows that were trimmed
MOST_ROWS, MOST_PAIRS = 200_000, 20_000  # the latter of a nameless input and a column

Place = tuple[RowSet, Split]


@dataclass(frozen=True, eq=False)
class ScalerFacts:
    puzzle: Puzzle  # with all that the scaler settles
    broken: int | None = None  # a number input that fails, on rows that the others prove


def settled_by_scaler(puzzle: Puzzle) -> ScalerFacts:
    if (found := _scalers_rows(puzzle)) is None:
        return ScalerFacts(puzzle)
    row_set, split = found
    stock = Stock(puzzle.table, puzzle.known, row_set.rows, row_set.rows[split.training], True)
    passing = _Matcher(puzzle, stock).passing()
    named = _with_renamed(puzzle, passing) if any(puzzle.named) else _layout(puzzle, passing)
    left = {j: _ingredients(passing[j]) for j in puzzle.candidates if j in passing}
    own = {j: [x for x in each if x.ingredient == named[j]] for j, each in passing.items()}
    own |= {j: passing[j] for j in left}
    settled = [each[0].recoding() for each in own.values() if each and are_alike(each)]
    known = _with_recodings(puzzle.known, settled)
    known = replace(known, seed=split.seed) if known.seed is None else known
    failed = (j for j, each in own.items() if not each)
    broken = next((j for j in failed if j in left or _is_number(puzzle, named[j])), None)
    candidates = {**puzzle.candidates, **left}
    puzzle = replace(puzzle, named=named, known=known, candidates=candidates, scaler_rows=found)
    return ScalerFacts(puzzle, broken)


def _ingredients(options: list[Options]) -> list[Ingredient]:
    """Bands keep only the limits that passed."""
    found = [each.ingredient for each in options if not each.ingredient.banding]
    for each in (x for x in options if x.ingredient.banding):
        ways = (each.take([way]).recoding() for way in range(len(each)))
        found += [Ingredient(each.raw.name, banding=way) for way in ways]
    return list(dict.fromkeys(found))


def _is_number(puzzle: Puzzle, ingredient: Ingredient | None) -> bool:
    if ingredient is None or ingredient.level is not None:
        return False
    return puzzle.table.columns[ingredient.column].numbers is not None


def _scalers_rows(puzzle: Puzzle) -> Place | None:
    stored = np.array([each.moments for each in puzzle.checksums.scaled.values()]).reshape(-1, 3)
    if not len(stored) or not (size := int(stored[:, 0].max())) <= len(puzzle.table) <= MOST_ROWS:
        return None
    amounts = (c for c in puzzle.table.columns.values() if c.numbers is not None and not c.is_flag)
    versions = [(c, own) for c in islice(amounts, ANCHORS) for own in _versions(c)]
    anchors = np.array([own for _, own in versions])
    worth = np.array([1 if each.has_few_levels else ANCHORS_MATCHED for each, _ in versions])
    if worth.sum() < ANCHORS_MATCHED:
        return None
    large = (each for each in puzzle.row_sets() if len(each.rows) >= size)
    sets = list(islice(large, MOST_ROW_SETS))
    usual = _within_work(_splits(puzzle, sets, size))
    for row_set, split in chain(usual, _rarer_splits(puzzle, sets, size)):
        own = anchors[:, row_set.rows[split.training]]
        means, variances = own.mean(axis=1), own.var(axis=1)
        gaps = _gaps(means[:, None], variances[:, None], stored[:, 1], stored[:, 2])
        if worth @ ((gaps <= ERROR).any(axis=1) & (variances > 0)) >= ANCHORS_MATCHED:
            return row_set, split
    return None


def _within_work(places: Iterator[Place], work_left: int = WORK) -> Iterator[Place]:
    for row_set, split in places:
        yield row_set, split
        if (work_left := work_left - len(row_set.rows) - WORK_PER_SPLIT) < 0:
            return


def _versions(column: RawColumn) -> Iterator[Floats]:
    """Caps are often put on every column, which would leave none to go by."""
    for numbers in _plainly_filled(column):
        yield numbers
        for low, high in usual_fences(numbers) if not column.has_few_levels else ():
            if ((numbers < low) | (numbers > high)).any():
                yield numbers.clip(low, high)


def _plainly_filled(column: RawColumn) -> list[Floats]:
    """The first keeps any blanks, so it matches only where their rows were dropped."""
    numbers = column.numbers
    assert numbers is not None
    is_blank = np.isnan(numbers)
    if not is_blank.any() or is_blank.all() or column.has_few_levels:
        return [numbers]
    fills = np.nanmean(numbers), np.nanmedian(numbers)
    return [numbers, *(np.where(is_blank, fill, numbers) for fill in fills)]


def _splits(puzzle: Puzzle, sets: list[RowSet], size: int) -> Iterator[Place]:
    stated = puzzle.known.seed
    yield from _places(
        puzzle, sets, size, (None, *COMMON_SEEDS) if stated is None else (None, stated)
    )
    if stated is None:
        usual = [each for each in sets if size in usual_sizes(len(each.rows))]
        yield from _places(puzzle, usual, size, OTHER_SEEDS)


def _rarer_splits(puzzle: Puzzle, sets: list[RowSet], size: int) -> Iterator[Place]:
    stated = puzzle.known.seed
    seeds = (None, *COMMON_SEEDS[:3]) if stated is None else (None, stated)
    if puzzle.is_brief:
        return
    likeliest = [each for each in trimmed(puzzle, sets, size) if could_give(each, size)]
    yield from _within_work(_places(puzzle, likeliest, size, seeds))
    yield from _within_work(_places(puzzle, list(rarest(puzzle, sets, size)), size, seeds))
    if stated is None:
        later = _places(puzzle, likeliest, size, (*COMMON_SEEDS[3:], *OTHER_SEEDS))
        yield from _within_work(later, WORK_FOR_RARER_SEEDS)


def _places(
    puzzle: Puzzle, sets: list[RowSet], size: int, seeds: Sequence[int | None]
) -> Iterator[Place]:
    """None stands for the splits that need no seed."""
    codings = puzzle.outcomes[:2] if puzzle.schema.classes else ()
    outcomes = (each.as_learned(puzzle.table.outcome, puzzle.schema) for each in codings)
    classes: list[Ints | None] = [np.nan_to_num(each).astype(np.intp) for each in outcomes]
    for seed, row_set in product(seeds, sets):
        count = len(row_set.rows)
        if seed is None:
            yield from ((row_set, split) for split in by_position(count, size))
            continue
        for own in classes or [None]:
            strata = None if own is None else own[row_set.rows]
            yield from ((row_set, split) for split in by_seed(count, size, strata, [seed]))


def _gaps(means: Floats, variances: Floats, mean: Floats | float, var: Floats | float) -> Floats:
    """Relative to the size of the stored numbers."""
    gaps = np.maximum(np.abs(means - mean), np.abs(np.sqrt(variances) - np.sqrt(var)))
    return np.asarray(gaps / (np.sqrt(var) + 0.05 * np.abs(mean) + 1e-12))


class _Matcher:
    def __init__(self, puzzle: Puzzle, stock: Stock) -> None:
        assert stock.training is not None
        self.puzzle, self.stock, self.rows = puzzle, stock, stock.training
        self._plain: dict[Options, tuple[Floats, Floats]] = {}

    def passing(self) -> dict[int, list[Options]]:
        puzzle, scaled = self.puzzle, self.puzzle.checksums.scaled
        found = {j: self._of(j, own) for j in scaled if (own := puzzle.put_forward(j))}
        spare, unnamed = unclaimed(puzzle.table, puzzle.named), scaled.keys() - found.keys()
        if len(spare) * len(unnamed) > MOST_PAIRS:
            return found
        return found | {index: self._of(index, spare) for index in sorted(unnamed)}

    def _of(self, index: int, ingredients: list[Ingredient]) -> list[Options]:
        scaled, column = self.puzzle.checksums.scaled[index], self.puzzle.schema.columns[index]
        for reach in (Reach.PLAIN, Reach.RARE, Reach.ALTERED):
            made = (x for each in ingredients for x in self.stock.options(each, column, reach))
            tried = [(each, self._gaps(each, scaled)) for each in made if not each.is_open]
            for error in (DOUBLE_ERROR, ERROR):
                if passing := [x.take(gaps <= error) for x, gaps in tried if gaps.min() <= error]:
                    return passing
        return []

    def _gaps(self, options: Options, scaled: ScaledInput) -> Floats:
        if scaled.before.steps or options not in self._plain:
            values, counts = _distinct(options, self.rows)
            with np.errstate(all="ignore"):
                values = scaled.before.forward(values.ravel())[0].reshape(values.shape)
            self._plain[options] = _moments(values, counts)
        found = self._plain.pop(options) if scaled.before.steps else self._plain[options]
        return _gaps(*found, scaled.moments.mean, scaled.moments.variance)


def _distinct(options: Options, rows: Ints) -> tuple[Floats, Ints]:
    """(ways, distinct values), and how often each occurs."""
    _, firsts, counts = np.unique(options.of_rows[rows], return_index=True, return_counts=True)
    return options.values(rows[firsts]), counts


def _moments(values: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """Of each row of these, without its blanks."""
    weights = np.where(np.isnan(values), 0.0, counts)
    weights /= weights.sum(axis=1, keepdims=True).clip(min=1)
    values = np.nan_to_num(values, posinf=1e100, neginf=-1e100)
    means = (values * weights).sum(axis=1)
    return means, ((values - means[:, None]) ** 2 * weights).sum(axis=1)


def _with_renamed(puzzle: Puzzle, passing: dict[int, list[Options]]) -> list[Ingredient | None]:
    """An input that is named after no column takes the only one with its mean and variance."""
    named = list(puzzle.named)
    for index, options in passing.items():
        if puzzle.put_forward(index) or not options:
            continue
        first, name = options[0], puzzle.schema.columns[index].name
        is_only = len(_ingredients(options)) == 1 or are_alike(options)
        # Two flags can have the same count by chance, so the name must point to the column too.
        is_flag = first.raw.is_flag or first.form == "dummy"
        if is_only and (not is_flag or fold(first.raw.name) in fold(name)):
            named[index] = first.ingredient
    return named


def _layout(puzzle: Puzzle, passing: dict[int, list[Options]]) -> list[Ingredient | None]:
    """For nameless inputs: a column for every one of them, or else for none."""
    count = len(puzzle.named)
    possible = [{each.ingredient for each in passing.get(index, ())} for index in range(count)]
    if all(possible):
        for index, options in passing.items():
            if are_alike(options):
                possible[index] = {options[0].ingredient}
        if any(len(each) > 1 for each in possible):
            possible = left_by_order(puzzle, possible) or possible
    if all(len(each) == 1 for each in possible):
        return [next(iter(each)) for each in possible]
    return [None] * count


def _with_recodings(known: Known, recodings: list[Recoding]) -> Known:
    plain = [each for each in recodings if not each.is_scaled]
    filled = [each for each in plain if not np.isnan(each.blank)]
    codes = codes_of(plain)
    for each in filled:
        if each.form == "codes":
            codes[each.column][""] = each.blank
    blanks = {each.column: each.blank for each in filled if each.form == "number"}
    labels = {x.column: x.equals for x in filled if x.form == "dummy" and x.equals is not None}
    zeros = {each.column: each.blank for each in plain if each.form == "nonzero"}
    return replace(
        known,
        codes={**codes, **known.codes},
        blanks={**blanks, **known.blanks},
        zeros={**zeros, **known.zeros},
        filling_levels=labels,
        altered={each.column: each for each in plain if each.form in ("truncated", "capped")},
    )
