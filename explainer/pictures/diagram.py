"""The decision map. It is never shrunk: a tree that can't spread across a page is indented."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from explainer.pictures.cards import paint
from explainer.pictures.drawing import Content, Drawing, Style
from explainer.pictures.indented import IndentedDrawing
from explainer.pictures.palette import GREY, MUTED, Palette
from explainer.pictures.shapes import PAGE_HEIGHTS, PAGE_WIDTH, Picture, Rectangle, Shape, TextShape
from explainer.pictures.typeface import width, wrap
from explainer.words.blocks import CardText
from explainer.words.decision_map import MapPart

POSTER_WIDTH, POSTER_BEND = 640.0, 36.0
MOST_IN_LEGEND = 20
HEADING_HEIGHT = 118.0  # with the caption and the legend, on paper
ROOMY_GAP = 7.0


def _sideways(*widths: tuple[float, float, float]) -> list[Style]:
    return [Style(True, *each, 3, padding) for each in widths for padding in (4, 2.5)]


def _tucked(*widths: tuple[float, float, float]) -> list[Style]:
    return [
        Style(True, *each, gap, 3, is_tucked=True) for gap in (6, 15, 24, 33) for each in widths
    ]


def _downward(*widths: tuple[float, float, float]) -> list[Style]:
    return [Style(False, *each, gap=6, padding=4) for each in widths]


# The widths of questions, leaves and answers, from the most comfortable to the tightest.
STYLES = (
    *_sideways((84, 136, 66), (74, 124, 58)),
    *_downward((96, 108, 96), (84, 92, 84)),
    *_tucked((84, 124, 76), (68, 116, 70), (60, 108, 50)),
    *_sideways((60, 108, 42)),
    *_tucked((54, 104, 30)),
)


@dataclass(frozen=True)
class Diagram:
    words: MapPart
    palette: Palette

    def for_a_page(self, high: float | None = None) -> Picture:
        """The whole outline, at the width of a page and no higher than one."""
        high = high or PAGE_HEIGHTS[self.words.wording.config.paper] - HEADING_HEIGHT
        return self.within(high) or self._indented(IndentedDrawing(self._whole, 1, gap=1.5))

    def within(self, high: float) -> Picture | None:
        """The same, if it can be drawn in this height."""
        if high not in self._drawn:
            self._drawn[high] = self._fitted(self._layouts, high)
        return self._drawn[high]

    @cached_property
    def _drawn(self) -> dict[float, Picture | None]:
        return {}

    @cached_property
    def _whole(self) -> Content:
        return self._content(range(len(self.words.findings.outline.tree)), self.words.card)

    @cached_property
    def _layouts(self) -> list[Drawing]:
        return _in_every_style(self._whole)

    def path_to(self, group_number: int, high: float) -> Picture | None:
        """With one group's path highlighted; where room is short, other branches are folded."""
        outline = self.words.findings.outline
        path = outline.tree.lineage(outline.holding(group_number))
        everything = list(range(len(outline.tree)))
        for opened in [everything, *(path[:count] for count in range(len(path) - 1, 0, -1))]:
            card = partial(self._open_or_folded, opened=opened)
            content = replace(self._content(opened, card), path=path)
            if picture := self._fitted(_in_every_style(content), high):
                return picture
        return None

    def _open_or_folded(self, node: int, opened: Collection[int]) -> CardText:
        return self.words.card(node) if node in opened else self.words.verdict_card(node)

    def poster(self, title: str) -> tuple[Picture, Picture]:
        """To stand alone, at whatever size it needs: its heading, and the whole outline."""
        layout = Drawing(self._whole, replace(STYLES[0], answer_width=80, gap=12, padding=6))
        wide, high, shapes = layout.draw(max(POSTER_WIDTH, layout.length(POSTER_BEND)), 0)
        body = Picture(wide, high, self.words.description(), shapes)
        return self._heading(title, max(wide, PAGE_WIDTH)), body

    def small_poster(self, title: str) -> tuple[Picture, Picture]:
        """The same at the width of a page, for an email to show legibly."""
        return self._heading(title, PAGE_WIDTH), self.for_a_page()

    def _heading(self, title: str, room: float) -> Picture:
        shapes: list[Shape] = []
        y = 0.0
        for line in wrap(title, room, 17, bold=True):
            shapes.append(TextShape(3, (y := y + 20), line, 17, bold=True))
        y += 3
        explanation = " ".join([self.words.caption, *self.words.notes])
        for line in wrap(explanation, room - 6, 9.5, most=8):
            shapes.append(TextShape(3, (y := y + 12.5), line, 9.5, MUTED))
        x, y = 3.0, y + 19
        for colour, label in self.legend:
            label = wrap(label, room - 20, 9.5, most=1)[0]
            if x > 3 and x + 14 + width(label, 9.5) > room:
                x, y = 3.0, y + 14
            shapes += [Rectangle(x, y - 8, 9, 9, colour, 2), TextShape(x + 13, y, label, 9.5)]
            x += 27 + width(label, 9.5)
        return Picture(room, y + 12, title, shapes)

    @property
    def legend(self) -> list[tuple[str, str]]:
        """Colours and what they stand for."""
        wording, tree = self.words.wording, self.words.findings.outline.tree
        if self.words.findings.is_placeholder:
            return []
        if self.words.findings.is_mapped_by_level:
            levels = self.words.findings.node_levels[tree.leaves]
            ends = tree.leaves[levels.argsort()[[0, -1]]].tolist()
            fills = {n: paint(self.words.findings, self.palette, n).fill(False) for n in ends}
            return [(f, self.words.scale_end(n)) for n, f in fills.items()]
        verdicts = set(tree.predictions[tree.leaves].tolist())
        named = set(range(len(tree.schema.classes))) - wording.rare_classes
        classes = sorted(named, key=lambda c: c not in verdicts)
        shown = sorted(classes[:MOST_IN_LEGEND], key=lambda c: (c != self.palette.focus, c))
        return [(self.palette.of(position), wording.label(position)) for position in shown]

    def _content(self, opened: Collection[int], card: Callable[[int], CardText]) -> Content:
        findings, cards = self.words.findings, cache(card)
        painter = cache(partial(paint, findings, self.palette))

        def badge(node: int) -> str:
            return self.palette.under_white(cards(node).mark_tone) if cards(node).mark else GREY

        return Content(findings, opened, cards, cache(self.words.answer), painter, badge)

    def _fitted(self, layouts: list[Drawing], high: float) -> Picture | None:
        content = layouts[0].content
        # Text is cut short only where it would be in the roomiest style too.
        for layout in layouts:
            if layout.fits(PAGE_WIDTH, high) and layout.cut_texts <= layouts[0].cut_texts:
                wide, used, shapes = _spaced_out(layout, high).draw(PAGE_WIDTH, high)
                return Picture(wide, used, self.words.description(), shapes)
        options = (IndentedDrawing(content, lines, gap) for lines in (3, 2) for gap in (4, 2))
        return next((self._indented(each) for each in options if each.height <= high), None)

    def _indented(self, layout: IndentedDrawing) -> Picture:
        return Picture(PAGE_WIDTH, layout.height, self.words.description(), layout.draw())


def _in_every_style(content: Content) -> list[Drawing]:
    return [Drawing(content, style) for style in STYLES]


def _spaced_out(layout: Drawing, high: float) -> Drawing:
    """With the leaves further apart, as far as the page has room."""
    leaves = sum(not children for children in layout.content.children.values())
    gap = min(ROOMY_GAP, layout.style.gap + (high - layout.breadth - 1) / leaves)
    roomier = Drawing(layout.content, replace(layout.style, gap=gap))
    is_better = (
        layout.style.is_sideways
        and not layout.style.is_tucked
        and gap > layout.style.gap
        and roomier.breadth <= high
    )
    return roomier if is_better else layout
