"""Sections as a Word document."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.shared import Pt

from explainer.documents.images import as_png
from explainer.documents.office.charts import native
from explainer.documents.office.look import MOODS, Look, look_of
from explainer.documents.office.package import as_bytes, logo_png
from explainer.documents.office.runs import legend_line
from explainer.documents.office.theme_file import ThemeFile
from explainer.documents.office.word_drawings import add_chart, add_equation, add_picture
from explainer.documents.office.word_styles import (
    STYLES,
    TABLE_TYPE,
    own_document,
    text_block,
    theme_document,
    word_xml,
)
from explainer.documents.office.word_tables import (
    WordTable,
    add_grid,
    add_runs,
    set_rule_and_fill,
)
from explainer.documents.pages import Pages
from explainer.pictures.diagram import Diagram
from explainer.pictures.typeface import wrap
from explainer.words.blocks import (
    BarChart,
    Block,
    Callout,
    DecisionMap,
    Formula,
    Heading,
    LineChart,
    Paragraph,
    Section,
    SideBySide,
    TextTable,
    flattened,
)

PARAGRAPH_STYLES = {"body": "Normal", "lead": "Report Lead", "note": "Report Note"}
GUTTER, PANEL_PADDING, LOGO_HEIGHT = 12.0, 9.0, 26.0
ABOVE_MAP = 130.0  # its headings, caption and legend
CURVE_WIDTH = 380.0
EQUATION_TYPE = 13.0  # for measuring: an equation's font is wide
WIDEST_SUBSTITUTE = 1.15  # an equation is set in whatever serif font the machine has


def document_of(sections: Sequence[Section], pages: Pages, theme: ThemeFile | None) -> bytes:
    look, paper = look_of(pages, theme), pages.wording.config.paper
    if theme and not theme.is_deck:
        file = theme_document(theme, look, paper)
    else:
        file = own_document(look, paper)
    writer = Writer(file, pages, look)
    writer.add_masthead(sections)
    annex = [section for section in sections if section.in_annex]
    for section in sections:
        if annex and section is annex[0]:
            writer.add_annex_banner()
        writer.add_section(section)
    writer.add_page_numbers()
    return as_bytes(file, pages)


@dataclass(frozen=True)
class Writer:
    file: Any
    pages: Pages
    look: Look

    @cached_property
    def width(self) -> float:
        return text_block(self.file)[0]

    @cached_property
    def _style_ids(self) -> dict[str, str]:
        return {name: self.file.styles[name].style_id for name in STYLES}

    def _paragraph(self, style: str, text: str = "", inside: Any = None) -> Any:
        paragraph = (self.file if inside is None else inside).add_paragraph(text)
        paragraph._p.style = self._style_ids[style]  # by name, the library would search each time
        return paragraph

    def add_masthead(self, sections: Sequence[Section]) -> None:
        if logo := logo_png(self.pages):
            name = self.pages.wording.say("page.logo")
            add_picture(self._paragraph("Normal"), logo, name, height=LOGO_HEIGHT)
        self._paragraph("Caption", self.pages.byline).alignment = WD_ALIGN_PARAGRAPH.RIGHT
        blocks = (block for section in sections for block in section.blocks)
        if not any(isinstance(block, Heading) and block.level == 1 for block in blocks):
            self._paragraph("Heading 1", self.pages.title)

    def add_page_numbers(self) -> None:
        """Unless the theme's header or footer has them."""
        page = self.file.sections[-1]
        parts = [each for each in (page.header, page.footer) if not each.is_linked_to_previous]
        fields = ".//w:instrText[contains(., 'PAGE')] | .//w:fldSimple[contains(@w:instr, 'PAGE')]"
        if any(each._element.xpath(fields) for each in parts):
            return
        title = wrap(self.pages.title, self.width - 50, 9 * self.look.stretch, most=1)[0]
        is_new = page.footer.is_linked_to_previous
        paragraph = self._paragraph("Footer", f"{title}\t" if is_new else "", page.footer)
        if is_new:
            _drop_first_paragraph(page.footer)
            self._tab_to_the_right(paragraph)
        else:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        paragraph._p.append(word_xml("w:fldSimple", 'w:instr="PAGE"', "<w:r><w:t>1</w:t></w:r>"))

    def _tab_to_the_right(self, paragraph: Any) -> None:
        stops = paragraph.paragraph_format.tab_stops
        for inherited in self.file.styles["Footer"].paragraph_format.tab_stops:
            stops.add_tab_stop(inherited.position, WD_TAB_ALIGNMENT.CLEAR)
        stops.add_tab_stop(Pt(self.width - 1), WD_TAB_ALIGNMENT.RIGHT)

    def add_annex_banner(self) -> None:
        say = self.pages.wording.say
        self._paragraph("Report Annex", f"{say('page.annex')}. {say('page.annex_starts')}")

    def add_section(self, section: Section) -> None:
        for place, block in enumerate(section.blocks):
            self.add(block)
            is_introduction = place == 1 and isinstance(block, Paragraph)
            if is_introduction and len(section.blocks) > 2:
                self._keep_with_what_follows()

    def add(self, block: Block) -> None:
        match block:
            case Heading():
                self._add_heading(block)
            case Paragraph():
                self._add_text(block, PARAGRAPH_STYLES[block.style])
            case Callout():
                self._add_callouts([block])
            case TextTable():
                self._add_titles(block)
                self._keep_with_what_follows()
                table = WordTable(block.as_drawn, self.look, self._style_ids["Report Table"])
                table.add_to(self.file, self.width)
                self._paragraph("Report Gap")
            case BarChart():
                self._add_titles(block)
                self._add_chart(block, self.width)
            case LineChart():
                self._add_titles(block)
                self._add_chart(block, min(CURVE_WIDTH, self.width))
            case DecisionMap():
                self._add_map(block)
            case Formula():
                self._add_formula(block)
            case SideBySide():
                self._add_sides(block)

    def _keep_with_what_follows(self) -> None:
        self.file.paragraphs[-1].paragraph_format.keep_with_next = True

    def _add_heading(self, heading: Heading) -> None:
        if heading.eyebrow:
            eyebrow = self._paragraph("Report Eyebrow", heading.eyebrow)
            if heading.level == 1:
                eyebrow.paragraph_format.space_before = Pt(0)
        self._paragraph(f"Heading {min(heading.level, 3)}", heading.text)

    def _add_text(self, block: Paragraph, style: str, inside: Any = None) -> None:
        paragraph = self._paragraph(style, inside=inside)
        if block.opening:
            paragraph.add_run(f"{block.opening} ").bold = True
        paragraph.add_run(block.text)

    def _add_titles(self, block: TextTable | BarChart | LineChart, inside: Any = None) -> None:
        if block.title and inside is None:
            self._paragraph("Heading 3", block.title)
        elif block.title:
            self._paragraph("Report Panel", inside=inside).add_run(block.title).bold = True
        if block.caption:
            self._paragraph("Caption", block.caption, inside)

    def _add_legend(self, legend: Sequence[tuple[str, str]], inside: Any = None) -> None:
        if legend:
            size = STYLES["Caption"].size
            add_runs(self._paragraph("Caption", inside=inside), legend_line(legend, size), size)

    def _add_chart(
        self,
        block: BarChart | LineChart,
        width: float,
        inside: Any = None,
        least_height: float = 0.0,
    ) -> None:
        if isinstance(block, BarChart):
            self._add_legend([(self.look.palette.paint(t), n) for t, n in block.legend], inside)
            if not block.bars:
                return
        chart = native(block, self.look, width, TABLE_TYPE)
        height = min(1.1 * max(chart.height, least_height), text_block(self.file)[1] - ABOVE_MAP)
        add_chart(self._paragraph("Report Table", inside=inside), chart, height)

    def _add_map(self, block: DecisionMap) -> None:
        diagram, room = (
            Diagram(self.pages.map, self.look.palette),
            text_block(self.file)[1] - ABOVE_MAP,
        )
        picture = diagram.for_a_page(room)
        self._paragraph("Caption", block.caption)
        self._add_legend(diagram.legend)
        width = min(picture.width, self.width, picture.width * room / picture.height)
        png = io.BytesIO(as_png(self.pages, picture))
        add_picture(self._paragraph("Normal"), png, block.description, width=width)

    def _add_formula(self, formula: Formula) -> None:
        first, *terms = [*map(str, formula.summands), formula.rest]
        lines = [f"{formula.name} = {first}", *terms]
        room = (self.width - GUTTER) / WIDEST_SUBSTITUTE
        self._keep_with_what_follows()
        for equation in filter(any, (lines, [formula.result])):
            wrapped = [
                part
                for line in equation
                if line
                for part in wrap(line, room, EQUATION_TYPE, most=9)
            ]
            add_equation(self._paragraph("Report Equation"), wrapped)

    def _add_sides(self, block: SideBySide) -> None:
        """Callouts and charts stay side by side. Text and tables are easier to edit in line."""
        inside = list(flattened([block]))
        callouts = [each for each in inside if isinstance(each, Callout)]
        charts = [each for each in inside if isinstance(each, BarChart) and each.bars]
        if 0 < len(callouts) == len(inside) <= len(block.sides):
            self._add_callouts(callouts)
        elif 0 < len(charts) == len(inside) <= len(block.sides):
            self._add_charts(charts, len(block.sides))
        else:
            for each in _rejoined(inside):
                self.add(each)

    def _add_places(self, rows: int, places: int) -> tuple[float, list[list[Any]]]:
        """Their width, and the cells of each row."""
        width = (self.width + GUTTER) / places - GUTTER
        self._paragraph("Report Gap").paragraph_format.keep_with_next = True
        table = add_grid(self.file, rows, ([width, GUTTER] * places)[:-1], 0, 1)
        for paragraph in table._tbl.xpath(".//w:p"):
            paragraph.style = self._style_ids["Report Gap"]
        self._paragraph("Report Gap")
        return width, [list(row.cells[::2]) for row in table.rows]

    def _add_charts(self, charts: Sequence[BarChart], places: int) -> None:
        """Their titles have a row of their own, so that the charts start level."""
        width, (titles, cells) = self._add_places(2, places)
        heights = ((native(c, self.look, width, TABLE_TYPE).height, len(c.bars)) for c in charts)
        per_bar = max(height / count for height, count in heights)
        for chart, title, cell in zip(charts, titles, cells, strict=False):
            self._add_titles(chart, title)
            self._add_chart(chart, width, cell, per_bar * len(chart.bars))
            _drop_first_paragraph(title)
            _drop_first_paragraph(cell)
            title.paragraphs[0].paragraph_format.keep_with_next = True

    def _add_callouts(self, callouts: Sequence[Callout]) -> None:
        _, (cells,) = self._add_places(1, len(callouts))
        for cell, callout in zip(cells, callouts, strict=True):
            self._fill_callout(cell, callout)
            _drop_first_paragraph(cell)

    def _fill_callout(self, cell: Any, callout: Callout) -> None:
        edge, fill = MOODS[callout.mood]
        set_rule_and_fill(cell, "top", edge, 3, fill)
        self._paragraph("Heading 3", callout.heading, cell).paragraph_format.space_before = Pt(5)
        for paragraph in callout.paragraphs:
            self._add_text(paragraph, "Report Panel", cell)
        for spacing in (paragraph.paragraph_format for paragraph in cell.paragraphs):
            spacing.left_indent = spacing.right_indent = Pt(PANEL_PADDING)
            spacing.keep_with_next = False


def _drop_first_paragraph(holder: Any) -> None:
    """A new cell or footer comes with an empty one."""
    first, *others = holder.paragraphs
    if others:
        first._p.getparent().remove(first._p)


def _rejoined(blocks: Sequence[Block]) -> list[Block]:
    """A long table that was set in two halves is one again."""
    match blocks:
        case [TextTable() as first, TextTable(title="", caption="") as rest] if (
            first.columns == rest.columns
        ):
            return [replace(first, rows=first.rows + rest.rows)]
    return list(blocks)
