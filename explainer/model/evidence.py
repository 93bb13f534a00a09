"""Everything that is measured from rows. It holds aggregates only, so it can be saved and sent."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from explainer.model.conditions import Condition, Moves
from explainer.model.equation import Equation
from explainer.model.match_record import Doubt, PreparationRecord
from explainer.model.schema import Floats, Ints, Label, Schema
from explainer.model.tree import Tree

if TYPE_CHECKING:
    from explainer.model.decision_records import Breakdown, Comparison
    from explainer.model.subject import Subject


MOST_COLUMNS_SHOWN = 8
MOST_ROWS_TO_FETCH = 10_000_000  # nobody is advised to read a larger table whole

LeftOut = Literal["identifier", "free_text", "constant", "ignored"]


@dataclass(frozen=True, eq=False)
class Tally:
    """Real, unweighted outcomes of the rows in each of some cells."""

    cases: Ints  # (cells,)
    totals: Floats  # (cells, classes) counts; for regression (cells, 2): sum, squared deviations
    # A saved tree withholds a regression's totals of a few rows. They are then NaN.


@dataclass(frozen=True)
class Contest:
    """The tree against another model, on the rows for which both have an answer.

    A score is the share of right verdicts, or for regression the mean absolute error.
    """

    cases: int
    tree: float
    other: float
    agreement: float  # the share of equal verdicts, or the mean absolute gap between the two
    margin: float  # 95% margin of the difference between the two scores
    is_matched: bool = False  # the other was made to flag as many cases as the first


@dataclass(frozen=True, eq=False)
class Answers:
    """How a model's answers fared, on the rows for which it has one."""

    cases: int
    error: float  # wrong verdicts, or the sum of absolute errors
    baseline_error: float
    margin: float
    correlation: float = 0.0  # of its numbers with the real ones
    by_verdict: Tally | None = None  # the real outcomes, in a cell for each of its verdicts
    stand_in: Tally | None = None  # the stand-in's verdicts, in the same cells
    # For each class, bands of rows from the likeliest down, with the count of that class alone.
    rankings: tuple[Tally, ...] = ()
    by_line: tuple[Tally, ...] = ()  # likewise, by how many of `LINES` the chance reaches


@dataclass(frozen=True, eq=False)
class Sample:
    """What happened in one set of rows."""

    source: str | None  # the file's name, without its folder
    groups: Tally  # a cell per leaf
    errors: Floats  # per leaf: wrong verdicts, or the sum of absolute errors
    baseline_error: float  # the same in all, for always giving `baseline`
    margin: float  # 95% margin of the difference per case between those two
    baseline: float = 0.0  # the guess to beat: the commonest class's position, or the median
    no_outcome: int = 0  # rows left out for a blank outcome
    no_answer: int = 0  # rows left out because the model refuses them
    # Only where a saved tree has joined small groups: the rows that it had to leave out.
    kept_back: int | None = None
    equation: Contest | None = None
    original: Contest | None = None  # against the model that a stand-in imitates
    answers: Answers | None = None  # of that model
    # The model itself against the equation, like for like, where `equation` is not that already.
    fair_contest: Contest | None = None

    @property
    def cases(self) -> int:
        return int(self.groups.cases.sum())

    @property
    def rows(self) -> int:
        """With those that were left out."""
        return self.cases + self.no_outcome + self.no_answer


@dataclass(frozen=True, eq=False)
class Profile:
    """The outcome in bands along one column."""

    bands: tuple[Condition, ...]
    outcomes: Tally
    tested: Tally | None = None  # the test in the same bands: only for a stand-in, and never saved


@dataclass(frozen=True)
class Effect:
    """What the equation gives a typical case when one column takes a realistic step."""

    column: int  # in the equation's schema
    start: float  # encoded values
    end: float
    before: tuple[float, ...]  # the chance of each class, or the one predicted number
    after: tuple[float, ...]
    along: tuple[int, ...] = ()  # columns that go with it so closely that they were moved too


class Sampling(NamedTuple):
    """A table that was too large to read whole."""

    role: Literal["data", "test", "now"]
    source: str | None
    rows: int
    sampled: int | None  # None for a saved tree, which does not keep it
    grew_the_tree: bool = False


@dataclass(frozen=True, eq=False)
class Evidence:
    data: Sample | None = None  # rows that are never called new
    test: Sample | None = None  # rows that the model never saw
    data_is_training: bool = False  # `data` is known to be what the tree learned from
    test_was_seen: bool = False  # rows given as a test were training rows, and count as `data`
    held_out: bool = False  # the test rows were set aside by us
    profiles: tuple[Profile, ...] = ()
    quartiles: dict[int, tuple[float, float]] = field(default_factory=dict)  # by shown node
    whole_test: Sample | None = None  # with the totals of small groups, if `test` leaves them out
    shuffled: dict[int, float] = field(default_factory=dict)  # by column: the rise in test error
    first_question_kept: float | None = None  # the share of resamples that begin with it
    identifiers: tuple[int, ...] = ()  # columns that the tree asks about
    leaks: tuple[int, ...] = ()
    left_out: dict[str, LeftOut] = field(default_factory=dict)  # columns not offered to our tree
    effects: tuple[Effect, ...] = ()
    rare: dict[str, tuple[Label | None, ...]] = field(default_factory=dict)  # categories, by column
    subject: "Subject | None" = None  # where the tree stands in for another model
    preparation: PreparationRecord | None = None
    doubts: tuple[Doubt, ...] = ()
    breakdowns: "tuple[Breakdown, ...]" = ()
    comparison: "Comparison | None" = None
    samplings: tuple[Sampling, ...] = ()
    as_met: Schema | None = None  # with only the blanks and unseen categories that the rows have
    rounder_edges: Moves = field(default_factory=dict)  # that leave every row on its side

    def importance(self, tree: Tree) -> Floats:
        """Each column's share in the model itself, be that the tree or what it stands in for."""
        return self.subject.importance if self.subject else tree.importance

    def ranked_columns(self, tree: Tree) -> list[int]:
        """The columns that the model leans on, the most important first."""
        if self.subject is None:
            return tree.ranked_columns
        shares = self.subject.importance.tolist()
        return sorted((c for c, share in enumerate(shares) if share > 0), key=lambda c: -shares[c])


@dataclass(frozen=True, eq=False)
class Model:
    """A tree with whatever came with it. This is what `explain fit` saves."""

    tree: Tree
    equation: Equation | None = None
    evidence: Evidence | None = None
