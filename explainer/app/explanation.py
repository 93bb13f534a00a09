"""`Explanation`: why the model gives one case its verdict."""

import os
from collections.abc import Iterable
from contextlib import suppress
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np

from explainer.app import writing
from explainer.app.analysis import Analysis, Original
from explainer.app.category_columns import with_categories_checked
from explainer.app.formats import CASES
from explainer.app.pushes import asked_about, pushes_for
from explainer.documents.case_text import case_text
from explainer.documents.html import case_html, framed
from explainer.documents.pages import Pages
from explainer.errors import ExplainerError, UsageError
from explainer.findings.case import Case, examine, group_at, with_second_opinion
from explainer.findings.model_change import ChangeSearch
from explainer.findings.reasons import CasePushes
from explainer.findings.summary import Findings
from explainer.match.columns import match_rows
from explainer.match.units import check_units
from explainer.measure.usual_values import usual_by_cuts
from explainer.model.combinations import Limits
from explainer.model.conditions import Condition
from explainer.model.schema import Kind, Label, Rows
from explainer.model.tree import NO_ANSWER
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.read_table import read_table
from explainer.words.case import CasePart


class Explanation:
    """Made by `Report.why`. Printing it gives the verdict and the reasons."""

    def __init__(self, case: Case, pages: Pages, inputs: tuple[Path, ...]) -> None:
        self._case, self._pages, self._inputs = case, pages, inputs
        self._words = CasePart(pages.findings, pages.wording, case)

    @property
    def prediction(self) -> Label:
        """The model's own label, or its number."""
        return self._case.schema.decoded_outcome(self._case.prediction)

    @property
    def group(self) -> int | None:
        """None for a model that is not one tree, if it came with no rows to form groups from."""
        return self._case.group.first if self._case.has_group else None

    @property
    def contributions(self) -> dict[str, float]:
        """Each original column's push towards the focus outcome, or the predicted number.

        With `baseline` they add up to the model's own score: log-odds for boosting and logistic
        models, a chance for forests and trees. With several classes and no focus, it is the
        verdict's score.
        """
        return dict(zip(self._case.schema.names, self._pushes.contributions, strict=True))

    @property
    def baseline(self) -> float:
        """The score from which `contributions` are measured."""
        return self._pushes.baseline

    @property
    def _pushes(self) -> CasePushes:
        if self._case.pushes is None:
            raise ExplainerError(
                "This model's answer is not a sum, so its columns can be weighed only against a "
                "typical case that it has an answer for. Add --data, with complete rows."
            )
        return self._case.pushes

    @property
    def reasons(self) -> list[str]:
        return self._words.reasons

    @property
    def change(self) -> dict[str, Any]:
        """New values, by original column, that would alter the verdict; empty if none would."""
        changed = ((self._case.schema.columns[index], value) for index, value in self._case.changes)
        return {column.name: column.decoded(value) for column, value in changed}

    def save(self, *paths: str | os.PathLike[str]) -> None:
        """Write one page, with the case's path through a tree or a chart of its reasons.

        Parameters
        ----------
        paths
            Each suffix chooses a format: .pdf or .html.
        """
        writing.write_each(
            paths, CASES, self._inputs, lambda path: {path: self._page(path.suffix.lower())}
        )

    def _page(self, suffix: str) -> bytes:
        if suffix == ".html":
            return case_html(self._pages, self._words).encode()
        from explainer.documents.pdf import case_pdf

        return case_pdf(self._pages, self._words)

    def __str__(self) -> str:
        return case_text(self._words).rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return framed(case_html(self._pages, self._words), self._words.heading)


