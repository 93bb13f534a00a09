"""`Report`: a finished analysis, in every format."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from explainer import advice, files
from explainer.analysis import Analysis, is_path
from explainer.documents import text
from explainer.documents.data import Data, as_json
from explainer.errors import UsageError, as_typed, suggestion
from explainer.findings.summary import Findings
from explainer.formats import DIAGRAMS, MODELS, REPORTS, RULE_FORMATS
from explainer.model.evidence import Evidence
from explainer.read.config import Config
from explainer.words.cautions import CautionsPart
from explainer.words.voice import Voice

if TYPE_CHECKING:
    from email.message import EmailMessage

    import pandas as pd

    from explainer.documents.pages import Pages
    from explainer.explanation import Explanation

Name = str | os.PathLike[str]


class Report:
    """A finished analysis, made by `explain`. It holds aggregates only, and no row."""

    def __init__(
        self,
        analysis: Analysis,
        config: Config,
        focus: int | None,
        templates: Path | None,
        inputs: tuple[Path, ...],
    ) -> None:
        model, tree = analysis.model, analysis.printed
        self._analysis, self._templates, self._inputs = analysis, templates, inputs
        self._findings = Findings(
            model.tree,
            tree,
            analysis.equation,
            model.evidence or Evidence(),
            focus,
            analysis.model_file,
        )
        spread = float(np.ptp(tree.predictions[tree.leaves]))
        self._voice = Voice(config, tree.schema, spread, bool(tree.origin.stands_in_for))
        self._data = Data(self._findings, self._voice)

    @property
    def rules(self) -> list[dict[str, Any]]:
        """Each rule's `text`, `prediction` and `conditions`, as in the JSON."""
        return Data(self._findings, self._voice).rules()  # afresh, as the caller may change it

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each leaf of the full tree."""
        import pandas as pd

        return pd.DataFrame(text.group_rows(self._data))

    @property
    def importance(self) -> dict[str, float]:
        """Each original column's share, the largest first."""
        return self._data.importance()

    @property
    def warnings(self) -> list[str]:
        """The report's warnings, the gravest first."""
        cautions = CautionsPart(self._findings, self._voice)
        return [cautions.sentence(caution) for caution in cautions.found]

    @property
    def notes(self) -> list[str]:
        """For the analyst: the columns and rows that were left out."""
        return list(advice.on_inputs(self._findings))

    @property
    def advice(self) -> list[str]:
        """For the analyst: what would make the report better."""
        return list(advice.on_report(self._findings, self._voice.config))

    def text(self, format: str = "text") -> str:
        """Every rule and group, as `explain rules --format` prints them."""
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
                return self._sql()
        raise UsageError(f'There is no format "{format}". {suggestion(format, RULE_FORMATS)}')

    def _sql(self) -> str:
        from explainer.documents.sql import sql_case

        tree = self._findings.exact
        warning = "-- A stand-in: it imitates the model, and does not always agree with it.\n"
        return warning * bool(tree.origin.stands_in_for) + sql_case(tree).rstrip() + "\n"

    def to_dict(self) -> dict[str, Any]:
        """What the `.json` report holds."""
        return Data(self._findings, self._voice).whole()

    def html(self) -> str:
        from explainer.documents.html import report_html

        return report_html(self._pages)

    def pdf(self) -> bytes:
        return self._pdf

    def email(
        self,
        to: str | Sequence[str] = (),
        subject: str | None = None,
        *,
        sender: str | None = None,
        filename: str = "report.pdf",
    ) -> "EmailMessage":
        """A draft with the first page as its body and the PDF attached, for `smtplib` to send."""
        from explainer.documents.mail import draft

        recipients = [to] if isinstance(to, str) else list(to or ())
        senders = [sender] if sender else []
        return draft(self._pages, self._pdf, filename, subject, recipients, senders)

    def save(self, *paths: Name, to: str | Sequence[str] = (), subject: str | None = None) -> None:
        """Write the report in the format of each suffix: .pdf, .html, .md, .json or .eml."""
        self._write(paths, REPORTS, lambda path: self._report_files(path, to, subject))

    def save_diagram(self, *paths: Name) -> None:
        """Write the diagram alone: .svg, .png, .pdf or .dot."""
        self._write(paths, DIAGRAMS, lambda path: {path: self._diagram(path.suffix.lower())})

    def save_model(self, *paths: Name) -> None:
        """Write a tree that Explainer grew, with its equation and evidence: .json or .pkl."""
        self._write(paths, MODELS, lambda path: {path: self._model(path.suffix.lower())})

    def why(self, row: Any) -> "Explanation":
        """Explain one case: a dict, a Series, a one-row frame, or a list of values in order."""
        from explainer.explanation import explain_case

        return explain_case(row, self._analysis, self._pages, self._inputs)

    def predict(
        self,
        table: Any,
        path: Name,
        *,
        sheet: str | int | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> int:
        """Write each row with its prediction and reason to .csv or .xlsx. Returns how many."""
        from explainer.scoring import write_scored

        inputs = (*self._inputs, *([Path(table)] if is_path(table) else []))
        scorer = self._analysis, self._data
        return write_scored(*scorer, table, Path(path), inputs, sheet, progress)

    def __str__(self) -> str:
        return self.text().rstrip()

    def __repr__(self) -> str:
        return f"<Report on a tree with {len(self._findings.tree.leaves):,} groups>"

    def _repr_html_(self) -> str:
        from explainer.documents.html import framed

        return framed(self.html(), self._pages.opening.title)

    @cached_property
    def _pages(self) -> "Pages":
        from explainer.documents.pages import Pages

        return Pages(self._findings, self._voice, self._templates)

    @cached_property
    def _pdf(self) -> bytes:
        from explainer.documents.pdf import report_pdf

        return report_pdf(self._pages)

    def _write(
        self,
        names: Sequence[Name],
        suffixes: Sequence[str],
        make: Callable[[Path], Mapping[Path, bytes]],
    ) -> None:
        if not names:
            raise UsageError(f"Name a file to write, ending in one of: {' '.join(suffixes)}")
        contents: dict[Path, bytes] = {}
        for path in map(Path, names):
            files.check_output(path, suffixes, self._inputs)
            contents |= make(path)
        for path in contents:  # the pictures beside a Markdown file are known only now
            files.check_output(path, [path.suffix.lower()], self._inputs)
        files.write_all(contents)

    def _report_files(
        self, path: Path, to: str | Sequence[str], subject: str | None
    ) -> dict[Path, bytes]:
        match path.suffix.lower():
            case ".pdf":
                return {path: self._pdf}
            case ".html":
                return {path: self.html().encode()}
            case ".json":
                return {path: as_json(self.to_dict()).encode()}
            case ".eml":
                return {
                    path: self.email(to, subject, filename=as_typed(f"{path.stem}.pdf")).as_bytes()
                }
        from explainer.documents.markdown import report_markdown

        page, pictures = report_markdown(self._pages, path.stem)
        return {path.with_name(n): t.encode() for n, t in {path.name: page, **pictures}.items()}

    def _diagram(self, suffix: str) -> bytes:
        from explainer.documents import dot, images

        pages = self._pages
        match suffix:
            case ".svg":
                return images.as_svg(pages, *pages.poster).encode()
            case ".png":
                return images.as_png(pages, *pages.poster)
            case ".pdf":
                return images.as_pdf_page(pages, *pages.poster)
        return dot.as_dot(pages).encode()

    def _model(self, suffix: str) -> bytes:
        import pickle

        from explainer.fit.estimators import estimator_of
        from explainer.model.state import to_state

        model = self._analysis.model
        is_ours = model.tree.origin.library == "Explainer" and not self._analysis.original
        if not is_ours or (model.equation and not model.equation.fitted_here):
            raise UsageError(
                "Only a tree that Explainer grew from a table can be saved, with no --compare. "
                "Keep other models in their own files."
            )
        if suffix == ".json":
            return json.dumps(to_state(model), ensure_ascii=False).encode()
        return pickle.dumps(estimator_of(model), protocol=4)
