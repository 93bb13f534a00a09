"""Graphviz decides where each node stands among its neighbours."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from threading import Lock
from typing import Any

from explainer.errors import ExplainerError

POINTS_PER_INCH = 72
_ENGINE = Lock()  # Graphviz keeps its state in globals


def spread(
    children: Mapping[int, Sequence[int]],
    ranks: Mapping[int, int],
    breadths: Mapping[int, float],
    gap: float,
) -> dict[int, float]:
    """The centre of each node across the tree, from 0. The nodes are given in preorder."""
    statements = [
        f"graph [ordering=out, splines=false, nodesep={_inches(gap)}]",
        # The engine must never measure text: its own Pango clashes with WeasyPrint's.
        'node [label="", fixedsize=true, shape=box]',
        *(f"{node} [width={_inches(breadth)}]" for node, breadth in breadths.items()),
        *(
            f"{node} -> {child} [minlen={ranks[child] - ranks[node]}]"
            for node in breadths
            for child in children[node]
        ),
    ]
    with _ENGINE:
        laid_out = _engine().AGraph(string=f"digraph {{{'; '.join(statements)}}}")
        laid_out.layout("dot")
        centres = {n: float(laid_out.get_node(n).attr["pos"].split(",")[0]) for n in breadths}
        laid_out.close()
    _tidy(centres, children, ranks, breadths, gap)
    start = min(centres[node] - breadths[node] / 2 for node in centres)
    return {node: centre - start for node, centre in centres.items()}


def _engine() -> Any:
    try:
        import pygraphviz
    except ImportError as error:  # its wheel links libraries that slim images lack
        raise ExplainerError(
            f"Graphviz could not be loaded ({error}). On Debian or Ubuntu: sudo apt-get install "
            "libglib2.0-0 libexpat1 libx11-6 libxext6 libxrender1"
        ) from None
    return pygraphviz


def _inches(points: float) -> str:
    return f"{points / POINTS_PER_INCH:.4f}"


def _tidy(
    centres: dict[int, float],
    children: Mapping[int, Sequence[int]],
    ranks: Mapping[int, int],
    breadths: Mapping[int, float],
    gap: float,
) -> None:
    """`dot` leaves parents off-centre: move each over its children, as far as there is room."""
    leaves = [node for node in centres if not children[node]]
    if len({ranks[leaf] for leaf in leaves}) == 1:  # in one line they read as a list: space evenly
        for before, leaf in pairwise(leaves):
            centres[leaf] = centres[before] + (breadths[before] + breadths[leaf]) / 2 + gap
    for rank in sorted(set(ranks.values()), reverse=True):
        row = [node for node in centres if ranks[node] == rank]
        for node in row:
            if children[node]:
                centres[node] = (centres[children[node][0]] + centres[children[node][-1]]) / 2
        for before, node in pairwise(row):
            nearest = centres[before] + (breadths[before] + breadths[node]) / 2 + gap
            centres[node] = max(centres[node], nearest)
