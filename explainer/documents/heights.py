"""About how high blocks.css sets each block on paper, in points.

Only the spacing is chosen by these, so a wrong one leaves a gap or costs a second setting.
"""

from dataclasses import dataclass
from functools import cache

from explainer.pictures.column_widths import column_widths
from explainer.pictures.line_chart import HEIGHT as PLOT_HEIGHT
from explainer.pictures.shapes import PAGE_WIDTH
from explainer.pictures.typeface import width, wrap
from explainer.words.blocks import (
    BarChart,
    Block,
    Callout,
    Cell,
    Formula,
    Heading,
    LineChart,
    Paragraph,
    SideBySide,
    TextTable,
)

GUTTER, PADDING = 14.0, 20.0
# Each style's size of type, height of a line, and margins.
STYLES = {
    "h1": (23.5, 26.4, 7.0),
    "h1_long": (19.5, 21.9, 7.0),
    "h2": (16.0, 18.9, 4.5),
    "h3": (11.7, 14.3, 6.5),
    "h4": (10.0, 12.0, 7.5),
    "lead": (12.5, 16.0, 3.0),
    "body": (10.0, 13.3, 4.5),
    "caption": (9.0, 12.0, 5.0),
    "note": (8.6, 10.9, 4.5),
}


@cache
def text_height(text: str, style: str, room: float = PAGE_WIDTH) -> float:
    if not text:
        return 0.0
    size, line, margins = STYLES[style]
    return margins + line * len(wrap(text, room, size, style.startswith("h"), most=100))


@dataclass(frozen=True)
class Heights:
    scale: float  # of the spacing

    @property
    def _spare(self) -> float:
        """On a roomy first page, the boxes and bars take more air too."""
        return max(self.scale - 1, 0.0)

    def of(self, block: Block, room: float = PAGE_WIDTH) -> float:
        match block:
            case Heading():
                above = {1: 10.5, 2: 0.0, 3: 9.5}[block.level] * self.scale
                eyebrow = 14.6 if block.eyebrow else 0.0
                style = "h1_long" if block.is_lengthy else f"h{block.level}"
                return above + eyebrow + text_height(block.text, style, room)
            case Paragraph():
                below = 8 * self.scale if block.style == "lead" else 0.0
                return below + text_height(f"{block.opening} {block.text}", block.style, room)
            case Callout():
                inside: list[Block] = [Heading(block.heading, 3), *block.paragraphs]
                air = self._spare * (4 + 2.5 * len(block.paragraphs))
                return 12 + air + sum(Heights(0).of(each, room - PADDING) for each in inside)
            case SideBySide():
                part = (room + GUTTER) / len(block.sides) - GUTTER
                part, frame = (part - PADDING, 12.0) if block.in_panels else (part, 0.0)
                sides = (sum(self.of(each, part) for each in side) for side in block.sides)
                return 3 + 7 * self.scale + frame + max(sides)
            case TextTable():
                return sum(self.table_parts(block, room))
            case BarChart():
                return self._top(block, room) + self._bars(block)
            case LineChart():
                return self._top(block, room) + PLOT_HEIGHT
            case Formula():
                return 11.8 * (len(block.summands) + 3)
        return 0.0

    def _top(self, block: TextTable | BarChart | LineChart, room: float) -> float:
        is_wide = room == PAGE_WIDTH
        # The lead's margin takes in that of the segments' title.
        follows_the_lead = isinstance(block, TextTable) and block.kind == "segments"
        above = 9.5 * self.scale if block.title and is_wide and not follows_the_lead else 0.0
        style = "h4" if isinstance(block, BarChart) and not is_wide else "h3"
        return (
            above
            + text_height(block.title, style, room)
            + text_height(block.caption, "caption", room)
        )

    def _bars(self, chart: BarChart) -> float:
        if chart.labels_above:
            return (26.0 + 3 * self._spare) * len(chart.bars)
        lines = sum(22.0 if bar.detail else 13.0 for bar in chart.bars)
        return lines + (0.8 + 3.2 * self.scale) * len(chart.bars) + (22 if chart.legend else 0)

    def table_parts(self, table: TextTable, room: float = PAGE_WIDTH) -> list[float]:
        """All that is above the first row, and then each row."""
        rooms = [room * share - 7 for share in column_widths(table)]
        heads = zip(table.as_drawn.columns[1:], rooms[1:], strict=True)
        head = 7 + 9.7 * max(len(wrap(c.head, part, 8.4, True, 5)) for c, part in heads)
        padding = {"segments": 2.5 + 8.4 * self.scale, "small": 1.2}.get(table.kind)
        padding = padding or 2.1 + 4 * self.scale
        is_dense = table.kind == "groups" or room < PAGE_WIDTH
        rows = (zip(row.cells, rooms, strict=True) for row in table.rows)
        heights = [max(_cell(*pair, is_dense) for pair in row) for row in rows]
        return [self._top(table, room) + head, *(high + padding for high in heights)]


@cache
def _cell(cell: Cell, room: float, is_dense: bool) -> float:
    if cell.mark:
        return 15.0
    if not cell.chips:
        lines = 1 if cell.bar is not None else len(wrap(cell.text, room, 9.2, most=9))
        return 11.2 * lines + (9.8 if cell.detail else 0.0)
    size, sides, line = (8.6, 8.0, 12.8) if is_dense else (9.3, 10.0, 14.8)
    lines, used = 0, room
    for wide in (width(text, size) + sides for text in filter(None, (*cell.chips, cell.detail))):
        if used + wide > room + 4:
            lines, used = lines + 1 + int(wide // (room + 4)), 0.0
        used += wide
    return line * lines
