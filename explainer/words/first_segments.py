"""Advice on the segments to put first: what is at stake there, and what of the others."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from explainer.findings.costs import Bills
from explainer.findings.priority import Priority, next_in_line
from explainer.findings.segments import Segment
from explainer.words.blocks import Paragraph
from explainer.words.numbers import percent
from explainer.words.outcome_names import Wish, wish
from explainer.words.part import Part
from explainer.words.traits import is_protected
from explainer.words.trust import TrustPart
from explainer.words.wording import breadth

LONGEST_NAME = 56  # letters
MUCH_LEFT_OUT = 0.25  # of the outcome


class FirstSegmentsPart(Part):
    @property
    def wish(self) -> Wish:
        wording = self.wording
        # In "had purchase “none”", only the label says what came of it.
        phrase = None if wording.phrase_quotes_the_label else wording.config.happened
        return wish(phrase or wording.label(self.findings.focus or 0))

    @cached_property
    def signs(self) -> list[int]:
        """The columns that mark them out, by how much of the outcome."""
        weights, findings = Counter[int](), self.findings
        for segment in self.priority.segments if self.priority else ():
            record = findings.counted(segment.group)
            for condition in segment.group.conditions:
                weights[condition.column] += record.counts[findings.focus or 0] if record else 0
        return [column for column, _ in weights.most_common()]

    @property
    def rest_on_a_protected_trait(self) -> bool:
        return any(is_protected(self.wording, column) for column in self.signs)

    def start(self, first: Priority) -> Paragraph:
        # No figure of the past is a forecast yet, so an untested model only says where to look.
        kind = "untested" if self.verdict == "untested" else self.wish
        opening = self.say(f"action.{kind}", whom=self._whom(first))
        return Paragraph(f"{self.excess(first)} {self._others(first)}".strip(), opening=opening)

    def _whom(self, first: Priority) -> str:
        """In the headline's words, if those are brief and mean the same cases."""
        found = self.spotlit
        name = self.name_of(found) if found and found.segments == first.segments else ""
        is_brief = 0 < breadth(name) <= LONGEST_NAME
        return name if is_brief else self.say("action.these", n=len(first.segments))

    def excess(self, first: Priority) -> str:
        """How many more had the outcome than would at the rate of all cases."""
        found = first.shown
        extra = found.caught - round(found.flagged * found.actual / found.cases)
        values = {"n": found.caught, "count": self.wording.count(found.flagged), "extra": extra}
        if self.wording.config.happened:
            return self.say("action.excess_happened", **values)
        return self.say("action.excess", hits=self.hits, **values)

    def levels_to_plan_on(self, segments: Sequence[Segment]) -> Paragraph | None:
        """The test's, since segments chosen on past rows flatter themselves there."""
        findings, levels = self.findings, list[str]()
        for segment in segments:
            if (level := findings.shown_level(segment.group.new, findings.focus)) is None:
                return None
            if levels:
                key, figure = "action.level_in", self.bare_level(level)
            else:
                key, figure = "action.level_in_first", self.wording.level(level)
            levels.append(self.say(key, level=figure, letter=segment.letter))
        opening = self.say("action.levels", levels=self.wording.listed(levels))
        return Paragraph(
            self.say(f"action.levels_{self.wording.task}", n=len(levels)), opening=opening
        )

    def then(self, first: Priority) -> Paragraph:
        """The step after choosing them."""
        last = self.findings.segments[-1]
        if self.wish in ("helped", "more") and (rate := self._low_rate):
            cases, everyone = self.findings.counted(last.group), self.findings.node_sizes[0]
            size = percent((cases.cases if cases else 0) / everyone)
            opening = self.say(f"action.low_{self.wish}", letter=last.letter)
            return Paragraph(self.say("action.low_text", rate=rate, size=size), opening=opening)
        left_out = first.shown.missed / first.shown.actual
        is_worth_a_word = self.wish == "found" or left_out > MUCH_LEFT_OUT
        if is_worth_a_word and left_out and not first.is_by_cost:  # else the rest do not repay it
            text = self.say("action.the_rest_text", share=percent(left_out), those=self.those)
            return Paragraph(text, opening=self.say("action.the_rest"))
        return Paragraph(self.say("action.trial_text"), opening=self.say("action.trial"))

    @cached_property
    def gaps_in_the_records(self) -> list[int]:
        """Columns that mark out the highest of them only by having no answer."""
        conditions = self.priority.segments[0].group.conditions if self.priority else ()
        return [each.column for each in conditions if self.phrasing.is_only_unknown(each)]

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
            return self.say("action.next", letter=following.letter)
        return ""

    def money(self, first: Priority) -> str:
        trust, costs = TrustPart(self.findings, self.wording), self.wording.config.costs
        if costs is None or trust.bills is None:
            return ""
        bills = Bills.of(first.tested or first.shown, costs)
        acting = self.say("action.acting", segments=self.names_of(first))
        return trust.saving_sentence(bills, acting) + "."
