"""Settles which columns a LightGBM model's lists of labels are for, or else asks."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from explainer.config import Config
from explainer.errors import ExplainerError
from explainer.model.schema import Schema
from explainer.read.models.boosters.lightgbm_categories import NO_LIST, CategoryLists
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.readings import OpenedModel
from explainer.read.models.sklearn.encoders import labels_of
from explainer.read.tables.cells import Cells, Table
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.values import as_codes

ROWS_WEIGHED = 2_000
STRAY_ROWS, STRAY_SHARE = 4, 0.02  # so few may hold a value that was too rare to be recorded


def with_categories_settled(
    opened: OpenedModel, tables: Sequence[Table], config: Config
) -> OpenedModel:
    """With no rows, the usual placing stands until `with_categories_checked` meets some."""
    model = opened.readings[0].model
    if not isinstance(model, NonTreeModel) or model.category_lists is None:
        return opened
    lists, schema = model.category_lists, model.schema
    if config.category_columns and lists.open_features:
        return opened.with_category_lists(_stated(lists, schema, config.category_columns))
    found = [_cells(lists, schema, table) for table in tables]
    for cells in found:
        lists = _narrowed(lists, cells)
    lists = lists.placed()
    if tables or not lists.is_usual:
        for cells in found or [{}]:
            _check(lists, schema, cells)
    return opened.with_category_lists(lists)


def with_categories_checked(model: NonTreeModel, table: Table) -> NonTreeModel:
    """For rows that come after the model was read. It keeps what they have shown."""
    if model.category_lists is None:
        return model
    cells = _cells(model.category_lists, model.schema, table)
    lists = _narrowed(model.category_lists, cells)
    _check(lists, model.schema, cells)
    return replace(model, category_lists=lists)


def _stated(lists: CategoryLists, schema: Schema, names: Sequence[str]) -> CategoryLists:
    wanted = {name.replace(" ", "_") for name in names}  # as LightGBM writes a name
    own = enumerate(_names(lists, schema))
    stated = lists.stated([f for f, name in own if name.replace(" ", "_") in wanted])
    if stated is None:
        raise ExplainerError(
            f"The config's category_columns do not fit the LightGBM model, which has the labels of "
            f"{len(lists.lists):,} of its columns. Name each that was a pandas category when it "
            f"was fitted, as in {_config_line(lists, schema)}"
        )
    return stated


def _cells(lists: CategoryLists, schema: Schema, table: Table) -> dict[int, Cells]:
    """By feature, for those that are still in question."""
    names: Sequence[str | None] = find_columns(table, schema.names)
    if not table.named or not (schema.named or any(names)):
        in_order = [name for name in table.names if name != table.target]
        names = in_order if len(in_order) == len(names) else []
    by_column: dict[int | None, str | None] = dict(enumerate(names))
    found = {feature: by_column.get(lists.columns[feature]) for feature in lists.open_features}
    return {feature: table.cells[name] for feature, name in found.items() if name}


def _narrowed(lists: CategoryLists, cells: dict[int, Cells]) -> CategoryLists:
    if not cells:
        return lists
    size, misfits = max(map(len, cells.values())), np.zeros(lists.possible.shape)
    rows = np.arange(0, size, 1 + size // ROWS_WEIGHED)
    for feature, own in cells.items():
        some = own.take(rows)
        for choice in lists.choices(feature):
            if (known := lists.known_values(feature, choice)) is not None:
                misfits[feature, choice] = _unknown_rows(some, known, as_numbers=choice == NO_LIST)
    return lists.narrowed(misfits, min(STRAY_ROWS, STRAY_SHARE * len(rows)))


def _unknown_rows(cells: Cells, known: list[Any], as_numbers: bool = False) -> int:
    """In a frame, the label "1" is not the label 1, though both are the number."""
    codes = as_codes(cells, labels_of(known), loosely=as_numbers or cells.spelling is not None)
    return int(np.count_nonzero(codes == len(known)))


def _check(lists: CategoryLists, schema: Schema, cells: dict[int, Cells]) -> None:
    for feature, chosen in enumerate(lists.chosen):
        rivals = (choice for choice in lists.choices(feature) if choice != chosen)
        if not all(_read_alike(lists, feature, (chosen, x), cells.get(feature)) for x in rivals):
            raise ExplainerError(
                "The LightGBM model does not record which columns have its categories, and "
                f'"{_names(lists, schema)[feature]}" could be read in two ways. At the top of the '
                "config, name each column that was a pandas category when it was fitted, as in "
                + _config_line(lists.placed(), schema)
                + ("" if cells else ", or add --data, the table that it learned from.")
            )


def _read_alike(
    lists: CategoryLists, feature: int, choices: tuple[int, int], cells: Cells | None
) -> bool:
    own = [lists.lists[choice] for choice in choices if choice != NO_LIST]
    if lists.ranges[feature] == "none" or own[:1] == own[1:]:  # it never splits the first kind
        return True
    if not all(map(_are_their_own_codes, own)):
        return False
    if cells is None:
        return True
    # Any other value is a blank in a category, but still a number in a column of numbers.
    is_category = feature in lists.declared
    blanks = (_unknown_rows(cells, x, as_numbers=True) if is_category else 0 for x in own)
    return [_unknown_rows(cells, labels) for labels in own] == list(blanks)


def _are_their_own_codes(labels: list[Any]) -> bool:
    return all(label in (code, str(code)) for code, label in enumerate(labels))


def _names(lists: CategoryLists, schema: Schema) -> list[str]:
    """Of the features. One that a step made goes by its number."""
    columns = enumerate(lists.columns)
    return [str(f + 1) if column is None else schema.names[column] for f, column in columns]


def _config_line(lists: CategoryLists, schema: Schema) -> str:
    names = _names(lists, schema)
    listed = json.dumps([names[feature] for feature in lists.categories], ensure_ascii=False)
    return f"category_columns = {listed}"
