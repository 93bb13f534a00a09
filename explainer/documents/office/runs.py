"""Styled text, and how much room it takes. A table's cells read the same in both formats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from explainer.documents.office.look import ON_FILL, Look
from explainer.pictures.palette import INK, MUTED, WHITE, tint
from explainer.pictures.typeface import width, wrap
from explainer.words.blocks import Cell, TextTable

LEADING = 1.22
BETWEEN_CHIPS = " · "
NO_BREAK = "\N{NO-BREAK SPACE}"
SWATCH = f"■{NO_BREAK}"


@dataclass(frozen=True)
class Run:
    text: str
    size: float
    colour: str = INK
    bold: bool = False
    highlight: str | None = None


Line = tuple[Run, ...]  # a paragraph, which may wrap


def line_width(line: Line, look: Look) -> float:
    return look.stretch * sum(width(run.text, run.size, run.bold) for run in line)


def as_office_breaks(line: Line) -> str:
    """Its text, for measuring. Unlike our pictures, Office does not break a line at _ or /."""
    return "".join(run.text for run in line).replace("_", "n").replace("/", "r")


def line_count(line: Line, room: float, look: Look) -> int:
    if (whole := line_width(line, look)) <= room:
        return 1
    text = as_office_breaks(line)
    size = whole / width(text, 1)
    # Office starts a new line before it breaks a word.
    broken = sum(width(word, size) > room for word in text.split()[1:])
    return len(wrap(text, room, size, most=len(text))) + broken


def widest_word(line: Line, look: Look) -> float:
    words = (replace(run, text=word) for run in line for word in run.text.split(" "))
    return max(line_width((word,), look) for word in words)


def leading(line: Line) -> float:
    return LEADING * max(run.size for run in line)


def text_height(lines: Sequence[Line], room: float, look: Look, gap: float = 0.0) -> float:
    heights = (leading(line) * line_count(line, room, look) for line in lines)
    return sum(heights) + gap * max(len(lines) - 1, 0)


def legend_line(legend: Iterable[tuple[str, str]], size: float) -> Line:
    pairs = ((Run(SWATCH, size, colour), Run(f"{label}    ", size)) for colour, label in legend)
    return tuple(run for pair in pairs for run in pair)


def column_heads(table: TextTable) -> list[str]:
    """The letters need no heading, and their column has no room for one."""
    heads = [column.head for column in table.columns]
    return ["", *heads[1:]] if table.kind in ("segments", "groups") else heads


def mark_fill(cell: Cell, look: Look) -> str | None:
    if not cell.mark or cell.text or cell.chips:
        return None
    return look.palette.under_white("grey" if cell.tone is None else cell.tone)


def cell_lines(cell: Cell, room: float, size: float, small: float, look: Look) -> list[Line]:
    if mark_fill(cell, look):
        return [(Run(cell.mark, size, WHITE, bold=True),)]
    lines = _chip_lines(cell, room, size, look)
    text = f"{cell.mark} {cell.text}".strip()
    if text and cell.tone is not None and cell.bar is None:
        lines.append((Run(SWATCH, size, look.palette.paint(cell.tone)), Run(text, size, bold=True)))
    elif text:
        lines.append((Run(text, size, bold=cell.bar is not None),))
    if cell.detail:
        lines.append((Run(cell.detail, small, MUTED),))
    return lines or [(Run("", size),)]


def _chip_lines(cell: Cell, room: float, size: float, look: Look) -> list[Line]:
    """As many to a line as fit whole."""
    shade = tint(look.palette.paint("grey" if cell.tone is None else cell.tone), 0.16)
    lines: list[Line] = []
    for text in cell.chips:
        chip = Run(text, size, ON_FILL, highlight=shade)
        joined = (*lines[-1], Run(BETWEEN_CHIPS, size, MUTED), chip) if lines else ()
        if joined and line_width(joined, look) <= room:
            lines[-1] = joined
        else:
            lines.append((chip,))
    return lines
