"""The tree as the pages show it: folded to fit, with runs of questions on a column made one."""

from dataclasses import dataclass, replace
from functools import reduce
from heapq import heappop, heappush
from operator import or_

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.schema import Floats, Ints
from explainer.model.scoring import Decision
from explainer.model.small_groups import with_small_groups_merged
from explainer.model.tree import Tree

MOST_GROUPS_WHOLE = 16
MOST_GROUPS_FOLDED = 10
LEVELS_FOLDED = (4, 6)  # the second for a tree so lopsided that the first leaves few groups
FEW_QUESTIONS = 6

Siblings = tuple[int, ...]  # one node, or several small answers to one question taken together


@dataclass(frozen=True, eq=False)
class Outline:
    tree: Tree
    # For each of its nodes, the leaves of the full tree under it, as positions in `leaves`.
    members: tuple[Ints, ...]
    sources: tuple[int, ...]  # and the node of the full tree that it shows, or the first of them
    is_folded: bool
    hides_small_groups: bool = False  # each is counted with a neighbour

    def holding(self, number: int) -> int:
        """The shown leaf that holds a group of the full tree; the root if no case can reach it."""
        return next((n for n in self.tree.leaves.tolist() if number - 1 in self.members[n]), 0)


@dataclass(frozen=True)
class _Shown:
    nodes: Siblings
    parent: int
    answer: Condition | None


def outline(full: Tree, most_groups: int = MOST_GROUPS_WHOLE) -> Outline:
    merged = with_small_groups_merged(full)
    tree = merged.tree
    is_long = len(full.leaves) > most_groups and len(tree) > 1
    opened = _folded(tree, min(most_groups, MOST_GROUPS_FOLDED)) if is_long else _everything(tree)
    shown = [_Shown((0,), -1, None)]
    _add_answers(tree, opened, shown, node=0, parent=0)
    members = tuple(
        np.concatenate([np.arange(*merged.spans[node]) for node in each.nodes]) for each in shown
    )
    sources = tuple(int(merged.sources[each.nodes[0]]) for each in shown)
    short = _as_tree(tree, shown)
    hides = any(
        len(members[node]) != sum(len(full.leaf_positions(merged.sources[n])) for n in each.nodes)
        for node, each in enumerate(shown)
        if not short.children[node]
    )
    return Outline(short, members, sources, is_long or tree is not full, hides)


def _everything(tree: Tree) -> dict[int, list[Siblings]]:
    return {node: [(child,) for child in children] for node, children in enumerate(tree.children)}


def _folded(tree: Tree, groups: int) -> dict[int, list[Siblings]]:
    opened = _most_informative(tree, groups, LEVELS_FOLDED[0])
    is_enough = len(opened) >= min(FEW_QUESTIONS, groups - 1)
    return opened if is_enough else _most_informative(tree, groups, LEVELS_FOLDED[1])


def _most_informative(tree: Tree, groups: int, most_levels: int) -> dict[int, list[Siblings]]:
    """Open the question that removes most impurity, again and again, while there is room."""
    opened: dict[int, list[Siblings]] = {}
    waiting = [(0.0, 0, 1)]
    room = groups - 1
    while waiting and room:
        _, node, level = heappop(waiting)
        opened[node] = _largest_answers(tree, node, room + 1)
        room -= len(opened[node]) - 1
        for child, *others in opened[node]:
            child_level = level + int(tree.asks[child] != tree.asks[node])
            if tree.children[child] and not others and child_level <= most_levels:
                heappush(waiting, (-float(tree.gains[child]), child, child_level))
    return opened


def _largest_answers(tree: Tree, node: int, most: int) -> list[Siblings]:
    children = tree.children[node]
    if len(children) <= most:
        return [(child,) for child in children]
    by_size = sorted(children, key=lambda child: -tree.weights[child])
    kept, rest = by_size[: most - 2], np.array(sorted(by_size[most - 2 :]))
    # The smaller answers are pooled in two, so that unlike ones do not cancel out.
    compare = np.greater if tree.schema.is_regression else np.not_equal
    stands_out = compare(tree.predictions[rest], tree.predictions[node])
    pools = (tuple(rest[side].tolist()) for side in (stands_out, ~stands_out))
    return [*((child,) for child in sorted(kept)), *filter(None, pools)]


def _add_answers(
    tree: Tree, opened: dict[int, list[Siblings]], shown: list[_Shown], node: int, parent: int
) -> None:
    for nodes in opened.get(node, []):
        is_open = len(nodes) == 1 and bool(opened.get(nodes[0]))
        if is_open and tree.asks[nodes[0]] == tree.asks[node]:
            _add_answers(tree, opened, shown, nodes[0], parent)
            continue
        answer = reduce(or_, map(tree.narrowed_answer, nodes))
        if not answer.is_empty:
            shown.append(_Shown(nodes, parent, answer))
            if is_open:
                _add_answers(tree, opened, shown, nodes[0], len(shown) - 1)


def _as_tree(tree: Tree, shown: list[_Shown]) -> Tree:
    parts = [list(each.nodes) for each in shown]

    def averaged(values: Floats) -> Floats:
        weights = tree.weights.clip(min=np.finfo(float).tiny)
        return np.array([np.average(values[p], axis=0, weights=weights[p]) for p in parts])

    shares = averaged(tree.shares) if tree.schema.classes else np.empty((len(parts), 0))
    decision = Decision(tree.origin.threshold, tree.origin.threshold_class)
    pooled = decision.verdicts(shares) if tree.schema.classes else averaged(tree.predictions)
    own = tree.predictions[[part[0] for part in parts]]
    return replace(
        tree,
        parents=np.array([each.parent for each in shown], dtype=np.intp),
        conditions=[each.answer for each in shown],
        predictions=np.where([len(part) == 1 for part in parts], own, pooled),
        shares=shares,
        sizes=np.array([tree.sizes[part].sum() for part in parts]),
        weights=np.array([tree.weights[part].sum() for part in parts]),
        impurities=averaged(tree.impurities),
    )
