"""Page one's box on how far to trust it: first the segments, then any one case."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal

from explainer.findings.cautions import Verdict
from explainer.findings.performance import Detection
from explainer.findings.priority import Priority, weakened
from explainer.model.tallies import Outcomes
from explainer.words.blocks import Paragraph
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.trust import TrustPart

Mood = Literal["good", "care", "bad"]
MOODS: dict[Verdict, Mood] = {
    "reliable": "good",
    "ranks_only": "care",
    "use_with_care": "care",
    "untested": "care",
    "unreliable": "bad",
}
FEW, HALF, MOST = 1 / 3, 0.5, 0.75
OFTEN_RIGHT = 0.7
TELLING_CLASS = 0.05  # of the test


class ReliancePart(Part):
    @property
    def _trust(self) -> TrustPart:
        return TrustPart(self.findings, self.wording)

    @property
    def _fails_on_single_cases(self) -> bool:
        """A green box would then be read as a licence to judge them."""
        found = self._trust.detection
        if self.verdict != "reliable" or found is None:
            return False
        return min(found.caught / found.actual, found.rate_flagged) < FEW

    @cached_property
    def _swapped(self) -> list[str]:
        """The first two segments of a number that changed places in the test."""
        findings = self.findings
        if not (findings.schema.is_regression and self._is_judged and findings.past):
            return []
        levels = {s.letter: findings.shown_level(s.group.new, None) for s in findings.segments}
        known = {letter: level for letter, level in levels.items() if level is not None}
        return next(([a, b] for a, b in pairwise(known) if known[a] < known[b]), [])

    @property
    def mood(self) -> Mood:
        is_qualified = self._fails_on_single_cases or self._swapped or self._is_often_wrong
        return "care" if is_qualified else MOODS[self.verdict]

    @property
    def heading(self) -> str:
        if self._fails_on_single_cases:
            return self.say("verdict.ranks_only")
        if self.verdict != "reliable":
            return self.say(f"verdict.{self.verdict}")
        if self._swapped or self._is_often_wrong:
            return self.say("verdict.broadly")
        kind = "mix" if self.findings.has_many_verdicts else self.wording.task
        return self.say(f"verdict.reliable_{kind}")

    @property
    def _is_judged(self) -> bool:
        """Whether there is a test to go by, and no warning that takes its meaning away."""
        serious = {each.kind for each in self.cautions if each.is_serious}
        return bool(self.findings.on_new) and serious <= {"weak", "never_predicts"}

    def paragraphs(self) -> list[Paragraph]:
        found = [*self._segments(), *self._single_cases(), *self._missed_outcome()]
        return [each for each in found if each.text]

    def _segments(self) -> Iterator[Paragraph]:
        if not (self._is_judged and self.findings.past):
            return
        if first := self.priority:
            yield self._priority_in_test(first)
        elif self._swapped:
            text = self.say("reliance.swapped", segments=self.segment_names(self._swapped))
            yield Paragraph(text, opening=self.say("reliance.partly_held"))
        elif self.findings.schema.is_regression and (share := self._share_explained()):
            text = self.say("reliance.same_order", share=percent(share), target=self.wording.target)
            yield Paragraph(text, opening=self.say("reliance.held"))

    def _priority_in_test(self, first: Priority) -> Paragraph:
        if not (weaker := weakened(first, self.findings)):
            return Paragraph(self.say("reliance.held_text"), opening=self.say("reliance.held"))
        names = self.segment_names([segment.letter for segment in weaker])
        key = "reliance.weaker" if first.is_weaker_in_test else "reliance.held_as_a_whole"
        text = self.say("reliance.weaker_text", segments=names, n=len(weaker))
        return Paragraph(text, opening=self.say(key))

    def _share_explained(self) -> float:
        """The R² of the segments' past averages in the test; 0 if one has no figure there."""
        findings, left = self.findings, 0.0
        for group in (segment.group for segment in findings.segments):
            if not (group.past and group.new and findings.shown_level(group.new, None) is not None):
                return 0.0
            left += _squares(group.new, group.past.mean)
        everyone = findings.branches[0].new
        whole = _squares(everyone, everyone.mean) if everyone else 0.0
        return 1 - left / whole if whole > left else 0.0

    def _single_cases(self) -> Iterator[Paragraph]:
        if self.findings.performance is None:
            return
        trust, opening = self._trust, ""
        if trust.detection is None or self.verdict == "unreliable":
            if self._is_judged and self.findings.schema.is_regression:
                opening = self.say("reliance.varies")
            yield Paragraph(trust.score_sentence(), opening=opening)
            return
        if self._is_judged:
            opening = self.say(f"reliance.{_standing(trust.detection)}")
        yield Paragraph(self._flags(trust.detection), opening=opening)

    @cached_property
    def _seldom_found(self) -> int | None:
        """Among several outcomes, the commonest that a fair overall score hides."""
        test, findings = self.findings.on_new, self.findings
        if not (findings.has_many_verdicts and test and self._is_judged):
            return None
        found = {c: test.detection(c) for c in range(len(findings.schema.classes))}
        missed = [
            position
            for position, each in found.items()
            if each.actual >= max(findings.fewest_shown, TELLING_CLASS * each.cases)
            and each.caught < FEW * each.actual
        ]
        return max(missed, key=lambda position: found[position].actual, default=None)

    def _missed_outcome(self) -> Iterator[Paragraph]:
        if self._seldom_found is not None and self.findings.on_new:
            found = self.findings.on_new.detection(self._seldom_found)
            outcome = self.wording.outcome(self._seldom_found)
            text = self.say(
                "why_doubt.seldom_finds", outcome=outcome, n=found.caught, all=found.actual
            )
            yield Paragraph(text, opening=self.say("caution.seldom_finds"))

    @property
    def _is_often_wrong(self) -> bool:
        test = self.findings.on_new
        is_mix = self.findings.has_many_verdicts and self.verdict == "reliable"
        return (
            is_mix
            and test is not None
            and (test.score < OFTEN_RIGHT or self._seldom_found is not None)
        )

    def _flags(self, found: Detection) -> str:
        where = self.where(bool(self.findings.on_new))
        if not found.flagged:
            return self.say("reliance.flags_none", where=where, hits=self.hits)
        counts = self.say(
            "trust.found",
            where=where,
            flagged=self.wording.count(found.flagged),
            caught=found.caught,
            wrong=found.false_alarms,
            missed=found.missed,
            all=found.actual,
            hits=self.hits,
        )
        if not self.has_two_rates(found) or self._is_judged:
            return counts
        rate, usual = percent(found.rate_flagged), percent(found.actual / found.cases)
        return f"{counts} {self.say('trust.rates', rate=rate, usual=usual)}"


def _standing(found: Detection) -> str:
    if found.caught < HALF * found.actual:
        return "misses"
    if found.rate_flagged < HALF:
        return "false_alarms"
    is_sure = min(found.rate_flagged, found.caught / found.actual) >= MOST
    return "mostly_right" if is_sure else "a_guide"


def _squares(cell: Outcomes, about: float) -> float:
    return (cell.cases - 1) * cell.deviation**2 + cell.cases * (cell.mean - about) ** 2
