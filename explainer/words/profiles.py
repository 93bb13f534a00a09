"""How the real outcome differs along the columns that matter: contrasts and charts."""

from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from explainer.findings.contrasts import (
    SOLID_BAND,
    Band,
    Contrast,
    against_the_rest,
    bands_of,
    contrast,
    first_question,
    in_few_bands,
    is_flat,
    is_pooled,
    points_against_the_equation,
    points_against_the_model,
    sudden_rise,
    trend_of,
)
from explainer.model.conditions import Condition
from explainer.model.evidence import Profile
from explainer.model.schema import Grain, Kind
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
from explainer.words.english import capitalised
from explainer.words.headline import HeadlinePart
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.who import is_a_scale, side_of
from explainer.words.wording import breadth

MOST_CONTRASTS = 3
FAINT, MINOR, MUCH_LESS = 0.12, 0.25, 0.5  # of the widest contrast
TELLING_IMPORTANCE = 0.04
MINOR_FACTOR = 0.1  # of the greatest importance
MOST_CHARTS = 2
SLIVER, MANY_BLANKS = 0.01, 0.05  # of the cases
MOST_IN_LEGEND = 12
LONGEST_MEASURE = 22  # letters, in a chart's title


def _on_a_bar(label: str) -> str:
    """A letter alone is a code, which a capital would make into a segment's name."""
    return label if len(label) == 1 else capitalised(label)


