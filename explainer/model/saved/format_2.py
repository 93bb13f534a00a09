"""Format 2: the parts that differ from format 1. Once released, nothing here may change.

An effect names the columns that moved with it, a regression's totals of a few rows are NaN, rare
categories are listed, dates keep their zone, and the two-column grid and a profile's predictions
are gone.
"""

from typing import Literal

from msgspec import Struct

from explainer.model.saved.format_1 import (
    SavedColumn,
    SavedCondition,
    SavedEffect,
    SavedEquation,
    SavedLabel,
    SavedSample,
    SavedSchema,
    SavedTally,
    SavedTree,
)


class SavedColumn2(SavedColumn):
    zone: str | int | None = None


class SavedSchema2(SavedSchema):
    columns: tuple[SavedColumn2, ...]


class SavedTree2(SavedTree):
    schema: SavedSchema2


class SavedEquation2(SavedEquation):
    schema: SavedSchema2


class SavedProfile2(Struct):
    bands: tuple[SavedCondition, ...]
    outcomes: SavedTally


class SavedEffect2(SavedEffect):
    along: tuple[int, ...] = ()


class SavedEvidence2(Struct):
    data: SavedSample | None = None
    test: SavedSample | None = None
    data_is_training: bool = False
    test_was_seen: bool = False
    held_out: bool = False
    profiles: tuple[SavedProfile2, ...] = ()
    quartiles: dict[int, tuple[float, float]] = {}
    shuffled: dict[int, float] = {}
    first_question_kept: float | None = None
    identifiers: tuple[int, ...] = ()
    leaks: tuple[int, ...] = ()
    left_out: dict[str, Literal["identifier", "free_text", "constant", "ignored"]] = {}
    effects: tuple[SavedEffect2, ...] = ()
    rare: dict[str, tuple[SavedLabel | None, ...]] = {}


class SavedModel2(Struct):
    tree: SavedTree2
    equation: SavedEquation2 | None = None
    evidence: SavedEvidence2 | None = None


CHANGED: dict[str, type[Struct]] = {
    "Column": SavedColumn2,
    "Schema": SavedSchema2,
    "Tree": SavedTree2,
    "Equation": SavedEquation2,
    "Profile": SavedProfile2,
    "Effect": SavedEffect2,
    "Evidence": SavedEvidence2,
    "Model": SavedModel2,
}
