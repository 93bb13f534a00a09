"""The cases of a level's large nodes, totalled in the bins of every ordering.

Plain counts add up, so the largest child's are its parent's less those of its siblings.
"""

from math import isqrt

import numpy as np

from explainer.fit.cart.cases import Cases, CaseTotals
from explainer.fit.cart.ranks import Bins, Ranks
from explainer.model.schema import Floats, Ints
from explainer.threads import Mapper

ROWS_PER_CELL = 64

Counts = dict[int, Floats]  # by a node's place in its level: (orderings, classes, bins)


def bin_count(ranks: Ranks, rows: int, classes: int) -> int:
    """Finer bins give tighter bounds, until scoring them costs as much as filling them."""
    wanted = max(isqrt(rows), rows // (ROWS_PER_CELL * classes))
    return min(1 << wanted.bit_length(), int(ranks.variety.shape[1]))


def bins_of(ranks: Ranks, ordering: int, rows: Ints, bins: int) -> Bins:
    finest = ranks.bins[ordering]
    own = finest if len(rows) == len(finest) else finest.take(rows, mode="wrap")  # the fastest mode
    return np.asarray(own >> ranks.coarsening(bins))


def totals_by_bin(ranks: Ranks, rows: Ints, cases: Cases, bins: int, mapper: Mapper) -> CaseTotals:
    """Of one node, as (orderings, classes, bins)."""
    size = cases.classes * bins
    slots = cases.labels.astype(np.min_scalar_type(size)) * bins

    def tally(ordering: int) -> CaseTotals:
        return cases.tally((bins_of(ranks, ordering, rows, bins) + slots).astype(np.intp), size)

    parts = zip(*mapper(tally, range(len(ranks.columns))), strict=True)
    stacked = (np.reshape(part, (-1, cases.classes, bins)) for part in parts)
    return CaseTotals.plain(next(stacked)) if cases.are_plain else CaseTotals(*stacked)


def inherited_counts(
    ranks: Ranks, rows: Ints, cases: Cases, parents: Ints, earlier: Counts, mapper: Mapper
) -> Counts:
    """For the nodes whose parent's counts are known, and all of whose siblings are here."""

    def share_out(parent: int, mapper: Mapper = map) -> Counts:
        family = np.flatnonzero(parents == parent)
        sizes = cases.runs.sizes[family]
        if sizes.sum() != earlier[parent][0].sum():
            return {}
        *others, largest = family[sizes.argsort()].tolist()
        bins, found = bin_count(ranks, int(sizes.max()), cases.classes), {}
        for node in others:
            span, own = cases.of_nodes(slice(node, node + 1))
            found[node] = totals_by_bin(ranks, rows[span], own, bins, mapper).counts
        return found | {largest: merged(earlier[parent], bins) - sum(found.values())}

    if len(earlier) == 1:
        return share_out(min(earlier), mapper)
    return {node: own for found in mapper(share_out, earlier) for node, own in found.items()}


def merged(counts: Floats, bins: int) -> Floats:
    while counts.shape[-1] > bins:
        counts = counts[..., ::2] + counts[..., 1::2]
    return counts
