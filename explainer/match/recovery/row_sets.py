"""The rows that may have been left once blanks and copies were dropped."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from explainer.match.outcomes import distinct_labels
from explainer.match.raw_table import RawColumn, RawTable
from explainer.model.fingerprints import fingerprints
from explainer.model.schema import Bools, Floats, Ints

MOST_BLANK_CHOICES = 12


@dataclass(frozen=True, eq=False)
class RowSet:
    rows: Ints
    blanks_dropped: int = 0
    copies_dropped: int = 0
    outliers_dropped: int = 0
    others_dropped: int = 0  # for an outcome that the model has no class for
    shuffle_seed: int | None = None  # where `rows` are not in the table's order

    def trimmed_to(self, kept: Ints) -> "RowSet":
        dropped = self.outliers_dropped + len(self.rows) - len(kept)
        return replace(self, rows=kept, outliers_dropped=dropped)


def row_sets(table: RawTable, named: Collection[str], classes: int) -> Iterator[RowSet]:
    """All the rows with an outcome come first. `named` are the columns known to be inputs.

    To pandas "None" is a blank, but it is an outcome where the model has a class for it.
    """
    whole = ~table.outcome.blank_rows(by_hand=False)
    if (
        classes
        and len(distinct_labels(table.outcome)) == classes
        and "None" in table.outcome.levels.labels
    ):
        whole |= table.outcome.levels.of_rows == table.outcome.levels.labels.index("None")
    yield RowSet(np.flatnonzero(whole))
    seen = {whole.tobytes()}
    firsts = [np.ones(len(table), dtype=np.bool_), *_first_copies(table, named)]
    for complete in [whole, *_complete_rows(table, named)]:
        for is_first in firsts:
            kept = whole & complete & is_first
            if kept.any() and kept.tobytes() not in seen:
                seen.add(kept.tobytes())
                blanks, copies = whole & ~complete, whole & complete & ~is_first
                yield RowSet(np.flatnonzero(kept), int(blanks.sum()), int(copies.sum()))


def without_other_outcomes(row_set: RowSet, outcome: Floats, classes: int) -> RowSet | None:
    """None where every row is of one of the model's classes."""
    rows = row_set.rows[outcome[row_set.rows] != classes]
    dropped = len(row_set.rows) - len(rows)
    return replace(row_set, rows=rows, others_dropped=dropped) if classes and dropped else None


def _complete_rows(table: RawTable, named: Collection[str]) -> list[Bools]:
    """A column with many blanks is often dropped or filled first, and the other rows dropped."""
    choices: dict[bytes, Bools] = {}
    for by_hand in (False, True):
        blanks = {name: column.blank_rows(by_hand) for name, column in table.columns.items()}
        names = sorted((n for n in blanks if blanks[n].any()), key=lambda n: int(blanks[n].sum()))
        subsets = [[name for name in names if name in named]]
        subsets += [names[:count] for count in range(len(names), 0, -1)]
        subsets += [[name] for name in names]
        for subset in filter(None, subsets):
            complete = ~reduce(np.logical_or, (blanks[name] for name in subset))
            choices.setdefault(complete.tobytes(), complete)
    return list(choices.values())[:MOST_BLANK_CHOICES]


def _first_copies(table: RawTable, named: Collection[str]) -> Iterator[Bools]:
    """Copies are judged by every column, by all but an identifier, or by the model's inputs."""
    columns = list(table.columns.values())
    choices = [columns, [column for column in columns if not is_unique(column)]]
    if named:
        choices.append([column for column in columns if column.name in named])
    for chosen in dict.fromkeys(map(tuple, choices)):
        prints = fingerprints(column.fingerprint for column in (*chosen, table.outcome))
        if (np.diff(np.sort(prints)) == 0).any():
            is_first = np.zeros(len(table), dtype=np.bool_)
            is_first[np.unique(prints, return_index=True)[1]] = True
            yield is_first


def is_unique(column: RawColumn) -> bool:
    top = column.fingerprint[:5_000]
    return bool((top == np.floor(top)).all()) and len(np.unique(top)) == len(top)
