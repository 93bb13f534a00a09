"""The outcomes in several nodes at once: summarised for the tree, and scaled for the search."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explainer.fit.cart.impurity import impurities
from explainer.fit.cart.runs import Array, Runs
from explainer.model.schema import Bools, Floats, Ints

Labels = NDArray[np.unsignedinteger[Any]]


class Summary(NamedTuple):
    """What a `Tree` holds of each node."""

    predictions: Floats
    shares: Floats
    sizes: Ints
    weights: Floats
    impurities: Floats


@dataclass(frozen=True)
class Cases:
    """Cases in one run per node."""

    criterion: str
    classes: int  # 2 for regression
    runs: Runs
    labels: Labels  # the class; for regression, 1 where the outcome is above the node's mean
    weights: Floats | None  # None where all are 1
    residuals: Floats | None  # for regression: the weight times the distance from the mean
    counts: Floats | None = None  # the rows that each case stands for; None where all are 1

    def take(self, runs: Runs, which: slice | Bools | Ints) -> "Cases":
        def part(values: Array | None) -> Array | None:
            return None if values is None else values[which]  # type: ignore[return-value]

        amounts = part(self.weights), part(self.residuals), part(self.counts)
        return Cases(self.criterion, self.classes, runs, self.labels[which], *amounts)

    def of_nodes(self, nodes: slice) -> tuple[slice, "Cases"]:
        """Where some neighbouring nodes have their cases, and those cases."""
        span = slice(self.runs.starts[nodes.start], self.runs.ends[nodes.stop - 1])
        return span, self.take(Runs(self.runs.sizes[nodes]), span)

    @property
    def are_plain(self) -> bool:
        """Whether counting the classes says all."""
        return self.weights is None and self.residuals is None

    @staticmethod
    def joined(runs: Runs, parts: Sequence["Cases"]) -> "Cases":
        def join(arrays: Iterable[Floats | None]) -> Floats:
            pairs = zip(parts, arrays, strict=True)
            return np.concatenate([np.ones(len(p.labels)) if a is None else a for p, a in pairs])

        first = parts[0]
        labels = np.concatenate([part.labels for part in parts])
        residuals = None if first.residuals is None else join(part.residuals for part in parts)
        weights, counts = join(p.weights for p in parts), join(p.counts for p in parts)
        return Cases(first.criterion, first.classes, runs, labels, weights, residuals, counts)

    def tally(self, cells: Ints, size: int) -> "CaseTotals":
        """Totals in `size` cells, given the cell of each case."""
        sums = sums_by_cell(cells, self._addends, size)
        weights = np.ascontiguousarray(sums.real, dtype=np.float64)
        counts = weights if self.weights is None else sums_by_cell(cells, 1, size) * 1.0
        return CaseTotals(counts, weights, weights if self.residuals is None else sums.imag)

    @cached_property
    def _addends(self) -> Any:
        """As complex numbers, weights and residuals take one pass."""
        weights = 1 if self.weights is None else self.weights
        if self.residuals is None:
            return weights
        both = np.empty(len(self.residuals), dtype=np.complex128)
        both.real, both.imag = weights, self.residuals
        return both


def sums_by_cell(cells: Ints, addends: Any, size: int) -> NDArray[Any]:
    """Faster than `bincount`, most of all with integers, and it takes complex numbers."""
    sums = np.zeros(size, dtype=np.result_type(addends))
    np.add.at(sums, cells, addends)
    return sums


class CaseTotals(NamedTuple):
    counts: Floats
    weights: Floats
    amounts: Floats  # what gains are made of: residuals for regression, otherwise the weights

    @staticmethod
    def plain(counts: Floats) -> "CaseTotals":
        return CaseTotals(counts, counts, counts)


class Level(NamedTuple):
    summary: Summary
    cases: Cases
    is_mixed: Bools  # the node holds more than one outcome
    units: Floats  # what a gain of 1 among the node's scaled cases is really worth


def class_level(
    criterion: str, classes: int, runs: Runs, labels: Labels, weights: Floats | None
) -> Level:
    totals, scaled = _scale_weights(runs, weights)
    cells = (runs.numbered(classes) + labels).astype(np.intp)
    by_class = sums_by_cell(cells, 1 if weights is None else weights, len(runs) * classes)
    by_class = by_class.reshape(-1, classes)
    shares = by_class / by_class.sum(axis=1, keepdims=True)
    verdicts = shares.argmax(axis=1).astype(np.float64)
    summary = Summary(verdicts, shares, runs.sizes, totals, impurities(criterion, shares))
    cases = Cases(criterion, classes, runs, labels, scaled, None)
    return Level(summary, cases, (by_class > 0).sum(axis=1) > 1, totals / runs.sizes)


def number_level(criterion: str, runs: Runs, outcome: Floats, weights: Floats | None) -> Level:
    """Works from each node's lowest outcome, so a huge offset or a far outlier costs no digits."""
    totals, scaled = _scale_weights(runs, weights)
    lowest = runs.reduce(np.minimum, outcome)
    spans = runs.reduce(np.maximum, outcome) - lowest
    distances = outcome - runs.spread(lowest)
    means = runs.sums(distances if scaled is None else distances * scaled) / runs.sizes
    distances -= runs.spread(means)
    distances /= runs.spread(np.where(spans > 0, spans, 1.0))
    residuals = distances if scaled is None else distances * scaled
    variances = runs.sums(residuals * distances) / runs.sizes * spans**2
    summary = Summary(lowest + means, np.empty((len(runs), 0)), runs.sizes, totals, variances)
    cases = Cases(criterion, 2, runs, (residuals > 0).view(np.uint8), scaled, residuals)
    return Level(summary, cases, spans > 0, totals / runs.sizes * spans**2)


def _scale_weights(runs: Runs, weights: Floats | None) -> tuple[Floats, Floats | None]:
    """Each node's total weight, and the weights scaled to average 1 in every node."""
    if weights is None:
        return runs.sizes.astype(np.float64), None
    totals = runs.sums(weights)
    return totals, weights / runs.spread(totals / runs.sizes)
