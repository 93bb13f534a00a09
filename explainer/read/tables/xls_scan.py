"""How far each .xls sheet reaches, its percentages, and its formulas that were never worked out."""

import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from explainer.read.tables.percent_formats import percent_styles
from explainer.read.tables.sheet_extent import Extent, Place

Records = Iterable[tuple[int, bytes]]
_FORMAT, _STYLE, _NUMBER, _SHORT_NUMBER, _SHORT_NUMBERS = 0x41E, 0xE0, 0x203, 0x27E, 0xBD
_FORMULA, _END, _SHEET, _CALCULATED_BY = 0x06, 0x0A, 0x85, 0x1C1
_TEXTS, _TRUTH = (0xFD, 0x204, 0xD6), 0x205
_FILLED_CELLS = {_NUMBER, _SHORT_NUMBER, _SHORT_NUMBERS, _FORMULA, _TRUTH, *_TEXTS}
_STAND_INS = (bytes(8), b"\x03\0\0\0\0\0\xff\xff")  # 0, and an empty text
_LAST_SECTOR = 0xFFFFFFF9


def scan_xls(data: bytes) -> list[Extent]:
    """Of each sheet."""
    stream = _workbook_stream(data)
    about = list(_records(stream, 0))
    starts = [int.from_bytes(body[:4], "little") for kind, body in about if kind == _SHEET]
    was_calculated = any(kind == _CALCULATED_BY for kind, _ in about)
    styles = _percent_styles(about)
    return [_scan_sheet(stream, start, was_calculated, styles) for start in starts]


def _scan_sheet(stream: bytes, start: int, was_calculated: bool, styles: set[int]) -> Extent:
    extent = _reach(_records(stream, start))
    if not was_calculated:
        extent.empty_formulas = _empty_formulas(_records(stream, start))
    if styles:
        numbers = _number_styles(_records(stream, start))
        extent.percentages = Counter(column for column, style in numbers if style in styles)
    return extent


def _reach(cells: Records) -> Extent:
    extent = Extent()
    for kind, body in cells:
        if kind in _FILLED_CELLS:
            row, first = struct.unpack_from("<HH", body)
            count = len(body) // 6 - 1 if kind == _SHORT_NUMBERS else 1
            extent.filled += count
            extent.reach(row + 1, first + count)
    return extent


def _empty_formulas(cells: Records) -> list[Place]:
    """The format has room for no formula without a value, so a program that cannot work one out
    stores the same stand-in for all. Excel and LibreOffice record that they did the work.
    """
    formulas = [body for kind, body in cells if kind == _FORMULA]
    if any(body[6:14] not in _STAND_INS for body in formulas):
        return []
    places = (struct.unpack_from("<HH", body) for body in formulas)
    return [Place(row + 1, column) for row, column in places]


def _percent_styles(about: Records) -> set[int]:
    codes, formats = {}, []
    for kind, body in about:
        if kind == _FORMAT:  # only its ASCII matters, whether a letter has one byte or two
            code = body[5:].replace(b"\0", b"").decode("latin-1")
            codes[int.from_bytes(body[:2], "little")] = code
        elif kind == _STYLE:
            formats.append(int.from_bytes(body[2:4], "little"))
    return percent_styles(formats, codes)


def _number_styles(cells: Records) -> Iterator[tuple[int, int]]:
    """The column and the style of each number."""
    for kind, body in cells:
        if kind in (_NUMBER, _SHORT_NUMBER, _FORMULA):
            yield struct.unpack_from("<HH", body, 2)
        elif kind == _SHORT_NUMBERS:
            styles = (style for (style,) in struct.iter_unpack("<H4x", body[4:-2]))
            yield from enumerate(styles, int.from_bytes(body[2:4], "little"))


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _workbook_stream(data: bytes) -> bytes:
    """The file is a small file system, whose table gives the sector that follows each."""
    size = 1 << struct.unpack_from("<H", data, 30)[0]
    folder_at, _, small_below, small_table_at, _, more_at, more = struct.unpack_from(
        "<7I", data, 48
    )
    sectors, places = _pieces(data[size:], size), _numbers(data[76:512])
    for _ in range(min(more, len(sectors))):
        *listed, more_at = _numbers(sectors[more_at])
        places += listed
    used = [place for place in dict.fromkeys(places) if place <= _LAST_SECTOR]
    table = _numbers(b"".join(sectors[place] for place in used))
    entries = _pieces(_chain(sectors, table, folder_at), 128)
    named = {_name(entry): entry for entry in reversed(entries)}  # an embedded workbook comes later
    start, length = struct.unpack_from("<II", named.get("workbook") or named["book"], 116)
    if length >= small_below:
        return _chain(sectors, table, start)[:length]
    small = _chain(sectors, table, struct.unpack_from("<I", entries[0], 116)[0])
    small_table = _numbers(_chain(sectors, table, small_table_at))
    return _chain(_pieces(small, 64), small_table, start)[:length]


def _name(entry: bytes) -> str:
    return entry[:64].decode("utf-16-le", "replace").partition("\0")[0].lower()


def _chain(sectors: Sequence[bytes], table: Sequence[int], place: int) -> bytes:
    found: list[bytes] = []
    while place <= _LAST_SECTOR and len(found) < len(sectors):  # a damaged chain may loop
        found.append(sectors[place])
        place = table[place]
    return b"".join(found)


def _pieces(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _numbers(data: bytes) -> list[int]:
    return [number for (number,) in struct.iter_unpack("<I", data)]
