"""CSV and its relatives, whole or a part at a time. Every cell stays text until it is needed."""

import csv
import os
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import accumulate, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from explainer.arrow import from_numpy, scalars, text_pieces, to_mask
from explainer.errors import ExplainerError
from explainer.limits import MAX_LINE_LETTERS, MAX_TABLE_BYTES
from explainer.read.tables.cells import Table, TextCells, check_names, check_width
from explainer.read.tables.encodings import Encoding, encoding_of
from explainer.read.tables.header import (
    HEAD_ROWS,
    empty_error,
    find_layout,
    is_filled,
    is_second_header,
    is_total,
    second_header_error,
    too_large_error,
    total_error,
)
from explainer.read.tables.spelling import Spelling
from explainer.read.tables.stray_lines import is_comment, swallows_rows

SEPARATORS = "\t;|,"  # a comma is the likeliest to be inside a cell, so it loses a tie
BLOCK_BYTES = 2**20
PART_BYTES = 8 * 2**20
_KEPT_AS_TEXT = re.compile(r'^="([^"]*)"$')  # how exports stop Excel from dropping a leading zero


class CsvRecord(NamedTuple):
    line: int  # on which it starts
    cells: list[str]
    lines: list[str]  # as typed


def read_delimited(path: Path) -> Table:
    """The size comes first, since finding the encoding may take a pass over the whole file."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise too_large_error(path.name, f"{MAX_TABLE_BYTES // 2**30} GiB")
    return Delimited(path).whole()


class Delimited:
    """A file whose encoding, separator and header have been worked out from its top."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoding = _encoding(path)
        with closing(self._lines()) as text:
            lines = list(islice(text, HEAD_ROWS))
        self.separator = _separator(lines)
        with self._explaining():
            records = list(self._records(lines))
        if len(lines) == HEAD_ROWS:
            del records[max(1, len(records) - 1) :]  # it may have been cut inside quotes
        rows = [record.cells for record in records]
        if not any(map(is_filled, rows)):
            raise empty_error(path.name)
        self.layout = find_layout(rows)
        check_names(self.layout.names, path.name)
        if self.layout.start == len(rows):
            raise empty_error(path.name)
        self._skipped = records[self.layout.start].line - 1
        self._head = [row for row in rows[self.layout.start :] if len(row) == self.layout.width]
        if self._head and is_second_header(self._head[0], self._head[1:]):
            raise second_header_error(path.name, self._line(0), self._head[0])
        self._quotes_above = "".join(lines[: self._skipped]).count('"')
        self._quotes_are_sound = False
        self._block = max(BLOCK_BYTES, 16 * max(map(len, lines)))

    def whole(self) -> Table:
        with self._explaining(), pa.OSFile(os.fsencode(self.path)) as file:
            text = self._tidied(pyarrow.csv.read_csv(file, **self._options()))
        self._check_end(text, 0)
        return self._table(text, 0)

    def parts(self) -> Iterator[tuple[Table, float]]:
        """The rows in order, each part with about how much of the file is done after it."""
        first, held, size = 0, 0, self.path.stat().st_size
        for text in self._parts():
            held += _typed_size(text)
            yield self._table(text, first), min(1.0, held / size)
            first, last = first + len(text), text
        if not first:
            raise empty_error(self.path.name)
        self._check_end(last, first - len(last))

    def _parts(self) -> Iterator[Any]:
        with self._explaining(), pa.OSFile(os.fsencode(self.path)) as file:
            batches = pyarrow.csv.open_csv(file, **self._options())
            while some := list(islice(batches, max(1, PART_BYTES // self._block))):
                if len(text := self._tidied(pa.Table.from_batches(some))):
                    yield text

    def _tidied(self, text: Any) -> Any:
        if self._has_quotes:
            self._check_quotes(text)
            text = pa.Table.from_arrays(list(map(_unwrapped, text.columns)), text.column_names)
        return _without_empty_rows(text)

    def _check_quotes(self, text: Any) -> None:
        """Only a cell with a line break and a row's worth of separators can hide a row."""
        if self._quotes_are_sound or not any(map(self._could_hide_a_row, text.columns)):
            return
        for line, _, lines in self._data():
            if len(lines) > 1 and swallows_rows(lines, self.separator, self.layout.width):
                raise ExplainerError(
                    f"In {self.path.name}, line {line} opens a quotation mark that is not closed "
                    "on that line, so the next rows would be lost. Close it or remove it."
                )
        self._quotes_are_sound = True

    def _could_hide_a_row(self, strings: Any) -> bool:
        if not any(b"\n" in piece or b"\r" in piece for piece in text_pieces(strings)):
            return False
        most = pc.max(pc.count_substring(strings, self.separator)).as_py()
        return bool(most >= self.layout.width - 1)

    def _options(self) -> dict[str, Any]:
        names = [str(position) for position in range(self.layout.width)]
        return {
            "read_options": pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=self._skipped,
                block_size=self._block,
                encoding=self.encoding.name,
            ),
            "parse_options": pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=self._has_quotes,  # without, blocks are parsed in parallel
                invalid_row_handler=partial(_skip_if_no_data, self.separator),
            ),
            "convert_options": pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        }

    @cached_property
    def _has_quotes(self) -> bool:
        """Below the header, which many programs quote whatever it holds."""
        counts = (block.count(b'"') for block in _blocks(self.path) if b'"' in block)
        return any(count > self._quotes_above for count in accumulate(counts))

    def _table(self, text: Any, first: int) -> Table:
        return Table(
            self.layout.names,
            tuple(map(TextCells, text.columns, self._spellings)),
            self.path.name,
            self.layout.named,
            place=lambda row: self._line(first + row),
            headings=self.layout.headings,
        )

    @cached_property
    def _spellings(self) -> list[Spelling]:
        width = self.layout.width
        top = [cell for row in self._head[: max(2, 2_000 // width)] for cell in row][:2_000]
        return [
            Spelling(
                [row[position] for row in self._head],
                lambda: top,
                partial(self._distinct, position),
                self.separator,
                self.encoding,
            )
            for position in range(width)
        ]

    def _distinct(self, position: int) -> Iterator[str]:
        yield from (row[position] for row in self._head)
        for text in self._parts():
            yield from text.column(position).drop_null().unique().to_pylist()

    def _check_end(self, text: Any, first: int) -> None:
        if not len(text):
            raise empty_error(self.path.name)
        columns = (column[-20:].to_pylist() for column in text.columns)
        *before, last = ([cell or "" for cell in row] for row in zip(*columns, strict=True))
        if is_total(last, before):
            raise total_error(self.path.name, self._line(first + len(text) - 1), last)

    def _lines(self) -> Generator[str, None, None]:
        with self.path.open(encoding=self.encoding.name, errors="replace", newline="") as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LETTERS + 1), "")):
                if len(line) > MAX_LINE_LETTERS:
                    raise ExplainerError(
                        f"In {self.path.name}, line {number + 1} is over the limit of "
                        f"{MAX_LINE_LETTERS:,} characters. Give a table with a line for each row."
                    )
                yield line

    def _records(self, lines: Iterable[str]) -> Iterator[CsvRecord]:
        to_parse, as_typed = tee(line.lstrip("\ufeff") for line in lines)
        reader = csv.reader(to_parse, delimiter=self.separator)
        line = 1
        for row in reader:
            check_width(len(row), self.path.name)
            typed = list(islice(as_typed, reader.line_num + 1 - line))
            if line == 1 and "".join(row).startswith("sep="):
                row = []
            if '="' in typed[0]:
                row = [_KEPT_AS_TEXT.sub(r"\1", cell) for cell in row]
            yield CsvRecord(line, row, typed)
            line = reader.line_num + 1

    def _data(self) -> Iterator[CsvRecord]:
        """The slow way through the file, which knows line numbers. Only doubts need it."""
        for record in self._records(self._lines()):
            if record.line <= self._skipped or not is_filled(record.cells):
                continue
            is_whole = len(record.cells) == self.layout.width
            if is_whole or not is_comment(record.lines[0].rstrip("\r\n"), self.separator):
                yield record

    def _line(self, row: int) -> str:
        with self._explaining():
            found = next(islice(self._data(), row, None), None)
        return f"line {found.line}" if found else f"row {row + 1:,}"

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            try:
                yield
            except (pa.ArrowInvalid, UnicodeError):
                raise ExplainerError(f"In {self.path.name}, {self._first_fault()}") from None
        except csv.Error:
            raise ExplainerError(
                f"In {self.path.name}, a cell runs on for over {csv.field_size_limit():,} "
                "characters. Look for a quotation mark that is never closed."
            ) from None

    def _first_fault(self) -> str:
        for line, row, _ in self._data():
            if len(row) != self.layout.width:
                return (
                    f"line {line} has {len(row)} {'cell' if len(row) == 1 else 'cells'} where the "
                    f"table has {self.layout.width} columns. Complete or delete that line, and "
                    "put quotation marks around any value that holds the separator."
                )
            if "\ufffd" in "".join(row):
                return f"line {line} is in another encoding than the rest. Save it as UTF-8."
        return "the text cannot be read as a table. Save it again as CSV in UTF-8."


def _encoding(path: Path) -> Encoding:
    if encoding := encoding_of(_blocks(path)):
        return encoding
    raise ExplainerError(
        f"{path.name} is not a table that can be read. Give CSV in UTF-8, Excel or Parquet."
    )


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(2**16):
            yield block + file.readline(2**22)


def _separator(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    if lines and (stated := re.fullmatch(r'\ufeff?"?sep=([ -~\t])"?[\r\n]*', lines[0])):
        return stated[1]

    def regularity(separator: str) -> int:
        bare = re.sub(r'"[^"]*"', "", "".join(lines)).splitlines()
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return max(counts.values(), default=0)

    best = max(SEPARATORS, key=regularity)
    return best if regularity(best) * 3 > sum(map(bool, map(str.strip, lines))) else ","


def _skip_if_no_data(separator: str, row: Any) -> str:
    """For a line with the wrong number of cells."""
    is_data = row.text.replace(separator, "").strip() and not is_comment(row.text, separator)
    return "error" if is_data else "skip"


def _unwrapped(strings: Any) -> Any:
    if not any(b'"' in piece for piece in text_pieces(strings)):
        return strings
    codes = pc.replace_substring_regex(strings, _KEPT_AS_TEXT.pattern, r"\1")
    return pc.if_else(pc.equal(codes, scalars("")[0]), pa.nulls(1, pa.string())[0], codes)


def _without_empty_rows(text: Any) -> Any:
    empty = np.ones(len(text), dtype=np.bool_)
    for column in text.columns:
        empty &= to_mask(pc.or_kleene(column.is_null(), pc.utf8_is_space(column)))
        if not empty.any():
            return text
    return text.take(from_numpy(np.flatnonzero(~empty)))


def _typed_size(text: Any) -> int:
    """About how many bytes of the file these rows took: pyarrow keeps 4 for each separator."""
    return int(text.nbytes - 3 * text.num_rows * text.num_columns)
