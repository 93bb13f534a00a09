"""A later period against an earlier one. A change must be beyond chance, and large enough."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import hypot, inf
from typing import Literal

import numpy as np

from explainer.findings.cautions import can_memorise
from explainer.findings.performance import FEWEST_TO_JUDGE, Detection
from explainer.findings.rate_change import RateChange, ThenAndNow, rate_change, step_between
from explainer.findings.segments import Segment
from explainer.findings.shifts import decisive_gap
from explainer.findings.summary import Findings
from explainer.measure.column_moves import standard_gap
from explainer.model.baseline import Baseline, Period, Results
from explainer.model.column_changes import ColumnMove, FeedFault, Influence
from explainer.model.evidence import Tally
from explainer.model.schema import Ints
from explainer.model.tallies import Outcomes, record, tally

CheckVerdict = Literal["holds", "changed", "broken"]
CLEAR = 3.3  # standard errors: about one honest comparison in a thousand
OPTIMISM = 2.5  # standard errors by which a tree's own rows may flatter a segment that it chose
TELLING = 0.1  # of those flagged, or of a standard deviation
STRONG = 0.25  # of a standard deviation
MANY_UNANSWERED = 0.02
ROWS_TO_A_SETTLED_PART = 200  # for each group or column, so that training scores are near the truth
MUCH_WORSE = 0.15  # of the skill that it had


@dataclass(frozen=True)
class SegmentChange:
    segment: Segment
    share: ThenAndNow
    level: ThenAndNow | None  # its real rate or average
    has_moved: bool
    behaves_otherwise: bool


def stored_baseline(findings: Findings) -> Baseline:
    """From the counts that the model's file holds, if it holds any."""
    tree, sizes = findings.exact, findings.sizes
    if sizes is None:
        return Baseline(Period(0, None, None, None))
    answers, classes = np.repeat(tree.predictions[tree.leaves], sizes), len(tree.schema.classes)
    said = record(
        tally(np.zeros(len(answers), np.intp), answers, 1, classes), slice(1), not classes
    )
    return Baseline(Period(len(answers), sizes, findings.past, said))


