"""The report as Markdown, with its pictures as files beside it."""

from urllib.parse import quote

from explainer.documents.images import as_svg
from explainer.documents.pages import Pages
from explainer.documents.templating import render
from explainer.pictures.shapes import Picture


def report_markdown(pages: Pages, stem: str) -> tuple[str, dict[str, str]]:
    """The text, and each picture's SVG by the file name that the text links to."""
    files = {}

    def link(name: str, *pictures: Picture) -> str:
        file_name = f"{stem}-{name}.svg"
        files[file_name] = as_svg(pages, *pictures)
        return quote(file_name, errors="surrogateescape")

    return render("report.md", pages, link=link), files
