"""The files of a report or a check, in the format of each suffix."""

import os
from collections.abc import Callable, Sequence
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from explainer.app import writing
from explainer.app.formats import OFFICE, REPORTS, THEMES
from explainer.errors import UsageError, as_path, as_typed

if TYPE_CHECKING:
    from explainer.documents.pages import Pages
    from explainer.words.blocks import Section


def checked_theme(
    theme: str | os.PathLike[str] | None, outputs: Sequence[str | os.PathLike[str]]
) -> Path | None:
    if theme is None:
        return None
    if not any(Path(path).suffix.lower() in OFFICE for path in outputs):
        raise UsageError("--theme is for slides or a Word document. Add -o report.pptx or .docx.")
    theme = as_path(theme, "theme")
    if theme.suffix.lower() not in THEMES:
        raise UsageError(f"The theme {theme.name} must end in one of: {' '.join(THEMES)}")
    if any(realpath(path) == realpath(theme) for path in outputs):
        raise UsageError(f"{theme.name} is the theme. Write the report to another file.")
    return theme


class Document(NamedTuple):
    """A report or a check. Each part is made only if a format needs it."""

    pages: Callable[[], "Pages"]
    sections: Callable[[], Sequence["Section"]]
    pdf: Callable[[], bytes]
    data: Callable[[], dict[str, Any]]

    def save(
        self,
        paths: Sequence[str | os.PathLike[str]],
        inputs: Sequence[Path],
        to: str | Sequence[str],
        subject: str | None,
        theme: str | os.PathLike[str] | None,
    ) -> None:
        look = checked_theme(theme, paths)
        recipients = [to] if isinstance(to, str) else list(to or ())
        writing.write_each(
            paths, REPORTS, inputs, lambda path: self._files(path, recipients, subject, look)
        )

    def _files(
        self, path: Path, to: Sequence[str], subject: str | None, theme: Path | None
    ) -> dict[Path, bytes]:
        match path.suffix.lower():
            case ".pdf":
                return {path: self.pdf()}
            case ".json":
                from explainer.documents.json_report import as_json

                return {path: as_json(self.data()).encode()}
            case ".eml":
                from explainer.documents.mail import draft

                name = as_typed(f"{path.stem}.pdf")
                mail = draft(self.sections(), self.pages(), self.pdf(), name, subject, to, ())
                return {path: mail.as_bytes()}
        return document_files(path, self.sections(), self.pages(), theme)


def document_files(
    path: Path, sections: Sequence["Section"], pages: "Pages", theme: Path | None
) -> dict[Path, bytes]:
    if path.suffix.lower() in OFFICE:
        return {path: _office_file(path.suffix.lower(), sections, pages, theme)}
    if path.suffix.lower() == ".html":
        from explainer.documents.html import html_of

        return {path: html_of(sections, pages).encode()}
    from explainer.documents.markdown import markdown_of

    page, pictures = markdown_of(sections, pages, path.stem)
    return {path.with_name(n): t.encode() for n, t in {path.name: page, **pictures}.items()}


def _office_file(
    suffix: str, sections: Sequence["Section"], pages: "Pages", theme_path: Path | None
) -> bytes:
    from explainer.documents.office.theme_file import read_theme

    theme = read_theme(theme_path) if theme_path else None
    if suffix == ".pptx":
        from explainer.documents.office.deck import deck_of

        return deck_of(sections, pages, theme)
    from explainer.documents.office.word import document_of

    return document_of(sections, pages, theme)
