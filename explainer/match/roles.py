"""Settles which rows a model learned from and which it never saw. No later stage guesses that."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from explainer.match.midway_cuts import chance_of_cuts_if_fresh
from explainer.match.supplied import Supplied
from explainer.match.training_rows import (
    cell_counts,
    chance_if_fresh,
    has_the_outcomes,
    is_beyond_coincidence,
    overlaps,
    stored_counts,
)
from explainer.model.evidence import Evidence
from explainer.model.match_record import Doubt
from explainer.model.schema import Floats, Ints
from explainer.model.tree import Tree
from explainer.read.models.sklearn.checksums import Checksums, CountedTree

if TYPE_CHECKING:
    from explainer.match.recovery.results import Recovered

MOST_DRIFT_IN_A_SHARE = 5.0  # standard errors between the stored classes and the table's
FRESH_ROWS_PASS = 0.01  # how often they may be taken for a table that holds the training rows
UNVERIFIED = Doubt("test_unverified", (), True)


@dataclass(frozen=True, eq=False)
class Samples:
    data: Supplied | None
    test: Supplied | None
    evidence: Evidence
    # The split is unknown, but `data` holds the training rows: less these counts, it is the test.
    training_counts: CountedTree | None = None


def by_recovery(
    given: Samples, found: "Recovered", checksums: Checksums, tree: Tree | None
) -> Samples:
    """`found` counts the rows of the data, then any of the test that were searched with them.

    `tree` is the model as it reads the given rows, if it is one tree.
    """
    whole = given.data or given.test
    assert whole is not None
    test = given.test if given.data else None
    kept, training = found.row_set.rows, found.training
    if training is None and len(kept) == checksums.training_rows and found.holds_training:
        training = kept
    evidence = replace(given.evidence, test_was_seen=given.data is None)
    if test is not None and training is not None and training.max() >= len(whole.rows):
        return Samples(whole, None, replace(evidence, test_was_seen=True))
    kept = kept[kept < len(whole.rows)]
    if training is None or (found.resampling and found.resampling.kind == "oversampled_first"):
        return _without_split(Samples(_part(whole, kept), test, evidence), found, checksums, tree)
    data, rest = _part(whole, np.sort(training)), np.setdiff1d(kept, training)
    evidence = replace(evidence, data_is_training=True, test_was_seen=False)
    if test is not None and not overlaps(data.rows, test.rows):
        return Samples(data, test, evidence)
    evidence = replace(evidence, test_was_seen=not len(rest) and given.test is not None)
    return Samples(data, _part(whole, rest) if len(rest) else None, evidence)


def _without_split(
    samples: Samples, found: "Recovered", checksums: Checksums, tree: Tree | None
) -> Samples:
    data, test = samples.data, samples.test
    assert data is not None
    if test is not None and not overlaps(data.rows, test.rows):
        return samples
    untested = Samples(data, None, replace(samples.evidence, test_was_seen=test is not None))
    counted = checksums.tree(0) if checksums.tree_count == 1 and not checksums.ensemble else None
    if counted is None or counted.by_class is None or found.resampling or not found.holds_training:
        return untested
    if found.has_rival_rows:
        return untested
    assert data.rows.outcome is not None
    stored = counted.by_class[0]
    due = (data.rows.outcome[:, None] == np.arange(len(stored))).mean(axis=0) * stored.sum()
    if (np.abs(stored - due) > MOST_DRIFT_IN_A_SHARE * np.sqrt(due)).any():
        return untested  # classes were evened out by dropping rows, so the rest are no fair test
    if tree is None or not _holds_training_rows(replace(counted, tree=tree), data, found):
        return untested
    return Samples(data, None, replace(samples.evidence, test_was_seen=False), counted)


def _holds_training_rows(counted: CountedTree, data: Supplied, recovered: "Recovered") -> bool:
    """Fresh rows less the stored counts are no test, and their number may be a usual one too."""
    stored, found = cell_counts(counted, data.rows)
    if (found < stored).any():
        return False
    if recovered.is_scalers_table:
        return True
    leaves = counted.tree.leaves
    if is_beyond_coincidence(counted.tree.sizes[leaves], found.sum() / stored.sum()):
        return True
    if chance_of_cuts_if_fresh(counted.tree, data.rows) <= FRESH_ROWS_PASS / 2:
        return True
    by_class = stored.reshape(len(leaves), -1), found.reshape(len(leaves), -1)
    return chance_if_fresh(*by_class) <= FRESH_ROWS_PASS


def _part(whole: Supplied, rows: Ints) -> Supplied:
    """With any rows that have no outcome, so that they are counted as left out."""
    assert whole.rows.outcome is not None
    if len(rows) + np.isnan(whole.rows.outcome).sum() == len(whole.rows):
        return whole
    return replace(whole, rows=whole.rows.take(rows), chosen=rows)


def by_counts(given: Samples, checksums: Checksums) -> Samples:
    """For rows that are used as they stand."""
    counting = Counting(checksums, given.evidence)
    alone = counting.as_data(given.data)
    return alone if given.test is None else counting.with_test(alone, given.test)


def is_training_set(checksums: Checksums, supplied: Supplied) -> bool:
    """Whether the rows reproduce a tree's counts, or after cross-fitting their number."""
    if checksums.ensemble or not checksums.training_rows:
        return False
    if not checksums.tree_count:
        return len(supplied.rows) == checksums.training_rows
    counted, rows = checksums.tree(0), supplied.rows
    if not np.array_equal(*cell_counts(counted, rows)):
        return False
    return not rows.schema.is_regression or has_the_outcomes(counted, rows)


