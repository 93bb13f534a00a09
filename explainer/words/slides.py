"""Sections as slides: one finding in each title, one exhibit under it, and the rest as notes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from explainer.config import SECTIONS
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
from explainer.words.sections import MAIN, WORKINGS
from explainer.words.wording import Wording

# In the usual report these are only notes: to a section's slide, or to the cover.
ONLY_NOTES = {"rules": "map", "equation": "trust", "appendix": ""}
USUAL_ORDERS = (
    (*(name for name in MAIN if name != "trust"), *WORKINGS, "trust", "appendix"),
    (*MAIN, *WORKINGS, "appendix"),
    SECTIONS,
)
ONE_SLIDE = ("drivers",)
MOST_COUNTS_BESIDE, MOST_ROWS_BESIDE = 4, 12


@dataclass(frozen=True)
class Slide:
    title: str
    eyebrow: str
    blocks: tuple[Block, ...] = ()
    aside: tuple[Block, ...] = ()  # only in the notes

    @property
    def has_exhibit(self) -> bool:
        return not all(isinstance(block, Heading | Paragraph) for block in self.blocks)

    @property
    def whole(self) -> tuple[Block, ...]:
        return Heading(self.title), *self.blocks, *self.aside

    @property
    def notes(self) -> str:
        return _spoken(self.whole)


def slides_of(
    sections: Sequence[Section], wording: Wording, title: str, is_equation: bool
) -> tuple[str, list[Slide]]:
    """The cover's notes, and the slides after it."""
    hosts = _hosts(sections, wording, is_equation)

    def hosted_by(name: str) -> list[Block]:
        return [block for each in sections if hosts.get(each.name) == name for block in each.blocks]

    slides: list[Slide] = []
    for section in sections if wording.config.sections else _for_a_meeting(sections):
        if section.name not in hosts and (found := _topics(section.blocks, title)):
            if section.in_annex:
                annex = wording.say("page.annex")
                found = [replace(each, eyebrow=f"{annex} · {each.eyebrow}") for each in found]
            first, *rest = _abridged(section.name, found)
            slides += [replace(first, aside=(*first.aside, *hosted_by(section.name))), *rest]
    return _spoken(hosted_by("")), slides


def _for_a_meeting(sections: Sequence[Section]) -> list[Section]:
    """A room will ask how the model scored, so that slide comes before the annex."""
    moved = [replace(each, in_annex=False) if each.name == "trust" else each for each in sections]
    return sorted(moved, key=lambda each: each.in_annex or each.name == "appendix")


def _hosts(sections: Sequence[Section], wording: Wording, is_equation: bool) -> dict[str, str]:
    named = list(wording.config.sections or SECTIONS)
    is_in_order = any(named == [name for name in order if name in named] for order in USUAL_ORDERS)
    if not is_in_order or ONLY_NOTES.keys() - named:
        return {}  # the sender chose or moved some, and so means them to be seen
    names = {section.name for section in sections}
    hosts = {name: host for name, host in ONLY_NOTES.items() if host in names or not host}
    if is_equation:
        hosts.pop("equation", None)
    return hosts


def _abridged(name: str, slides: list[Slide]) -> list[Slide]:
    first, *rest = slides
    kept = [] if name in ONE_SLIDE else rest
    if name in ("trust", "map"):  # minor cautions are for the speaker; serious ones are on page one
        kept = [slide for slide in rest if slide.has_exhibit]
    aside = (block for slide in rest if slide not in kept for block in slide.whole)
    return [replace(first, aside=(*first.aside, *aside)), *kept]


def _topics(blocks: Iterable[Block], title: str) -> list[Slide]:
    """A heading starts a slide, and so does a second exhibit."""
    slides = [Slide(title, "")]
    for block in map(_unwrapped, blocks):
        last = slides[-1]
        if isinstance(block, Heading) and block.level == 3 and not last.blocks and len(slides) > 1:
            slides[-1] = replace(last, blocks=(block,))
        elif isinstance(block, Heading):
            slides.append(Slide(block.text, block.eyebrow or last.eyebrow))
        elif isinstance(block, Paragraph) or not last.has_exhibit or _belongs(block, last):
            slides[-1] = replace(last, blocks=(*last.blocks, block))
        elif _is_narrow(block) and len(last.blocks) == 1 and _is_brief(last.blocks[0]):
            slides[-1] = replace(last, blocks=(SideBySide((last.blocks, (block,))),))
        else:
            own_title, untitled = _titled(block)
            slides.append(Slide(own_title or last.title, last.eyebrow, (untitled,)))
    return slides if slides[0].blocks else slides[1:]


def _belongs(block: Block, slide: Slide) -> bool:
    """A callout stays with those just before it."""
    return isinstance(block, Callout) and isinstance(list(flattened(slide.blocks))[-1], Callout)


def _is_brief(block: Block) -> bool:
    return isinstance(block, BarChart) and len(block.bars) <= 2


def _is_narrow(block: Block) -> bool:
    """A few counts, which can stand beside a brief chart."""
    if not isinstance(block, TextTable):
        return False
    counts = block.columns[1:]
    is_small = len(counts) <= MOST_COUNTS_BESIDE and len(block.rows) <= MOST_ROWS_BESIDE
    return is_small and all(column.is_number for column in counts)


def _unwrapped(block: Block) -> Block:
    if isinstance(block, SideBySide) and len(inside := list(flattened([block]))) == 1:
        return inside[0]
    return block


def _titled(block: Block) -> tuple[str, Block]:
    """The finding that an exhibit states, and the exhibit without it."""
    match block:
        case TextTable() | BarChart() | LineChart():
            return block.title, replace(block, title="")
        case Callout() if block.paragraphs:
            return block.heading, replace(block, heading="")
        case SideBySide(sides=((Callout() as first,), *others)):
            title, untitled = _titled(first)
            return title, replace(block, sides=((untitled,), *others))
    return "", block


def _spoken(blocks: Iterable[Block]) -> str:
    return "\n".join(filter(None, (line for block in flattened(blocks) for line in _lines(block))))


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield block.text
        case Paragraph():
            yield f"{block.opening} {block.text}".strip()
        case Callout():
            yield from (block.heading, _spoken(block.paragraphs))
        case TextTable():
            yield from (block.title, block.caption, " | ".join(c.head for c in block.columns))
            yield from (" | ".join(cell.plain for cell in row.cells) for row in block.rows)
        case BarChart():
            yield from (block.title, block.caption)
            yield from (f"{bar.label}: {bar.text} {bar.detail}".strip() for bar in block.bars)
        case LineChart():
            yield from (block.title, block.caption)
        case DecisionMap():
            yield block.caption
        case Formula():
            yield from (block.line, block.result)
