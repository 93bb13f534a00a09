"""Adds guesses to the table and searches again. A guess is used only where a split proves it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from explainer.match.formulas import with_columns
from explainer.match.guesses.candidates import Candidates
from explainer.match.guesses.evidence import MANY_GUESSES, can_be_proved
from explainer.match.guesses.fills import Fill, from_neighbours
from explainer.match.guesses.labels import LabelSource, sources_by_labels
from explainer.match.guesses.parts import ColumnPart, parts_of
from explainer.match.raw_table import RawColumn, RawTable
from explainer.match.recovery.ingredients import by_name
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.results import Puzzle, Recovered
from explainer.match.solving import solved, used_inputs
from explainer.model.match_record import PreparationStep
from explainer.model.schema import Kind, Schema
from explainer.read.models.preparation import Recoding

MOST_ROWS, MOST_MISSING, MOST_NAMELESS, MOST_READINGS = 50_000, 16, 60, 4


class Guess(NamedTuple):
    puzzle: Puzzle  # of the table with the guesses in it
    found: Recovered
    formulas: tuple[str, ...]
    steps: list[PreparationStep]


def proved_guess(puzzle: Puzzle) -> Guess | None:
    if len(puzzle.table) > MOST_ROWS or not (
        puzzle.checksums.tree_count or puzzle.checksums.optimum
    ):
        return None
    parts = list(parts_of(puzzle.table)) if puzzle.table.tables[0].named else []
    if not any(puzzle.named):
        # An equation's slopes alone cannot choose among so many layouts and guesses.
        is_checked = puzzle.checksums.tree_count or puzzle.checksums.scaled
        if not is_checked or len(puzzle.named) > MOST_NAMELESS:
            return None
        return _for_nameless(puzzle, parts) or _by_neighbours(puzzle)
    readings = islice(product(*sources_by_labels(puzzle, parts)), MOST_READINGS)
    return _only([_for_named(puzzle, parts, x) for x in readings]) or _by_neighbours(puzzle)


def _only(guesses: Sequence[Guess | None]) -> Guess | None:
    """Where two are proved, the model cannot tell them apart."""
    proved = list(filter(None, guesses))
    return proved[0] if len(proved) == 1 else None


def _for_nameless(puzzle: Puzzle, parts: list[ColumnPart]) -> Guess | None:
    made = Candidates(puzzle, parts)
    if not puzzle.table.tables[0].named or not made.for_nameless():
        return None
    guess = _proved(replace(puzzle, table=_with(puzzle.table, made.added), is_brief=True), made)
    if guess is None:
        return None
    found, count = guess.found, len(made.added)
    guessed = (j for j in found.shown if (x := found.recodings[j]) and x.column in made.added)
    return guess if _is_beyond_luck(guess, guessed, count) else None


def _is_beyond_luck(guess: Guess, inputs: Iterable[int], guesses: int = MANY_GUESSES) -> bool:
    checksums, is_resampled = guess.puzzle.checksums, guess.found.resampling is not None
    return all(can_be_proved(checksums, index, guesses, is_resampled) for index in inputs)


def _for_named(
    puzzle: Puzzle, parts: list[ColumnPart], sources: Sequence[LabelSource]
) -> Guess | None:
    """Fills by group come second, since they would be rivals of a plain fill."""
    by_labels = {index: each for source in sources for index, each in source.named.items()}
    named = [by_labels.get(index, each) for index, each in enumerate(puzzle.named)]
    numbers = [j for j in sorted(used_inputs(puzzle)) if j not in by_labels]
    missing = [j for j in numbers if named[j] is None]
    if len(missing) > MOST_MISSING or any(_kind(puzzle, j) is not Kind.NUMBER for j in missing):
        return None
    made = Candidates(puzzle, parts, {source.column.name: source.column for source in sources})
    wholes = {
        j: puzzle.table.columns[own.column]
        for j in numbers
        if (own := named[j]) and own.level is None and _kind(puzzle, j) is Kind.NUMBER
    }
    changed = _beside_own(puzzle, wholes, made.in_place_of)
    changed |= {j: made.for_missing(j) for j in missing if can_be_proved(puzzle.checksums, j)}

    def attempt(candidates: dict[int, list[Ingredient]], is_brief: bool) -> Guess | None:
        own = replace(puzzle, named=named, candidates=candidates, is_brief=is_brief)
        guess = _proved(replace(own, table=_with(puzzle.table, made.added)), made)
        guessed = [j for j in (*missing, *candidates) if guess and _is_guessed(guess, j)]
        return guess if guess and _is_beyond_luck(guess, guessed) else None

    if (changed or by_labels) and (guess := attempt(changed, is_brief=False)):
        return guess
    filled = _beside_own(puzzle, wholes, lambda _, column: made.filled(column))
    return attempt(filled | changed, is_brief=True) if filled else None


def _is_guessed(guess: Guess, index: int) -> bool:
    own = guess.found.recodings[index]
    return own is not None and (own.form == "bands" or own.column in guess.formulas)


def _beside_own(
    puzzle: Puzzle,
    columns: dict[int, RawColumn],
    others_for: Callable[[int, RawColumn], list[Ingredient]],
) -> dict[int, list[Ingredient]]:
    others = {index: others_for(index, column) for index, column in columns.items()}
    return {
        index: list(dict.fromkeys([Ingredient(columns[index].name), *own]))
        for index, own in others.items()
        if own and can_be_proved(puzzle.checksums, index)
    }


def _kind(puzzle: Puzzle, index: int) -> Kind:
    return puzzle.schema.columns[index].kind


def _by_neighbours(puzzle: Puzzle) -> Guess | None:
    """Where one direction proves a split and the other does not, so that the fills must matter."""
    named = puzzle.named_columns
    columns = (c for c in puzzle.table.columns.values() if c.name in named or not all(puzzle.named))
    blank = [c for c in columns if 0 < c.blank_rows(by_hand=False).mean() < 1]
    if not blank:
        return None
    return _only([next(_filled_from(puzzle, blank, way), None) for way in ("above", "below")])


def _filled_from(puzzle: Puzzle, blank: list[RawColumn], way: str) -> Iterator[Guess]:
    for fills in from_neighbours(blank, way):
        columns = {x.column: RawColumn(x.column, (x.cells,)).tidied() for x in fills}
        table = _with(puzzle.table, columns)
        own = replace(puzzle, table=table, named=by_name(table, puzzle.schema), is_brief=True)
        made = Candidates(puzzle, (), fills={each.column: each for each in fills})
        if guess := _proved(own, made):
            yield guess


def _with(table: RawTable, columns: Mapping[str, RawColumn]) -> RawTable:
    cells = {name: column.parts[0] for name, column in columns.items()}
    own = with_columns(table.tables[0], cells)
    return replace(table, tables=(own,), columns=table.columns | dict(columns))


def _proved(puzzle: Puzzle, made: Candidates) -> Guess | None:
    """With only those of the added columns that are used, and each filled one in its own place."""
    puzzle, found = solved(puzzle)
    if not isinstance(found, Recovered) or not found.is_proved:
        return None
    used = dict.fromkeys(each.column for each in found.recodings if each)
    fills = {name: made.fills[name] for name in used if name in made.fills}
    formulas = tuple(name for name in used if name in made.added and name not in fills)
    columns = {
        fills[name].column: replace(puzzle.table.columns[name], name=fills[name].column)
        for name in fills
    }
    if len(columns) < len(fills):
        return None
    table = _with(made.puzzle.table, columns | {name: made.added[name] for name in formulas})
    recodings = tuple(
        _as_filled(each, fills[each.column], column.takes_blank)
        if each and each.column in fills
        else each
        for each, column in zip(found.recodings, puzzle.schema.columns, strict=True)
    )
    steps = [
        *_formula_steps(formulas, recodings, puzzle.schema),
        *_fill_steps(list(fills.values())),
    ]
    return Guess(replace(puzzle, table=table), replace(found, recodings=recodings), formulas, steps)


def _as_filled(recoding: Recoding, fill: Fill, takes_blank: bool) -> Recoding:
    """The model never met a blank there, so a new row with one gets no answer."""
    return replace(recoding, column=fill.column, refuses_blank=takes_blank)


def _formula_steps(
    formulas: Sequence[str], recodings: Sequence[Recoding | None], schema: Schema
) -> Iterator[PreparationStep]:
    """An input lends a formula its name, unless it is only the logarithm or the age of that."""
    names: dict[str, str] = {}
    for each, name in zip(recodings, schema.names, strict=True) if schema.named else ():
        if each and each.column in formulas and each.form in ("number", "codes", "dummy"):
            own = name.rpartition("_")[0] if each.form == "dummy" else name
            if own and own not in names.values():
                names.setdefault(each.column, own)
    yield from (PreparationStep("worked_out_as", (name,), (x,)) for x, name in names.items())
    if others := tuple(x for x in formulas if x not in names):
        yield PreparationStep("worked_out", values=others)


def _fill_steps(fills: list[Fill]) -> list[PreparationStep]:
    columns = defaultdict(list)
    for fill in fills:
        columns[fill.step].append(fill.column)
    return [replace(step, columns=tuple(names)) for step, names in columns.items()]
