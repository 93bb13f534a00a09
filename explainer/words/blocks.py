"""A document as plain data. Every format renders these, so none can say what another does not.

Text is plain and final. Charts are numbers with their labels, until a document draws them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from explainer.words.wording import breadth

LONG_HEADLINE = 86  # letters

# A class's position, or a part in the design. `Palette.paint` gives the colour.
Tone = int | Literal["accent", "dark", "grey"]
Legend = tuple[tuple[Tone, str], ...]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2  # 1 for the document's headline, 2 for a section, 3 within one
    eyebrow: str = ""  # a small line above it

    @property
    def is_lengthy(self) -> bool:
        """A headline that is set smaller, to keep it to two lines."""
        return self.level == 1 and breadth(self.text) > LONG_HEADLINE


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "lead", "note"] = "body"
    opening: str = ""  # in bold, before the text


@dataclass(frozen=True)
class Callout:
    heading: str
    paragraphs: tuple[Paragraph, ...]
    mood: Literal["plain", "good", "care", "bad"] = "plain"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    detail: str = ""  # smaller, after the text
    chips: tuple[str, ...] = ()  # conditions that all hold, before the text
    mark: str = ""  # a segment's letter
    bar: float | None = None  # drawn beside the text, on one scale with the table's others
    tone: Tone | None = None  # of the chips, mark or bar; else the text is a verdict in it

    @property
    def plain(self) -> str:
        """For a format that has only text."""
        text = " ".join(filter(None, [self.mark, "; ".join(self.chips), self.text]))
        return f"{text} ({self.detail})" if text and self.detail else text or self.detail


@dataclass(frozen=True)
class TableColumn:
    head: str
    width: float  # relative to the others
    is_number: bool = False


@dataclass(frozen=True)
class TableRow:
    cells: tuple[Cell, ...]  # the first names the row
    is_minor: bool = False  # a part of the row above it


@dataclass(frozen=True)
class TextTable:
    columns: tuple[TableColumn, ...]
    rows: tuple[TableRow, ...]
    kind: Literal["plain", "segments", "groups", "rules", "small"] = "plain"
    title: str = ""
    caption: str = ""
    reference: float | None = None  # a dashed line across the bars
    reference_name: str = ""  # added to the bars' heading, where the line is drawn

    @property
    def as_drawn(self) -> "TextTable":
        barred = (
            p for row in self.rows for p, cell in enumerate(row.cells) if cell.bar is not None
        )
        if not self.reference_name or (place := next(barred, None)) is None:
            return self
        columns = list(self.columns)
        columns[place] = replace(
            columns[place], head=f"{columns[place].head} {self.reference_name}"
        )
        return replace(self, columns=tuple(columns), reference_name="")

    @property
    def bars(self) -> list[float | None]:
        """Everything that the bars' scale must reach."""
        return [self.reference, *(cell.bar for row in self.rows for cell in row.cells)]

    @property
    def longest_figure(self) -> int:
        """In letters, beside a bar."""
        cells = (cell for row in self.rows for cell in row.cells if cell.bar is not None)
        return max((len(cell.text) for cell in cells), default=0)


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str  # the value as it is printed
    tone: Tone = "accent"
    detail: str = ""
    parts: tuple[tuple[float, Tone], ...] = ()  # shares of a stacked bar


@dataclass(frozen=True)
class BarChart:
    title: str
    bars: tuple[Bar, ...]
    caption: str = ""
    reach: tuple[float, ...] = ()  # more values for its scale to hold, to share it with others
    labels_above: bool = False  # for a narrow chart
    legend: Legend = ()

    @property
    def values(self) -> list[float]:
        return [*self.reach, *(bar.value for bar in self.bars)]


@dataclass(frozen=True)
class LineChart:
    """A share against a share, with the diagonal to compare it with."""

    title: str
    caption: str
    points: tuple[tuple[float, float], ...]
    across: str
    up: str
    diagonal: str
    highlight: tuple[float, float]
    highlight_text: str


@dataclass(frozen=True)
class CardText:
    title: str
    figure: str  # set opposite the title
    details: tuple[str, ...]
    asks: bool = False
    hides_groups: bool = False
    mark: str = ""
    mark_tone: Tone = "grey"


@dataclass(frozen=True)
class MapNode:
    parent: int  # its position among the nodes; -1 for the first
    answer: str  # on the branch that leads to it
    card: CardText
    tone: Tone
    share: float  # of all cases


@dataclass(frozen=True)
class DecisionMap:
    """`Pages.diagram` lays it out."""

    description: str
    caption: str
    nodes: tuple[MapNode, ...]  # in preorder


@dataclass(frozen=True)
class Summand:
    sign: str
    coefficient: str
    factor: str = ""  # empty for the constant

    def __str__(self) -> str:
        number = f"{self.sign} {self.coefficient}".strip()
        return f"{number} × {self.factor}" if self.factor else number


@dataclass(frozen=True)
class Formula:
    name: str
    summands: tuple[Summand, ...]
    rest: str = ""  # stands for the terms that are not shown
    result: str = ""  # a second equation, which turns the sum into the answer

    @property
    def line(self) -> str:
        return " ".join([self.name, "=", *map(str, self.summands), self.rest]).rstrip()


@dataclass(frozen=True)
class SideBySide:
    """A narrow format sets the sides one under another."""

    sides: tuple[tuple["Block", ...], ...]
    in_panels: bool = False


Block = (
    Heading
    | Paragraph
    | Callout
    | TextTable
    | BarChart
    | LineChart
    | DecisionMap
    | Formula
    | SideBySide
)


@dataclass(frozen=True)
class Section:
    name: str
    blocks: tuple[Block, ...]
    in_annex: bool = False  # workings, which a reader in a hurry can skip
    joins_first_page: bool = False


def flattened(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, SideBySide):
            yield from flattened(each for side in block.sides for each in side)
        else:
            yield block


def notes(*sentences: str) -> list[Paragraph]:
    """One small paragraph of those that are not empty, or none."""
    text = " ".join(filter(None, sentences))
    return [Paragraph(text, "note")] if text else []


def text_row(*texts: str) -> TableRow:
    return TableRow(tuple(map(Cell, texts)))
