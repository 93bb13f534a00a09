"""`Check`: whether a model still holds on later rows, in every format."""

import os
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from explainer.app.document_files import Document
from explainer.documents.json_check import check_data
from explainer.documents.json_sampling import sampling_data
from explainer.documents.pages import Pages
from explainer.findings.checkup import Checkup, CheckVerdict
from explainer.model.evidence import Sampling
from explainer.words.blocks import Section
from explainer.words.check_pages import CheckPart
from explainer.words.sampling import SamplingPart


class Check:
    """Made by `Report.check`. Printing it gives the verdict and the changes."""

    def __init__(
        self,
        checkup: Checkup,
        pages: Pages,
        inputs: tuple[Path, ...],
        samplings: tuple[Sampling, ...] = (),
    ) -> None:
        self._words = CheckPart(pages.findings, pages.discreet, checkup)
        self._sampling = SamplingPart(pages.findings, pages.discreet, samplings, is_check=True)
        self._pages, self._inputs = copy(pages), inputs
        self._pages.title = self._words.title

    @property
    def verdict(self) -> CheckVerdict:
        """One of "holds", "changed" and "broken"."""
        return self._words.checkup.verdict

    def to_dict(self) -> dict[str, Any]:
        """What the `.json` file holds."""
        return check_data(self._words) | sampling_data(self._sampling)

    def html(self) -> str:
        """The check as one self-contained page."""
        from explainer.documents.html import html_of

        return html_of(self._sections(), self._pages)

    def save(
        self,
        *paths: str | os.PathLike[str],
        to: str | Sequence[str] = (),
        subject: str | None = None,
        theme: str | os.PathLike[str] | None = None,
    ) -> None:
        """Write the check. No file appears unless all of them can be written.

        Parameters
        ----------
        paths
            Each suffix chooses a format: .pdf, .html, .pptx, .docx, .md, .json or .eml.
        to
            The recipients of an .eml draft.
        subject
            The subject of an .eml draft. By default the headline.
        theme
            A .pptx or .docx file (or .potx, .dotx) whose look the slides or the document take.
        """
        document = Document(lambda: self._pages, self._sections, lambda: self._pdf, self.to_dict)
        document.save(paths, self._inputs, to, subject or self._words.headline, theme)

    def _sections(self) -> tuple[Section, ...]:
        return self._sampling.added_to(self._words.sections())

    @cached_property
    def _pdf(self) -> bytes:
        from explainer.documents.pdf import pdf_of

        return pdf_of(self._sections(), self._pages)

    def __str__(self) -> str:
        changes = (f"- {change.text}" for change in self._words.changes)
        return "\n".join([self._words.headline, *changes])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from explainer.documents.html import framed

        return framed(self.html(), self._words.title)
