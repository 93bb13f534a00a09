"""Reasons to doubt a tree that its accuracy does not show."""

from dataclasses import replace

import numpy as np

from explainer.findings.leakage import gives_answer_away
from explainer.findings.stability import share_kept
from explainer.fit.sampling import shuffled
from explainer.model.schema import Column, Floats, Kind, Rows
from explainer.model.tree import Tree
from explainer.read.screening import FEW_CODES, names_an_identifier, reason_to_leave_out

JUDGED_ROWS = 50_000
MOST_LEAK_SUSPECTS = 6  # a tree leans on a leak, so it is among the most important columns
REPLAYABLE_CRITERIA = ("gini", "entropy", "log_loss", "squared_error", "friedman_mse", "mse")


def identifiers(tree: Tree, rows: Rows | None) -> tuple[int, ...]:
    """The columns that the tree asks about which look like row numbers or codes."""
    columns, asked = tree.schema.columns, sorted(tree.asked)
    if rows is None:
        return tuple(index for index in asked if _is_named_as_one(columns[index]))
    return tuple(index for index in asked if _identifies(columns[index], rows.values[index]))


def leaks(tree: Tree, rows: Rows) -> tuple[int, ...]:
    """The columns that the tree asks about which alone tell the outcome almost perfectly."""
    assert rows.outcome is not None
    which = shuffled(len(rows), JUDGED_ROWS)
    leading = np.argsort(-tree.importance, kind="stable")[:MOST_LEAK_SUSPECTS]
    return tuple(
        index
        for index in sorted(leading[tree.importance[leading] > 0].tolist())
        if gives_answer_away(rows, index, which)
    )


def first_question_kept(tree: Tree, rows: Rows) -> float | None:
    """The share of resamples of the rows whose best first question is on the tree's column.

    None where the tree did not choose that question as the best on rows like these.
    """
    origin = tree.origin
    is_altered = origin.weighted or origin.resampled or origin.random_cuts or origin.stands_in_for
    if len(tree) == 1 or not len(rows) or is_altered or origin.criterion not in REPLAYABLE_CRITERIA:
        return None
    return share_kept(tree, rows)


def _is_named_as_one(column: Column) -> bool:
    could_be = column.kind is Kind.NUMBER or len(column.categories) > FEW_CODES
    return could_be and names_an_identifier(column.name)


def _identifies(column: Column, values: Floats) -> bool:
    """Puts the rows to the test that screens a whole table, as if they were all of it."""
    known = values[:: len(values) // JUDGED_ROWS + 1]
    known = known[~np.isnan(known)]
    if column.kind is Kind.CATEGORY:
        codes, positions = np.unique(known[known < column.unseen_code], return_inverse=True)
        present = tuple(column.categories[code] for code in codes.astype(np.intp))
        column, known = replace(column, categories=present), positions.astype(np.float64)
    elif _never_repeats(known):
        known = np.arange(len(known), dtype=np.float64)
    return reason_to_leave_out(column, known) == "identifier"


def _never_repeats(known: Floats) -> bool:
    """Whether whole numbers all differ, though so many measurements in their range would not."""
    if not len(known) or (known != np.floor(known)).any():
        return False
    repeats_by_luck = len(known) ** 2 / (2 * float(np.ptp(known)) + 2)
    return repeats_by_luck > 15 and len(np.unique(known)) == len(known)
