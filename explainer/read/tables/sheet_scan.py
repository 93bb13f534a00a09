"""What a workbook's packed parts show before any sheet is loaded: its size, empty formulas and
percentages. The library that loads a sheet cannot be asked for these.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from explainer.errors import ExplainerError
from explainer.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_INDEX_BYTES
from explainer.read.tables.header import too_large_error
from explainer.read.tables.percent_formats import percent_styles
from explainer.read.tables.sheet_extent import Extent, Place, column_number, open_document_extents
from explainer.read.tables.xls_scan import scan_xls
from explainer.read.tables.xlsb_scan import scan_cells, sheet_link

BLOCK_BYTES = 2**22
_FORMULA = re.compile(
    rb' r="([A-Z]{1,3})(\d{1,7})"([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</(?:\w+:)?f>)'
    rb"\s*(?:<(?:\w+:)?v\b[^<>]*>([^<]*))?"
)
_INDEX = re.compile(r"xl/(_rels/)?(workbook|styles)\.")  # these parts are parsed whole
_HAS_FORMULA = re.compile(rb"[<:]f[ >/]")


def scan_workbook(path: Path) -> list[Extent] | None:
    """Checks its size. Opening .xls or .ods loads every sheet, so those are scanned here."""
    _check_size(path, path.stat().st_size)
    extents = _scan_archive(path) if is_zipfile(path) else _scan_xls(path)
    for extent in extents or ():
        extent.check(path.name)
    return extents


def _scan_archive(path: Path) -> list[Extent] | None:
    with _archive(path) as archive:
        _check_size(path, sum(part.file_size for part in archive.infolist()))
        _check_indexes(path, archive)
        if "content.xml" not in archive.namelist():
            return None
        return open_document_extents(_blocks(archive, "content.xml"))


def _check_size(path: Path, size: int) -> None:
    if size > MAX_WORKBOOK_BYTES:
        raise too_large_error(path.name, f"{MAX_WORKBOOK_BYTES // 2**30} GiB unpacked")


def _check_indexes(path: Path, archive: ZipFile) -> None:
    for part in archive.infolist():
        if _INDEX.match(part.filename) and part.file_size > MAX_WORKBOOK_INDEX_BYTES:
            raise ExplainerError(
                f"The styles or names in {path.name} are over the limit of "
                f"{MAX_WORKBOOK_INDEX_BYTES // 2**20} MiB. Save the table as CSV."
            )


def scan_sheet(path: Path, name: str) -> Extent:
    """Refuses a sheet that is nearly all empty."""
    with _archive(path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            extent = _scan_xlsx(archive, name)
        elif "xl/workbook.bin" in archive.namelist():
            extent = _scan_xlsb(archive, name)
        else:
            return Extent()
    extent.check(f'sheet "{name}" of {path.name}')
    return extent


def _scan_xlsx(archive: ZipFile, name: str) -> Extent:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[name]
    link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
    extent, formulas, styles = Extent(), [], _xlsx_percent_styles(archive)
    for block in _blocks(archive, _linked_part(archive, "workbook.xml", link)):
        extent.add_excel_rows(block)
        if styles:
            extent.add_excel_percentages(block, styles)
        if _HAS_FORMULA.search(block):
            formulas += _FORMULA.findall(block)
    extent.empty_formulas += _without_values(formulas, book)
    return extent


def _xlsx_percent_styles(archive: ZipFile) -> set[int]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {
        int(each.attrib["numFmtId"]): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    formats = (int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return percent_styles(formats, codes)


def _scan_xlsb(archive: ZipFile, name: str) -> Extent:
    book = archive.read("xl/workbook.bin")
    part = _linked_part(archive, "workbook.bin", sheet_link(book, name))
    styles = archive.read("xl/styles.bin") if "xl/styles.bin" in archive.namelist() else b""
    return scan_cells(book, archive.read(part), styles)


def _scan_xls(path: Path) -> list[Extent]:
    try:
        return scan_xls(path.read_bytes())
    except (LookupError, ValueError, struct.error):
        return []  # whether it is damaged is for the library that loads it to say


@contextmanager
def _archive(path: Path) -> Iterator[ZipFile]:
    unpacking = BadZipFile, zlib.error, EOFError, RuntimeError
    try:
        with ZipFile(path) as archive:
            yield archive
    except (*unpacking, LookupError, ValueError, struct.error, ElementTree.ParseError):
        raise unopened_error(path, "it is damaged") from None


def unopened_error(path: Path, reason: object) -> ExplainerError:
    return ExplainerError(
        f"{path.name} cannot be opened as a workbook ({reason}). "
        "Save it again as .xlsx or CSV, with no password."
    )


def _linked_part(archive: ZipFile, book: str, link: str) -> str:
    links = ElementTree.fromstring(archive.read(f"xl/_rels/{book}.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in links}
    target = targets[link].removeprefix("xl/")
    return str(PurePosixPath("/xl", target)).removeprefix("/")


def _blocks(archive: ZipFile, part: str) -> Iterator[bytes]:
    """Each ends with a whole row."""
    rest = b""
    with archive.open(part) as file:
        while block := file.read(BLOCK_BYTES):
            rows, _, rest = (rest[-BLOCK_BYTES:] + block).rpartition(b"row>")
            yield rows


def _without_values(formulas: list[tuple[bytes, ...]], book: ElementTree.Element) -> list[Place]:
    """Some programs store nothing. Others store 0, and ask Excel to work it out on opening."""
    is_put_off = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
    are_stand_ins = is_put_off and all(value in (b"", b"0") for *_, value in formulas)
    return [
        Place(int(row), column_number(letters) - 1)
        for letters, row, attributes, value in formulas
        if are_stand_ins or not (value or b't="str"' in attributes)
    ]
