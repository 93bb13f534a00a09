"""Fitting the report to paper: one first page, at most twelve in all, and none half empty."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from explainer.documents.pages import Pages, Room
from explainer.pictures.shapes import PAGE_HEIGHTS, PAGE_WIDTH
from explainer.pictures.type import height

MOST_PAGES = 12
MOST_BARS = 8
POINTS_PER_PIXEL = 0.75
# In points, after print.css and page.css.
FURNITURE = 170.0  # the masthead, the chart's heading, and the space between the blocks
FINDING_GAP, BAR_GAP = 21.0, 16.5
RULES_FURNITURE, GROUP_ROW, GROUP_LABEL = 90.0, 24.0, 195.0
BAR_LABEL = 0.56 * PAGE_WIDTH - 13
SECTION_GAP, TOP_OF_PAGE = 32.0, 90.0
LARGEST_GAP, MOST_AIR, MOST_SQUEEZE = 250.0, 8.0, 3.0


def first_guess(pages: Pages) -> Room:
    """Estimating what the first two pages hold usually saves setting the report twice."""
    room, page = _first_page(pages), PAGE_HEIGHTS[pages.voice.config.paper]
    if not pages.asks_questions:
        return room
    gap = page - _rules_height(pages)
    if gap > 0:
        room = _before_map(room, gap, pages)
    elif (squeeze := (gap - 20) / (2 * len(pages.groups.rows))) >= -MOST_SQUEEZE:
        room = replace(room, groups_air=round(squeeze, 1))
    if room.map_height is None:  # it starts a page, which it may share with the next chart
        high = page - pages.diagram.heading_height - _drivers_height(pages)
        room = replace(room, map_height=high if pages.diagram.within(high) else None)
    return room


def _first_page(pages: Pages) -> Room:
    room = PAGE_HEIGHTS[pages.voice.config.paper] - _text_height(pages)
    for count in range(MOST_BARS, 1, -1):
        chart = pages.opening.chart(count)
        labels = [bar.label for bar in chart.bars] if chart else []
        left = room - sum(height(text, 9.7, 1.2, BAR_LABEL) + BAR_GAP for text in labels)
        if left >= 0:
            rows = len(labels) + len(pages.opening.findings_shown) + 2
            return Room(bars=count, first_page_air=_air(left, rows))
    return Room(bars=0)


def second_thought(room: Room, document: Any, pages: Pages) -> Room | None:
    """What to change now that the pages are set, or None if they will do."""
    if any("after-first-page" in page.anchors for page in document.pages[2:]):
        return _shorter_first_page(room)
    if len(document.pages) > MOST_PAGES and room.pictures:
        if room.conditions_listed > 16:
            return replace(room, letters_beside=300, conditions_listed=16)
        return replace(room, letters_beside=0, conditions_listed=0, pictures=False)
    if room.is_filled:
        return None
    filled = room
    for page, following in pairwise(document.pages[1:]):
        if (gap := _gap(page)) > LARGEST_GAP:
            filled = _filling(filled, gap, following.anchors, pages)
    return None if filled == room else replace(filled, is_filled=True)


def _shorter_first_page(room: Room) -> Room | None:
    if room.first_page_air:
        return replace(room, first_page_air=0)
    if room.bars:
        return replace(room, bars=room.bars - 1 if room.bars > 2 else 0)
    return replace(room, findings=room.findings - 1) if room.findings else None


def _gap(page: Any) -> float:
    """The empty points at the foot of a page. WeasyPrint has no public way to tell."""
    box = page._page_box
    parts = (each for each in box.descendants() if not getattr(each, "children", None))
    foot = box.content_box_y() + box.height
    lowest = max((y for each in parts if (y := each.position_y + each.height) <= foot), default=0)
    return float(foot - lowest) * POINTS_PER_PIXEL


def _filling(room: Room, gap: float, next_anchors: Any, pages: Pages) -> Room:
    """A block that may not break has left a gap: make it fit, or fill the gap some other way."""
    starts = {name: place[1] * POINTS_PER_PIXEL for name, place in next_anchors.items()}
    match [name for name, top in starts.items() if top < TOP_OF_PAGE]:
        case ["map", *_] if room.groups_air <= 0:
            return _before_map(room, gap, pages)
        case ["second-opinion", *_]:
            return replace(room, effects_first=True)
    return room


def _before_map(room: Room, gap: float, pages: Pages) -> Room:
    """Draw the map in the gap under the groups, or else let the groups spread into it."""
    high = gap - SECTION_GAP - pages.diagram.heading_height
    if high > 0 and pages.diagram.within(high):
        return replace(room, map_height=high)
    return replace(room, groups_air=_air(gap, len(pages.groups.rows) + 2))


def _air(spare: float, rows: int) -> float:
    """The padding to add above and below each row, to take up most of some spare room."""
    return round(min(0.35 * spare / rows, MOST_AIR), 1)


def _text_height(pages: Pages) -> float:
    opening, cautions, beside = pages.opening, pages.cautions, PAGE_WIDTH - 92
    total = FURNITURE + height(opening.title, 20 if len(opening.title) > 60 else 29, 1.1)
    total += height(opening.lead, 13.1, 1.3) + sum(height(t, 8.8) + 6 for t in opening.notes)
    for sentence in filter(None, [cautions.summary, *cautions.foremost_sentences]):
        total += height(sentence, 10.6, room=PAGE_WIDTH - 30) + 3
    for finding in opening.findings_shown:
        total += height(finding.heading, 12.5, 1.2, beside) + height(finding.text, room=beside)
        total += FINDING_GAP + (height(finding.where, room=beside) if finding.where else 0)
    return (
        total
        + sum(height(text, room=PAGE_WIDTH - 14) + 5 for text in pages.note)
        + 30 * bool(pages.note)
    )


def _rules_height(pages: Pages) -> float:
    rules, groups = pages.rules, pages.groups
    total = RULES_FURNITURE + height(groups.caption, 9.7) + height(" ".join(rules.notes), 8.8)
    if pages.findings.schema.classes:
        total += 36 + height(rules.introduction)
        total += sum(
            11.8 + sum(height(c, room=370) for c in line.conditions or [""]) for line in rules.lines
        )
    for row in groups.rows:
        total += 10 + max(
            GROUP_ROW, sum(height(c, 9.45, 1.25, GROUP_LABEL) for c in row.conditions)
        )
    return total + (
        height(rules.folding) if rules.folding and not pages.findings.schema.classes else 0
    )


def _drivers_height(pages: Pages) -> float:
    drivers = pages.drivers
    rows = sum(21 + height(bar.detail, 8.4, 1.2, 0.42 * PAGE_WIDTH - 13) for bar in drivers.bars)
    return SECTION_GAP + RULES_FURNITURE + rows + height(" ".join(drivers.notes), 8.8)
