"""The best cut of each node over all the number and date columns, in pieces that fit the cache."""

import numpy as np

from explainer.fit.cart.bin_totals import Counts, bin_count, merged, totals_by_bin
from explainer.fit.cart.bins import least_rows, search_by_bins
from explainer.fit.cart.cases import Cases, CaseTotals
from explainer.fit.cart.ranks import Ranks
from explainer.fit.cart.runs import batches
from explainer.fit.cart.scan import BLOCK_CELLS, Cuts, Scanner, best_of
from explainer.model.schema import Ints
from explainer.threads import Mapper

BATCH_ROWS = 8192


def best_cuts(
    ranks: Ranks, rows: Ints, cases: Cases, known: Counts, min_leaf: int, mapper: Mapper
) -> tuple[Cuts, Counts]:
    """Also gives the counts of the large nodes, for their children to start from."""
    runs, large = cases.runs, least_rows(ranks, cases.classes)
    counted: Counts = {}

    def search(nodes: slice, mapper: Mapper = map) -> Cuts:
        (span, batch), first = cases.of_nodes(nodes), nodes.start
        if runs.sizes[first] < large:
            return _search_by_sorting(ranks, rows[span], batch, min_leaf, mapper)
        bins = bin_count(ranks, int(runs.sizes[first]), cases.classes)
        if first in known:
            totals = CaseTotals.plain(merged(known[first], bins))
        else:
            totals = totals_by_bin(ranks, rows[span], batch, bins, mapper)
        if cases.are_plain and runs.sizes[first] >= 2 * large:
            counted[first] = totals.counts
        return search_by_bins(ranks, rows[span], batch, totals, min_leaf, mapper)

    pieces = batches(runs.sizes, BATCH_ROWS, alone=runs.sizes >= large)
    if 3 * runs.sizes.max() > 2 * len(rows):  # one node is most of the work: share out its columns
        found = [search(nodes, mapper) for nodes in pieces]
    else:
        found = list(mapper(search, pieces))
    return Cuts(*map(np.concatenate, zip(*found, strict=True))), counted


def _search_by_sorting(
    ranks: Ranks, rows: Ints, cases: Cases, min_leaf: int, mapper: Mapper
) -> Cuts:
    def search(first: int) -> Cuts:
        cuts = scanner.scan(ranks.codes[first : first + step].take(rows, axis=1, mode="wrap"))
        return cuts._replace(orderings=cuts.orderings + first)

    scanner = Scanner(cases, min_leaf)
    # The working arrays of a block are many, and should not dwarf a small table.
    cells = min(max(ranks.codes.size // 3, BLOCK_CELLS // 4), BLOCK_CELLS)
    step = max(cells // len(rows), 1)
    found = list(mapper(search, range(0, len(ranks.codes), step)))
    return found[0] if len(found) == 1 else best_of(Cuts(*map(np.array, zip(*found, strict=True))))
