"""Fits a table to the columns and labels that a model already has."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np

from explainer.errors import ExplainerError, suggestion
from explainer.match.formulas import with_formulas
from explainer.model.schema import Column, Floats, Kind, Rows, Schema
from explainer.read.tables.cells import UNNAMED, Table, TypedCells, between
from explainer.read.tables.column_names import find_column, find_columns
from explainer.read.tables.inference import each_column, infer_column
from explainer.read.tables.percentages import in_learned_scale
from explainer.read.tables.values import as_codes, as_dates, as_numbers, listed

if TYPE_CHECKING:
    import pandas as pd


class NoOutcome(ExplainerError):
    """No column of the table can be told to hold the model's outcome."""


def adopt_names(schema: Schema, table: Table, target: str | None) -> Schema:
    """A model fitted on arrays takes the table's names, in order."""
    if schema.named or not table.named:
        return schema
    return schema.renamed(_by_position(table, schema, _stated_target(table, target)))


def find_target(table: Table, schema: Schema, target: str | None) -> str:
    """The name in the table of the outcome column."""
    if stated := _stated_target(table, target):
        return stated
    if schema.target and (remembered := find_columns(table, [schema.target])[0]):
        return remembered
    inputs = set(_sources(table, schema, None, None))
    others = [name for name in _headed(table) if name not in inputs]
    if len(others) == 1:
        return others[0]
    if not others:
        raise NoOutcome(
            f"There is no outcome column in {table.name}: every column is an input of the model. "
            "Add a column that says what really happened."
        )
    raise NoOutcome(
        f"Which column of {table.name} is the outcome? "
        f"Name it with --target: {listed(others)} are not inputs of the model."
    )


def match_rows(
    table: Table,
    schema: Schema,
    target: str | None,
    needed: Collection[int] | None = None,
    skipped: str | None = None,
) -> Rows:
    """Every row, in order. With `needed`, the other columns may be absent, and are then blank.

    `skipped` is an outcome column that is not to be read.
    """
    table = with_formulas(table, schema.names)
    target = target and _stated_target(table, target)
    sources = _sources(table, schema, target or skipped, needed)

    def encoded(index: int) -> Floats:
        source, column = sources[index], schema.columns[index]
        if column.is_discarded:
            return np.full(len(table), float(column.unseen_code))
        return (
            np.full(len(table), np.nan) if source is None else encoded_column(table, source, column)
        )

    values = each_column(table, encoded, range(len(sources)))
    return Rows(schema, tuple(values), _outcome(table, target, schema) if target else None)


def typed_frame(table: Table, names: Sequence[str]) -> "pd.DataFrame":
    """The named columns as a live model's own `predict` expects them."""
    import pandas as pd

    sources = _sources(table, Schema(tuple(map(Column, names))), None, None)
    if table.frame is not None:
        positions = {name: position for position, name in enumerate(table.names)}
        chosen = table.frame.iloc[:, [positions[str(source)] for source in sources]]
        frame: pd.DataFrame = chosen.set_axis(list(names), axis="columns")
        return frame
    pairs = zip(names, sources, strict=True)
    return pd.DataFrame({name: _natural(table, str(source)) for name, source in pairs})


def _natural(table: Table, name: str) -> Any:
    import pandas as pd

    own = table.cells[name]
    if isinstance(own, TypedCells) and own.stored is not None:
        # Dates and durations keep their unit, since a model may count their ticks.
        if own.stored.dtype.kind == "m":
            return own.stored
        if own.values.dtype.kind == "M":
            return own.values
    column, values = infer_column(table, name)
    if column.kind is Kind.DATE:
        return pd.to_datetime(np.round(values * 1e6), unit="us")
    if column.kind is Kind.NUMBER:
        with table.reading(name) as cells:
            values = in_learned_scale(cells, values, Column(name))  # a live model shows no scale
        is_whole = ((values == np.round(values)) & (np.abs(values) < 2**53)).all()
        return values.astype(np.int64) if is_whole else values
    codes = np.nan_to_num(values, nan=-1).astype(np.intp)
    if getattr(table.cells[name], "categorical", False):
        return pd.Categorical.from_codes(codes, pd.Index(column.categories))
    return pd.Series(np.array([*column.categories, np.nan], dtype=object)[codes]).infer_objects()


def _stated_target(table: Table, target: str | None) -> str | None:
    """Beside an (X, y) pair, a `target` that is no column of X only gives `y` a name."""
    if target is None or (table.target and not find_columns(table, [target])[0]):
        return table.target
    return find_column(table, target)


def _headed(table: Table) -> list[str]:
    """The columns other than a saved index."""
    return [name for name in table.names if not re.fullmatch(rf"{UNNAMED}[\d.]+|rownames", name)]


