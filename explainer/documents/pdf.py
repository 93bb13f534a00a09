"""The report and the one-case page on paper, each kept to its number of pages."""

from dataclasses import replace
from typing import Any

from explainer.documents.first_page import likely_bars
from explainer.documents.pages import Pages, Room
from explainer.documents.templating import render
from explainer.documents.typesetter import FONTS, as_pdf, lay_out
from explainer.words.case import CasePart

MOST_PAGES = 12
PATH_HEIGHTS = (440.0, 340.0, 240.0, 140.0, 0.0)
SHORTER = (
    Room(letters_beside=300, conditions_listed=16),
    Room(letters_beside=0, conditions_listed=0, pictures=False),
)


def report_pdf(pages: Pages) -> bytes:
    room, shorter = Room(bars=likely_bars(pages)), iter(SHORTER)
    while True:
        document = _laid_out("report.html", pages, room=room)
        if _first_page_overflows(document) and room.bars:
            room = replace(room, bars=room.bars - 1 if room.bars > 2 else 0)
        elif _first_page_overflows(document) and room.findings:
            room = replace(room, findings=room.findings - 1)
        elif len(document.pages) > MOST_PAGES and (less := next(shorter, None)):
            room = replace(less, bars=room.bars, findings=room.findings)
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
