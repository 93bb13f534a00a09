"""Tables in a document: those of the report, and plain ones that set things side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from explainer.documents.office.look import Look
from explainer.documents.office.runs import (
    Line,
    Run,
    cell_lines,
    column_heads,
    line_width,
    mark_fill,
)
from explainer.documents.office.table_widths import table_widths
from explainer.documents.office.word_drawings import add_picture, bar_png
from explainer.documents.office.word_styles import SMALL_TYPE, TABLE_TYPE, rgb, shading, word_xml
from explainer.pictures.palette import INK, MUTED, RULE
from explainer.pictures.scale import Scale
from explainer.words.blocks import Cell, TableRow, TextTable

PADDING, INDENT = 4.0, 9.0
MOST_ROWS_KEPT_TOGETHER = 8
SHORTEST_BAR_ROOM = 14.0


def add_grid(document: Any, rows: int, widths: Sequence[float], beside: float, above: float) -> Any:
    table = document.add_table(rows, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row in table.rows:
        row._tr.get_or_add_trPr().append(word_xml("w:cantSplit"))
        for cell, width in zip(row._tr.tc_lst, widths, strict=True):
            cell.width = Pt(width)
    sides = zip(("top", "left", "bottom", "right"), (above, beside) * 2, strict=True)
    margins = "".join(f'<w:{side} w:w="{round(20 * by)}" w:type="dxa"/>' for side, by in sides)
    table._tbl.tblPr.xpath("w:tblLayout")[0].addnext(word_xml("w:tblCellMar", inside=margins))
    return table


def set_rule_and_fill(cell: Any, side: str, colour: str, points: float, fill: str | None) -> None:
    rule = f'<w:{side} w:val="single" w:sz="{round(8 * points)}" w:color="{colour[1:]}"/>'
    cell._tc.tcPr.append(word_xml("w:tcBorders", inside=rule))
    if fill:
        cell._tc.tcPr.append(shading(fill))


def add_runs(paragraph: Any, line: Line, usual_size: float) -> None:
    """Only what differs from the paragraph's style is set on a run."""
    for run in line:
        written = paragraph.add_run(run.text)
        if run.bold:
            written.bold = True
        if run.size != usual_size:
            written.font.size = Pt(run.size)
        if run.colour != INK:
            written.font.color.rgb = rgb(run.colour)
        if run.highlight:
            written.element.get_or_add_rPr().append(shading(run.highlight))


@dataclass(frozen=True)
class WordTable:
    block: TextTable
    look: Look
    style_id: str

    def add_to(self, document: Any, width: float) -> None:
        block = self.block
        widths = table_widths(block, width, (TABLE_TYPE, SMALL_TYPE), PADDING, self.look)
        table = add_grid(
            document, len(block.rows) + 1, widths, PADDING, 1 if block.kind == "small" else 2.5
        )
        head, *rows = table.rows
        head._tr.trPr.append(word_xml("w:tblHeader"))
        for place, (cell, text) in enumerate(zip(head.cells, column_heads(block), strict=True)):
            set_rule_and_fill(cell, "bottom", INK, 1, None)
            cell._tc.tcPr.append(word_xml("w:vAlign", 'w:val="bottom"'))
            self._write(cell, [(Run(text, SMALL_TYPE, MUTED, bold=True),)], place, keeps=True)
        for number, (row, content) in enumerate(zip(rows, block.rows, strict=True), start=1):
            has_parts = not content.is_minor and any(r.is_minor for r in block.rows[number:][:1])
            keeps = has_parts or number < len(rows) <= MOST_ROWS_KEPT_TOGETHER
            for place, cell in enumerate(row.cells):
                indent = INDENT if content.is_minor and content.cells[place].chips else 0.0
                self._fill(cell, content, place, widths[place], indent, keeps)

    def _fill(
        self, cell: Any, row: TableRow, place: int, width: float, indent: float, keeps: bool
    ) -> None:
        content = row.cells[place]
        room, fill = width - 2 * PADDING - indent, mark_fill(content, self.look)
        set_rule_and_fill(cell, "bottom", RULE, 0.5, fill)
        cell._tc.tcPr.append(word_xml("w:vAlign", 'w:val="center"'))
        self._write(
            cell,
            cell_lines(content, room, TABLE_TYPE, SMALL_TYPE, self.look),
            place,
            keeps,
        )
        for paragraph in cell.paragraphs if indent else ():
            paragraph.paragraph_format.left_indent = Pt(indent)
        if fill:
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        if content.bar is not None:
            self._add_bar(cell.paragraphs[0], content, content.bar, room)

    def _write(self, cell: Any, lines: list[Line], place: int, keeps: bool) -> None:
        for number, line in enumerate(lines):
            paragraph = cell.add_paragraph() if number else cell.paragraphs[0]
            paragraph._p.style = self.style_id
            if keeps:
                paragraph.paragraph_format.keep_with_next = True
            if self.block.columns[place].is_number:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            add_runs(paragraph, line, TABLE_TYPE)

    def _add_bar(self, paragraph: Any, cell: Cell, value: float, room: float) -> None:
        """After the figure, at a tab stop that the column shares."""
        block, scale = self.block, Scale.of(self.block.bars)
        texts = (each.text for row in block.rows for each in row.cells if each.bar is not None)
        start = (
            max(line_width((Run(text, TABLE_TYPE, bold=True),), self.look) for text in texts) + 5
        )
        if (width := room - start - 2) < SHORTEST_BAR_ROOM:
            return
        paragraph.paragraph_format.tab_stops.add_tab_stop(Pt(start))
        paragraph.add_run("\t")
        colour = self.look.palette.paint("accent" if cell.tone is None else cell.tone)
        reference = None if block.reference is None else scale.place(block.reference)
        png = bar_png(width, scale.span(value), colour, reference)
        add_picture(paragraph, png, cell.text, width=width)
