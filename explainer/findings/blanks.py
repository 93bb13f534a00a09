"""Which columns need their blanks mentioned in every condition."""

from dataclasses import replace

import numpy as np

from explainer.model.tree import Tree


def with_odd_blanks_stated(tree: Tree) -> Tree:
    """One note can say that a blank goes with the majority. Where it does not, conditions must."""
    largest = np.zeros(len(tree), dtype=np.intp)
    np.maximum.at(largest, tree.parents[1:], tree.sizes[1:])
    smaller = 1 + np.flatnonzero(tree.sizes[1:] < largest[tree.parents[1:]])
    odd = {answer.column for answer in map(tree.answer, smaller.tolist()) if answer.blank}
    if all(tree.schema.columns[index].has_blanks for index in odd):
        return tree
    columns = tuple(
        replace(column, has_blanks=True) if index in odd else column
        for index, column in enumerate(tree.schema.columns)
    )
    return replace(tree, schema=replace(tree.schema, columns=columns))
