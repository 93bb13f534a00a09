"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from explainer.errors import ExplainerError, suggestion
from explainer.read.cells import Coded, Table
from explainer.read.layout import HEAD_ROWS, empty_error, find_layout, is_total, total_error
from explainer.read.spelling import Spelling, fold


def read_workbook(path: Path, sheet: str | int | None) -> Table:
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            chosen = _only_table(book, path) if sheet is None else _named(book, path, sheet)
            rows = chosen.to_python()
    except CalamineError as error:
        raise ExplainerError(
            f"{path.name} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx or CSV, with no password."
        ) from None
    top = chosen.start[0] + 1 if rows else 1
    numbered = [(number, row) for number, row in enumerate(rows, top) if _is_filled(row)]
    if not numbered:
        raise empty_error(f'sheet "{chosen.name}" of {path.name}')
    return _table([row for _, row in numbered], [number for number, _ in numbered], path.name)


def _named(book: CalamineWorkbook, path: Path, sheet: str | int) -> Any:
    """By its name, or else by its number from 1."""
    names = book.sheet_names
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {fold(name): name for name in names}
    if fold(str(sheet)) not in known:
        raise ExplainerError(f'{path.name} has no sheet "{sheet}". {suggestion(str(sheet), names)}')
    return book.get_sheet_by_name(known[fold(str(sheet))])


def _only_table(book: CalamineWorkbook, path: Path) -> Any:
    """The first visible sheet that is more than a cover or a page of notes."""
    sheets = [
        book.get_sheet_by_name(about.name)
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    if not sheets:
        raise empty_error(path.name)
    largest = max(sheets, key=lambda sheet: (sheet.width > 1, sheet.height * sheet.width))
    first = next((sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1), largest)
    if first is not largest:
        raise ExplainerError(
            f'{path.name} has tables on more than one sheet, such as "{first.name}" and '
            f'"{largest.name}". Choose one with --sheet.'
        )
    return first


def _table(rows: list[list[Any]], numbers: list[int], source: str) -> Table:
    layout = find_layout([_as_text(row) for row in rows[:HEAD_ROWS]])
    rows, numbers = rows[layout.start :], numbers[layout.start :]
    if not rows:
        raise empty_error(source)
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


def _column(cells: Sequence[Any], top: list[str]) -> Coded:
    coded = Coded.of(cells)
    labels = [None if label == "" else _as_shown(label) for label in coded.labels]
    texts = [label for label in labels if isinstance(label, str)]
    spelling = Spelling(texts[:HEAD_ROWS], partial(iter, top), partial(iter, texts))
    return Coded(coded.codes, labels, spelling)


def _as_shown(cell: Any) -> Any:
    """A workbook stores 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _as_text(row: Sequence[Any]) -> list[str]:
    return [str(_as_shown(cell)) for cell in row]


def _is_filled(row: Sequence[Any]) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in row)
