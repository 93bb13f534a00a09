"""Whether a model's trees say enough of an input to choose among many guesses at it."""

from collections.abc import Iterator
from itertools import accumulate
from math import isclose

import numpy as np

from explainer.match.recovery.tree_proof import MOST_TREES, NODES_CONFIRMED
from explainer.match.recovery.tree_search import DECISIVE
from explainer.read.models.sklearn.checksums import Checksums, CountedTree

MANY_GUESSES = 160  # about as many as are left once the cuts have screened them
FLAGS_OF_ONE_COUNT = 3  # a scaler settles an amount, but of a flag it stores only how often it is 1


def checked_trees(checksums: Checksums) -> Iterator[CountedTree]:
    """Those that a proof checks whole."""
    nodes = 0
    for number in range(min(checksums.tree_count, MOST_TREES)):
        yield (counted := checksums.tree(number))
        if (nodes := nodes + len(counted.tree)) > NODES_CONFIRMED:
            return


def can_be_proved(
    checksums: Checksums, index: int, guesses: int = MANY_GUESSES, is_resampled: bool = False
) -> bool:
    """A few small questions could suit a guess by luck. After a sampler, weights bound little."""
    if not checksums.tree_count:
        return True
    if scaled := checksums.scaled.get(index):
        mean, variance = scaled.moments.mean, scaled.moments.variance
        if not isclose(variance, mean * (1 - mean), rel_tol=1e-4):
            return True
        guesses = FLAGS_OF_ONE_COUNT
    trees = (x for x in checked_trees(checksums) if not (is_resampled and x.is_weighed))
    evidence = accumulate(_evidence(each, index) for each in trees)
    return any(each >= DECISIVE + np.log(guesses) for each in evidence)


def _evidence(counted: CountedTree, index: int) -> float:
    """Roughly, the log odds against a wrong guess fitting its questions and those below."""
    tree = counted.tree
    is_below = np.zeros(len(tree), dtype=np.bool_)
    for node in np.flatnonzero(tree.asks == index):
        is_below[node : tree.ends[node]] = True
    questions = np.flatnonzero(is_below & (tree.asks >= 0))
    sizes = tree.weights if counted.is_weighed else tree.sizes
    sides = (sizes[list(tree.children[node])].min() for node in questions)
    return float(sum(0.5 * np.log1p(np.pi * rows) for rows in sides))
