"""Checks amounts against a boosted model's first tree, which stores no sums of them."""

import numpy as np

from explainer.model.schema import Floats, Ints
from explainer.model.tree import Tree

FEWEST_LEAVES = 8
ERROR = 2e-4  # of the largest term; a booster adds up in single precision


def gives_first_values(tree: Tree, leaves: Ints, outcome: Floats) -> bool:
    """Under squared error, (value - offset) * (rows + penalty) = rate * (sum - rows * start).

    The settings are fitted, not read: other outcomes leave an error whatever they were.
    """
    rows, sums = (np.bincount(leaves, x, len(tree))[tree.leaves] for x in (None, outcome))
    values = tree.predictions[tree.leaves]
    middle = np.average(values, weights=rows)
    steps = values - min(0.0, outcome.mean(), key=lambda offset: abs(middle - offset))
    # A penalty on absolute values takes a constant from each sum, or leaves no step at all.
    moved = np.abs(steps) > ERROR * np.abs(steps).max()
    rows, sums, values, signs = rows[moved], sums[moved], values[moved], np.sign(steps[moved])
    if len(values) < FEWEST_LEAVES:
        return True
    terms, due = np.column_stack([values, sums, rows, signs, np.ones(len(rows))]), values * rows
    settings = np.linalg.lstsq(terms, due, rcond=None)[0]
    centred = (values - middle) * rows
    return bool(np.abs(terms @ settings - due).max() <= ERROR * np.abs(centred).max())
