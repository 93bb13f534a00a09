"""The diagram's cards and answer labels: their size, colour and contents."""

from dataclasses import dataclass

from explainer.findings.summary import Findings
from explainer.pictures.palette import GREY, INK, WHITE, Palette, ink_on, wash
from explainer.pictures.shapes import SMALL_TYPE, Rectangle, Shape, TextShape, stacked
from explainer.pictures.typeface import longest_word, width, wrap
from explainer.words.blocks import CardText

TITLE_TYPE = 9.5
TITLE_LINE = 11.0
SMALL_LINE = 9.75
MIX_BAR = 3.25
SIDE_PADDING = 5.5
PILL_PADDING = 8.0
BADGE = 12.0
WIDEST_WORD = 104.0  # a longer word is broken


@dataclass(frozen=True)
class Paint:
    colour: str
    strength: float  # 0 for an even mix or the lowest number, 1 for one-sided or the highest
    mix: tuple[tuple[float, str], ...] = ()  # the real shares, each with its colour

    def fill(self, is_question: bool) -> str:
        lightest, deepest = (0.03, 0.15) if is_question else (0.12, 0.56)
        return wash(self.colour, lightest + (deepest - lightest) * self.strength)


def paint(findings: Findings, palette: Palette, node: int) -> Paint:
    tree, past = findings.outline.tree, findings.counted(findings.branches[node])
    past = past if past and past.cases >= findings.fewest_shown else None
    if findings.is_mapped_by_level:
        ends = findings.node_levels[tree.leaves]
        place = (findings.node_levels[node] - ends.min()) / ((ends.max() - ends.min()) or 1.0)
        return Paint(palette.accent, min(max(float(place), 0.0), 1.0))
    shares = [count / past.cases for count in past.counts] if past else tree.shares[node].tolist()
    leader = shares.index(max(shares)) if tree.children[node] else int(tree.predictions[node])
    even = 1 / max(len(shares), 2)
    order = sorted(range(len(shares)), key=lambda position: position != findings.focus)
    mix = tuple((shares[position], palette.of(position)) for position in order) if past else ()
    return Paint(palette.of(leader), max(shares[leader] - even, 0.0) / (1 - even), mix)


@dataclass(frozen=True)
class Card:
    width: float
    title: list[str]
    details: list[str]
    text: CardText
    paint: Paint
    padding: float
    badge: str  # the colour under its segment's letter
    is_one_line: bool = False  # the details follow the title

    @property
    def height(self) -> float:
        lines = len(self.title) * TITLE_LINE
        lines += 0.0 if self.is_one_line else len(self.details) * SMALL_LINE
        return 2 * self.padding + lines + (MIX_BAR + self.padding / 2 if self.paint.mix else 0.0)

    def draw(self, x: float, y: float, emphasis: int = 0) -> list[Shape]:
        """`emphasis` is 1 on a highlighted path, -1 off it, and 0 where there is none."""
        fill = WHITE if emphasis < 0 else self.paint.fill(self.text.asks)
        edge = GREY if self.text.asks or emphasis < 0 else self.paint.colour
        edge, weight = (INK, 1.5) if emphasis > 0 else (edge, 0.8)
        frame = Rectangle(x, y, self.width, self.height, fill, 4, edge, weight)
        behind = Rectangle(x + 2, y + 2, self.width, self.height, WHITE, 4, edge, 0.6)
        left, inner = x + SIDE_PADDING, self.width - 2 * SIDE_PADDING
        bar = Rectangle(left, y + self.height - self.padding - MIX_BAR, inner, MIX_BAR, WHITE)
        rim = Rectangle(left - 0.6, bar.y - 0.6, inner + 1.2, MIX_BAR + 1.2, WHITE, 0.6)
        mix = [rim, *stacked(bar, self.paint.mix)] if self.paint.mix else []
        text = self._text(left, y + self.padding - 2.5, ink_on(fill))
        return [behind, frame, *text, *mix] if self.text.hides_groups else [frame, *text, *mix]

    def _text(self, left: float, y: float, ink: str) -> list[Shape]:
        right = left + self.width - 2 * SIDE_PADDING
        figure = TextShape(right, y + TITLE_LINE, self.text.figure, TITLE_TYPE, ink, True, "end")
        shapes: list[Shape] = []
        if self.text.mark:
            shapes.append(Rectangle(left - 1, y + 2, BADGE - 1, BADGE - 1, self.badge, BADGE / 2))
            middle = left - 1.5 + BADGE / 2
            shapes.append(
                TextShape(middle, y + 10.3, self.text.mark, SMALL_TYPE, WHITE, True, "middle")
            )
        for line in self.title:
            y += TITLE_LINE
            shapes.append(
                TextShape(left + _badge_room(self.text), y, line, TITLE_TYPE, ink, bold=True)
            )
        for line in self.details:
            if self.is_one_line:
                left += _details_start(self.text)
            else:
                y += SMALL_LINE
            shapes.append(TextShape(left, y, line, colour=ink))
        return [*shapes, figure] if self.text.figure else shapes


