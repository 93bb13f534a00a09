"""Fitting the report to paper: one first page, few in all, and no page left nearly empty.

Setting the pages is most of a PDF's time, so the spacing is chosen from estimates, and only a
report that comes out with one of those faults is set again. Heights are in points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, dropwhile, takewhile

from explainer.documents.heights import Heights, text_height
from explainer.documents.pages import Pages, Room
from explainer.documents.pdf_process import SetPages
from explainer.pictures.shapes import PAGE_HEIGHTS
from explainer.words.blocks import DecisionMap, Heading, Paragraph, Section, TextTable

USUAL_PAGES, MOST_PAGES = 7, 12
TOP_MARGIN = 45.0
SCALES = (2.0, 1.5, 1.0, 0.8, 0.6, 0.4, 0.2)
SECOND_PAGE_SCALES = (3.0, 2.5, 2.0, 1.5, 1.0, 0.6)
ROOMIEST, CLOSEST = 3.0, SCALES[-1]
MASTHEAD, LEGEND, ANNEX_BANNER, SLACK = 10.0, 17.0, 33.0, 22.0
THIN, STRANDED = 0.4, 0.13  # of a page
ROWS_KEPT_TOGETHER = 8
KEPT_WHOLE = ("drivers", "rules", "trust", "equation", "appendix")  # as in print.css
BROKEN_SECTIONS = 1.8  # pages that it is worth to have none


def first_guess(pages: Pages) -> Room:
    with_contrasts = _first_page_scale(pages, True) > -CLOSEST
    first = min(max(_first_page_scale(pages, with_contrasts), CLOSEST), ROOMIEST)
    second = _second_page_scale(pages, with_contrasts)
    options = [
        Room(with_contrasts, round(first, 2), second, scale, keeps_sections_whole)
        for scale in SCALES
        for keeps_sections_whole in (True, False)
    ]
    flows = (_flow(pages, room) for room in options)
    overflows = {
        room.scale: _overflows(pages, room) for room in options if room.keeps_sections_whole
    }
    return min(flows, key=lambda flow: _faults(*flow) + overflows[flow[0].scale])[0]


def _page_height(pages: Pages) -> float:
    return PAGE_HEIGHTS[pages.wording.config.paper]


def _divided(pages: Pages, with_contrasts: bool) -> tuple[Sequence[Section], Sequence[Section]]:
    """The sections of the first page, and the others."""
    sections = pages.sections(with_contrasts)
    count = 1 + sum(section.joins_first_page for section in sections)
    return sections[:count], sections[count:]


def _first_page_scale(pages: Pages, with_contrasts: bool) -> float:
    """The spacing that would just fill it."""
    first_page, _ = _divided(pages, with_contrasts)
    blocks = [block for section in first_page for block in section.blocks]
    masthead = MASTHEAD + (30 if pages.wording.config.logo else 0)
    room = _page_height(pages) - masthead - SLACK
    usual = sum(map(Heights(1.0).of, blocks))
    other_scale = 2.0 if room > usual else 0.0
    slope = (sum(map(Heights(other_scale).of, blocks)) - usual) / (other_scale - 1)
    return 1 + (room - usual) / (slope or 1.0)


def _second_page_scale(pages: Pages, with_contrasts: bool) -> float | None:
    """The widest spacing at which all the findings after page one fit a page, before the annex."""
    _, sections = _divided(pages, with_contrasts)
    findings = list(takewhile(lambda each: not each.in_annex, sections))
    if not 0 < len(findings) < len(sections):
        return None
    for scale in SECOND_PAGE_SCALES:
        pieces = (piece for each in findings for piece in _pieces(each, Heights(scale), 0.0))
        if sum(high for high, _ in pieces) < _page_height(pages) - 2 * SLACK:
            return scale
    return None


def _flowing(pages: Pages, room: Room) -> Sequence[Section]:
    """The sections that have no page of their own."""
    _, sections = _divided(pages, room.with_contrasts)
    if room.second_page_scale is None:
        return sections
    return list(dropwhile(lambda each: not each.in_annex, sections))


def _faults(room: Room, fills: list[float]) -> float:
    """Of the pages after the first: their number, their gaps, and how cramped they are."""
    gaps = sum(max(0.85 - fill, 0) for fill in fills[:-1]) + 3 * sum(f < THIN for f in fills[:-1])
    ending = 3 * max(THIN - fills[-1], 0) + (0.7 if fills[-1] > 0.95 else 0)
    too_long = 3 * max(len(fills) + 1 + (room.second_page_scale is not None) - USUAL_PAGES, 0)
    broken = 0.0 if room.keeps_sections_whole else BROKEN_SECTIONS
    return (
        len(fills)
        + too_long
        + gaps
        + ending
        + broken
        + max(1 - room.scale, 0.05 * (room.scale - 1))
    )


def _overflows(pages: Pages, room: Room) -> int:
    """How many sections would be longer than a page."""
    heights = Heights(room.scale)
    sections = _flowing(pages, room)
    wholes = (sum(high for high, _ in _pieces(each, heights, SLACK)) for each in sections)
    return sum(whole > _page_height(pages) for whole in wholes)


def _flow(pages: Pages, room: Room) -> tuple[Room, list[float]]:
    """How full each page after the first would be. A map is drawn lower if that saves a gap."""
    page, used = _page_height(pages), [0.0]
    sections = _flowing(pages, room)
    first_of_annex = next((each for each in sections if each.in_annex), None)
    runs = (_runs(each, room, page, each is first_of_annex) for each in sections)
    for high, is_map in chain.from_iterable(runs):
        if is_map:
            left = round(page - used[-1] - high - SLACK)
            picture = pages.diagram.for_a_page()
            if high + picture.height > page:  # a long caption would leave its heading behind
                room = replace(room, map_height=round(page - high))
                picture = pages.diagram.for_a_page(room.map_height)
            leaves_a_gap = left < picture.height and 0 < used[-1] < THIN * page
            if leaves_a_gap and (lower := pages.diagram.within(left)):
                picture, room = lower, replace(room, map_height=left)
            high += picture.height
        if used[-1] and used[-1] + high > page:
            used.append(0.0)
        used[-1] += high
    return room, [high / page for high in used]


def _runs(section: Section, room: Room, page: float, opens_annex: bool) -> list[tuple[float, bool]]:
    pieces = list(_pieces(section, Heights(room.scale), ANNEX_BANNER if opens_annex else 0.0))
    whole = sum(high for high, _ in pieces)
    if room.keeps_sections_whole and section.name in KEPT_WHOLE and whole <= page:
        return [(whole, False)]
    return pieces


def _pieces(section: Section, heights: Heights, above: float) -> Iterator[tuple[float, bool]]:
    """The height of each run of blocks that can't be broken, and whether the map is to be added."""
    above += 13 + 12 * heights.scale
    if section.name == "appendix":  # blocks.css always sets it closely
        heights = Heights(0.0)
    for place, block in enumerate(section.blocks):
        if isinstance(block, Heading) or (isinstance(block, Paragraph) and place == 1):
            above += heights.of(block)
            continue
        if isinstance(block, DecisionMap):
            yield above + text_height(block.caption, "caption") + LEGEND, True
        elif isinstance(block, TextTable) and len(block.rows) > ROWS_KEPT_TOGETHER:
            head, first, *rows = heights.table_parts(block)
            yield from ((high, False) for high in (above + head + first, *rows))
        else:
            yield above + heights.of(block), False
        above = 0.0


