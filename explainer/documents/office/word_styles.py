"""An empty document with the styles that a report needs: ours, or the theme's where it has them."""

import io
from dataclasses import dataclass
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor

from explainer.documents.office.look import LANGUAGES, Look, write_theme
from explainer.documents.office.package import keep_only, remove
from explainer.documents.office.theme_file import ThemeFile, reading
from explainer.errors import ExplainerError
from explainer.pictures.palette import INK, MUTED, SLATE, WHITE
from explainer.pictures.shapes import PAGE_WIDTH

PAPERS = {"A4": (595.3, 841.9), "Letter": (612.0, 792.0)}
LEAST_WIDTH, LEAST_HEIGHT = 360.0, 360.0
LOOK_PARTS = ("styles", "numbering", "fontTable", "theme", "header", "footer")
TABLE_TYPE, SMALL_TYPE = 9.5, 8.5
CURRENT_WORD = (
    'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
)


@dataclass(frozen=True)
class WordStyle:
    size: float
    colour: str | None = INK  # None for the accent
    bold: bool = False
    before: float = 0.0
    after: float = 0.0
    keeps_with_next: bool = False
    fill: str | None = None


STYLES = {
    "Normal": WordStyle(10.5, after=6),
    "Heading 1": WordStyle(23, bold=True, after=6, keeps_with_next=True),
    "Heading 2": WordStyle(16, bold=True, after=4, keeps_with_next=True),
    "Heading 3": WordStyle(12, bold=True, before=12, after=3, keeps_with_next=True),
    "Caption": WordStyle(9, MUTED, after=4, keeps_with_next=True),
    "Footer": WordStyle(SMALL_TYPE, MUTED),
    "Report Eyebrow": WordStyle(10, None, bold=True, before=22, after=1, keeps_with_next=True),
    "Report Annex": WordStyle(10, WHITE, bold=True, before=22, keeps_with_next=True, fill=INK),
    "Report Lead": WordStyle(12.5, SLATE, after=8),
    "Report Note": WordStyle(9, MUTED, before=4, after=4),
    "Report Table": WordStyle(TABLE_TYPE, before=0.5, after=0.5),
    "Report Panel": WordStyle(10, after=4),
    "Report Equation": WordStyle(10.5, before=3, after=5, keeps_with_next=True),
    "Report Gap": WordStyle(4),
}


def word_xml(tag: str, attributes: str = "", inside: str = "") -> Any:
    spaces = nsdecls("w", "m", "r", "wp", "a", "c")
    return parse_xml(f"<{tag} {spaces} {attributes}>{inside}</{tag}>")


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def shading(colour: str) -> Any:
    return word_xml("w:shd", f'w:val="clear" w:color="auto" w:fill="{colour[1:]}"')


def text_block(document: Any) -> tuple[float, float]:
    """Its width and height, in points."""
    page = document.sections[-1]
    width = page.page_width.pt - page.left_margin.pt - page.right_margin.pt
    return width, page.page_height.pt - abs(page.top_margin.pt) - abs(page.bottom_margin.pt)


def own_document(look: Look, paper: str) -> Any:
    document = _emptied(Document())
    write_theme(document.part.part_related_by(RELATIONSHIP_TYPE.THEME), look)
    remove(document.styles.element, "w:style[not(@w:default)]")
    _set_page(document.sections[-1], paper)
    _define(document.styles["Normal"], STYLES["Normal"], look)
    _add_missing_styles(document, look)
    if look.language == LANGUAGES["ko"]:
        _set_korean(document.styles)
    return document


def _set_korean(styles: Any) -> None:
    """With no gap between a figure and the Korean that follows it."""
    styles.element.xpath("w:docDefaults//w:lang")[0].set(qn("w:eastAsia"), LANGUAGES["ko"])
    (spacing,) = styles["Normal"].element.xpath("w:pPr/w:spacing")
    for tag in ("w:autoSpaceDE", "w:autoSpaceDN"):
        spacing.addprevious(word_xml(tag, 'w:val="0"'))


