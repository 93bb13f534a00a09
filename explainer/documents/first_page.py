"""A guess at how much the first page holds, which usually saves setting the report twice."""

from explainer.documents.pages import Pages
from explainer.pictures.shapes import PAGE_WIDTH
from explainer.pictures.type import wrap

MOST_BARS = 8
# In points, after print.css and page.css.
HEIGHTS = {"A4": 745.0, "Letter": 695.0}
FURNITURE = 170.0  # the masthead, the chart's heading, and the space between the blocks
FINDING_GAP, BAR_GAP = 21.0, 16.5


def likely_bars(pages: Pages) -> int:
    """The most groups that the first page's chart has room for."""
    room = HEIGHTS[pages.voice.config.paper] - _text_height(pages)
    for count in range(MOST_BARS, 1, -1):
        chart = pages.opening.chart(count)
        labels = [bar.label for bar in chart.bars] if chart else []
        if (
            sum(_height(label, 9.7, 1.2, 0.56 * PAGE_WIDTH - 13) + BAR_GAP for label in labels)
            <= room
        ):
            return count
    return 0


def _text_height(pages: Pages) -> float:
    opening, cautions, beside = pages.opening, pages.cautions, PAGE_WIDTH - 92
    height = FURNITURE + _height(opening.title, 20 if len(opening.title) > 60 else 29, 1.1)
    height += _height(opening.lead, 13.1, 1.3) + sum(_height(t, 8.8) + 6 for t in opening.notes)
    for sentence in filter(None, [cautions.summary, *cautions.foremost_sentences]):
        height += _height(sentence, 10.6, room=PAGE_WIDTH - 30) + 3
    for finding in opening.findings_shown:
        height += _height(finding.heading, 12.5, 1.2, beside) + _height(finding.text, room=beside)
        height += FINDING_GAP
    return (
        height
        + sum(_height(text, room=PAGE_WIDTH - 14) + 5 for text in pages.note)
        + 30 * bool(pages.note)
    )


def _height(
    text: str, size: float = 10.5, leading: float = 1.35, room: float = PAGE_WIDTH
) -> float:
    return len(wrap(text, room, size, most=100)) * size * leading
