"""Rare categories become unseen ones, so that no output holds the text of a single row."""

from dataclasses import replace

import numpy as np

from explainer.model.own_labels import with_spellings
from explainer.model.schema import Column, Floats, Kind
from explainer.read.tables.cells import CodedCells
from explainer.read.tables.screening import FEWEST_ROWS_IN_A_CATEGORY, SMALL_TABLE
from explainer.read.tables.values import as_codes


def without_rare_categories(column: Column, values: Floats) -> tuple[Column, Floats]:
    if column.kind is not Kind.CATEGORY or len(values) <= SMALL_TABLE:
        return column, values
    common = column.counts(values)[: column.unseen_code] >= FEWEST_ROWS_IN_A_CATEGORY
    if common.all() or column.categories == (False, True):
        return column, values
    kept = with_spellings(tuple(column.categories[code] for code in np.flatnonzero(common)))
    # As `predict` will read them: a frame's rare label may be a spelling of one that is kept.
    cells = CodedCells(np.nan_to_num(values, nan=-1).astype(np.intp), column.categories)
    values = as_codes(cells, kept, loosely=False)
    return replace(column, categories=kept, has_blanks=bool(np.isnan(values).any())), values
