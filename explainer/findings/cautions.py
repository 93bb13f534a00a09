"""Reasons for doubt, each raised only when it applies, and the verdict that they come to."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Literal

from explainer.findings.groups import SMALL_GROUP
from explainer.findings.performance import Detection, Performance
from explainer.findings.shifts import drift, failing_groups
from explainer.findings.summary import Findings
from explainer.model.match_record import Doubt, DoubtKind
from explainer.model.tallies import Z_95

STABLE_FIRST_QUESTION = 0.6
TELLING_IMPORTANCE = 0.05
NEARLY_ALL_THE_WORK, NEARLY_PERFECT = 0.85, 0.15  # of the importance; of a guess's error
ROWS_TO_A_MEMORISED_GROUP = 50
BEYOND_LUCK, PERHAPS_LUCK = 0.025, 0.1
SLIGHT_ODDS, STRONG_ODDS = 1.3, 2.0
SLIGHT_LEAD, STRONG_LEAD = 0.03, 0.1  # of a guess's error
FEWEST_CAUGHT = 0.15
CLEAR_LIFT = 0.2
MAIN_CLASS = 0.1  # of the cases

CautionKind = Literal[
    "leak",
    "no_better_than_guessing",
    "weak",
    "overfit",
    "drift",
    "identifier",
    "stand_in",
    "not_tested",
    "never_predicts",
    "seldom_finds",
    "fails_on_new_cases",
    "small_groups",
    "unstable",
    "weighted",
]
Verdict = Literal["reliable", "use_with_care", "ranks_only", "unreliable", "untested"]
Skill = Literal["none", "unproven", "weak", "clear"]


@dataclass(frozen=True)
class Caution:
    kind: CautionKind | DoubtKind
    is_serious: bool  # it belongs on the first page, and bears on the verdict
    items: tuple[int, ...] = ()  # the columns, classes or outline nodes concerned
    doubt: Doubt | None = None


def cautions(findings: Findings) -> tuple[Caution, ...]:
    """The gravest first."""
    found = [*_about_columns(findings), *_about_scores(findings)]
    found += [Caution(doubt.kind, True, doubt=doubt) for doubt in findings.evidence.doubts]
    if not findings.is_placeholder:
        found += _about_groups(findings)
    found += about_origin(findings)
    return tuple(sorted(found, key=lambda each: (each.kind != "broken_feed", not each.is_serious)))


def verdict(findings: Findings, found: tuple[Caution, ...]) -> Verdict:
    serious, best = {caution.kind for caution in found if caution.is_serious}, findings.performance
    if best and "no_better_than_guessing" in serious and skill(best, findings.focus) == "none":
        return "unreliable"
    if serious & {"not_tested", "test_unverified"}:
        return "untested"
    if serious - {"weak", "never_predicts"}:
        return "use_with_care"
    if serious:
        return "ranks_only" if best and best.ranks_well(findings.focus) else "use_with_care"
    return "reliable"


def skill(best: Performance, focus: int | None) -> Skill:
    """How much better than a guess its verdicts or numbers are. Only a test needs a margin."""
    if focus is not None and len(best.tree.schema.classes) == 2:
        return _skill_at_flagging(best, focus)
    if best.lead <= SLIGHT_LEAD * best.baseline_error:
        return "none"
    if best.is_new and best.lead <= best.answers.margin:
        return "unproven" if best.lead > 0.65 * best.answers.margin else "none"
    return "clear" if best.lead > STRONG_LEAD * best.baseline_error else "weak"


def _skill_at_flagging(best: Performance, focus: int) -> Skill:
    found = best.detection(focus)
    if not found.caught or found.flagged == found.cases or found.odds_ratio < SLIGHT_ODDS:
        return "none"
    if best.is_new and found.by_luck > BEYOND_LUCK:
        return "unproven" if found.by_luck < PERHAPS_LUCK else "none"
    could_catch = found.caught + Z_95 * sqrt(found.caught)
    is_clear = found.odds_ratio >= STRONG_ODDS and could_catch >= FEWEST_CAUGHT * found.actual
    return "clear" if is_clear and _lifts_the_rate(found) else "weak"


def _lifts_the_rate(found: Detection) -> bool:
    """Flagging nearly everyone can have good odds, and still be barely better than random."""
    usual, flagged = found.actual / found.cases, found.rate_flagged
    return flagged >= (1 + CLEAR_LIFT) * usual or 1 - flagged <= (1 - CLEAR_LIFT) * (1 - usual)


def small_groups(findings: Findings) -> tuple[int, float]:
    """How many groups rest on few cases, and the share of all cases that they hold."""
    if findings.sizes is None:
        return 0, 0.0
    small = findings.sizes[(findings.sizes > 0) & (findings.sizes < SMALL_GROUP)]
    return len(small), float(small.sum() / findings.sizes.sum())


def _about_scores(findings: Findings) -> Iterator[Caution]:
    new, past, best = findings.on_new, findings.on_familiar, findings.performance
    if new and not new.is_conclusive:
        yield Caution("not_tested", True)
        return
    if drift(findings):
        yield Caution("drift", True)
    if best and (level := skill(best, findings.focus)) != "clear":
        if level != "weak" and not best.ranks_well(findings.focus):
            yield Caution("no_better_than_guessing", True)
        elif findings.focus not in _never_predicted(findings):
            yield Caution("weak", True)
    if new and (classes := _seldom_found(findings, new)):
        yield Caution("seldom_finds", True, classes)
    if new is None:
        yield Caution("not_tested", True)
    elif past and can_memorise(findings) and _is_worse(new, past):
        # A forest is meant to fit its own rows closely, and nothing here is quoted from that fit.
        yield Caution("overfit", findings.subject is None)


def can_memorise(findings: Findings) -> bool:
    tree = findings.tree
    if findings.subject:
        return findings.subject.kind != "linear"
    return bool(tree.sizes[0] < ROWS_TO_A_MEMORISED_GROUP * len(tree.leaves))


def _seldom_found(findings: Findings, test: Performance) -> tuple[int, ...]:
    """Among several classes, the common ones that a good overall score hides."""
    if not findings.has_many_verdicts:
        return ()
    found = {c: test.detection(c) for c in range(len(findings.schema.classes))}
    return tuple(
        position
        for position, each in found.items()
        if each.actual >= max(MAIN_CLASS * each.cases, SMALL_GROUP)
        and each.caught + Z_95 * sqrt(each.caught) < FEWEST_CAUGHT * each.actual
    )


def _is_worse(new: Performance, past: Performance) -> bool:
    gap = new.error - past.error
    if past.tree.schema.is_regression:
        noise = Z_95 * new.error / sqrt(new.cases)  # absolute errors spread about as their mean
        return gap > max(noise, 0.35 * new.error)
    noise = Z_95 * sqrt(sum(p.error * (1 - p.error) / p.cases for p in (past, new)))
    # Where the outcome is rare, a small gap is still most of what there was to learn.
    return gap > max(noise, min(0.05, new.baseline_error / 3), new.error / 3)


def _about_columns(findings: Findings) -> Iterator[Caution]:
    evidence = findings.evidence
    if leaks := likely_leaks(findings):
        yield Caution("leak", True, leaks)
    if columns := evidence.identifiers:
        weight = findings.importance[list(columns)].sum()
        yield Caution("identifier", bool(weight >= TELLING_IMPORTANCE), columns)
    kept = evidence.first_question_kept
    if kept is not None and kept < STABLE_FIRST_QUESTION:
        yield Caution("unstable", False)


def likely_leaks(findings: Findings) -> tuple[int, ...]:
    suspects = findings.evidence.leaks or _doing_all_the_work(findings)
    return tuple(c for c in suspects if findings.schema.names[c] not in findings.known_beforehand)


def _doing_all_the_work(findings: Findings) -> tuple[int, ...]:
    """The one column, among several, from which a tree tells two classes nearly perfectly."""
    tree, best = findings.tree, findings.performance
    if best is None or len(tree.schema.classes) != 2 or len(tree.schema.columns) < 3:
        return ()
    column, own = int(tree.importance.argmax()), best.of_tree
    is_nearly_perfect = own.baseline_error >= SMALL_GROUP and (
        own.error <= NEARLY_PERFECT * own.baseline_error
    )
    does_the_work = tree.importance[column] >= NEARLY_ALL_THE_WORK
    return (column,) if is_nearly_perfect and does_the_work else ()


def _never_predicted(findings: Findings) -> tuple[int, ...]:
    tree, classes = findings.tree, range(len(findings.schema.classes))
    if findings.subject is None:
        verdicts = set(tree.predictions[tree.leaves].tolist())
        return tuple(c for c in classes if c not in verdicts)
    return ()  # rows can't show what another kind of model would never say


def _about_groups(findings: Findings) -> Iterator[Caution]:
    if never := _never_predicted(findings):
        yield Caution("never_predicts", findings.focus in never, never)
    if findings.overall and not drift(findings) and (failing := failing_groups(findings)):
        affected = sum(findings.branches[node].cases or 0 for node in failing)
        is_serious = findings.subject is None and affected > findings.overall.cases / 4
        yield Caution("fails_on_new_cases", is_serious, failing)
    count, share = small_groups(findings)
    if count:
        yield Caution("small_groups", share > 0.5 and findings.subject is None)


def about_origin(findings: Findings) -> Iterator[Caution]:
    origin, subject = findings.tree.origin, findings.subject
    if origin.stands_in_for and not findings.is_placeholder:
        yield Caution("stand_in", False)
    if origin.weighted or origin.resampled or (subject and subject.weighted):
        yield Caution("weighted", False)
