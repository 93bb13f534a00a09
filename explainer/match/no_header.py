"""Finds the outcome in a file with no header, where --target is what the script called it."""

from contextlib import suppress
from dataclasses import replace

from explainer.config import Config
from explainer.errors import ExplainerError
from explainer.match import record
from explainer.match.given_tables import GivenTables
from explainer.match.matching import Matched, matched
from explainer.match.outcomes import distinct_labels
from explainer.match.raw_table import RawColumn
from explainer.model.match_record import PreparationStep
from explainer.model.schema import Schema
from explainer.read.models.readings import OpenedModel
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_columns

MOST_TRIED = 4


def lacks_its_target(tables: GivenTables) -> bool:
    first = tables.all[0]
    if tables.target is None or first.named or first.target:
        return False
    return find_columns(first, [tables.target])[0] is None


def matched_without_header(
    opened: OpenedModel, tables: GivenTables, config: Config
) -> tuple[GivenTables, Matched]:
    """The tables come back with the target's name on the column that the model bears out."""
    first, schema = tables.all[0], opened.readings[0].schema
    possible = _possible_outcomes(first, schema)
    is_only_one = len(possible) == 1 and len(first.names) == len(schema.columns) + 1
    for name in possible[:MOST_TRIED]:
        data, test = (_renamed(each, name, tables.target) for each in (tables.data, tables.test))
        renamed = replace(tables, data=data, test=test)
        with suppress(ExplainerError):
            match = matched(opened, renamed, config)
            if _is_proved(match) or (is_only_one and schema.classes):
                step = PreparationStep("no_header", values=(first.names.index(name) + 1,))
                return renamed, replace(match, samples=record.led_by([step], match.samples))
    likeliest = possible[0] if possible else first.names[-1]
    raise ExplainerError(
        f'{first.name} has no header, so no column is called "{tables.target}", and the model\'s '
        "numbers do not show which is the outcome. Give its position, counted from 1, as in "
        f'--target "{likeliest}", or add a first line with the columns\' names.'
    )


def _possible_outcomes(table: Table, schema: Schema) -> list[str]:
    """From the two ends inwards."""
    names = dict.fromkeys(
        x for pair in zip(table.names[::-1], table.names, strict=True) for x in pair
    )
    columns = [RawColumn(name, (table.cells[name],)) for name in names]
    if schema.is_regression:
        return [each.name for each in columns if each.numbers is not None]
    few = (each for each in columns if each.has_few_levels)
    return [each.name for each in few if len(distinct_labels(each)) == len(schema.classes)]


def _renamed(table: Table | None, name: str, target: str | None) -> Table | None:
    if table is None or table.named or target is None:
        return table
    return replace(table, names=tuple(target if each == name else each for each in table.names))


def _is_proved(match: Matched) -> bool:
    samples = match.samples
    is_own = samples.evidence.data_is_training or samples.training_counts is not None
    return is_own and all(doubt.is_about_test for doubt in samples.evidence.doubts)
