"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from explainer.errors import ExplainerError, suggestion
from explainer.read.tables.cells import CodedCells, Table, quoted
from explainer.read.tables.header import (
    HEAD_ROWS,
    TableLayout,
    empty_error,
    find_layout,
    is_second_header,
    is_total,
    second_header_error,
    total_error,
)
from explainer.read.tables.sheet_extent import Extent, Merge
from explainer.read.tables.sheet_scan import scan_sheet, scan_workbook, unopened_error
from explainer.read.tables.spelling import Spelling, fold


class _Sheet(NamedTuple):
    cells: CalamineSheet
    merges: Sequence[Merge]
    extent: Extent


class _Workbook:
    def __init__(self, path: Path) -> None:
        self.path, self.scanned = path, scan_workbook(path)
        with path.open("rb") as file:
            self.book = CalamineWorkbook.from_filelike(file)

    def named(self, sheet: str | int) -> _Sheet:
        """By its name, or else by its number from 1."""
        names = self.book.sheet_names
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {fold(name): name for name in names}
        if fold(str(sheet)) not in known:
            advice = suggestion(str(sheet), names)
            raise ExplainerError(f'{self.path.name} has no sheet "{sheet}". {advice}')
        return self._load(known[fold(str(sheet))])

    def only_table(self) -> _Sheet:
        """The first visible sheet that is more than a cover or a page of notes."""
        sheets = [
            self._load(about.name)
            for about in self.book.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        ]
        if not sheets:
            raise empty_error(self.path.name)
        largest = max(sheets, key=lambda s: (s.cells.width > 1, s.cells.height * s.cells.width))
        first = next((s for s in sheets if s.cells.width > 1 and s.cells.height > 1), largest)
        if first is not largest:
            raise ExplainerError(
                f'{self.path.name} has tables on more than one sheet, such as "{first.cells.name}" '
                f'and "{largest.cells.name}". Choose one with --sheet.'
            )
        return first

    def _load(self, name: str) -> _Sheet:
        if self.scanned is None:
            extent = scan_sheet(self.path, name)
        else:
            extents = dict(zip(self.book.sheet_names, self.scanned, strict=False))
            extent = extents.get(name, Extent())
        is_ods = self.scanned is not None and is_zipfile(self.path)  # whose merges it cannot load
        cells = self.book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        return _Sheet(cells, extent.merges if is_ods else cells.merged_cell_ranges, extent)


def read_workbook(path: Path, sheet: str | int | None) -> Table:
    try:
        book = _Workbook(path)
        chosen = book.only_table() if sheet is None else book.named(sheet)
        numbered = [(number, row) for number, row in _unmerged(chosen) if _is_filled(row)]
    except CalamineError as error:
        raise unopened_error(path, error) from None
    if not numbered:
        raise empty_error(f'sheet "{chosen.cells.name}" of {path.name}')
    numbers, rows = [number for number, _ in numbered], [row for _, row in numbered]
    layout = find_layout([_as_text(row) for row in rows[:HEAD_ROWS]])
    _check_formulas(chosen, layout, numbers[layout.start - 1] if layout.start else 0, path.name)
    table = _table(layout, rows[layout.start :], numbers[layout.start :], path.name)
    return _with_percentages(table, chosen)


def _with_percentages(table: Table, sheet: _Sheet) -> Table:
    """Marks the columns whose numbers are all shown as percentages."""
    _, margin = sheet.cells.start or (0, 0)
    columns = list(table.columns)
    for index, cells in enumerate(columns):
        if shown := sheet.extent.percentages[margin + index]:
            is_number = [isinstance(label, int | float) for label in cells.coded.labels]
            count = int(cells.coded.counts[is_number].sum())
            columns[index] = replace(cells.coded, holds_fractions=0 < count <= shown)
    return replace(table, columns=tuple(columns))


def _check_formulas(sheet: _Sheet, layout: TableLayout, header_row: int, source: str) -> None:
    """Those under the header. A title may hold any."""
    place = next((place for place in sheet.extent.empty_formulas if place.row > header_row), None)
    if place is None:
        return
    _, margin = sheet.cells.start or (0, 0)
    name = dict(enumerate(layout.names, margin)).get(place.column)
    raise ExplainerError(
        f"In {source}, row {place.row}, column {quoted(name) if name else place.column + 1} holds "
        "a formula whose value was never worked out. Open the workbook in Excel or LibreOffice, "
        "recalculate it, and save it."
    )


def _unmerged(sheet: _Sheet) -> Iterator[tuple[int, list[Any]]]:
    """The numbered rows. A cell that is merged down several rows is the value of each."""
    rows = sheet.cells.to_python()
    top, margin = sheet.cells.start or (0, 0)
    for (first, left), (last, right) in sheet.merges:
        column = left - margin
        if left == right and first >= top and 0 <= column < sheet.cells.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column] = rows[first - top][column]
    return enumerate(rows, top + 1)


def _table(layout: TableLayout, rows: list[list[Any]], numbers: list[int], source: str) -> Table:
    if not rows:
        raise empty_error(source)
    first, *below = map(_as_text, rows[:HEAD_ROWS])
    if is_second_header(first, below):
        raise second_header_error(source, f"row {numbers[0]}", first)
    *before, last = map(_as_text, rows[-20:])
    if is_total(last, before):
        raise total_error(source, f"row {numbers[-1]}", last)
    top = [cell for row in rows[:20] for cell in row if isinstance(cell, str)][:2_000]
    columns = tuple(_column(cells, top) for cells in zip(*rows, strict=True))
    return Table(
        layout.names,
        columns,
        source,
        layout.named,
        place=lambda row: f"row {numbers[row]}",
        headings=layout.headings,
    )


def _column(cells: Sequence[Any], top: list[str]) -> CodedCells:
    coded = CodedCells.of(cells)
    labels = [None if label == "" else _as_shown(label) for label in coded.labels]
    texts = [label for label in labels if isinstance(label, str)]
    spelling = Spelling(texts[:HEAD_ROWS], partial(iter, top), partial(iter, texts))
    return CodedCells(coded.codes, labels, spelling)


def _as_shown(cell: Any) -> Any:
    """A workbook stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _as_text(row: Sequence[Any]) -> list[str]:
    return [str(_as_shown(cell)) for cell in row]


def _is_filled(row: Sequence[Any]) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in row)
