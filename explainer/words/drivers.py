"""What matters most."""

from functools import cached_property
from itertools import takewhile

from explainer.findings.importance import Driver
from explainer.model.schema import Kind
from explainer.words.blocks import Bar, BarChart, Block, Heading, Paragraph, notes
from explainer.words.english import capitalised
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.profiles import ProfilesPart
from explainer.words.who import is_a_scale, side_of

MOST_UNUSED_NAMED = 9
MOST_DRIVERS_CHARTED = 6
MOST_NAMED, NEARLY_EQUAL = 3, 0.6


class DriversPart(Part):
    @cached_property
    def _profiles(self) -> ProfilesPart:
        return ProfilesPart(self.findings, self.wording)

    def blocks(self) -> list[Block]:
        if not self.findings.drivers:
            return []
        heading = Heading(self._heading, 2, self.say("page.drivers"))
        part = self._profiles
        profiles = [] if self.is_bad_news else part.blocks()
        # Real rates show the direction better, and can differ from the model's with all else equal.
        chart = self.chart("", with_directions=not (profiles or self.is_bad_news))
        misleading = [d for d in self.findings.drivers if profiles and d.column in part.misleading]
        remarks = notes(*self.notes, self._why_not_in_headline)
        return [heading, chart, *remarks, *profiles, *map(self._reversed, misleading)]

    @property
    def _why_not_in_headline(self) -> str:
        named = {each.column for each in self.spotlit.conditions} if self.spotlit else set()
        top, first = self.findings.segments[0], self.findings.drivers[0].column
        is_about_top = self.spotlit is not None and top in self.spotlit.segments
        marks = named.union(each.column for each in top.group.conditions)
        if not (named and is_about_top) or first in marks:
            return ""
        columns = self.wording.columns(sorted(named))
        return self.say("drivers.other_line", column=self.wording.column(first), columns=columns)

    def _reversed(self, driver: Driver) -> Paragraph:
        wording, column = self.wording, driver.column
        way = (driver.trend or "").removeprefix("mostly_")
        if way in ("higher", "lower") and is_a_scale(wording, column):
            side = side_of(wording, column, way == "higher")
        else:
            assert driver.answer
            side = self.say("noun.quoted", text=self.phrasing.chip(driver.answer))
        text = self.say("drivers.reversed_text", side=side, toward=self._toward(driver))
        return Paragraph(
            text, opening=self.say("drivers.reversed", column=self.plain_names([column]))
        )

    def _toward(self, driver: Driver) -> str:
        if driver.subject is None:
            return self.say("drivers.more", target=self.wording.target)
        return self.wording.outcome(driver.subject)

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
        # It names none that page one passed over.
        shown = list(self._profiles.contrasted) or leading
        leading = [*leading[:1], *takewhile(shown.__contains__, leading[1:])]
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
        wording = self.wording
        if driver.trend is None or driver.answer is None:
            return ""
        toward = self._toward(driver)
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
