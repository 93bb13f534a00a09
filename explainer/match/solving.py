"""Sets a reading and a table up as a puzzle, solves it, and reads the answer."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from explainer.errors import ExplainerError
from explainer.match import questions
from explainer.match.banded_outcomes import banded_codings
from explainer.match.columns import find_target
from explainer.match.other_rows import outputs_of
from explainer.match.outcomes import (
    OutcomeCoding,
    codings_as_numbers,
    distinct_labels,
    fits,
    outcome_codings,
)
from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.ingredients import by_name
from explainer.match.recovery.linear_search import recover_by_slopes
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.results import SURELY_THE_TABLE, Impasse, Puzzle, Recovered
from explainer.match.recovery.scaler_search import settled_by_scaler
from explainer.match.recovery.tree_search import recover_by_counts, recover_by_draws
from explainer.match.scaled_outcomes import scaled_codings
from explainer.match.stated import Known
from explainer.model.schema import Floats, Kind, Label, Schema
from explainer.read.models.preparation import Preparation, Recoding
from explainer.read.models.readings import Reading
from explainer.read.tables.cells import Table
from explainer.read.tables.percentages import learned_points
from explainer.read.tables.values import as_codes

FEW_LABELS = 12
WORDS_FOR_BLANK = ("unknown", "missing", "nan", "none", "na", "n/a")


def outcome_column(table: Table, schema: Schema, target: str | None) -> str:
    """Where several columns are no input, the one that has as many labels as there are classes."""
    try:
        return find_target(table, schema, target)
    except ExplainerError:
        if target is not None or not schema.named:
            raise
        raw = RawTable(
            (table,), {n: RawColumn(n, (c,)) for n, c in table.cells.items()}, RawColumn("", ())
        )
        used = {each.column for each in by_name(raw, schema) if each}
        spare = [column for name, column in raw.columns.items() if name not in used]
        if len(spare) > 1:
            few = (column for column in spare if column.has_few_levels)
            spare = [each for each in few if len(distinct_labels(each)) == len(schema.classes)]
        if len(spare) != 1:
            raise
        return spare[0].name


def puzzle_for(
    reading: Reading, table: RawTable, known: Known, label_sets: Sequence[tuple[Label, ...]]
) -> Puzzle:
    schema, outputs = reading.schema, outputs_of(reading.model)
    known = _with_label_sets(known, table, schema, label_sets)

    def predict(values: Sequence[Floats]) -> Floats:
        found = outputs(values)
        return found[:, 0] if schema.is_regression else found.argmax(axis=1) + 0 * found[:, 0]

    stated = known.outcome
    if stated is not None and (schema.is_regression or fits(stated, table.outcome, schema)):
        outcomes = [stated]
    else:
        outcomes = outcome_codings(table.outcome, schema)
    return Puzzle(
        schema, reading.checksums, predict, table, by_name(table, schema), known, outcomes
    )


def solved(puzzle: Puzzle) -> tuple[Puzzle, Recovered | Impasse]:
    """The puzzle comes back with all that a saved scaler settles."""
    facts = settled_by_scaler(puzzle)
    if facts.broken is not None:
        return facts.puzzle, Impasse(facts.broken, evidence=SURELY_THE_TABLE)
    found = _by_the_model(facts.puzzle)
    if not (isinstance(found, Recovered) and found.split) and not puzzle.is_brief:
        found = _with_outcome_changed(facts.puzzle) or found
    if isinstance(found, Recovered) and (place := facts.puzzle.scaler_rows):
        is_same = place[1].kind == "all" and np.array_equal(place[0].rows, found.row_set.rows)
        found = replace(found, is_scalers_table=is_same)
    return facts.puzzle, found


def _with_outcome_changed(puzzle: Puzzle) -> Recovered | None:
    """Only a proved split tells these codings from near ones."""
    is_stated = puzzle.known.outcome not in (None, OutcomeCoding())
    if is_stated or not (codings := _rarer_codings(puzzle)):
        return None
    found = _by_the_model(replace(puzzle, outcomes=codings))
    return found if isinstance(found, Recovered) and found.is_proved else None


def _rarer_codings(puzzle: Puzzle) -> list[OutcomeCoding]:
    """A score in bands; or for a model of amounts, one rescaled or labels numbered."""
    checksums, outcome = puzzle.checksums, puzzle.table.outcome
    first = checksums.tree(0) if checksums.tree_count else None
    if puzzle.schema.classes:
        if first is None or first.by_class is None:
            return []
        return banded_codings(outcome, first.by_class[0], int(first.tree.sizes[0]))
    has_sums = first is not None and first.sums is not None
    if not (has_sums or checksums.optimum):
        return []
    return scaled_codings(outcome, is_exact=has_sums) + codings_as_numbers(outcome)


def _by_the_model(puzzle: Puzzle) -> Recovered | Impasse:
    checksums, classes = puzzle.checksums, max(len(puzzle.schema.classes), 1)
    if checksums.optimum is not None:
        return recover_by_slopes(puzzle, checksums.optimum)
    if found := recover_by_draws(puzzle):
        return found
    if not checksums.tree_count or len(puzzle.table) * classes < (checksums.training_rows or 0):
        return Impasse()
    if any(len(children) > 2 for children in checksums.tree(0).tree.children):
        return Impasse()
    return recover_by_counts(puzzle)


def preparation_of(recodings: Sequence[Recoding | None], table: RawTable) -> Preparation:
    """With the columns in the model's order, where each input is a column of its own."""
    used = [each.column for each in recodings if each]
    is_one_each = len(set(used)) == len(used)
    return Preparation(
        tuple(recodings), tuple(used if is_one_each else (n for n in table.columns if n in used))
    )


