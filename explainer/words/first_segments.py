"""Advice on the segments to put first: what is at stake there, and what of the others."""

from collections import Counter
from functools import cached_property

from explainer.findings.costs import Bills
from explainer.findings.priority import (
    KEPT_IN_TEST,
    Priority,
    next_in_line,
)
from explainer.words.blocks import Paragraph
from explainer.words.numbers import percent
from explainer.words.outcome_names import Wish, wish
from explainer.words.part import Part
from explainer.words.trust import TrustPart


class FirstSegmentsPart(Part):
    @property
    def wish(self) -> Wish:
        return wish(self.wording.config.happened or self.wording.label(self.findings.focus or 0))

    @cached_property
    def signs(self) -> list[int]:
        """The columns that mark them out, by how much of the outcome."""
        weights, findings = Counter[int](), self.findings
        for segment in self.priority.segments if self.priority else ():
            record = findings.counted(segment.group)
            for condition in segment.group.conditions:
                weights[condition.column] += record.counts[findings.focus or 0] if record else 0
        return [column for column, _ in weights.most_common()]

    def start(self, first: Priority) -> Paragraph:
        # No figure of the past is a forecast yet, so an untested model only says where to look.
        kind = "neither" if self.verdict == "untested" else self.wish
        those = self.those if self.wording.config.happened else self.hits
        opening = self.say(f"action.{kind}", those=those)
        part = self.part(first, "action.reach" if kind == "neither" else "action.part")
        return Paragraph(f"{part} {self._others(first)}".strip(), opening=opening)

    def part(self, first: Priority, key: str = "action.part") -> str:
        """Their share of the cases, against their share of the outcome."""
        found = first.shown
        return self.say(
            key,
            size=percent(found.flagged / found.cases),
            share=percent(found.caught / found.actual),
            those=self.those,
        )

    def then(self) -> Paragraph:
        """The step after choosing them."""
        if self.wish == "neither" and (spread := self.spread):
            return Paragraph(spread, opening=self.say("action.budget"))
        last = self.findings.segments[-1]
        if self.wish == "helped" and (rate := self._low_rate):
            opening = self.say("action.low_helped", letter=last.letter)
            text = self.say("action.low_text", name=self.measure, rate=rate)
            return Paragraph(text, opening=opening)
        key = "action.keep_checking" if self.wish == "found" else "action.trial"
        return Paragraph(self.say(f"{key}_text"), opening=self.say(key))

    @property
    def spread(self) -> str:
        """The two ends, where the test agrees that they are far from all cases."""
        findings, everyone = self.findings, self.findings.branches[0]
        ends = findings.segments[0], findings.segments[-1]
        for segment, sign in zip(ends, (1, -1), strict=True):
            pairs = (segment.group.past, everyone.past), (segment.group.new, everyone.new)
            levels = [
                [findings.shown_level(each, findings.focus) for each in pair] for pair in pairs
            ]
            known = [
                sign * (own - usual)
                for own, usual in levels
                if own is not None and usual is not None
            ]
            if len(known) < 2 or known[0] <= 0 or known[1] < KEPT_IN_TEST * known[0]:
                return ""
        first, last = (segment.letter for segment in ends)
        high, low = (self.figure(segment.group.past, findings.focus) for segment in ends)
        return self.say("action.spread", first=first, last=last, high=high, low=low)

    @property
    def _low_rate(self) -> str:
        """Of the last segment, if it is below all cases in each sample."""
        findings, focus = self.findings, self.findings.focus
        last, everyone = findings.segments[-1].group, findings.branches[0]
        for own, whole in ((last.past, everyone.past), (last.new, everyone.new)):
            level = findings.shown_level(own, focus)
            if whole and (level is None or level >= whole.level(focus)):
                return ""
        return self.figure(findings.counted(last), focus)

    def _others(self, first: Priority) -> str:
        if letters := [segment.letter for segment in first.ruled_out]:
            names = self.segment_names(letters)
            return self.say(
                "action.no_longer_pays" if first.is_by_cost else "action.passed_over",
                segments=names,
                n=len(letters),
            )
        if following := next_in_line(first, self.findings):
            return self.say("action.next", segments=self.segment_names([following.letter]), n=1)
        return ""

    def money(self, first: Priority) -> str:
        trust, costs = TrustPart(self.findings, self.wording), self.wording.config.costs
        if costs is None or trust.bills is None:
            return ""
        bills = Bills.of(first.tested or first.shown, costs)
        acting = self.say("action.acting", segments=self.names_of(first))
        return trust.saving_sentence(bills, acting) + "."
