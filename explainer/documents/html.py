"""One self-contained page: no script, and nothing fetched."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from explainer.documents.fonts import with_fonts_inside
from explainer.documents.pages import Pages, Room
from explainer.documents.templating import render
from explainer.words.blocks import Section

if TYPE_CHECKING:
    from explainer.words.case import CasePart

TALLEST_PATH = 800.0


def html_of(sections: Sequence[Section], pages: Pages) -> str:
    return _page("report.html", pages, sections=sections, room=Room())


def case_html(pages: Pages, case: "CasePart") -> str:
    picture = pages.diagram.path_to(case.case.group.first, TALLEST_PATH)
    return _page("case.html", pages, case=case, picture=picture)


def _page(name: str, pages: Pages, **values: object) -> str:
    return with_fonts_inside(lambda f: render(name, pages, fonts=f, is_print=False, **values))


def framed(page: str, title: str) -> str:
    """For a notebook: a frame keeps the page's styles and the notebook's apart."""
    return (
        f'<iframe title="{escape(title)}" sandbox="" srcdoc="{escape(page)}" '
        'style="width:100%;height:760px;border:1px solid #d9dee5"></iframe>'
    )
