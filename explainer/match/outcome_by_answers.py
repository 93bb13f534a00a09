"""Tells which label is which class by a model's answers, where no stored count can."""

import numpy as np

from explainer.match.as_given import named_by
from explainer.match.columns import match_rows
from explainer.match.given_tables import GivenTables
from explainer.match.other_rows import ROWS_SCORED, outputs_of, rises_with_outcome
from explainer.match.outcomes import OutcomeCoding, coding_by_answers
from explainer.match.questions import about_outcome
from explainer.match.recovery.results import Puzzle
from explainer.read.models.non_tree import schema_of
from explainer.read.models.readings import Reading

BEYOND_CHANCE = 5.0  # standard errors


def outcome_by_answers(reading: Reading, puzzle: Puzzle, tables: GivenTables) -> OutcomeCoding:
    """The one coding under which every class's chance rises with its label. Else a question."""
    table, column, classes = tables.all[0], puzzle.table.outcome, len(puzzle.schema.classes)
    model = named_by(reading.model, table, column.name)
    rows = match_rows(table, schema_of(model), None, skipped=column.name)
    some = np.arange(0, len(rows), 1 + len(rows) // (4 * ROWS_SCORED))
    outputs = outputs_of(model)(rows.take(some).values)
    answers = np.full(len(puzzle.table), np.nan)
    answers[some] = outputs.argmax(axis=1) + 0 * outputs[:, 0]
    codings = {*puzzle.outcomes, coding_by_answers(column, answers, classes)}
    passing = [
        each
        for each in filter(None, codings)
        if rises_with_outcome(outputs, each.as_learned(column, puzzle.schema)[some]).min()
        > BEYOND_CHANCE
    ]
    if len(passing) != 1 or len(passing[0].labels) != classes:
        raise about_outcome(column, puzzle.schema, puzzle.table.name)
    return passing[0]
