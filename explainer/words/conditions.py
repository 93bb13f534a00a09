"""Conditions in words: as clauses in a sentence, and as short answers on a branch."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate
from math import floor, inf

from explainer.findings.contrasts import says_unknown
from explainer.model.conditions import Condition, Moves
from explainer.model.schema import Column, Grain, Kind
from explainer.words import numbers
from explainer.words.bands import LabelledRange, joined_bands
from explainer.words.bounds import bounds, only_value
from explainer.words.category_order import is_a_cycle
from explainer.words.wording import Wording

LIST_ON_A_PAGE = 56  # characters of category names
LIST_ON_A_BRANCH = 28
FEW_ENOUGH_TO_LIST = 3  # categories, in place of "anything but" two
SMALL_COUNT, SMALL_RANGE = 10.0, 100.0
UNSEEN_MARK, BLANK_MARK = "*", "†"

_OPEN_END = re.compile(r"\d( ?\+| or (more|over))$")


@dataclass(frozen=True)
class Phrasing:
    """On a page, long lists are cut and unseen categories are left to a note or a mark."""

    wording: Wording
    on_page: bool = False
    covers_every_case: bool = True  # or only the rows at hand, which may hold nothing unseen
    names_are_beside: bool = False  # the question's other branch lists what this one excludes
    marks_blanks: bool = False  # a note then says what the mark means
    longest_list: int = LIST_ON_A_PAGE
    quotes_labels: bool = False  # within a headline, where a label could be taken for grammar
    is_on_a_branch: bool = True  # of an answer: its question is beside it, and room is short
    rounder_edges: Moves = field(default_factory=dict)  # as true of the rows at hand

    def chips(self, conditions: Iterable[Condition]) -> tuple[str, ...]:
        """One for each condition that needs saying."""
        readable = map(self.readable_part, conditions)
        return tuple(self.chip(each) for each in readable if not self.goes_without_saying(each))

    def chip(self, condition: Condition) -> str:
        """A name and its values, which asks nothing of the name's grammar."""
        column, answer = self.wording.column(condition.column), self.with_units(condition)
        return self.wording.say("clause.chip", column=column, answer=answer)

    def with_units(self, condition: Condition) -> str:
        """An answer that stands away from its question."""
        return replace(self, is_on_a_branch=False).answer(condition).replace("\N{EN SPACE}", " ")

    def is_simple(self, condition: Condition) -> bool:
        """One span, or a category or two: it can be taken in within a headline."""
        column = self._column(condition)
        if column.kind is not Kind.CATEGORY:
            return len(condition.edges) == 2
        named, others = _sides(column, condition)
        if self._as_one_band(condition):
            return True
        listed = others if _reads_as_exclusion(column, condition) else named
        return 0 < len(listed) <= 2 and not self.is_marked(condition)

    def left_out(self, condition: Condition) -> set[int]:
        """The categories that it lists, if it is worded by those that do not pass."""
        column = self._column(condition)
        if column.kind is not Kind.CATEGORY or not _reads_as_exclusion(column, condition):
            return set()
        return set(_sides(column, condition)[1])

    def is_only_unknown(self, condition: Condition) -> bool:
        """Whether only blanks pass, or categories which say that the answer is not known."""
        column = self._column(condition)
        if not condition.edges or column.kind is not Kind.CATEGORY:
            return condition.blank and not condition.edges
        return self._are_unknown(condition.column, _sides(column, condition)[0])

    def _are_unknown(self, index: int, codes: Sequence[int]) -> bool:
        return bool(codes) and all(says_unknown(self.wording.value(index, c)) for c in codes)

    def is_rare(self, condition: Condition) -> bool:
        """Whether only categories pass that a page must not name."""
        column = self._column(condition)
        named = _sides(column, condition)[0] if column.kind is Kind.CATEGORY else []
        return bool(named) and all(self.wording.is_rare(condition.column, code) for code in named)

    def joined(self, conditions: Iterable[Condition]) -> str:
        """All of them as one clause, which the sentence around it completes."""
        first, *others = self.clauses(conditions) or [self.wording.say("clause.anything")]
        key = "clause.and_long" if any(", " in c for c in (first, *others)) else "clause.and"
        for clause in others:
            first = self.wording.say(key, first=first, last=clause)
        return first

    def label(self, conditions: Iterable[Condition]) -> str:
        """All of them, standing alone."""
        if not (conditions := list(conditions)):
            return self.wording.say("group.all")
        return self.wording.say("clause.label", clause=self.joined(conditions))

    def clauses(self, conditions: Iterable[Condition]) -> list[str]:
        return list(filter(None, map(self._needed_clause, conditions)))

    @cached_property
    def _needed_clause(self) -> Callable[[Condition], str]:
        """Remembered, since neighbouring groups share most of their conditions."""

        @cache
        def needed_clause(condition: Condition) -> str:
            readable = self.readable_part(condition)
            return "" if self.goes_without_saying(readable) else self.clause(readable)

        return needed_clause

    def readable_part(self, condition: Condition) -> Condition:
        """Without the bound below which a step such as a logarithm fails: a note covers that."""
        lowest = self._column(condition).floor
        if lowest is None:
            return condition
        lower = bisect_right(condition.edges, lowest)
        return condition._replace(edges=(-inf,) * (lower % 2) + condition.edges[lower:])

    def goes_without_saying(self, condition: Condition) -> bool:
        column = self._column(condition)
        anything = Condition.anything(condition.column, column)
        return condition.edges == anything.edges and (condition.blank or not column.has_blanks)

    def clause(self, condition: Condition) -> str:
        wording, index = self.wording, condition.column
        key = "clause.singular"
        if wording.column(index).startswith(("is ", "has ", "was ")):
            key = "clause.flag"
        return wording.say(key, column=wording.column(index), predicate=self.predicate(condition))

    def predicate(self, condition: Condition) -> str:
        return self._phrase("is", condition)

    def answer(self, condition: Condition) -> str:
        return self._phrase("answer", condition)

    def _phrase(self, style: str, condition: Condition) -> str:
        condition = self.readable_part(condition)
        column, say = self._column(condition), self.wording.say
        if not condition.edges:
            return say(f"{style}.blank" if condition.blank else f"{style}.impossible")
        if condition.edges == Condition.anything(condition.column, column).edges:
            return say(f"{style}.anything" if condition.blank else f"{style}.recorded")
        phrase = self._categories if column.kind is Kind.CATEGORY else self._ranges
        values = phrase(style, condition)
        mentions_blank = condition.blank and column.has_blanks
        if mentions_blank and self.marks_blanks:
            return values + BLANK_MARK
        return say(f"{style}.or_blank", values=values) if mentions_blank else values

    def _ranges(self, style: str, condition: Condition) -> str:
        column, edges = self._column(condition), condition.edges
        leaves_one_gap = len(edges) == 4 and (edges[0], edges[3]) == (-inf, inf)
        if leaves_one_gap and (gap := only_value(column, *edges[1:3])) is not None:
            return self._none_of(style, condition, self.wording.value(condition.column, gap))
        first, *others = (self._span(style, condition.column, *span) for span in condition.spans)
        for other in others:
            first = self.wording.say(f"{style}.or", first=first, last=other)
        return first

    def _span(self, style: str, index: int, low: float, high: float) -> str:
        wording, column = self.wording, self.wording.schema.columns[index]
        if low == -inf and self.rounder_edges.get((index, high)) == 0:
            return wording.say(f"{style}.one_of", values=wording.value(index, 0.0))
        low, high = (self.rounder_edges.get((index, edge), edge) for edge in (low, high))
        if on_the_clock := self._on_the_clock(style, index, low, high):
            return on_the_clock
        # On a branch, the question has already given any unit that is a word.
        with_unit = not (style == "answer" and self.is_on_a_branch and wording.unit_word(index))
        if (value := only_value(column, low, high)) is not None:
            return wording.say(f"{style}.one_of", values=wording.value(index, value, with_unit))
        if wording.on_page and column.grain is not Grain.ANY:
            small = SMALL_COUNT if inf in (-low, high) else SMALL_RANGE
            is_a_year = wording.is_a_year(index, min(abs(low), abs(high)))
            small = inf if is_a_year or wording.has_labels(index) else small
            low, high = _as_a_count(low, small), _as_a_count(high, small)
        ends = bounds(column, low, high)
        shape = "_".join(ends)
        if column.kind is Kind.DATE:
            shape = f"date_{shape}"
        elif column.grain is not Grain.ANY and not {"above", "below"} & set(ends):
            shape = f"whole_{shape}"
        if shape in ("whole_at_least", "whole_at_most") and (
            wording.is_a_year(index, *ends.values()) or wording.is_a_calendar(index)
        ):
            shape = shape.replace("whole", "year")
        if shape == "whole_at_most" and wording.on_page and high < 1:
            style = "is"  # "0 or less", since "up to 0" is not English
        values = [wording.value(index, number, with_unit) for number in ends.values()]
        if len(values) == 2 and wording.unit_word(index):
            values[0] = wording.value(index, next(iter(ends.values())), with_unit=False)
        return wording.say(f"{style}.{shape}", low=values[0], high=values[-1])

    def _on_the_clock(self, style: str, index: int, low: float, high: float) -> str:
        """Empty unless the column is the hour of the day, and a clock can show both ends."""
        edges = [edge for edge in (low, high) if abs(edge) < inf]
        if not (self.wording.is_a_time_of_day(index) and all(0 <= edge < 24 for edge in edges)):
            return ""
        column, say = self.wording.schema.columns[index], self.wording.say
        ends = bounds(column, low, high)
        if column.grain is not Grain.ANY:  # hour 20 lasts until 20:59
            if len(edges) == 2:
                hours = {"low": f"{floor(low) + 1}:00", "high": f"{floor(high)}:59"}
                return say(f"{style}.whole_at_least_at_most", **hours)
            ends = {"at_least" if high == inf else "below": floor(edges[0]) + 1}
        times = [numbers.clock_time(hours) for hours in ends.values()]
        if not all(times):
            return ""
        parts = [say(f"clock.{end}", time=time) for end, time in zip(ends, times, strict=True)]
        time = parts[0] if len(parts) == 1 else say("clock.both", first=parts[0], last=parts[1])
        return say(f"{style}.one_of", values=time)

    def _categories(self, style: str, condition: Condition) -> str:
        column, say = self._column(condition), self.wording.say
        named, others = _sides(column, condition)
        if not named and not self.on_page:
            return say(f"{style}.one_of", values=say("answer.unseen"))
        is_plain = self.on_page and len(named) > 1 and not (column.has_blanks or column.has_unseen)
        if is_plain and self._are_unknown(condition.column, others):
            return say(f"{style}.one_of", values=say("answer.known"))
        if band := self._as_one_band(condition):
            shape = "whole_at_least_at_most" if band.high else "whole_at_least"
            low = band.low if band.high else band.low + band.unit
            return say(f"{style}.{shape}", low=low, high=band.high + band.unit)
        if run := self._run(condition, named):
            if _OPEN_END.search(run[1]) and run[0].isdigit():  # not "1 to 3 or more"
                return say(f"{style}.whole_at_least", low=run[0])
            return say(f"{style}.whole_at_least_at_most", low=run[0], high=run[1])
        if _reads_as_exclusion(column, condition):
            if style == "answer" and self.names_are_beside and len(others) > 1:
                return say("answer.others")
            is_all_known = self.on_page and not (self.covers_every_case or column.has_unseen)
            if is_all_known and len(others) > 1 and len(named) == FEW_ENOUGH_TO_LIST:
                return say(f"{style}.one_of", values=self._names(style, condition, named))
            return self._none_of(
                style, condition, self._names(style, condition, others), len(others)
            )
        values = self._names(style, condition, named)
        can_be_other = self.covers_every_case and not column.is_boolean
        if column.unseen_code not in condition.codes or not (can_be_other or column.has_unseen):
            return say(f"{style}.one_of", values=values)
        if self.on_page:
            return say(
                f"{style}.one_of", values=values + UNSEEN_MARK if column.has_unseen else values
            )
        return say(f"{style}.or_unseen", values=say(f"{style}.one_of", values=values))

    def _as_one_band(self, condition: Condition) -> LabelledRange | None:
        wording, index = self.wording, condition.column
        if not self.on_page or self._column(condition).has_unseen:
            return None
        sides = _sides(self._column(condition), condition)
        named, others = ([wording.value(index, code) for code in codes] for codes in sides)
        return joined_bands(named, others)

    def _run(self, condition: Condition, codes: Sequence[int]) -> tuple[str, str] | None:
        """The first and the last of three or more categories that follow on in a known order."""
        wording, index = self.wording, condition.column
        column, order = self._column(condition), wording.order(index)
        if not self.on_page or column.has_unseen or len(codes) < 3 or set(codes) - set(order):
            return None
        ranked = sorted(order, key=order.__getitem__)
        # Sunday is followed by Monday, and December by January.
        ranked *= 2 if is_a_cycle([wording.value(index, code) for code in ranked]) else 1
        runs = (ranked[start : start + len(codes)] for start in range(len(order)))
        if (run := next((each for each in runs if set(each) == set(codes)), None)) is None:
            return None
        first, last = run[0], run[-1]
        if wording.is_rare(index, first) or wording.is_rare(index, last):
            return None
        ends = wording.value(index, first), wording.value(index, last)
        # Nobody knows what lies between two codes, such as A1 and C3.
        return None if any(re.match(r"[^\W\d]+[ _-]?\d+$", end) for end in ends) else ends

    def _none_of(self, style: str, condition: Condition, values: str, count: int = 1) -> str:
        column = self._column(condition)
        is_whole = not (column.has_blanks or column.has_unseen or "some" in column.categories)
        if self.on_page and style == "answer" and values == "none" and is_whole:
            return self.wording.say("answer.some")
        # "Not A or B" reads two ways, and "not none" badly.
        is_unclear = count > 1 or re.match(r"(?i)no(ne|t)?\b", values)
        key = "all_but" if self.on_page and is_unclear else "none_of"
        if column.has_blanks:  # "not A, or blank" would read as neither
            key = "all_but" if condition.blank else "recorded_none_of"
        return self.wording.say(f"{style}.{key}", values=values)

    def _names(self, style: str, condition: Condition, codes: Sequence[int]) -> str:
        wording, index, order = self.wording, condition.column, self.wording.order(condition.column)
        codes = sorted(codes, key=lambda c: (wording.is_rare(index, c), order.get(c, len(order))))
        names = list(dict.fromkeys(wording.value(index, code) for code in codes))
        if self.quotes_labels:
            names = [wording.say("noun.quoted", text=name) for name in names]
        is_brief = style == "answer" and self.is_on_a_branch
        room = LIST_ON_A_BRANCH if is_brief else self.longest_list
        fitting = sum(
            length <= room for length in accumulate(max(len(name) + 2, 9) for name in names)
        )
        is_cut = self.on_page and len(names) > fitting + (1 if is_brief else 2)
        return self.wording.listed(names, "or", max(fitting, 1) + 1 if is_cut else None)

    def is_marked(self, condition: Condition) -> bool:
        """Whether its words on a page carry the mark for unseen categories."""
        column = self._column(condition)
        passes_unseen = column.has_unseen and column.unseen_code in condition.codes
        return passes_unseen and not _reads_as_exclusion(column, condition)

    def _column(self, condition: Condition) -> Column:
        return self.wording.schema.columns[condition.column]


def _as_a_count(edge: float, small: float) -> float:
    """So that a small one reads "1 or more", not "over 0"."""
    return floor(edge) + 0.5 if abs(edge) < small else edge


def _sides(column: Column, condition: Condition) -> tuple[list[int], list[int]]:
    """The known categories that pass, and those that do not."""
    known, passing = set(range(column.unseen_code)), set(condition.codes)
    return sorted(known & passing), sorted(known - passing)


def _reads_as_exclusion(column: Column, condition: Condition) -> bool:
    """ "Not A" is shorter, and true of an unseen category too."""
    named, others = _sides(column, condition)
    covers_unseen = column.unseen_code in condition.codes or not column.takes_unseen
    return not named or (covers_unseen and 0 < len(others) < len(named) and len(named) > 2)
