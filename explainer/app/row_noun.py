"""What one row is, where a table's own key says so."""

import numpy as np

from explainer.app.databases import is_sampled
from explainer.config import Config
from explainer.read.tables.cells import Cells, CodedCells, Table, TextCells
from explainer.words.english import numbered_noun


def row_noun(table: Table | None, config: Config) -> str | None:
    """An order names its customer too, so the key must be the only one that never repeats."""
    if config.lang != "en" or config.case or config.cases or table is None or is_sampled(table):
        return None
    named = {name: noun for name in table.names if (noun := numbered_noun(name))}
    nouns = {noun for name, noun in named.items() if _distinct(table.cells[name]) == len(table)}
    return nouns.pop() if len(nouns) == 1 else None


def _distinct(cells: Cells) -> int:
    if isinstance(cells, TextCells):
        return cells.variety[0]
    return len(np.unique(cells.codes if isinstance(cells, CodedCells) else cells.values))