class ProfilesPart(Part):
    @cached_property
    def _profiles(self) -> list[list[Band]]:
        return list(map(self._bands, self._telling))

    @cached_property
    def _telling(self) -> list[Profile]:
        importance, profiles = self.findings.importance, self.findings.evidence.profiles
        return [
            each
            for place, each in enumerate(profiles)
            if (place < 2 and each.bands[0].column in self.findings.ranked_columns)
            or importance[each.bands[0].column] >= TELLING_IMPORTANCE
        ]

    def _bands(self, profile: Profile) -> list[Band]:
        """Numbers and ordered categories keep their order. Other categories go by their level."""
        bands = bands_of(profile, self.findings.schema)
        column = profile.bands[0].column
        if self.findings.schema.columns[column].kind is not Kind.CATEGORY:
            return in_few_bands(profile, self.findings.schema, self._subject(bands)) or bands
        order, subject = self.wording.order(column), self._subject(bands)

        def place(band: Band) -> tuple[bool, float]:
            if len(codes := band.condition.codes) != 1:
                return True, 0.0
            return False, order.get(codes[0], len(order)) if order else -band.record.level(subject)

        return sorted(bands, key=place)

    def _subject(self, bands: list[Band]) -> int | None:
        """The focus or, among many classes, the one whose share differs most between the bands."""
        if not self.findings.has_many_verdicts:
            return self.findings.focus
        if self.spotlit and HeadlinePart(self.findings, self.wording).is_about_the_spotlight:
            return self.spotlit.subject

        def spread(position: int) -> float:
            shares = [band.record.level(position) for band in bands]
            return -1.0 if position in self.findings.rare_classes else max(shares) - min(shares)

        return max(range(len(self.findings.schema.classes)), key=spread)

    def _label(self, band: Condition) -> str:
        column = self.findings.schema.columns[band.column]
        if is_pooled(band, self.findings.schema):
            return self.say("answer.others")
        if column.kind is Kind.CATEGORY and band.edges:
            return self.wording.value(band.column, band.codes[0])
        if column.grain is not Grain.ANY:  # so that all its bands read alike: "4 to 6"
            band = band._replace(edges=tuple((np.floor(band.edges) + 0.5).tolist()))
        return self.phrasing_of_rows.with_units(band)

    def _name(self, bands: list[Band]) -> str:
        return capitalised(self.wording.column(bands[0].condition.column))

    def _bar(self, band: Band, subject: int | None) -> Bar:
        level, label = band.record.level(subject), _on_a_bar(self._label(band.condition))
        tone: Tone = (
            subject if self.findings.has_many_verdicts and subject is not None else "accent"
        )
        return Bar(label, level, self.bare_level(level), tone)

    def _counted_bar(self, band: Band, bands: list[Band], subject: int | None) -> Bar:
        bar, cases = self._bar(band, subject), band.record.cases
        if cases >= max(SOLID_BAND, SLIVER * sum(each.record.cases for each in bands)):
            return bar
        return replace(bar, label=self.say("drivers.only", label=bar.label, n=cases))

    def _side(self, band: Band, subject: int | None) -> Bar:
        label = _on_a_bar(self._side_label(band.condition))
        return replace(self._bar(band, subject), label=label)

    def _side_label(self, side: Condition) -> str:
        """A cut is worded as the segments word theirs, and so are a few categories."""
        is_category = self.findings.schema.columns[side.column].kind is Kind.CATEGORY
        is_few = (
            len(side.codes) > 1 and self.phrasing_of_rows.is_simple(side) if is_category else True
        )
        return self.phrasing_of_rows.with_units(side) if is_few else self._label(side)

    @cached_property
    def _clear(self) -> dict[int, Contrast]:
        """By column."""
        pairs = zip(self._telling, self._profiles, strict=True)
        asked = [c for segment in self.findings.segments for c in segment.group.conditions]
        if found := self.spotlit:
            named = {condition.column for condition in found.conditions}
            asked = [*found.conditions, *(c for c in asked if c.column not in named)]
        made = (contrast(p, self.findings.schema, self._subject(b), asked) for p, b in pairs)
        by_column = {each.high.condition.column: each for each in made if each}
        if first := first_question(self.findings):  # a small table's bands may show nothing
            by_column.setdefault(first.high.condition.column, first)
        if own := self._of_the_headline:  # so that the page has one cut, and one "rest"
            by_column[own.high.condition.column] = own
        return {c: by_column[c] for c in self.findings.ranked_columns if c in by_column}

    @property
    def _of_the_headline(self) -> Contrast | None:
        found, tree = self.spotlit, self.findings.outline.tree
        if found is None or len(found.conditions) != 1:
            return None
        answers = (node for node in tree.children[0] if tree.path(node) == found.conditions)
        parts = [each.leaves for each in found.segments] or map(tree.leaves_under, answers)
        leaves = tuple(chain.from_iterable(parts))
        return against_the_rest(self.findings, leaves, found.subject) if leaves else None

    def _misleads(self, column: int) -> bool:
        return column in self._clear and points_against_the_model(
            self.findings, self._clear[column]
        )

    def _counts_for_little(self, column: int) -> bool:
        """Its plain counts may then only echo another column's."""
        importance = self.findings.importance
        return bool(importance[column] < MINOR_FACTOR * importance.max())

    @cached_property
    def _contrasts(self) -> list[Contrast]:
        found = [each for column, each in self._clear.items() if not self._misleads(column)]
        found = [each for each in found if not self._counts_for_little(each.high.condition.column)]
        found[1:] = [c for c in found[1:] if not points_against_the_equation(self.findings, c)]
        widest = max((each.gap for each in found), default=0.0)
        # A reader looks here for the columns that the table has just shown.
        met = [each for each in found if each.high.condition.column in self._in_the_segments]
        found = [c for c in found if c.gap >= (FAINT if c in met else MINOR) * widest]
        main = self.findings.ranked_columns[:MOST_CONTRASTS]

        def claim(each: Contrast) -> tuple[bool, float]:
            is_main = each.high.condition.column in main
            return is_main or each in met, each.gap * (1 + is_main + (each in met))

        chosen = found[:1] + sorted(found[1:], key=claim, reverse=True)
        return [each for each in found if each in chosen[:MOST_CONTRASTS]]

    @cached_property
    def _in_the_segments(self) -> set[int]:
        return {c.column for each in self.findings.segments for c in each.group.conditions}

    @property
    def contrasted(self) -> dict[int, Contrast]:
        """Page one's contrasts, by column."""
        return {each.high.condition.column: each for each in self._contrasts}

    @property
    def contrast_heading(self) -> str:
        """A column can matter to the model and show nothing by itself."""
        shown = list(self.contrasted)
        are_first = shown == self.findings.ranked_columns[: len(shown)]
        key = "opening.matters" if are_first else "opening.differences"
        return self.say(key, columns=self.plain_names(shown))

    def passed_over(self) -> list[str]:
        """A word on the model's main columns that have no contrast, as page two ranks them."""
        main = self.findings.ranked_columns[:MOST_CONTRASTS]
        left = [c for c in main if not (c in self.contrasted or self._counts_for_little(c))]
        faint = [column for column in left if self._is_faint(column)]
        kinds = {"faint": faint, "also": [column for column in left if column not in faint]}
        return [
            self.say(f"opening.{kind}", columns=self.plain_names(columns), n=len(columns))
            for kind, columns in kinds.items()
            if columns
        ]

    def _is_faint(self, column: int) -> bool:
        """Even between its highest band and its lowest; and no other figure makes much of it."""
        importance = self.findings.importance
        if (
            column in self._in_the_segments
            or importance[column] > importance[[*self.contrasted]].min()
        ):
            return False
        bands = next((b for b in self._profiles if b[0].condition.column == column), [])
        if len(bands) < 2 or self.findings.has_many_verdicts:
            return False
        levels = [band.record.level(self.findings.focus) for band in bands]
        return max(levels) - min(levels) < MUCH_LESS * max(each.gap for each in self._contrasts)

    def contrasts(self) -> list[BarChart]:
        charts = []
        for high, low, subject in self._contrasts:
            caption = ""
            if self.findings.has_many_verdicts and subject is not None and self._one_class is None:
                caption = self.say("opening.share_of", outcome=self.wording.outcome(subject))
            bars = self._side(high, subject), replace(self._side(low, subject), tone="grey")
            if (
                bars[1].label.casefold()
                == self.say("answer.none_of", values=bars[0].label).casefold()
            ):
                bars = bars[0], replace(bars[1], label=capitalised(self.say("answer.others")))
            if self.spotlit and self.spotlit.is_low:  # colour marks the headline's side
                bars = replace(bars[1], tone="accent"), replace(bars[0], tone="grey")
            charts.append(BarChart(self._name([high]), bars, caption, labels_above=True))
        reach = tuple(bar.value for chart in charts for bar in chart.bars)
        return [replace(chart, reach=reach) for chart in charts]

    @property
    def _measure(self) -> str:
        return (
            self.say("drivers.mix")
            if self.findings.has_many_verdicts
            else self.with_unit_word(self.measure)
        )

    @property
    def _one_class(self) -> int | None:
        """Among many classes, the one that all of page one's contrasts are about, if any."""
        subjects = {each.subject for each in self._contrasts}
        return subjects.pop() if self.findings.has_many_verdicts and len(subjects) == 1 else None

    @property
    def contrast_caption(self) -> str:
        if self._one_class is not None:
            return self.say(
                "opening.contrasts_class", outcome=self.wording.outcome(self._one_class)
            )
        if self.findings.has_many_verdicts:
            return self.say("opening.contrasts_mix")
        return self.say("opening.contrasts", measure=self._measure)

    @property
    def blanks_note(self) -> str:
        """Without them, both bars of a pair could lie on one side of the overall figure."""
        columns = []
        for bands in self._profiles:
            blank, everyone = bands[-1], sum(band.record.cases for band in bands)
            found = self.contrasted.get(blank.condition.column)
            is_left_out = found and not (found.high.condition.blank or found.low.condition.blank)
            if (
                is_left_out
                and not blank.condition.edges
                and blank.record.cases > MANY_BLANKS * everyone
            ):
                columns.append(blank.condition.column)
        return self.say("opening.blanks", columns=self.plain_names(columns)) if columns else ""

    @property
    def misleading(self) -> list[int]:
        """Columns whose plain counts point against the model, and so get no chart."""
        return [c for c in self._clear if self._misleads(c) and not self._counts_for_little(c)]

    def _charted(self) -> list[list[Band]]:
        """Page one's, so that the pages agree. One of two bars would only repeat its contrast."""
        by_column = {bands[0].condition.column: bands for bands in self._profiles if len(bands) > 1}
        columns = list(self.contrasted) or [c for c in by_column if not self._misleads(c)]
        found = [by_column[column] for column in columns if column in by_column]
        return ([bands for bands in found if len(bands) > 2] or found)[:MOST_CHARTS]

    def blocks(self) -> list[Block]:
        charts = list(map(self._chart, self._charted()))
        if not charts:
            return []
        reach = tuple(bar.value for chart in charts for bar in chart.bars)
        charts = [replace(chart, reach=reach) for chart in charts]
        heading = Heading(self.say("drivers.profiles", measure=self._measure), 3)
        blocks: list[Block] = [heading, SideBySide(tuple((chart,) for chart in charts))]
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
        if len(ranked) == 1:
            return self.say("drivers.one_leads", **values)
        first, last = (self._label(led[position].condition) for position in ranked)
        other = self.wording.outcome(ranked[1])
        return self.say("drivers.two_lead", first=first, last=last, other=other, **values)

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
        label = _on_a_bar(self._label(band.condition))
        commonest = self._commonest(band)
        share, name = percent(record.level(commonest)), self.wording.label(commonest)
        return Bar(label, 1.0, share, commonest, detail=name, parts=parts)

    @property
    def _legend(self) -> Legend:
        named = set(range(len(self.findings.schema.classes))) - self.findings.rare_classes
        if len(named) > MOST_IN_LEGEND:
            return ()
        return tuple((position, self.wording.label(position)) for position in sorted(named))
