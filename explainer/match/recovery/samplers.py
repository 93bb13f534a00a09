"""The rows that imbalanced-learn's samplers add to even the classes out, replayed draw for draw."""

from typing import NamedTuple

import numpy as np

from explainer.model.schema import Floats, Ints

NEIGHBOURS = 5


class Added(NamedTuple):
    """Each lies a share of the way from one training row to another."""

    starts: Ints
    ends: Ints
    shares: Floats

    def values(self, points: Floats) -> Floats:
        """Both are (columns, rows)."""
        starts = points[:, self.starts]
        return starts + self.shares * (points[:, self.ends] - starts)


def rarer_classes(outcome: Floats) -> list[tuple[Ints, int]]:
    """The rows of each, and how many it lacks."""
    members = [np.flatnonzero(outcome == each) for each in np.unique(outcome)]
    most = max(map(len, members))
    return [(rows, most - len(rows)) for rows in members if len(rows) < most]


def nearest_rows(points: Floats, outcome: Floats) -> Ints:
    """(rows, neighbours), within each rarer class and the nearest first."""
    found = np.zeros((len(outcome), NEIGHBOURS), dtype=np.intp)
    for rows, _ in rarer_classes(outcome):
        own = points[:, rows] - points[:, rows].mean(axis=1, keepdims=True)
        distances = (own**2).sum(axis=0) - 2 * own.T @ own
        np.fill_diagonal(distances, np.inf)
        for rank in range(NEIGHBOURS):
            nearest = distances.argmin(axis=1)
            found[rows, rank], distances[np.arange(len(rows)), nearest] = rows[nearest], np.inf
    return found


def by_smote(outcome: Floats, nearest: Ints, seed: int) -> Added:
    parts = []
    for rows, count in rarer_classes(outcome):
        random = np.random.RandomState(seed)
        places, ranks = np.divmod(random.randint(0, len(rows) * NEIGHBOURS, count), NEIGHBOURS)
        parts.append((rows[places], nearest[rows[places], ranks], random.uniform(size=count)))
    return Added(*map(np.concatenate, zip(*parts, strict=True)))


def by_copying(outcome: Floats, seed: int) -> Added:
    """As `RandomOverSampler`."""
    random = np.random.RandomState(seed)
    copied = np.concatenate([random.choice(rows, count) for rows, count in rarer_classes(outcome)])
    return Added(copied, copied, np.zeros(len(copied)))
