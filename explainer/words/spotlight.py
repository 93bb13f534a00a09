"""The cases that the headline, the table's subtotal and the advice are all about."""

from functools import cached_property

from explainer.findings.segments import Segment
from explainer.findings.spotlight import Spotlight, spotlight, spotlights
from explainer.words.part import Part
from explainer.words.who import who


class SpotlightPart(Part):
    @cached_property
    def found(self) -> Spotlight | None:
        findings = self.findings
        if self.priority:
            return spotlight(findings, self.priority.segments, findings.focus)
        if self.has_failed or findings.focus is not None:
            return None
        return next((s for s in spotlights(findings) if who(self.phrasing, s.conditions)), None)

    @cached_property
    def whom(self) -> str:
        """Just those cases in words; empty where no short name is exact."""
        return who(self.phrasing, self.found.conditions) if self.found else ""

    @property
    def chief(self) -> str:
        """Of several segments, the one that holds the most of the outcome, in words."""
        assert self.found
        findings, subject = self.findings, self.found.subject

        def part(segment: Segment) -> float:
            record = findings.counted(segment.group)
            return record.cases * record.level(subject) if record else 0.0

        largest = max(self.found.segments, key=part)
        return "" if largest.apart_from else who(self.phrasing, largest.group.conditions)

    @property
    def signs(self) -> list[int]:
        """The columns that mark out the segments to put first, the most important first."""
        segments = self.priority.segments if self.priority else ()
        asked = {c.column for segment in segments for c in segment.group.conditions}
        return [column for column in self.findings.ranked_columns if column in asked]
