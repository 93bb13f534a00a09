"""The scored list: each row with the model's answer, its group and the reason."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import isnan
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from explainer.app import writing
from explainer.app.analysis import Analysis, Original
from explainer.app.category_columns import with_categories_checked
from explainer.app.chosen_line import needed_focus
from explainer.app.formats import LISTS
from explainer.app.listed_reasons import listed_reasons
from explainer.app.pushes import asked_about
from explainer.app.scored_list import AddedColumns, write_listing
from explainer.app.shortlist import Shortlist
from explainer.app.telling_rows import telling_rows
from explainer.errors import ExplainerError, UsageError
from explainer.findings.case import printed_for
from explainer.findings.summary import Findings
from explainer.match.asking import Asked
from explainer.match.columns import adopt_names, match_rows
from explainer.match.narrow_types import check_types
from explainer.match.units import check_units
from explainer.measure.printed_cuts import as_printed
from explainer.measure.scored_rows import ScoredRows
from explainer.model.schema import Floats, Ints, Rows, Schema
from explainer.model.tree import NO_ANSWER, Tree
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_column, find_columns
from explainer.read.tables.read_table import read_parts
from explainer.read.tables.values import as_numbers
from explainer.words.conditions import Phrasing
from explainer.words.part import Part
from explainer.words.shortlist import ListTotals, ShortlistPart
from explainer.words.wording import Wording

RATE_DECIMALS = 6
CHANCE_DECIMALS = 8


class RowsWritten(int):
    """The number of rows in a list. `notes` says what it should hold, and what it lacks."""

    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ListOptions:
    top: int | None = None
    value: str | None = None
    sheet: str | int | None = None
    progress: Callable[[float], None] | None = None

    def __post_init__(self) -> None:
        is_count = isinstance(self.top, Integral) and not isinstance(self.top, bool)
        if self.top is not None and not (is_count and self.top >= 1):
            raise UsageError(f"--top must be a whole number from 1, but it is {self.top!r}.")


def write_scored(
    analysis: Analysis,
    words: Part,
    source: Any,
    path: Path,
    inputs: tuple[Path, ...],
    options: ListOptions,
) -> RowsWritten:
    writing.check_output(path, LISTS, inputs)
    annotator = _Annotator(analysis, words, source)
    if options.top is not None or options.value is not None:
        return _write_best(annotator, words, path, options)
    with writing.replacing(path) as out:
        reading: dict[str, Any] = {"sheet": options.sheet, "progress": options.progress}
        if analysis.original is None:
            reading["survey"] = annotator.survey
        written = RowsWritten(
            write_listing(source, out, path.suffix, annotator.annotate, **reading)
        )
    written.notes = annotator.notes
    return written


def _write_best(
    annotator: "_Annotator", words: Part, path: Path, options: ListOptions
) -> RowsWritten:
    """Reasons are worked out only for the rows that make the list."""
    shortlist = _shortlisted(annotator, options)
    table, chances, worth = shortlist.best()
    if not len(table):
        raise ExplainerError(f"No row of {table.name} has both an answer and a value to rank by.")

    def annotate(part: Table) -> AddedColumns:
        added = annotator.annotate(part)
        if options.value is None:
            return added
        codes = added.codes.tolist()
        columns = {name: [cells[c] for c in codes] for name, cells in added.columns.items()}
        columns[words.say("shortlist.worth")] = worth.round(RATE_DECIMALS).tolist()
        return AddedColumns(np.arange(len(part)), columns)

    with writing.replacing(path) as out:
        written = RowsWritten(write_listing(table, out, path.suffix, annotate))
    tied = int(np.count_nonzero(worth == worth[-1]))
    totals = ListTotals(
        rows=(len(table), shortlist.rows_seen),
        chances=(float(chances.sum()), shortlist.all_chances),
        worth=(float(worth.sum()), shortlist.all_worth),
        tied=(tied, tied + shortlist.left_in_a_tie(worth[-1])),
        unranked=shortlist.unranked,
    )
    summary = ShortlistPart(words.findings, words.wording)
    written.notes = (*summary.sentences(totals, options.value), *annotator.notes)
    return written


def _shortlisted(annotator: "_Annotator", options: ListOptions) -> Shortlist:
    shortlist = Shortlist(options.top)
    for table, done in read_parts(annotator.source, sheet=options.sheet):
        chances = worth = annotator.chances(table)
        if options.value is not None:
            with table.reading(find_column(table, options.value)) as cells:
                worth = chances * as_numbers(cells)
        shortlist.add(table, chances, worth)
        if options.progress:
            options.progress(done)
    return shortlist


class _Annotator:
    def __init__(self, analysis: Analysis, words: Part, source: Any) -> None:
        self.analysis, self.source = analysis, source
        self.findings, self.wording = words.findings, words.wording
        self.has_begun = False
        self.printed: Tree | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        if self.findings.past or self.findings.evidence.test or not self.analysis.has_groups:
            return ()
        return (
            f'"{self._level_name}" is blank, as the model\'s own numbers may not be real outcomes. '
            "Add --data or --test to fill it in.",
        )

    def survey(self, tables: Iterable[Table]) -> None:
        """Settles the cuts and their wording on all the rows, so that a group has one reason."""
        findings, parts = self.findings, map(self._asked_rows, tables)
        self.printed = _printed(findings, telling_rows(findings.exact, findings.tree, parts))

    def _asked_rows(self, table: Table) -> Rows:
        """Where names tell the columns apart, those that the tree never asks about are not read."""
        schema, asked = self.findings.schema, self.findings.tree.asked
        found = find_columns(table, schema.names)
        if asked and table.named and all(found[index] for index in asked):
            names = tuple(str(found[index]) for index in asked)
            table = replace(table, names=names, columns=tuple(table.cells[n] for n in names))
        return match_rows(table, schema, None, asked)

    def chances(self, table: Table) -> Floats:
        """Each row's chance of the focus outcome, or its number; NaN where it has no answer."""
        findings, original = self.findings, self.analysis.original
        column = 0
        if findings.schema.classes:
            column = needed_focus(findings.focus, findings.schema, "A ranked list")
        if original is None:
            rows = self._rows_for_tree(table)
            leaves = findings.exact.route(rows.values)
            return ScoredRows.by_tree(findings.exact, rows, leaves).outputs[:, column]
        if findings.schema.classes and not original.model.has_chances:
            raise UsageError(f"This {original.model.name} gives no chances to rank the rows by.")
        return self._asked(original, table)[1].outputs[:, column]

    def _is_first_part(self) -> bool:
        is_first, self.has_begun = not self.has_begun, True
        return is_first

    def _asked(self, original: Original, table: Table) -> tuple[Rows, Asked]:
        checked = original._replace(model=with_categories_checked(original.model, table))
        self.analysis = replace(self.analysis, original=checked)  # the next part may show less
        return asked_about(original, table, self.source, checks=self._is_first_part())

    def _rows_for_tree(self, table: Table) -> Rows:
        findings = self.findings
        rows = match_rows(table, findings.schema, None, findings.tree.asked)
        if self._is_first_part():
            check_units(findings.exact, rows, table.name)
        check_types(findings.exact, rows, table, self.source)
        return rows

    def annotate(self, table: Table) -> AddedColumns:
        if self.analysis.original is not None:
            return self._by_model(self.analysis.original, table)
        findings, say, rows = self.findings, self.wording.say, self._rows_for_tree(table)
        # Text is made once for each leaf.
        leaves, codes = np.unique(findings.exact.route(rows.values), return_inverse=True)
        printed = self.printed or _printed(findings, rows)
        phrasing = Phrasing(self._about(printed.schema, table), covers_every_case=False)
        answers = np.where(leaves == NO_ANSWER, np.nan, findings.exact.predictions[leaves])
        columns = {say("listing.prediction"): self._decoded(answers)}
        if findings.schema.classes:
            columns[say("listing.chance")] = self._chances(findings.exact.shares[leaves], answers)
        reasons = [
            say("listing.no_answer") if leaf == NO_ANSWER else phrasing.label(printed.path(leaf))
            for leaf in leaves.tolist()
        ]
        return AddedColumns(
            codes, columns | self._groups(leaves) | {say("listing.reason"): reasons}
        )

    def _by_model(self, original: Original, table: Table) -> AddedColumns:
        rows, asked = self._asked(original, table)
        say, tree = self.wording.say, self.findings.exact
        columns = {say("listing.prediction"): self._decoded(asked.answers)}
        if original.model.has_chances:
            columns[say("listing.chance")] = self._chances(asked.outputs, asked.answers)
        if self.analysis.has_groups:
            leaves, codes = np.unique(tree.route(rows.values), return_inverse=True)
            imitated = self._decoded(
                np.where(leaves == NO_ANSWER, np.nan, tree.predictions[leaves])
            )
            for name, cells in ({say("listing.stand_in"): imitated} | self._groups(leaves)).items():
                columns[name] = [cells[code] for code in codes.tolist()]
        wording = self._about(asked.rows.schema, table)
        columns[say("listing.reason")] = listed_reasons(original, asked, wording)
        return AddedColumns(np.arange(len(rows)), columns)

    def _about(self, schema: Schema, table: Table) -> Wording:
        if not any(find_columns(table, schema.names)):  # then the columns went by position
            schema = adopt_names(schema, table, None)
        return self.wording.about(schema)

    def _decoded(self, answers: Floats) -> list[Any]:
        decode = self.findings.schema.decoded_outcome
        return [None if isnan(answer) else decode(answer) for answer in answers.tolist()]

    def _chances(self, chances: Floats, answers: Floats) -> list[Any]:
        """Of the focus outcome; with several classes and no focus, of each row's verdict."""
        focus = self.findings.focus
        positions = np.nan_to_num(answers).astype(np.intp) if focus is None else focus
        chosen = np.where(np.isnan(answers), np.nan, chances[np.arange(len(chances)), positions])
        return [None if isnan(x) else x for x in chosen.round(CHANCE_DECIMALS).tolist()]

    def _groups(self, leaves: Ints) -> dict[str, list[Any]]:
        findings = self.findings
        positions = np.searchsorted(findings.exact.leaves, leaves).tolist()
        groups = [
            None if leaf == NO_ANSWER else findings.leaf_group(position, ())
            for leaf, position in zip(leaves.tolist(), positions, strict=True)
        ]
        if findings.past:
            levels = [group.level if group else None for group in groups]
        else:
            levels = [group.new_level if group else None for group in groups]
        return {
            self._level_name: [None if x is None else round(x, RATE_DECIMALS) for x in levels],
            self.wording.say("listing.group"): [group.first if group else None for group in groups],
        }

    @property
    def _level_name(self) -> str:
        focus = self.findings.focus
        if focus is not None:
            return self.wording.say("listing.rate", outcome=self.wording.label(focus))
        return self.wording.say(
            "listing.right" if self.findings.schema.classes else "listing.average"
        )


def _printed(findings: Findings, rows: Rows) -> Tree:
    """The report's own cuts where it had rows to shorten them by; else these rows do that."""
    has_rows = findings.evidence.data or findings.evidence.test
    tree = printed_for(findings, rows) if has_rows else as_printed(findings.exact, [rows])
    # Reasons mention blanks and unseen categories only where these rows have some.
    columns = tuple(
        replace(c, has_blanks=bool(np.isnan(v).any()), has_unseen=bool((v == c.unseen_code).any()))
        for c, v in zip(tree.schema.columns, rows.values, strict=True)
    )
    return replace(tree, schema=replace(tree.schema, columns=columns))
