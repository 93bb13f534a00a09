"""Which column of the table each input may come from, by its name or by its position."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.options import Ingredient
from explainer.model.schema import Bools, Kind, Schema
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.spelling import fold

MOST_DUMMIED_NUMBERS = 12  # a number column with more values is not taken for categories unasked
MOST_ROWS_NUMBERED = 50_000
_SEPARATORS = ("_", "=", " ", "-", ".", ":", "")
_BLANK_SUFFIXES = ("nan", "None", "<NA>", "NA")


def by_name(table: RawTable, schema: Schema) -> list[Ingredient | None]:
    """None where the name tells nothing."""
    if not schema.named or not table.tables[0].named:
        return [None] * len(schema.columns)
    own = replace(table.tables[0], names=tuple(table.columns), columns=())
    own = replace(own, columns=tuple(column.parts[0] for column in table.columns.values()))
    # A ColumnTransformer puts its step's name in front, as in "num__age".
    bare = [name if name in own.cells else name.rpartition("__")[2] for name in schema.names]
    dummies = _Dummies(table)
    found: list[Ingredient | None] = []
    for column, name, source in zip(schema.columns, bare, find_columns(own, bare), strict=True):
        if source is not None and name != source and name.rstrip(" ") == f"{source}_":
            found.append(dummies.named(name) or _blanks_of(table.columns[source]))
        elif source is not None:
            found.append(Ingredient(source))
        else:
            found.append(dummies.named(name) if column.kind is Kind.NUMBER else None)
    return found


def _blanks_of(column: RawColumn) -> Ingredient:
    """To pandas a cell with only a space is a label, and gets a dummy."""
    return Ingredient(column.name, column.levels.blank)


class _Dummies:
    def __init__(self, table: RawTable) -> None:
        self.columns = sorted(table.columns.values(), key=lambda column: -len(column.name))
        self.indexes: dict[str, dict[str, int]] = {}

    def named(self, name: str) -> Ingredient | None:
        for column in self.columns:
            stem = column.name.strip().lower()
            if name.lstrip().lower().startswith(stem):
                rest = name.lstrip()[len(stem) :]
                rest = name.removeprefix(column.name) if name.startswith(column.name) else rest
                for separator in filter(rest.startswith, _SEPARATORS):
                    if (level := self._level(column, rest.removeprefix(separator))) is not None:
                        return Ingredient(column.name, level)
        # The dummies of a single column are named by their labels alone.
        texts = (
            column for column in self.columns if column.numbers is None and column.has_few_levels
        )
        levels = [(column.name, self._level(column, name)) for column in texts]
        found = [Ingredient(*pair) for pair in levels if pair[1] is not None]
        found = found or self._respelled.get(_without_gaps(name), [])
        return found[0] if len(found) == 1 else None

    @cached_property
    def _respelled(self) -> dict[str, list[Ingredient]]:
        """LightGBM makes each space an underscore, and people take out signs that it refuses."""
        found = defaultdict(list)
        for column in (x for x in self.columns if x.numbers is None and x.has_few_levels):
            for level, label in enumerate(column.levels.labels):
                name = _without_gaps(f"{column.name}{label}")
                for each in {name, re.sub(r"\W", "", name)}:
                    found[each].append(Ingredient(column.name, level))
        return found

    def _level(self, column: RawColumn, text: str) -> int | None:
        if column.name not in self.indexes:
            labels = list(enumerate(column.levels.labels))
            index = dict.fromkeys(_BLANK_SUFFIXES, column.levels.blank)
            index |= {str(label).strip(): level for level, label in labels}
            index |= {f"{label}.0": level for level, label in labels if isinstance(label, int)}
            index |= {str(label): level for level, label in labels}
            if column.levels.labels == (0, 1):
                index |= {"False": 0, "True": 1}
            # Dummies that were made a second time, of dummies.
            index = {
                f"{text}_{x}": level for text, level in index.items() for x in ("True", 1)
            } | index
            self.indexes[column.name] = index
        return self.indexes[column.name].get(text)


def _without_gaps(name: str) -> str:
    return re.sub(r"[\s_]", "", name).lower()


def is_absent_dummy(name: str, known: Sequence[Ingredient | None]) -> str | None:
    """The column, where this names a dummy of a label that these rows happen to lack."""
    stems = {each.column for each in known if each and each.level is not None}
    return max((stem for stem in stems if name.startswith(f"{stem}_")), key=len, default=None)


def sources_of(name: str, table: RawTable) -> list[Ingredient]:
    """Columns that an input could have been made from, though they are inputs themselves."""
    amounts = (c for c in table.columns.values() if c.numbers is not None and not c.is_flag)
    return [Ingredient(c.name) for c in amounts if c.is_year or fold(c.name) in fold(name)]


def whole_columns(table: RawTable) -> list[Ingredient]:
    columns = table.columns.values()
    return [Ingredient(c.name) for c in columns if c.numbers is not None or c.has_few_levels]


def texts_of_many_labels(table: RawTable) -> list[Ingredient]:
    """Such as names, which a loop over all the text columns numbers with the rest."""
    columns = table.columns.values() if len(table) <= MOST_ROWS_NUMBERED else ()
    return [Ingredient(c.name) for c in columns if c.numbers is None and not c.has_few_levels]


def dummies_of(column: RawColumn) -> list[Ingredient]:
    if not column.has_few_levels:
        return []
    if column.numbers is not None and not 2 < len(column.first_rows) <= MOST_DUMMIED_NUMBERS:
        return []
    return [
        Ingredient(column.name, level)
        for level in column.levels.of_rows[column.first_rows].tolist()
    ]


def every_ingredient(table: RawTable) -> list[Ingredient]:
    return whole_columns(table) + [
        d for column in table.columns.values() for d in dummies_of(column)
    ]


def unclaimed(table: RawTable, named: Sequence[Ingredient | None]) -> list[Ingredient]:
    """Those of the columns that no input is named after."""
    claimed = {each.column for each in named if each}
    return [each for each in every_ingredient(table) if each.column not in claimed]


def usual_orders(table: RawTable) -> Iterator[list[Ingredient]]:
    """The orders in which pandas and scikit-learn leave columns. Any of them may be dropped."""
    whole = whole_columns(table)
    numbers = [each for each in whole if table.columns[each.column].numbers is not None]
    texts = [each for each in whole if each not in numbers]
    dummies = {each: dummies_of(table.columns[each.column]) for each in whole}
    every_dummy = [dummy for each in whole for dummy in dummies[each]]
    yield whole + every_dummy
    yield [part for each in whole for part in (each, *dummies[each])]
    yield every_dummy + whole
    yield numbers + texts
    yield texts + numbers


def in_usual_order(
    table: RawTable, possible: Sequence[set[Ingredient] | None]
) -> list[set[Ingredient]] | None:
    """What is left for each input in the first usual order that fits. None is anything."""
    for order in usual_orders(table):
        allowed = np.array([[each is None or x in each for x in order] for each in possible])
        if len(order) >= len(possible):
            allowed = (
                _after_one_another(allowed) & _after_one_another(allowed[::-1, ::-1])[::-1, ::-1]
            )
            if allowed.any(axis=1).all():
                return [{order[place] for place in np.flatnonzero(row)} for row in allowed]
    return None


def _after_one_another(allowed: Bools) -> Bools:
    """(inputs, places): those places that leave room for all the earlier inputs."""
    allowed, earliest = allowed.copy(), 0
    for row in allowed:
        row[:earliest] = False
        earliest = int(row.argmax()) + 1 if row.any() else len(row)
    return allowed


def beside_neighbours(
    table: RawTable, possible: Sequence[set[Ingredient] | None]
) -> list[set[Ingredient] | None]:
    """For blocks that were joined by hand: an input continues the run of a settled one near it."""
    order = next(usual_orders(table))
    numbers = [x for x in whole_columns(table) if table.columns[x.column].numbers is not None]
    runs = [{each: place for place, each in enumerate(run)} for run in (order, numbers)]
    settled = {j: next(iter(each)) for j, each in enumerate(possible) if each and len(each) == 1}
    narrowed: list[set[Ingredient] | None] = []
    for index, each in enumerate(possible):
        if each is None or len(each) == 1:
            narrowed.append(each)
            continue
        before = max((j for j in settled if j < index), default=None)
        after = min((j for j in settled if j > index), default=None)
        free, due = each - set(settled.values()), set[Ingredient]()
        for places in runs:
            near = (j for j in (before, after) if j is not None and settled[j] in places)
            next_places = {places[settled[j]] + index - j for j in near}
            due = due or {x for x in free if places.get(x) in next_places}
        narrowed.append(due or free)
    return narrowed
