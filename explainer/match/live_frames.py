"""Gives a live model its columns with the values and types that it learned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explainer.match.columns import match_rows, typed_frame
from explainer.model.schema import Column, Floats, Kind, Rows, Schema
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.tables.cells import Table, TextCells
from explainer.read.tables.column_names import find_columns


def live_frame(model: NonTreeModel, table: Table, names: Sequence[str]) -> Any:
    """A frame is passed on as it is. A file's text is not tidied, since the model's was not."""
    frame = typed_frame(table, names)
    if table.frame is not None or not table.named:
        return frame
    for index, (name, source) in enumerate(zip(names, find_columns(table, names), strict=True)):
        labels = model.learned.get(name, model.learned.get(index, ()))
        is_number = frame[name].dtype.kind in "iufb"
        if source is None or (is_number and not any(isinstance(x, str) for x in labels)):
            continue
        if labels:
            frame[name] = _as_learned(table, source, labels)
        elif isinstance(table.cells[source], TextCells) and _is_text(frame[name]):
            frame[name] = _series(np.where(frame[name].isna(), np.nan, _as_typed(table, source)))
    return frame


def _is_text(column: Any) -> bool:
    known = column.dropna()
    return len(known) > 0 and isinstance(known.iloc[0], str)


def _as_typed(table: Table, source: str) -> Any:
    coded = table.cells[source].coded
    return np.array([*coded.labels, np.nan], dtype=object)[coded.codes]


def _as_learned(table: Table, source: str, labels: tuple[Any, ...]) -> Any:
    [codes] = match_rows(table, Schema((Column(source, Kind.CATEGORY, labels),)), None).values
    known = _labels_at(codes, labels)
    return _series(np.where(codes == len(labels), _as_typed(table, source), known))


def _labels_at(codes: Floats, labels: Sequence[Any]) -> Any:
    return np.array([*labels, np.nan], dtype=object)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _series(values: Any) -> Any:
    import pandas as pd

    series = pd.Series(values, dtype=object)
    return series.infer_objects() if series.notna().any() else series


def with_own_categories(schema: Schema, frame: Any) -> Schema:
    """Each text column with exactly the values that the model is given, however alike."""
    columns = list(schema.columns)
    for index, column in enumerate(columns):
        given = frame.iloc[:, index]
        if given.dtype.name == "category":
            labels = given.cat.categories.tolist()
        else:
            labels = sorted(given.dropna().unique().tolist(), key=str) if _is_text(given) else []
        if labels and all(isinstance(label, str | int | float) for label in labels):
            columns[index] = replace(column, kind=Kind.CATEGORY, categories=tuple(labels))
        elif given.dtype.kind in "iuf" and column.kind is Kind.CATEGORY:
            columns[index] = replace(column, kind=Kind.NUMBER, categories=())
    return replace(schema, columns=tuple(columns))


def with_new_categories(rows: Rows, frame: Any) -> Rows:
    """Each unseen value gets a code of its own, so that the frame can be made again."""
    columns, values = list(rows.schema.columns), list(rows.values)
    for index, column in enumerate(columns):
        if column.kind is Kind.CATEGORY and (unseen := values[index] == column.unseen_code).any():
            codes, labels = frame.iloc[unseen, index].astype(object).factorize()
            columns[index] = replace(column, categories=(*column.categories, *labels))
            values[index] = values[index].copy()
            values[index][unseen] = np.where(codes < 0, np.nan, codes + column.unseen_code)
    return replace(rows, schema=replace(rows.schema, columns=tuple(columns)), values=tuple(values))


def decoded_frame(schema: Schema, values: Sequence[Floats], like: Any) -> Any:
    """Encoded rows as a frame with the types of `like`."""
    import pandas as pd

    parts = zip(schema.columns, values, like.dtypes, strict=True)
    return pd.DataFrame({column.name: _decoded(column, v, dtype) for column, v, dtype in parts})


def _decoded(column: Column, values: Floats, dtype: Any) -> Any:
    import pandas as pd

    if column.kind is Kind.DATE:
        moments = pd.to_datetime(np.round(values * 1e6), unit="us")
        zoned = moments.tz_localize(getattr(dtype, "tz", None), False, "shift_forward")
        return _in_own_unit(zoned, dtype)
    if column.kind is Kind.NUMBER:
        if dtype.kind == "m":
            return _in_own_unit(pd.to_timedelta(values, unit="D").round("us"), dtype)
        fits = dtype.kind == "f" or (dtype.kind in "iu" and not (values % 1 != 0).any())
        return pd.Series(values).astype(dtype) if fits else values
    if dtype.name == "category":
        codes = np.nan_to_num(values, nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(codes, pd.Index(column.categories), dtype.ordered)
    return _series(_labels_at(values, column.categories))


def _in_own_unit(times: Any, dtype: Any) -> Any:
    """A model may take dates and durations for their count of ticks."""
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        return times.as_unit(np.datetime_data(dtype)[0])
    return times.as_unit(dtype.unit) if hasattr(dtype, "unit") else times
