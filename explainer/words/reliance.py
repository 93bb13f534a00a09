"""Page one's box on how far to trust it: first the segments, then any one case."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal

from explainer.findings.cautions import Caution, Verdict
from explainer.findings.performance import Detection
from explainer.findings.priority import Priority, weakened
from explainer.findings.segments import Segment
from explainer.words.blocks import Paragraph
from explainer.words.cautions import CautionsPart
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.segments import SegmentsPart
from explainer.words.trust import TrustPart

Mood = Literal["good", "care", "bad"]
MOODS: dict[Verdict, Mood] = {
    "reliable": "good",
    "ranks_only": "care",
    "use_with_care": "care",
    "untested": "care",
    "unreliable": "bad",
}
FEW, MOST = 1 / 3, 0.75
FAR_OFF = 0.25  # of the gap between the highest segment and the lowest
NOTICEABLE, COLLAPSE = 0.03, 0.2  # between two rates
SMALL_TEST, FEW_TESTED = 50, 10
MOST_MOVES_NAMED = 2
CLOSE, LOOSE = 0.4, 0.78  # of a guess's error
OFTEN_RIGHT = 0.7
SELDOM = 0.4  # of one class among many
TELLING_CLASS = 0.05  # of the test


class ReliancePart(Part):
    @property
    def _trust(self) -> TrustPart:
        return TrustPart(self.findings, self.wording)

    @property
    def _fails_on_single_cases(self) -> bool:
        """A green box would then be read as a licence to judge them."""
        found = self._trust.detection
        if self.verdict != "reliable":
            return False
        if found is None:
            return (
                self.findings.schema.is_regression and self._closeness == "misses" and not self.slip
            )
        return _standing(found) in ("misses", "false_alarms", "flags_most")

    @cached_property
    def _averages(self) -> dict[str, tuple[float, float]]:
        """Of each segment of a number that has both: in the past, and in the test."""
        findings, found = self.findings, {}
        if not (findings.schema.is_regression and self._segments_are_judged):
            return {}
        for segment in findings.segments:
            past, new = (
                findings.shown_level(r, None) for r in (segment.group.past, segment.group.new)
            )
            if past is not None and new is not None:
                found[segment.letter] = past, new
        return found if len(found) > 1 else {}

    @cached_property
    def slip(self) -> str:
        """How the segments of a number failed to repeat in the test, if they did."""
        averages, amount = self._averages, self.wording.amount
        for higher, lower in pairwise(averages):
            if averages[higher][1] < averages[lower][1]:
                return self.say("reliance.swapped", segments=self.segment_names([higher, lower]))
        pasts = [past for past, _ in averages.values()]
        moves = [
            self.say("reliance.moved", letter=letter, new=amount(new), past=amount(past))
            for letter, (past, new) in averages.items()
            if abs(new - past) > FAR_OFF * (max(pasts) - min(pasts))
        ]
        return " ".join(moves[:MOST_MOVES_NAMED])

    @cached_property
    def _collapsed(self) -> list[Segment]:
        """Among many classes: those whose outcome was far less common in the test."""
        if not (self.findings.has_many_verdicts and self._segments_are_judged):
            return []
        table, found = SegmentsPart(self.findings, self.wording), []
        for segment in self.findings.segments:
            past, new = table.level_of(segment), table.level_of(segment, in_test=True)
            is_tested = segment.group.new and segment.group.new.cases >= FEW_TESTED
            if is_tested and past is not None and new is not None and past - new > COLLAPSE:
                found.append(segment)
        return found

    @property
    def _is_thinly_tested(self) -> bool:
        if self.priority:
            return self.priority.is_thinly_tested
        return self.findings.on_new is not None and self.findings.on_new.cases < SMALL_TEST

    @property
    def _segments_moved(self) -> bool:
        first = self.priority
        if first and (first.is_weaker_in_test or first.ruled_out):
            return True
        return bool(self.slip or self._collapsed)

    @property
    def _is_only_broadly_right(self) -> bool:
        is_slight = self.priority is not None and self.priority.is_slight
        is_shaky = (
            is_slight or self.no_segment_held or self._segments_moved or self._is_thinly_tested
        )
        return is_shaky or self._is_often_wrong or self.equation_is_far_closer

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
            return self.say("verdict.use_with_care")
        if self._fails_on_single_cases or self.verdict == "ranks_only":
            return self.say("verdict.broadly" if self._segments_moved else "verdict.ranks_only")
        if self.is_unconfirmed:
            return self.say("verdict.unconfirmed")
        if self.verdict != "reliable":
            return self.say(f"verdict.{self.verdict}")
        if self.slip and self._closeness == "close":
            return self.say("verdict.rough_averages")
        if self._is_only_broadly_right:
            return self.say("verdict.unconfirmed" if self._is_thinly_tested else "verdict.broadly")
        kind = "mix" if self.findings.has_many_verdicts else self.wording.task
        return self.say(f"verdict.reliable_{kind}")

    @property
    def _is_judged(self) -> bool:
        return self._is_judged_despite()

    @property
    def _segments_are_judged(self) -> bool:
        """They are counted afresh in the test, however closely the model fits its examples."""
        is_judged = self._is_judged_despite("overfit", "small_groups") and not self.is_bad_news
        return is_judged and self.findings.past is not None

    def _is_judged_despite(self, *kinds: str) -> bool:
        """Whether there is a test to go by, and no warning that takes its meaning away."""
        serious = {each.kind for each in self.cautions if each.is_serious}
        return bool(self.findings.on_new) and serious <= {"weak", "never_predicts", *kinds}

    def paragraphs(self) -> list[Paragraph]:
        found = [*self._segments(), *self._single_cases(), *self._missed_outcome()]
        return [each for each in found if each.text]

    def _segments(self) -> Iterator[Paragraph]:
        if not self._segments_are_judged:
            return
        if first := self.priority:
            yield self._priority_in_test(first)
        elif self._collapsed:
            falls = " ".join(map(self._fall, self._collapsed[:MOST_MOVES_NAMED]))
            yield Paragraph(falls, opening=self.say("reliance.only_partly"))
        elif self.slip:
            yield Paragraph(self.slip, opening=self.say("reliance.partly_held"))
        elif len(self._averages) == len(self.findings.segments):
            rounded = self.wording.rounded
            gap = max(abs(rounded(new) - rounded(past)) for past, new in self._averages.values())
            text = self.say("reliance.same_order", gap=self.wording.difference(round(gap, 12)))
            yield Paragraph(text, opening=self.say("reliance.held"))

    def _priority_in_test(self, first: Priority) -> Paragraph:
        tested, sentences = first.tested, [self.say("reliance.held_text")]
        if tested and self.has_two_rates(tested):
            rate, rest = percent(tested.rate_flagged), percent(tested.rate_of_rest)
            key = "reliance.weaker_text" if first.is_weaker_in_test else "reliance.rates"
            sentences = [self.say(key, segments=self.names_of(first), rate=rate, rest=rest)]
        if tested and first.is_thinly_tested:
            sentences.append(self.say("reliance.thin", count=self.wording.count(tested.flagged)))
        elif len(first.segments) > 1:
            sentences += self._lower_segments(first)
        key = "reliance.weaker" if first.is_weaker_in_test else "reliance.held"
        if falls := list(map(self._fall, first.ruled_out)):
            key, sentences = "reliance.only_partly", [*falls, *sentences]
        return Paragraph(" ".join(sentences), opening=self.say(key))

    def _fall(self, segment: Segment) -> str:
        group = segment.group
        past, new = (self.figure(cell, group.subject) for cell in (group.past, group.new))
        return self.say("reliance.fell", letter=segment.letter, past=past, new=new)

    def _lower_segments(self, first: Priority) -> Iterator[str]:
        focus = self.findings.focus
        for pair in pairwise(first.segments):
            higher, next_one = (self.findings.shown_level(s.group.new, focus) for s in pair)
            if higher is not None and next_one is not None and higher + NOTICEABLE < next_one:
                names = self.segment_names([segment.letter for segment in pair])
                yield self.say("reliance.swapped", segments=names)
                return
        if lower := [segment.letter for segment in weakened(first, self.findings)]:
            yield self.say("reliance.lower", segments=self.segment_names(lower), n=len(lower))

    @property
    def _is_said_elsewhere(self) -> bool:
        """The advice gives both errors."""
        return self.equation_is_far_closer and self.verdict == "reliable"

    def _single_cases(self) -> Iterator[Paragraph]:
        best = self.findings.performance
        if best is None or best.cases < self.findings.fewest_shown or self._is_said_elsewhere:
            return
        trust, opening = self._trust, ""
        # For a model that failed, a fair number identified would seem to argue for it.
        if trust.detection is None or (self.has_failed and _standing(trust.detection) != "misses"):
            if self._is_judged and self.findings.schema.is_regression and not self.is_unconfirmed:
                opening = self.say(f"reliance.{self._closeness}")
            yield Paragraph(trust.score_sentence(), opening=opening)
            return
        if self._is_judged:
            opening = self.say(f"reliance.{_standing(trust.detection)}")
        # To identify nearly all of them is no feat for a model that flags nearly everyone.
        is_lavish = _standing(trust.detection) == "flags_most"
        text = trust.score_sentence() if is_lavish else self._flags(trust.detection)
        yield Paragraph(text, opening=opening)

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
        if not (findings.has_many_verdicts and test and self._is_judged):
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
        values = {"caught": found.caught, "all": found.actual, "n": found.false_alarms}
        key = "reliance.flags" if found.false_alarms else "reliance.flags_rightly"
        return self.say(key, where=where, hits=self.hits, **values)


def _standing(found: Detection) -> str:
    if found.caught < FEW * found.actual:
        return "misses"
    if found.rate_flagged < FEW:
        return "false_alarms"
    # Flagging nearly everyone is right about a common outcome, and wrong about the others.
    spared = 1 - found.false_alarms / max(found.cases - found.actual, 1)
    if spared < FEW:
        return "flags_most"
    is_sure = min(found.rate_flagged, found.caught / found.actual, spared) >= MOST
    return "mostly_right" if is_sure else "a_guide"