def _with_label_sets(
    known: Known, table: RawTable, schema: Schema, label_sets: Sequence[tuple[Label, ...]]
) -> Known:
    """A label encoder belongs to the column all of whose labels it knows."""
    codes, outcome = dict(known.codes), known.outcome
    for labels in label_sets:
        by_label = {"" if x != x else str(x): code for code, x in enumerate(labels)}
        for name, column in table.columns.items():
            if _has_only(column, labels):
                codes.setdefault(name, _with_word_for_blank(by_label, column))
        could_be_classes = len(labels) == len(schema.classes) and labels != schema.classes
        if outcome is None and could_be_classes and _has_only(table.outcome, labels):
            outcome = OutcomeCoding(labels, tuple(range(len(labels))))
    return replace(known, codes=codes, outcome=outcome)


def _with_word_for_blank(codes: dict[str, int], column: RawColumn) -> dict[str, int]:
    """Blanks were filled with a word that only the encoder has."""
    own = set(map(str, column.levels.labels))
    words = [x for x in codes if x not in own and x.casefold() in WORDS_FOR_BLANK]
    is_filled = len(words) == 1 and (column.levels.of_rows == column.levels.blank).any()
    return {"": codes[words[0]], **codes} if is_filled else codes


def _has_only(column: RawColumn, labels: tuple[Label, ...]) -> bool:
    if column.numbers is not None:
        return False
    return not (as_codes(column.parts[0], labels, loosely=True) == len(labels)).any()


def is_as_given(
    recodings: Sequence[Recoding | None], shown: frozenset[int], puzzle: Puzzle
) -> bool:
    """Whether the table's columns are the model's inputs already, by name or else in order."""
    for index, each in enumerate(recodings):
        if each and learned_points(puzzle.schema.columns[index]):
            each = replace(each, is_percentage=False)
        if each is None or each.is_percentage:
            return False
        if each.form != "number" or (index in shown and not each.changes_nothing):
            return False
    if not puzzle.schema.named or not puzzle.table.tables[0].named:
        return is_in_place(recodings, puzzle.table)
    spelled_otherwise = set(puzzle.schema.names) - set(puzzle.table.columns)
    has_step_prefix = any("__" in name for name in spelled_otherwise)
    sources = [each and Ingredient(each.column) for each in recodings]
    return sources == by_name(puzzle.table, puzzle.schema) and not has_step_prefix


def lacks_an_encoded_column(recodings: Sequence[Recoding | None], puzzle: Puzzle) -> bool:
    """An idle input borrows another column's numbers, which an encoder or a log would refuse."""
    pairs = zip(recodings, puzzle.schema.columns, strict=True)
    return any(
        not each and (column.categories or column.floor is not None) for each, column in pairs
    )


def is_in_place(recodings: Sequence[Recoding | None], table: RawTable) -> bool:
    return [each.column for each in recodings if each] == list(table.columns)


def is_words(column: RawColumn) -> bool:
    """Categories, and not numbers with a stray word among them."""
    if column.numbers is not None or not column.has_few_levels:
        return False
    labels = column.levels.labels
    words = sum(str(label).strip()[:1].isalpha() for label in labels)
    return 2 * words > len(labels) or len(labels) <= FEW_LABELS


def used_inputs(puzzle: Puzzle) -> Collection[int]:
    if (optimum := puzzle.checksums.optimum) is None:
        return puzzle.checksums.used
    return {optimum.inputs.features[place].column for place in optimum.weights.nonzero()[1]}


def question_for(puzzle: Puzzle, impasse: Impasse) -> ExplainerError | None:
    """Where the search showed that the rows must not be used as they stand."""
    table, index = puzzle.table, impasse.input
    # A slope that proves neither order is no reason to doubt labels that are the model's own.
    is_at_face_value = puzzle.checksums.optimum is not None and OutcomeCoding() in puzzle.outcomes
    if impasse.is_about_outcome and not is_at_face_value:
        return questions.about_outcome(table.outcome, puzzle.schema, table.name)
    if index is None:
        is_sure = impasse.evidence >= SURELY_THE_TABLE
        return questions.about_broken_table(table.outcome.name, table.name) if is_sure else None
    lacks_columns = any(puzzle.named) and not all(puzzle.named[j] for j in used_inputs(puzzle))
    if impasse.rivals and not (lacks_columns and impasse.evidence < SURELY_THE_TABLE):
        first, other = impasse.rivals
        are_codes = first.form == other.form == "codes" and first.column == other.column
        if are_codes and questions.codes_with_blank(first) != questions.codes_with_blank(other):
            ways = {first.column: impasse.rivals} | dict(impasse.open_codes)
            return questions.about_rival_codes(ways, table.name, puzzle.known.is_alphabetical)
        column = table.columns[first.column]
        return questions.about_rivals(impasse.rivals, column, index, table.name)
    if impasse.evidence < SURELY_THE_TABLE or lacks_columns:
        return None
    if (named := puzzle.named[index]) is None:
        return questions.about_nameless(len(puzzle.named), index, table.name)
    column = table.columns[named.column]
    is_coded = named.level is None and puzzle.schema.columns[index].kind is Kind.NUMBER
    if is_coded and is_words(column):
        why = f"no usual way of numbering them fits {table.name}"
        return questions.about_unknown_codes([column], why, is_alphabet_tried=True)
    return questions.about_broken_table(named.column, table.name)
