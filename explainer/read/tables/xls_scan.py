"""The formulas of an .xls workbook that were never worked out."""

import struct
from collections.abc import Iterator, Sequence

_FORMULA, _END, _SHEET, _CALCULATED_BY = 0x06, 0x0A, 0x85, 0x1C1
_STAND_INS = (bytes(8), b"\x03\0\0\0\0\0\xff\xff")  # 0, and an empty text
_LAST_SECTOR = 0xFFFFFFF9


def empty_formulas(data: bytes, sheet: int) -> list[tuple[int, int]]:
    """The row and column of each, from 0.

    The format has room for no formula without a value, so a program that cannot work one out
    stores the same stand-in for all. Excel and LibreOffice record that they did the work.
    """
    stream = _workbook_stream(data)
    about = list(_records(stream, 0))
    if any(kind == _CALCULATED_BY for kind, _ in about):
        return []
    starts = [int.from_bytes(body[:4], "little") for kind, body in about if kind == _SHEET]
    formulas = [body for kind, body in _records(stream, starts[sheet]) if kind == _FORMULA]
    if any(body[6:14] not in _STAND_INS for body in formulas):
        return []
    return [struct.unpack_from("<HH", body) for body in formulas]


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
