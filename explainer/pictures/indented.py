"""The decision map with a line for each card, for a tree too deep to spread across a page."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from explainer.pictures.cards import (
    PILL_PADDING,
    SIDE_PADDING,
    TITLE_TYPE,
    Card,
    Pill,
    fits_one_line,
    set_lines,
)
from explainer.pictures.drawing import MARGIN, Content
from explainer.pictures.shapes import PAGE_WIDTH, Line, Shape
from explainer.pictures.typeface import width

LEAF_WIDTH = 205.0
WIDEST_INDENT, ALL_INDENTS = 24.0, 130.0
STEM = 9.0  # from a card's left edge to the line that drops from it
BRANCH = 9.0  # the least of a branch that shows on either side of its answer


@dataclass(frozen=True)
class IndentedDrawing:
    """Each answer hangs from the line under its question. The leaves stand in one column."""

    content: Content
    most_lines: int
    gap: float = 2.5

    @cached_property
    def _stems(self) -> dict[int, float]:
        """Where the line under each question drops: from within its card, or from its answer."""
        indent = min(WIDEST_INDENT, ALL_INDENTS / max(*self.content.depths.values(), 1))
        return {node: MARGIN + STEM + depth * indent for node, depth in self.content.depths.items()}

    @cached_property
    def _parents(self) -> dict[int, int]:
        return {child: node for node, under in self.content.children.items() for child in under}

    def _pill_start(self, node: int) -> float:
        return self._stems[self._parents[node]] + BRANCH

    @cached_property
    def pills(self) -> dict[int, Pill]:
        def room(node: int) -> float:
            free = PAGE_WIDTH - MARGIN - self._pill_start(node) - BRANCH - PILL_PADDING
            return free / 2 if self.content.children[node] else free - LEAF_WIDTH

        return {n: Pill.of(self.content.answer(n), room(n), self.most_lines) for n in self._parents}

    def _left(self, node: int) -> float:
        if node not in self._parents:
            return MARGIN
        if not self.content.children[node]:
            return PAGE_WIDTH - MARGIN - LEAF_WIDTH
        return self._pill_start(node) + self.pills[node].width + BRANCH

    @cached_property
    def cards(self) -> dict[int, Card]:
        return {node: self._card(node) for node in self.content.children}

    def _card(self, node: int) -> Card:
        text, paint, wide = self.content.card(node), self.content.paint(node), LEAF_WIDTH
        if text.asks:
            text = replace(text, details=())
            room = PAGE_WIDTH - MARGIN - self._left(node)
            wide = min(room, width(text.title, TITLE_TYPE, True) + 2 * SIDE_PADDING + 1)
        title, details = set_lines(text, wide, self.most_lines)
        is_one_line = fits_one_line(text, wide)
        paint, badge = replace(paint, mix=()), self.content.badge(node)
        return Card(wide, title, details, text, paint, 2.0, badge, is_one_line)

    @cached_property
    def _heights(self) -> dict[int, float]:
        return {n: max(c.height, self.pills.get(n, c).height) for n, c in self.cards.items()}

    @property
    def height(self) -> float:
        return sum(size + self.gap for size in self._heights.values()) + 2 * MARGIN

    def draw(self) -> list[Shape]:
        content, heights = self.content, self._heights
        tops = accumulate((size + self.gap for size in heights.values()), initial=MARGIN)
        middles = {n: top + heights[n] / 2 for n, top in zip(heights, tops, strict=False)}
        shapes: list[Shape] = [self._branch(node, middles) for node in reversed(self._parents)]
        for node, card in self.cards.items():
            top = middles[node] - card.height / 2
            shapes += card.draw(self._left(node), top, content.emphasis(node))
        for node, pill in self.pills.items():
            centre = self._pill_start(node) + pill.width / 2
            shapes += pill.draw(centre, middles[node], content.emphasis(node))
        return shapes

    def _branch(self, node: int, middles: dict[int, float]) -> Line:
        """From the foot of its question, back to that question's stem, down, and along."""
        parent, y = self._parents[node], middles[node]
        x, start = self._stems[parent], self._left(parent) + STEM
        foot = middles[parent] + self._heights[parent] / 2 + self.gap / 2
        path = f"M{start:.1f} {middles[parent]:.1f}V{foot:.1f}H{x:.1f}V{y - 4:.1f}"
        path += f"Q{x:.1f} {y:.1f} {x + 4:.1f} {y:.1f}H{self._left(node):.1f}"
        return Line(path, self.content.colour(node), 1.4)
