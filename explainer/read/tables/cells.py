"""A table as it was given, before any column has a meaning."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from explainer.errors import ExplainerError
from explainer.limits import MAX_COLUMNS
from explainer.model.schema import Floats, Ints
from explainer.read.tables.spelling import Spelling, Unreadable


@dataclass(frozen=True, eq=False)
class CodedCells:
    """A column as positions in a list of its distinct values; -1 is a blank."""

    codes: NDArray[np.integer[Any]]
    labels: Sequence[Any]
    spelling: Spelling | None = None  # None for live values, which are taken as they are
    categorical: bool = False  # declared to be categories, even if they are numbers
    ordered: bool = False
    holds_fractions: bool = False  # a workbook shows its 0.12 as 12%

    @classmethod
    def of(cls, values: Sequence[Any], spelling: Spelling | None = None) -> "CodedCells":
        positions: dict[Any, int] = {}
        try:
            codes = [positions.setdefault(value, len(positions)) for value in values]
        except TypeError:  # lists or dicts in the cells
            return cls.of([None if value is None else str(value) for value in values], spelling)
        return cls(np.array(codes, dtype=np.intp), [*map(plain, positions)], spelling)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def coded(self) -> "CodedCells":
        return self

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(np.add(self.codes, 1, dtype=np.intp), minlength=len(self.labels) + 1)[1:]

    def spread(self, per_label: Sequence[float] | Floats) -> Floats:
        """One number for each row, from one for each label."""
        numbers: Floats = np.append(per_label, np.nan)[self.codes]
        return numbers

    def take(self, rows: Ints) -> "CodedCells":
        codes = self.codes[rows]
        used = np.unique(codes[codes >= 0])
        codes = np.where(codes < 0, -1, np.searchsorted(used, codes))
        return replace(self, codes=codes, labels=[self.labels[code] for code in used])


@dataclass(frozen=True, eq=False)
class TypedCells:
    """A numpy column of numbers, booleans or dates."""

    values: NDArray[Any]
    spelling: Spelling | None = None
    finite: bool = False  # already known to hold no blank and no infinity
    stored: Any = None  # the column in its own type, where `values` loses a zone or a digit

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def coded(self) -> CodedCells:
        is_whole = self.values.dtype.kind in "iu" and len(self) > 0
        if is_whole and 0 <= self.values.min() <= self.values.max() < 2**16:
            present = np.bincount(self.values.astype(np.intp, copy=False)) > 0  # spares a sort
            labels = np.flatnonzero(present).tolist()
            return CodedCells((np.cumsum(present) - 1)[self.values], labels, self.spelling)
        distinct = np.unique(self.values)
        codes = np.searchsorted(distinct, self.values)
        if distinct.dtype.kind == "M":
            distinct = distinct.astype("datetime64[us]")  # finer units come out as integers
        return CodedCells(codes, distinct.tolist(), self.spelling)

    def take(self, rows: Ints) -> "TypedCells":
        stored = None if self.stored is None else self.stored[rows]
        return replace(self, values=self.values[rows], stored=stored)


@dataclass(frozen=True, eq=False)
class TextCells:
    """A column of a delimited file, still as it was typed."""

    strings: Any  # a pyarrow ChunkedArray, with null for an empty cell
    spelling: Spelling

    def __len__(self) -> int:
        return len(self.strings)

    @cached_property
    def coded(self) -> CodedCells:
        from explainer.arrow import encode

        return CodedCells(*encode(self.strings), self.spelling)

    @property
    def variety(self) -> tuple[int, int]:
        """How many different values there are, in how many filled cells."""
        filled = self.strings.drop_null()
        return len(filled.unique()), len(filled)

    def take(self, rows: Ints) -> "TextCells":
        from explainer.arrow import from_numpy

        return TextCells(self.strings.take(from_numpy(rows.astype(np.int64))), self.spelling)


Cells = CodedCells | TypedCells | TextCells
UNNAMED = "Unnamed: "  # pandas's name for a column with no header, which a model may have learned
PANDAS_INDEX = re.compile(r"__index_level_\d+__")  # a column that pandas adds to a Parquet file


def between(cells: Cells, start: int, end: int) -> Cells:
    if isinstance(cells, TextCells):
        return TextCells(cells.strings[start:end], cells.spelling)  # a view, where `take` copies
    return cells.take(np.arange(start, min(end, len(cells))))


def is_known_finite(cells: Cells) -> bool:
    return isinstance(cells, TypedCells) and cells.finite


def as_written(cells: Cells) -> Cells:
    """The same cells, to be read as they would be from a file that someone typed."""
    texts = [v for v in cells.labels if isinstance(v, str)] if isinstance(cells, CodedCells) else []
    return replace(cells, spelling=Spelling(texts[:200], everything=lambda: texts))


def plain(value: Any) -> Any:
    """A numpy scalar as Python's own, a duration in days, and pandas's marks for a blank as NaN."""
    if isinstance(value, timedelta | np.timedelta64):
        return float(value / np.timedelta64(1, "D"))
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, np.generic):
        return value.item()
    match type(value).__name__:
        case "NAType" | "NaTType":
            return np.nan
        case "Period":
            return str(value)
    return value


def _row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    columns: tuple[Cells, ...]
    source: str | None = None  # the file's name, without its folder
    named: bool = True  # False for an array, whose names are placeholders
    is_case: bool = False  # one case, given as names with values
    target: str | None = None  # the column that came as the `y` of a pair
    target_is_named: bool = True  # False where that column's name is a placeholder
    frame: Any = None  # the pandas frame that it came from, for a live model's own `predict`
    place: Callable[[int], str] = _row_number  # where the user finds a row: "line 12"
    headings: Mapping[str, str] = field(default_factory=dict)  # each name as it was typed

    def __post_init__(self) -> None:
        check_names(self.names, self.name)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def name(self) -> str:
        return self.source or ("the case" if self.is_case else "the data")

    @cached_property
    def cells(self) -> dict[str, Cells]:
        return dict(zip(self.names, self.columns, strict=True))

    def take(self, indices: Sequence[int] | Ints) -> Self:
        rows = np.asarray(indices, dtype=np.intp)
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            frame=None if self.frame is None else self.frame.iloc[rows],
            place=lambda row: self.place(int(rows[row])),
        )

    @contextmanager
    def reading(self, name: str) -> Iterator[Cells]:
        """Gives a column, and says where in the table any unreadable value of it is."""
        try:
            yield self.cells[name]
        except Unreadable as fault:
            coded = self.cells[name].coded
            row = int(np.argmax(coded.codes == coded.labels.index(fault.value)))
            where = self.name if self.is_case else f"{self.name}, {self.place(row)}"
            raise ExplainerError(
                f'In {where}, column "{name}": {quoted(fault.value)} {fault.problem}.'
            ) from None


def quoted(value: object) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in str(value)[:61])
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def check_width(columns: int, table_name: str) -> None:
    if columns > MAX_COLUMNS:
        raise ExplainerError(
            f"There are {columns:,} columns in {table_name}, and the limit is {MAX_COLUMNS:,}. "
            "Leave some out."
        )


def check_names(names: Sequence[str], table_name: str) -> None:
    check_width(len(names), table_name)
    positions: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if positions.setdefault(name, position) != position:
            raise ExplainerError(
                f"In {table_name}, columns {positions[name]} and {position} are both called "
                f"{quoted(name)}. Rename or remove one."
            )
