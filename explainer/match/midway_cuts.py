"""Whether a table holds a small tree's training rows, by the values between which it was cut."""

from math import factorial, isfinite, log, prod

import numpy as np

from explainer.model.schema import Floats, Kind, Rows
from explainer.model.tree import Tree

QUESTIONS = 12
NEAREST = 15  # values on each side of a cut
TELLING = 0.05  # where chance would mirror a value more often, as among whole numbers, it is no use
ERROR = 1e-6  # a tree works in single precision


def chance_of_cuts_if_fresh(tree: Tree, rows: Rows) -> float:
    """How often fresh rows would have pairs of values with the cuts exactly midway between them."""
    leaves, chances = tree.route(rows.values), {}
    for node in tree.largest_questions(QUESTIONS):
        index, edges, _ = tree.answer(tree.children[node][0])
        is_one_cut = len(edges) == 2 and edges[0] == -np.inf and isfinite(edges[1])
        if is_one_cut and tree.schema.columns[index].kind is Kind.NUMBER:
            values = rows.values[index][(leaves >= node) & (leaves < tree.ends[node])]
            chances[index, edges[1]] = _chance(np.unique(values[~np.isnan(values)]), edges[1])
    return _combined([each for each in chances.values() if each is not None])


def _chance(distinct: Floats, cut: float) -> float | None:
    """None where the values show, whatever the cut, that it could tell nothing."""
    place = int(np.searchsorted(distinct, cut))
    near = distinct[max(place - NEAREST, 0) : place + NEAREST]
    if len(near) < 4:
        return None
    error = ERROR * (np.abs(near).max() + distinct.std())
    if (each := _chance_of_a_mirror(near, error)) > TELLING:
        return None
    is_mirrored = _are_among(2 * cut - near[near < cut][::-1], near, error)
    return min(1.0, each * (int(is_mirrored.argmax()) + 1)) if is_mirrored.any() else 1.0


def _chance_of_a_mirror(values: Floats, error: float) -> float:
    """By trying the middles of their own pairs as cuts, which allows for heaps at round numbers."""
    low, high, own = np.indices((len(values),) * 3).reshape(3, -1)
    mirrors = (values[low] + values[high] - values[own])[(low < own) & (own < high)]
    return float(_are_among(mirrors, values, error).sum() + 1) / (len(mirrors) + 1)


def _are_among(wanted: Floats, values: Floats, error: float) -> np.typing.NDArray[np.bool_]:
    return np.asarray((np.abs(wanted[:, None] - values) <= error).any(axis=1))


def _combined(chances: list[float]) -> float:
    """By Fisher's method."""
    product = prod(chances)
    terms = ((-log(product)) ** n / factorial(n) for n in range(len(chances)))
    return product * sum(terms) if chances else 1.0
