"""The one tree. Imported, grown and stand-in trees all become it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Literal

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.routing import Fork, Router
from explainer.model.schema import Floats, Ints, Schema

NO_ANSWER = -1  # where a row is routed when the model would refuse it


@dataclass(frozen=True)
class Origin:
    """How the tree was made, as far as that changes what may be said of it."""

    library: str  # with its version where known: "scikit-learn 1.9.1", "Explainer"
    criterion: str  # "gini", "entropy", "squared_error", "absolute_error", "poisson", ...
    statistic: Literal["mean", "median", "other"] = "mean"  # what a regression leaf predicts
    weighted: bool = False  # by class or by row
    resampled: bool = False  # grown on made-up or dropped rows, so sizes are not real counts
    adjusted: bool = False  # values were clipped or transformed, so they are not observed ones
    cross_fitted: bool = False  # the training rows do not fall today where they were counted
    threshold: float | None = None  # the chance of `threshold_class` at which it is the verdict
    threshold_class: int = 1
    grown_here: bool = False  # by our own CART
    random_cuts: bool = False  # cuts were drawn at random, not chosen as the best
    stands_in_for: str | None = None  # the class name of the model that this tree imitates
    looks_evened_out: bool = False  # its classes are as even as a sampler leaves them

    @property
    def has_real_sizes(self) -> bool:
        """Whether the sizes of its nodes count the real rows that fall there."""
        return not (self.resampled or self.cross_fitted or self.looks_evened_out)


@dataclass(frozen=True, eq=False)
class Tree:
    """Flat arrays with one entry per node, in preorder: the root first, each branch unbroken.

    The conditions of a node's children are all on one column, and share out between them every
    value for which the model has an answer.
    """

    schema: Schema
    origin: Origin
    parents: Ints  # -1 at the root
    conditions: Sequence[Condition | None]  # what sends a case here, exactly; None at the root
    predictions: Floats  # the verdict's position in `classes`, or the number in the user's units
    shares: Floats  # (nodes, classes): the model's own probabilities; (nodes, 0) for regression
    sizes: Ints  # rows that the learner saw
    weights: Floats  # their total weight
    impurities: Floats  # by `origin.criterion`, as the learner measured it
    # For each (column, edge), the lowest and highest numbers that the model's float32 arithmetic
    # cannot tell from that cut. An edge with no entry is printed as it is.
    slack: Mapping[tuple[int, float], tuple[float, float]] = field(default_factory=dict)
    # The leaves by the model's own steps, which compute in the types that they are given.
    own_route: Callable[[Sequence[Floats]], Ints] | None = None

    def __post_init__(self) -> None:
        # Trees made from this one share its arrays, so none of them may write to one.
        for array in (self.parents, self.predictions, self.shares, self.sizes):
            array.flags.writeable = False
        self.weights.flags.writeable = self.impurities.flags.writeable = False

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in range(len(self))]
        for node, parent in enumerate(self.parents[1:].tolist(), start=1):
            children[parent].append(node)
        return children

    @cached_property
    def leaves(self) -> Ints:
        """The leaves from first to last. Group `n` is `leaves[n - 1]`."""
        return np.flatnonzero(np.bincount(self.parents[1:], minlength=len(self)) == 0)

    @cached_property
    def asks(self) -> Ints:
        """The column that each node asks about; -1 at a leaf."""
        columns = np.full(len(self), -1, dtype=np.intp)
        columns[self.parents[1:]] = [c.column for c in self.conditions if c is not None]
        return columns

    @cached_property
    def asked(self) -> frozenset[int]:
        """The columns that some node asks about."""
        return frozenset(self.asks.tolist()) - {-1}

    @cached_property
    def gains(self) -> Floats:
        """How much weighted impurity each node's question removes; 0 at a leaf."""
        mass = self.weights * self.impurities
        left = np.bincount(self.parents[1:], weights=mass[1:], minlength=len(self))
        return np.where(self.asks >= 0, mass - left, 0.0)

    @cached_property
    def importance(self) -> Floats:
        """Each original column's share of all the impurity removed."""
        asked = self.asks >= 0
        count = len(self.schema.columns)
        totals = np.bincount(self.asks[asked], self.gains[asked], minlength=count).clip(min=0.0)
        return np.asarray(totals / (totals.sum() or 1.0), dtype=np.float64)

    @property
    def ranked_columns(self) -> list[int]:
        """The columns that the tree asks about, the most important first."""
        return [c for c in np.argsort(-self.importance, kind="stable").tolist() if c in self.asked]

    def largest_questions(self, count: int) -> list[int]:
        """The nodes that divide the most rows. Parents come before their children."""
        nodes = np.flatnonzero(self.asks >= 0)
        largest: list[int] = nodes[np.argsort(-self.sizes[nodes], kind="stable")[:count]].tolist()
        return largest

    def leaf_positions(self, node: int) -> range:
        """Where the leaves of a node's branch are among `leaves`."""
        return range(*np.searchsorted(self.leaves, [node, self.ends[node]]))

    def leaves_under(self, node: int) -> tuple[int, ...]:
        if (known := self._leaves_under.get(node)) is None:
            known = self._leaves_under[node] = tuple(
                self.leaves[self.leaf_positions(node)].tolist()
            )
        return known

    @cached_property
    def _leaves_under(self) -> dict[int, tuple[int, ...]]:
        """Remembered, since the search for segments asks for each thousands of times."""
        return {}

    def answer(self, node: int) -> Condition:
        """The condition on the branch into a node other than the root."""
        condition = self.conditions[node]
        assert condition is not None
        return condition

    def narrowed_answer(self, node: int) -> Condition:
        """The same, less what earlier questions on that column have ruled out."""
        column = self.answer(node).column
        return next(condition for condition in self.path(node) if condition.column == column)

    def route(self, values: Sequence[Floats] | Floats) -> Ints:
        """The leaf of each row, or NO_ANSWER where a question on its way has none."""
        if len(self) == 1:
            return np.zeros(len(values[0]), dtype=np.intp)
        if isinstance(values, np.ndarray):  # (columns, rows), which is read where it lies
            ends = self._router_in_place.ends_of(values)
        else:
            ends = self._router.ends_of([values[column] for column in sorted(self.asked)])
        ends[ends == len(self)] = NO_ANSWER
        for refused in self.out_of_domain:
            ends[refused.passes(values[refused.column])] = NO_ANSWER
        return ends

    @cached_property
    def out_of_domain(self) -> list[Condition]:
        """In the columns that it asks about: the numbers for which the model raises an error."""
        found = (Condition.out_of_domain(i, self.schema.columns[i]) for i in sorted(self.asked))
        return [each for each in found if each.edges]

    @cached_property
    def _router(self) -> Router:
        """Over the columns that it asks about. Rows with no answer end one past the last node."""
        nodes = np.arange(len(self) + 1)
        asks = np.searchsorted(sorted(self.asked), np.append(self.asks, -1))
        unasked = Router(asks, np.zeros(len(nodes)), np.repeat(nodes[:, None], 3, axis=1))
        return unasked.with_forks([self._fork(n) for n in np.flatnonzero(self.asks >= 0).tolist()])

    @cached_property
    def _router_in_place(self) -> Router:
        """Over all the columns."""
        return replace(self._router, asks=np.array(sorted(self.asked))[self._router.asks])

    def _fork(self, node: int) -> Fork:
        answers = [(self.answer(child), child) for child in self.children[node]]
        refused, end = len(self), -inf
        edges: list[float] = []
        targets: list[int] = []
        for (low, high), child in sorted((s, child) for a, child in answers for s in a.spans):
            if low > end:
                edges.append(low)
                targets.append(refused)
            edges.append(high)
            targets.append(child)
            end = high
        if end == inf:
            edges.pop()
        else:
            targets.append(refused)
        blank = next((child for answer, child in answers if answer.blank), refused)
        return Fork(node, edges, targets, blank)

    def paths(self) -> Iterator[tuple[int, tuple[Condition, ...]]]:
        """Each leaf in order, with the conditions on its way merged into one per column."""
        pending: list[tuple[int, dict[int, Condition]]] = [(0, {})]
        while pending:
            node, merged = pending.pop()
            if not self.children[node]:
                yield node, tuple(merged.values())
            for child in reversed(self.children[node]):
                pending.append((child, narrowed(merged, self.answer(child))))

    def path(self, node: int) -> tuple[Condition, ...]:
        """The merged conditions on the way to any one node."""
        merged: dict[int, Condition] = {}
        for step in self.lineage(node)[1:]:
            merged = narrowed(merged, self.answer(step))
        return tuple(merged.values())

    def lineage(self, node: int) -> list[int]:
        """The nodes from the root down to this one."""
        nodes = [node]
        while nodes[-1]:
            nodes.append(int(self.parents[nodes[-1]]))
        return nodes[::-1]

    @cached_property
    def ends(self) -> Ints:
        """One past the last node of each branch: the branch of `n` is `range(n, ends[n])`."""
        ends = list(range(1, len(self) + 1))
        for node in reversed(range(len(self))):
            if children := self.children[node]:
                ends[node] = ends[children[-1]]
        return np.array(ends, dtype=np.intp)


def narrowed(merged: dict[int, Condition], condition: Condition) -> dict[int, Condition]:
    earlier = merged.get(condition.column)
    return {**merged, condition.column: condition if earlier is None else earlier & condition}


def preorder(children: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """For nodes numbered in any way from root 0: their order in a `Tree`, and its `parents`."""
    order: list[int] = []
    parents: list[int] = []
    pending = [(0, -1)]
    while pending:
        node, parent = pending.pop()
        pending.extend((child, len(order)) for child in reversed(children[node]))
        order.append(node)
        parents.append(parent)
    return np.array(order, dtype=np.intp), np.array(parents, dtype=np.intp)
