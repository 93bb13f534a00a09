"""Page one's box on what to do, as far as the counts support it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from explainer.findings.contrasts import Contrast
from explainer.findings.groups import SMALL_GROUP
from explainer.findings.priority import Priority, clearly_raised
from explainer.findings.segments import Segment
from explainer.words.blocks import Callout, Paragraph
from explainer.words.contrasts import ContrastsPart
from explainer.words.first_segments import CLEARLY_MORE, FirstSegmentsPart
from explainer.words.numbers import percent
from explainer.words.outcome_names import adds_up, is_a_choice
from explainer.words.part import Part
from explainer.words.segments import SegmentsPart
from explainer.words.segments_in_test import SegmentsInTestPart
from explainer.words.traits import (
    is_a_lever,
    is_a_plain_risk,
    is_personal,
    is_protected,
    may_come_after,
    trait,
)
from explainer.words.trust import TrustPart
from explainer.words.wording import one_line

USUALLY_RIGHT = 0.6
NOTICEABLE_RELIANCE = 0.02
END_OF_A_SENTENCE = r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<!\bProf\.) (?=[^a-z0-9])"

Advice = tuple[str, list[str | Paragraph]]


class ActionPart(Part):
    def callout(self) -> Callout:
        heading, sentences = self._advice()
        own = one_line(self.wording.config.action or "")
        # Under the sender's own decision, only what is at stake and any reason to wait.
        if own and not self._is_to_wait:
            heading, sentences = self.say("action.own"), [self._at_stake(), self._next_step()]
        paragraphs = [
            Paragraph(each) if isinstance(each, str) else each
            for each in (*sentences, self._fairness)
            if each
        ]
        if own:
            opening, *others = re.split(END_OF_A_SENTENCE, own, maxsplit=1)
            paragraphs.insert(0, Paragraph("".join(others), opening=opening))
        return Callout(heading, tuple(paragraphs))

    @property
    def _is_to_wait(self) -> bool:
        is_faulty = self.caution("broken_feed") or self.caution("leak")
        return bool(is_faulty or self.is_bad_news)

    def _at_stake(self) -> Paragraph | str:
        """Our own choice of segments could be a rival to the sender's, so it is left out."""
        if not (first := self.priority):
            return self.say("action.no_segment_text") if self.no_segment_held else ""
        return (
            self._step("action.slight") if self._is_too_slight(first) else self._first.money(first)
        )

    def _is_too_slight(self, first: Priority) -> bool:
        """With costs, even a slight gap can pay."""
        return first.is_slight and self.wording.config.costs is None

    @cached_property
    def _first(self) -> FirstSegmentsPart:
        return FirstSegmentsPart(self.findings, self.wording)

    def _step(self, key: str, **values: object) -> Paragraph:
        return Paragraph(self.say(f"{key}_text", **values), opening=self.say(key, **values))

    @cached_property
    def _fairness(self) -> Paragraph | str:
        """Only a name hints that a column is such a trait, so the sentence only asks."""
        findings = self.findings
        if self.is_bad_news:
            return ""
        shown = [each.group.conditions for each in findings.segments]
        shown += [rule.conditions for rule in findings.page_rules]
        asked = {condition.column for conditions in shown for condition in conditions}
        asked |= {c for c, share in enumerate(findings.importance) if share >= NOTICEABLE_RELIANCE}
        if self._first.is_grave:
            asked = {c for c in asked if not is_a_plain_risk(self.wording, c)}
        found = {c for c in asked if is_protected(self.wording, c)}
        is_by_segment = findings.schema.is_regression  # its advice is about every segment
        used = {c.column for each in findings.segments for c in each.group.conditions}
        marks = used if is_by_segment and self.wording.is_about_people else self._first.signs
        marks = [] if self._first.is_grave else marks
        if not (found or any(is_personal(self.wording, column) for column in marks)):
            return ""
        traits = sorted(c for c in asked.union(marks) if is_personal(self.wording, c))
        names = self.wording.listed(list(dict.fromkeys(trait(self.wording, c) for c in traits)))
        step = self._step("action.fairness", columns=names)
        return replace(step, text=f"{self._gap_by_a_trait()} {step.text}".strip())

    def _gap_by_a_trait(self) -> str:
        """One of page one's contrasts, which a board should not have to find among the bars."""
        named = [each.column for each in self.spotlit.conditions] if self.spotlit else []
        for column, found in ContrastsPart(self.findings, self.wording).contrasted.items():
            if is_protected(self.wording, column) and named != [column] and self.priority:
                high, low = (self.figure(side.record, found.subject) for side in found[:2])
                first, last = (self.phrasing_of_rows.with_units(s.condition) for s in found[:2])
                values = {"high": high, "low": low, "first": first, "last": last}
                return self.say("action.gap_by", column=trait(self.wording, column), **values)
        return ""

    def _advice(self) -> Advice:
        findings = self.findings
        if self.caution("broken_feed"):
            return self.say("fault.mend"), [self.say("check.do_mend")]
        if self.verdict == "unreliable" or self.barely_tells_classes:
            return self.say("action.stop"), [self.say("action.stop_text")]
        if self.has_failed and self.has_memorised:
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
            return self.say("action.equation"), [
                self._equation(),
                self._next_step() or self._pilot() or "",
            ]
        if findings.schema.is_regression:
            return self._for_a_number()
        if findings.has_many_verdicts and findings.on_new and findings.on_new.score < 0.5:
            return self.say("action.background"), [self.say("action.background_text")]
        if findings.has_many_verdicts and len(findings.segments) > 1:
            return self._among_classes()
        if self.spotlit and self.spotlit.is_low:
            return self._for_the_lowest(self.spotlit.segments)
        heading = self.say("action.no_segment")
        if findings.focus in findings.rare_classes:
            return heading, [self.say("action.too_rare")]
        if self.no_segment_held:
            return self.say("action.no_target"), [
                self.say("action.no_target_text"),
                self._own_ranking(),
            ]
        return heading, [self.say("action.no_segment_text"), self._own_ranking()]

    def _for_the_lowest(self, segments: tuple[Segment, ...]) -> Advice:
        names, advice = self.names_of_all(segments), self._first
        if self._rests_on_a_protected_trait(segments):
            why = Paragraph(
                self.say("action.ask_first_text"),
                opening=self.say("action.why_lower", segments=names),
            )
            return self.say("action.ask_why"), [why, self._next_step()]
        if self.wish == "helped":
            heading = self.say("action.focus", segments=names, n=len(segments))
            then = self._next_step() or self._known_too_late() or self._pilot()
            return heading, [advice.support(segments), then or self._step("action.trial")]
        why = Paragraph(
            self.say("action.why_text"), opening=self.say("action.why_lower", segments=names)
        )
        return self.say("action.look", segments=names), [why, self._next_step()]

    def _rests_on_a_protected_trait(self, segments: Sequence[Segment]) -> bool:
        """Advice to aim at such cases could be taken as advice to discriminate."""
        columns = (each.column for segment in segments for each in segment.group.conditions)
        return any(is_protected(self.wording, column) for column in columns)

    def _for_a_number(self) -> Advice:
        then = self._next_step() or self._pilot() or ""
        if (period := self._first.period) is not None:
            dated = self._step("action.dated", column=self.plain_names([period]))
            return self.say("action.compare"), [dated, then]
        in_test = SegmentsInTestPart(self.findings, self.wording)
        heading, plan = self.say("action.compare"), self._step("action.unsteady")
        if in_test.steady or not in_test.slip:
            levels = self._first.levels_to_plan_on(in_test.unsteady)
            heading, plan = self.say("action.plan"), levels or self._step("action.budget")
            key = "action.room" if self.wish == "more" else "action.like_with_like"
            # Targets by segment would be targets by age or sex, or by a figure that is too rough.
            is_unsound = self._fairness or in_test.unsteady
            otherwise: Paragraph | str = "" if is_unsound else self._step(key)
        else:
            otherwise = ""
        if (worst := self._worst_segment) and worst.letter not in in_test.unsteady:
            heading = self.say("action.focus", segments=self.names_of_all([worst]), n=1)
            return heading, [self._improvement(worst), then or plan]
        return heading, [plan, then or otherwise]

    @property
    def _worst_segment(self) -> Segment | None:
        """Where a burden is heaviest. A low gain may only be that of smaller cases."""
        segments = self.findings.segments
        if self.wish != "fewer" or len(segments) < 2:
            return None
        return None if self._rests_on_a_protected_trait(segments[:1]) else segments[0]

    def _improvement(self, worst: Segment) -> Paragraph:
        findings, whom = self.findings, self._first.in_words([worst])
        sizes, levels, own = findings.node_sizes, findings.node_levels, list(worst.leaves)
        size = percent(sizes[own].sum() / sizes[0])
        step = self._step("action.improve", whom=whom, size=size)
        is_real = findings.counted(findings.branches[0]) is not None  # not only predictions
        if not (is_real and self.has_a_true_zero and adds_up(self.wording.target)):
            return step
        total = sizes[own] @ levels[own]
        if total < CLEARLY_MORE * sizes[own].sum() * levels[0]:
            return step
        share = percent(total / (sizes[0] * levels[0]))
        return replace(step, text=self.say("action.improve_share", size=size, share=share))

    def _for_a_priority(self, first: Priority) -> Advice:
        advice, names = self._first, self.names_of(first)
        if gaps := self.gaps_in_the_records:
            why = self._step("action.why_unknown", columns=self.plain_names(gaps), n=len(gaps))
            return self.say("action.records"), [why, self._next_step()]
        if advice.rest_on_a_protected_trait:
            low = self.spotlit.segments if self.spotlit and self.spotlit.is_low else ()
            if self._rests_on_a_protected_trait(low):
                return self._for_the_lowest(low)
            why = self._step("action.ask_first", segments=names)
            return self.say("action.ask_why"), [why, advice.money(first), self._next_step()]
        if advice.pay_less_than_the_flags:
            step = self._step("action.by_verdicts", segments=names)
            return self.say("action.follow"), [step, advice.money(first), self._next_step()]
        if self._is_too_slight(first):
            return self.say("action.background"), [self._step("action.slight"), self._next_step()]
        if first.is_a_sliver and not first.is_by_cost:
            sliver = self._step("action.sliver", segments=names)
            return self.say("action.background"), [sliver, self._next_step()]
        # No change in a price makes a college public: a pilot needs an outcome to be moved.
        happened = self.wording.config.happened or ""
        can_be_moved = self.wish in ("fewer", "more", "helped") or is_a_choice(happened)
        then = (
            self._next_step() or self._known_too_late() or (self._pilot() if can_be_moved else None)
        )
        if first.tested and not (first.is_by_cost or first.is_thinly_tested or self._next_step()):
            is_told_low = self.spotlit and self.spotlit.is_low
            if self.wish == "helped" and self.spotlit and is_told_low:
                return self._for_the_lowest(self.spotlit.segments)
            # Nothing says whether a common outcome is wanted, so no segment is put first.
            is_open = self.wish == "neither" and (is_told_low or first.is_spread_widely)
            if is_open and (plan := advice.levels_to_plan_on()):
                return self.say("action.plan"), [plan, then or advice.asking_why(first)]
        is_open = self.wish == "neither" and not first.is_by_cost
        ahead = clearly_raised(first, self.findings)
        heading = self.say(
            "action.look" if is_open else "action.focus",
            segments=self.names_of_all(ahead),
            n=len(ahead),
        )
        return heading, [advice.start(first), advice.money(first), then or advice.then(first)]

    def _known_too_late(self) -> Paragraph | None:
        """Only a name hints at it, so the sentence only asks."""
        is_grave = self._first.is_grave
        late = [c for c in self._first.signs if may_come_after(self.wording, c, is_grave)]
        return self._step("action.too_late", column=self.plain_names(late[:1])) if late else None

    def _pilot(self) -> Paragraph | None:
        """Of page one's contrasts, one whose column a business sets. The headline's go first."""
        pairs = ContrastsPart(self.findings, self.wording)
        named = [each.column for each in self.spotlit.conditions] if self.spotlit else []
        levers = [c for c in pairs.contrasted if is_a_lever(self.wording, c)]
        if not levers or self._first.is_grave:
            return None
        lever = next((c for c in levers if c in named), levers[0])
        return self._trial_of(lever, pairs.contrasted[lever])

    def _trial_of(self, lever: int, found: Contrast) -> Paragraph:
        opening = self.say("action.pilot", column=self.plain_names([lever]))
        wish = "neither" if self.findings.has_many_verdicts else self.wish
        better, worse = (found.low, found.high) if wish == "fewer" else (found.high, found.low)
        if wish == "neither" or not self.phrasing_of_rows.is_simple(better.condition):
            return Paragraph(self.say("action.pilot_text"), opening=opening)
        side, other = (self.phrasing_of_rows.with_units(s.condition) for s in (better, worse))
        level, rest = (self.figure(each.record, found.subject) for each in (better, worse))
        ways = {self.say("answer.yes"): "with", self.say("answer.no"): "without"}
        values = {"side": side, "other": other, "level": level, "rest": rest}
        name = self.say("drivers.the_average" if found.subject is None else "drivers.the_rate")
        gap = self.say(f"action.gap_{ways.get(side.casefold(), 'towards')}", name=name, **values)
        return Paragraph(f"{gap} {self.say('action.pilot_text')}", opening=opening)

    def _equation(self) -> str:
        contest = self.findings.contest
        assert contest
        own, other = self.scores(contest.tree, contest.other)
        return self.say("action.equation_text", own=own, other=other)

    def _among_classes(self) -> Advice:
        """Where one outcome can be counted on, and where there is a mix."""
        findings, table = self.findings, SegmentsPart(self.findings, self.wording)
        samples = (False, True) if findings.past and findings.on_new else (False,)
        worst = {
            segment.letter: min(table.level_of(segment, in_test) or 0.0 for in_test in samples)
            for segment in findings.segments
        }
        sure = [each for each in findings.segments if worst[each.letter] >= USUALLY_RIGHT]
        if not sure:
            return self.say("action.mix"), [self._step("action.none_sure"), self._next_step()]
        least = percent(min(worst[each.letter] for each in sure))
        steps = [self._step("action.sure", outcomes=self._outcomes_in(sure), share=least)]
        if others := [s.letter for s in findings.segments if s not in sure and self._is_a_mix(s)]:
            steps.append(self._step("action.unsure", segments=self.segment_names(others)))
        return self.say("action.plan" if others else "action.go_by"), [
            *steps,
            self._next_step() or self._pilot() or "",
        ]

    def _is_a_mix(self, segment: Segment) -> bool:
        """In a sample large enough to tell, none of its outcomes is the usual one."""
        cells = filter(None, (segment.group.past, segment.group.new))
        solid = [each for each in cells if each.cases >= SMALL_GROUP]
        return any(max(each.counts) < USUALLY_RIGHT * each.cases for each in solid)

    def _outcomes_in(self, segments: list[Segment]) -> str:
        letters: dict[str, list[str]] = {}
        for segment in segments:
            outcome = self.wording.outcome(segment.group.prediction)
            letters.setdefault(outcome, []).append(segment.letter)
        places = [
            self.say("action.outcome_in", outcome=outcome, segments=self.segment_names(own))
            for outcome, own in letters.items()
        ]
        return self.wording.listed(places)

    def _next_step(self) -> str:
        if self.verdict == "untested":
            return self.say("action.test_text")
        if self.priority and self.priority.is_beyond_the_test:
            return self.say("action.confirm_text")
        if self.caution("drift"):
            return self.say("action.refresh")
        return self.say("action.simplify") if self.has_memorised else ""

    def _own_ranking(self) -> str:
        """A model of many trees tells cases apart within a segment too."""
        gains = TrustPart(self.findings, self.wording).gains
        if not (self.findings.subject and self.findings.on_new and gains and gains.highlight):
            return ""
        if self.verdict == "ranks_only":  # the box beside this one says it
            return ""
        looked_at, found = map(percent, gains.highlight)
        return self.say("action.ranking", looked_at=looked_at, found=found)
