"""The tables that the user gave, as rows for a model, checked against it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from explainer.match.as_given import named_by, supplied_for, with_schema
from explainer.match.dummies import tree_without_dummies
from explainer.match.formulas import with_formulas
from explainer.match.other_rows import check_other_rows, doubts_about
from explainer.match.outcomes import OutcomeCoding
from explainer.match.raw_table import is_duration
from explainer.match.roles import Samples
from explainer.match.supplied import Supplied
from explainer.model.evidence import Evidence, Model
from explainer.model.match_record import Doubt
from explainer.read.models.non_tree import NonTreeModel, schema_of, witness_of
from explainer.read.models.readings import Reading
from explainer.read.tables.cells import Table

UNVERIFIED_DATA = Doubt("test_unverified", is_about_test=False)


@dataclass(frozen=True, eq=False)
class GivenTables:
    data: Table | None
    test: Table | None
    target: str | None

    @property
    def all(self) -> list[Table]:
        return [table for table in (self.data, self.test) if table is not None]

    def with_formulas(self, names: Sequence[str]) -> "GivenTables":
        data, test = (
            None if x is None else with_formulas(x, names) for x in (self.data, self.test)
        )
        return replace(self, data=data, test=test)

    def as_rows(
        self, reading: Reading, coding: OutcomeCoding | None, found_target: str | None = None
    ) -> tuple[Model | NonTreeModel, Samples]:
        """The model in the tables' own names and labels, and the tables in its columns."""
        model, first = reading.model, self.all[0]
        target = self.target or (None if first.target else found_target)
        if isinstance(model, Model) and not reading.assembly.can_be_prepared:
            model = replace(model, tree=tree_without_dummies(model.tree, first))
        model = named_by(model, first, target)
        schema, earlier = schema_of(model), model.evidence if isinstance(model, Model) else None
        if isinstance(model, Model) and self.data is not None and earlier is None:
            # An imputer only suggests that a column has blanks. The rows will tell.
            schema = schema.marking(range(len(schema.columns)), has_blanks=False)
        shown = schema
        if coding is not None:
            shown = replace(schema, classes=coding.names(schema, schema.target or ""))

        def supplied(table: Table | None) -> Supplied | None:
            if table is None:
                return None
            found = supplied_for(schema, table, target, coding)
            return replace(found, rows=replace(found.rows, schema=shown))

        samples = Samples(supplied(self.data), supplied(self.test), earlier or Evidence())
        return with_schema(model, shown), samples

    def check_test(self, model: Model | NonTreeModel, samples: Samples, by_position: bool) -> None:
        """For a test that came apart from rows that are proved, and so have shown their units."""
        has_durations = any(is_duration(self.all[0], name) for name in self.all[0].names)
        if samples.test and not has_durations:
            check_other_rows(model, samples.test, by_position)

    def with_doubts(
        self, model: Model | NonTreeModel, samples: Samples, is_proved: bool
    ) -> Samples:
        if isinstance(model, NonTreeModel) and model.on_frame is not None:
            return samples
        is_tree = isinstance(model, Model)
        witness, doubts = witness_of(model), list(samples.evidence.doubts)
        used = (
            sorted(witness.asked) if witness and is_tree else range(len(schema_of(model).columns))
        )
        if samples.data and not is_proved:
            doubts += doubts_about(samples.data, witness, used, is_test=False)
        if samples.test and self.test is not None:
            doubts += doubts_about(samples.test, witness, used, is_test=True)
        return replace(samples, evidence=replace(samples.evidence, doubts=tuple(doubts)))


def said_to_be_unverified(samples: Samples) -> Samples:
    """Where every figure rests on rows that nothing ties to the model."""
    evidence = samples.evidence
    if samples.data is None or samples.test is not None or evidence.doubts:
        return samples
    return replace(samples, evidence=replace(evidence, doubts=(UNVERIFIED_DATA,)))


def said_to_differ(samples: Samples, column: str) -> Samples:
    """Unless page one doubts the data already."""
    evidence = samples.evidence
    others = [each for each in evidence.doubts if each != UNVERIFIED_DATA]
    if any(not each.is_about_test for each in others):
        return samples
    doubts = (Doubt("rows_differ", (column,)), *others)
    return replace(samples, evidence=replace(evidence, doubts=doubts))
