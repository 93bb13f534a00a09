"""A chart's numbers, and the workbook that Office opens to edit them."""

import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from xlsxwriter import Workbook

from explainer.documents.formulas import write_text
from explainer.words.blocks import Bar, BarChart, LineChart, Tone

Rows = Sequence[Sequence[str | float | None]]


class _Bars(CategoryChartData):
    xlsx_blob = b""  # the library's own would take a name such as "=1+1" for a formula


class _Points(XyChartData):
    xlsx_blob = b""


def category(bar: Bar) -> str:
    return f"{bar.label}\n{bar.detail}" if bar.detail else bar.label


def stacked_tones(chart: BarChart) -> list[Tone]:
    """A series for each, or none if no bar has parts."""
    if not any(bar.parts for bar in chart.bars):
        return []
    return list(dict.fromkeys(tone for bar in chart.bars for _, tone in _parts(bar)))


def _parts(bar: Bar) -> tuple[tuple[float, Tone], ...]:
    return bar.parts or ((1.0, bar.tone),)


def bar_data(chart: BarChart) -> Any:
    series = [(chart.title or chart.caption or " ", [bar.value for bar in chart.bars])]
    if tones := stacked_tones(chart):
        names = dict(chart.legend)
        series = [(names.get(tone, " "), _lengths(chart, tone)) for tone in tones]
        series.append((" ", [0.0] * len(chart.bars)))  # carries the figures, at the bars' ends
    data: Any = _Bars()  # type: ignore[no-untyped-call]
    data.categories = labels = [category(bar) for bar in chart.bars]
    for name, values in series:
        data.add_series(name, [float(value) for value in values])
    columns: list[list[Any]] = [[None, *labels]]
    columns += [[name, *values] for name, values in series]
    data.xlsx_blob = _workbook(list(zip(*columns, strict=True)))
    return data


def _lengths(chart: BarChart, tone: Tone) -> list[float]:
    return [bar.value * sum(s for s, each in _parts(bar) if each == tone) for bar in chart.bars]


def line_data(chart: LineChart) -> Any:
    data: Any = _Points()  # type: ignore[no-untyped-call]
    rows: list[Sequence[str | float | None]] = []
    for name, points in (
        (chart.up, list(chart.points)),  # LibreOffice needs the longest first
        (chart.diagonal, [(0.0, 0.0), (0.6, 0.6), (1.0, 1.0)]),  # the middle one is labelled
        (chart.highlight_text, [chart.highlight]),
    ):
        series = data.add_series(name)
        for x, y in points:
            series.add_data_point(float(x), float(y))
        rows += [(chart.across, name), *points, ()]
    data.xlsx_blob = _workbook(rows)
    return data


def _workbook(rows: Rows) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})
        sheet = book.add_worksheet()
        sheet.set_column(0, 1, 32)
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                if isinstance(value, str):
                    write_text(sheet, y, x, value)
                elif value is not None:
                    sheet.write_number(y, x, value)
    return file.getvalue()