@dataclass(frozen=True, eq=False)
class Checkup:
    findings: Findings
    baseline: Baseline
    now: Period
    source: str | None
    found_faults: tuple[FeedFault, ...]
    found_moves: Mapping[int, ColumnMove]
    influences: Mapping[int, Influence]  # none where there were only stored counts

    @property
    def then(self) -> Period:
        return self.baseline.period

    @property
    def verdict(self) -> CheckVerdict:
        if self.faults:
            return "broken"
        segments = any(each.has_moved or each.behaves_otherwise for each in self.segments)
        outcomes = self.behaviour_changed or self.mix_moved_the_rate or self.does_worse
        answers = self.answers_changed or self.leaves_many_unanswered
        return "changed" if self.moved_columns or segments or outcomes or answers else "holds"

    @cached_property
    def subject(self) -> int | None:
        """The focus or, among many classes, the one whose share has changed most."""
        if not self.findings.has_many_verdicts:
            return self.findings.focus
        outcomes = [self._record(each.outcomes, slice(None)) for each in (self.then, self.now)]
        pair = outcomes if all(outcomes) else [self.then.said, self.now.said]
        shares = [np.array(each.counts) / each.cases for each in pair if each]
        gaps = np.abs(shares[0] - shares[1]) if len(shares) == 2 else sum(shares, np.zeros(1))
        named = set(range(len(gaps))) - self.findings.rare_classes
        return max(named, key=lambda position: gaps[position], default=0)

    def _record(self, cells: Tally | None, which: Ints | slice) -> Outcomes | None:
        return record(cells, which, self.findings.schema.is_regression) if cells else None

    @cached_property
    def faults(self) -> list[FeedFault]:
        return sorted(self.found_faults, key=lambda each: self._weight(each.column), reverse=True)

    @cached_property
    def ranked_moves(self) -> list[int]:
        """The columns that have moved and are not broken, by their effect on the verdicts."""
        if self.now.cases < self.findings.fewest_shown:
            return []
        broken = {fault.column for fault in self.faults}
        columns = (index for index in self.found_moves if index not in broken)
        return sorted(columns, key=self._weight, reverse=True)

    @cached_property
    def moved_columns(self) -> list[int]:
        """Those that matter. If the segments have shifted, the first of them is the cause."""
        if telling := [index for index in self.ranked_moves if self._matters(index)]:
            return telling
        has_shifted = self.answers_changed or any(each.has_moved for each in self.segments)
        return [index for index in self.ranked_moves[:1] if has_shifted and self._weight(index)[1]]

    @property
    def has_a_strong_move(self) -> bool:
        weights = [self._weight(index)[1] for index in self.moved_columns]
        return bool(weights) and (max(weights) >= STRONG or self.mix_moved_the_rate)

    def _weight(self, column: int) -> tuple[float, ...]:
        importance = float(self.findings.importance[column])
        if (found := self.influences.get(column)) is None:
            move = self.found_moves.get(column)
            return 0.0, move.weight if move else 0.0, importance
        return found.verdicts if self.findings.schema.classes else 0.0, found.scores, importance

    def _matters(self, column: int) -> bool:
        verdicts, scores, _ = self._weight(column)
        flagged = self.said.before if self.said and self.subject is not None else 0.5
        return scores >= TELLING or verdicts > TELLING * max(min(flagged, 1 - flagged), 0.02)

    @property
    def _fair_then(self) -> Period | None:
        """A model that memorises treats its own rows otherwise than it treats any others."""
        if not can_memorise(self.findings):
            return self.then
        unseen = self.baseline.unseen
        return unseen if unseen and unseen.cases >= FEWEST_TO_JUDGE else None

    @property
    def said_is_of_test(self) -> bool:
        return self._fair_then is not None and self._fair_then is not self.then

    @property
    def said_is_flattered(self) -> bool:
        return self._fair_then is None and self.said is not None

    @cached_property
    def said(self) -> ThenAndNow | None:
        """The share flagged, or the average prediction."""
        now = self.now.said
        if now is None or now.cases < self.findings.fewest_shown:
            return None
        return step_between((self._fair_then or self.then).said, now, self.subject)

    @property
    def answers_changed(self) -> bool:
        then = self._fair_then and self._fair_then.said
        return bool(then and self.said and self._is_telling(self.said.gap, self.said.error, then))

    def _is_telling(self, gap: float, error: float, overall: Outcomes) -> bool:
        if self.subject is None:
            enough = TELLING * overall.deviation
        else:
            rate = overall.level(self.subject)
            enough = max(min(0.03, 2 * TELLING * min(rate, 1 - rate)), 0.002)
        return abs(gap) > CLEAR * error and abs(gap) >= enough

    @property
    def leaves_many_unanswered(self) -> bool:
        then, now = self.then, self.now
        before = then.no_answer / then.cases if then.cases else 0.0
        gap = standard_gap(then.no_answer, then.cases or now.cases, now.no_answer, now.cases)
        return gap > CLEAR and now.no_answer / now.cases - before >= MANY_UNANSWERED

    @cached_property
    def segments(self) -> list[SegmentChange]:
        sizes, fewest = (self.then.sizes, self.now.sizes), self.findings.fewest_shown
        if any(each is None or each.sum() < fewest for each in sizes):
            return []
        if len(self.findings.tree) == 1:
            return []
        return list(map(self._segment_change, self.findings.segments))

    def _segment_change(self, segment: Segment) -> SegmentChange:
        members = np.concatenate([self.findings.outline.members[leaf] for leaf in segment.leaves])
        shares = [
            Outcomes(int(sizes.sum()), (int(sizes[members].sum()),))
            for sizes in (self.then.sizes, self.now.sizes)
            if sizes is not None
        ]
        share = step_between(shares[0], shares[1], 0)
        assert share is not None
        enough = min(0.05, max(share.before / 2, 0.02))
        has_moved = abs(share.gap) > CLEAR * share.error and abs(share.gap) >= enough
        before, after = (self._record(p.outcomes, members) for p in (self.then, self.now))
        level = None
        if before and after and min(before.cases, after.cases) >= self.findings.fewest_shown:
            level = step_between(before, after, self.subject)
        return SegmentChange(segment, share, level, has_moved, self._is_off(level, share))

    def _is_off(self, level: ThenAndNow | None, share: ThenAndNow) -> bool:
        overall = self._record(self.then.outcomes, slice(None))
        if level is None or overall is None or min(share.before, share.after) < 0.02:
            return False
        luck = CLEAR * level.error + OPTIMISM * level.error_before
        return abs(level.gap) > max(luck, decisive_gap(overall, self.subject) / 2)

    @cached_property
    def rate(self) -> RateChange | None:
        """Over the groups that the report shows."""
        outline = self.findings.outline
        cells = [outline.members[leaf] for leaf in outline.tree.leaves.tolist()]
        then, now = ([self._record(p.outcomes, c) for c in cells] for p in (self.then, self.now))
        found = rate_change(then, now, self.subject)
        return found if found and found.cases >= self.findings.fewest_shown else None

    def _moves_the_rate(self, gap: float, error: float) -> bool:
        overall = self._record(self.then.outcomes, slice(None))
        return overall is not None and self._is_telling(gap, error, overall)

    @property
    def behaviour_changed(self) -> bool:
        rate = self.rate
        return rate is not None and self._moves_the_rate(rate.behaviour, rate.behaviour_error)

    @property
    def mix_moved_the_rate(self) -> bool:
        return self.rate is not None and self._moves_the_rate(self.rate.mix, self.rate.mix_error)

    @cached_property
    def lean(self) -> ThenAndNow | None:
        """From what happened now to what the model expected."""
        results, at = self.now.results, self.subject or 0
        if results is None or results.cases < FEWEST_TO_JUDGE:
            return None
        parts = results.real[at], results.expected[at], results.standard_errors[at]
        return ThenAndNow(*map(float, parts))

    @property
    def leans(self) -> bool:
        lean, overall = self.lean, self._record(self.now.outcomes, slice(None))
        return bool(lean and overall and self._is_telling(lean.gap, lean.error, overall))

    @cached_property
    def fair_results(self) -> Results | None:
        """How well it did then, where that was measured fairly."""
        findings, unseen = self.findings, self.baseline.unseen
        if unseen and unseen.results and unseen.results.cases >= FEWEST_TO_JUDGE:
            return unseen.results
        parts = len(findings.schema.columns) if findings.subject else len(findings.tree.leaves)
        is_settled = self.then.cases >= ROWS_TO_A_SETTLED_PART * parts
        return self.then.results if is_settled and not can_memorise(findings) else None

    def detection(self, results: Results) -> Detection:
        cells, subject = results.by_verdict, self.subject
        assert cells is not None and subject is not None
        hits = cells.totals[:, subject]
        return Detection.of(
            int(cells.cases[subject]), int(hits[subject]), results.cases, int(hits.sum())
        )

    @cached_property
    def skill(self) -> ThenAndNow | None:
        """The share caught less the share falsely flagged, or else the error, negated."""
        then, now = self.fair_results, self.now.results
        if then is None or now is None or now.cases < FEWEST_TO_JUDGE:
            return None
        (before, first), (after, second) = map(self._skill_in, (then, now))
        return ThenAndNow(before, after, hypot(first, second))

    def _skill_in(self, results: Results) -> tuple[float, float]:
        if self.findings.focus is None:
            return -results.error, results.error_spread / results.cases**0.5
        found = self.detection(results)
        others = found.cases - found.actual
        if min(found.actual, others) < FEWEST_TO_JUDGE:
            return 0.0, inf
        caught, false = found.caught / found.actual, found.false_alarms / others
        variance = (caught * (1 - caught) + 0.01) / found.actual + false * (1 - false) / others
        return caught - false, variance**0.5

    @property
    def does_worse(self) -> bool:
        skill = self.skill
        if skill is None:
            return False
        slight = 0.0 if self.findings.schema.is_regression else 0.03
        return -skill.gap > max(CLEAR * skill.error, MUCH_WORSE * abs(skill.before), slight)
