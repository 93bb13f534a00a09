"""The ways in which a table's outcome may have become the model's."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import TYPE_CHECKING, Literal

import numpy as np

from explainer.model.schema import Floats, Label, Schema

if TYPE_CHECKING:
    from explainer.match.raw_table import RawColumn
    from explainer.read.tables.cells import Cells


MOST_CLASSES_PERMUTED = 3
MOST_LABELS_MERGED = 30


@dataclass(frozen=True)
class OutcomeCoding:
    """With no labels and no curve, the table holds the model's own outcomes."""

    labels: tuple[Label, ...] = ()
    positions: tuple[int, ...] = ()  # of each label, among the classes; or the number it became
    curve: Literal["log", "log1p"] | None = None
    keeps_classes: bool = False  # the labels are only names for them
    scale: tuple[float, float] | None = None  # the centre and spread by which an amount was scaled

    def encoded(self, cells: "Cells", schema: Schema) -> Floats:
        """As in `Rows.outcome`. A number stays in the table's units."""
        from explainer.read.tables.values import as_codes, as_numbers

        if not self.labels and schema.is_regression:
            return as_numbers(cells)
        if not self.labels:
            return as_codes(cells, schema.classes, loosely=True)
        places = as_codes(cells, self.labels, loosely=True)
        lookup = np.array([*self.positions, len(schema.classes) or np.nan, np.nan])
        return lookup[np.nan_to_num(places, nan=-1).astype(np.intp)]

    def as_learned(self, column: "RawColumn", schema: Schema) -> Floats:
        values = np.concatenate([self.encoded(part, schema) for part in column.parts])
        if self.scale is not None:
            return (values - self.scale[0]) / self.scale[1]
        return values if self.curve is None else getattr(np, self.curve)(values)

    def names(self, schema: Schema, target: str) -> tuple[Label, ...]:
        """The model's classes, in the table's words."""
        if not self.labels or self.keeps_classes or schema.is_regression:
            return schema.classes
        groups: list[list[Label]] = [[] for _ in schema.classes]
        for label, position in zip(self.labels, self.positions, strict=True):
            groups[position].append(label)
        if all(len(group) <= 1 for group in groups):
            return tuple(g[0] if g else own for g, own in zip(groups, schema.classes, strict=True))
        return tuple(_merged_name(group, self.labels, target) for group in groups)


def _merged_name(group: list[Label], labels: tuple[Label, ...], target: str) -> str:
    are_numbers = not any(isinstance(label, str) for label in labels)
    if len(group) == 1:
        return f"{target} = {group[0]}" if are_numbers else str(group[0])
    if are_numbers and tuple(group) == labels[: len(group)]:
        return f"{target} ≤ {group[-1]}"
    if are_numbers and tuple(group) == labels[-len(group) :]:
        return f"{target} ≥ {group[0]}"
    return " / ".join(map(str, group))


def coding_by_class_names(names: Mapping[str, str], schema: Schema) -> OutcomeCoding | None:
    """The model may have learned codes, where the table has the names given for them."""
    if not names or schema.is_regression:
        return None
    labels = tuple(names.get(str(label)) or label for label in schema.classes)
    return OutcomeCoding(labels, tuple(range(len(labels))), keeps_classes=True)


def fits(coding: OutcomeCoding, column: "RawColumn", schema: Schema) -> bool:
    """Whether every class occurs under this coding, and few rows have a label of none."""
    codes = coding.as_learned(column, schema)
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(schema.classes) + 1)
    # Classes 0 and 1 may stand for more numbers, but words are the table's own labels.
    most_others = 0.5 if any(isinstance(label, str) for label in schema.classes) else 0.1
    return bool(counts[:-1].all() and counts[-1] <= most_others * counts.sum())


def outcome_codings(column: "RawColumn", schema: Schema) -> list[OutcomeCoding]:
    """The plainest first."""
    from explainer.read.tables.cells import CodedCells

    if schema.is_regression:
        return _number_codings(column)
    own = [OutcomeCoding()] if fits(OutcomeCoding(), column, schema) else []
    if own and any(isinstance(label, str) for label in schema.classes):
        return own
    labels, classes = distinct_labels(column), len(schema.classes)
    if "None" in labels and len(labels) == classes + 1:  # pandas read it as a blank
        labels = tuple(label for label in labels if label != "None")
    if len(labels) == classes:
        orders = _orders(column, labels)
    else:
        orders = _merges(labels) if classes == 2 and len(labels) <= MOST_LABELS_MERGED else []
    codings = [OutcomeCoding(labels, order) for order in dict.fromkeys(orders)]
    same = OutcomeCoding().encoded(CodedCells.of(labels), schema).tolist()
    codings = [each for each in codings if not own or list(each.positions) != same]
    return own + codings + _with_gaps(labels, schema.classes)


