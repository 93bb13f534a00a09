"""Which columns the model leans on, and which way."""

from dataclasses import dataclass
from functools import reduce
from operator import and_

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.schema import Floats, Kind
from explainer.model.small_groups import solid_questions
from explainer.model.subject import Subject, Trend
from explainer.model.tree import Tree

QUESTIONS_WEIGHED = 200
CLEAR_MAJORITY = 0.75


@dataclass(frozen=True)
class Driver:
    column: int
    share: float
    subject: int | None  # the class that the trend points to; None for a higher number
    trend: Trend | None = None  # which values point that way, where that is known
    answer: Condition | None = None  # the values that point that way most
    ranked: tuple[int, ...] = ()  # a category's codes from the least, where that is known


def driver_of_subject(model: Subject, column: int, focus: int | None, classes: int) -> Driver:
    """Among many classes, a column pulls each its own way, so no direction is given."""
    share, pulls = float(model.importance[column]), model.pulls.get(column, ())
    if not pulls or (classes and focus is None):
        return Driver(column, share, focus)
    pull = pulls[focus or 0]
    return Driver(column, share, focus, pull.trend, pull.answer, pull.ranked)


def driver(tree: Tree, column: int, focus: int | None) -> Driver:
    nodes = solid_questions(tree, column)[:QUESTIONS_WEIGHED]
    if not len(nodes):
        return Driver(column, float(tree.importance[column]), focus)
    answers = tree.children[nodes[0]]
    subject = focus
    if focus is None and tree.schema.classes:
        subject = int(np.ptp(tree.shares[answers], axis=0).argmax())
    levels = tree.predictions if subject is None else tree.shares[:, subject]
    answer = tree.answer(answers[int(levels[answers].argmax())])
    is_ordered = tree.schema.columns[column].kind is not Kind.CATEGORY
    has_trend = is_ordered and _slope(tree, nodes[0], levels) != 0
    trend = _trend(tree, nodes.tolist(), levels) if has_trend else "answer"
    if trend == "both":
        answer = _strongest_range(tree, nodes[:3].tolist(), levels)
    return Driver(column, float(tree.importance[column]), subject, trend, answer)


def _strongest_range(tree: Tree, nodes: list[int], levels: Floats) -> Condition:
    """Of the answers to these questions, the one whose cases lie most above the average."""
    answers = [child for node in nodes for child in tree.children[node]]
    best = max(answers, key=lambda n: tree.weights[n] * (levels[n] - levels[0]))
    solid = set(solid_questions(tree, int(tree.asks[nodes[0]])).tolist())
    steps = (tree.answer(n) for n in tree.lineage(best)[1:] if tree.parents[n] in solid)
    return reduce(and_, steps)


def _trend(tree: Tree, nodes: list[int], levels: Floats) -> Trend:
    slopes = np.array([_slope(tree, node, levels) for node in nodes])
    gains = tree.gains[nodes].clip(min=np.finfo(float).tiny)
    rising = gains[slopes > 0].sum() / gains[slopes != 0].sum()
    if not (slopes < 0).any():
        return "higher"
    if not (slopes > 0).any():
        return "lower"
    if rising >= CLEAR_MAJORITY:
        return "mostly_higher"
    return "mostly_lower" if rising <= 1 - CLEAR_MAJORITY else "both"


def _slope(tree: Tree, node: int, levels: Floats) -> int:
    """1 if the level is higher above the cut, -1 if lower, 0 if the question is not one cut."""
    children = sorted(tree.children[node], key=lambda child: tree.answer(child).edges)
    if any(len(tree.answer(child).edges) != 2 for child in children):
        return 0
    return int(np.sign(levels[children[-1]] - levels[children[0]]))
