"""How the model treats each group of cases: facts, and no legal finding."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explainer.findings.group_gaps import (
    TESTED,
    GroupGap,
    Measure,
    fraction,
    gaps_beyond_chance,
    rate_of,
    under_four_fifths,
)
from explainer.findings.groups import SMALL_GROUP
from explainer.findings.performance import Detection
from explainer.model.decision_records import Breakdown
from explainer.model.tallies import wilson
from explainer.words.blocks import (
    Block,
    Cell,
    Heading,
    Paragraph,
    TableColumn,
    TableRow,
    TextTable,
    notes,
)
from explainer.words.conditions import Phrasing
from explainer.words.english import capitalised
from explainer.words.numbers import per_hundred, per_hundred_pair, percent
from explainer.words.part import NOTHING, Part
from explainer.words.wording import Wording

MOST_GROUPS = 12
MOST_GROUPS_NAMED = 4


class ByGroupPart(Part):
    def blocks(self) -> list[Block]:
        parts = [BreakdownPart(self.findings, self.wording, each) for each in self._breakdowns]
        if not parts:
            return []
        uneven = [part.column for part in parts if part.gaps]
        columns = self.wording.listed(uneven or [part.column for part in parts])
        heading = self.say("by.uneven" if uneven else "by.even", columns=columns)
        population = self.say("noun.new" if self._breakdowns[0].is_test else "noun.past")
        outcome = self.wording.outcome(self.findings.focus or 0)
        return [
            Heading(heading, 2, self.say("by.eyebrow")),
            Paragraph(self.say("by.about", population=population, outcome=outcome, hits=self.hits)),
            *(block for part in parts for block in part.blocks()),
            *notes(self.say("by.method", few=SMALL_GROUP), self.say("by.not_legal")),
        ]

    @property
    def _breakdowns(self) -> tuple[Breakdown, ...]:
        return self.findings.evidence.breakdowns


@dataclass(frozen=True)
class BreakdownPart(Part):
    breakdown: Breakdown

    @cached_property
    def _own(self) -> Wording:
        schema = replace(self.wording.schema, columns=(self.breakdown.column,))
        return replace(self.wording, schema=schema, rare_categories={})

    @property
    def column(self) -> str:
        return self._own.column(0)

    def band_name(self, position: int) -> str:
        band = self.breakdown.bands[position]
        if band.blank:
            return self.say("answer.blank")
        if self.breakdown.column.categories:
            return self._own.value(0, band.codes[0])
        return Phrasing(self._own, on_page=True).with_units(band)

    @cached_property
    def _named(self) -> list[int]:
        """The largest groups that a page may name, in their own order."""
        bands, sizes = self.breakdown.bands, self.breakdown.counts.sum(axis=1)
        largest = np.argsort(-sizes, kind="stable")[:MOST_GROUPS].tolist()
        named = [i for i in largest if sizes[i] >= self.findings.fewest_shown]
        if 0 < sizes.sum() - sizes[named].sum() < self.findings.fewest_shown:
            del named[-1:]  # or the few others would be the totals less the named groups
        named.sort()
        if order := self._own.order(0):
            named.sort(key=lambda i: order.get((bands[i].codes or [-1])[0], len(order)))
        return named

    @cached_property
    def _groups(self) -> list[Detection]:
        return [Detection(*self.breakdown.counts[i].tolist()) for i in self._named]

    @cached_property
    def gaps(self) -> list[GroupGap]:
        return gaps_beyond_chance(self._groups, self.findings.fewest_shown)

    def blocks(self) -> list[Block]:
        sentences = [self._gap_sentence(gap) for gap in self.gaps]
        opening = self.say("by.beyond_chance" if sentences else "by.within_chance")
        blocks: list[Block] = [self._table(), Paragraph(" ".join(sentences), opening=opening)]
        if ratios := [self._ratio_sentence(gap) for gap in under_four_fifths(self._groups)]:
            blocks.append(Paragraph(" ".join(ratios), opening=self.say("by.four_fifths")))
        return blocks

    def _quoted(self, position: int) -> str:
        return self.say("noun.quoted", text=self.band_name(self._named[position]))

    def _gap_sentence(self, gap: GroupGap) -> str:
        rates = (rate_of(self._groups[i], gap.measure) for i in (gap.high, gap.low[0]))
        high, low = per_hundred_pair(*rates)
        first, second = self._quoted(gap.high), self._quoted(gap.low[0])
        key = f"by.gap_{gap.measure}"
        return self.say(key, first=first, second=second, high=high, low=low, hits=self.hits)

    def _ratio_sentence(self, gap: GroupGap) -> str:
        def with_rate(position: int) -> str:
            rate = percent(rate_of(self._groups[position], gap.measure))
            return self.say("by.with_rate", group=self._quoted(position), rate=rate)

        low = self.wording.listed(list(map(with_rate, gap.low)), most=MOST_GROUPS_NAMED)
        return self.say(f"by.ratio_{gap.measure}", groups=low, highest=with_rate(gap.high))

    def _table(self) -> TextTable:
        pairs = zip(self._named, self._groups, strict=True)
        rows = [self._row(self.band_name(position), found) for position, found in pairs]
        rest = Detection(*np.delete(self.breakdown.counts, self._named, 0).sum(axis=0).tolist())
        if rest.cases:
            rows.append(self._row(self.say("by.others"), rest))
        heads = (
            TableColumn(capitalised(self.column), 20),
            TableColumn(self.say("by.cases"), 10, True),
            TableColumn(self.say("by.flagged"), 25),
            TableColumn(self.say("by.caught"), 18, True),
            TableColumn(self.say("by.missed"), 9, True),
            TableColumn(self.say("by.false_alarms"), 18, True),
        )
        return TextTable(heads, tuple(rows), title=self.say("by.title", column=self.column))

    def _row(self, name: str, found: Detection) -> TableRow:
        size = Cell(self.wording.number(found.cases))
        if found.cases < self.findings.fewest_shown:
            return TableRow((Cell(name), size, *[Cell(NOTHING)] * 4))
        flagged, caught, false_alarms = (self._cell(found, measure) for measure in TESTED)
        flagged = replace(flagged, bar=rate_of(found, "flagged"), tone="accent")
        missed = NOTHING if caught.text == NOTHING else self.wording.number(found.missed)
        return TableRow((Cell(name), size, flagged, caught, Cell(missed), false_alarms))

    def _cell(self, found: Detection, measure: Measure) -> Cell:
        count, among = fraction(found, measure)
        if among < self.findings.fewest_shown:
            return Cell(NOTHING)
        low, high = map(per_hundred, wilson(count / among, among))
        return Cell(percent(count / among), self.say("by.count", n=count, low=low, high=high))
