"""Which of a tree's splits to keep."""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush


def best_first(
    children: Sequence[range], offers: Mapping[int, tuple[int, float]], max_leaves: int
) -> list[int]:
    """The nodes split by always taking the greatest gain on offer that there is room for.

    An offer is a number of branches and their gain, whether or not they have been grown yet.
    """
    split: list[int] = []
    queue, room = [(0.0, 0)], max_leaves - 1
    while queue and room:
        _, node = heappop(queue)
        if 0 < (added := offers[node][0] - 1) <= room:
            room -= added
            split.append(node)
            for child in children[node]:
                if child in offers:
                    heappush(queue, (-offers[child][1], child))
    return split


def prune(children: list[range], losses: Sequence[float], leaf_cost: float) -> None:
    """Cost-complexity pruning: cuts back to the smallest tree with the least loss plus leaf costs.

    Children are numbered after their parents.
    """
    costs = [loss + leaf_cost for loss in losses]
    for node in reversed(range(len(children))):
        if below := children[node]:
            if (cost := sum(costs[below.start : below.stop])) < costs[node]:
                costs[node] = cost
            else:
                children[node] = range(0)
