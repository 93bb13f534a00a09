"""The cases for a headline to name: a few conditions that hold much of the outcome, and held."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan, sqrt

from explainer.findings.groups import SMALL_GROUP
from explainer.findings.segments import Leaves, Segment, common_branch, description
from explainer.findings.summary import Findings
from explainer.model.conditions import Condition
from explainer.model.tallies import Z_95, Outcomes

MOST_CONDITIONS = 2
LEADING_SHARE = 0.2  # of the outcome: cases with less of it are only an extreme
LEADING_SIZE = 0.1  # of the cases, for a number
KEPT_IN_TEST = 0.6  # of the gap
SEGMENT_BONUS, ALL_BONUS, NEARLY_AS_GOOD = 1.6, 2.0, 0.45


@dataclass(frozen=True)
class Gap:
    """Some cases against the rest, in one sample."""

    cases: int
    all_cases: int
    level: float
    rest: float
    spread: float  # of one row's outcome

    @property
    def size(self) -> float:
        return self.level - self.rest

    @property
    def clearness(self) -> float:
        """In standard errors."""
        error = self.spread * sqrt(1 / self.cases + 1 / (self.all_cases - self.cases))
        return self.size / error if error else 0.0

    @property
    def ratio(self) -> float:
        return self.level / max(self.rest, 1e-12)


@dataclass(frozen=True)
class Spotlight:
    conditions: tuple[Condition, ...]
    letters: tuple[str, ...]  # the segments that lie wholly among these cases
    has_others: bool  # part of another segment does too
    shown: Gap
    tested: Gap | None


def spotlights(findings: Findings, high: Sequence[Segment]) -> list[Spotlight]:
    """The best first. Whole segments count for more, since page one's table has them."""
    every_high = tuple(segment.letter for segment in high)
    found = [
        spotlight
        for conditions, leaves in _candidates(findings, high)
        if 0 < len(conditions) <= MOST_CONDITIONS
        and (spotlight := _spotlight(findings, conditions, leaves))
        # Beside the table, two conditions that cut through a segment look like a miscount.
        and (len(conditions) == 1 or not spotlight.has_others)
        and (spotlight.letters == every_high or _is_large(spotlight.shown, findings.focus))
    ]

    def worth(each: Spotlight) -> float:
        bonus = ALL_BONUS if each.letters == every_high else SEGMENT_BONUS
        return each.shown.clearness * (1.0 if each.has_others else bonus)

    best = max(map(worth, found), default=0.0)
    return sorted((each for each in found if worth(each) >= NEARLY_AS_GOOD * best), key=worth)[::-1]


def _candidates(
    findings: Findings, high: Sequence[Segment]
) -> Iterator[tuple[tuple[Condition, ...], Leaves]]:
    """Each holds the first of the high segments, so that page one tells one story."""
    tree = findings.outline.tree
    for end in range(1, len(high) + 1):
        leaves = tuple(leaf for segment in high[:end] for leaf in segment.leaves)
        yield description(tree, leaves) or (), leaves
    for node in tree.lineage(common_branch(tree, high[0].leaves)) if high else ():
        yield tree.path(node), tree.leaves_under(node)


def _spotlight(
    findings: Findings, conditions: tuple[Condition, ...], leaves: Leaves
) -> Spotlight | None:
    everyone, groups = findings.branches[0], [findings.branches[leaf] for leaf in leaves]
    shown = _gap(findings, list(map(findings.counted, groups)), findings.counted(everyone))
    if shown is None or shown.size <= 0:
        return None
    tested = None
    if findings.past and findings.on_new and findings.on_new.is_conclusive:
        tested = _gap(findings, [group.new for group in groups], everyone.new)
        if tested is None or tested.clearness < Z_95 or tested.size < KEPT_IN_TEST * shown.size:
            return None
    whole = [each for each in findings.segments if set(each.leaves) <= set(leaves)]
    has_others = sum(len(each.leaves) for each in whole) < len(leaves)
    return Spotlight(conditions, tuple(each.letter for each in whole), has_others, shown, tested)


def _is_large(gap: Gap, focus: int | None) -> bool:
    if gap.cases < min(SMALL_GROUP, LEADING_SHARE * gap.all_cases):
        return False
    if focus is None:
        return gap.cases >= LEADING_SIZE * gap.all_cases
    hits, others = gap.level * gap.cases, gap.rest * (gap.all_cases - gap.cases)
    return hits >= LEADING_SHARE * (hits + others)


def _gap(
    findings: Findings, records: Sequence[Outcomes | None], overall: Outcomes | None
) -> Gap | None:
    """None where either side has too few rows for a page to give its figure."""
    focus, parts = findings.focus, [record for record in records if record]
    cases = sum(part.cases for part in parts)
    if overall is None or min(cases, overall.cases - cases) < findings.fewest_shown:
        return None
    total, usual = sum(part.cases * part.level(focus) for part in parts), overall.level(focus)
    if focus is None:
        left, spread = overall.cases * usual - total, overall.deviation
    else:  # from the counts, so that none of the rest is exactly 0%
        left = overall.counts[focus] - sum(part.counts[focus] for part in parts)
        spread = sqrt(usual * (1 - usual))
    if isnan(total + left + spread):
        return None
    return Gap(cases, overall.cases, total / cases, left / (overall.cases - cases), spread)
