"""Which cases page one is about: those to put first, and those that the headline names."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import inf

from explainer.findings.factors import factor_spotlights
from explainer.findings.priority import (
    NEARLY_ALL,
    Priority,
    correlation,
    is_above_all,
    more_often_than_not,
    priority,
    priority_of,
)
from explainer.findings.spotlight import (
    Spotlight,
    is_mostly_blank,
    leaves_out_many,
    lies_within,
    low_side,
    lowest_that_held,
    near_to,
    spotlight,
    spotlights,
    takes_in,
)
from explainer.words.judgement import Judgement, shared
from explainer.words.outcome_names import Wish, wish, wish_for_an_amount
from explainer.words.who import either, short_name

MOST_CASES = 2 / 3
RARE = 0.2  # of the cases


class MainFinding(Judgement):
    @shared
    def priority(self) -> Priority | None:
        """The segments to put first, where there is reason to put any."""
        found = priority(self.findings, self.wording.config.costs)
        if not (found and found.held and min(found.ratios) > 1) or self.has_failed:
            return None
        return self._matching_the_headline(found)

    def _matching_the_headline(self, first: Priority) -> Priority:
        """Or fewer or more segments that have one, so that headline and advice mean one set."""
        findings = self.findings
        own = spotlight(findings, first.segments, findings.focus)
        is_settled = first.is_by_cost or first.ruled_out or first.is_beyond_the_test
        if is_settled or self._first_named([own]):
            return first
        for near in filter(self.name_of, self._near(first)):
            # No effort is to be aimed at a segment that is below the overall rate.
            is_aimed = self.wish not in ("helped", "neither") or self._is_rare
            is_high = is_above_all(near.segments[-1], findings)
            if self._loses_little(first, near) and (is_high or not is_aimed):
                return priority_of(near.segments, findings)
        return first

    @property
    def _is_rare(self) -> bool:
        """A reader then wants to know where the outcome is, not where it is rarer still."""
        findings = self.findings
        return findings.focus is not None and bool(findings.node_levels[0] < RARE)

    def _loses_little(self, first: Priority, near: Spotlight) -> bool:
        other = priority_of(near.segments, self.findings)
        if first.is_weaker_in_test and other.held and not other.is_weaker_in_test:
            return True  # what the first had over it in the past did not last
        return correlation(other.shown) >= NEARLY_ALL * correlation(first.shown)

    def _near(self, first: Priority) -> Iterator[Spotlight]:
        # Where the outcome is the usual one in each of them, that is the plainer headline.
        most_conditions = 1 if more_often_than_not(first, self.findings) else inf
        found = near_to(self.findings, first.segments)
        return (each for each in found if len(each.conditions) <= most_conditions)

    def _can_stand_for(self, first: Priority, near: Spotlight) -> bool:
        """One condition that takes them all in, or those of them that also led in the test."""
        if self._is_rare and not is_above_all(near.segments[-1], self.findings):
            return False
        if len(near.segments) > len(first.segments):
            return len(near.conditions) == 1 and self._loses_little(first, near)
        if near.tested is None or first.tested is None:
            return True
        return near.tested.level > first.tested.rate_flagged

    @property
    def no_segment_held(self) -> bool:
        """There is an outcome to locate, and the test bore out no segment as where it is."""
        return self._no_high_segment_held and self.spotlit is None

    @property
    def _no_high_segment_held(self) -> bool:
        findings, test = self.findings, self.findings.on_new
        if findings.focus is None or findings.focus in findings.rare_classes or self.priority:
            return False
        return test is not None and test.is_conclusive and len(findings.segments) > 1

    @cached_property
    def wish(self) -> Wish:
        wording = self.wording
        if self.findings.schema.is_regression:
            return wish_for_an_amount(wording.target, wording.config.aim)
        return wish(self.outcome_in_words, wording.config.aim)

    @property
    def outcome_in_words(self) -> str:
        wording = self.wording
        # In "had purchase “none”", only the label says what came of it.
        phrase = None if wording.phrase_quotes_the_label else wording.config.happened
        return phrase or wording.label(self.findings.focus or 0)

    @shared
    def spotlit(self) -> Spotlight | None:
        """The cases that the headline is about. They have conditions only if those read briefly."""
        if self._no_high_segment_held and not self.has_failed:
            low = lowest_that_held(self.findings)
            return self._first_named([low]) or (low and low.unnamed)
        found = self._high_side()
        if found is None or not self._is_about_those_who_lag(found):
            return found
        return self._first_named([low_side(self.findings, found)]) or found

    @cached_property
    def gaps_in_the_records(self) -> list[int]:
        """Columns whose blanks mark out the headline's cases, or the highest segment."""
        if self.priority is None:
            return []
        if self.spotlit and is_mostly_blank(self.findings, self.spotlit):
            return [self.spotlit.column]
        conditions = self.priority.segments[0].group.conditions
        return [each.column for each in conditions if self.phrasing.is_only_unknown(each)]

    def _is_about_those_who_lag(self, found: Spotlight) -> bool:
        """The advice is aimed at them, or they are the few and it is not aimed at the others."""
        findings, share = self.findings, found.shown.cases / found.shown.all_cases
        if findings.has_many_verdicts or self.wording.config.costs or self.verdict == "untested":
            return False
        if self._is_rare or (self.priority and self.priority.is_a_sliver):
            return False
        if self.wish == "helped":
            return True
        is_open = self.wish == "neither" or (self.wish == "more" and findings.focus is None)
        return is_open and share > MOST_CASES

    def _high_side(self) -> Spotlight | None:
        findings = self.findings
        if first := self.priority:
            own = spotlight(findings, first.segments, findings.focus)
            near = [each for each in self._near(first) if self._can_stand_for(first, each)]
            sides = [each for each in factor_spotlights(findings) if self._tells_of(first, each)]
            return self._first_named([own, *near, *sides]) or (own and own.unnamed)
        if self.has_failed or findings.focus is not None:
            return None
        return self._first_named([*spotlights(findings), *factor_spotlights(findings)])

    def _tells_of(self, first: Priority, side: Spotlight) -> bool:
        """Segments that hold much of the outcome give way only to a part of them, or to a whole
        that they are part of, and not if the outcome is the usual one in each."""
        findings = self.findings
        if side.shown.cases > MOST_CASES * side.shown.all_cases and not first.is_most_cases:
            return False
        if not first.is_concentrated:
            return first.is_mostly_marked_by(side.column)
        if self.wording.config.happened and more_often_than_not(first, findings):
            return False
        if side.conditions[0].blank and findings.schema.columns[side.column].has_blanks:
            return False
        is_a_part = side.holds_a_good_part and lies_within(findings, side, first.segments)
        return is_a_part or takes_in(findings, side, first.segments)

    def _first_named(self, options: Iterable[Spotlight | None]) -> Spotlight | None:
        return next((s for s in options if s and self.name_of(s)), None)

    def name_of(self, found: Spotlight) -> str:
        if found.is_either:
            return either(self.phrasing_of_rows, found.conditions)
        narrow = [c.column for c in found.conditions if leaves_out_many(self.findings, found, c)]
        return short_name(self.phrasing_of_rows, found.conditions, narrow)