def _sources(
    table: Table, schema: Schema, target: str | None, needed: Collection[int] | None
) -> Sequence[str | None]:
    """The table's name for each of the model's columns."""
    sources = find_columns(table, schema.names)
    # A recovered preparation may have picked some columns of a table with no header.
    are_picked = target and schema.named and all(sources) and len(table.names) > len(sources) + 1
    if not (table.named or are_picked) or not (schema.named or any(sources)):
        return _by_position(table, schema, target or table.target)
    read = [index for index, column in enumerate(schema.columns) if not column.is_discarded]
    if target is not None and target in (sources[index] for index in read):
        raise ExplainerError(
            f'The model reads "{target}" as an input, so it cannot be the outcome in {table.name}. '
            "Name another column with --target."
        )
    taken = {*sources, target}
    spare = [name for name in table.names if name not in taken]
    if table.is_case:
        _check_spelling(spare, [schema.names[index] for index in read if sources[index] is None])
    required = read if needed is None else sorted(needed)
    if missing := [schema.names[index] for index in required if sources[index] is None]:
        raise _missing_error(table, missing, spare)
    return sources


def _check_spelling(spare: Sequence[str], absent: Sequence[str]) -> None:
    """A case may hold more than the model reads, but not a near miss of a name that it lacks."""
    for name in spare:
        if get_close_matches(name.casefold(), map(str.casefold, absent), cutoff=0.7):
            raise ExplainerError(f'The model has no column "{name}". {suggestion(name, absent)}')


def _missing_error(table: Table, missing: Sequence[str], spare: Sequence[str]) -> ExplainerError:
    more = f" (nor {listed(missing[1:])})" if missing[1:] else ""
    if table.is_case:
        return ExplainerError(
            f'The case has no value for "{missing[0]}"{more}, and the model needs it. '
            "Add it, with an empty value if it is not known."
        )
    if stem := next((name for name in spare if missing[0].startswith(f"{name}_")), None):
        more += f', which may have been made from "{stem}" by pandas.get_dummies'
    close = suggestion(missing[0], spare)
    return ExplainerError(
        f'There is no column "{missing[0]}" in {table.name}{more}, and the model needs it. '
        + (close if close.startswith("Did") else f"Its columns are {listed(table.names)}.")
        + " Rename or add the column."
    )


def _by_position(table: Table, schema: Schema, target: str | None) -> tuple[str, ...]:
    count = len(schema.columns)
    names = [name for name in _headed(table) if name != target]
    if target is None and len(names) == count + 1:
        names = [name for name in names if name != _only_outcome(table, schema, names)]
    if len(names) == count:
        return tuple(names)
    if not table.named:
        advice = "Give the same columns that it learned from, in the same order."
    elif len(names) == count + 1 and target is None:
        advice = "Name the outcome column with --target, or the inputs with --feature-names."
    else:
        advice = "It was fitted without names, so list its columns in order with --feature-names."
    raise ExplainerError(
        f"The model reads {count} columns, but there are {len(names)} in {table.name}"
        f"{' besides the outcome' if target else ''}. {advice}"
    )


def _only_outcome(table: Table, schema: Schema, names: Sequence[str]) -> str | None:
    """Of one column too many, the one that is evidently the outcome."""
    if schema.is_regression:
        return None
    fitting = [name for name in names if _holds_classes(table, name, schema)]
    if len(fitting) == 1:
        return fitting[0]
    # Outcomes go last or first: where both ends fit, a wrong guess shifts every name by one.
    return names[-1] if names[-1] in fitting and names[0] not in fitting else None


def _holds_classes(table: Table, name: str, schema: Schema) -> bool:
    top = between(table.cells[name], 0, 1_000)
    codes = as_codes(top, schema.classes, loosely=True)
    return bool((codes < len(schema.classes)).any() and not (codes == len(schema.classes)).any())


def encoded_column(table: Table, name: str, column: Column) -> Floats:
    with table.reading(name) as cells:
        if column.kind is Kind.CATEGORY:
            codes = as_codes(cells, column.categories, loosely=cells.spelling is not None)
            if None in column.categories and table.frame is None:
                # Only pandas tells None from NaN. Elsewhere a null is what was learned as None.
                codes[cells.coded.codes < 0] = column.categories.index(None)
            return codes
        if column.kind is Kind.DATE:
            return as_dates(cells, column.zone)
        return in_learned_scale(cells, as_numbers(cells), column)


def _outcome(table: Table, name: str, schema: Schema) -> Floats:
    with table.reading(name) as cells:
        if schema.is_regression:
            return as_numbers(cells)
        codes = as_codes(cells, schema.classes, loosely=True)
    strange = codes == len(schema.classes)
    if strange.sum() * 2 > np.count_nonzero(~np.isnan(codes)):
        labels = [cells.coded.labels[code] for code in np.unique(cells.coded.codes[strange])[:6]]
        raise NoOutcome(
            f'In {table.name}, column "{name}" holds {listed(labels)}, but the model\'s outcomes '
            f"are {listed(schema.classes)}. Use the model's labels there, or name another column "
            "with --target."
        )
    return codes
