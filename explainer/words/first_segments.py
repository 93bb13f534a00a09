"""Advice on the segments to put first: what is at stake there, and what of the others."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from explainer.findings.groups import SMALL_GROUP
from explainer.findings.priority import (
    Priority,
    clearly_raised,
    far_ahead,
    next_in_line,
    priority_of,
)
from explainer.findings.segments import Segment, naming_conditions
from explainer.findings.spotlight import lies_within, takes_in
from explainer.words import verbs
from explainer.words.blocks import Paragraph
from explainer.words.contrasts import ContrastsPart
from explainer.words.numbers import percent
from explainer.words.outcome_names import is_medical
from explainer.words.part import Part
from explainer.words.traits import is_protected, is_when_it_happened
from explainer.words.trust import TrustPart
from explainer.words.who import short_name
from explainer.words.wording import breadth, one_line

LONGEST_NAME = 66  # letters
CLEARLY_MORE, FAR_FEWER = 1.15, 0.55
MOVED_WITH_TIME = 0.1  # of the importance
LITTLE_LEFT_OUT = 1 / 3  # of the outcome


class FirstSegmentsPart(Part):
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

    @property
    def is_grave(self) -> bool:
        """A death or an injury, which is neither to be tried out nor forecast lightly."""
        if self.findings.focus is not None:
            return is_medical(self.outcome_in_words)
        labels = map(self.wording.label, range(len(self.findings.schema.classes)))
        return any(map(is_medical, (self.wording.target, *labels)))

    def start(self, first: Priority) -> Paragraph:
        # No figure of the past is a forecast yet, so an untested model only says where to look.
        kind: str = "neither" if self.verdict == "untested" else self.wish
        if kind == "fewer" and self.is_grave:
            kind = "attend"
        ahead = clearly_raised(first, self.findings)
        own = priority_of(ahead, self.findings)
        if kind == "found" and all(s.rate_flagged < 1 / 2 for s in (own.shown, own.tested) if s):
            kind = "second_look"
        if ahead != first.segments:
            return self._start_with(kind, ahead, first.segments[len(ahead) :])
        opening = self.say(f"action.{kind}", whom=self._whom(first))
        sentences = self.expectation(first), self._within_the_headline(first), self._others(first)
        return Paragraph(" ".join(filter(None, sentences)), opening=opening)

    def _start_with(
        self, kind: str, ahead: tuple[Segment, ...], average: tuple[Segment, ...]
    ) -> Paragraph:
        left = self.say("action.average", segments=self.names_of_all(average), n=len(average))
        text = f"{self.expectation(priority_of(ahead, self.findings))} {left}".strip()
        return Paragraph(text, opening=self.say(f"action.{kind}", whom=self.in_words(ahead)))

    def _within_the_headline(self, first: Priority) -> str:
        """Else the advice and the headline would seem to be about rival sets of cases."""
        found = self.spotlit
        is_named = found and found.conditions and not self.wording.config.headline
        if not (found and is_named) or found.is_low or found.shown.cases == first.shown.flagged:
            return ""
        count = self.wording.count(found.shown.cases)
        if takes_in(self.findings, found, first.segments):
            return self.say("action.within", n=first.shown.flagged, count=count)
        # Where the headline's cases are segments, the lead has given their letters.
        is_a_part = not found.segments and lies_within(self.findings, found, first.segments)
        return self.say("action.around", count=count) if is_a_part else ""

    def _whom(self, first: Priority) -> str:
        """In the headline's words, if those are brief and mean the same cases."""
        found = self.spotlit
        name = self.name_of(found) if found and found.segments == first.segments else ""
        is_brief = 0 < breadth(name) <= LONGEST_NAME
        return name if is_brief else self.say("action.these", n=len(first.segments))

    def expectation(self, first: Priority) -> str:
        """The test's rate, since segments chosen on past rows flatter themselves there."""
        happened, wording = self.wording.config.happened, self.wording
        if first.tested is None or first.is_thinly_tested or self.verdict == "untested":
            return ""
        if self.is_grave:
            return self.say("action.in_the_test", rate=percent(first.tested.rate_flagged))
        done = (
            verbs.infinitive(one_line(happened))
            if happened and wording.config.lang == "en"
            else None
        )
        past, new = first.shown.rate_flagged, first.tested.rate_flagged
        if new > CLEARLY_MORE * past:  # luck flatters the past, but it could have lifted the test
            rate = self.say("action.rate_between", low=percent(past), high=percent(new))
            basis = self.say("action.by_both")
        else:
            rate = self.say("action.rate_about", rate=percent(new))
            basis = self.say("action.by_the_test")
        key = "action.expect_to" if done else "action.expect"
        return self.say(key, rate=rate, done=done, name=self.measure, basis=basis)

    def levels_to_plan_on(self, unsteady: Collection[str] = ()) -> Paragraph | None:
        """The test's, since segments chosen on past rows flatter themselves there."""
        findings, levels, rough = self.findings, list[str](), list[str]()
        for segment in findings.segments:
            level = findings.shown_level(segment.group.new, findings.focus)
            if level is None or segment.letter in unsteady or not segment.is_well_tested:
                rough.append(segment.letter)
            elif levels:
                figure = self.bare_level(level)
                levels.append(self.say("action.level_in", level=figure, letter=segment.letter))
            else:
                figure = self.wording.level(level)
                levels.append(
                    self.say("action.level_in_first", level=figure, letter=segment.letter)
                )
        if len(levels) <= len(rough):
            return None
        text = self.say(f"action.levels_{self.wording.task}", n=len(levels))
        if rough:
            key = "action.rough" if set(rough) & set(unsteady) else "action.too_few_tested"
            text += " " + self.say(key, segments=self.segment_names(rough), n=len(rough))
        return Paragraph(
            text, opening=self.say("action.levels", levels=self.wording.listed(levels))
        )

    @property
    def period(self) -> int | None:
        """For a number: a column that says when, if the average clearly differs along it."""
        findings = self.findings
        if not findings.schema.is_regression:
            return None
        for column, found in ContrastsPart(findings, self.wording).contrasted.items():
            is_telling = findings.importance[column] >= MOVED_WITH_TIME
            if is_telling and is_when_it_happened(self.wording, found.high.condition):
                return column
        return None

    def then(self, first: Priority) -> Paragraph:
        """The step after choosing them."""
        if self.wish in ("more", "neither") and (last := self._last_in_line(first)):
            return last
        counted = first.tested or first.shown
        if first.is_thinly_tested or counted.actual < SMALL_GROUP:
            counted = first.shown
        left_out = counted.missed / counted.actual
        # What is screened for must not be missed elsewhere, unless the costs say otherwise.
        if self.wish == "found" and left_out and not first.is_by_cost:
            where = self.where(counted is first.tested or not self.findings.past)
            share = percent(left_out)
            text = self.say("action.the_rest_text", where=where, share=share, those=self.those)
            return Paragraph(text, opening=self.say("action.the_rest"))
        if self.is_grave:
            return Paragraph(self.say("action.experts_text"), opening=self.say("action.experts"))
        return Paragraph(self.say("action.trial_text"), opening=self.say("action.trial"))

    def _last_in_line(self, first: Priority) -> Paragraph | None:
        last = self.lagging
        record = last and self.findings.counted(last.group)
        if not (last and record):
            return None
        share = record.counts[self.findings.focus or 0] / first.shown.actual
        size = record.cases / first.shown.cases
        if share > min(LITTLE_LEFT_OUT, FAR_FEWER * size):
            return None
        text = self.say(
            "action.last_text", size=percent(size), share=percent(share), those=self.those
        )
        key = "action.last" if self.wish == "more" else "action.few_in"
        return Paragraph(text, opening=self.say(key, letter=last.letter))

    def support(self, segments: Sequence[Segment]) -> Paragraph:
        """For those where an outcome that is hoped for is least common."""
        findings = self.findings
        group = findings.together(tuple(leaf for each in segments for leaf in each.leaves))
        own, everyone = findings.counted(group), findings.counted(findings.branches[0])
        assert own and everyone
        size, rate = percent(own.cases / everyone.cases), self.figure(own, findings.focus)
        text = self.say("action.low_text", rate=rate, size=size)
        if findings.past and (new := findings.shown_level(group.new, findings.focus)) is not None:
            text = self.say("action.low_tested", rate=rate, size=size, new=percent(new))
        return Paragraph(text, opening=self.say("action.low_helped", whom=self.in_words(segments)))

    def in_words(self, segments: Sequence[Segment]) -> str:
        """Or their letters, if no few words name them."""
        conditions = naming_conditions(self.findings.outline.tree, segments)
        name = short_name(self.phrasing_of_rows, conditions, ())
        return name if 0 < breadth(name) <= LONGEST_NAME else self.names_of_all(segments)

    def asking_why(self, first: Priority) -> Paragraph:
        """Of the fewer cases, which are the ones that differ."""
        others = [each.letter for each in self.findings.segments if each not in first.segments]
        if first.is_most_cases:
            opening = self.say("action.why_lower", segments=self.segment_names(others))
        else:
            opening = self.say("action.ask_first", segments=self.names_of(first))
        return Paragraph(self.say("action.why_text"), opening=opening)

    @property
    def lagging(self) -> Segment | None:
        """The last segment, if it is below all cases in each sample."""
        findings, focus = self.findings, self.findings.focus
        last, everyone = findings.segments[-1], findings.branches[0]
        for own, whole in ((last.group.past, everyone.past), (last.group.new, everyone.new)):
            level = findings.shown_level(own, focus)
            if whole and (level is None or level >= whole.level(focus)):
                return None
        return last

    def _others(self, first: Priority) -> str:
        if letters := [segment.letter for segment in first.ruled_out]:
            names = self.segment_names(letters)
            return self.say(
                "action.no_longer_pays" if first.is_by_cost else "action.passed_over",
                segments=names,
                n=len(letters),
            )
        if top := far_ahead(first, self.findings):
            return self.say("action.first_of_all", letter=top.letter)
        if following := next_in_line(first, self.findings):
            return self.say("action.next", letter=following.letter)
        return ""

    @property
    def pay_less_than_the_flags(self) -> bool:
        """Acting on them alone saves nothing, where acting on the model's verdicts does."""
        trust = TrustPart(self.findings, self.wording)
        own = trust.bills_of_the_first
        return bool(own and trust.bills and own.saving <= 0 < trust.bills.saving)

    def money(self, first: Priority) -> str:
        trust = TrustPart(self.findings, self.wording)
        if trust.bills is None or (bills := trust.bills_of_the_first) is None:
            return ""
        if self.pay_less_than_the_flags:
            return trust.saving_sentence(trust.bills, self.say("trust.following")) + "."
        acting = self.say("action.acting", segments=self.names_of(first))
        sentence = trust.saving_sentence(bills, acting) + "."
        if trust.bills.saving < 0 < bills.saving:
            return f"{sentence} {self.say('action.not_by_verdicts')}"
        return sentence
