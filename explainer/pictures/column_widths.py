"""How wide a table's columns are drawn."""

from explainer.pictures.shapes import PAGE_WIDTH
from explainer.pictures.typeface import longest_word
from explainer.words.blocks import Cell, TextTable

HEAD_TYPE, CELL_TYPE, PADDING = 8.4, 10.0, 13.0
VERDICT_STRIPE = 7.0
WIDEST_GROWTH = 0.2  # of the page


def column_widths(table: TextTable) -> list[float]:
    """Shares of the page. The widest gives up whatever keeps the others' words from breaking."""
    whole = sum(column.width for column in table.columns)
    shares = [column.width / whole for column in table.columns]
    widest = shares.index(max(shares))
    for place, column in enumerate(table.columns[1:], start=1):
        words = [_needed(row.cells[place]) for row in table.rows]
        needed = (max(longest_word(column.head, HEAD_TYPE, True), *words, 0) + PADDING) / PAGE_WIDTH
        more = min(needed, WIDEST_GROWTH) - shares[place]
        if place != widest and 0 < more < shares[widest] - WIDEST_GROWTH:
            shares[place], shares[widest] = shares[place] + more, shares[widest] - more
    return shares


def _needed(cell: Cell) -> float:
    is_verdict = cell.tone is not None and cell.bar is None and bool(cell.text)
    return longest_word(cell.text, CELL_TYPE, bold=True) + (VERDICT_STRIPE if is_verdict else 0.0)
