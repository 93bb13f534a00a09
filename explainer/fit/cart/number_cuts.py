"""The best cut of each node over all the number and date columns, in pieces that fit the cache."""

import numpy as np

from explainer.fit.cart.bins import least_rows, search_by_bins
from explainer.fit.cart.cases import Cases
from explainer.fit.cart.ranks import Ranks
from explainer.fit.cart.runs import Runs, batches
from explainer.fit.cart.scan import BLOCK_CELLS, Cuts, Scanner, best_of
from explainer.model.schema import Ints
from explainer.threads import Mapper

BATCH_ROWS = 8192


def best_cuts(ranks: Ranks, rows: Ints, cases: Cases, min_leaf: int, mapper: Mapper) -> Cuts:
    runs, large = cases.runs, least_rows(ranks, cases.classes)

    def search(nodes: slice, mapper: Mapper = map) -> Cuts:
        span = slice(runs.starts[nodes.start], runs.ends[nodes.stop - 1])
        batch = cases.take(Runs(runs.sizes[nodes]), span)
        method = search_by_bins if runs.sizes[nodes.start] >= large else _search_by_sorting
        return method(ranks, rows[span], batch, min_leaf, mapper)

    pieces = batches(runs.sizes, BATCH_ROWS, alone=runs.sizes >= large)
    if 3 * runs.sizes.max() > 2 * len(rows):  # one node is most of the work: share out its columns
        found = [search(nodes, mapper) for nodes in pieces]
    else:
        found = list(mapper(search, pieces))
    return Cuts(*map(np.concatenate, zip(*found, strict=True)))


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
