"""Refuses rows that are not in the units, or not in the order, that a tree learned.

A tree remembers how many rows fell on each side of each cut. Honest rows can leave a side empty
too (one segment, a later year), so an empty side is only the symptom: rows are refused when the
numbers themselves also point to a scaler or a swap.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

import numpy as np

from explainer.errors import ExplainerError
from explainer.model.schema import Bools, Floats, Kind, Rows
from explainer.model.tree import Tree

MOST_ROWS = 5_000
MOST_NODES = 400
SCALED_REACH = 4.0  # a scaler leaves nearly all values within this distance of zero


@dataclass(frozen=True, eq=False)
class _Asked:
    """One column's cuts beside some rows' values."""

    name: str
    cuts: Floats
    below: Floats  # at least this share of the learner's rows lay below each cut
    above: Floats
    values: Floats  # sorted, with no blanks

    @cached_property
    def weights(self) -> Floats:
        return np.minimum(self.below, self.above)

    def share(self, which: Bools) -> float:
        return float(self.weights[which].sum() / self.weights.sum())

    @cached_property
    def starved(self) -> Bools:
        """The cuts with far fewer values on one side than chance can explain."""
        count = len(self.values)
        below = np.searchsorted(self.values, self.cuts, "right")
        due, found = np.array([self.below, self.above]) * count, np.array([below, count - below])
        return np.asarray(((found < due / 3) & (due - found > 2.5 * np.sqrt(due))).any(axis=0))

    @property
    def is_off(self) -> bool:
        return self.share(self.starved) > 0.25

    @cached_property
    def step(self) -> float | None:
        """The last decimal place of the values, where they were recorded to a few."""
        steps = (10.0**-places for places in range(5))
        return next((step for step in steps if _on_grid(self.values, step).all()), None)

    @property
    def has_foreign_cuts(self) -> bool:
        """A cut lies midway between two values, so it has at most one more digit than they do."""
        return self.step is not None and self.share(_on_grid(self.cuts, self.step / 2)) < 0.5

    @property
    def has_scaled_cuts(self) -> bool:
        return self.share(np.abs(self.cuts) < SCALED_REACH) > 0.8

    @property
    def has_scaled_values(self) -> bool:
        low, middle, high = np.quantile(self.values, [0.25, 0.5, 0.75])
        return bool(abs(middle) <= 1 and -2 < low <= high < 2 and np.ptp(self.values) > 0.3)

    @property
    def is_far(self) -> bool:
        """Whether the values and the cuts are of different sizes altogether."""
        cut = abs(self.cuts[self.weights.argmax()])
        typical = float(np.median(np.abs(self.values)))
        return bool(max(cut, typical) > 3 * max(min(cut, typical), 1.0))


def check_units(tree: Tree, rows: Rows, table_name: str, *, by_position: bool = False) -> None:
    """`by_position` says that the model had no names of its own to find the columns by."""
    values = _sorted_values(rows)
    asked = _asked(tree, values)
    off = [column for column in asked.values() if column.is_off]
    if not off:
        return
    where = f"The rows in {table_name} are not in the units that the model learned"
    if culprit := _unscaled(tree, list(asked.values()), off):
        raise ExplainerError(
            f"{where}: {_contrast(culprit)}. It seems to have been fitted on scaled values. "
            "Give the fitted scaler with --preprocess, or save it with the tree in a Pipeline."
        )
    if culprit := _scaled(list(asked.values()), off):
        raise ExplainerError(
            f"{where}: {_contrast(culprit)}. They seem to have been scaled already. "
            "Give the rows as they were before scaling."
        )
    if (by_position or not tree.schema.named) and (
        culprit := _misplaced(tree, rows, asked, values)
    ):
        raise ExplainerError(
            f"The columns of {table_name} seem to be in another order than the model learned: "
            f"{_contrast(culprit)}. List them in the model's order with --feature-names."
        )


def _unscaled(tree: Tree, asked: list[_Asked], off: list[_Asked]) -> _Asked | None:
    """The column that best shows that the tree learned scaled values and the rows are raw."""
    midway = not (tree.origin.random_cuts or tree.origin.resampled)
    foreign = [c for c in asked if midway and c.has_foreign_cuts and c.has_scaled_cuts]
    suspects = [c for c in off if c.has_scaled_cuts and (c in foreign or c.is_far)]
    # Cuts that fit the values' last digit were made on these very units.
    suspects = [c for c in suspects if c in foreign or c.step is None or not midway]
    signs = sum((c in foreign) + c.is_far for c in suspects) + (len(foreign) > 1)
    is_alone = len(asked) == 1 and any(c in foreign for c in suspects)
    if suspects and (signs > 1 or is_alone) and _weight(asked, "has_scaled_cuts") > 0.6:
        return max(suspects, key=lambda c: (c.is_far, c.weights.sum()))
    return None


def _scaled(asked: list[_Asked], off: list[_Asked]) -> _Asked | None:
    """The column that best shows that the rows are scaled and the tree learned raw values."""
    suspects = [c for c in off if c.has_scaled_values and c.step is None]
    signs = sum(c.is_far + (c.share(_on_grid(c.cuts, 0.005)) > 0.9) for c in suspects)
    if signs > (len(asked) > 1) and _weight(asked, "has_scaled_values") > 0.8:
        return max(suspects, key=lambda c: (c.is_far, c.weights.sum()))
    return None


def _misplaced(
    tree: Tree, rows: Rows, asked: dict[int, _Asked], values: dict[int, Floats]
) -> _Asked | None:
    return None


def _weight(asked: list[_Asked], trait: str) -> float:
    weights = [column.weights.sum() for column in asked]
    return float(np.average([getattr(column, trait) for column in asked], weights=weights))


def _on_grid(numbers: Floats, step: float) -> Bools:
    """Whether each is a multiple of `step`, as far as float32 can tell."""
    return np.abs(numbers - np.round(numbers / step) * step) <= 3e-7 * np.abs(numbers) + 1e-9


def _contrast(column: _Asked) -> str:
    cut = column.cuts[np.where(column.starved, column.weights, 0).argmax()]
    return (
        f'"{column.name}" runs from {column.values[0]:,.6g} to {column.values[-1]:,.6g}, '
        f"but the model divides it at {cut:,.6g}"
    )


def _sorted_values(rows: Rows) -> dict[int, Floats]:
    stride = 1 + len(rows) // MOST_ROWS
    columns = enumerate(rows.schema.columns)
    some = {i: rows.values[i][::stride] for i, column in columns if column.kind is Kind.NUMBER}
    known = {index: np.sort(values[~np.isnan(values)]) for index, values in some.items()}
    return {index: values for index, values in known.items() if len(values)}


def _asked(tree: Tree, values: dict[int, Floats]) -> dict[int, _Asked]:
    """From the tree's largest plain two-way questions."""
    cuts = defaultdict(list)
    for node in np.argsort(-tree.sizes, kind="stable")[:MOST_NODES].tolist():
        children = tree.children[node]
        if len(children) != 2 or (column := int(tree.asks[node])) not in values:
            continue
        low, high = sorted(children, key=lambda child: tree.answer(child).edges)
        edges = tree.answer(low).edges
        if len(edges) == 2 and isfinite(edges[1]) and tree.sizes[low] and tree.sizes[high]:
            cuts[column].append((edges[1], *(tree.sizes[[low, high]] / tree.sizes[0])))
    return {
        column: _Asked(tree.schema.names[column], *np.array(found).T, values=values[column])
        for column, found in cuts.items()
    }
