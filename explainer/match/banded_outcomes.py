"""A score such as 3 to 8 that became three classes: low, middling and high."""

from itertools import combinations, permutations

import numpy as np

from explainer.match.outcomes import MOST_LABELS_MERGED, OutcomeCoding, distinct_labels
from explainer.match.raw_table import RawColumn
from explainer.model.schema import Floats

CHANCE = 4.0  # standard errors between a class's stored share and the table's
MOST_CODINGS = 8


def banded_codings(column: RawColumn, stored: Floats, rows: int) -> list[OutcomeCoding]:
    """Those that give about the `stored` weight of each class among so many rows, nearest first."""
    if len(stored) != 3 or column.numbers is None or not column.has_few_levels:
        return []
    labels, shares = distinct_labels(column), stored / stored.sum()
    if not len(stored) < len(labels) <= MOST_LABELS_MERGED:
        return []
    counts, gaps = np.bincount(column.levels.of_rows)[: len(labels)], {}
    for starts in combinations(range(1, len(labels)), 2):
        bands = np.searchsorted(starts, np.arange(len(labels)), side="right")
        for order in permutations(range(3)):
            positions = np.array(order)[bands]
            own = np.bincount(positions, counts) / counts.sum()
            gap = np.max(np.abs(own - shares) / np.sqrt(own / rows))
            gaps[OutcomeCoding(labels, tuple(positions.tolist()))] = gap
    return sorted((x for x in gaps if gaps[x] < CHANCE), key=gaps.__getitem__)[:MOST_CODINGS]
