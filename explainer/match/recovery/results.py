"""What a search is given, and the two ways in which it can end."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite
from typing import Literal

from explainer.match.outcomes import OutcomeCoding
from explainer.match.raw_table import RawTable
from explainer.match.recovery.layouts import plain_layouts
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.row_sets import RowSet, row_sets
from explainer.match.recovery.splits import Split
from explainer.match.stated import Known
from explainer.model.schema import Floats, Ints, Schema
from explainer.read.models.preparation import Recoding
from explainer.read.models.sklearn.checksums import Checksums

SURELY_THE_TABLE = 7.0  # as a log of odds, after allowing for all the splits that were tried


@dataclass(frozen=True, eq=False)
class Puzzle:
    schema: Schema  # of the model's own inputs
    checksums: Checksums
    predict: Callable[[Sequence[Floats]], Floats]
    table: RawTable
    named: Sequence[Ingredient | None]  # what each input's name says of it
    known: Known
    outcomes: Sequence[OutcomeCoding]
    is_brief: bool = False  # one of several guesses at the table: try only the commonest splits
    # All that some inputs may have been made from, where that is not what `named` says.
    candidates: Mapping[int, Sequence[Ingredient]] = field(default_factory=dict)
    scaler_rows: tuple[RowSet, Split] | None = None  # those that a saved scaler was fitted on

    @cached_property
    def named_columns(self) -> tuple[str, ...]:
        """In the model's order."""
        return tuple(dict.fromkeys(each.column for each in self.named if each))

    def row_sets(self) -> Iterator[RowSet]:
        """The usual ones, led by any other that a saved scaler has proved."""
        own = self.scaler_rows[0] if self.scaler_rows else None
        if own and (own.outliers_dropped or own.shuffle_seed is not None):
            yield own
        yield from row_sets(self.table, self.named_columns, len(self.schema.classes))

    def put_forward(self, index: int) -> list[Ingredient]:
        """What is thought to have made an input; nothing where it could be any column."""
        named = self.named[index]
        return list(self.candidates.get(index, [named] if named else []))

    def column_of(self, index: int) -> str | None:
        """The table's column for an input: by its name, or else by its position."""
        if named := self.named[index]:
            return named.column
        is_by_position = not any(self.named) and len(self.named) == len(self.table.columns)
        return list(self.table.columns)[index] if is_by_position else None

    @cached_property
    def cuts(self) -> Mapping[int, set[float]]:
        """The numbers at which the model's trees divide each input."""
        found: dict[int, set[float]] = defaultdict(set)
        for number in range(self.checksums.tree_count):
            for answer in filter(None, self.checksums.tree(number).tree.conditions):
                found[answer.column].update(filter(isfinite, answer.edges))
        return found

    @cached_property
    def layouts(self) -> list[list[Ingredient]]:
        return plain_layouts(self.table, len(self.named))


@dataclass(frozen=True)
class Resampling:
    """The rows of one class were left as they were, and the others made more or fewer."""

    kind: Literal["oversampled", "undersampled", "oversampled_first"]  # the last: before the split
    untouched: int


@dataclass(frozen=True, eq=False)
class Recovered:
    recodings: tuple[Recoding | None, ...]
    shown: frozenset[int]  # the inputs of which the model's numbers say something
    outcome: OutcomeCoding
    row_set: RowSet
    split: Split | None = None
    training: Ints | None = None  # the table's real rows that were learned from
    resampling: Resampling | None = None
    is_unique: bool = True  # False where a rival agreed on every row, and the usual way was taken
    holds_training: bool = True  # False where fresh rows of the same kind would have passed too
    has_rival_rows: bool = False  # the counts do not show which rows were dropped
    checks_outcomes: bool = True  # False where other outcomes would have
    is_scalers_table: bool = False  # a scaler before the model was fitted on just these rows
    suspect: str | None = None  # a column that agrees nearly, but less than it should

    @property
    def is_proved(self) -> bool:
        return self.split is not None and not self.suspect


@dataclass(frozen=True)
class Impasse:
    """With rivals, several preparations pass. With none, the nearest one failed at `input`."""

    input: int | None = None
    rivals: tuple[Recoding, ...] = ()
    evidence: float = 0.0  # that these are the model's own rows all the same, as a log of odds
    is_about_outcome: bool = False
    suspect: str | None = None  # where a table that could be the model's own fails to be
    open_codes: Mapping[str, Sequence[Recoding]] = field(default_factory=dict)  # those that pass


def fits_a_split(found: Recovered | Impasse) -> bool:
    """Whether some usual preparation does, even if several do."""
    if isinstance(found, Recovered):
        return found.is_proved
    return bool(found.rivals) and found.evidence >= SURELY_THE_TABLE
