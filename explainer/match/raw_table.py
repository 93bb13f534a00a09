"""A table's columns as the analyst's pandas would have held them, before any preparation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from explainer.model.cell_values import is_blank
from explainer.model.label_spellings import fold_label
from explainer.model.schema import Bools, Floats, Ints, Label
from explainer.read.tables.cells import Cells, Table, TextCells, TypedCells, between
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.percentages import first_percentage
from explainer.read.tables.spelling import ALWAYS_BLANK, Unreadable
from explainer.read.tables.values import as_label, as_numbers

FEW_LEVELS = 50  # a column with more is taken for categories only where the model names it
YEARS = range(1850, 2031)
PANDAS_BLANKS = ALWAYS_BLANK | {"NA", "None"}  # in a file; some of these can be categories too
HAND_BLANKS = frozenset({"?", ""})  # without their spaces; people replace these themselves


@dataclass(frozen=True, eq=False)
class Levels:
    labels: tuple[Label, ...]  # sorted
    of_rows: Ints  # each row's position in `labels`; one past the end for a blank

    @property
    def blank(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, eq=False)
class RawColumn:
    name: str
    parts: tuple[Cells, ...]  # of tables that are taken end to end
    is_duration: bool = False
    spellings: Mapping[Label, Label] = field(default_factory=dict)
    filled_from: str | None = None  # the table's column, where this is one way to fill its blanks

    @cached_property
    def numbers(self) -> Floats | None:
        try:
            for part in self.parts:
                as_numbers(between(part, 0, 100))  # text fails here, before all of it is read
            return np.concatenate([as_numbers(part) for part in self.parts])
        except Unreadable:
            return None

    @cached_property
    def is_percentage(self) -> bool:
        return self.numbers is not None and any(map(first_percentage, self.parts))

    @cached_property
    def nonzero(self) -> Floats | None:
        """The numbers with each 0 as a blank, where it could have stood for one."""
        numbers = self.numbers
        if numbers is None or np.fmin.reduce(numbers) != 0 or self.is_flag:
            return None
        return np.where(numbers == 0, np.nan, numbers)

    @cached_property
    def has_stray_zeros(self) -> bool:
        """Far from its other values, as for a blood pressure."""
        if self.nonzero is None:
            return False
        distinct = np.unique(self.nonzero[~np.isnan(self.nonzero)])
        return bool(distinct[0] > 3 * np.median(np.diff(distinct)))

    @cached_property
    def is_year(self) -> bool:
        numbers = self.numbers
        if numbers is None or not (numbers.min() >= YEARS[0] and numbers.max() <= YEARS[-1]):
            return False
        return bool((numbers % 1 == 0).all()) and not self.is_flag

    @cached_property
    def is_text(self) -> bool:
        """To pandas, one cell with a space in it makes a whole column of numbers text."""
        return self.numbers is None or any(map(_has_words, self.parts))

    @cached_property
    def has_few_levels(self) -> bool:
        top = between(self.parts[0], 0, 2_000).coded
        return len(top.labels) <= FEW_LEVELS + 1 and self.levels.blank <= FEW_LEVELS

    @cached_property
    def is_flag(self) -> bool:
        return self.has_few_levels and self.levels.blank <= 2

    @cached_property
    def levels(self) -> Levels:
        if self.is_text:
            return self._text_levels()
        assert self.numbers is not None
        distinct = np.unique(self.numbers[~np.isnan(self.numbers)])
        labels = tuple(int(x) if x.is_integer() else x for x in distinct.tolist())
        return Levels(labels, np.searchsorted(distinct, self.numbers))

    @cached_property
    def first_rows(self) -> Ints:
        """The first row of each level that occurs."""
        return np.unique(self.levels.of_rows, return_index=True)[1]

    def tidied(self) -> "RawColumn":
        """With labels that differ only in spacing or case as one, under the commonest spelling."""
        if self.numbers is not None or self.parts[0].spelling is None or not self.has_few_levels:
            return self
        labels = self.levels.labels
        counts = np.bincount(self.levels.of_rows, minlength=len(labels))[: len(labels)]
        usual = {fold_label(str(labels[at])): labels[at] for at in np.argsort(counts)}
        if len(usual) == len(labels):
            return self
        return replace(self, spellings={label: usual[fold_label(str(label))] for label in labels})

    def _text_levels(self) -> Levels:
        own = [[self._label(x, part) for x in part.coded.labels] for part in self.parts]
        distinct = {label for labels in own for label in labels if label is not None}
        labels = tuple(sorted(distinct, key=lambda label: (isinstance(label, str), label)))
        places: dict[Label | None, int] = {label: place for place, label in enumerate(labels)}
        of_rows = [
            np.array([places.get(label, len(labels)) for label in [*each, None]])[part.coded.codes]
            for each, part in zip(own, self.parts, strict=True)
        ]
        return Levels(labels, np.concatenate(of_rows))

    def _label(self, value: Any, part: Cells) -> Label | None:
        if is_blank(value) or (part.spelling and value in ALWAYS_BLANK):
            return None
        label = as_label(value)
        return self.spellings.get(label, label)

    def blank_levels(self, by_hand: bool) -> Bools:
        """For each level and then the blank: whether it would have counted as a blank."""
        from_file = self.parts[0].spelling is not None
        marks = [
            isinstance(label, str)
            and (
                (from_file and label in PANDAS_BLANKS) or (by_hand and label.strip() in HAND_BLANKS)
            )
            for label in self.levels.labels
        ]
        return np.array([*marks, True])

    def blank_rows(self, by_hand: bool) -> Bools:
        if self.numbers is not None and (by_hand or not self.is_text):
            return np.isnan(self.numbers)
        return self.blank_levels(by_hand)[self.levels.of_rows]

    @cached_property
    def fingerprint(self) -> Floats:
        """A number for each row, equal where the cells are."""
        if self.numbers is not None:
            return np.nan_to_num(self.numbers, nan=np.inf) + 0.0
        return self.levels.of_rows.astype(np.float64)


def _has_words(cells: Cells) -> bool:
    if isinstance(cells, TypedCells):
        return False
    if isinstance(cells, TextCells):
        from explainer.arrow import are_numbers

        if are_numbers(cells.strings):
            return False
    words = (label for label in cells.coded.labels if isinstance(label, str))
    return any(not word.strip() or word.strip() in HAND_BLANKS for word in words)


@dataclass(frozen=True, eq=False)
class RawTable:
    tables: tuple[Table, ...]
    columns: dict[str, RawColumn]  # all but the outcome, in order
    outcome: RawColumn

    @classmethod
    def of(cls, tables: Sequence[Table], targets: Sequence[str]) -> "RawTable":
        """Later tables continue the first. A column that one of them lacks is left out."""
        first = tables[0]
        names = [name for name in first.names if name != targets[0]]
        found = [find_columns(table, names) for table in tables]
        columns = {}
        for name, *own in zip(names, *found, strict=True):
            if all(own):
                parts = tuple(table.cells[n] for table, n in zip(tables, own, strict=True))
                columns[name] = RawColumn(name, parts, is_duration(first, name))
        outcomes = tuple(table.cells[t] for table, t in zip(tables, targets, strict=True))
        return cls(tuple(tables), columns, RawColumn(targets[0], outcomes))

    def tidied(self) -> "RawTable":
        """The same table, where no label is spelt in two ways."""
        columns = {name: column.tidied() for name, column in self.columns.items()}
        outcome = self.outcome.tidied()
        if columns == self.columns and outcome is self.outcome:
            return self
        return replace(self, columns=columns, outcome=outcome)

    @property
    def name(self) -> str:
        return self.tables[0].name

    def __len__(self) -> int:
        return sum(map(len, self.tables))


def is_duration(table: Table, name: str) -> bool:
    """A frame's timedeltas are read as days, but scikit-learn takes their count of ticks."""
    stored = getattr(table.cells[name], "stored", None)
    return stored is not None and stored.dtype.kind == "m"
