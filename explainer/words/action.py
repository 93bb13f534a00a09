"""Page one's box on what to do, as far as the counts support it."""

from dataclasses import replace
from functools import cached_property
from math import floor

from explainer.findings.costs import Bills
from explainer.findings.performance import Detection
from explainer.findings.priority import (
    ENOUGH_OF_THE_OUTCOME,
    KEPT_IN_TEST,
    Priority,
    faded_in_test,
    raised,
)
from explainer.numerals import significant
from explainer.words.blocks import Callout, Paragraph
from explainer.words.numbers import percent
from explainer.words.outcome_names import Wish, wish
from explainer.words.part import Part
from explainer.words.profiles import ProfilesPart
from explainer.words.reliance import ReliancePart
from explainer.words.segments import SegmentsPart
from explainer.words.spotlight import SpotlightPart
from explainer.words.traits import is_a_lever, is_personal, is_protected
from explainer.words.trust import TrustPart
from explainer.words.wording import one_line

LONGEST_NAME_IN_A_HEADING = 56
USUALLY_RIGHT = 0.75
ALIKE = 0.03
FAR_BEHIND = 0.7  # of the overall rate
PER = 1_000  # cases

Advice = tuple[str, list[str | Paragraph]]


class ActionPart(Part):
    def callout(self) -> Callout:
        heading, sentences = self._advice()
        own = one_line(self.wording.config.action or "")
        # Under the sender's own decision, only the evidence for it and any reason to wait.
        if own and not self._is_to_wait:
            heading, sentences = self.say("action.own"), [*self._evidence(), self._next_step()]
        paragraphs = [
            Paragraph(each) if isinstance(each, str) else each
            for each in (*sentences, self._fairness)
            if each
        ]
        if own:
            paragraphs.insert(0, Paragraph("", opening=own))
        return Callout(heading, tuple(paragraphs))

    @property
    def _is_to_wait(self) -> bool:
        is_faulty = self.caution("broken_feed") or self.caution("leak")
        return bool(is_faulty or self.has_failed)

    def _evidence(self) -> list[str | Paragraph]:
        if not (first := self.priority):
            return [] if self.findings.focus is None else [self.say("action.no_segment_text")]
        return [self._first_step(first), self._money(first)]

    @cached_property
    def _signs(self) -> list[int]:
        return SpotlightPart(self.findings, self.wording).signs

    @property
    def _wish(self) -> Wish:
        return wish(self.wording.config.happened or self.wording.label(self.findings.focus or 0))

    def _step(self, key: str, **values: object) -> Paragraph:
        return Paragraph(self.say(f"{key}_text", **values), opening=self.say(key, **values))

    @cached_property
    def _fairness(self) -> str:
        """Only a name hints that a column is such a trait, so the sentence only asks."""
        findings = self.findings
        if self.has_failed:
            return ""
        shown = [each.group.conditions for each in findings.segments]
        shown += [rule.conditions for rule in findings.page_rules]
        asked = {condition.column for conditions in shown for condition in conditions}
        found = {c for c in asked if is_protected(self.wording, c)}
        is_by_segment = findings.schema.is_regression  # its advice is about every segment
        used = {c.column for each in findings.segments for c in each.group.conditions}
        marks = used if is_by_segment and self.wording.is_about_people else self._signs
        traits = sorted(found.union(c for c in marks if is_personal(self.wording, c)))
        if not traits:
            return ""
        return self.say("action.fairness", columns=self.wording.columns(traits), n=len(traits))

    def _advice(self) -> Advice:
        findings = self.findings
        if self.caution("broken_feed"):
            return self.say("fault.mend"), [self.say("check.do_mend")]
        if self.verdict == "unreliable":
            return self.say("action.stop"), [self.say("action.stop_text")]
        if self.has_failed and (overfit := self.caution("overfit")) and overfit.is_serious:
            return self.say("action.rebuild"), [self.say("action.rebuild_text")]
        if self.has_failed:
            return self.say("action.wait"), [self.say("action.wait_text")]
        if leak := self.caution("leak"):
            columns = self.wording.columns(leak.items)
            return self.say("action.check"), [
                self.say("action.check_text", columns=columns, n=len(leak.items))
            ]
        if first := self.priority:
            return self._for_a_priority(first)
        if self.verdict == "untested":
            return self.say("action.test"), [self.say("action.test_text")]
        if self.is_unconfirmed:
            return self.say("action.confirm"), [self.say("action.confirm_text")]
        if self.equation_is_far_closer:
            return self.say("action.equation"), [self._equation(), self._next_step()]
        if findings.schema.is_regression:
            return self._for_a_number()
        if findings.has_many_verdicts and len(findings.segments) > 1:
            return self.say("action.sort"), [*self._sorting(), self._next_step()]
        heading = self.say("action.no_segment")
        return heading, [self.say("action.no_segment_text"), self._own_ranking()]

    def _for_a_number(self) -> Advice:
        then = self._next_step() or self._pilot() or self._step("action.exceptions")
        if ReliancePart(self.findings, self.wording).slip:
            return self.say("action.compare"), [self._step("action.unsteady"), then]
        plan = Paragraph(
            self._spread() or self.say("action.budget_text"), opening=self.say("action.budget")
        )
        return self.say("action.plan"), [plan, then]

    def _for_a_priority(self, first: Priority) -> Advice:
        values, name = self.priority_values(first), SpotlightPart(self.findings, self.wording).whom
        heading = self.say("action.focus", **values)
        if 0 < len(name) <= LONGEST_NAME_IN_A_HEADING:
            heading = self.say("action.focus", **values | {"segments": name})
        # Advice to aim at such cases could be taken as advice to discriminate.
        if any(is_protected(self.wording, column) for column in self._signs):
            why = self.say("action.ask_why_text", **values)
            return self.say("action.ask_why"), [why, self._money(first), self._next_step()]
        start = self._first_step(first)
        start = replace(start, text=f"{start.text} {self._others(first)}".strip())
        then = (
            self._next_step() or self._pilot() or self._low_end(first) or self._step("action.trial")
        )
        return heading, [start, self._money(first), then]

    def _first_step(self, first: Priority) -> Paragraph:
        """What is at stake. It is on the test's figures where the past would promise too much."""
        wording, aim = self.wording, self._wish
        values = self.priority_values(first) | {"name": self.measure}
        if self.verdict == "untested":  # no figure of the past is a forecast yet
            return Paragraph("", opening=self.say("action.look"))
        opening = self.say(f"action.{aim}", **values)
        can_close = aim == "fewer" and not any(is_personal(wording, c) for c in self._signs[:1])
        samples = [
            each for each in (first.shown, first.tested) if each and self.has_two_rates(each)
        ]
        if not samples:
            return Paragraph("", opening=opening)
        if not can_close:
            return Paragraph(self._expectation(samples), opening=opening)
        found = samples[-1] if first.is_weaker_in_test else samples[0]
        gap = found.actual / found.cases - found.rate_of_rest
        prize = self.say("action.prize", fewer=wording.number(significant(PER * gap, 2)), per=PER)
        text = self.say("action.by_test" if found is first.tested else "action.by_past", text=prize)
        return Paragraph(text, opening=opening)

    def _expectation(self, samples: list[Detection]) -> str:
        """From the lower of the past and the test to the higher."""
        rates = sorted(each.rate_flagged for each in samples)
        key = "action.about" if rates[-1] - rates[0] < ALIKE else "action.between"
        low = percent(samples[0].rate_flagged if key == "action.about" else rates[0])
        return self.say(key, name=self.measure, low=low, high=percent(rates[-1]))

    def _low_end(self, first: Priority) -> Paragraph | None:
        """The last segment, if it is far below all cases in each sample."""
        findings, last = self.findings, self.findings.segments[-1]
        pairs = zip(
            (last.group.past, last.group.new),
            (findings.branches[0].past, findings.branches[0].new),
            strict=True,
        )
        levels = [
            (findings.shown_level(own, findings.focus), whole) for own, whole in pairs if whole
        ]
        if first.shown.caught < ENOUGH_OF_THE_OUTCOME * first.shown.actual:
            return None  # the advice has just been not to stop at the first segments
        if any(
            own is None or own > FAR_BEHIND * whole.level(findings.focus) for own, whole in levels
        ):
            return None
        rate = self.figure(findings.counted(last.group), findings.focus)
        opening = self.say(f"action.low_{self._wish}", letter=last.letter)
        return Paragraph(self.say("action.low_text", name=self.measure, rate=rate), opening=opening)

    def _pilot(self) -> Paragraph | None:
        """Of page one's contrasts, the first whose column is one that a business sets."""
        wording, profiles = self.wording, ProfilesPart(self.findings, self.wording)
        for column, chart in zip(profiles.high_sides, profiles.contrasts(), strict=True):
            if is_a_lever(wording, column):
                high, low = chart.bars
                sides = {"first": high.label, "last": low.label, "high": high.text, "low": low.text}
                return self._step("action.pilot", column=wording.column(column), **sides)
        return None

    def _equation(self) -> str:
        contest = self.findings.contest
        assert contest
        own, other = self.scores(contest.tree, contest.other)
        return self.say("action.equation_text", own=own, other=other)

    def _sorting(self) -> list[str]:
        """Among many classes: where its verdict can stand, and where it needs a look."""
        findings, table = self.findings, SegmentsPart(self.findings, self.wording)
        samples = (False, True) if findings.past and findings.on_new else (False,)
        sure = [
            segment.letter
            for segment in findings.segments
            if all((table.level_of(segment, test) or 0.0) >= USUALLY_RIGHT for test in samples)
        ]
        others = [each.letter for each in findings.segments if each.letter not in sure]
        sentences = [self.say("action.sort_text", target=self.wording.target)]
        if not sure:
            return [*sentences, self.say("action.none_sure")]
        levels = (
            table.level_of(s, test)
            for s in findings.segments
            if s.letter in sure
            for test in samples
        )
        least = percent(floor(100 * min(level or 0.0 for level in levels) + 1e-9) / 100)
        sentences.append(self.say("action.sure", segments=self.segment_names(sure), share=least))
        if others:
            sentences.append(self.say("action.unsure", segments=self.segment_names(others)))
        return sentences

    def _next_step(self) -> str:
        if self.verdict == "untested":
            return self.say("action.test_text")
        if self.caution("drift"):
            return self.say("action.refresh")
        overfit = self.caution("overfit")
        return self.say("action.simplify") if overfit and overfit.is_serious else ""

    def _others(self, first: Priority) -> str:
        findings, last = self.findings, first.segments[-1].letter
        left_out = [s.letter for s in findings.segments if s not in first.segments]
        if passed_over := [letter for letter in left_out if letter < last]:
            return self.say("action.passed_over", segments=self.segment_names(passed_over))
        if letters := [segment.letter for segment in raised(first, findings)]:
            return self.say("action.next", segments=self.segment_names(letters), n=len(letters))
        if faded := faded_in_test(first, findings):
            return self.say("action.passed_over", segments=self.segment_names([faded.letter]))
        if first.shown.caught < ENOUGH_OF_THE_OUTCOME * first.shown.actual:
            share = percent(first.shown.missed / first.shown.actual)
            return self.say("action.most_are_elsewhere", share=share, those=self.those)
        return ""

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
            own, usual = (self.wording.rounded(level or 0.0) for level in levels[0])
            gaps.append(self.wording.amount(abs(own - usual)))
        first, last = (segment.letter for segment in ends)
        return self.say("action.spread", first=first, last=last, under=gaps[0], over=gaps[1])
