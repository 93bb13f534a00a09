"""The cases for the headline to name, which a few conditions describe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan, sqrt

from explainer.findings.groups import SMALL_GROUP, Group
from explainer.findings.priority import MOST
from explainer.findings.segments import Segment, common_branch, naming_conditions
from explainer.findings.summary import Findings
from explainer.model.conditions import Condition
from explainer.model.tallies import Z_95, Outcomes

LEADING_SIZE = 0.07  # of the cases: fewer are only an extreme
KEPT_IN_TEST = 0.6  # of the gap
NEARLY_EVERYONE = 0.75
GOOD_PART = 0.2  # of the outcome
FAR_ABOVE = 1.4  # times the rate of the rest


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
    segments: tuple[Segment, ...]  # none, if these cases are not whole segments
    conditions: tuple[Condition, ...]  # that hold just these cases; none, if it takes too many
    subject: int | None  # the class whose rate is quoted
    shown: Gap
    tested: Gap | None

    @property
    def samples(self) -> list[Gap]:
        return [self.shown, self.tested] if self.tested else [self.shown]

    @property
    def held(self) -> bool:
        if self.tested is None:
            return True
        return self.tested.clearness >= Z_95 and self.tested.size >= KEPT_IN_TEST * self.shown.size

    @property
    def is_weaker_in_test(self) -> bool:
        return self.tested is not None and self.tested.size < MOST * self.shown.size

    @property
    def is_large(self) -> bool:
        everyone = self.shown.all_cases
        fewest = min(SMALL_GROUP, 2 * LEADING_SIZE * everyone)
        return self.shown.cases >= max(fewest, LEADING_SIZE * everyone)


def spotlight(
    findings: Findings, segments: Sequence[Segment], subject: int | None
) -> Spotlight | None:
    found = _of_groups(findings, [segment.group for segment in segments], subject)
    conditions = naming_conditions(findings.outline.tree, segments)
    return found and replace(found, segments=tuple(segments), conditions=conditions)


def near_to(findings: Findings, first: Sequence[Segment]) -> Iterator[Spotlight]:
    """For first segments that have no short name: some of them, then a branch that holds them.

    Each holds a good part of the outcome, at well above the rate of the rest in both samples.
    """
    focus = findings.focus
    made = [spotlight(findings, first[:end], focus) for end in range(len(first) - 1, 0, -1)]
    made += _branches_above(findings, first, focus)
    made += [spotlight(findings, [segment], focus) for segment in first[1:]]
    usual = findings.node_levels[0]
    for found in filter(None, made):
        share = found.shown.level * found.shown.cases / (usual * found.shown.all_cases)
        is_far = all(each.ratio >= FAR_ABOVE for each in found.samples)
        if is_far and share >= GOOD_PART and (found.tested or found.shown).clearness >= Z_95:
            yield found


def leaves_out_many(findings: Findings, found: Spotlight, condition: Condition) -> bool:
    """Whether one of its conditions, by itself, is not met by nearly everyone."""
    share = found.shown.cases / found.shown.all_cases
    for profile in findings.evidence.profiles:
        if profile.bands[0].column == condition.column:
            inside = [bool(b.edges) and (b & condition).edges == b.edges for b in profile.bands]
            share = max(share, profile.outcomes.cases[inside].sum() / found.shown.all_cases)
    return bool(share <= NEARLY_EVERYONE)


def _branches_above(
    findings: Findings, segments: Sequence[Segment], subject: int | None
) -> Iterator[Spotlight]:
    """Those that hold all of the segments, the smallest first."""
    tree = findings.outline.tree
    leaves = tuple(sorted(leaf for segment in segments for leaf in segment.leaves))
    nodes = reversed(tree.lineage(common_branch(tree, leaves))[1:])
    return filter(None, (_of_branch(findings, node, subject) for node in nodes))


def _of_branch(findings: Findings, node: int, subject: int | None) -> Spotlight | None:
    tree = findings.outline.tree
    under = set(tree.leaves_under(node))
    inside = tuple(each for each in findings.segments if under.issuperset(each.leaves))
    is_whole = sum(len(each.leaves) for each in inside) == len(under)
    found = _of_groups(findings, [findings.branches[node]], subject)
    return found and replace(found, segments=inside if is_whole else (), conditions=tree.path(node))


def _of_groups(
    findings: Findings, groups: Sequence[Group], subject: int | None
) -> Spotlight | None:
    """None unless they stand above the rest, with enough rows on each side to say so."""
    everyone = findings.branches[0]
    counted = [findings.counted(group) for group in groups]
    shown = _gap(findings, counted, findings.counted(everyone), subject)
    if shown is None or shown.size <= 0:
        return None
    tested = None
    if findings.past and findings.on_new and findings.on_new.is_conclusive:
        tested = _gap(findings, [group.new for group in groups], everyone.new, subject)
        if tested is None:
            return None
    return Spotlight((), (), subject, shown, tested)


def spotlights(findings: Findings) -> list[Spotlight]:
    """For a number or for many classes: those that are large and held, the clearest first."""
    made = (spotlight(findings, *candidate) for candidate in _candidates(findings))
    found = list(filter(None, made))
    if findings.schema.is_regression:
        found += _branches_above(findings, findings.segments[:1], None)
        found += filter(
            None, (_of_branch(findings, n, None) for n in findings.outline.tree.children[0])
        )
    sound = [each for each in found if each.conditions and each.is_large and each.held]
    # Whole segments go first, since the table shows them.
    return sorted(sound, key=lambda each: (not each.segments, -each.shown.clearness))


def _candidates(findings: Findings) -> Iterator[tuple[Sequence[Segment], int | None]]:
    segments = findings.segments
    if findings.schema.is_regression:
        for end in range(1, len(segments)):
            level = findings.shown_level(findings.counted(segments[end - 1].group), None)
            if level is not None and level > findings.node_levels[0]:
                yield segments[:end], None
        return
    for segment in segments:
        verdict = int(segment.group.prediction)
        if not segment.is_rest and verdict not in findings.rare_classes:
            yield (segment,), verdict


def _gap(
    findings: Findings,
    records: Sequence[Outcomes | None],
    overall: Outcomes | None,
    subject: int | None,
) -> Gap | None:
    """None where either side has too few rows for a page to give its figure."""
    parts = [record for record in records if record]
    cases = sum(part.cases for part in parts)
    if overall is None or min(cases, overall.cases - cases) < findings.fewest_shown:
        return None
    total, usual = sum(part.cases * part.level(subject) for part in parts), overall.level(subject)
    if subject is None:
        left, spread = overall.cases * usual - total, overall.deviation
    else:  # from the counts, so that none of the rest is exactly 0%
        left = overall.counts[subject] - sum(part.counts[subject] for part in parts)
        spread = sqrt(usual * (1 - usual))
    if isnan(total + left + spread):
        return None
    return Gap(cases, overall.cases, total / cases, left / (overall.cases - cases), spread)
