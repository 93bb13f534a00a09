"""The cases that the headline, the table's subtotal and the advice are all about."""

from collections import Counter
from functools import cached_property
from itertools import combinations

from explainer.findings.segments import Segment, naming_conditions
from explainer.model.conditions import Condition
from explainer.model.schema import Kind
from explainer.words.part import Part
from explainer.words.who import who


class SpotlightPart(Part):
    @cached_property
    def whom(self) -> str:
        """Just those cases in words; empty where no short name is exact."""
        return who(self.phrasing, self.spotlit.conditions) if self.spotlit else ""

    @property
    def top_name(self) -> str:
        top = self.findings.segments[0]
        return "" if top.apart_from else who(self.phrasing, top.group.conditions)

    @property
    def chief(self) -> str:
        """Of several segments, those with a name that hold the most of the outcome, in words.

        They must include the one with the highest rate, or the one that holds the most.
        """
        if self.spotlit is None:
            return ""
        segments, tree = self.spotlit.segments, self.findings.outline.tree
        leaders = segments[0], max(segments, key=self._holds)
        sets = (each for size in range(1, len(segments)) for each in combinations(segments, size))
        led = (each for each in sets if any(leader in each for leader in leaders))
        ranked = sorted(led, key=lambda each: -sum(map(self._holds, each)))
        names = (who(self.phrasing, naming_conditions(tree, each)) for each in ranked)
        return next(filter(None, names), "")

    @property
    def shared(self) -> str:
        """The cases that meet the conditions which all of the segments have, in words."""
        if self.spotlit is None:
            return ""
        first, *others = (segment.group.conditions for segment in self.spotlit.segments)
        return who(self.phrasing, [c for c in first if all(c in each for each in others)])

    def is_marked_by(self, sign: Condition) -> bool:
        """Most of the outcome in the segments to put first is in those that all meet it."""
        segments = self.priority.segments if self.priority else ()
        marked = [
            segment
            for segment in segments
            for each in segment.group.conditions
            if each.column == sign.column and self._implies(each, sign)
        ]
        return 2 * sum(map(self._holds, marked)) > sum(map(self._holds, segments))

    def _implies(self, condition: Condition, sign: Condition) -> bool:
        column = self.findings.schema.columns[sign.column]
        if column.kind is Kind.CATEGORY:
            return set(condition.codes) - {column.unseen_code} == set(sign.codes)
        return (condition & sign).edges == condition.edges != ()

    def _holds(self, segment: Segment) -> float:
        record = self.findings.counted(segment.group)
        return record.cases * record.level(self.findings.focus) if record else 0.0

    @property
    def signs(self) -> list[int]:
        """The columns that mark out the segments to put first, by how much of the outcome."""
        weights = Counter[int]()
        for segment in self.priority.segments if self.priority else ():
            for condition in segment.group.conditions:
                weights[condition.column] += round(self._holds(segment))
        return [column for column, _ in weights.most_common()]