def theme_document(theme: ThemeFile, look: Look, paper: str) -> Any:
    with reading(theme.name):
        document = _emptied(Document(io.BytesIO(theme.content)))
        page = document.sections[-1]
        if page.page_width is None or page.left_margin is None:
            _set_page(page, paper)
        if not any(r.reltype == RELATIONSHIP_TYPE.THEME for r in document.part.rels.values()):
            _add_theme(document, look)  # the charts name their colours in it
        width, height = text_block(document)
        _add_missing_styles(document, look)
    if width < LEAST_WIDTH or height < LEAST_HEIGHT:
        raise ExplainerError(
            f"The theme {theme.name} has no usable layout: its pages need {LEAST_WIDTH / 72:.0f} "
            f"by {LEAST_HEIGHT / 72:.0f} inches inside the margins. Widen them in Word."
        )
    return document


def _add_theme(document: Any, look: Look) -> None:
    part = Document().part.part_related_by(RELATIONSHIP_TYPE.THEME)
    write_theme(part, look)
    document.part.relate_to(part, RELATIONSHIP_TYPE.THEME)


def _emptied(document: Any) -> Any:
    """With the first section's page, headers and footers, which are the letterhead."""
    body = document.element.body
    page = next(iter(body.xpath(".//w:sectPr")), None)
    body[:] = [word_xml("w:sectPr") if page is None else page]
    remove(body, "w:sectPr/w:cols | w:sectPr/w:printerSettings | w:sectPr/w:sectPrChange")
    keep_only(document.part.package.rels, ["officeDocument"])
    keep_only(document.part.rels, LOOK_PARTS)
    used = document.element.xpath(".//@r:id")
    for key, relationship in list(document.part.rels.items()):
        if relationship.reltype.endswith(("header", "footer")) and key not in used:
            document.part.rels.pop(key)
    remove(document.element, "w:background[.//@r:id]")
    settings = document.settings.element
    settings[:] = [word_xml("w:compat", inside=f"<w:compatSetting {CURRENT_WORD}/>")]
    return document


def _set_page(page: Any, paper: str) -> None:
    width, height = PAPERS[paper]
    page.page_width, page.page_height = Pt(width), Pt(height)
    page.left_margin = page.right_margin = Pt((width - PAGE_WIDTH) / 2)
    page.top_margin, page.bottom_margin, page.gutter = Pt(44), Pt(54), Pt(0)
    page.header_distance = page.footer_distance = Pt(26)


def _add_missing_styles(document: Any, look: Look) -> None:
    styles = document.styles
    for name, wanted in STYLES.items():
        if name in styles:
            continue
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, not name.startswith("Report"))
        style.quick_style = True
        if name != "Normal":
            style.base_style = styles["Normal"]
        _define(style, wanted, look)
        if name.startswith("Heading"):
            style.next_paragraph_style = styles["Normal"]
            style.element.pPr.append(word_xml("w:outlineLvl", f'w:val="{int(name[-1]) - 1}"'))
        if name.startswith("Heading") and look.heading_font != look.body_font:
            style.font.name = look.heading_font


def _define(style: Any, wanted: WordStyle, look: Look) -> None:
    style.font.size, style.font.bold = Pt(wanted.size), wanted.bold
    style.font.color.rgb = rgb(wanted.colour or look.palette.accent_text)
    spacing = style.paragraph_format
    spacing.space_before, spacing.space_after = Pt(wanted.before), Pt(wanted.after)
    spacing.line_spacing, spacing.keep_with_next = 1.0, wanted.keeps_with_next
    spacing.first_line_indent, spacing.widow_control = Pt(0), True
    if wanted.fill:  # with a border of the same colour, which is a paragraph's only padding
        edge = f'w:val="single" w:sz="4" w:space="4" w:color="{wanted.fill[1:]}"'
        sides = "".join(f"<w:{side} {edge}/>" for side in ("top", "left", "bottom", "right"))
        (following,) = style.element.xpath("w:pPr/w:spacing")
        following.addprevious(word_xml("w:pBdr", inside=sides))
        following.addprevious(shading(wanted.fill))
