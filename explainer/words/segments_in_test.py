"""Whether page one's finding and segments held in the test."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from math import ceil

from explainer.findings.groups import fell_back
from explainer.findings.priority import Priority, is_above_all, priority_of, weakened
from explainer.findings.segments import Segment
from explainer.words.blocks import Paragraph
from explainer.words.headline import HeadlinePart
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.segments import SegmentsPart

ALIKE, FAR_OFF = 0.1, 0.25  # of the gap between the highest segment and the lowest
NOTICEABLE, COLLAPSE = 0.03, 0.2  # between two rates
FEW_TESTED = 10
DWARFED = 4  # times the widest move
MOST_MOVES_NAMED = 2
BESIDE_THE_POINT = ("overfit", "small_groups", "seldom_finds")  # warnings about the model alone


class SegmentsInTestPart(Part):
    @property
    def _are_judged(self) -> bool:
        """They are counted afresh in the test, however closely the model fits its examples."""
        is_judged = self.is_judged_despite(*BESIDE_THE_POINT)
        return is_judged and not self.is_bad_news and self.findings.past is not None

    @property
    def have_moved(self) -> bool:
        return bool(self._is_weaker or self._falls or self.slip or self._collapsed)

    @cached_property
    def _averages(self) -> dict[str, tuple[float, float]]:
        """Of each segment of a number that has both: in the past, and in the test."""
        findings, found = self.findings, {}
        is_judged = self.is_judged_despite(*BESIDE_THE_POINT, "fails_on_new_cases")
        if not (findings.schema.is_regression and is_judged) or self.is_bad_news:
            return {}
        for segment in findings.segments:
            past, new = (
                findings.shown_level(r, None) for r in (segment.group.past, segment.group.new)
            )
            if past is not None and new is not None:
                found[segment.letter] = past, new
        return found if len(found) > 1 else {}

    @cached_property
    def _spread(self) -> float:
        pasts = [past for past, _ in self._averages.values()]
        return max(pasts, default=0.0) - min(pasts, default=0.0)

    @cached_property
    def _swapped(self) -> list[str]:
        averages, found = self._averages, set[str]()
        for higher, lower in pairwise(averages):
            past, new = (a - b for a, b in zip(averages[higher], averages[lower], strict=True))
            if new < 0 and past - new > ALIKE * self._spread:
                found |= {higher, lower}
        return sorted(found)

    @cached_property
    def _far_off(self) -> list[str]:
        moves = {letter: abs(new - past) for letter, (past, new) in self._averages.items()}
        return [letter for letter, move in moves.items() if move > FAR_OFF * self._spread]

    @property
    def unsteady(self) -> list[str]:
        """Letters of the segments of a number that failed to repeat in the test."""
        return sorted({*self._swapped, *self._far_off})

    @property
    def steady(self) -> list[Segment]:
        """The others, where some failed and these are still most of the segments."""
        segments = self.findings.segments
        held = self._averages.keys() - set(self.unsteady)
        found = [each for each in segments if each.letter in held and each.is_well_tested]
        return found if self.unsteady and 2 * len(found) > len(segments) else []

    @property
    def moved_only_in_the_headline(self) -> bool:
        """Those that moved are the headline's, and its gap still held."""
        named = {each.letter for each in self.spotlit.segments} if self.spotlit else set()
        return self._finding_held and set(self.unsteady) <= named

    @cached_property
    def slip(self) -> str:
        """How they failed, if any did."""
        if self._swapped:
            return self.say("reliance.swapped", segments=self.segment_names(self._swapped))
        moves = []
        for letter in self._far_off[:MOST_MOVES_NAMED]:
            past, new = map(self.wording.amount, self._averages[letter])
            moves.append(
                self.say("reliance.fell", segments=self.segment_names([letter]), new=new, past=past)
            )
        return " ".join(moves)

    @cached_property
    def _collapsed(self) -> list[Segment]:
        """Among many classes: those whose outcome was far less common in the test."""
        if not (self.findings.has_many_verdicts and self._are_judged):
            return []
        table, found = SegmentsPart(self.findings, self.wording), []
        for segment in self.findings.segments:
            past, new = table.level_of(segment), table.level_of(segment, in_test=True)
            is_tested = segment.group.new and segment.group.new.cases >= FEW_TESTED
            if is_tested and past is not None and new is not None and past - new > COLLAPSE:
                found.append(segment)
        return found

    def paragraphs(self) -> Iterator[Paragraph]:
        if not self._are_judged:
            return
        if first := self.priority:
            yield self._priority_in_test(first)
        elif self._collapsed:
            falls = " ".join(map(self._fall, self._collapsed[:MOST_MOVES_NAMED]))
            if self._finding_held:
                text = f"{self._headline_in_test} {falls}"
                yield Paragraph(text, opening=self.say("reliance.mainly_held"))
            else:
                yield Paragraph(falls, opening=self.say("reliance.only_partly"))
        elif self.slip:
            key = "reliance.held_but_moved" if self._finding_held else "reliance.partly_held"
            yield Paragraph(self.slip, opening=self.say(key))
        elif self.findings.has_many_verdicts and self._finding_held:
            yield Paragraph(self._headline_in_test, opening=self.say("reliance.mainly_held"))
        elif len(self._averages) == len(self.findings.segments):
            news = [new for _, new in self._averages.values()]
            key = "same_order" if news == sorted(news, reverse=True) else "each_within"
            text = self.say(f"reliance.{key}", gap=self._widest_move)
            yield Paragraph(text, opening=self.say("reliance.held"))
        elif self.findings.focus is not None and self._finding_held:
            text = " ".join(
                [self._headline_in_test, *map(self._fall, self._fallen[:MOST_MOVES_NAMED])]
            )
            yield Paragraph(text, opening=self.say("reliance.mainly_held"))
        elif self.no_segment_held:
            yield self._none_held()

    @property
    def _widest_move(self) -> str:
        """As a share, where the highest segment's move would dwarf the lowest segment."""
        pairs = [tuple(map(self.wording.rounded, pair)) for pair in self._averages.values()]
        gap, lowest = max(abs(new - past) for past, new in pairs), min(past for past, _ in pairs)
        if 0 < lowest < DWARFED * gap and not (
            self.wording.is_in_degrees or self.wording.is_in_percent
        ):
            share = max(abs(new - past) / past for past, new in pairs)
            if share < 1 / DWARFED:
                return percent(ceil(100 * share) / 100)
        return self.wording.difference(round(gap, 12))

    @property
    def _high(self) -> list[Segment]:
        return [each for each in self.findings.segments if is_above_all(each, self.findings)]

    @property
    def _fallen(self) -> list[Segment]:
        """High segments that kept next to none of their lead."""
        everyone, focus = self.findings.branches[0], self.findings.focus or 0
        return [each for each in self._high if fell_back(each.group, everyone, focus)]

    def _none_held(self) -> Paragraph:
        findings, high, fallen = self.findings, self._high, self._fallen
        sentences = list(map(self._fall, fallen[:MOST_MOVES_NAMED]))
        doubtful = (s for s in high if s not in fallen and not priority_of((s,), findings).held)
        if others := [each.letter for each in doubtful]:
            sentences.append(self.say("reliance.may_be_luck", segments=self.segment_names(others)))
        text = " ".join(sentences) or self.say("action.no_segment_text")
        return Paragraph(text, opening=self.say("reliance.not_held"))

    @property
    def _finding_held(self) -> bool:
        found, top = self.spotlit, HeadlinePart(self.findings, self.wording)
        if found is None or found.tested is None or found.is_weaker_in_test:
            return False
        return top.is_about_the_spotlight or not self.findings.has_many_verdicts

    @property
    def _headline_in_test(self) -> str:
        """The lead's own comparison, so that the page has one "rest"."""
        found = self.spotlit
        if found is None or found.tested is None:
            return self.say("reliance.held_text")
        rate, rest = percent(found.tested.level), percent(found.tested.rest)
        return self.say("reliance.rates", rate=rate, rest=rest)

    def _priority_in_test(self, first: Priority) -> Paragraph:
        if first.is_beyond_the_test:  # any figure about others could give theirs by subtraction
            text = self.say("reliance.unchecked_text", segments=self.names_of(first))
            return Paragraph(text, opening=self.say("reliance.unchecked"))
        remarks: list[str] = []
        sentences = [
            self.say("reliance.weaker_text") if self._is_weaker else self._headline_in_test
        ]
        if first.tested and first.is_thinly_tested:
            count = self.wording.count(first.tested.flagged)
            sentences.append(self.say("reliance.thin", segments=self.names_of(first), count=count))
        elif remarks := list(self._lower_segments(first)):
            sentences += remarks
        elif self._is_about_others(first) and not self.have_moved:
            sentences.append(self.say("reliance.stood_out", segments=self.names_of(first)))
        key = "weaker" if self._is_weaker else "mainly_held" if self._falls or remarks else "held"
        return Paragraph(" ".join(sentences + self._falls), opening=self.say(f"reliance.{key}"))

    def _is_about_others(self, first: Priority) -> bool:
        found = self.spotlit
        return bool(found and not found.is_low and found.segments != first.segments)

    @property
    def _is_weaker(self) -> bool:
        subject = self.spotlit or self.priority
        return bool(subject and subject.is_weaker_in_test)

    @cached_property
    def _falls(self) -> list[str]:
        """Of first segments, where the lead does not tell of it."""
        if (first := self.priority) is None:
            return []
        falls = list(map(self._fall, first.ruled_out))
        past, new = (each.rate_flagged for each in (first.shown, first.tested or first.shown))
        if first.is_weaker_in_test and not self._is_weaker and past - new > NOTICEABLE:
            rates = {"past": percent(past), "new": percent(new)}
            falls.append(self.say("reliance.fell", segments=self.names_of(first), **rates))
        return falls

    def _fall(self, segment: Segment) -> str:
        group = segment.group
        past, new = (self.figure(cell, group.subject) for cell in (group.past, group.new))
        return self.say(
            "reliance.fell", segments=self.segment_names([segment.letter]), past=past, new=new
        )

    def _lower_segments(self, first: Priority) -> Iterator[str]:
        if len(first.segments) == 1:
            return
        for pair in pairwise(first.segments):
            past, new = (self._lead_of_the_first(pair, in_test) for in_test in (False, True))
            if past > NOTICEABLE and new < -NOTICEABLE:
                names = self.segment_names([segment.letter for segment in pair])
                yield self.say("reliance.swapped", segments=names)
                return
        yield from map(self._fall, weakened(first, self.findings)[:MOST_MOVES_NAMED])

    def _lead_of_the_first(self, pair: tuple[Segment, Segment], in_test: bool) -> float:
        table = SegmentsPart(self.findings, self.wording)
        first, second = (table.level_of(segment, in_test) for segment in pair)
        return 0.0 if first is None or second is None else first - second
