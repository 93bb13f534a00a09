"""Page one's box on what to do, as far as the counts support it."""

from functools import cached_property
from math import floor

from explainer.findings.priority import (
    Priority,
)
from explainer.words.blocks import Callout, Paragraph
from explainer.words.first_segments import FirstSegmentsPart
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.profiles import ProfilesPart
from explainer.words.reliance import ReliancePart
from explainer.words.segments import SegmentsPart
from explainer.words.traits import is_a_lever, is_personal, is_protected
from explainer.words.trust import TrustPart
from explainer.words.wording import one_line

USUALLY_RIGHT = 0.75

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
        return bool(is_faulty or self.is_bad_news)

    def _evidence(self) -> list[str | Paragraph]:
        if not (first := self.priority):
            findings = self.findings
            is_counted = findings.focus is not None and findings.counted(findings.branches[0])
            return [self.say("action.no_segment_text")] if is_counted else []
        if first.is_slight and self.wording.config.costs is None:
            return [self._step("action.slight")]
        names = self.say("action.stand_out", segments=self.names_of(first), n=len(first.segments))
        return [Paragraph(self._first.part(first), opening=names), self._first.money(first)]

    @cached_property
    def _first(self) -> FirstSegmentsPart:
        return FirstSegmentsPart(self.findings, self.wording)

    def _step(self, key: str, **values: object) -> Paragraph:
        return Paragraph(self.say(f"{key}_text", **values), opening=self.say(key, **values))

    @cached_property
    def _fairness(self) -> str:
        """Only a name hints that a column is such a trait, so the sentence only asks."""
        findings = self.findings
        if self.is_bad_news:
            return ""
        shown = [each.group.conditions for each in findings.segments]
        shown += [rule.conditions for rule in findings.page_rules]
        asked = {condition.column for conditions in shown for condition in conditions}
        found = {c for c in asked if is_protected(self.wording, c)}
        is_by_segment = findings.schema.is_regression  # its advice is about every segment
        used = {c.column for each in findings.segments for c in each.group.conditions}
        marks = used if is_by_segment and self.wording.is_about_people else self._first.signs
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
        if self.only_sorts_numbers:
            return self.say("action.stop"), [self.say("action.only_sorts_text")]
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
        if findings.has_many_verdicts and findings.on_new and findings.on_new.score < 0.5:
            return self.say("action.background"), [self.say("action.background_text")]
        if findings.has_many_verdicts and len(findings.segments) > 1:
            return self.say("action.sort"), [*self._sorting(), self._next_step()]
        heading = self.say("action.no_segment")
        if findings.focus in findings.rare_classes:
            return heading, [self.say("action.too_rare")]
        return heading, [self.say("action.no_segment_text"), self._own_ranking()]

    def _for_a_number(self) -> Advice:
        then = self._next_step() or self._pilot() or ""
        if ReliancePart(self.findings, self.wording).slip:
            return self.say("action.compare"), [self._step("action.unsteady"), then]
        plan = Paragraph(
            self._first.spread or self.say("action.budget_text"), opening=self.say("action.budget")
        )
        return self.say("action.plan"), [plan, then or self._step("action.like_with_like")]

    def _for_a_priority(self, first: Priority) -> Advice:
        advice, names = self._first, self.names_of(first)
        # Advice to aim at such cases could be taken as advice to discriminate.
        if any(is_protected(self.wording, column) for column in advice.signs):
            why = self._step("action.ask_first", segments=names)
            return self.say("action.ask_why"), [why, advice.money(first), self._next_step()]
        if first.is_slight and self.wording.config.costs is None:
            return self.say("action.background"), [self._step("action.slight"), self._next_step()]
        # No change in a price makes a college public: a pilot needs an outcome to be moved.
        pilot = self._pilot() if advice.wish in ("fewer", "more", "helped") else None
        then = self._next_step() or pilot or advice.then()
        heading = self.say("action.focus", segments=names, n=len(first.segments))
        return heading, [advice.start(first), advice.money(first), then]

    def _pilot(self) -> Paragraph | None:
        """Of page one's contrasts, the first whose column is one that a business sets."""
        columns = ProfilesPart(self.findings, self.wording).contrasted
        if (lever := next((c for c in columns if is_a_lever(self.wording, c)), None)) is None:
            return None
        return self._step("action.pilot", column=self.plain_names([lever]))

    def _equation(self) -> str:
        contest = self.findings.contest
        assert contest
        own, other = self.scores(contest.tree, contest.other)
        return self.say("action.equation_text", own=own, other=other)

    def _sorting(self) -> list[Paragraph]:
        """Among many classes: where its verdict can stand, and where it needs a look."""
        findings, table = self.findings, SegmentsPart(self.findings, self.wording)
        samples = (False, True) if findings.past and findings.on_new else (False,)
        worst = {
            segment.letter: min(table.level_of(segment, in_test) or 0.0 for in_test in samples)
            for segment in findings.segments
        }
        sure = [letter for letter, share in worst.items() if share >= USUALLY_RIGHT]
        if not sure:
            return [self._step("action.none_sure")]
        least = percent(floor(round(100 * min(worst[letter] for letter in sure), 6)) / 100)
        steps = [self._step("action.sure", segments=self.segment_names(sure), share=least)]
        if others := [letter for letter in worst if letter not in sure]:
            steps.append(self._step("action.unsure", segments=self.segment_names(others)))
        return steps

    def _next_step(self) -> str:
        if self.verdict == "untested":
            return self.say("action.test_text")
        if self.caution("drift"):
            return self.say("action.refresh")
        overfit = self.caution("overfit")
        return self.say("action.simplify") if overfit and overfit.is_serious else ""

    def _own_ranking(self) -> str:
        """A model of many trees tells cases apart within a segment too."""
        gains = TrustPart(self.findings, self.wording).gains
        if not (self.findings.subject and self.findings.on_new and gains and gains.highlight):
            return ""
        if self.verdict == "ranks_only":  # the box beside this one says it
            return ""
        looked_at, found = map(percent, gains.highlight)
        return self.say("action.ranking", looked_at=looked_at, found=found)
