"""Whether one column alone gives the answer away.

Rows are lined up by the column, and each row's outcome is guessed from its neighbour's. No row
ever vouches for itself, so a column of unique codes earns nothing.
"""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from explainer.fit.pooling import FEW
from explainer.fit.sampling import shuffled
from explainer.model.schema import Floats, Ints, Kind, Rows
from explainer.model.tree import Tree

# A column leaks when it leaves less than this share of the outcome's variation unexplained.
CLASS_LEAK = 0.13  # about two wrong verdicts in 100; petal width on irises leaves more
NUMBER_LEAK = 0.01
BLANK_LEAK = 0.25  # honest columns are seldom blank in step with the outcome
LEAST_CASES = 8  # of the rarer outcomes; with fewer, a perfect match may be luck
JUDGED_ROWS = 50_000
MOST_LEAK_SUSPECTS = 6  # a tree leans on a leak, so it is among the most important columns


def leaks(tree: Tree, rows: Rows, ranked: Sequence[int] = ()) -> tuple[int, ...]:
    """The leading columns, by default the tree's, which alone tell the outcome almost perfectly."""
    which = shuffled(len(rows), JUDGED_ROWS)
    leading = (ranked or tree.ranked_columns)[:MOST_LEAK_SUSPECTS]
    return tuple(index for index in sorted(leading) if gives_answer_away(rows, index, which))


def gives_answer_away(rows: Rows, index: int, which: Ints) -> bool:
    """Judges by some rows, which must be in random order so that ties are too."""
    assert rows.outcome is not None
    values, outcome = rows.values[index][which], rows.outcome[which]
    kind = rows.schema.columns[index].kind
    if len(which) < 2 * LEAST_CASES:
        return False
    if rows.schema.is_regression:
        forms = () if _is_time(values, kind) else (_ranks(outcome), outcome)
        return any(_tells_number(values, kind, form) for form in forms)
    return _blank_tells_class(values, outcome) or _tells_class(values, kind, outcome)


def _is_time(values: Floats, kind: Kind) -> bool:
    """A date or a year that tells a number is a trend, and was known beforehand."""
    known = values[~np.isnan(values)]
    return kind is Kind.DATE or bool(((known > 1500) & (known < 2100) & (known % 1 == 0)).all())


def _ranks(outcome: Floats) -> Floats:
    """Ranks keep a few huge outcomes from deciding everything."""
    _, positions, counts = np.unique(outcome, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[positions])


def _tells_number(values: Floats, kind: Kind, outcome: Floats) -> bool:
    if np.count_nonzero(outcome != np.median(outcome)) < 2 * LEAST_CASES:
        return False
    order = np.argsort(values, kind="stable")
    misses = np.diff(outcome[order]) ** 2 / (2 * outcome.var())
    return _missed(values[order], kind, misses, free=1) < NUMBER_LEAK * len(outcome)


def _tells_class(values: Floats, kind: Kind, outcome: Floats) -> bool:
    counts = np.bincount(outcome.astype(np.intp))
    if len(outcome) - counts.max() < LEAST_CASES:
        return False
    order = np.argsort(values, kind="stable")
    misses = (np.diff(outcome[order]) != 0).astype(np.float64)
    missed = _missed(values[order], kind, misses, free=int(np.count_nonzero(counts)) - 1)
    by_luck = len(outcome) - (counts**2.0).sum() / len(outcome)
    # Few rows may flatter an honest column: allow for that, unless it is never wrong.
    allowance = 2 * sqrt(2 * missed) + (8 if missed and _is_scale(values, kind) else 0)
    return bool(missed + allowance < CLASS_LEAK * by_luck)


def _is_scale(values: Floats, kind: Kind) -> bool:
    return kind is not Kind.CATEGORY and len(np.unique(values)) > FEW


def _missed(lined_up: Floats, kind: Kind, misses: Floats, free: int) -> float:
    """The sum of the misses, but for those where a true rule must change its answer."""
    blank = np.isnan(lined_up)
    steps = (lined_up[1:] != lined_up[:-1]) & ~blank[:-1]
    if not _is_scale(lined_up, kind):
        alone = np.append(True, steps) & np.append(steps, True)
        return float(misses[~steps].sum() + alone.sum() * misses[steps].sum() / (steps.sum() or 1))
    if misses[steps].mean() > 0.25:
        return np.inf  # the number only names a thing that has many rows, as a town's area would
    return float(misses.sum() - np.sort(misses[steps])[-free:].sum())


def _blank_tells_class(values: Floats, outcome: Floats) -> bool:
    """Whether being blank, or not, marks out any one class."""
    blank, classes = np.isnan(values), outcome.astype(np.intp)
    counts = np.bincount(classes)
    fair = np.minimum(counts, len(outcome) - counts) >= LEAST_CASES
    shares, blanks = counts[fair] / len(outcome), blank.mean()
    together = np.bincount(classes, blank)[fair] / len(outcome) - shares * blanks
    spread = shares * (1 - shares) * blanks * (1 - blanks)
    return bool((together**2 > (1 - BLANK_LEAK) * spread).any())
