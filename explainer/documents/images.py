"""Pictures as files of their own: SVG, PNG and PDF."""

import io
import re
from html import escape
from itertools import accumulate
from math import ceil
from unicodedata import category

from markupsafe import Markup

from explainer.documents.fonts import PRINT_FONTS, missing_glyph, with_fonts_inside
from explainer.documents.pages import Pages
from explainer.documents.pdf_process import typeset
from explainer.documents.templating import render
from explainer.errors import ExplainerError
from explainer.pictures.shapes import Picture
from explainer.pictures.typeface import (
    FAMILIES,
    FAMILY,
    KOREAN_FAMILIES,
    WEIGHTS,
    font_file,
    has_glyph,
)

PIXELS_PER_POINT = 4 / 3
SHARP = 3.0  # pixels per point in a PNG
NO_SUCH_CHARACTER = "\U0010fffd"
PROOF_CELL = 32
_KOREAN_TEXT = re.compile(r"(<text\b)(?![^>]*font-family)(?=[^>]*>[^<]*[가-힣])")


def as_svg(pages: Pages, *pictures: Picture) -> str:
    return with_fonts_inside(lambda fonts: _svg(pages, pictures, fonts, 1.5 * PIXELS_PER_POINT))


def as_png(pages: Pages, *pictures: Picture, zoom: float = SHARP) -> bytes:
    text = "".join(picture.text for picture in pictures)
    foreign = sorted(c for c in set(text) if not has_glyph(c) and category(c)[0] in "LNPS")
    if foreign:
        _check_glyphs(foreign)
    svg = _with_korean_fonts_named(_svg(pages, pictures, Markup(), zoom))
    return _rasterised(svg, with_system_fonts=bool(foreign))


def as_pdf_page(pages: Pages, *pictures: Picture) -> bytes:
    svg = Markup(_svg(pages, pictures, Markup(), PIXELS_PER_POINT))
    width, height, _ = _extent(pictures)
    return typeset(
        render("poster.html", pages, fonts=PRINT_FONTS, svg=svg, size=(width, height))
    ).pdf


def _extent(pictures: tuple[Picture, ...]) -> tuple[int, int, int]:
    """Width, height and margin. A picture with a heading gets room around it."""
    margin = 20 if len(pictures) > 1 else 4
    width, height = max(p.width for p in pictures), sum(p.height for p in pictures)
    return ceil(width) + 2 * margin, ceil(height) + 2 * margin, margin


def _svg(pages: Pages, pictures: tuple[Picture, ...], fonts: Markup, zoom: float) -> str:
    width, height, margin = _extent(pictures)
    tops = accumulate((picture.height for picture in pictures), initial=float(margin))
    placed = list(zip(tops, pictures, strict=False))
    sizes = {"width": width, "height": height, "margin": margin, "zoom": zoom}
    return render("standalone.svg", pages, placed=placed, fonts=fonts, **sizes)


def _with_korean_fonts_named(svg: str) -> str:
    """For a glyph that the first family lacks, resvg takes any font, not the next one listed."""
    return _KOREAN_TEXT.sub(rf'\1 font-family="{KOREAN_FAMILIES},{FAMILY}"', svg)


def _rasterised(svg: str, with_system_fonts: bool) -> bytes:
    from xml.etree import ElementTree

    import resvg_py

    # resvg would follow a link in the sender's template to any file on the machine.
    links = (
        v for e in ElementTree.fromstring(svg).iter() for k, v in e.items() if k.endswith("href")
    )
    if not all(link.startswith(("#", "data:image/png", "data:image/jpeg")) for link in links):
        raise ExplainerError("A picture template links to a file. Embed it as a PNG data: URL.")
    fonts = [str(font_file(weight)) for weight in WEIGHTS]
    png = resvg_py.svg_to_bytes(
        svg_string=svg, font_files=fonts, skip_system_fonts=not with_system_fonts
    )
    return bytes(png)


def _check_glyphs(characters: list[str]) -> None:
    """resvg draws a missing glyph as a box and says nothing, so compare each with a sure miss."""
    from PIL import Image

    proofs = [NO_SUCH_CHARACTER, *characters]
    lines = "".join(
        f'<text x="8" y="{row * PROOF_CELL + 22}">{escape(character)}</text>'
        for row, character in enumerate(proofs)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{PROOF_CELL}" font-size="16" '
        f'height="{PROOF_CELL * len(proofs)}" font-family="{FAMILIES}">{lines}</svg>'
    )
    sheet = Image.open(io.BytesIO(_rasterised(svg, with_system_fonts=True)))
    box, *cells = (
        sheet.crop((0, row * PROOF_CELL, PROOF_CELL, (row + 1) * PROOF_CELL)).tobytes()
        for row in range(len(proofs))
    )
    if box in cells:
        raise missing_glyph(characters[cells.index(box)])