def natural_width(text: CardText, wanted: float) -> float:
    """The width wanted, or more where a word or a figure would otherwise have to break."""
    title = min(longest_word(text.title, TITLE_TYPE, bold=True), WIDEST_WORD)
    if not text.asks and (whole := width(text.title, TITLE_TYPE, bold=True)) <= WIDEST_WORD * 0.7:
        title = whole  # broken beside its figure, "Not late" would read "Not 4% late"
    title += _figure_room(text)
    details = (min(longest_word(detail, SMALL_TYPE), WIDEST_WORD) for detail in text.details)
    return max(wanted, max([title, *details]) + 2 * SIDE_PADDING + 0.1)


def set_lines(text: CardText, card_width: float, most: int) -> tuple[list[str], list[str]]:
    """The title's lines, and the details run together where they fit."""
    room = card_width - 2 * SIDE_PADDING
    details: list[str] = []
    for detail in text.details:
        if details and width(joined := f"{details[-1]} · {detail}", SMALL_TYPE) <= room:
            details[-1] = joined
        else:
            details += wrap(detail, room, SMALL_TYPE, most=2)
    return wrap(text.title, room - _figure_room(text), TITLE_TYPE, True, most), details


def fits_one_line(text: CardText, card_width: float) -> bool:
    after = width(" · ".join(text.details), SMALL_TYPE) + _figure_room(text) - _badge_room(text)
    return _details_start(text) + after <= card_width - 2 * SIDE_PADDING


def _details_start(text: CardText) -> float:
    return _badge_room(text) + width(text.title, TITLE_TYPE, bold=True) + 5


def _figure_room(text: CardText) -> float:
    """What the title shares its line with."""
    figure = width(text.figure, TITLE_TYPE, bold=True) + 5 if text.figure else 0.0
    return figure + _badge_room(text)


def _badge_room(text: CardText) -> float:
    return BADGE + 1.5 if text.mark else 0.0


@dataclass(frozen=True)
class Pill:
    """An answer, written on its branch."""

    lines: list[str]

    @classmethod
    def of(cls, text: str, wanted: float, most: int) -> "Pill":
        room = max(wanted, cls.narrowest(text) - PILL_PADDING)
        return cls(wrap(text, room, SMALL_TYPE, most=most))

    @staticmethod
    def narrowest(text: str) -> float:
        return min(longest_word(text, SMALL_TYPE), WIDEST_WORD) + PILL_PADDING

    @property
    def width(self) -> float:
        return max(width(line, SMALL_TYPE) for line in self.lines) + PILL_PADDING

    @property
    def height(self) -> float:
        return len(self.lines) * SMALL_LINE + 3.5

    def draw(self, x: float, y: float, emphasis: int = 0) -> list[Shape]:
        """Centred on the point given."""
        top, edge = y - self.height / 2, INK if emphasis > 0 else GREY
        frame = Rectangle(x - self.width / 2, top, self.width, self.height, WHITE, 6, edge, 0.6)
        lines = enumerate(self.lines, start=1)
        return [
            frame,
            *(TextShape(x, top + n * SMALL_LINE - 0.5, t, anchor="middle") for n, t in lines),
        ]
