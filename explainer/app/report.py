"""`Report`: a finished analysis, in every format."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explainer.app import advice, writing
from explainer.app.analysis import Analysis
from explainer.app.config_checks import check_phrase
from explainer.app.databases import OpenTables, TableAccess
from explainer.app.document_files import Document
from explainer.app.formats import DIAGRAMS, MODELS, RULE_FORMATS
from explainer.app.inputs import is_path
from explainer.config import Config
from explainer.errors import ExplainerError, UsageError, as_path, suggestion
from explainer.findings.summary import Findings
from explainer.model.withholding import evidence_as_counted
from explainer.words.cautions import CautionsPart
from explainer.words.own_sentences import own_sentences
from explainer.words.sampling import sampling_notes
from explainer.words.wording import Wording, our_message

if TYPE_CHECKING:
    from email.message import EmailMessage

    import pandas as pd

    from explainer.app.check import Check
    from explainer.app.explanation import Explanation
    from explainer.app.predict import RowsWritten
    from explainer.documents.json_report import ReportData
    from explainer.documents.pages import Pages

FEWEST_GROUPS, SHORTEST_NAME = 6, 45  # for a PDF that would run past its limit of pages

PathName = str | os.PathLike[str]


class Report:
    """A finished analysis, made by `explain`. It holds aggregates only, and no row.

    Examples
    --------
    >>> import explainer, pandas
    >>> loans = pandas.DataFrame({"years": [1, 2, 8, 9], "status": ["bad", "bad", "good", "good"]})
    >>> report = explainer.explain(loans, target="status")
    >>> report.importance
    {'years': 1.0}
    >>> report.why({"years": 1}).prediction
    'bad'
    >>> report.save("report.html", "report.json")
    >>> report.save_diagram("tree.svg")
    >>> report.save_model("tree.json")
    >>> report.predict(loans, "scored.csv")
    4
    >>> report.text("sql").split()[0]
    'CASE'
    >>> report.email("team@example.com", "Loan risk")["Subject"]
    'Loan risk'
    """

    def __init__(
        self,
        analysis: Analysis,
        config: Config,
        focus: int | None,
        templates: Path | None,
        inputs: tuple[Path, ...],
        access: TableAccess | None = None,
    ) -> None:
        model, tree = analysis.model, analysis.printed
        self._analysis, self._templates, self._inputs = analysis, templates, inputs
        self._access = access or TableAccess()
        self._findings = Findings(
            model.tree,
            tree,
            analysis.equation,
            evidence_as_counted(model),
            focus,
            analysis.model_file,
            known_beforehand=frozenset(n for n, c in config.columns.items() if c.known_beforehand),
        )
        check_phrase(config, tree.schema, self._findings.focus)
        spread = float(np.ptp(tree.predictions[tree.leaves]))
        is_stand_in, own = bool(tree.origin.stands_in_for), own_sentences(templates, config.lang)
        self._wording = Wording(config, tree.schema, spread, is_stand_in, sentences=own)

    @cached_property
    def _data(self) -> "ReportData":
        return self._fresh_data()

    def _fresh_data(self) -> "ReportData":
        """For a result that the caller may change."""
        from explainer.documents.json_report import ReportData

        return ReportData(self._findings, self._wording)

    @property
    def rules(self) -> list[dict[str, Any]]:
        """Each rule's `text`, `prediction` and `conditions`, as in the JSON."""
        return self._fresh_data().rules()

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each leaf of the full tree."""
        import pandas as pd

        from explainer.documents.text import group_rows

        return pd.DataFrame(group_rows(self._data))

    @property
    def importance(self) -> dict[str, float]:
        """Each original column's share in the model itself, the largest first."""
        return self._data.importance()

    @property
    def warnings(self) -> list[str]:
        """The report's warnings, the gravest first."""
        cautions = CautionsPart(self._findings, self._wording)
        return [cautions.sentence(caution) for caution in cautions.cautions]

    @property
    def notes(self) -> list[str]:
        """For the analyst: the columns and rows that were left out."""
        return [
            *advice.on_inputs(self._findings),
            *advice.on_day_numbers(self._analysis.day_numbers),
            *advice.on_saved_test(self._analysis.model),
            *sampling_notes(self._findings),
        ]

    @property
    def advice(self) -> list[str]:
        """For the analyst: what would make the report better."""
        return list(advice.on_report(self._findings, self._wording.config))

    def text(self, format: str = "text", dialect: str | None = None) -> str:
        """Every rule and group, as `explain rules` prints them.

        Parameters
        ----------
        format
            "text", "markdown", "csv", "json" or "sql".
        dialect
            The database that the SQL is for, such as "postgres" or "mysql".
        """
        from explainer.documents import text
        from explainer.documents.json_report import as_json

        if dialect is not None and format != "sql":
            raise UsageError("--dialect is for SQL. Add --format sql.")
        self._check_has_tree()
        match format:
            case "text":
                return text.rules_text(self._data)
            case "markdown":
                return text.rules_markdown(self._data)
            case "csv":
                return text.rules_csv(self._data)
            case "json":
                return as_json(self._data.rules_and_groups())
            case "sql":
                from explainer.documents.sql import sql_text

                return sql_text(self._findings.exact, dialect)
        raise UsageError(f'There is no format "{format}". {suggestion(format, RULE_FORMATS)}')

    def _check_has_tree(self) -> None:
        if self._findings.is_placeholder:
            raise ExplainerError(our_message("en", "text.needs_rows"))

    def to_dict(self) -> dict[str, Any]:
        """What the `.json` report holds."""
        return self._fresh_data().whole()

    def html(self) -> str:
        """The report as one self-contained page."""
        from explainer.documents.html import html_of

        return html_of(self._pages.sections(), self._pages)

    def pdf(self) -> bytes:
        """The report as the bytes of a PDF."""
        return self._pdf

    def email(
        self,
        to: str | Sequence[str] = (),
        subject: str | None = None,
        *,
        sender: str | None = None,
        filename: str = "report.pdf",
    ) -> "EmailMessage":
        """A draft with the first page as its body and the PDF attached, for `smtplib` to send.

        Parameters
        ----------
        to
            One address or several.
        subject
            By default the report's title.
        sender
            The address that it is from.
        filename
            The name of the attached PDF.
        """
        from explainer.documents.mail import draft

        recipients = [to] if isinstance(to, str) else list(to or ())
        senders = [sender] if sender else []
        pages = self._pages
        return draft(pages.sections(), pages, self._pdf, filename, subject, recipients, senders)

    def save(
        self,
        *paths: PathName,
        to: str | Sequence[str] = (),
        subject: str | None = None,
        theme: PathName | None = None,
    ) -> None:
        """Write the report. No file appears unless all of them can be written.

        Parameters
        ----------
        paths
            Each suffix chooses a format: .pdf, .html, .pptx, .docx, .md, .json or .eml.
        to
            The recipients of an .eml draft.
        subject
            The subject of an .eml draft. By default the report's title.
        theme
            A .pptx or .docx file (or .potx, .dotx) whose look the slides or the document take.
        """
        document = Document(
            lambda: self._pages, lambda: self._pages.sections(), self.pdf, self.to_dict
        )
        document.save(paths, self._inputs, to, subject, theme)

    def save_diagram(self, *paths: PathName) -> None:
        """Write the diagram alone.

        Parameters
        ----------
        paths
            Each suffix chooses a format: .svg, .png, .pdf or .dot.
        """
        writing.write_each(
            paths, DIAGRAMS, self._inputs, lambda path: {path: self._diagram(path.suffix.lower())}
        )

    def save_model(self, *paths: PathName) -> None:
        """Write a tree that Explainer grew, with its equation and evidence.

        Parameters
        ----------
        paths
            Each suffix chooses a format: .json or .pkl.
        """
        from explainer.app.saving import model_file

        file = partial(model_file, self._analysis, self._findings)
        writing.write_each(paths, MODELS, self._inputs, lambda p: {p: file(p.suffix.lower())})

    def why(self, row: Any) -> "Explanation":
        """Explain the verdict on one case.

        Parameters
        ----------
        row
            A dict, a Series, a one-row frame, or a list of values in the model's order.
        """
        from explainer.app.explanation import explain_case

        return explain_case(row, self._analysis, self._pages, self._inputs)

    def predict(
        self,
        table: Any,
        path: PathName,
        *,
        top: int | None = None,
        value: str | None = None,
        sheet: str | int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> "RowsWritten":
        """Write each row with its prediction and reason. Returns the number of rows.

        With `top` or `value` the best rows come first. The number has `notes`: sentences on what
        such a list should hold, on any tie at its end, and on a column that had to stay blank.

        Parameters
        ----------
        table
            The rows to score: a path, a frame or an array. They need no outcomes.
        path
            The .csv or .xlsx file to write.
        top
            How many rows to keep: those with the highest chance of the focus outcome, or number.
        value
            A column of amounts. Rows then rank by their chance times their amount.
        sheet
            The sheet to read, where `table` is a workbook.
        progress
            Called now and then with the share of the rows that are done, from 0 to 1.
        """
        from explainer.app.predict import ListOptions, write_scored

        inputs = (*self._inputs, *([Path(table)] if is_path(table) else []))
        scorer = self._analysis, self._data
        return write_scored(
            *scorer,
            table,
            as_path(path, "A file to write"),
            inputs,
            ListOptions(top, value, sheet, progress),
        )

    def check(
        self,
        now: Any,
        *,
        sheet: str | int | None = None,
        db: PathName | None = None,
        sample: int | None = None,
    ) -> "Check":
        """Whether the model still holds on later rows.

        Parameters
        ----------
        now
            The later table: anything that `data` can be. It needs no outcomes.
        sheet
            The sheet to read, where `now` is a workbook.
        db
            The database in which `now` is a table or a query. By default the report's.
        sample
            The most rows to read from a table that is counted where it is. By default the report's.
        """
        from explainer.app.check import Check
        from explainer.app.counted_rows import samplings
        from explainer.app.later_rows import checkup_of

        access = self._access.with_choices(db, sample)
        del db  # some tracebacks show a function's variables, and this one may hold a password
        with OpenTables(access) as tables:
            later = tables.read(now)
            checkup = checkup_of(self._analysis, self._findings, later, sheet)
        drawn = self._findings.evidence.samplings + samplings("now", later)
        return Check(checkup, self._pages, (*self._inputs, *access.files(now)), drawn)

    def __str__(self) -> str:
        if self._findings.is_placeholder:
            return self._wording.say("text.needs_rows")
        return self.text().rstrip()

    def __repr__(self) -> str:
        return f"<Report on a tree with {len(self._findings.tree.leaves):,} groups>"

    def _repr_html_(self) -> str:
        from explainer.documents.html import framed

        return framed(self.html(), self._pages.title)

    @cached_property
    def _pages(self) -> "Pages":
        from explainer.documents.pages import Pages

        return Pages(self._findings.for_pages(), self._wording, self._templates)

    @cached_property
    def _pdf(self) -> bytes:
        from explainer.documents.pdf import report_pdf

        return report_pdf(self._pages, self._briefer_pages)

    def _briefer_pages(self) -> "Pages":
        from explainer.documents.pages import Pages

        findings = replace(self._findings.for_pages(), most_groups_shown=FEWEST_GROUPS)
        return Pages(findings, self._wording, self._templates, SHORTEST_NAME)

    def _diagram(self, suffix: str) -> bytes:
        from explainer.documents import dot, images

        self._check_has_tree()
        pages = self._pages
        match suffix:
            case ".svg":
                return images.as_svg(pages, *pages.poster).encode()
            case ".png":
                return images.as_png(pages, *pages.poster)
            case ".pdf":
                return images.as_pdf_page(pages, *pages.poster)
        return dot.as_dot(pages).encode()
