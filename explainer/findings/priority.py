"""Which segments to put first, chosen on the past rows, less any that the test rules out."""

from collections.abc import Sequence
from dataclasses import dataclass

from explainer.config import Costs
from explainer.findings.performance import Detection
from explainer.findings.segments import Segment
from explainer.findings.summary import Findings
from explainer.model.tallies import Outcomes

STRIKING, RAISED = 1.5, 1.2  # times the overall rate
ENOUGH_OF_THE_OUTCOME = 0.4
FEWEST_TO_RULE_OUT = 10
BY_LUCK = 0.05
NEARLY_ALL = 0.85
KEPT_IN_TEST = 0.75  # of a segment's lead over all cases


@dataclass(frozen=True)
class Priority:
    segments: tuple[Segment, ...]
    shown: Detection  # on the rows that page one counts
    tested: Detection | None

    @property
    def held(self) -> bool:
        """Their rate is clearly above that of the rest on the test too, where there is one."""
        return self.tested is None or self.tested.by_luck < BY_LUCK

    @property
    def is_weaker_in_test(self) -> bool:
        shown, tested = self.shown, self.tested or self.shown
        gap, tested_gap = (each.rate_flagged - each.rate_of_rest for each in (shown, tested))
        return tested_gap < NEARLY_ALL * gap

    @property
    def ratios(self) -> list[float]:
        """Their rate over that of the rest, in each sample."""
        samples = filter(None, (self.shown, self.tested))
        return [each.rate_flagged / max(each.rate_of_rest, 1e-12) for each in samples]


def priority(findings: Findings, costs: Costs | None) -> Priority | None:
    focus, segments, everyone = findings.focus, findings.segments, findings.branches[0]
    counted = findings.counted(everyone)
    if focus is None or counted is None or len(segments) < 2 or not counted.counts[focus]:
        return None
    records = [findings.counted(segment.group) for segment in segments]
    rates = [record.level(focus) if record else 0.0 for record in records]
    count = sum(_pays(rate, costs) for rate in rates) if costs else 0
    if not 0 < count < len(segments):
        count = _standing_out(records, counted, focus)
    first, tested = segments[:count], None
    if everyone.new and findings.on_new and findings.on_new.is_conclusive:
        usual = everyone.new.level(focus)
        first = tuple(each for each in first if not _fell_back(each, usual, focus)) or first
        tested = _detection([segment.group.new for segment in first], everyone.new, focus)
    shown = _detection([findings.counted(segment.group) for segment in first], counted, focus)
    return Priority(first, shown, tested)


def weakened(first: Priority, findings: Findings) -> list[Segment]:
    """Those of its segments that lost much of their lead in the test."""
    everyone, focus, found = findings.branches[0], findings.focus, []
    for segment in first.segments:
        past = findings.shown_level(segment.group.past, focus)
        new = findings.shown_level(segment.group.new, focus)
        if everyone.past and past is not None and new is not None:
            usual = everyone.past.level(focus)
            if new - usual < KEPT_IN_TEST * (past - usual):
                found.append(segment)
    return found


def _fell_back(segment: Segment, usual: float, focus: int) -> bool:
    """In the test, its rate was no higher than that of all cases."""
    new = segment.group.new
    return new is not None and new.cases >= FEWEST_TO_RULE_OUT and new.level(focus) <= usual


def _pays(rate: float, costs: Costs) -> bool:
    return rate * (costs.missed - costs.caught) > (1 - rate) * costs.false_alarm


def _standing_out(records: Sequence[Outcomes | None], overall: Outcomes, focus: int) -> int:
    usual, count = overall.level(focus), 1
    for record in records[1:-1]:
        is_enough = _detection(records[:count], overall, focus).caught >= (
            ENOUGH_OF_THE_OUTCOME * overall.counts[focus]
        )
        bar = min(usual * (STRIKING if is_enough else RAISED), (1 + usual) / 2)
        if record is None or record.level(focus) < bar:
            break
        count += 1
    return count


def _detection(records: Sequence[Outcomes | None], overall: Outcomes, focus: int) -> Detection:
    flagged = sum(record.cases for record in records if record)
    caught = sum(record.counts[focus] for record in records if record)
    return Detection.of(flagged, caught, overall.cases, overall.counts[focus])
