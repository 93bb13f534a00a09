"""Parts of one file as one table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from explainer.read.tables.cells import Cells, CodedCells, Table, TextCells, TypedCells


def joined(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    columns = zip(*(table.columns for table in tables), strict=True)
    return replace(tables[0], columns=tuple(map(_joined_cells, columns)))


def _joined_cells(parts: Sequence[Cells]) -> Cells:
    if texts := [part for part in parts if isinstance(part, TextCells)]:
        import pyarrow as pa

        chunks = [chunk for part in texts for chunk in part.strings.chunks]
        return TextCells(pa.chunked_array(chunks, texts[0].strings.type), texts[0].spelling)
    typed = [part for part in parts if isinstance(part, TypedCells)]
    if len(typed) < len(parts):  # integers are typed only in a part with no blank
        return _joined_codes([part.coded for part in parts])
    values = np.concatenate([part.values for part in typed])
    return TypedCells(values, typed[0].spelling, stored=_joined_arrays([p.stored for p in typed]))


def _joined_codes(parts: Sequence[CodedCells]) -> CodedCells:
    labels = CodedCells.of([label for part in parts for label in part.labels])
    starts = accumulate((len(part.labels) for part in parts), initial=0)
    codes = [
        np.append(labels.codes[start : start + len(part.labels)], -1)[part.codes]
        for part, start in zip(parts, starts, strict=False)
    ]
    like = next((part for part in parts if part.labels), parts[0])
    return replace(like, codes=np.concatenate(codes), labels=labels.labels)


def _joined_arrays(arrays: Sequence[Any]) -> Any:
    if arrays[0] is None:
        return None
    if isinstance(arrays[0], np.ndarray):
        return np.concatenate(arrays)
    import pandas as pd

    return pd.concat(map(pd.Series, arrays)).array