def explain_case(
    source: Any, analysis: Analysis, pages: Pages, inputs: tuple[Path, ...]
) -> Explanation:
    findings, table = pages.findings, _one_row(source)
    columns = pages.wording.config.columns
    fixed = (i for i, n in enumerate(findings.schema.names) if n in columns and columns[n].fixed)
    limits = Limits(frozenset(fixed), analysis.combinations)
    if analysis.original is None:
        case = _by_tree(findings, table, limits)
    else:
        case = _by_model(findings, analysis.original, table, source, limits)
    subject = findings.evidence.subject
    if findings.equation and not (subject and subject.has_own_equation):
        # A case need give only what the tree asks. The equation is then left out.
        with suppress(ExplainerError):
            used = {term.column for term in findings.equation.terms}
            encoded = match_rows(table, findings.equation.schema, None, needed=used)
            case = with_second_opinion(case, findings, encoded)
    return Explanation(case, pages, inputs)


def _by_tree(findings: Findings, table: Table, limits: Limits) -> Case:
    row = match_rows(table, findings.schema, None, needed=findings.tree.asked)
    check_units(findings.exact, row, table.name)
    [leaf] = findings.exact.route(row.values).tolist()
    if leaf == NO_ANSWER:
        raise _refused(row, [index for index in findings.tree.asks.tolist() if index >= 0])
    return examine(findings, row, leaf, _unseen_values(table, row), limits)


def _by_model(
    findings: Findings, original: Original, table: Table, source: Any, limits: Limits
) -> Case:
    with_categories_checked(original.model, table)
    row, asked = asked_about(original, table, source, checks=True)
    model, schema, answer = original.model, asked.rows.schema, float(asked.answers[0])
    if isnan(answer):
        raise _refused(row, range(len(row.values)))
    values = tuple(float(column[0]) for column in asked.rows.values)
    usual = original.usual or usual_by_cuts(schema, model.ensemble, original.ranked)
    search = ChangeSearch(
        schema, values, asked.answer, asked.scorer.outputs, usual, limits, original.ranked
    )
    changes, after_change = search.smallest()
    pushes = pushes_for(original, asked, asked.rows.values)
    [leaf] = findings.exact.route(row.values).tolist()
    return Case(
        schema,
        values,
        {},
        answer,
        group_at(findings, leaf),
        has_group=original.usual is not None and leaf != NO_ANSWER,
        changes=changes,
        after_change=after_change,
        is_limited=True,
        pushes=None if pushes is None else CasePushes.of(pushes, schema, answer, findings.focus),
        own_chances=tuple(asked.outputs[0].tolist()) if model.has_chances else (),
    )


def _one_row(source: Any) -> Table:
    is_list = isinstance(source, list | tuple | np.ndarray)
    is_flat = is_list and all(np.ndim(v) == 0 and not isinstance(v, dict) for v in source)
    table = read_table([list(source)] if is_flat else source)
    if len(table) != 1:
        raise UsageError(f"Give one case to explain, not {len(table):,} rows.")
    return table


def _unseen_values(table: Table, row: Rows) -> dict[int, str]:
    names = find_columns(table, row.schema.names) if table.named else table.names
    return {
        index: str(table.cells[name].coded.labels[0])
        for index, (column, name) in enumerate(zip(row.schema.columns, names, strict=False))
        if name and column.kind is Kind.CATEGORY and row.values[index][0] == column.unseen_code
    }


def _refused(row: Rows, asked: Iterable[int]) -> ExplainerError:
    columns = row.schema.columns
    taken = (
        Condition.anything(i, columns[i]) - Condition.out_of_domain(i, columns[i]) for i in asked
    )
    refusing = (each.column for each in taken if not each.holds(row.values[each.column][0]))
    index = next(refusing, None)
    if index is None:
        return ExplainerError("The model has no answer for this case. Check each of its values.")
    column = columns[index]
    if isnan(row.values[index][0]):
        return ExplainerError(
            f'The model has no answer where "{column.name}" is blank. Fill it in.'
        )
    if column.kind is not Kind.CATEGORY:
        return ExplainerError(
            f'The model has no answer where "{column.name}" is {row.values[index][0]:g}, which a '
            "step such as a logarithm cannot take. Check that value."
        )
    known = ", ".join(map(str, column.categories[:12]))
    return ExplainerError(
        f'The model has no answer for this value of "{column.name}". Use one that it knows: {known}'
    )
