"""Columns that are worked out from others. Each is named by its formula, as in "(SibSp + Parch)".

The brackets keep a name such as "Satisfaction - Price" from being taken for one.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, permutations

import numpy as np

from explainer.model.schema import Floats
from explainer.read.tables.cells import Table, TypedCells
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.values import as_numbers

MOST_TERMS = 4
_SIGN = re.compile(r" ([-+*/]) ")
_OVER_ONE_MORE = re.compile(r"(.+) / \((.+) \+ 1\)")
_OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def usual_formulas(names: Iterable[str]) -> Iterator[str]:
    """The commonest kinds first."""
    return (f"({each})" for each in _unbracketed_formulas(names))


def _unbracketed_formulas(names: Iterable[str]) -> Iterator[str]:
    names = [name.strip() for name in names if not _SIGN.search(name) and name.strip() != "1"]
    for first, second in combinations(names, 2):
        yield from (f"{first} + {second}", f"{first} + {second} + 1")
    for count in range(3, MOST_TERMS + 1):
        yield from (" + ".join(each) for each in combinations(names, count))
    yield from (f"{first} * {second}" for first, second in combinations(names, 2))
    for first, second in permutations(names, 2):
        yield from (f"{first} / {second}", f"{first} / ({second} + 1)", f"{first} - {second}")


def _parsed(formula: str) -> tuple[str, list[str]] | None:
    """Its one kind of sign, and its terms."""
    if over := _OVER_ONE_MORE.fullmatch(formula):
        return "/", [over[1], f"{over[2]} + 1"]
    parts = _SIGN.split(formula)
    return (parts[1], parts[::2]) if len(set(parts[1::2])) == 1 else None


def _columns_in(formula: str) -> list[str]:
    if (parsed := _parsed(formula)) is None:
        return [] if formula == "1" else [formula]
    return [name for term in parsed[1] for name in _columns_in(term)]


def worked_out(formula: str, numbers_of: Callable[[str], Floats]) -> Floats:
    return _value(formula[1:-1], numbers_of)


def _value(formula: str, numbers_of: Callable[[str], Floats]) -> Floats:
    if (parsed := _parsed(formula)) is None:
        return np.ones(1) if formula == "1" else numbers_of(formula)
    with np.errstate(all="ignore"):
        return reduce(_OPERATIONS[parsed[0]], (_value(x, numbers_of) for x in parsed[1]))


def with_formulas(table: Table, wanted: Sequence[str]) -> Table:
    """With each wanted column that it lacks, and whose name is a formula of its own columns."""
    bracketed = (name for name in wanted if name.startswith("(") and name.endswith(")"))
    formulas = [name for name in bracketed if name not in table.cells and _parsed(name[1:-1])]
    for formula in formulas if table.named else ():
        terms = list(dict.fromkeys(_columns_in(formula[1:-1])))
        if terms and all(find_columns(table, terms)) and not find_columns(table, [formula])[0]:
            table = _with_column(table, formula)
    return table


def _with_column(table: Table, formula: str) -> Table:
    def numbers_of(name: str) -> Floats:
        with table.reading(str(find_columns(table, [name])[0])) as cells:
            return as_numbers(cells)

    values = worked_out(formula, numbers_of)
    cells = TypedCells(np.where(np.isinf(values), np.nan, values))
    return replace(
        table, names=(*table.names, formula), columns=(*table.columns, cells), frame=None
    )
