"""What matters most."""

from explainer.findings.importance import Driver
from explainer.model.schema import Kind
from explainer.words.blocks import Bar, BarChart, Block, Heading, notes
from explainer.words.english import capitalised
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.profiles import ProfilesPart

MOST_UNUSED_NAMED = 9
MOST_DRIVERS_CHARTED = 6
MOST_NAMED, NEARLY_EQUAL = 3, 0.6


class DriversPart(Part):
    def blocks(self) -> list[Block]:
        if not self.findings.drivers:
            return []
        heading = Heading(self._heading, 2, self.say("page.drivers"))
        part = ProfilesPart(self.findings, self.wording)
        profiles = [] if self.is_bad_news else part.blocks()
        # Real rates show the direction better, and can differ from the model's with all else equal.
        chart = self.chart("", with_directions=not profiles)
        against = [
            self.say(
                "drivers.reversed",
                column=self.wording.column(d.column),
                direction=self._direction(d),
            )
            for d in self.findings.drivers
            if profiles and d.column in part.misleading
        ]
        return [heading, chart, *notes(*self.notes, *against), *profiles]

    @property
    def _heading(self) -> str:
        drivers = self.findings.drivers
        column = self.wording.column(drivers[0].column)
        if self.is_bad_news:
            return self.say("drivers.heading_failed", column=column)
        if len(self.findings.never_used) == len(self.findings.schema.columns) - 1:
            return self.say("drivers.heading_only", column=column)
        leading = [
            d.column for d in drivers[:MOST_NAMED] if d.share >= NEARLY_EQUAL * drivers[0].share
        ]
        return self.say("drivers.heading", columns=self.plain_names(leading))

    def chart(
        self, title: str, most: int = MOST_DRIVERS_CHARTED, with_directions: bool = True
    ) -> BarChart:
        bars = (
            Bar(
                capitalised(self.wording.column(driver.column)),
                driver.share,
                percent(driver.share),
                "dark",
                self._direction(driver) if with_directions else "",
            )
            for driver in self.findings.drivers[:most]
        )
        return BarChart(title, tuple(bars), self.say("drivers.caption"))

    def _direction(self, driver: Driver) -> str:
        wording, subject = self.wording, driver.subject
        if driver.trend is None or driver.answer is None:
            return ""
        toward = self.say("drivers.more", target=wording.target)
        toward = toward if subject is None else wording.outcome(subject)
        if driver.trend in ("answer", "both") or wording.is_flag(driver.column):
            key = "drivers.both" if driver.trend == "both" else "drivers.answer"
            return self.say(key, answer=self.phrasing.with_units(driver.answer), toward=toward)
        mostly, _, way = driver.trend.rpartition("_")
        is_date = wording.schema.columns[driver.column].kind is Kind.DATE
        values = self.say(f"drivers.{way}_{'dates' if is_date else 'values'}")
        return self.say(f"drivers.{mostly or 'always'}", values=values, toward=toward)

    @property
    def notes(self) -> list[str]:
        findings, sentences = self.findings, []
        if rest := findings.ranked_columns[MOST_DRIVERS_CHARTED:]:
            share = percent(findings.importance[rest].sum())
            sentences.append(self.say("drivers.rest", n=len(rest), share=share))
        if unused := findings.never_used:
            columns = self.wording.columns(unused, MOST_UNUSED_NAMED)
            sentences.append(self.say("drivers.unused", columns=columns))
        return sentences
