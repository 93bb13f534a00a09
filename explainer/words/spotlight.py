"""The cases that the headline, the table's subtotal and the advice are all about."""

from functools import cached_property
from itertools import filterfalse

from explainer.findings.segments import Segment
from explainer.findings.spotlight import Spotlight, shared_conditions, spotlight, spotlights
from explainer.model.conditions import Condition
from explainer.words.part import Part
from explainer.words.who import who

LONGEST_SHARED = 60  # letters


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
    def kinds(self) -> str:
        """Where they have no exact name: how many kinds they are, and what all of them share."""
        assert self.found
        shared: list[Condition] = []
        common, phrasing = "", self.phrasing
        for condition in filterfalse(
            phrasing.goes_without_saying, shared_conditions(self.found.segments)
        ):
            if 0 < len(longer := who(phrasing, [*shared, condition])) <= LONGEST_SHARED:
                shared, common = [*shared, condition], longer
        n = len(self.found.segments)
        key = "who.kinds_sharing" if common else "who.kinds"
        return self.say(key, n=n, number=self.wording.spelled(n), who=common)
