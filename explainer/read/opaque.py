"""A model that can be asked for its answers but not read, so a stand-in tree must explain it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from explainer.model.linear import Equation
from explainer.model.schema import Floats, Schema
from explainer.model.tree import Tree

if TYPE_CHECKING:
    from explainer.read.tables import Table


@dataclass(frozen=True, eq=False)
class Opaque:
    name: str  # of its class
    schema: Schema  # kinds and categories only as far as they are known
    # Takes a table and the names there of the model's inputs, in the model's order. Gives class
    # positions or numbers, and NaN for a row that the model refuses.
    predict: Callable[["Table", tuple[str, ...]], Floats]
    equation: Equation | None = None
    # Its first step is custom code that recorded no columns, so `schema` has those of a later
    # step. Where a table lacks them, give `predict` all of its columns but the outcome.
    columns_guessed: bool = False


def on_encoded_rows(
    schema: Schema, predict: Callable[[tuple[Floats, ...]], Floats], witness: Tree | None = None
) -> Callable[["Table", tuple[str, ...]], Floats]:
    """An `Opaque.predict` from a function of columns that are encoded for `schema`.

    `witness` is one of the model's own trees, whose cuts show the units that it learned.
    """
    needed = [index for index, column in enumerate(schema.columns) if not column.is_discarded]

    def on_table(table: "Table", names: tuple[str, ...]) -> Floats:
        from explainer.read.matching import match_rows
        from explainer.read.units import check_units

        rows = match_rows(table, schema.renamed(names), None, needed)
        if witness is not None:
            check_units(replace(witness, schema=rows.schema), rows, table.name, strict=False)
        return predict(rows.values)

    return on_table
