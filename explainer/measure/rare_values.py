"""The categories that so few rows hold that a page must not name them."""

from collections.abc import Sequence

import numpy as np

from explainer.measure.sources import RowSource
from explainer.model.schema import Kind, Label
from explainer.model.small_groups import fewest_shown
from explainer.model.tallies import counted
from explainer.model.tree import Tree


def rare_categories(
    tree: Tree, sources: Sequence[RowSource], at_hand: Sequence[RowSource]
) -> dict[str, tuple[Label | None, ...]]:
    """By column name. A few rows beside a tree that learned from many can't tell what is rare.

    Of a column that the tree does not ask about, only the rows `at_hand` are ever shown.
    """
    fewest = fewest_shown(tree)
    if fewest == 1 or 2 * sum(each.tally().cases() for each in sources) < tree.sizes[0]:
        return {}
    found = {}
    for index, column in enumerate(sources[0].sample.schema.columns):
        if column.kind is not Kind.CATEGORY or column.is_boolean:
            continue
        counts = np.zeros(column.blank_code + 1, dtype=np.intp)
        for source in sources if index in tree.asked else at_hand:
            lots = source.tally_by(index)
            counts += counted(column.codes(lots.values), len(counts), lots.weights)
        if rare := tuple(c for c, n in zip(column.categories, counts, strict=False) if n < fewest):
            found[column.name] = rare
    return found
