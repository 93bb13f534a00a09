"""Blocks as pieces in rows and columns, and as many slides as those need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from explainer.documents.office.canvas import Box, Canvas, Piece
from explainer.documents.office.look import Look
from explainer.documents.office.slide_map import Map
from explainer.documents.office.slide_pieces import Chart, Key, Panel, Text
from explainer.documents.office.slide_table import SlideTable
from explainer.documents.pages import Pages
from explainer.pictures.diagram import Diagram
from explainer.words.blocks import (
    BarChart,
    Block,
    Callout,
    DecisionMap,
    Formula,
    Heading,
    LineChart,
    Paragraph,
    SideBySide,
    TextTable,
    notes,
)

SIZES = (18.0, 16.0, 15.0, 14.0, 13.0, 12.0)
GUTTER, GAP = 32.0, 0.7  # in points, and in ems


@dataclass(frozen=True)
class SlideColumn:
    pieces: tuple[Piece, ...]

    def heights(self, width: float, size: float) -> tuple[float, float]:
        ranges = [piece.heights(width, size) for piece in self.pieces]
        gaps = GAP * size * max(len(ranges) - 1, 0)
        return gaps + sum(least for least, _ in ranges), gaps + sum(most for _, most in ranges)

    def draw(self, canvas: Canvas, box: Box, size: float) -> None:
        needed, wanted = self.heights(box.width, size)
        given = min(max(box.height - needed, 0) / (wanted - needed), 1) if wanted > needed else 0
        y = box.y
        for piece in self.pieces:
            least, most = piece.heights(box.width, size)
            height = box.height if least > box.height else least + given * (most - least)
            piece.draw(canvas, Box(box.x, y, box.width, height), size)
            y += height + GAP * size

    def halves(self) -> None:
        return None  # its pieces are divided instead


@dataclass(frozen=True)
class Row:
    sides: tuple[SlideColumn, ...]

    def _width(self, whole: float) -> float:
        return (whole + GUTTER) / len(self.sides) - GUTTER

    def _levelled(self, width: float, size: float) -> list[SlideColumn]:
        """With the sides' titles equally high, so that their charts share a baseline and scale."""
        titles = [side.pieces[0] for side in self.sides if len(side.pieces) > 1]
        texts = [title for title in titles if isinstance(title, Text)]
        if len(texts) < len(self.sides):
            return list(self.sides)
        height = max(text.heights(width, size)[0] for text in texts)
        pairs = zip(texts, self.sides, strict=True)
        return [
            SlideColumn((replace(t, least_height=height), *side.pieces[1:])) for t, side in pairs
        ]

    def heights(self, width: float, size: float) -> tuple[float, float]:
        width = self._width(width)
        ranges = [side.heights(width, size) for side in self._levelled(width, size)]
        return max(least for least, _ in ranges), max(most for _, most in ranges)

    def draw(self, canvas: Canvas, box: Box, size: float) -> None:
        width = self._width(box.width)
        for place, side in enumerate(self._levelled(width, size)):
            is_panel = len(side.pieces) == 1 and isinstance(side.pieces[0], Panel)
            piece = side.pieces[0] if is_panel else side  # as high as its neighbours
            piece.draw(canvas, box._replace(x=box.x + place * (width + GUTTER), width=width), size)

    def halves(self) -> tuple[Piece, Piece]:
        half = len(self.sides) // 2
        return _beside(self.sides[:half]), _beside(self.sides[half:])


def _beside(sides: tuple[SlideColumn, ...]) -> Piece:
    return Row(sides) if len(sides) > 1 else sides[0]


def column_of(blocks: Sequence[Block], pages: Pages, look: Look) -> SlideColumn:
    pieces: list[Piece] = []
    parts = (part for block in blocks for part in _parts(block, pages, look))
    for is_text, run in groupby(parts, lambda part: isinstance(part, Heading | Paragraph)):
        found = list(run)
        if is_text:  # one box, to edit as one
            pieces.append(Text(tuple(p for p in found if isinstance(p, Heading | Paragraph)), look))
        else:
            pieces += [p for p in found if not isinstance(p, Heading | Paragraph)]
    return SlideColumn(tuple(pieces))


def _parts(block: Block, pages: Pages, look: Look) -> Iterator[Piece | Heading | Paragraph]:
    if isinstance(block, TextTable | BarChart | LineChart):
        if block.title:
            yield Heading(block.title, 3)
        yield from notes(block.caption)
    match block:
        case Heading() | Paragraph():
            yield block
        case Callout():
            yield Panel(block, look)
        case TextTable():
            yield SlideTable(block.as_drawn, block.rows, look)
        case BarChart() if block.bars:
            if block.legend:
                yield Key(tuple((look.palette.paint(t), name) for t, name in block.legend), look)
            yield Chart(block, look)
        case LineChart():
            yield Chart(block, look)
        case DecisionMap():
            yield Map(dict(enumerate(block.nodes)), pages, look)
            if legend := Diagram(pages.map, look.palette).legend:
                yield Key(tuple(legend), look)
            yield from notes(block.caption)
        case Formula():
            yield Text(_formula_lines(block), look, gap=0.1)
        case SideBySide():
            if sides := tuple(column_of(side, pages, look) for side in block.sides if side):
                yield _beside(sides)


def _formula_lines(formula: Formula) -> tuple[Heading | Paragraph, ...]:
    terms = [Paragraph(str(term)) for term in (*formula.summands, formula.rest) if term]
    result = [Heading(formula.result, 3)] if formula.result else []
    return Heading(f"{formula.name} =", 3), *terms, *result


def paginated(column: SlideColumn, area: Box) -> list[tuple[SlideColumn, float]]:
    """What goes on each slide, and its size of type: the largest that fits."""
    for size in SIZES:
        if column.heights(area.width, size)[0] <= area.height:
            return [(column, size)]
    if (halves := _divided(column, area)) is None:
        return [(column, SIZES[-1])]
    return [slide for half in halves for slide in paginated(half, area)]


def _divided(column: SlideColumn, area: Box) -> tuple[SlideColumn, SlideColumn] | None:
    """Through the tallest piece. A table, a chart or a map takes its caption to both slides."""
    pieces = tuple(_unnested(column))
    heights = [piece.heights(area.width, SIZES[-1])[0] for piece in pieces]
    place = heights.index(max(heights))
    before, tallest, after = pieces[:place], pieces[place], pieces[place + 1 :]
    if halves := tallest.halves():
        is_brief = sum(heights[place + 1 :]) < area.height / 4 and not isinstance(tallest, Text)
        repeated = after if is_brief else ()
        return SlideColumn((*before, halves[0], *repeated)), SlideColumn((halves[1], *after))
    if len(pieces) == 1:
        return None
    return SlideColumn(pieces[: place or 1]), SlideColumn(pieces[place or 1 :])


def _unnested(column: SlideColumn) -> Iterator[Piece]:
    for piece in column.pieces:
        yield from _unnested(piece) if isinstance(piece, SlideColumn) else [piece]
