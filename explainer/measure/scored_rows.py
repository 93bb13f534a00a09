"""Rows with the answers of the model itself, be that a tree or what a tree stands in for."""

from dataclasses import dataclass, replace

import numpy as np

from explainer.measure.sources import Lots
from explainer.model.schema import Bools, Floats, Ints, Rows
from explainer.model.tallies import Weights
from explainer.model.tree import NO_ANSWER, Tree


@dataclass(frozen=True, eq=False)
class ScoredRows:
    rows: Rows
    leaves: Ints  # in the tree that is shown, or NO_ANSWER
    answers: Floats  # class positions or numbers; NaN for none
    outputs: Floats  # (rows, classes) chances, or (rows, 1) numbers
    weights: Weights | None = None  # where each entry stands for a lot of rows

    @classmethod
    def of_lots(cls, tree: Tree, lots: Lots) -> "ScoredRows":
        """Their one column is that by which they were parted."""
        rows = Rows(tree.schema, (lots.values,), lots.outcome)
        return replace(cls.by_tree(tree, rows, lots.leaves), weights=lots.weights)

    @classmethod
    def by_tree(cls, tree: Tree, rows: Rows, leaves: Ints) -> "ScoredRows":
        by_node = tree.shares if tree.schema.classes else tree.predictions[:, None]
        outputs = np.vstack([by_node, np.full(by_node.shape[1], np.nan)])
        # NO_ANSWER is -1, which picks the blank that is added at the end.
        return cls(rows, leaves, np.append(tree.predictions, np.nan)[leaves], outputs[leaves])

    @classmethod
    def by_answers(
        cls, rows: Rows, leaves: Ints, answers: Floats, chances: Floats | None
    ) -> "ScoredRows":
        """A classifier with no chances gives 1 to its verdict."""
        outputs = answers[:, None]
        if rows.schema.classes:
            is_verdict = outputs == np.arange(len(rows.schema.classes))
            outputs = is_verdict * 1.0 if chances is None else chances
        return cls(rows, leaves, answers, outputs)

    @property
    def judged(self) -> Bools:
        """The rows that have both an answer and an outcome."""
        if self.rows.outcome is None:
            return np.zeros(len(self.rows), dtype=bool)
        return np.asarray(~np.isnan(self.answers + self.rows.outcome) & (self.leaves != NO_ANSWER))
