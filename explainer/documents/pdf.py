"""The report and the one-case page on paper, each kept to its number of pages."""

import re
from dataclasses import replace

from explainer.documents.fitting import MOST_PAGES, first_guess, second_thought
from explainer.documents.fonts import PRINT_FONTS
from explainer.documents.pages import Pages, Room
from explainer.documents.press import Proof, typeset
from explainer.documents.templating import render
from explainer.words.case import CasePart

FEWEST_GROUPS, SHORTEST_NAME = 6, 45
LONGEST_UNBROKEN = 14
_KOREAN_WORDS = re.compile(
    r"<(head|svg)\b.*?</\1>|<[^>]*>|(?P<word>[^ \n<]*[가-힣][^ \n<]*)|[^ \n<]+", re.DOTALL
)
PATH_HEIGHTS = (440.0, 340.0, 240.0, 140.0, 0.0)


def report_pdf(pages: Pages) -> bytes:
    proof = _fitted(pages)
    if len(proof.anchors) > MOST_PAGES:  # only very long names come to this
        findings = replace(pages.findings, most_groups_shown=FEWEST_GROUPS)
        proof = _fitted(Pages(findings, pages.voice, pages.templates, SHORTEST_NAME))
    return proof.pdf


def _fitted(pages: Pages) -> Proof:
    room: Room | None = first_guess(pages)
    while room:
        proof = _set("report.html", pages, room=room)
        room = second_thought(room, proof, pages)
    return proof


def case_pdf(pages: Pages, case: CasePart) -> bytes:
    for height in PATH_HEIGHTS:
        picture = pages.diagram.path_to(case.case.group.first, height)
        proof = _set("case.html", pages, case=case, picture=picture)
        if len(proof.anchors) == 1:
            break
    return proof.pdf


def _set(name: str, pages: Pages, **values: object) -> Proof:
    html = render(name, pages, fonts=PRINT_FONTS, is_print=True, **values)
    return typeset(_KOREAN_WORDS.sub(_unbroken, html) if pages.voice.config.lang == "ko" else html)


def _unbroken(found: re.Match[str]) -> str:
    """WeasyPrint has no `word-break: keep-all`, and would break a Korean word anywhere."""
    word = found["word"]
    return f"<nobr>{word}</nobr>" if word and 1 < len(word) <= LONGEST_UNBROKEN else found[0]
