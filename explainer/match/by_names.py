"""The preparation that a model's input names and the stated codes settle, with no proof."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from explainer.match import questions
from explainer.match.columns import encoded_column
from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.completion import completed
from explainer.match.recovery.ingredients import is_absent_dummy
from explainer.match.recovery.results import Impasse, Puzzle
from explainer.match.solving import FEW_LABELS, is_in_place, is_words, preparation_of
from explainer.match.stated import Statement
from explainer.model.schema import Kind
from explainer.read.models.preparation import Preparation, Recoding

FEW_MISSING = 2  # for so few, matching by name says which column is missing and which is near it


def by_names_alone(puzzle: Puzzle, statement: Statement, impasse: Impasse) -> Preparation | None:
    """None where there is nothing to do."""
    if not any(puzzle.named):
        _check_positions(puzzle, impasse)
        return None
    columns = puzzle.schema.columns
    used = puzzle.checksums.used or range(len(columns))
    unmatched = [j for j, each in enumerate(puzzle.named) if not each]
    stems = {j: is_absent_dummy(columns[j].name, puzzle.named) for j in unmatched}
    missing = [j for j in unmatched if not stems[j] and not columns[j].is_discarded]
    has_dummies = any(each and each.level is not None for each in puzzle.named)
    _check_outcome_is_no_input([columns[j].name for j in missing], puzzle.table)
    if set(missing) & set(used):
        claimed = {each.column for each in puzzle.named if each}
        spare = [name for name in puzzle.table.columns if name not in claimed]
        raise questions.about_missing([columns[j].name for j in missing], spare, puzzle.table.name)
    if 0 < len(missing) <= FEW_MISSING and not has_dummies:
        return None
    recodings = _recodings(puzzle, statement, used)
    for stem in set(filter(None, stems.values())):
        labels = {j: columns[j].name.removeprefix(f"{stem}_") for j in stems if stems[j] == stem}
        _add_absent_dummies(recodings, stem, labels)
    changing = [
        each
        for index, each in enumerate(recodings)
        if each and (each.form != "number" or (index in used and not each.changes_nothing))
    ]
    is_laid_out = changing or (not puzzle.schema.named and not is_in_place(recodings, puzzle.table))
    return preparation_of(recodings, puzzle.table) if is_laid_out else None


def _check_outcome_is_no_input(missing: list[str], table: RawTable) -> None:
    outcome = table.outcome
    labels = outcome.levels.labels if missing and outcome.has_few_levels else ()
    own = {outcome.name, *(f"{outcome.name}_{label}" for label in labels)}
    if name := next((each for each in missing if each in own), None):
        raise questions.about_outcome_as_input(name, outcome.name, table.name)


def _check_positions(puzzle: Puzzle, impasse: Impasse) -> None:
    table, width = puzzle.table, len(puzzle.schema.columns)
    if puzzle.schema.named or not table.tables[0].named:
        return
    if len(table.columns) != width or any(map(is_words, table.columns.values())):
        raise questions.about_nameless(width, impasse.input, table.name)


def _recodings(
    puzzle: Puzzle, statement: Statement, used: Collection[int]
) -> list[Recoding | None]:
    recodings = list(completed(puzzle, {}))
    for index, each in enumerate(recodings):
        if each and each.form == "dummy" and each.equals == _filling_level(puzzle, each.column):
            recodings[index] = replace(each, blank=1.0)
    as_numbers = {
        index: puzzle.table.columns[each.column]
        for index, each in enumerate(puzzle.named)
        if each and each.level is None and puzzle.schema.columns[index].kind is Kind.NUMBER
    }
    as_numbers = {index: column for index, column in as_numbers.items() if index in used}
    for index, column in as_numbers.items():
        if _has_a_stray_word(column) and column.name not in puzzle.known.codes:
            # Its error names the cell, which is why the search failed.
            encoded_column(puzzle.table.tables[0], column.name, puzzle.schema.columns[index])
    _check_codes_are_stated(puzzle, as_numbers.values())
    for index, column in as_numbers.items():
        recodings[index] = _whole_column(puzzle, column, statement)
    return recodings


def _filling_level(puzzle: Puzzle, name: str) -> int | None:
    """The label that blanks became before dummies were made. In the config, the commonest."""
    if puzzle.known.blanks.get(name) != 1:
        return puzzle.known.filling_levels.get(name)
    levels = puzzle.table.columns[name].levels
    return int(np.bincount(levels.of_rows)[: levels.blank].argmax())


def _has_a_stray_word(column: RawColumn) -> bool:
    if column.numbers is not None:
        return False
    labels = column.levels.labels
    return 2 * sum(str(label).strip()[:1].isdigit() for label in labels) > len(labels) > FEW_LABELS


def _whole_column(puzzle: Puzzle, column: RawColumn, statement: Statement) -> Recoding:
    stated = statement.recoding_of(column.name)
    if stated.form == "codes":
        return stated
    if codes := dict(puzzle.known.codes.get(column.name, {})):
        blank = codes.pop("", stated.blank)
        return Recoding(column.name, "codes", tuple(codes), tuple(codes.values()), blank=blank)
    if is_words(column):
        return questions.alphabetical(column)
    if column.name in puzzle.known.altered:
        return puzzle.known.altered[column.name]
    if column.name in puzzle.known.zeros:
        return replace(stated, form="nonzero", blank=puzzle.known.zeros[column.name])
    return replace(stated, blank=puzzle.known.blanks.get(column.name, stated.blank))


def _check_codes_are_stated(puzzle: Puzzle, columns: Iterable[RawColumn]) -> None:
    """The alphabet does not say what became of a blank."""
    known = puzzle.known
    unstated = [each for each in columns if is_words(each) and each.name not in known.codes]
    if known.is_alphabetical:
        unstated = [each for each in unstated if each.blank_rows(by_hand=True).any()]
    if unstated:
        why = f"its own numbers bear out no usual way of numbering them in {puzzle.table.name}"
        raise questions.about_unknown_codes(unstated, why, known.is_alphabetical)


def _add_absent_dummies(
    recodings: list[Recoding | None], stem: str, absent: dict[int, str]
) -> None:
    """A label that the model names and these rows lack is still one of the categories."""
    siblings = {j: each for j, each in enumerate(recodings) if each and each.column == stem}
    seen = next(iter(siblings.values())).labels
    labels = (*seen, *absent.values())
    for index, each in siblings.items():
        marks_blanks = each.equals == len(seen)
        equals = len(labels) if marks_blanks else each.equals
        recodings[index] = replace(each, labels=labels, equals=equals)
    for index, label in absent.items():
        recodings[index] = Recoding(stem, "dummy", labels, equals=labels.index(label))
