"""The report and the one-case page on paper, each kept to its number of pages."""

from dataclasses import replace
from typing import Any

from explainer.documents.pages import Pages, Room
from explainer.documents.templating import render
from explainer.documents.typesetter import FONTS, as_pdf, lay_out
from explainer.words.case import CasePart

MOST_PAGES = 12
PATH_HEIGHTS = (440.0, 340.0, 240.0, 140.0, 0.0)
_FIRST_PAGES = ((4, 3), (2, 3), (0, 3), (0, 2), (0, 1), (0, 0))  # bars, findings
_SHORTER = ((12, 16, True), (6, 0, False))


def report_pdf(pages: Pages) -> bytes:
    first_pages, shorter = iter(_FIRST_PAGES), iter(_SHORTER)
    room = Room()
    while True:
        document = _laid_out("report.html", pages, room=room)
        if _first_page_overflows(document) and (less := next(first_pages, None)):
            room = replace(room, bars=less[0], findings=less[1])
        elif len(document.pages) > MOST_PAGES and (rest := next(shorter, None)):
            room = Room(room.bars, room.findings, *rest)
        else:
            return as_pdf(document)


def _first_page_overflows(document: Any) -> bool:
    return any("after-first-page" in page.anchors for page in document.pages[2:])


def case_pdf(pages: Pages, case: CasePart) -> bytes:
    for height in PATH_HEIGHTS:
        picture = pages.diagram.path_to(case.case.group.first, height)
        document = _laid_out("case.html", pages, case=case, picture=picture)
        if len(document.pages) == 1:
            break
    return as_pdf(document)


def _laid_out(name: str, pages: Pages, **values: object) -> Any:
    return lay_out(render(name, pages, fonts=FONTS, is_print=True, **values))
