"""Which segments to put first, chosen on the past rows, less any that the test rules out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from explainer.config import Costs
from explainer.findings.groups import FEWEST_TO_RULE_OUT, RAISED, SMALL_GROUP, fell_back
from explainer.findings.performance import Detection
from explainer.findings.segments import Segment, naming_conditions
from explainer.findings.summary import Findings
from explainer.model.tallies import Z_95, Outcomes

STRIKING = 1.5  # times the overall rate
ENOUGH_OF_THE_OUTCOME, LEADING_SHARE = 0.4, 0.25
SLIGHT = 1.3  # times the rest's rate, of the outcome or of its absence
GOOD_PART, SLIVER = 1 / 3, 0.1  # of the outcome
CONCENTRATED = 1.5  # their share of the outcome, over their share of the cases
ABOUT_AVERAGE = 0.15  # above the overall rate, as a share of it
NOTABLE_FALL = 0.1  # of a rate
BY_LUCK = 0.05
FAR_PLAINER = 1.2  # times the correlation with the outcome
NEARLY_ALL, MOST = 0.8, 0.7  # of a gap
KEPT_IN_TEST, PART_OF_THE_LEAD = 0.75, 0.33  # of a segment's lead over all cases


@dataclass(frozen=True)
class Priority:
    segments: tuple[Segment, ...]
    shown: Detection  # on the rows that page one counts
    tested: Detection | None
    ruled_out: tuple[Segment, ...]  # as high in the past, but not in the test
    is_by_cost: bool
    is_beyond_the_test: bool = False  # too few of its cases fell in them to give any figure

    @property
    def held(self) -> bool:
        """Their rate is clearly above that of the rest: on the test, where there is one."""
        return (self.tested or self.shown).by_luck < BY_LUCK

    @property
    def is_weaker_in_test(self) -> bool:
        shown, tested = self.shown, self.tested or self.shown
        gap, tested_gap = (each.rate_flagged - each.rate_of_rest for each in (shown, tested))
        return has_narrowed(gap, tested_gap, shown.rate_flagged, tested.flagged)

    @property
    def is_slight(self) -> bool:
        """Too near the rest's rate, in some sample, to repay aiming at them."""
        samples = filter(None, (self.shown, self.tested))
        return any(
            each.rate_flagged < SLIGHT * each.rate_of_rest
            and 1 - each.rate_of_rest < SLIGHT * (1 - each.rate_flagged)
            for each in samples
        )

    @property
    def is_concentrated(self) -> bool:
        """In each sample, they hold a good part of the outcome in far fewer of the cases."""
        return all(
            each.caught >= GOOD_PART * each.actual
            and each.caught * each.cases >= CONCENTRATED * each.flagged * each.actual
            for each in filter(None, (self.shown, self.tested))
        )

    @property
    def is_spread_widely(self) -> bool:
        """The outcome is common, and they hold little more than their share of it."""
        return self.shown.actual >= GOOD_PART * self.shown.cases and not self.is_concentrated

    @property
    def is_a_sliver(self) -> bool:
        """However high their rate, they say next to nothing of the outcome as a whole."""
        return self.shown.caught < SLIVER * self.shown.actual

    @property
    def is_most_cases(self) -> bool:
        return 2 * self.shown.flagged > self.shown.cases

    def is_mostly_marked_by(self, column: int) -> bool:
        """Whether half of their cases are in segments that have a condition on it."""
        groups = [segment.group for segment in self.segments]
        marked = [g for g in groups if any(each.column == column for each in g.conditions)]
        return 2 * sum(g.cases or 0 for g in marked) >= sum(g.cases or 0 for g in groups)

    @property
    def is_thinly_tested(self) -> bool:
        return self.is_beyond_the_test or bool(self.tested and self.tested.flagged < SMALL_GROUP)

    @property
    def ratios(self) -> list[float]:
        """Their rate over that of the rest, in each sample."""
        samples = filter(None, (self.shown, self.tested))
        return [each.rate_flagged / max(each.rate_of_rest, 1e-12) for each in samples]


def has_narrowed(gap: float, tested_gap: float, rate: float, tested_cases: int) -> bool:
    """Of the gap between some cases' rate and that of the rest."""
    luck = sqrt(rate * (1 - rate) / max(tested_cases, 1))  # one standard error
    return tested_gap < min(NEARLY_ALL * gap, max(gap - Z_95 * luck, MOST * gap))


