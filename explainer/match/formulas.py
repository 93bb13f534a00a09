"""Columns that are worked out from others. Each is named by its formula, as in "(SibSp + Parch)".

Others are "(SibSp + Parch = 0)" and "(month of Date)". The brackets keep a name such as
"Satisfaction - Price" from being taken for one.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, permutations

import numpy as np

from explainer.match.extracts import PARTS, extracted
from explainer.model.schema import Floats
from explainer.read.tables.cells import Cells, Table, TypedCells
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.values import as_numbers

MOST_TERMS = 4
_SIGN = re.compile(r" ([-+*/]) ")
_BY_ONE_MORE = re.compile(r"(.+) ([*/]) \((.+) \+ 1\)")
_OVER_A_SQUARE = re.compile(r"(.+?) / (?:\((.+ / 100)\)|(.+))²")
_CONSTANTS = ("1", "100")
_AGAINST_ZERO = re.compile(r"(.+) ([=>]) 0")
_PART = re.compile(rf"({'|'.join(PARTS)}) (.+?)(?:, or (.+))?")
_OPERATIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def usual_formulas(names: Iterable[str]) -> Iterator[str]:
    """The commonest kinds first."""
    return (f"({each})" for each in _unbracketed_formulas(names))


def _unbracketed_formulas(names: Iterable[str]) -> Iterator[str]:
    names = [
        name.strip() for name in names if not _SIGN.search(name) and name.strip() not in _CONSTANTS
    ]
    for first, second in combinations(names, 2):
        yield from (f"{first} + {second}", f"{first} + {second} + 1")
    for count in range(3, MOST_TERMS + 1):
        yield from (" + ".join(each) for each in combinations(names, count))
    yield from (f"{first} * {second}" for first, second in combinations(names, 2))
    for first, second in permutations(names, 2):
        yield from (f"{first} / {second}", f"{first} / ({second} + 1)", f"{first} - {second}")
        yield f"{first} * ({second} + 1)"
        if "height" in second.lower():
            yield from (f"{first} / {second}²", f"{first} / ({second} / 100)²")


def _parsed(formula: str) -> tuple[str, list[str]] | None:
    """Its one kind of sign, and its terms."""
    if over := _OVER_A_SQUARE.fullmatch(formula):
        return "/", [over[1], *[over[2] or over[3]] * 2]
    if by := _BY_ONE_MORE.fullmatch(formula):
        return by[2], [by[1], f"{by[3]} + 1"]
    parts = _SIGN.split(formula)
    return (parts[1], parts[::2]) if len(set(parts[1::2])) == 1 else None


def _columns_in(formula: str) -> list[str]:
    if (parsed := _parsed(formula)) is None:
        return [] if formula in _CONSTANTS else [formula]
    return [name for term in parsed[1] for name in _columns_in(term)]


def worked_out(formula: str, numbers_of: Callable[[str], Floats]) -> Floats:
    if test := _AGAINST_ZERO.fullmatch(formula[1:-1]):
        values = _value(test[1], numbers_of)
        return np.asarray(values == 0 if test[2] == "=" else values > 0, dtype=np.float64)
    return _value(formula[1:-1], numbers_of)


def _value(formula: str, numbers_of: Callable[[str], Floats]) -> Floats:
    if (parsed := _parsed(formula)) is None:
        return np.array([float(formula)]) if formula in _CONSTANTS else numbers_of(formula)
    with np.errstate(all="ignore"):
        return reduce(_OPERATIONS[parsed[0]], (_value(x, numbers_of) for x in parsed[1]))


def is_one_more(formula: str) -> bool:
    """Whether it is another formula plus 1, which a scaler would take away again."""
    return formula.startswith("(") and formula.endswith(" + 1)")


def part_formula(part: str, column: str, otherwise: str | None = None) -> str:
    return f"({part} {column.strip()}{'' if otherwise is None else f', or {otherwise}'})"


def with_formulas(table: Table, wanted: Sequence[str]) -> Table:
    """With each wanted column that it lacks, and whose name is a formula of its own columns."""
    bracketed = (x for x in wanted if x.startswith("(") and x.endswith(")") and table.named)
    lacking = (x for x in bracketed if x not in table.cells and not find_columns(table, [x])[0])
    made = {name: cells for name in lacking if (cells := cells_of(name, table)) is not None}
    return with_columns(table, made) if made else table


def with_columns(table: Table, columns: Mapping[str, Cells]) -> Table:
    """Each takes the place of any with its name."""
    cells = table.cells | dict(columns)
    return replace(table, names=tuple(cells), columns=tuple(cells.values()), frame=None)


def cells_of(formula: str, table: Table) -> Cells | None:
    """None where it is no formula, or the table lacks its columns."""
    if (part := _PART.fullmatch(formula[1:-1])) and (name := find_columns(table, [part[2]])[0]):
        with table.reading(name) as cells:
            return extracted(part[1], cells, part[3])
    test = _AGAINST_ZERO.fullmatch(formula[1:-1])
    arithmetic = test[1] if test else formula[1:-1]
    terms = list(dict.fromkeys(_columns_in(arithmetic)))
    if not _parsed(arithmetic) or not terms or not all(find_columns(table, terms)):
        return None

    def numbers_of(name: str) -> Floats:
        with table.reading(str(find_columns(table, [name])[0])) as cells:
            return as_numbers(cells)

    values = worked_out(formula, numbers_of)
    return TypedCells(np.where(np.isinf(values), np.nan, values))
