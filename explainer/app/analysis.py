"""A finished analysis, as `Report` and `Explanation` hold it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from explainer.match.outcomes import OutcomeCoding
from explainer.model.equation import Equation
from explainer.model.evidence import Model
from explainer.model.tree import Tree
from explainer.read.models.non_tree import NonTreeModel

if TYPE_CHECKING:
    from explainer.model.baseline import Baseline
    from explainer.model.combinations import Combinations
    from explainer.model.usual import Usual


class Original(NamedTuple):
    """The model that a stand-in imitates. Its schema has the table's names."""

    model: NonTreeModel
    ranked: tuple[int, ...]  # the columns that may move it, the most important first
    usual: "Usual | None"  # None where there were no rows, and so there is no real stand-in


@dataclass(frozen=True, eq=False)
class Analysis:
    model: Model  # exact, and ready to be saved
    printed: Tree
    equation: Equation | None  # as printed
    original: Original | None = None  # the model that a stand-in imitates
    model_file: str | None = None
    table_names: tuple[str, ...] = ()
    combinations: "Combinations | None" = None  # of the values in the rows
    baseline: "Baseline | None" = None  # what the rows were like, for checking later ones
    coding: OutcomeCoding | None = None  # of the table's outcomes, which later rows will share
    row_noun: str | None = None  # in English: what one row is, where the table's key says
    day_numbers: tuple[str, ...] = ()  # columns that may be dates, but were learned as numbers

    @property
    def has_groups(self) -> bool:
        """False where the tree is only a placeholder, which must not pass for the model."""
        return self.original is None or self.original.usual is not None