def priority(findings: Findings, costs: Costs | None) -> Priority | None:
    focus, segments, everyone = findings.focus, findings.segments, findings.branches[0]
    counted = findings.counted(everyone)
    if focus is None or counted is None or len(segments) < 2 or not counted.counts[focus]:
        return None
    if focus in findings.rare_classes:  # to say where those few are would single them out
        return None
    records = [findings.counted(segment.group) for segment in segments]
    rates = [record.level(focus) if record else 0.0 for record in records]
    count = sum(_pays(rate, costs) for rate in rates) if costs else 0
    is_by_cost = 0 < count < len(segments)
    first = candidates = segments[: count if is_by_cost else _standing_out(records, counted, focus)]
    test = everyone.new if findings.on_new and findings.on_new.is_conclusive else None
    if test and costs and is_by_cost:
        first = tuple(s for s in first if _still_pays(s, costs, focus)) or first
    elif test:
        high = (s for s in segments if is_above_all(s, findings))
        lasting = tuple(s for s in (*first, *high) if not fell_back(s.group, everyone, focus))
        first = tuple(s for s in first if s in lasting) or lasting[:1] or first
    ruled_out = tuple(each for each in candidates if each not in first)
    if not is_by_cost:
        wider = () if ruled_out else _under_one_condition(first, findings, counted, focus)
        first = wider or _with_a_name(first, findings, counted, focus)
        first = first if ruled_out else _to_the_main_break(first, findings, counted, focus)
    return priority_of(first, findings, ruled_out, is_by_cost)


def priority_of(
    first: tuple[Segment, ...],
    findings: Findings,
    ruled_out: tuple[Segment, ...] = (),
    is_by_cost: bool = False,
) -> Priority:
    focus, everyone = findings.focus, findings.branches[0]
    counted = findings.counted(everyone)
    assert counted and focus is not None
    test = everyone.new if findings.on_new and findings.on_new.is_conclusive else None
    shown = _detection([findings.counted(segment.group) for segment in first], counted, focus)
    tested = _detection([segment.group.new for segment in first], test, focus) if test else None
    if tested and tested.flagged < findings.fewest_shown:
        return Priority(first, shown, None, ruled_out, is_by_cost, is_beyond_the_test=True)
    return Priority(first, shown, tested, ruled_out, is_by_cost)


def _under_one_condition(
    first: tuple[Segment, ...], findings: Findings, overall: Outcomes, focus: int
) -> tuple[Segment, ...]:
    """With the next segment, if that is raised too and one condition then names them all."""
    tree, wider = findings.outline.tree, findings.segments[: len(first) + 1]
    counts = [len(naming_conditions(tree, each)) for each in (first, wider)]
    added, usual = findings.counted(wider[-1].group), overall.level(focus)
    if added is None or counts[0] == 1 or counts[1] != 1:
        return ()
    own = _detection([findings.counted(segment.group) for segment in first], overall, focus)
    is_raised = added.level(focus) - usual >= PART_OF_THE_LEAD * (own.rate_flagged - usual)
    return (
        wider if is_raised and not fell_back(wider[-1].group, findings.branches[0], focus) else ()
    )


def _with_a_name(
    first: tuple[Segment, ...], findings: Findings, overall: Outcomes, focus: int
) -> tuple[Segment, ...]:
    """Fewer of them, if those can be named in a sentence and little is lost."""
    records = [findings.counted(segment.group) for segment in first]
    whole = _detection(records, overall, focus)
    for end in range(len(first), 0, -1):
        found = _detection(records[:end], overall, focus)
        share = found.caught / found.actual
        is_sharper = share >= LEADING_SHARE and correlation(found) >= correlation(whole)
        is_enough = end == len(first) or share >= ENOUGH_OF_THE_OUTCOME or is_sharper
        left_out = _detection(records[end:], overall, focus)
        usual = overall.level(focus)
        is_alike = end < len(first) and left_out.rate_flagged - usual > MOST * (
            found.rate_flagged - usual
        )
        if is_enough and not is_alike and naming_conditions(findings.outline.tree, first[:end]):
            return first[:end]
    return first


def _to_the_main_break(
    first: tuple[Segment, ...], findings: Findings, overall: Outcomes, focus: int
) -> tuple[Segment, ...]:
    """More of them, if the rate drops far more plainly after those."""
    segments = findings.segments
    if any(fell_back(each.group, findings.branches[0], focus) for each in first):
        return first
    records = [findings.counted(segment.group) for segment in segments]
    strength = {
        end: correlation(_detection(records[:end], overall, focus))
        for end in range(len(first), len(segments))
        if end == len(first) or is_above_all(segments[end - 1], findings)
    }
    end = max(strength, key=strength.__getitem__)
    return segments[:end] if strength[end] >= FAR_PLAINER * strength[len(first)] else first


def is_above_all(segment: Segment, findings: Findings) -> bool:
    own, overall = findings.counted(segment.group), findings.counted(findings.branches[0])
    return bool(own and overall and own.level(findings.focus) > overall.level(findings.focus))


def clearly_raised(first: Priority, findings: Findings) -> tuple[Segment, ...]:
    """Less any at the end that are about average, and were taken in only to give them a name."""
    found = first.segments
    while len(found) > 1 and not first.is_by_cost and _is_about_average(found[-1], findings):
        found = found[:-1]
    return found


