"""Inputs whose own labels show that they were cut from a text or a date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explainer.match.extracts import DATE_PARTS, TITLES, WORDS
from explainer.match.guesses.parts import ColumnPart
from explainer.match.raw_table import RawColumn
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.results import Puzzle
from explainer.model.schema import Kind

LEAST_SHARE = 0.5  # of a part's labels that the model must know


class LabelSource(NamedTuple):
    """A column that has every label of one encoded input, or of one set of dummies."""

    column: RawColumn
    named: dict[int, Ingredient]


def sources_by_labels(puzzle: Puzzle, parts: Sequence[ColumnPart]) -> list[list[LabelSource]]:
    """For each such input or set that has any."""
    columns = {x: x.column() for x in parts if x.kind in TITLES | WORDS | DATE_PARTS}
    found = []
    for labels, is_encoded in _label_sets(puzzle):
        having = (_having(part, column, labels) for part, column in columns.items())
        distinct = {x.levels.of_rows.tobytes(): x for x in reversed(list(filter(None, having)))}
        sources = [_source(column, labels, is_encoded) for column in distinct.values()]
        found += [sources[::-1]] if sources else []
    return found


def _label_sets(puzzle: Puzzle) -> Iterator[tuple[dict[str, int], bool]]:
    """Each label with its input, and whether the model's own steps encode them."""
    dummies: dict[str, dict[str, int]] = defaultdict(dict)
    for index, (column, named) in enumerate(zip(puzzle.schema.columns, puzzle.named, strict=True)):
        if column.kind is Kind.CATEGORY:
            labels = {str(x): index for x in column.categories if x is not None}
            own = _labels_of(puzzle.table.columns[named.column]) if named else set()
            if 2 * len(labels.keys() & own) < len(labels):
                yield labels, True
        elif named is None and "_" in column.name:
            stem, _, label = column.name.rpartition("_")
            dummies[stem][label] = index
    yield from ((labels, False) for labels in dummies.values() if len(labels) > 1)


def _labels_of(column: RawColumn) -> set[str]:
    return set(map(str, column.levels.labels))


def _having(part: ColumnPart, column: RawColumn, labels: dict[str, int]) -> RawColumn | None:
    """One label that it lacks may be the word for the cells that have no such part."""
    absent = labels.keys() - _labels_of(column)
    if len(absent) == 1 and part.kind not in DATE_PARTS:
        column = part._replace(otherwise=absent.pop()).column()
    own = _labels_of(column)
    return column if labels.keys() <= own and len(labels) >= LEAST_SHARE * len(own) else None


def _source(column: RawColumn, labels: dict[str, int], is_encoded: bool) -> LabelSource:
    levels = {str(label): level for level, label in enumerate(column.levels.labels)}
    return LabelSource(
        column,
        {j: Ingredient(column.name, None if is_encoded else levels[x]) for x, j in labels.items()},
    )
