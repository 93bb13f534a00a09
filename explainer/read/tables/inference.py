"""Works out a table's own schema: each column's kind, the categories and the classes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from explainer.errors import ExplainerError
from explainer.limits import MAX_CLASSES
from explainer.model.cell_values import is_blank
from explainer.model.evidence import LeftOut
from explainer.model.schema import Column, Floats, Kind, Label, Rows, Schema
from explainer.read.tables.cells import (
    Cells,
    Table,
    TextCells,
    TypedCells,
    between,
    is_known_finite,
    quoted,
)
from explainer.read.tables.column_names import find_column, find_columns
from explainer.read.tables.kinds import Inferred, as_categories, infer_cells, infer_meaning
from explainer.read.tables.percentages import magnitude_of_cells
from explainer.read.tables.rare_categories import without_rare_categories
from explainer.read.tables.screening import (
    is_mostly_unique,
    is_plain_count,
    reason_to_leave_out,
)
from explainer.read.tables.values import as_numbers
from explainer.read.tables.zones import zone_of
from explainer.threads import LONG_COLUMN, Item, Result, mapper

Task = Literal["classification", "regression"]
MOST_NUMBERED_CLASSES = 12
LONG_TABLE = 20_000
MOST_PARSING_THREADS = 8


def infer_rows(
    table: Table,
    *,
    target: str | None,
    inputs: Sequence[str] | None = None,
    task: Task | None = None,
    screen: bool = False,
) -> tuple[Rows, dict[str, LeftOut]]:
    """The rows in their own schema, and the columns that `screen` left out, with the reason."""
    target = table.target if target is None else find_column(table, target)
    classes, outcome = _outcome(table, target, task) if target else ((), None)
    names = [name for name in _chosen(table, inputs) if name != target]
    left_out: dict[str, LeftOut] = {}
    if screen:
        inferred, left_out = _screened(table, names)
        learned = {column.name: column.categories for column, _ in inferred}
        _check_encoding(table, learned | ({target: classes} if target else {}))
    else:
        inferred = each_column(table, partial(infer_column, table), names)
    if not inferred:
        raise _nothing_to_learn(table, left_out)
    columns, values = zip(*inferred, strict=True)
    shown_target = target if target != table.target or table.target_is_named else None
    return Rows(Schema(columns, classes, shown_target, table.named), values, outcome), left_out


def infer_column(
    table: Table, name: str, infer: Callable[[Cells], Inferred] = infer_cells
) -> tuple[Column, Floats]:
    with table.reading(name) as cells:
        kind, categories, values = infer(cells)
    has_blanks = not is_known_finite(cells) and bool(np.isnan(values).any())
    magnitude = magnitude_of_cells(cells, values) if kind is Kind.NUMBER else None
    zone = zone_of(cells) if kind is Kind.DATE else None
    column = Column(name, kind, categories, has_blanks=has_blanks, magnitude=magnitude, zone=zone)
    return column, values


def each_column(
    table: Table, work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """On several threads for a long table. Parsing is slow, so text needs fewer rows for that."""
    is_text = isinstance(table.columns[0], TextCells)
    long = LONG_TABLE if is_text else LONG_COLUMN
    with mapper(len(table) >= long, MOST_PARSING_THREADS) as each:
        return list(each(work, items))


def _screened(
    table: Table, names: Sequence[str]
) -> tuple[list[tuple[Column, Floats]], dict[str, LeftOut]]:
    def screened(name: str) -> tuple[tuple[Column, Floats] | None, LeftOut | None]:
        if reason := _evidently_unique(table, name):
            return None, reason
        inferred = _offered(table, name)
        return inferred, reason_to_leave_out(*inferred)

    results = each_column(table, screened, names)
    kept = [inferred for inferred, reason in results if inferred and not reason]
    kept = kept or [inferred for inferred, _ in results if inferred and is_plain_count(*inferred)]
    used = {column.name for column, _ in kept}
    reasons = zip(names, (reason for _, reason in results), strict=True)
    left_out = {name: reason for name, reason in reasons if reason and name not in used}
    return [without_rare_categories(*inferred) for inferred in kept], left_out


def _check_encoding(table: Table, labels: Mapping[str, Sequence[object]]) -> None:
    """A new tree would keep a misread name or label for good, and no model shows the right one."""
    for name, own in labels.items():
        spelling = table.cells[name].spelling
        if spelling and (doubt := spelling.encoding.first_doubt([name, *own])):
            raise ExplainerError(
                f"{table.name} is in an older encoding, and does not show which: "
                f"{quoted(doubt[0])} could be {quoted(doubt[1])}. Save it as CSV in UTF-8, "
                "or as .xlsx."
            )


def _offered(table: Table, name: str) -> tuple[Column, Floats]:
    try:
        return infer_column(table, name, infer_meaning)
    except ExplainerError as error:
        raise ExplainerError(f"{error} Or leave the column out with --ignore.") from None


def _evidently_unique(table: Table, name: str) -> LeftOut | None:
    """Judges a long column of codes or notes by its top, instead of tidying a million labels."""
    cells = table.cells[name]
    if len(table) < LONG_TABLE or not isinstance(cells, TextCells):
        return None
    top = replace(table, names=(name,), columns=(between(cells, 0, 1_000),))
    try:
        column, values = _offered(top, name)
    except ExplainerError:
        return None  # the whole column may read otherwise
    reason = reason_to_leave_out(column, values) if len(column.categories) > 100 else None
    return reason if reason and is_mostly_unique(*cells.variety) else None


def _chosen(table: Table, inputs: Sequence[str] | None) -> Sequence[str]:
    if inputs is None:
        return table.names
    pairs = zip(inputs, find_columns(table, inputs), strict=True)
    return list(dict.fromkeys(found or find_column(table, name) for name, found in pairs))


def _nothing_to_learn(table: Table, left_out: dict[str, LeftOut]) -> ExplainerError:
    words = {"identifier": "an identifier", "free_text": "free text", "constant": "constant"}
    message = f"There is no column to learn from in {table.name}"
    if reasons := [f'"{name}" is {words[why]}' for name, why in left_out.items()]:
        message += f": {', '.join(reasons[:5])}"
    return ExplainerError(f"{message}. Add columns that describe each case.")


def _outcome(table: Table, name: str, task: Task | None) -> tuple[tuple[Label, ...], Floats]:
    where = f'In {table.name}, the outcome "{name}"'
    classes: Sequence[Label] = ()
    with table.reading(name) as cells:
        if task == "regression":
            values = as_numbers(cells)
        else:
            kind, classes, values = infer_cells(cells)
            if kind is Kind.DATE:
                raise ExplainerError(f"{where} holds dates. Choose a number or a label to predict.")
            if kind is Kind.NUMBER and (task or _are_classes(values)):
                classes, values = _numbered_classes(cells, values)
    if np.isnan(values).all():
        raise ExplainerError(f"{where} is blank in every row. Choose another column.")
    if len(classes) > MAX_CLASSES:
        raise ExplainerError(
            f"{where} has {len(classes):,} different labels, and the limit is {MAX_CLASSES:,}. "
            "Group them, or choose another column."
        )
    return tuple(classes), values


def _are_classes(values: Floats) -> bool:
    """Two values, or a few whole ones that repeat: grades and ratings, but not amounts."""
    known = values[~np.isnan(values)]
    if len(np.unique(known[:1_000])) > MOST_NUMBERED_CLASSES:
        return False
    distinct = np.unique(known)
    is_few = len(distinct) <= min(MOST_NUMBERED_CLASSES, len(known) / 2)
    return len(distinct) <= 2 or (is_few and bool((distinct == np.round(distinct)).all()))


def _numbered_classes(cells: Cells, values: Floats) -> tuple[tuple[Label, ...], Floats]:
    is_live = cells.spelling is None  # live labels keep their type, so that `predict` returns it
    coded = cells.coded if is_live else TypedCells(values).coded
    labels = [None if is_blank(label) else label for label in coded.labels]
    if not is_live and all(label is None or label.is_integer() for label in labels):
        labels = [None if label is None else int(label) for label in labels]
    return as_categories(coded, labels)
