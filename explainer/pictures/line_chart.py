"""A curve of one share against another, such as how much is found by checking how much."""

from explainer.pictures.palette import GREY, INK, MUTED, RULE, WHITE, Palette, tint
from explainer.pictures.shapes import Line, Picture, Rectangle, Shape, TextShape, through
from explainer.words.blocks import LineChart
from explainer.words.numbers import percent

WIDTH, HEIGHT = 238.0, 132.0
LEFT, RIGHT, TOP, FOOT = 27.0, 226.0, 20.0, 106.0


def line_picture(chart: LineChart, palette: Palette) -> Picture:
    curve = through(_point(*shares) for shares in chart.points)
    shapes: list[Shape] = [Line(curve + "Z", "none", fill=tint(palette.accent, 0.12))]
    shapes += _axes(chart)
    shapes.append(Line(curve, palette.accent, 2))
    shapes += _highlight(chart, palette)
    return Picture(WIDTH, HEIGHT, chart.title, shapes)


def _point(looked_at: float, found: float) -> tuple[float, float]:
    return LEFT + looked_at * (RIGHT - LEFT), FOOT - found * (FOOT - TOP)


def _axes(chart: LineChart) -> list[Shape]:
    shapes: list[Shape] = []
    for share in (0.0, 0.5, 1.0):
        x, y = _point(share, share)
        shapes.append(Line(through([(LEFT, y), (RIGHT, y)]), RULE if share else GREY))
        shapes.append(TextShape(LEFT - 4, y + 3, percent(share), colour=MUTED, anchor="end"))
        shapes.append(TextShape(x, FOOT + 11, percent(share), colour=MUTED, anchor="middle"))
    return [
        *shapes,
        Line(through([_point(0, 0), _point(1, 1)]), GREY, 1, dashed=True),
        TextShape(*_point(0.68, 0.57), chart.diagonal, colour=MUTED),
        TextShape(0, 9, chart.up, colour=MUTED),
        TextShape((LEFT + RIGHT) / 2, HEIGHT - 3, chart.across, colour=MUTED, anchor="middle"),
    ]


def _highlight(chart: LineChart, palette: Palette) -> list[Shape]:
    looked_at, found = chart.highlight
    x, y = _point(looked_at, found)
    is_near_end = looked_at > 0.8
    label = TextShape(
        x - 5 if is_near_end else x + 6,
        min(y + 12, FOOT - 3),
        chart.highlight_text,
        9.5,
        INK,
        True,
        "end" if is_near_end else "start",
    )
    stem = Line(through([(x, y), (x, FOOT)]), palette.accent, 0.8, dashed=True)
    return [stem, Rectangle(x - 3.5, y - 3.5, 7, 7, palette.accent, 3.5, WHITE, 1.2), label]