@dataclass(frozen=True, eq=False)
class Counting:
    """Settles roles by a tree's stored counts.

    Only `counts`, `is_training` and `is_copied` look at rows, so an engine can answer instead.
    """

    checksums: Checksums
    earlier: Evidence  # with what a saved tree holds

    def counts(self, counted: CountedTree, supplied: Supplied) -> Floats:
        return cell_counts(counted, supplied.rows)[1]

    def is_training(self, supplied: Supplied) -> bool:
        return is_training_set(self.checksums, supplied)

    def is_copied(self, data: Supplied, test: Supplied) -> bool | None:
        """None where that cannot be told."""
        return overlaps(data.rows, test.rows)

    @cached_property
    def counted(self) -> CountedTree | None:
        """The first tree, if it counted each training row once."""
        first = self.checksums.tree(0) if self.checksums.tree_count else None
        return None if first is None or first.draws is not None or first.is_sample else first

    def as_data(self, data: Supplied | None) -> Samples:
        evidence = self.earlier
        if data is not None and not (evidence.test and self._is_saved_table(data)):
            evidence = replace(evidence, data=None, data_is_training=self.is_training(data))
        return Samples(data, None, evidence)

    def with_test(self, alone: Samples, test: Supplied) -> Samples:
        data, evidence = alone.data, alone.evidence
        is_copy = None if data is None else self.is_copied(data, test)
        if is_copy or self._counts_show_it_was_seen(data, test):
            if alone.test or alone.training_counts:
                return alone  # the data holds a test of its own
            if data is None and evidence.data is None:
                evidence = replace(evidence, data_is_training=self.is_training(test))
            return Samples(data or test, None, replace(evidence, test_was_seen=True))
        evidence = replace(evidence, test=None, held_out=False, test_was_seen=False)
        if is_copy is None and (data is not None or self._could_be_a_part(test)):
            evidence = replace(evidence, doubts=(*evidence.doubts, UNVERIFIED))
        return Samples(data, test, evidence)

    def _counts_show_it_was_seen(self, data: Supplied | None, test: Supplied) -> bool:
        if (counted := self.counted) is None:
            return False
        stored, found = stored_counts(counted), self.counts(counted, test)
        if np.array_equal(stored, found) or self._is_saved_table(test):
            return True
        if data is not None and np.array_equal(stored, found + self.counts(counted, data)):
            return True
        is_nested = ((found >= stored).all() or (found <= stored).all()) and found.any()
        return bool(is_nested) and is_beyond_coincidence(stored, found.sum() / stored.sum())

    def _could_be_a_part(self, test: Supplied) -> bool:
        if (counted := self.counted) is None:
            return True
        return bool((stored_counts(counted) >= self.counts(counted, test)).all())

    def _is_saved_table(self, supplied: Supplied) -> bool:
        """The very table that a saved tree was grown from, with the rows that were set aside."""
        saved = [each.groups.cases for each in (self.earlier.data, self.earlier.test) if each]
        if self.counted is None or not saved:
            return False
        sizes = self.counts(CountedTree(self.counted.tree), supplied)
        return np.array_equal(np.sum(saved, axis=0), sizes)
