"""Trees written out by hand or generated, and the cases that tell any two of them apart."""

from itertools import pairwise, product
from math import inf, isfinite, nan, nextafter

import numpy as np

from explainer.model.conditions import Condition
from explainer.model.schema import Column, Kind, Rows, Schema
from explainer.model.tree import NO_ANSWER, Origin, Tree

EDGES = (-2.0, nextafter(0.3, 0), 1.1, 2.5, 7.0)


def tree_of(schema, root, slack=None):
    """A leaf is a prediction or (prediction, cases); a question is [(condition, branch), ...]."""
    parents, conditions, predictions, sizes = [], [], [], []
    pending = [(-1, None, root)]
    while pending:
        parent, condition, branch = pending.pop()
        leaf = (0, 0) if isinstance(branch, list) else branch
        prediction, size = leaf if isinstance(leaf, tuple) else (leaf, 1)
        if isinstance(branch, list):
            pending += [(len(parents), *child) for child in reversed(branch)]
        parents.append(parent)
        conditions.append(condition)
        predictions.append(float(prediction))
        sizes.append(size)
    for node in range(len(parents) - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
    count, sizes = len(parents), np.array(sizes)
    shares = np.zeros((count, len(schema.classes)))
    measures = (np.array(predictions), shares, sizes, sizes * 1.0, np.zeros(count))
    origin = Origin("Explainer", "gini")
    return Tree(schema, origin, np.array(parents), conditions, *measures, slack or {})


def cut(column, edge, low, high, blank_goes_low=False):
    return [
        (Condition(column, (-inf, edge), blank_goes_low), low),
        (Condition(column, (edge, inf), not blank_goes_low), high),
    ]


def numbers(*names, classes=("no", "yes"), **facts):
    return Schema(tuple(Column(name, **facts) for name in names), classes)


def rows_of(schema, *columns, outcome=None):
    values = tuple(np.array(column, dtype=float) for column in columns)
    return Rows(schema, values, None if outcome is None else np.array(outcome, dtype=float))


def generated_tree(seed, depth=4):
    """Numbers and categories, blanks and refusals, many-way and unreachable branches."""
    random = np.random.default_rng(seed)
    columns = []
    for index in range(3):
        takes_blank, takes_unseen, has_blanks, category = random.random(4) < [0.7, 0.7, 0.3, 0.3]
        kind, labels = (Kind.CATEGORY, tuple("abcd")) if category else (Kind.NUMBER, ())
        facts = map(bool, (takes_blank, takes_unseen, has_blanks and takes_blank))
        columns.append(Column(f"x{index}", kind, labels, *facts))
    classes = tuple(range(random.choice([0, 2, 2, 2, 3, 4])))

    def branch(depth):
        if not depth or random.random() < 0.1:
            return int(random.integers(len(classes) or 9)), int(random.integers(1, 50))
        index, ways = int(random.integers(3)), int(random.choice([2, 2, 2, 3]))
        return [(c, branch(depth - 1)) for c in _shared_out(random, index, columns, ways)]

    return tree_of(Schema(tuple(columns), classes), branch(depth))


def _shared_out(random, index, columns, ways):
    if columns[index].kind is Kind.CATEGORY:
        sides = random.integers(ways, size=5)
        parts = [Condition.of_codes(index, np.flatnonzero(sides == w), False) for w in range(ways)]
    else:
        cuts = sorted(random.choice([*EDGES, inf], ways - 1, replace=False).tolist())
        spans = pairwise([-inf, *cuts, inf])
        parts = [Condition(index, span if span[0] < inf else (), False) for span in spans]
    blank = random.integers(ways)
    accepted = Condition.anything(index, columns[index])
    return [part._replace(blank=bool(way == blank)) & accepted for way, part in enumerate(parts)]


def every_cell(tree, accepted_only=True):
    """As columns: each mix of values on and beside each edge, categories, and blanks."""
    choices = []
    for index, column in enumerate(tree.schema.columns):
        edges = {e for c in tree.conditions[1:] if c.column == index for e in c.edges}
        edges = sorted(filter(isfinite, edges)) or [0.0]
        values = [*edges, *(nextafter(edge, inf) for edge in edges), nan]
        if column.kind is Kind.CATEGORY:
            values = [*range(column.unseen_code + 1), nan]
        accepted = Condition.anything(index, column)
        choices.append([v for v in values if accepted.holds(v) or not accepted_only])
    return tuple(np.array(list(product(*choices)), dtype=float).T)


def predicted(tree, values):
    leaves = tree.route(values)
    return np.where(leaves == NO_ANSWER, nan, tree.predictions[leaves])


def decided(listed, values):
    verdicts = np.full(len(values[0]), nan)
    for rule in reversed(listed):
        matches = np.ones(len(verdicts), dtype=bool)
        for condition in rule.conditions:
            matches &= condition.passes(values[condition.column])
        verdicts[matches] = rule.prediction
    return verdicts
