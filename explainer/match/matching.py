"""A model against the rows that the user gave: how they were prepared, and what each set is."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from explainer.config import Config
from explainer.errors import ExplainerError
from explainer.match import record, roles
from explainer.match.file_alone import as_stated
from explainer.match.given_tables import GivenTables, said_to_be_unverified, said_to_differ
from explainer.match.lost_steps import check_no_step_is_lost, check_steps_were_used
from explainer.match.other_rows import check_other_rows, could_have_learned
from explainer.match.outcomes import OutcomeCoding, coding_by_class_names
from explainer.match.questions import MissingColumns
from explainer.match.record import Account
from explainer.match.roles import Samples
from explainer.match.scaled_outcomes import in_table_units
from explainer.match.stated import Known, Statement
from explainer.model.evidence import Model
from explainer.model.match_record import Certainty
from explainer.read.models.non_tree import NonTreeModel, schema_of
from explainer.read.models.preparation import Preparation
from explainer.read.models.readings import OpenedModel, Reading
from explainer.read.models.sklearn.checksums import Checksums, checksums_of_tree

if TYPE_CHECKING:
    from explainer.match.recovery.results import Impasse, Puzzle, Recovered


@dataclass(frozen=True, eq=False)
class Matched:
    model: Model | NonTreeModel  # in the table's own columns, units and labels
    samples: Samples
    known: Known  # for another model of the same table


def matched(
    opened: OpenedModel, tables: GivenTables, config: Config, hints: Known | None = None
) -> Matched:
    """`hints` are what the main model has proved, where this one is its rival."""
    opened, stated = as_stated(opened, Statement(config))
    tables = tables.with_formulas(opened.readings[0].schema.names)
    matching = _Matching(opened, tables, config, stated, hints)
    if opened.unfitting is None:
        return matching.run()
    try:
        if (found := matching.run()).samples.evidence.data_is_training:
            return found
    except MissingColumns:
        raise
    except ExplainerError:
        pass
    return matching.unproved(opened.unfitting)


@dataclass(frozen=True, eq=False)
class _Matching:
    opened: OpenedModel
    tables: GivenTables
    config: Config
    stated: Preparation | None  # the config's, which `opened` already takes in
    hints: Known | None

    @cached_property
    def _statement(self) -> Statement:
        return Statement(self.config)

    def run(self) -> Matched:
        if self.stated is None and (found := self._training_rows_as_they_stand()):
            return found
        first = self.opened.readings[0]
        is_saved = isinstance(first.model, Model) and first.model.evidence is not None
        if is_saved or not (first.assembly.can_be_prepared or first.checksums.tree_count):
            return self.unproved(self.opened.proved_alone or first)
        return self._by_search()

    def _training_rows_as_they_stand(self) -> Matched | None:
        """The commonest case needs no search: a tree's counts are those of the data."""
        data = self.tables.data
        for reading in self.opened.readings:
            is_tree = isinstance(reading.model, Model) and reading.checksums.tree_count
            if data is None or not is_tree or reading.checksums.training_rows != len(data):
                continue
            with suppress(ExplainerError):
                model, given = self.tables.as_rows(reading, None)
                assert given.data is not None
                if roles.is_training_set(_checksums(model, reading), given.data):
                    break
        else:
            return None
        samples = roles.by_counts(given, _checksums(model, reading))
        self.tables.check_test(model, samples, by_position=not reading.schema.named)
        account = Account(self.opened, reading, "proved")
        return self._finished(model, samples, account, is_proved=True)

    def _by_search(self) -> Matched:
        from explainer.match import solving
        from explainer.match.recovery.results import Recovered, fits_a_split

        dead_ends: dict[Reading, tuple[Puzzle, Impasse]] = {}
        unproved: dict[Reading, Puzzle] = {}
        unverified: Matched | None = None
        for reading, first in self._puzzles():
            if unverified and reading in unproved:
                continue
            puzzle, found = solving.solved(first)
            if not fits_a_split(found):
                unproved.setdefault(reading, first)
            if not isinstance(found, Recovered):
                dead_ends.setdefault(reading, (puzzle, found))
            elif result := self._recovered(reading, puzzle, found):
                if found.is_proved:
                    return result
                unverified = unverified or result
                # A saved scaler that was fitted again later still leaves an equation near.
                if found.split or puzzle.checksums.optimum is None:
                    break
        if result := self._by_guesses(unproved) or unverified:
            return result
        has_steps = self.opened.is_stated and any(each.checksums.scaled for each in dead_ends)
        for puzzle, impasse in sorted(dead_ends.values(), key=lambda each: not each[1].rivals):
            if has_steps and impasse.rivals and impasse.rivals[0].is_scaled:
                continue  # it asks for a scaler, and one was given
            if question := solving.question_for(puzzle, impasse):
                raise question
        reading = self.opened.without_proof()
        if reading not in dead_ends:
            return self.unproved(reading, None, self._known(reading).outcome)
        return self._by_names(reading, *dead_ends[reading])

    def _by_guesses(self, unproved: dict[Reading, "Puzzle"]) -> Matched | None:
        from explainer.match.guesses.search import proved_guess

        for reading, puzzle in unproved.items() if self.tables.data else ():
            if len(puzzle.table.tables) > 1 or (guess := proved_guess(puzzle)) is None:
                continue
            tables = replace(self.tables, data=guess.puzzle.table.tables[0])
            own = replace(self, tables=tables.with_formulas(guess.formulas))
            if found := own._recovered(reading, guess.puzzle, guess.found):
                return replace(found, samples=record.led_by(guess.steps, found.samples))
        return None

    def _by_names(self, reading: Reading, puzzle: "Puzzle", impasse: "Impasse") -> Matched:
        from explainer.match.by_names import by_names_alone
        from explainer.match.outcome_by_answers import outcome_by_answers

        preparation, coding = None, puzzle.known.outcome
        if reading.assembly.can_be_prepared:
            preparation = by_names_alone(puzzle, self._statement, impasse)
        if coding is None and puzzle.outcomes and OutcomeCoding() not in puzzle.outcomes:
            coding = outcome_by_answers(reading.prepared(preparation), puzzle, self.tables)
        return self.unproved(reading, preparation, coding, impasse.suspect)

    def _known(self, reading: Reading) -> Known:
        known = self.hints or self._statement.known(reading.schema)
        outcome = known.outcome or coding_by_class_names(self.config.classes, reading.schema)
        return replace(known, outcome=outcome)

    def _puzzles(self) -> Iterator[tuple[Reading, "Puzzle"]]:
        """The data alone; then with the test, since steps or the model may have seen both."""
        from explainer.match.raw_table import RawTable
        from explainer.match.solving import outcome_column, puzzle_for

        for count in range(1, len(self.tables.all) + 1):
            tables, raw = self.tables.all[:count], None
            for reading in self.opened.readings:
                targets = [outcome_column(t, reading.schema, self.tables.target) for t in tables]
                raw = raw or RawTable.of(tables, targets)
                known = self._known(reading)
                # The model may have learned each spelling of a label apart, but seldom did.
                for table in dict.fromkeys((raw.tidied(), raw)):
                    yield reading, puzzle_for(reading, table, known, self.opened.label_sets)

    def _recovered(self, reading: Reading, puzzle: "Puzzle", found: "Recovered") -> Matched | None:
        from explainer.match.solving import is_as_given, lacks_an_encoded_column, preparation_of

        is_plain = is_as_given(found.recodings, found.shown, puzzle)
        if not is_plain and (self.stated or not reading.assembly.can_be_prepared):
            return None
        if lacks_an_encoded_column(found.recodings, puzzle):
            return None
        is_of_data = self.tables.data is not None and len(puzzle.table.tables) == 1
        if found.training is None and not (is_of_data and found.holds_training):
            is_as_many = len(found.row_set.rows) == puzzle.checksums.training_rows
            found = replace(found, holds_training=found.holds_training and is_as_many)
            if is_plain and found.outcome == OutcomeCoding() and not found.holds_training:
                return self.unproved(reading)
        preparation = None if is_plain else preparation_of(found.recodings, puzzle.table)
        prepared = in_table_units(reading, preparation, found.outcome)
        model, given = self.tables.as_rows(prepared, found.outcome, puzzle.table.outcome.name)
        if found.training is None and not found.holds_training and self.tables.data is None:
            samples = roles.by_counts(given, _checksums(model, prepared))
        else:
            tree = model.tree if isinstance(model, Model) else None
            samples = roles.by_recovery(given, found, puzzle.checksums, tree)
        model = _resampled(model) if found.resampling else model
        if samples.test is given.test:
            self.tables.check_test(model, samples, by_position=not reading.schema.named)
        unchecked = samples.data if self.tables.data and not found.checks_outcomes else None
        if unchecked and not could_have_learned(model, unchecked.rows):
            samples = said_to_differ(samples, puzzle.table.outcome.name)
        elif found.suspect:
            samples = said_to_differ(samples, found.suspect)
        is_proved = found.is_proved and found.is_unique
        certainty: Certainty = "proved" if is_proved else "consistent"
        if found.split is None and not puzzle.checksums.tree_count:
            certainty = "unverified"  # a slope that is merely small could hide a changed column
        account = Account(
            self.opened, reading, certainty, self.stated or preparation, found.outcome, found
        )
        return self._finished(model, samples, account, is_proved=True)

    def unproved(
        self,
        reading: Reading,
        preparation: Preparation | None = None,
        coding: OutcomeCoding | None = None,
        suspect: str | None = None,
    ) -> Matched:
        """`suspect` is the column on which the data failed to be the model's own table."""
        coding = coding or coding_by_class_names(self.config.classes, reading.schema)
        prepared = in_table_units(reading, preparation, coding)
        model, given = self.tables.as_rows(prepared, coding)
        checksums = _checksums(model, prepared)
        for each in filter(None, (given.data, given.test)):
            if not roles.is_training_set(checksums, each):
                check_other_rows(model, each, by_position=not prepared.schema.named)
        samples, preparation = roles.by_counts(given, checksums), self.stated or preparation
        plain = self.opened.readings[-1]
        if reading is not plain and not samples.evidence.data_is_training:
            check_no_step_is_lost(model, given, prepared.steps, plain, self.tables)
            check_steps_were_used(
                model, given, prepared.steps, lambda: self._as_rows(plain, preparation, coding)
            )
        has_codes = any(each.codes for each in self.config.columns.values())
        is_stated = self.config.preparation or (preparation and has_codes)
        if coding is None or coding.keeps_classes:
            coding = OutcomeCoding()
        certainty: Certainty = "stated" if is_stated else "unverified"
        account = Account(self.opened, reading, certainty, preparation, coding)
        found = self._finished(model, samples, account, samples.evidence.data_is_training)
        if suspect is None or self.tables.data is None or samples.evidence.data_is_training:
            return found
        return replace(found, samples=said_to_differ(found.samples, suspect))

    def _as_rows(
        self, reading: Reading, preparation: Preparation | None, coding: OutcomeCoding | None
    ) -> tuple[Model | NonTreeModel, Samples]:
        if preparation and len(preparation.inputs) != len(reading.schema.columns):
            preparation = None  # it is for the inputs of an encoder, which this reading lacks
        return self.tables.as_rows(in_table_units(reading, preparation, coding), coding)

    def _finished(
        self, model: Model | NonTreeModel, samples: Samples, account: Account, is_proved: bool
    ) -> Matched:
        samples = self.tables.with_doubts(model, samples, is_proved)
        has_no_split = account.found is None or account.found.split is None
        is_outcome_unchecked = account.found is not None and not account.found.checks_outcomes
        if has_no_split and (is_outcome_unchecked or _stores_no_counts(account.reading)):
            samples = said_to_be_unverified(samples)
        samples = record.with_record(samples, account, schema_of(model), self.stated is not None)
        return Matched(model, samples, account.known)


def _checksums(model: Model | NonTreeModel, reading: Reading) -> Checksums:
    """A tree that was restated for dummies asks about other columns than its reading does."""
    return checksums_of_tree(model.tree) if isinstance(model, Model) else reading.checksums


def _stores_no_counts(reading: Reading) -> bool:
    checksums = reading.checksums
    if checksums.tree_count:
        return checksums.tree(0).is_sample
    return isinstance(reading.model, NonTreeModel) and reading.assembly.can_be_prepared


def _resampled(model: Model | NonTreeModel) -> Model | NonTreeModel:
    if isinstance(model, Model):
        origin = replace(model.tree.origin, resampled=True)
        return replace(model, tree=replace(model.tree, origin=origin))
    equation = model.equation and replace(model.equation, weighted=True)
    return replace(model, weighted=True, equation=equation, witness=None)
