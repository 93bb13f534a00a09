"""The best cut of each node over all the number and date columns, in pieces that fit the cache."""

from itertools import pairwise

import numpy as np

from explainer.fit.cases import Cases
from explainer.fit.impurity import first_best
from explainer.fit.ranks import Mapper, Ranks
from explainer.fit.runs import Runs
from explainer.fit.scan import Cuts, scan
from explainer.model.schema import Ints

BATCH_ROWS = 4096
BLOCK_CELLS = 1 << 16


def best_cuts(ranks: Ranks, rows: Ints, cases: Cases, min_leaf: int, mapper: Mapper) -> Cuts:
    runs = cases.runs

    def search(nodes: tuple[int, int]) -> Cuts:
        first, last = nodes
        span = slice(runs.starts[first], runs.ends[last - 1])
        batch = cases.take(Runs(runs.sizes[first:last]), span)
        return _scan_in_blocks(ranks, rows[span], batch, min_leaf)

    firsts = np.flatnonzero(np.diff(runs.starts // BATCH_ROWS, prepend=-1))
    found = mapper(search, pairwise([*firsts.tolist(), len(runs)]))
    return Cuts(*map(np.concatenate, zip(*found, strict=True)))


def _scan_in_blocks(ranks: Ranks, rows: Ints, cases: Cases, min_leaf: int) -> Cuts:
    step = max(BLOCK_CELLS // len(rows), 1)
    found = [
        scan(ranks.codes[first : first + step].take(rows, axis=1), cases, min_leaf)
        for first in range(0, len(ranks.codes), step)
    ]
    gains, orderings, codes = map(np.array, zip(*found, strict=True))
    blocks = first_best(gains)
    best = blocks, np.arange(len(blocks))
    return Cuts(gains[best], orderings[best] + blocks * step, codes[best])
