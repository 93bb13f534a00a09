"""Shares out the score of many trees among the columns, once for each distinct way through."""

from collections.abc import Iterator, Sequence

import numpy as np

from explainer.model.member import Array, Member
from explainer.model.schema import Floats, Ints
from explainer.model.shapley import Share, shapley_shares
from explainer.threads import mapper, thread_count

THREADED_ROWS = 20_000
MOST_THREADED_CELLS = 2**24  # each thread keeps its own totals


def summed_pushes(
    members: Sequence[Member], features: Array, columns: Ints, shape: tuple[int, int], exact: bool
) -> tuple[Floats, Floats]:
    """Each score's average, and the (scores, columns, rows) pushes away from it."""
    count = features.shape[1]

    def add_up(some: Sequence[Member]) -> tuple[Floats, Floats]:
        average, total = np.zeros(shape[0]), np.zeros((*shape, count))
        for member in some:
            means = member.means()
            outputs = slice(member.output, member.output + means.shape[1])
            average[outputs] += means[0]
            if not len(member.splits):
                continue
            if exact:
                _add(total[outputs], shapley_shares(member, features, columns))
            else:
                _add(total[outputs], _path_shares(member, means, features, columns))
        return average, total

    if count < THREADED_ROWS or shape[0] * shape[1] * count > MOST_THREADED_CELLS:
        return add_up(members)
    threads = thread_count()
    with mapper(True) as each:
        (average, total), *others = each(add_up, [members[i::threads] for i in range(threads)])
    for more_average, more in others:
        average += more_average
        total += more
    return average, total


def _add(total: Floats, shares: Iterator[Share]) -> None:
    spread = np.empty(total.shape[2])
    for columns, table, kinds in shares:
        if total.size * len(columns) < 2**12 * total.shape[1]:  # too few to go one by one
            total[:, columns] += table[:, :, kinds]
            continue
        for score, parts in zip(total, table, strict=True):
            for column, part in zip(columns.tolist(), parts, strict=True):
                score[column] += part.take(kinds, out=spread, mode="wrap")


def _path_shares(member: Member, means: Floats, features: Array, columns: Ints) -> Iterator[Share]:
    """Each question on a row's way is credited with how far its answer moved the average."""
    nodes, kinds = np.unique(member.router().ends_in_block(features), return_inverse=True)
    parents = member.parents()
    asked, places = np.unique(columns[member.feature[parents]], return_inverse=True)
    moves = means - means[parents]
    table = np.zeros((len(asked), len(nodes), means.shape[1]))
    walkers = np.arange(len(nodes))
    while len(nodes):
        table[places[nodes], walkers] += moves[nodes]
        nodes = parents[nodes]
        nodes, walkers = nodes[nodes > 0], walkers[nodes > 0]
    yield Share(asked, np.ascontiguousarray(table.transpose(2, 0, 1)), kinds)
