"""How the model stands, which sets what every part of a report may say."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

from explainer.findings.cautions import Caution, Verdict, cautions, skill, verdict
from explainer.findings.performance import Detection
from explainer.findings.summary import Findings
from explainer.words.conditions import Phrasing
from explainer.words.wording import Wording

VISIBLE_LEAD = 0.05
FAR_CLOSER = 0.6  # of the model's error


Value = TypeVar("Value")
Owner = TypeVar("Owner", bound="Judgement")


def shared(work_out: Callable[[Owner], Value]) -> cached_property[Value]:
    """A property that is worked out once for all the parts of a report."""

    def remembered(part: Owner) -> Value:
        known, key = part.wording.worked_out, (part.findings, work_out)
        if key not in known:
            known[key] = work_out(part)
        return cast(Value, known[key])

    return cached_property(remembered)


@dataclass(frozen=True)
class Judgement:
    findings: Findings
    wording: Wording

    def say(self, key: str, **values: object) -> str:
        return self.wording.say(key, **values)

    @cached_property
    def phrasing(self) -> Phrasing:
        return Phrasing(self.wording, on_page=True)

    @cached_property
    def phrasing_of_rows(self) -> Phrasing:
        """For figures counted on the rows, which need no word of blanks that none of them has."""
        evidence = self.findings.evidence
        wording = self.wording.about(evidence.as_met or self.wording.schema)
        return Phrasing(wording, on_page=True, rounder_edges=evidence.rounder_edges)

    @shared
    def cautions(self) -> tuple[Caution, ...]:
        return cautions(self.findings)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.findings, self.cautions)

    def caution(self, kind: str) -> Caution | None:
        return next((each for each in self.cautions if each.kind == kind), None)

    def is_judged_despite(self, *kinds: str) -> bool:
        """Whether there is a test to go by, and no warning that takes its meaning away."""
        serious = {each.kind for each in self.cautions if each.is_serious}
        return bool(self.findings.on_new) and serious <= {"weak", "never_predicts", *kinds}

    @property
    def has_failed(self) -> bool:
        """It is no better than a guess, or its test is too small to show that it is."""
        return self.caution("no_better_than_guessing") is not None

    @property
    def has_memorised(self) -> bool:
        return any(each.kind == "overfit" and each.is_serious for each in self.cautions)

    @property
    def is_a_mere_guess(self) -> bool:
        """It failed, and shows no lead that a reader would take for one."""
        best, focus = self.findings.performance, self.findings.focus
        if self.verdict != "unreliable" or best is None:
            return False
        is_either_or = focus is not None and len(self.findings.schema.classes) == 2
        if is_either_or and self.flags_at_random(best.detection(focus or 0)):
            return True
        return best.lead <= VISIBLE_LEAD * best.baseline_error

    @property
    def is_worse_than_a_guess(self) -> bool:
        test = self.findings.on_new if self.findings.focus is None else None
        return self.is_a_mere_guess and test is not None and test.lead < -test.answers.margin

    def flags_at_random(self, found: Detection) -> bool:
        return (
            self.has_two_rates(found) and found.rate_flagged < found.rate_of_rest + VISIBLE_LEAD / 2
        )

    @property
    def barely_tells_classes(self) -> bool:
        """Among many outcomes, its lead over a guess is real but too small to be of use."""
        test = self.findings.on_new
        is_judged = self.findings.has_many_verdicts and test and test.is_conclusive
        return bool(is_judged and test and skill(test, None) == "weak")

    @property
    def equation_is_far_closer(self) -> bool:
        findings, contest = self.findings, self.findings.contest
        if contest is None or not findings.schema.is_regression or findings.is_equation:
            return False
        is_clear = contest.tree - contest.other > contest.margin
        is_judged = findings.on_new is not None and not self.has_failed
        return is_judged and is_clear and contest.other < FAR_CLOSER * contest.tree

    def has_two_rates(self, found: Detection) -> bool:
        """Whether those flagged and the rest are each enough for a page to give their rate."""
        return min(found.flagged, found.cases - found.flagged) >= self.findings.fewest_shown
