"""What each number input may have been made from, beyond the column that it is named after.

Names only say where to look. The model's own numbers choose.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explainer.match.extracts import DATE_PARTS, MAIN_TITLES, NUMBERS, PRESENCE, TITLES
from explainer.match.formulas import cells_of, usual_formulas
from explainer.match.guesses import arithmetic
from explainer.match.guesses.fills import Fill, by_groups
from explainer.match.guesses.parts import ColumnPart
from explainer.match.raw_table import RawColumn
from explainer.match.recovery.bands import are_cuts_of_codes, flags_at_zero
from explainer.match.recovery.ingredients import sources_of, unclaimed, whole_columns
from explainer.match.recovery.options import Banding, Ingredient
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import is_unique

MOST_COLUMNS_NAMED, MOST_COLUMNS_CUT, MOST_FOR_SLOPES = 3, 14, 8
FEWEST_BLANKS, MOST_COLUMNS_FILLED = 5, 3
LEAST_LETTERS_INSIDE = 5
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,}")
# What a word in an input's name points to in a formula.
_HINTS = {
    "alone": "= 0",
    "family": "+",
    "total": "+",
    "ratio": "/",
    "per": "/",
    "bmi": "²",
    "has": "something in",
    "missing": "nothing in",
    "deck": "first letter",
    "brand": "first word",
    "company": "first word",
    "dayofweek": "weekday",
    "dow": "weekday",
    "weekend": "day",
}


def _words(name: str) -> set[str]:
    """In one such as "familysize", only the hints can be told apart."""
    inside = {hint for hint in _HINTS if len(hint) >= LEAST_LETTERS_INSIDE and hint in name.lower()}
    return {word.lower() for word in _WORD.findall(name)} | inside


def _likeness(name: str, ingredient: Ingredient) -> int:
    words = _words(name)
    hints = sum(_HINTS[word] in ingredient.column.lower() for word in words & _HINTS.keys())
    return len(words & _words(ingredient.column)) + hints


@dataclass
class Candidates:
    puzzle: Puzzle
    parts: Sequence[ColumnPart]
    added: dict[str, RawColumn] = field(default_factory=dict)
    fills: dict[str, Fill] = field(default_factory=dict)  # by the name of the added column
    _names: dict[bytes, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for column in self.puzzle.table.columns.values():
            self._names.setdefault(column.fingerprint.tobytes(), column.name)

    def for_missing(self, index: int) -> list[Ingredient]:
        """The likeliest first."""
        puzzle, name = self.puzzle, self.puzzle.schema.columns[index].name
        amounts = arithmetic.amounts_of(puzzle.table)
        related = [x for x in amounts if _words(x) & _words(name)]
        formulas = [*arithmetic.formulas_of_counts(puzzle.table)]
        formulas += arithmetic.nearest_formulas(puzzle, index)
        formulas += usual_formulas(related) if len(related) <= MOST_COLUMNS_NAMED else ()
        if "bmi" in _words(name):
            formulas += usual_formulas(x for x in amounts if _words(x) & {"weight", "height"})
        found = [*self._of_formulas(formulas), *self._of_parts(self._parts_for(index))]
        found += [*unclaimed(puzzle.table, puzzle.named), *sources_of(name, puzzle.table)]
        found += [x for x in whole_columns(puzzle.table) if _likeness(name, x)]
        found += self._bands(index, related)
        found = sorted(dict.fromkeys(found), key=lambda each: -_likeness(name, each))
        if self._is_checked_alone(index):
            return found
        return ([x for x in found if _likeness(name, x)] or found)[:MOST_FOR_SLOPES]

    def _parts_for(self, index: int) -> Iterable[ColumnPart]:
        """Every title would need more codes than the main ones do."""
        cuts = self.puzzle.cuts[index]
        has_few_codes = are_cuts_of_codes(cuts) and max(cuts) <= len(MAIN_TITLES) + 1
        return (x for x in self.parts if not (has_few_codes and x.kind == "title in"))

    def _is_checked_alone(self, index: int) -> bool:
        """An equation's slopes depend on every input, so among many guesses some would cancel."""
        return bool(self.puzzle.checksums.tree_count) or index in self.puzzle.checksums.scaled

    def in_place_of(self, index: int, column: RawColumn) -> list[Ingredient]:
        """For a column that may have been changed under its own name."""
        if column.numbers is None:
            own = (x for x in self.parts if x.source is column and x.kind not in PRESENCE)
            return self._of_parts(x for x in own if x.kind in NUMBERS or not column.has_few_levels)
        cuts = self.puzzle.cuts[index]
        if are_cuts_of_codes(cuts) and np.nanmedian(column.numbers) > max(cuts) + 1:
            return [Ingredient(column.name, banding="rising")]
        return []

    def for_nameless(self) -> list[Ingredient]:
        """Only the commonest, since any input could be any of them."""
        kinds = (*TITLES, *DATE_PARTS, *PRESENCE, "number in")
        parts = (x for x in self.parts if x.kind in kinds and x.source.numbers is None)
        formulas = arithmetic.formulas_of_counts(self.puzzle.table)
        return [*self._of_formulas(formulas), *self._of_parts(parts)]

    @cached_property
    def _blankest(self) -> list[RawColumn]:
        named = (self.puzzle.table.columns[x.column] for x in self.puzzle.named if x)
        counts = {x: np.isnan(x.numbers).sum() for x in named if x.numbers is not None}
        blank = (x for x in counts if FEWEST_BLANKS <= counts[x] < len(self.puzzle.table))
        amounts = (x for x in blank if not x.is_flag and x.name not in self.puzzle.known.blanks)
        return sorted(amounts, key=lambda x: -counts[x])[:MOST_COLUMNS_FILLED]

    def filled(self, column: RawColumn) -> list[Ingredient]:
        if column not in self._blankest:
            return []
        titles = self._of_parts(x for x in self.parts if x.kind in TITLES)
        keys = [*self.puzzle.table.columns.values(), *(self.added[x.column] for x in titles)]
        found = []
        for fill in by_groups(column, keys):
            name = f"{column.name} filled {len(self.fills)}"
            found.append(self._adding(RawColumn(name, (fill.cells,), filled_from=column.name)))
            self.fills[name] = fill
        return found

    def _bands(self, index: int, related: list[str]) -> Iterator[Ingredient]:
        puzzle = self.puzzle
        amounts = (x for x in puzzle.table.columns.values() if x.numbers is not None)
        amounts = (x for x in amounts if not x.is_flag and not is_unique(x))
        cuts, scaled = puzzle.cuts[index], puzzle.checksums.scaled.get(index)
        if cuts and not are_cuts_of_codes(cuts):
            return
        if scaled and not 0 < scaled.moments.mean < 1 and not cuts:
            return
        for column in list(amounts)[:MOST_COLUMNS_CUT]:
            is_related = column.name.strip() in related
            if not self._is_checked_alone(index):
                yield from flags_at_zero(column.name) if is_related else ()
                continue
            bandings: list[Banding] = ["limit", "range"] if is_related else ["limit"]
            if cuts and max(cuts) > 1:
                bandings = ["rising"] if is_related else []
            yield from (Ingredient(column.name, banding=each) for each in bandings)

    def _of_parts(self, parts: Iterable[ColumnPart]) -> list[Ingredient]:
        columns = (self.added.get(part.formula) or part.column() for part in parts)
        return [self._adding(x) for x in columns if np.ptp(x.fingerprint.clip(max=1e300)) > 0]

    def _of_formulas(self, formulas: Iterable[str]) -> list[Ingredient]:
        made = {x: cells_of(x, self.puzzle.table.tables[0]) for x in formulas}
        return [self._adding(RawColumn(x, (own,))) for x, own in made.items() if own is not None]

    def _adding(self, column: RawColumn) -> Ingredient:
        """Two columns with the same values would only be each other's rivals."""
        key = column.fingerprint.tobytes()
        if key not in self._names:
            self._names[key], self.added[column.name] = column.name, column
        return Ingredient(self._names[key])
