"""Which rows a model learned from, where a table is only a sample: the engine's counts decide."""

from dataclasses import dataclass, replace

import numpy as np

from explainer.app.counted_rows import CountedRows, samplings, whole_of
from explainer.app.databases import is_sampled
from explainer.app.sampled_match import coding_of
from explainer.config import Config
from explainer.match.as_given import supplied_for
from explainer.match.given_tables import GivenTables
from explainer.match.matching import Matched
from explainer.match.outcomes import OutcomeCoding
from explainer.match.record import without_test_by_counts
from explainer.match.roles import Counting, Samples
from explainer.match.supplied import Supplied
from explainer.match.training_rows import overlaps, stored_counts
from explainer.measure.sources import ArraySource, Lots
from explainer.measure.sql_source import SqlSource
from explainer.measure.sql_tally import Outcome
from explainer.measure.twins import has_copies
from explainer.model.evidence import Model
from explainer.model.schema import Floats
from explainer.model.tallies import group_positions, mean_of, tally
from explainer.model.tree import Tree
from explainer.read.models.non_tree import schema_of
from explainer.read.models.sklearn.checksums import Checksums, CountedTree, checksums_of_tree


def with_roles(match: Matched, tables: GivenTables, config: Config, by_position: bool) -> Samples:
    """`match` is of the first table alone."""
    model, alone, coding = match.model, match.samples, coding_of(match, config)
    test = alone.test if tables.data is None else None
    if tables.data is not None and tables.test is not None:
        test = supplied_for(schema_of(model), tables.test, tables.target, coding)
        tables.check_test(model, Samples(alone.data, test, alone.evidence), by_position)
    tree = model.tree if isinstance(model, Model) else None  # no engine can ask any other model
    checksums = checksums_of_tree(tree) if tree else Checksums()
    counting = _CountingByEngine(checksums, alone.evidence, coding)
    if alone.data is None or is_sampled(tables.data):
        data = with_whole(alone.data, tree, None, coding) if alone.data and tree else alone.data
        alone = counting.as_data(data)
        if data and alone.evidence.data_is_training:
            alone = replace(alone, evidence=replace(alone.evidence, doubts=()))
    if test and tree:
        test = with_whole(test, tree, _guess(tree, alone), coding)
    samples = alone if test is None else counting.with_test(alone, test)
    if samples.test is not alone.test:
        samples = tables.with_doubts(model, samples, is_proved=True)  # the data's are there already
    return _recorded(samples, tree)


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


def _guess(tree: Tree, alone: Samples) -> float | None:
    if tree.schema.classes:
        return None
    if alone.evidence.data:
        return alone.evidence.data.baseline
    return source_of(alone.data, tree).median if alone.data else None


@dataclass(frozen=True, eq=False)
class _CountingByEngine(Counting):
    coding: OutcomeCoding | None

    def counts(self, counted: CountedTree, supplied: Supplied) -> Floats:
        tree = counted.tree
        lots, classes = lots_of(supplied, tree).usable, len(tree.schema.classes)
        lots = lots.take(lots.outcome < (classes or np.inf))
        cells = group_positions(tree, lots.leaves)
        found = tally(cells, lots.outcome, len(tree.leaves), classes, lots.weights)
        return found.cases.astype(np.float64) if counted.by_class is None else found.totals.ravel()

    def is_training(self, supplied: Supplied) -> bool:
        if (counted := self.counted) is None:
            return False
        if not np.array_equal(stored_counts(counted), self.counts(counted, supplied)):
            return False
        if counted.sums is None:
            return True
        lots = lots_of(supplied, counted.tree).usable
        gap = counted.sums[0] / counted.tree.weights[0] - mean_of(lots.outcome, lots.weights)
        return bool(abs(gap) <= 1e-6 * mean_of(np.abs(lots.outcome), lots.weights))

    def is_copied(self, data: Supplied, test: Supplied) -> bool | None:
        counted = self.counted
        if counted and np.array_equal(self.counts(counted, data), self.counts(counted, test)):
            return True
        return is_copied(data, test, self.coding)


def _recorded(samples: Samples, tree: Tree | None) -> Samples:
    data, test, evidence = samples.data, samples.test, samples.evidence
    drawn = samplings("data", data.table) if data else ()
    drawn += samplings("test", test.table) if test else ()
    record = evidence.preparation
    if record and samples.training_counts is None:
        record = without_test_by_counts(record)
    if record and test and (tree or is_sampled(test.table)):
        record = replace(record, test_rows=_cases_with_outcomes(test, tree) if tree else None)
    if record and tree and data and evidence.data_is_training:
        record = replace(record, training_rows=_cases_with_outcomes(data, tree))
    return replace(samples, evidence=replace(evidence, preparation=record, samplings=drawn))


def _cases_with_outcomes(supplied: Supplied, tree: Tree) -> int:
    lots = lots_of(supplied, tree)
    return lots.cases(~np.isnan(lots.outcome))