def second_thought(room: Room, set_pages: SetPages, pages: Pages) -> Room | None:
    """What to change now that the pages are set, or None if they will do."""
    anchors = set_pages.anchors
    if len(anchors) > 1.5 * MOST_PAGES:
        return None  # no trimming here would be enough
    if overruns_first_page(set_pages):
        if room.first_page_scale > CLOSEST:
            return replace(room, first_page_scale=max(room.first_page_scale - 0.8, CLOSEST))
        if room.with_contrasts:
            return replace(room, with_contrasts=False)
    overruns_second = len(anchors) > 2 and any(
        name.startswith("end-of-") for name in list(anchors[2])[:1]
    )
    if room.second_page_scale is not None and overruns_second:
        return _flow(pages, replace(room, second_page_scale=None, map_height=None))[0]
    if len(anchors) > USUAL_PAGES and room.keeps_sections_whole:
        return _flow(pages, replace(room, keeps_sections_whole=False, map_height=None))[0]
    is_stranded = any(_ends_early(ids, _page_height(pages)) for ids in anchors[2:])
    if (is_stranded or len(anchors) > USUAL_PAGES) and room.scale > CLOSEST:
        return _flow(pages, replace(room, scale=max(room.scale - 0.6, CLOSEST), map_height=None))[0]
    return None


def overruns_first_page(set_pages: SetPages) -> bool:
    first = set_pages.anchors[0]
    return next(iter(first), "") == "answer" and "end-of-answer" not in first


def _ends_early(ids: dict[str, float], page: float) -> bool:
    """A section ends near its top, and none begins."""
    ends = [top for name, top in ids.items() if name.startswith("end-of-")]
    return bool(ends) and max(ids.values()) <= max(ends) < TOP_MARGIN + STRANDED * page
