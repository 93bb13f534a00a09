"""Page one's box on how far to trust it: first the segments, then any one case."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from explainer.findings.cautions import Caution, Verdict
from explainer.findings.performance import Detection
from explainer.findings.priority import Priority
from explainer.words.blocks import Paragraph
from explainer.words.cautions import CautionsPart
from explainer.words.first_segments import FirstSegmentsPart
from explainer.words.numbers import per_hundred
from explainer.words.part import Part
from explainer.words.segments import SegmentsPart
from explainer.words.segments_in_test import SegmentsInTestPart
from explainer.words.trust import FEW_FOUND, TrustPart

Mood = Literal["good", "care", "bad"]
MOODS: dict[Verdict, Mood] = {
    "reliable": "good",
    "ranks_only": "care",
    "use_with_care": "care",
    "untested": "care",
    "unreliable": "bad",
}
FEW, MOST = 1 / 3, 0.75
COMMON = 0.4  # of the cases: a guess is then a fair yardstick
SMALL_TEST = 50
CLOSE, LOOSE, LITTLE = 0.4, 0.78, 0.15  # of a guess's error
OFTEN_RIGHT, USUALLY_RIGHT = 0.7, 0.85
NOTICEABLY_LESS = 0.05  # between two scores
SELDOM = 0.4  # of one class among many
TELLING_CLASS = 0.05  # of the test


class ReliancePart(Part):
    @property
    def _trust(self) -> TrustPart:
        return TrustPart(self.findings, self.wording)

    @cached_property
    def _segments(self) -> SegmentsInTestPart:
        return SegmentsInTestPart(self.findings, self.wording)

    @property
    def _fails_on_single_cases(self) -> bool:
        """A green box would then be read as a licence to judge them."""
        found = self._trust.detection
        if self.verdict != "reliable":
            return False
        if found is None:
            return (
                self.findings.schema.is_regression
                and self._closeness == "misses"
                and not self._segments.slip
            )
        adds_little = found.actual >= COMMON * found.cases and self._adds_little
        return adds_little or _standing(found) in ("misses", "false_alarms", "flags_most")

    @cached_property
    def _first(self) -> FirstSegmentsPart:
        return FirstSegmentsPart(self.findings, self.wording)

    @property
    def _is_thinly_tested(self) -> bool:
        if self.priority:
            return self.priority.is_thinly_tested
        return self.findings.on_new is not None and self.findings.on_new.cases < SMALL_TEST

    @property
    def _is_only_broadly_right(self) -> bool:
        is_slight = self.priority is not None and self.priority.is_slight
        is_shaky = (
            is_slight
            or self.gaps_in_the_records
            or (self.findings.focus is not None and self.spotlit and not self.priority)
            or self.no_segment_held
            or self._segments.have_moved
            or self._is_thinly_tested
        )
        return bool(is_shaky or self._is_often_wrong or self.equation_is_far_closer)

    @property
    def mood(self) -> Mood:
        if self.is_bad_news:
            return "bad"
        return (
            "care"
            if self._fails_on_single_cases or self._is_only_broadly_right
            else MOODS[self.verdict]
        )

    @property
    def heading(self) -> str:
        if self.is_bad_news:
            return self.say("verdict.unreliable")
        if self.no_segment_held and self.verdict in ("reliable", "ranks_only"):
            return self.say("verdict.not_by_segment")
        if self.gaps_in_the_records and self.verdict in ("reliable", "ranks_only"):
            return self.say("verdict.use_with_care")
        if self.priority and self.priority.is_beyond_the_test and self.verdict != "use_with_care":
            return self.say("verdict.unconfirmed")
        is_sound = self.verdict in ("reliable", "ranks_only") and not self.equation_is_far_closer
        if is_sound and (steady := self._segments.steady):
            if self._segments.moved_only_in_the_headline:
                return self.say("verdict.rough_gap")
            return self.say("verdict.some", segments=self.segment_names([s.letter for s in steady]))
        if self._fails_on_single_cases or self.verdict == "ranks_only":
            return self.say(
                "verdict.broadly" if self._segments.have_moved else "verdict.ranks_only"
            )
        if self.has_memorised and self.priority and self.priority.tested:
            return self.say("verdict.memorised")
        if self.is_unconfirmed:
            return self.say("verdict.unconfirmed")
        if self.verdict != "reliable":
            return self.say(f"verdict.{self.verdict}")
        if self._segments.slip and self._closeness == "close":
            return self.say("verdict.rough_averages")
        if self._is_only_broadly_right:
            return self.say("verdict.unconfirmed" if self._is_thinly_tested else "verdict.broadly")
        # The advice is then not to set priorities by it, or not to plan on it.
        if self._first.rest_on_a_protected_trait or self._first.period is not None:
            return self.say("verdict.description")
        if rough := self._too_rough_to_plan_on:
            return self.say("verdict.all_but", segments=self.segment_names(rough))
        kind = "mix" if self.findings.has_many_verdicts else self.wording.task
        return self.say(f"verdict.reliable_{kind}")

    @property
    def _too_rough_to_plan_on(self) -> list[str]:
        """Letters of the segments of a number that the advice gives no figure for."""
        segments = self.findings.segments if self.findings.schema.is_regression else ()
        rough = [each.letter for each in segments if not each.is_well_tested]
        return rough if 2 * len(rough) < len(segments) else []

    def paragraphs(self) -> list[Paragraph]:
        found = [*self._segments.paragraphs(), *self._single_cases(), *self._missed_outcome()]
        return [each for each in found if each.text]

    @property
    def _is_said_elsewhere(self) -> bool:
        """The advice gives both errors."""
        return self.equation_is_far_closer and self.verdict == "reliable"

    def _single_cases(self) -> Iterator[Paragraph]:
        best = self.findings.performance
        if best is None or best.cases < self.findings.fewest_shown or self._is_said_elsewhere:
            return
        trust = self._trust
        # For a model that failed, a fair number identified would seem to argue for it.
        # And the score in a warning of memorising needs a guess's beside it.
        if (
            trust.detection is None
            or self.has_memorised
            or (self.has_failed and _standing(trust.detection) != "misses")
        ):
            is_judged = self.is_judged_despite() and not (self.is_unconfirmed or self.is_bad_news)
            opening = self.say(f"reliance.{self._by_its_score}") if is_judged else ""
            text = f"{trust.score_sentence()} {self._score_of_segments}".strip()
            yield Paragraph(text, opening=opening)
            return
        standing = _standing(trust.detection)
        # To identify nearly all of them is no feat for a model that flags nearly everyone.
        if standing == "flags_most":
            standing, text = "little" if self._adds_little else standing, trust.score_sentence()
        elif self.spotlit and self.spotlit.is_low:  # whom it flags is then beside the point
            text = trust.score_sentence()
        elif standing == "misses" and self.priority and self.priority.tested:
            text = self._in_first_segments(self.priority, self.priority.tested)
        elif standing == "a_guide" and 2 * trust.detection.caught < trust.detection.actual:
            is_costed = self.wording.config.costs  # to act on single cases may then pay
            standing, text = standing if is_costed else "misses", self._flags(trust.detection)
        elif trust.detection.actual >= COMMON * trust.detection.cases and best.lead > 0:
            standing, text = "little" if self._adds_little else standing, trust.score_sentence()
        else:
            text = self._flags(trust.detection)
        if standing == "a_guide" and self.verdict == "ranks_only":
            standing = "misses"
        opening = self.say(f"reliance.{standing}") if self.is_judged_despite() else ""
        yield Paragraph(text, opening=opening)

    @property
    def _score_of_segments(self) -> str:
        """Among many classes the advice is to go by them, and they may score far less."""
        findings, test = self.findings, self.findings.on_new
        if not (findings.has_many_verdicts and test) or self.is_bad_news:
            return ""
        table, right = SegmentsPart(findings, self.wording), 0.0
        for segment in findings.segments:
            level = table.level_of(segment, in_test=True)
            if level is None or segment.group.new is None:
                return ""
            right += level * segment.group.new.cases
        score = right / test.of_tree.cases
        if test.score - score < NOTICEABLY_LESS:
            return ""
        return self.say("reliance.segments_alone", score=per_hundred(score))

    @property
    def _by_its_score(self) -> str:
        if self._adds_little:
            return "little"
        if self.findings.schema.is_regression:
            return self._closeness
        test = self.findings.on_new
        is_sure = test and test.score >= USUALLY_RIGHT and not self._seldom_found
        return "mostly_right" if is_sure else "a_guide"

    @property
    def _adds_little(self) -> bool:
        test = self.findings.on_new
        return test is not None and 0 < test.lead < LITTLE * test.baseline_error

    def _in_first_segments(self, first: Priority, found: Detection) -> str:
        """The few that the model flags by itself would seem to gainsay what the segments hold."""
        values = {"caught": found.caught, "all": found.actual, "n": found.false_alarms}
        key = "reliance.in_segments" if found.false_alarms else "reliance.in_segments_only"
        count = self.wording.count(found.flagged)
        return self.say(key, segments=self.names_of(first), count=count, hits=self.hits, **values)

    @property
    def _closeness(self) -> str:
        test = self.findings.on_new
        if test is None or self.verdict != "reliable" or test.error > LOOSE * test.baseline_error:
            return "misses"
        return "close" if test.error < CLOSE * test.baseline_error else "varies"

    @cached_property
    def _seldom_found(self) -> tuple[int, ...]:
        """Among several outcomes, those that a fair overall score hides."""
        test, findings = self.findings.on_new, self.findings
        if self.is_bad_news or not (
            findings.has_many_verdicts and test and self.is_judged_despite()
        ):
            return ()
        found = {c: test.detection(c) for c in range(len(findings.schema.classes))}
        return tuple(
            position
            for position, each in found.items()
            if each.actual >= max(findings.fewest_shown, TELLING_CLASS * each.cases)
            and each.caught < SELDOM * each.actual
        )

    def _missed_outcome(self) -> Iterator[Paragraph]:
        if self._seldom_found:
            caution = Caution("seldom_finds", False, self._seldom_found)
            yield CautionsPart(self.findings, self.wording).paragraph(caution)

    @property
    def _is_often_wrong(self) -> bool:
        test = self.findings.on_new
        is_mix = self.findings.has_many_verdicts and self.verdict == "reliable"
        return (
            is_mix and test is not None and (test.score < OFTEN_RIGHT or bool(self._seldom_found))
        )

    def _flags(self, found: Detection) -> str:
        where = self.where(bool(self.findings.on_new))
        if not found.flagged:
            return self.say("reliance.flags_none", where=where, hits=self.hits)
        if self._trust.flags_a_handful:
            return self._trust.handful + "."
        values = {"caught": found.caught, "all": found.actual, "n": found.false_alarms}
        key = "reliance.flags" if found.false_alarms else "reliance.flags_rightly"
        return self.say(key, where=where, hits=self.hits, **values)


def _standing(found: Detection) -> str:
    if found.caught < FEW_FOUND * found.actual:
        return "misses"
    if found.rate_flagged < 1 / 2:
        return "false_alarms"
    # Flagging nearly everyone is right about a common outcome, and wrong about the others.
    spared = 1 - found.false_alarms / max(found.cases - found.actual, 1)
    if spared < FEW:
        return "flags_most"
    is_sure = min(found.rate_flagged, found.caught / found.actual, spared) >= MOST
    return "mostly_right" if is_sure else "a_guide"
