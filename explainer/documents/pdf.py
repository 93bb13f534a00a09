"""The report and the one-case page on paper, each kept to its number of pages."""

import re
from collections.abc import Callable, Sequence

from explainer.documents.fonts import PRINT_FONTS
from explainer.documents.pages import Pages, Room
from explainer.documents.pagination import (
    MOST_PAGES,
    first_guess,
    overruns_first_page,
    second_thought,
)
from explainer.documents.pdf_process import SetPages, typeset
from explainer.documents.templating import render
from explainer.words.blocks import Section
from explainer.words.case import CasePart

LONGEST_UNBROKEN = 14
_KOREAN_WORDS = re.compile(
    r"<(head|svg)\b.*?</\1>|<[^>]*>|(?P<word>[^ \n<]*[가-힣][^ \n<]*)|[^ \n<]+", re.DOTALL
)
PATH_HEIGHTS = (440.0, 340.0, 240.0, 140.0, 0.0)


def report_pdf(pages: Pages, briefer: Callable[[], Pages]) -> bytes:
    """`briefer` gives the same report with fewer groups and shorter names."""
    set_pages = _fitted(pages)
    # Only very long names come to this.
    if len(set_pages.anchors) > MOST_PAGES or overruns_first_page(set_pages):
        set_pages = _fitted(briefer())
    return set_pages.pdf


def _fitted(pages: Pages) -> SetPages:
    room: Room | None = first_guess(pages)
    while room:
        set_pages = _set(
            "report.html", pages, sections=pages.sections(room.with_contrasts), room=room
        )
        room = second_thought(room, set_pages, pages)
    return set_pages


def pdf_of(sections: Sequence[Section], pages: Pages) -> bytes:
    """Any sections, set once as they come."""
    return _set("report.html", pages, sections=sections, room=Room()).pdf


def case_pdf(pages: Pages, case: CasePart) -> bytes:
    for height in PATH_HEIGHTS:
        picture = pages.diagram.path_to(case.case.group.first, height)
        set_pages = _set("case.html", pages, case=case, picture=picture)
        if len(set_pages.anchors) == 1:
            break
    return set_pages.pdf


def _set(name: str, pages: Pages, **values: object) -> SetPages:
    html = render(name, pages, fonts=PRINT_FONTS, is_print=True, **values)
    return typeset(
        _KOREAN_WORDS.sub(_unbroken, html) if pages.wording.config.lang == "ko" else html
    )


def _unbroken(found: re.Match[str]) -> str:
    """WeasyPrint has no `word-break: keep-all`, and would break a Korean word anywhere."""
    word = found["word"]
    return f"<nobr>{word}</nobr>" if word and 1 < len(word) <= LONGEST_UNBROKEN else found[0]
