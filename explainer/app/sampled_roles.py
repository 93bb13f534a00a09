"""Which rows a model learned from, where a table is only a sample: the engine's counts decide."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explainer.app.counted_rows import CountedRows, samplings, whole_of
from explainer.app.databases import is_sampled
from explainer.app.sampled_match import coding_of
from explainer.config import Config
from explainer.match.as_given import schema_of, supplied_for
from explainer.match.given_tables import GivenTables
from explainer.match.matching import Matched
from explainer.match.outcomes import OutcomeCoding
from explainer.match.roles import Samples
from explainer.match.supplied import Supplied
from explainer.match.training_rows import is_beyond_coincidence, overlaps
from explainer.measure.sources import ArraySource, Lots
from explainer.measure.sql_source import SqlSource
from explainer.measure.sql_tally import Outcome
from explainer.measure.twins import has_copies
from explainer.model.evidence import Evidence, Model
from explainer.model.match_record import Doubt
from explainer.model.schema import Floats, Ints
from explainer.model.tallies import counted, group_positions, mean_of, tally
from explainer.model.tree import Tree
from explainer.read.models.sklearn.checksums import CountedTree, checksums_of_tree

UNVERIFIED = Doubt("test_unverified", (), True)


def with_roles(match: Matched, tables: GivenTables, config: Config, by_position: bool) -> Samples:
    """`match` is of the first table alone."""
    model, alone, coding = match.model, match.samples, coding_of(match, config)
    test = alone.test if tables.data is None else None
    if tables.data is not None and tables.test is not None:
        test = supplied_for(schema_of(model), tables.test, tables.target, coding)
        tables.check_test(model, Samples(alone.data, test, alone.evidence), by_position)
    roles = _Roles(model.tree if isinstance(model, Model) else None, coding, alone.evidence)
    if is_sampled(tables.data):
        alone = roles.as_data(alone.data)
    elif tables.data is None:
        alone = Samples(None, None, alone.evidence)
    samples = alone if test is None else roles.with_test(alone, test)
    if samples.test is not alone.test:
        samples = tables.with_doubts(model, samples, is_proved=True)  # the data's are there already
    return _recorded(samples, roles)


def outcome_of(supplied: Supplied, coding: OutcomeCoding | None = None) -> Outcome:
    """Read as the sample's was: a table may hold the model's own labels despite a coding."""
    assert supplied.table is not None and supplied.rows.outcome is not None
    schema, cells = supplied.rows.schema, supplied.table.cells[supplied.target]
    outcome = Outcome.of(supplied.target, schema, coding)
    if coding is None or np.array_equal(outcome.encode(cells), supplied.rows.outcome, True):
        return outcome
    return Outcome.of(supplied.target, schema)


def is_copied(data: Supplied, test: Supplied, coding: OutcomeCoding | None = None) -> bool | None:
    """Whether the test's rows are among the data's. None where that cannot be told."""
    if not is_sampled(data.table):
        return overlaps(data.rows, test.rows)
    return has_copies(data.table, data.rows, outcome_of(data, coding), test.rows)


def with_whole(
    supplied: Supplied, tree: Tree, guess: float | None, coding: OutcomeCoding | None = None
) -> Supplied:
    if not is_sampled(supplied.table) or whole_of(supplied):
        return supplied
    source = SqlSource(supplied.table, tree, supplied.rows, outcome_of(supplied, coding), guess)
    return CountedRows.beside(supplied, source)


def lots_of(supplied: Supplied, tree: Tree) -> Lots:
    return source_of(supplied, tree).tally()


def source_of(supplied: Supplied, tree: Tree) -> SqlSource | ArraySource:
    return whole_of(supplied) or ArraySource(supplied.rows, tree.route(supplied.rows.values))


@dataclass(frozen=True, eq=False)
class _Roles:
    """The rules of `match.roles.by_counts`, on tallies in place of rows."""

    tree: Tree | None  # None for a model that is not one tree, which no engine can count for
    coding: OutcomeCoding | None
    earlier: Evidence  # with what a saved tree holds

    def as_data(self, data: Supplied | None) -> Samples:
        assert data is not None
        data, evidence = self._counted(data, None), self.earlier
        if not (evidence.test and self._is_saved_table(data)):
            evidence = replace(evidence, data=None, data_is_training=self._is_training_set(data))
        if evidence.data_is_training:
            evidence = replace(evidence, doubts=())
        return Samples(data, None, evidence)

    def with_test(self, alone: Samples, test: Supplied) -> Samples:
        data, evidence = alone.data, alone.evidence
        test = self._counted(test, self._guess(alone))
        is_copy = data and is_copied(data, test, self.coding)
        if is_copy or self._counts_show_it_was_seen(data, test):
            if alone.test or alone.training_counts:
                return alone  # the data holds a test of its own
            if data is None and evidence.data is None:
                evidence = replace(evidence, data_is_training=self._is_training_set(test))
            return Samples(data or test, None, replace(evidence, test_was_seen=True))
        evidence = replace(evidence, test=None, held_out=False, test_was_seen=False)
        if is_copy is None and (data is not None or self._could_be_a_part(test)):
            evidence = replace(evidence, doubts=(*evidence.doubts, UNVERIFIED))
        return Samples(data, test, evidence)

    def _counted(self, supplied: Supplied, guess: float | None) -> Supplied:
        return (
            supplied if self.tree is None else with_whole(supplied, self.tree, guess, self.coding)
        )

    def _guess(self, alone: Samples) -> float | None:
        if self.tree is None or self.tree.schema.classes:
            return None
        if alone.evidence.data:
            return alone.evidence.data.baseline
        return source_of(alone.data, self.tree).median if alone.data else None

    @cached_property
    def _stored(self) -> CountedTree | None:
        checksums = checksums_of_tree(self.tree) if self.tree else None
        return checksums.tree(0) if checksums and checksums.tree_count else None

    @property
    def _stored_counts(self) -> Floats:
        assert self._stored is not None
        tree, by_class = self._stored.tree, self._stored.by_class
        return (tree.sizes if by_class is None else by_class)[tree.leaves].ravel().astype(float)

    def _counts(self, supplied: Supplied) -> Floats:
        """By leaf and, where the tree stores that, by class."""
        assert self._stored is not None
        if self._stored.by_class is None:
            return self._sizes(supplied).astype(float)
        tree = self._stored.tree
        lots = lots_of(supplied, tree).usable
        cells, classes = group_positions(tree, lots.leaves), len(tree.schema.classes)
        return tally(cells, lots.outcome, len(tree.leaves), classes, lots.weights).totals.ravel()

    def _sizes(self, supplied: Supplied) -> Ints:
        assert self.tree is not None
        lots = lots_of(supplied, self.tree).usable
        lots = lots.take(lots.outcome < (len(self.tree.schema.classes) or np.inf))
        return counted(group_positions(self.tree, lots.leaves), len(self.tree.leaves), lots.weights)

    def _is_training_set(self, supplied: Supplied) -> bool:
        stored = self._stored
        if stored is None or not np.array_equal(self._stored_counts, self._counts(supplied)):
            return False
        if stored.sums is None:
            return True
        lots = lots_of(supplied, stored.tree).usable
        gap = stored.sums[0] / stored.tree.weights[0] - mean_of(lots.outcome, lots.weights)
        return bool(abs(gap) <= 1e-6 * mean_of(np.abs(lots.outcome), lots.weights))

    def _is_saved_table(self, supplied: Supplied) -> bool:
        saved = [each.groups.cases for each in (self.earlier.data, self.earlier.test) if each]
        is_known = self._stored is not None and bool(saved)
        return is_known and np.array_equal(np.sum(saved, axis=0), self._sizes(supplied))

    def _counts_show_it_was_seen(self, data: Supplied | None, test: Supplied) -> bool:
        if self._stored is None:
            return False
        stored, found = self._stored_counts, self._counts(test)
        if np.array_equal(stored, found) or self._is_saved_table(test):
            return True
        others = None if data is None else self._counts(data)
        if others is not None and any(np.array_equal(found, c) for c in (others, stored - others)):
            return True
        is_nested = ((found >= stored).all() or (found <= stored).all()) and found.any()
        return bool(is_nested) and is_beyond_coincidence(stored, found.sum() / stored.sum())

    def _could_be_a_part(self, test: Supplied) -> bool:
        return self._stored is None or bool((self._stored_counts >= self._counts(test)).all())


def _recorded(samples: Samples, roles: _Roles) -> Samples:
    data, test, evidence = samples.data, samples.test, samples.evidence
    drawn = samplings("data", data.table) if data else ()
    drawn += samplings("test", test.table) if test else ()
    record, tree = evidence.preparation, roles.tree
    if record and tree:
        sizes = [_with_outcomes(lots_of(each, tree)) if each else None for each in (data, test)]
        training = sizes[0] if evidence.data_is_training else record.training_rows
        record = replace(record, training_rows=training, test_rows=sizes[1] or record.test_rows)
    return replace(samples, evidence=replace(evidence, preparation=record, samplings=drawn))


def _with_outcomes(lots: Lots) -> int:
    return lots.cases(~np.isnan(lots.outcome))
