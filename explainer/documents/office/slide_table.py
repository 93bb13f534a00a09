"""A table on a slide, with its bars as shapes over their column."""

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.enum.text import MSO_ANCHOR

from explainer.documents.office.canvas import Box, Canvas, Piece, describe, flatten, smaller
from explainer.documents.office.look import Look, drawing_xml, emu
from explainer.documents.office.runs import (
    Line,
    Run,
    cell_lines,
    column_heads,
    line_width,
    mark_fill,
    text_height,
)
from explainer.documents.office.table_widths import table_widths
from explainer.pictures.palette import GREY, INK, MUTED, RULE
from explainer.pictures.scale import Scale
from explainer.words.blocks import TableRow, TextTable

NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
BESIDE, ABOVE, BETWEEN_LINES, INDENT = 7.0, 3.0, 2.0, 14.0
MOST_AIR = 26.0  # added to a row where the slide has room
SHORTEST_BAR_ROOM = 24.0


@dataclass(frozen=True)
class SlideTable:
    block: TextTable  # whole, so that its parts share their widths and scale
    rows: tuple[TableRow, ...]
    look: Look

    def heights(self, width: float, size: float) -> tuple[float, float]:
        least = sum(self._row_heights(width, size))
        return least, least + MOST_AIR * len(self.rows)

    def halves(self) -> tuple[Piece, Piece] | None:
        count = len(self.rows)
        if count < 2:
            return None
        starts = [n for n in range(1, count) if not self.rows[n].is_minor] or [count // 2]
        cut = min(starts, key=lambda n: abs(n - count / 2))
        return replace(self, rows=self.rows[:cut]), replace(self, rows=self.rows[cut:])

    def _widths(self, width: float, size: float) -> list[float]:
        return table_widths(self.block, width, (size, smaller(size)), BESIDE, self.look)

    def _cells(self, width: float, size: float) -> list[list[tuple[list[Line], float]]]:
        """Each cell's text and its left margin, from the heads down."""
        small, widths = smaller(size), self._widths(width, size)
        heads: list[Line] = [
            (Run(head, small, MUTED, bold=True),) for head in column_heads(self.block)
        ]
        cells = [[([head], BESIDE) for head in heads]]
        for row in self.rows:
            cells.append([])
            for cell, wide in zip(row.cells, widths, strict=True):
                left = BESIDE + INDENT if row.is_minor and cell.chips else BESIDE
                lines = cell_lines(cell, wide - left - BESIDE, size, small, self.look)
                cells[-1].append((lines, left))
        return cells

    def _row_heights(self, width: float, size: float) -> list[float]:
        widths = self._widths(width, size)
        return [
            2 * ABOVE
            + max(
                text_height(lines, wide - left - BESIDE, self.look, BETWEEN_LINES)
                for (lines, left), wide in zip(row, widths, strict=True)
            )
            for row in self._cells(width, size)
        ]

    def draw(self, canvas: Canvas, box: Box, size: float) -> None:
        head, *rows = self._row_heights(box.width, size)
        air = max(box.height - head - sum(rows), 0.0) / max(len(rows), 1)
        heights, widths = [head, *(row + air for row in rows)], self._widths(box.width, size)
        frame = canvas.shapes.add_table(len(heights), len(widths), *box.in_emu)
        describe(frame, ", ".join(column.head for column in self.block.columns))
        table = frame.table
        table.horz_banding, table._tbl.tblPr[0].text = False, NO_STYLE
        for column, wide in zip(table.columns, widths, strict=True):
            column.width = emu(wide)
        for row, high in zip(table.rows, heights, strict=True):
            row.height = emu(high)
        for y, cells in enumerate(self._cells(box.width, size)):
            for x, (lines, left) in enumerate(cells):
                self._write(canvas, table.cell(y, x), (y, x), lines, left)
        for x, left in enumerate(accumulate(widths[:-1], initial=box.x)):
            column = Box(left, box.y + head, widths[x], sum(heights[1:]))
            self._draw_bars(canvas, x, column, heights[1:], size)

    def _write(
        self, canvas: Canvas, cell: Any, place: tuple[int, int], lines: list[Line], left: float
    ) -> None:
        y, x = place
        fill = mark_fill(self.rows[y - 1].cells[x], self.look) if y else None
        align = "ctr" if fill else "r" if self.block.columns[x].is_number else "l"
        canvas.write(cell.text_frame, lines, BETWEEN_LINES, align)
        cell.margin_left, cell.margin_right = (0, 0) if fill else (emu(left), emu(BESIDE))
        cell.margin_top = cell.margin_bottom = emu(ABOVE)
        cell.vertical_anchor = MSO_ANCHOR.MIDDLE if y else MSO_ANCHOR.BOTTOM
        if fill:
            self.look.fill(cell.fill, fill)
        cell._tc.tcPr[:0] = _borders(y)

    def _draw_bars(
        self, canvas: Canvas, place: int, column: Box, heights: list[float], size: float
    ) -> None:
        room = self._bar_room(place, column, size)
        if room is None:
            return
        scale, group = Scale.of(self.block.bars), canvas.shapes.add_group_shape()
        describe(group, self.block.columns[place].head)
        tops = accumulate(heights, initial=room.y)
        for row, top, high in zip(self.rows, tops, heights, strict=False):
            if (cell := row.cells[place]).bar:
                start, length = (share * room.width for share in scale.span(cell.bar))
                bar = Box(room.x + start, top + (high - size) / 2, length, size)
                colour = self.look.palette.paint("accent" if cell.tone is None else cell.tone)
                Canvas(group.shapes, self.look).rectangle(bar, colour)
        if self.block.reference is not None:
            x = emu(room.x + room.width * scale.place(self.block.reference))
            ends = x, emu(room.y + ABOVE), x, emu(room.bottom - ABOVE)
            line = group.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *ends)
            self.look.stroke(line.line, INK, 1)
            line.line.dash_style = MSO_LINE.DASH
            flatten(line)

    def _bar_room(self, place: int, column: Box, size: float) -> Box | None:
        """What the figures leave of a column with bars."""
        cells = [row.cells[place] for row in self.block.rows]
        if all(cell.bar is None for cell in cells):
            return None
        texts = (cell_lines(cell, column.width, size, smaller(size), self.look) for cell in cells)
        taken = max(line_width(line, self.look) for lines in texts for line in lines) + 2 * BESIDE
        room = column._replace(x=column.x + taken, width=column.width - taken - BESIDE)
        return room if room.width >= SHORTEST_BAR_ROOM else None


def _borders(row: int) -> list[Any]:
    """Only rules between the rows. Neighbours must agree on the one that they share."""
    sides = [drawing_xml(f"a:ln{side}", "<a:noFill/>", 'w="0"') for side in "LRT"]
    if row:
        sides[2] = _rule("T", is_under_heads=row == 1)
    return [*sides, _rule("B", is_under_heads=row == 0)]


def _rule(side: str, is_under_heads: bool) -> Any:
    colour, points = (GREY, 1.5) if is_under_heads else (RULE, 0.75)
    fill = f'<a:solidFill><a:srgbClr val="{colour[1:]}"/></a:solidFill>'
    return drawing_xml(f"a:ln{side}", fill, f'w="{emu(points)}"')
