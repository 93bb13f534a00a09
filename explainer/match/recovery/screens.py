"""A quick test of a split: can any recoding at all divide its rows as the first question did?"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from explainer.match.recovery.ingredients import every_ingredient
from explainer.match.recovery.options import Ingredient, Options
from explainer.match.recovery.replay import Replay
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.stock import Reach, Stock
from explainer.model.schema import Bools, Floats, Ints, Kind

MOST_LEVELS_COMBINED = 9


@dataclass(frozen=True, eq=False)
class Screen:
    """Rows in bands. A side is those up to some point, with or without the last; or a subset."""

    ingredient: Ingredient
    bands: Ints  # of every row of the table
    count: int
    subsets: Floats | None = None  # (ways, bands)

    def passing(self, replay: Replay) -> Bools:
        own = self.bands[replay.rows]
        totals = np.column_stack([np.bincount(own, x, self.count) for x in replay.amounts])
        if self.subsets is None:
            sides = totals[:-1].cumsum(axis=0)
            sides = np.vstack([sides, sides + totals[-1]]) if totals[-1].any() else sides
        else:
            sides = self.subsets @ totals
        first, second = replay.tree.children[0]
        rest = totals.sum(axis=0) - sides
        is_reversed = replay.fits(second, sides) & replay.fits(first, rest)
        return (replay.fits(first, sides) & replay.fits(second, rest)) | is_reversed

    def narrowed(self, holding: Replay) -> "Screen | None":
        """To the sides that could hold the stored rows, whatever the split."""
        passing = self.passing(holding)
        if not passing.any():
            return None
        if self.subsets is not None:
            return Screen(self.ingredient, self.bands, self.count, self.subsets[passing])
        ends = np.flatnonzero(passing) % (self.count - 1)
        first, last = int(ends.min()), int(ends.max()) + 1
        bands = np.where(self.bands == self.count - 1, last + 1, self.bands.clip(first, last))
        return Screen(self.ingredient, bands - first, last - first + 2)


def screens_for(puzzle: Puzzle, stock: Stock, holding: Replay) -> list[Screen]:
    """`holding` has all the kept rows, which must hold the stored ones."""
    index = int(holding.tree.asks[0])
    ingredients = puzzle.put_forward(index) or every_ingredient(puzzle.table)
    made = (x for each in ingredients for x in _screens(puzzle, stock, each, holding))
    return list(filter(None, (screen.narrowed(holding) for screen in made)))


def _screens(puzzle: Puzzle, stock: Stock, ingredient: Ingredient, holding: Replay) -> list[Screen]:
    answer = holding.tree.answer(1)
    column, raw = puzzle.schema.columns[answer.column], puzzle.table.columns[ingredient.column]
    rows = np.arange(len(puzzle.table))
    if column.kind is not Kind.NUMBER or len(answer.edges) > 2:
        made = stock.options(ingredient, column, Reach.PLAIN)
        if column.kind is Kind.CATEGORY:  # with blanks filled too
            made = stock.for_split(stock.kept).options(ingredient, column, Reach.SCALED) + made
        sides = (answer.passes(x.take([way]).values(rows)[0]) for x in made for way in _ways(x))
        return [Screen(ingredient, side.astype(np.intp), 3) for side in sides]
    if ingredient.banding == "range":
        return [
            Screen(ingredient, x.of_rows, x.table.shape[1], np.nan_to_num(x.table))
            for x in stock.options(ingredient, column, Reach.PLAIN)
        ]
    levels = raw.levels
    if ingredient.level is not None:
        return [Screen(ingredient, (levels.of_rows == ingredient.level).astype(np.intp), 3)]
    if raw.numbers is None and levels.blank < MOST_LEVELS_COMBINED:
        subsets = np.array(list(product((0.0, 1.0), repeat=levels.blank + 1)))
        return [Screen(ingredient, levels.of_rows, levels.blank + 1, subsets)]
    if raw.numbers is None:
        orders = [x.table[~x.is_probe] for x in stock.options(ingredient, column, Reach.PLAIN)]
        ranks = {tuple(_ranks(codes).tolist()) for order in orders for codes in order}
        return [
            Screen(ingredient, np.array(r)[levels.of_rows], levels.blank + 2) for r in sorted(ranks)
        ]
    screens = [Screen(ingredient, levels.of_rows, levels.blank + 1)]
    if raw.nonzero is not None and raw.has_stray_zeros:
        screens.append(Screen(ingredient, _ranks(raw.nonzero), levels.blank))
    if raw.is_text:
        ranks_of_rows = _ranks(raw.numbers)
        screens.append(Screen(ingredient, ranks_of_rows, int(ranks_of_rows.max()) + 1))
    return screens


def _ways(options: Options) -> range:
    return range(len(options) if options.categories else 1)


def _ranks(values: Floats) -> Ints:
    """From 0, equal for equal values. A blank comes last, and takes the same rank as any other."""
    return np.searchsorted(np.unique(values[~np.isnan(values)]), values)
