"""The typeface: measuring and wrapping text, and cutting the font down to what a page uses."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from unicodedata import combining, east_asian_width

import uharfbuzz

FAMILY = "Source Sans Pro"
# No quotes or spaces around the names: WeasyPrint's SVG would keep them, and miss the font.
KOREAN_FAMILIES = "Noto Sans CJK KR,Noto Sans KR,Apple SD Gothic Neo,Malgun Gothic,NanumGothic"
FAMILIES = f"{FAMILY},{KOREAN_FAMILIES},sans-serif"
WEIGHTS = {400: "Regular", 600: "Semibold"}
FOREIGN_WIDTH = 0.72  # in ems: generous, since the machine's own fonts will set these
PREFERRED_BREAK = "\N{EN SPACE}"


def font_file(weight: int) -> Path:
    return Path(
        str(files("font_source_sans_pro") / "files" / f"SourceSansPro-{WEIGHTS[weight]}.ttf")
    )


@cache
def _font(weight: int) -> uharfbuzz.Font:
    return uharfbuzz.Font(uharfbuzz.Face(font_file(weight).read_bytes()))


def has_glyph(character: str) -> bool:
    return bool(_font(400).get_nominal_glyph(ord(character)))


@cache
def _advance(character: str, bold: bool) -> float:
    font = _font(600 if bold else 400)
    if glyph := font.get_nominal_glyph(ord(character)):
        return float(font.get_glyph_h_advance(glyph) / font.face.upem)
    if combining(character):
        return 0.0
    return 1.0 if east_asian_width(character) in "WF" else FOREIGN_WIDTH


def width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def longest_word(text: str, size: float, bold: bool = False) -> float:
    return max((width(word.rstrip(), size, bold) for word in _words(text)), default=0.0)


def wrap(text: str, room: float, size: float, bold: bool = False, most: int = 3) -> list[str]:
    """At most `most` lines, none wider than `room`; an ellipsis ends text that was cut."""
    lines = [""]
    for word in _pieces(text, room, size, bold):
        if lines[-1] and width((lines[-1] + word).rstrip(), size, bold) > room:
            lines.append("")
        lines[-1] += word
    lines = [line.replace(PREFERRED_BREAK, " ").rstrip() for line in lines]
    if len(lines) <= most:
        return lines
    last = " ".join(lines[most - 1 : most + 1])
    while last and width(last + "…", size, bold) > room:
        last = last[:-1]
    return [*lines[: most - 1], last.rstrip() + "…"]


def _words(text: str) -> list[str]:
    """With their trailing spaces; a line may also break after a hyphen or slash within a word."""
    return re.findall(rf".+?(?:[ {PREFERRED_BREAK}]+|(?<=[^\W\d][-/_])|$)", text)


def _pieces(text: str, room: float, size: float, bold: bool) -> Iterator[str]:
    """The largest parts that fit a line: whole phrases, else words, else single letters."""
    for phrase in re.findall(f".+?(?:{PREFERRED_BREAK}|$)", text):
        fits = width(phrase.rstrip(), size, bold) <= room
        for word in [phrase] if fits else _words(phrase):
            yield from [word] if width(word.rstrip(), size, bold) <= room + 1e-6 else word


def subset(weight: int, text: str) -> bytes:
    request = uharfbuzz.SubsetInput()
    request.unicode_set.update(set(map(ord, text)))
    request.flags = uharfbuzz.SubsetFlags.NO_HINTING
    return bytes(uharfbuzz.subset(_font(weight).face, request).blob.data)
