"""A model that is not one tree, so a stand-in tree supplies its groups and rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from explainer.model.equation import Equation
from explainer.model.evidence import Model
from explainer.model.schema import Floats, Schema
from explainer.model.scoring import Decision, Scorer
from explainer.model.tree import Tree

if TYPE_CHECKING:
    from explainer.model.ensemble import Ensemble
    from explainer.read.models.boosters.lightgbm_categories import CategoryLists
    from explainer.read.models.boosters.row_draws import RowDraws


OnFrame = Callable[[Any, str], Floats]  # it takes a pandas frame, and its name in errors


@dataclass(frozen=True, eq=False)
class NonTreeModel:
    """It was read, and has a `scorer`; or it is live, and is asked through `on_frame`."""

    name: str  # of its class
    schema: Schema  # kinds and categories only as far as they are known
    scorer: Scorer | None = None
    on_frame: OnFrame | None = None  # class positions or numbers, and NaN for none
    equation: Equation | None = None  # its own, or one that was saved with it
    witness: Tree | None = None  # one of its own trees, whose cuts show the units that it learned
    # Its first step is custom code that recorded no columns, so `schema` has those of a later
    # step. Where a table lacks them, give it all of the table's columns but the outcome.
    columns_guessed: bool = False
    ensemble: "Ensemble | None" = None
    kind: Literal["forest", "boosting", "linear", "other"] = "other"
    library: str = ""
    decision: Decision = field(default_factory=Decision)
    weighted: bool = False  # by class, by row or by resampling
    absent_is_blank: bool = False  # given a sparse matrix, it takes the zeros for blanks
    draws: "RowDraws | None" = None  # of a boosted model's rows, where they can be replayed
    category_lists: "CategoryLists | None" = None  # LightGBM's, which a table must bear out
    chances_on_frame: OnFrame | None = None  # (rows, classes)
    takes_categoricals: bool = False  # a live booster takes text only as pandas categories
    # The categories that a live model's encoders know, by a column's name or else its position.
    learned: Mapping[str | int, tuple[Any, ...]] = field(default_factory=dict)

    @property
    def on_rows(self) -> Callable[[Sequence[Floats]], Floats] | None:
        """Class positions or numbers for rows encoded for `schema`, and NaN for none."""
        scorer = self.scorer
        return None if scorer is None else lambda values: self.verdicts(scorer.outputs(values))

    @property
    def has_chances(self) -> bool:
        return bool(self.schema.classes and (self.scorer is not None or self.chances_on_frame))

    def verdicts(self, outputs: Floats) -> Floats:
        return outputs[:, 0] if self.schema.is_regression else self.decision.verdicts(outputs)


def schema_of(model: Model | NonTreeModel) -> Schema:
    return model.tree.schema if isinstance(model, Model) else model.schema


def witness_of(model: Model | NonTreeModel) -> Tree | None:
    """The model's one tree, or the first of its many."""
    return model.tree if isinstance(model, Model) else model.witness
