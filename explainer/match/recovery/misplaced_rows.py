"""Allows for trees whose own counts are a little off.

Before 1.8, scikit-learn could swap two rows between the sides of a question that met blanks.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from explainer.match.recovery.replay import Replay
from explainer.match.recovery.results import Puzzle

TREES_SEARCHED = 10


def inputs_that_met_blanks(puzzle: Puzzle) -> frozenset[int]:
    """Empty unless a tree shows it: one that met no blank sends it to the larger side."""
    checksums, columns, found = puzzle.checksums, puzzle.schema.columns, set()
    if not checksums.misplaces_rows:
        return frozenset()
    for number in range(min(checksums.tree_count, TREES_SEARCHED)):
        tree = checksums.tree(number).tree
        for node in np.flatnonzero(2 * tree.sizes < tree.sizes[tree.parents.clip(min=0)]).tolist():
            answer = tree.answer(node)
            if answer.blank and columns[answer.column].fill is None:
                found.add(answer.column)
    for index in range(len(columns)) if found else ():
        name = puzzle.column_of(index)
        if name and puzzle.table.columns[name].blank_rows(by_hand=False).any():
            found.add(index)
    return frozenset(found)


def with_room(replay: Replay, inputs: Collection[int]) -> Replay:
    """For two rows under each question about those inputs. Only nodes with none are evidence."""
    tree, swaps = replay.tree, np.zeros(len(replay.tree))
    for node in np.flatnonzero(np.isin(tree.asks, list(inputs))).tolist():
        swaps[node + 1 : tree.ends[node]] += 1
    room = 2 * swaps[:, None] * np.abs(replay.amounts).max(axis=1)
    is_loose = (swaps > 0) | np.isin(tree.asks, list(inputs))
    return replace(replay, low=replay.low - room, high=replay.high + room, is_loose=is_loose)
