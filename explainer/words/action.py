"""Page one's box on what to do, as far as the counts support it."""

import re

from explainer.findings.costs import Bills
from explainer.findings.priority import ENOUGH_OF_THE_OUTCOME, KEPT_IN_TEST, Priority
from explainer.numerals import significant
from explainer.words.blocks import Callout, Paragraph
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.trust import TrustPart
from explainer.words.wording import one_line

FAR_CLOSER = 0.6  # of the model's error
CLEARLY_LOW = 0.6  # of the overall rate
_PROTECTED = re.compile(
    r"\b(sex|gender|male|female|race|ethnic\w*|colou?r of skin|skin colou?r|black|hispanic|afam"
    r"|african|minority|religio\w*|christian|muslim|jewish|hindu|nationality|disab\w*|pregnant)\b|성별|인종|종교|국적|장애",
    re.IGNORECASE,
)


class ActionPart(Part):
    def callout(self) -> Callout:
        heading, sentences = self._advice()
        own = one_line(self.wording.config.action or "")
        # Under the sender's own decision, only the evidence for it and any reason to wait.
        if own and not self._is_to_wait:
            heading, sentences = self.say("action.own"), [*self._evidence(), self._next_step()]
        paragraphs = [Paragraph(text) for text in (*sentences, self._fairness()) if text]
        if own:
            paragraphs.insert(0, Paragraph("", opening=own))
        return Callout(heading, tuple(paragraphs))

    @property
    def _is_to_wait(self) -> bool:
        is_faulty = self.caution("broken_feed") or self.caution("leak")
        return bool(is_faulty or self.has_failed)

    def _evidence(self) -> list[str]:
        if not (first := self.priority):
            return [] if self.findings.focus is None else [self.say("action.no_segment_text")]
        return [self.say("action.evidence", **self.priority_values(first)), self._money(first)]

    def _fairness(self) -> str:
        """Only a name hints that a column is such a trait, so the sentence only asks."""
        if self.has_failed:
            return ""
        asked = {c.column for each in self.findings.segments for c in each.group.conditions}
        traits = [c for c in sorted(asked) if _PROTECTED.search(self.wording.column(c))]
        return self.say("action.fairness", columns=self.wording.columns(traits)) if traits else ""

    def _advice(self) -> tuple[str, list[str]]:
        findings = self.findings
        if self.caution("broken_feed"):
            return self.say("fault.mend"), [self.say("check.do_mend")]
        if self.verdict == "unreliable":
            return self.say("action.stop"), [self.say("action.stop_text")]
        if self.has_failed:
            return self.say("action.wait"), [self.say("action.wait_text")]
        if leak := self.caution("leak"):
            columns = self.wording.columns(leak.items)
            return self.say("action.check"), [self.say("action.check_text", columns=columns)]
        if first := self.priority:
            heading = self.say("action.focus", **self.priority_values(first))
            sentences = [self._yield(first), self._money(first) or self._to_expect(first)]
            sentences.append(self._passed_over(first) or self._last(first))
            return heading, [*sentences, self._next_step()]
        if self.verdict == "untested":
            return self.say("action.test"), [self.say("action.test_text")]
        if self._equation_is_far_closer:
            return self.say("action.equation"), [self._next_step(self.say("action.equation_text"))]
        if findings.schema.is_regression:
            plan = self.say("action.plan_text", target=self.wording.target)
            return self.say("action.plan"), [self._next_step(plan), self._spread()]
        if findings.has_many_verdicts and len(findings.segments) > 1:
            step = self._next_step(self.say("action.sort_text", target=self.wording.target))
            return self.say("action.sort"), [step]
        sentences = [self.say("action.no_segment_text"), self._own_ranking()]
        return self.say("action.no_segment"), sentences

    @property
    def _equation_is_far_closer(self) -> bool:
        findings, contest = self.findings, self.findings.contest
        if contest is None or not findings.schema.is_regression or findings.is_equation:
            return False
        is_clear = contest.tree - contest.other > contest.margin
        return is_clear and contest.other < FAR_CLOSER * contest.tree

    def _has_a_leader(self, first: Priority) -> bool:
        """Of several segments, the highest in the past is the highest in the test too."""
        records = (segment.group.new for segment in first.segments)
        top, *others = (self.findings.shown_level(r, self.findings.focus) or 0.0 for r in records)
        return bool(others) and top > max(others)

    def _next_step(self, usual: str = "") -> str:
        if self.verdict == "untested":
            return self.say("action.test_text")
        if self.caution("drift"):
            return self.say("action.refresh")
        overfit = self.caution("overfit")
        return self.say("action.simplify") if overfit and overfit.is_serious else usual

    def _yield(self, first: Priority) -> str:
        found, text = first.shown, self.say("action.yield", **self.priority_values(first))
        if found.caught < ENOUGH_OF_THE_OUTCOME * found.actual:
            return f"{text} {self.say('action.most_are_elsewhere')}"
        if self._has_a_leader(first):
            return f"{text} {self.say('action.first', letter=first.segments[0].letter)}"
        return text

    def _to_expect(self, first: Priority) -> str:
        """The test's rate, where the past one is the more flattering."""
        found = first.tested
        if (
            found is None
            or not self.has_two_rates(found)
            or self.verdict in ("untested", "use_with_care")
        ):
            return ""
        if found.rate_flagged > first.shown.rate_flagged:
            return ""
        rate = percent(found.rate_flagged)
        return self.say("action.expect", rate=rate, **self.priority_values(first))

    def _passed_over(self, first: Priority) -> str:
        last = first.segments[-1].letter
        higher = [s.letter for s in self.findings.segments if s.letter < last]
        left_out = sorted(set(higher) - {segment.letter for segment in first.segments})
        if not left_out:
            return ""
        return self.say("action.passed_over", segments=self.segment_names(left_out))

    def _last(self, first: Priority) -> str:
        """The lowest segment, where it is clearly low in the past and in the test."""
        findings, focus, low = self.findings, self.findings.focus, self.findings.segments[-1]
        record, everyone = findings.counted(low.group), findings.branches[0]
        if record is None or focus is None or record.cases < findings.fewest_shown:
            return ""
        for own, overall in ((low.group.past, everyone.past), (low.group.new, everyone.new)):
            if own and overall and own.level(focus) > CLEARLY_LOW * overall.level(focus):
                return ""
        if low in first.segments or len(first.segments) == len(findings.segments) - 1:
            return ""
        return self.say(
            "action.last",
            letter=low.letter,
            size=percent(record.cases / first.shown.cases),
            share=percent(record.counts[focus] / first.shown.actual),
            hits=self.hits,
        )

    def _own_ranking(self) -> str:
        """A model of many trees tells cases apart within a segment too."""
        gains = TrustPart(self.findings, self.wording).gains
        if not (self.findings.subject and self.findings.on_new and gains and gains.highlight):
            return ""
        if self.verdict == "ranks_only":  # the box beside this one says it
            return ""
        looked_at, found = map(percent, gains.highlight)
        return self.say("action.ranking", looked_at=looked_at, found=found)

    def _money(self, first: Priority) -> str:
        trust, costs = TrustPart(self.findings, self.wording), self.wording.config.costs
        if costs is None or trust.bills is None:
            return ""
        bills = Bills.of(first.tested or first.shown, costs)
        acting = self.say("action.acting", n=len(first.segments))
        return trust.saving_sentence(bills, acting) + "."

    def _spread(self) -> str:
        """How wrong one overall figure is for the two ends, where the test agrees."""
        findings, everyone = self.findings, self.findings.branches[0]
        ends, gaps = (findings.segments[0], findings.segments[-1]), []
        for segment, sign in zip(ends, (1, -1), strict=True):
            pairs = (segment.group.past, everyone.past), (segment.group.new, everyone.new)
            levels = [[findings.shown_level(each, None) for each in pair] for pair in pairs]
            known = [
                sign * (own - usual)
                for own, usual in levels
                if own is not None and usual is not None
            ]
            if len(known) < 2 or known[0] <= 0 or known[1] < KEPT_IN_TEST * known[0]:
                return ""
            gaps.append(self.wording.amount(significant(known[0], 2)))
        first, last = (segment.letter for segment in ends)
        return self.say("action.spread", first=first, last=last, under=gaps[0], over=gaps[1])