def _is_about_average(segment: Segment, findings: Findings) -> bool:
    """Or below it, in each sample."""
    everyone, focus = findings.branches[0], findings.focus
    for own, whole in ((segment.group.past, everyone.past), (segment.group.new, everyone.new)):
        if whole is not None:
            level, usual = findings.shown_level(own, focus), whole.level(focus)
            if level is None or level - usual >= ABOUT_AVERAGE * min(usual, 1 - usual):
                return False
    return True


def far_ahead(first: Priority, findings: Findings) -> Segment | None:
    """Of several, the first, if in each sample it stands well above the second."""
    if len(first.segments) < 2 or not first.segments[0].is_well_tested:
        return None
    top, second = (each.group for each in first.segments[:2])
    for cells in ((top.past, second.past), (top.new, second.new)):
        high, low = (findings.shown_level(cell, findings.focus) for cell in cells)
        if high is None or low is None or high < SLIGHT * low:
            return None
    return first.segments[0]


def correlation(found: Detection) -> float:
    """Between being flagged and having the outcome, but for a factor that the cases fix."""
    gap = found.rate_flagged - found.rate_of_rest
    return gap * sqrt(found.flagged * (found.cases - found.flagged))


def next_in_line(first: Priority, findings: Findings) -> Segment | None:
    """The segment after them, if in each sample it stands well above those that are left."""
    following = [each for each in findings.segments if each.letter > first.segments[-1].letter]
    if len(following) < 2 or first.is_by_cost or first.ruled_out or first.is_most_cases:
        return None
    own = following[0].group
    left = findings.together(tuple(leaf for each in following[1:] for leaf in each.leaves))
    everyone, focus = findings.branches[0], findings.focus
    for cell, rest, overall in (
        (own.past, left.past, everyone.past),
        (own.new, left.new, everyone.new),
    ):
        level = findings.shown_level(cell, focus)
        if overall is None:
            continue
        if (
            level is None
            or rest is None
            or level < max(NEARLY_ALL * overall.level(focus), 2 * rest.level(focus))
        ):
            return None
    return following[0]


def more_often_than_not(first: Priority, findings: Findings) -> bool:
    """The outcome is the usual one in each of them, and not among the rest, in both samples."""
    everyone, groups = findings.branches[0], [segment.group for segment in first.segments]
    cells = [each.past for each in groups if everyone.past] + [
        each.new for each in groups if everyone.new
    ]
    levels = (findings.shown_level(cell, findings.focus) or 0.0 for cell in cells)
    rests = (each.rate_of_rest for each in (first.shown, first.tested) if each)
    return all(level > 0.5 for level in levels) and max(rests) < 0.5


def weakened(first: Priority, findings: Findings) -> list[Segment]:
    """Those of its segments that lost much of their lead in the test, and not by luck."""
    overall, focus, found = findings.branches[0].past, findings.focus, []
    for segment in first.segments:
        past, new = segment.group.past, segment.group.new
        if overall and past and new and min(past.cases, new.cases) >= SMALL_GROUP:
            before, after, usual = (each.level(focus) for each in (past, new, overall))
            luck = Z_95 * sqrt(before * (1 - before) * (1 / past.cases + 1 / new.cases))
            is_notable = before - after > max(luck, NOTABLE_FALL * before)
            if after - usual < KEPT_IN_TEST * (before - usual) and is_notable:
                found.append(segment)
    return found


def _still_pays(segment: Segment, costs: Costs, focus: int) -> bool:
    new = segment.group.new
    return new is None or new.cases < FEWEST_TO_RULE_OUT or _pays(new.level(focus), costs)


def _pays(rate: float, costs: Costs) -> bool:
    return rate * (costs.missed - costs.caught) > (1 - rate) * costs.false_alarm


def _standing_out(records: Sequence[Outcomes | None], overall: Outcomes, focus: int) -> int:
    usual, count = overall.level(focus), 1
    for record in records[1:-1]:
        is_enough = _detection(records[:count], overall, focus).caught >= (
            ENOUGH_OF_THE_OUTCOME * overall.counts[focus]
        )
        # A common outcome cannot be many times as high, so there it goes by what is left.
        times, left = (STRIKING, 1 / 2) if is_enough else (RAISED, 1 / 8)
        bar = min(usual * times, usual + left * (1 - usual))
        so_far = _detection(records[:count], overall, focus).rate_flagged
        bar = min(bar, usual + NEARLY_ALL * (so_far - usual))  # one that is level with them
        if record is None or record.level(focus) < bar:
            break
        count += 1
    return count


def _detection(records: Sequence[Outcomes | None], overall: Outcomes, focus: int) -> Detection:
    flagged = sum(record.cases for record in records if record)
    caught = sum(record.counts[focus] for record in records if record)
    return Detection.of(flagged, caught, overall.cases, overall.counts[focus])
