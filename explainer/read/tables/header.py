"""Finds the header under any titles, in the first rows of a sheet or a delimited file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice

from explainer.errors import ExplainerError
from explainer.model.schema import placeholder_names
from explainer.numerals import numeral
from explainer.read.tables.cells import UNNAMED, quoted
from explainer.read.tables.spelling import fold, means_blank, tidy

HEAD_ROWS = 200
Row = Sequence[str]
_YEAR = re.compile(r"(19|20)\d\d")
_DASHES = re.compile(r"[-–—=\s]+")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|합 ?계|총 ?계|총합계?|合計):?")


@dataclass(frozen=True)
class TableLayout:
    header: tuple[str, ...] | None  # as typed; None where the data has no header
    start: int  # the first row of data
    width: int

    @property
    def named(self) -> bool:
        """A frame made from an array is saved with 0, 1, 2, ... for a header."""
        return self.header is not None and not _counts_up(self.header)

    @property
    def names(self) -> tuple[str, ...]:
        if self.header is None:
            return placeholder_names(self.width)
        cells = enumerate(self.header)
        if self.named:
            return tuple(tidy(cell) or self._unnamed(position) for position, cell in cells)
        return tuple(f"column {int(cell) + 1}" if cell else f"{UNNAMED}{p}" for p, cell in cells)

    def _unnamed(self, position: int) -> str:
        """As pandas names it, in a table that has been saved with its index more than once."""
        choices = (f"{UNNAMED}{position}{f'.{n}' if n else ''}" for n in count())
        return next(name for name in choices if name not in (self.header or ()))

    @property
    def headings(self) -> dict[str, str]:
        return dict(zip(self.names, self.header or self.names, strict=True))


def is_filled(row: Row) -> bool:
    return any(cell.strip() for cell in row)


def find_layout(rows: Sequence[Row]) -> TableLayout:
    """`rows` holds at least one that is filled."""
    filled = [index for index, row in enumerate(rows) if is_filled(row)]
    top = _header_row([rows[index] for index in filled])
    last = _last_header_row(rows, filled, top)
    header, body = rows[filled[top]], [rows[index] for index in filled[last + 1 :]]
    width = _commonest([len(row) for row in body or [header]])
    if _is_data(header, body):
        return TableLayout(None, filled[top], width)
    if width == len(header) + 1 and all(row[-1].strip() for row in body):
        header = ["", *header]  # R writes no header over its row names
    if width > len(header) and any(_extent(row) > len(header) + 1 for row in body):
        width = len(header)  # so that the longer rows are reported
    width = max(width, _extent(header))
    return TableLayout((*header, *[""] * width)[:width], filled[last] + 1, width)


def _last_header_row(rows: Sequence[Row], filled: Sequence[int], top: int) -> int:
    """Under the names, Qualtrics puts each question's text and its ID, and others put dashes."""
    below = [rows[index] for index in filled[top + 1 : top + 3]]
    for offset, row in enumerate(below, 1):
        if any(cell.startswith('{"ImportId"') for cell in row):
            return top + offset
    is_ruled = len(below) > 1 and len(below[0]) > 1 and _DASHES.fullmatch("".join(below[0]))
    return top + 1 if is_ruled else top


def is_second_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether the first row of data has words of its own wherever the other rows repeat theirs."""
    if _numbers(row):
        return False
    columns = islice(zip(*below, strict=True), 200)
    answers = (Counter(map(fold, column)) for column in columns)
    repeating = [(fold(c), seen) for c, seen in zip(row, answers, strict=False) if _repeats(seen)]
    own = [cell not in seen for cell, seen in repeating if not means_blank(cell)]
    return len(own) >= max(2, len(repeating) / 2) and all(own)


def _repeats(seen: Counter[str]) -> bool:
    counts = [count for cell, count in seen.items() if cell]
    return sum(counts) >= 10 and counts.count(1) <= max(1, sum(counts) / 10)


def _header_row(rows: Sequence[Row]) -> int:
    """The first row that spans the table, or the row beside it that reads more like names."""
    extent = _commonest([_extent(row) for row in rows])
    used = len({position for row in rows for position in _filled(row) if position < extent})
    least = used if used < 3 else used / 2
    broad = [len(_filled(row)) >= max(least, 1) for row in rows]
    top = next((i for i, row in enumerate(rows) if broad[i] and _extent(row) >= extent), 0)
    if top and broad[top - 1] and not _numbers(rows[top - 1]) and _figures(rows[top]):
        return top - 1
    if top + 2 < len(rows):
        first, second, third = rows[top : top + 3]
        is_grouping = len(_filled(second)) > len(_filled(first)) + 1
        if is_grouping and not _numbers(second) and _numbers(third):
            return top + 1
    return top


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    if _counts_up(row) or not _figures(row):
        return False
    words = [at for at in _filled(row) if not numeral(row[at]) and not means_blank(row[at])]
    return all(any(other[at : at + 1] == row[at : at + 1] for other in below) for at in words)


def _counts_up(row: Row) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and cells == [str(number) for number in range(len(cells))]


def _filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row) if cell.strip()]


def _extent(row: Row) -> int:
    return max(_filled(row), default=-1) + 1


def _numbers(row: Row) -> list[str]:
    return [cell for cell in row if numeral(cell)]


def _figures(row: Row) -> list[str]:
    """The numbers that would make odd column names."""
    return [cell for cell in _numbers(row) if not _YEAR.fullmatch(cell)]


def _commonest(sizes: Sequence[int]) -> int:
    counts = Counter(sizes)
    return max(counts, key=lambda size: (counts[size], size))


def is_total(last: Row, before: Sequence[Row]) -> bool:
    """Whether the last row sums up the others, instead of being one more case."""
    first, *others = _filled(last)
    return (
        _TOTAL.fullmatch(fold(last[first])) is not None
        and all(numeral(last[at]) or means_blank(last[at]) for at in others)
        and all(row[first] != last[first] for row in before)
    )


def total_error(source: str, place: str, row: Row) -> ExplainerError:
    return ExplainerError(
        f"In {source}, {place} begins with {quoted(row[_filled(row)[0]])} and would be counted "
        "as a case. Delete the row of totals."
    )


def second_header_error(source: str, place: str, row: Row) -> ExplainerError:
    return ExplainerError(
        f"In {source}, {place} begins with {quoted(row[_filled(row)[0]])} and reads like a second "
        "row of headings. Delete it or, if it is a case, move it lower down."
    )


def too_large_error(name: str, limit: str) -> ExplainerError:
    return ExplainerError(
        f"{name} is too large to hold whole: the limit is {limit}. Give a sample of its rows."
    )


def empty_error(name: str) -> ExplainerError:
    return ExplainerError(f"There are no rows in {name}. Give a table with a header and some rows.")
