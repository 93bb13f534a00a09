"""What matching a table to a model established, and what it left in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from explainer.model.schema import Label

if TYPE_CHECKING:
    from explainer.model.column_changes import FeedFault


Certainty = Literal["proved", "consistent", "stated", "unverified"]
DoubtKind = Literal[
    "rows_differ", "not_real_units", "test_unverified", "unknown_labels", "broken_feed"
]


@dataclass(frozen=True)
class PreparationStep:
    kind: str  # names its sentence in the catalogue
    columns: tuple[str, ...] = ()
    values: tuple[Label, ...] = ()
    count: int = 0


@dataclass(frozen=True)
class PreparationRecord:
    certainty: Certainty
    steps: tuple[PreparationStep, ...]
    training_rows: int | None = None
    test_rows: int | None = None
    outcomes: tuple[tuple[Label, Label], ...] = ()  # each class as the model has it, and as shown
    as_config: Mapping[str, Any] = field(default_factory=dict)  # for `explain init` to write


@dataclass(frozen=True)
class Doubt:
    """Something that page one must say about the rows or the units."""

    kind: DoubtKind
    columns: tuple[str, ...] = ()
    is_about_test: bool = False
    share: float = 0.0
    variant: Literal["", "_codes", "_balanced"] = ""  # chooses among the sentences for its kind
    fault: "FeedFault | None" = None