def _with_gaps(labels: tuple[Label, ...], classes: tuple[Label, ...]) -> list[OutcomeCoding]:
    """Words were numbered by the alphabet, and then no training row had some of them."""
    numbers = [x for x in classes if type(x) is int and 0 <= x < len(labels)]
    are_words = all(isinstance(label, str) for label in labels)
    if not are_words or len(numbers) < len(classes) or np.ptp(numbers) < len(numbers):
        return []
    return [OutcomeCoding(tuple(labels[x] for x in numbers), tuple(range(len(numbers))))]


def codings_of_fewer_labels(column: "RawColumn", schema: Schema) -> list[OutcomeCoding]:
    """Where the rows of one label were dropped, and the other two were numbered."""
    if len(schema.classes) != 2 or isinstance(schema.classes[0], str) or not column.has_few_levels:
        return []
    labels = distinct_labels(column)
    pairs = permutations(labels, 2) if len(labels) == 3 else ()
    return [OutcomeCoding(pair, (0, 1)) for pair in pairs if pair != schema.classes]


def distinct_labels(column: "RawColumn") -> tuple[Label, ...]:
    labels = column.levels.labels
    is_blank = column.blank_levels(by_hand=False)
    kept = tuple(x for x, blank in zip(labels, is_blank, strict=False) if not blank or x == "None")
    if any(isinstance(label, bool) or label in ("True", "TRUE") for label in _top(column)):
        return tuple(bool(label) for label in kept) if set(kept) <= {0, 1} else kept
    return kept


def _top(column: "RawColumn") -> list[object]:
    return list(column.parts[0].coded.labels[:3])


def _number_codings(column: "RawColumn") -> list[OutcomeCoding]:
    if column.numbers is None:
        return []
    lowest = np.fmin.reduce(column.numbers)
    codings = [OutcomeCoding()]
    if lowest > 0:
        codings.append(OutcomeCoding(curve="log"))
    if lowest >= 0:
        codings.append(OutcomeCoding(curve="log1p"))
    return codings


def codings_as_numbers(column: "RawColumn") -> list[OutcomeCoding]:
    """Labels that were numbered from 0 or 1, for a model that then took them for amounts."""
    if column.numbers is not None or not column.has_few_levels:
        return []
    labels = distinct_labels(column)
    orders = dict.fromkeys(_orders(column, labels)) if len(labels) > 1 else ()
    return [
        OutcomeCoding(labels, tuple(first + place for place in order))
        for first in (0, 1)
        for order in orders
    ]


def _orders(column: "RawColumn", labels: tuple[Label, ...]) -> list[tuple[int, ...]]:
    if len(labels) <= MOST_CLASSES_PERMUTED:
        return list(permutations(range(len(labels))))
    levels = column.levels
    firsts = [int(np.argmax(levels.of_rows == levels.labels.index(label))) for label in labels]
    return [tuple(range(len(labels))), tuple(np.argsort(np.argsort(firsts)).tolist())]


def _merges(labels: tuple[Label, ...]) -> list[tuple[int, ...]]:
    """Two classes from more labels: the numbers from some point up, or one against the rest."""
    places = range(len(labels))
    if any(isinstance(label, str) for label in labels):
        ones = [tuple(int(place == chosen) for place in places) for chosen in places]
    else:
        ones = [tuple(int(place >= first) for place in places) for first in places[1:]]
    return ones + [tuple(1 - one for one in order) for order in ones]


def coding_by_answers(column: "RawColumn", answers: Floats, classes: int) -> OutcomeCoding | None:
    """Pairs labels with classes by the model's own answers, the commonest pair first."""
    labels = distinct_labels(column)
    if len(labels) != classes:
        return None
    places = OutcomeCoding(labels, tuple(range(classes))).as_learned(column, Schema((), labels))
    known = (places < classes) & ~np.isnan(answers)
    cells = (places[known] * classes + answers[known]).astype(np.intp)
    together = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
    positions = [0] * classes
    for _ in labels:
        label, position = divmod(int(together.argmax()), classes)
        positions[label] = position
        together[label, :] = together[:, position] = -1
    return OutcomeCoding(labels, tuple(positions))
