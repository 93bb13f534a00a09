"""Charts of the real outcome along the columns that matter."""

from dataclasses import replace

from explainer.findings.contrasts import (
    SLIVER,
    SOLID_BAND,
    Band,
    is_flat,
    sudden_rise,
    trend_of,
)
from explainer.words.blocks import (
    Bar,
    BarChart,
    Block,
    Heading,
    Legend,
    SideBySide,
    Tone,
    notes,
)
from explainer.words.contrasts import ContrastsPart
from explainer.words.numbers import percent
from explainer.words.who import is_a_scale, side_of
from explainer.words.wording import breadth

MOST_CHARTS, CHARTS_ABREAST = 4, 2
MOST_IN_LEGEND = 12
LONGEST_MEASURE = 22  # letters, in a chart's title


class ProfilesPart(ContrastsPart):
    def _counted_bar(self, band: Band, bands: list[Band], subject: int | None) -> Bar:
        bar, cases = self._bar(band, subject), band.record.cases
        if cases >= max(SOLID_BAND, SLIVER * sum(each.record.cases for each in bands)):
            return bar
        return replace(bar, label=self.say("drivers.only", label=bar.label, n=cases))

    @property
    def misleading(self) -> list[int]:
        """Columns whose plain counts point against the model, and so get no chart."""
        return [c for c in self._clear if self._misleads(c) and not self._counts_for_little(c)]

    def _charted(self) -> list[list[Band]]:
        """Page one's first, so that the pages agree. Two bars would only repeat a contrast."""
        by_column = {bands[0].condition.column: bands for bands in self._profiles if len(bands) > 1}
        sound = [c for c in by_column if not self._misleads(c)]
        others = [c for c in sound if c in self._clear and not self._counts_for_little(c)]
        columns = dict.fromkeys([*self.contrasted, *others] if self.contrasted else sound)
        found = [by_column[column] for column in columns if column in by_column]
        new = [b for b in found if len(b) > 2 or b[0].condition.column not in self.contrasted]
        is_crowded = self.findings.has_many_verdicts or self.wording.config.costs
        return (new or found)[: CHARTS_ABREAST if is_crowded else MOST_CHARTS]

    def blocks(self) -> list[Block]:
        charts = list(map(self._chart, self._charted()))
        if not charts:
            return []
        reach = tuple(bar.value for chart in charts for bar in chart.bars)
        charts = [replace(chart, reach=reach) for chart in charts]
        heading = Heading(self.say("drivers.profiles", measure=self._measure), 3)
        blocks: list[Block] = [heading]
        for start in range(0, len(charts), CHARTS_ABREAST):
            row = [(chart,) for chart in charts[start : start + CHARTS_ABREAST]]
            is_odd = start and len(row) < CHARTS_ABREAST  # it keeps the width of those above it
            blocks.append(SideBySide((*row, ()) if is_odd else tuple(row)))
        key = "drivers.counted" if self.findings.evidence.data else "drivers.counted_test"
        return [*blocks, *notes(self.say(key), self.say("drivers.cause"))]

    def _chart(self, bands: list[Band]) -> BarChart:
        subject = self._subject(bands)
        if not self.findings.has_many_verdicts:
            bars = tuple(self._counted_bar(band, bands, subject) for band in bands)
            return BarChart(self._finding(bands, subject), bars)
        bars = tuple(map(self._mix, bands))
        return BarChart(
            self._leaders(bands), bars, self.say("drivers.figures"), legend=self._legend
        )

    def _leaders(self, bands: list[Band]) -> str:
        """Of the outcomes that the bars name: the one that leads by most, and another."""
        name, led = self.plain_names([bands[0].condition.column]), {}
        for band in sorted(bands, key=lambda each: each.record.level(self._commonest(each))):
            led[self._commonest(band)] = band
        ranked = sorted(led, key=lambda c: -led[c].record.level(c))[:2]
        values = {"column": name, "outcome": self.wording.outcome(ranked[0])}
        if len(ranked) == 1 and (trend := self._trend(bands, ranked[0])):
            return trend
        if len(ranked) == 1:
            return self.say("drivers.one_leads", **values)
        first, last = (self._label(led[position].condition) for position in ranked)
        other = self.wording.outcome(ranked[1])
        return self.say("drivers.two_lead", first=first, last=last, other=other, **values)

    def _trend(self, bands: list[Band], position: int) -> str:
        """Of the share of one outcome, where that leads in every band."""
        column = bands[0].condition.column
        trend = trend_of([band for band in bands if band.condition.edges], position)
        if not (trend and is_a_scale(self.wording, column)):
            return ""
        name = self.wording.rate_name(position, is_focus=False)
        return self.say(f"drivers.{trend}", more=side_of(self.wording, column, True), name=name)

    def _commonest(self, band: Band) -> int:
        named = set(range(len(band.record.counts))) - self.findings.rare_classes
        return max(sorted(named), key=band.record.level)

    def _finding(self, bands: list[Band], subject: int | None) -> str:
        """It quotes only what the chart's own bars show."""
        column = bands[0].condition.column
        if column not in self._clear and is_flat(bands, subject):
            return self.say("drivers.flat", column=self._name(bands))
        ordered = [band for band in bands if band.condition.edges]
        values = {"column": self.plain_names([column]), "name": self._short_measure(subject)}
        if is_a_scale(self.wording, column):
            if jump := sudden_rise(ordered, subject):
                return self.say("drivers.jump", band=self._label(jump.condition), **values)
            if trend := trend_of(ordered, subject):
                name = self.wording.target if subject is None else values["name"]
                if subject is not None and self.wording.column(column).endswith(name):
                    name = self.measure  # not "higher interest rate, higher rate"
                more = side_of(self.wording, column, True)
                return self.say(f"drivers.{trend}", more=more, name=name)
        low, *_, high = sorted(bands, key=lambda band: band.record.level(subject))
        first, last = (self._label(band.condition) for band in (high, low))
        key = "drivers.pair" if len(bands) == 2 else "drivers.peak"
        return self.say(key, first=first, last=last, **values)

    def _short_measure(self, subject: int | None) -> str:
        if breadth(self.measure) <= LONGEST_MEASURE and not self.wording.config.happened:
            return self.measure
        return self.say("drivers.the_average" if subject is None else "drivers.the_rate")

    def _mix(self, band: Band) -> Bar:
        record, rare = band.record, self.findings.rare_classes
        parts: tuple[tuple[float, Tone], ...] = tuple(
            (count / record.cases, "grey" if position in rare else position)
            for position, count in enumerate(record.counts)
            if count
        )
        label = self._on_a_bar(self._label(band.condition), band)
        commonest = self._commonest(band)
        share, name = percent(record.level(commonest)), self.wording.label(commonest)
        return Bar(label, 1.0, share, commonest, detail=name, parts=parts)

    @property
    def _legend(self) -> Legend:
        named = set(range(len(self.findings.schema.classes))) - self.findings.rare_classes
        if len(named) > MOST_IN_LEGEND:
            return ()
        return tuple((position, self.wording.label(position)) for position in sorted(named))
