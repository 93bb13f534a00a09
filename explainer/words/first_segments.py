"""Advice on the segments to put first: what is at stake there, and what of the others."""

from explainer.findings.costs import Bills
from explainer.findings.performance import Detection
from explainer.findings.priority import (
    ENOUGH_OF_THE_OUTCOME,
    Priority,
    faded_in_test,
    passed_over,
    raised,
)
from explainer.numerals import significant
from explainer.words.blocks import Paragraph
from explainer.words.numbers import percent
from explainer.words.outcome_names import Wish, wish
from explainer.words.part import Part
from explainer.words.spotlight import SpotlightPart
from explainer.words.traits import is_personal
from explainer.words.trust import TrustPart

ALIKE = 0.03  # two rates that are one figure to plan on
FAR_BEHIND = 0.7  # of the overall rate
PER = 1_000  # cases


class FirstSegmentsPart(Part):
    @property
    def wish(self) -> Wish:
        return wish(self.wording.config.happened or self.wording.label(self.findings.focus or 0))

    def start(self, first: Priority) -> Paragraph:
        if self.verdict == "untested":  # no figure of the past is a forecast yet
            return Paragraph("", opening=self.say("action.look"))
        return Paragraph(self._stake(first), opening=self.say(f"action.{self.wish}"))

    def _stake(self, first: Priority) -> str:
        samples = [
            each for each in (first.shown, first.tested) if each and self.has_two_rates(each)
        ]
        if not samples:
            return ""
        main_sign = SpotlightPart(self.findings, self.wording).signs[:1]
        # Nobody can close a gap that comes with age.
        if self.wish != "fewer" or any(is_personal(self.wording, c) for c in main_sign):
            return self._expectation(samples[-1:] if first.is_weaker_in_test else samples)
        found = samples[-1] if first.is_weaker_in_test else samples[0]
        gap = found.actual / found.cases - found.rate_of_rest
        fewer = self.wording.number(significant(PER * gap, 2))
        prize = self.say("action.prize", fewer=fewer, per=PER)
        return self.say("action.by_test" if found is first.tested else "action.by_past", text=prize)

    def _expectation(self, samples: list[Detection]) -> str:
        rates = [each.rate_flagged for each in samples]
        if max(rates) - min(rates) < ALIKE:
            return self.say("action.about", name=self.measure, low=percent(rates[0]))
        low, high = percent(min(rates)), percent(max(rates))
        return self.say("action.between", name=self.measure, low=low, high=high)

    def others(self, first: Priority) -> str:
        findings = self.findings
        if letters := [segment.letter for segment in passed_over(first, findings)]:
            return self.say("action.passed_over", segments=self.segment_names(letters))
        if letters := [segment.letter for segment in raised(first, findings)]:
            return self.say("action.next", segments=self.segment_names(letters), n=len(letters))
        if faded := faded_in_test(first, findings):
            return self.say("action.passed_over", segments=self.segment_names([faded.letter]))
        if first.shown.caught < ENOUGH_OF_THE_OUTCOME * first.shown.actual:
            share = percent(first.shown.missed / first.shown.actual)
            return self.say("action.most_are_elsewhere", share=share, those=self.those)
        return ""

    def low_end(self, first: Priority) -> Paragraph | None:
        """The last segment, if it is far below all cases in each sample."""
        if first.shown.caught < ENOUGH_OF_THE_OUTCOME * first.shown.actual:
            return None  # the advice has just been not to stop at the first segments
        findings, focus = self.findings, self.findings.focus
        last, everyone = findings.segments[-1], findings.branches[0]
        for own, whole in ((last.group.past, everyone.past), (last.group.new, everyone.new)):
            level = findings.shown_level(own, focus)
            if whole and (level is None or level > FAR_BEHIND * whole.level(focus)):
                return None
        rate = self.figure(findings.counted(last.group), focus)
        opening = self.say(f"action.low_{self.wish}", letter=last.letter)
        return Paragraph(self.say("action.low_text", name=self.measure, rate=rate), opening=opening)

    def money(self, first: Priority) -> str:
        trust, costs = TrustPart(self.findings, self.wording), self.wording.config.costs
        if costs is None or trust.bills is None:
            return ""
        bills = Bills.of(first.tested or first.shown, costs)
        acting = self.say("action.acting", n=len(first.segments))
        return trust.saving_sentence(bills, acting) + "."
