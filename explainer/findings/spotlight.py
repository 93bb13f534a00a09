"""The cases for the headline to name, which a few conditions describe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan, sqrt

from explainer.findings.groups import SMALL_GROUP
from explainer.findings.priority import MOST, has_narrowed
from explainer.findings.segments import Segment, naming_conditions
from explainer.findings.summary import Findings
from explainer.model.conditions import Condition
from explainer.model.tallies import Z_95, Outcomes

LEADING_SIZE = 0.07  # of the cases: fewer are only an extreme
KEPT_IN_TEST = 0.6  # of the gap
NEARLY_EVERYONE = 0.75
GOOD_PART = 0.2  # of the outcome
FAR_ABOVE = 1.4  # times the rate of the rest
WIDE_GAP = 0.15  # between two rates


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

    @property
    def of_the_rest(self) -> "Gap":
        return Gap(self.all_cases - self.cases, self.all_cases, self.rest, self.level, self.spread)


@dataclass(frozen=True)
class Spotlight:
    conditions: tuple[Condition, ...]  # that hold just these cases; none, if it takes too many
    subject: int | None  # the class whose rate is quoted
    shown: Gap
    tested: Gap | None
    segments: tuple[Segment, ...] = ()  # none, if these cases are one side of a column instead
    is_either: bool = False  # they meet one of the two conditions, or both

    @property
    def column(self) -> int:
        """Of the first condition."""
        return self.conditions[0].column

    @property
    def samples(self) -> list[Gap]:
        return [self.shown, self.tested] if self.tested else [self.shown]

    @property
    def is_low(self) -> bool:
        return self.shown.size < 0

    @property
    def turned(self) -> "Spotlight":
        """The same gap, with the rest as its subject. Nothing names them yet."""
        return Spotlight(
            (), self.subject, self.shown.of_the_rest, self.tested and self.tested.of_the_rest
        )

    @property
    def unnamed(self) -> "Spotlight":
        return replace(self, conditions=(), is_either=False)

    @property
    def held(self) -> bool:
        if self.tested is None:
            return True
        return self.tested.clearness >= Z_95 and self.tested.size >= KEPT_IN_TEST * self.shown.size

    @property
    def is_weaker_in_test(self) -> bool:
        if self.tested is None:
            return False
        if self.is_low:
            return self.turned.is_weaker_in_test
        if self.subject is None:
            return self.tested.size < MOST * self.shown.size
        return has_narrowed(self.shown.size, self.tested.size, self.shown.level, self.tested.cases)

    @property
    def holds_a_good_part(self) -> bool:
        """Of the cases that had the outcome."""
        shown = self.shown
        own, others = shown.level * shown.cases, shown.rest * (shown.all_cases - shown.cases)
        return self.subject is not None and own >= GOOD_PART * (own + others)

    @property
    def is_large(self) -> bool:
        everyone = self.shown.all_cases
        fewest = min(SMALL_GROUP, 2 * LEADING_SIZE * everyone)
        return self.shown.cases >= max(fewest, LEADING_SIZE * everyone)


def spotlight(
    findings: Findings, segments: Sequence[Segment], subject: int | None
) -> Spotlight | None:
    groups = [segment.group for segment in segments]
    cells = [findings.counted(group) for group in groups], [group.new for group in groups]
    conditions = naming_conditions(findings.outline.tree, segments)
    either = () if conditions else _either(findings, segments)
    found = spotlight_on(findings, conditions or either, subject, *cells)
    return found and replace(found, segments=tuple(segments), is_either=bool(either))


def low_side(findings: Findings, found: Spotlight) -> Spotlight | None:
    """The last segments, where a condition or two holds them: all that it leaves out, or fewer
    if those differ more clearly from the rest."""
    if not found.segments:
        return None
    ends = range(len(found.segments) + 1, len(findings.segments))
    wider = (spotlight(findings, findings.segments[:end], found.subject) for end in ends)
    fewer = (_left_out(findings, each) for each in wider if each and each.held)
    sides = [_left_out(findings, found), *(each for each in fewer if each and each.is_large)]
    return min(filter(None, sides), key=lambda each: each.shown.clearness, default=None)


def lowest_that_held(findings: Findings) -> Spotlight | None:
    """The last segment, which can stand out in the test where no high one does."""
    others = spotlight(findings, findings.segments[:-1], findings.focus)
    if not (others and others.tested and others.held and others.turned.is_large):
        return None
    return _left_out(findings, others) or replace(others.turned, segments=findings.segments[-1:])


def _left_out(findings: Findings, found: Spotlight) -> Spotlight | None:
    others = findings.segments[len(found.segments) :]
    if not found.segments or found.segments != findings.segments[: len(found.segments)]:
        return None
    conditions = naming_conditions(findings.outline.tree, others)
    if not 0 < len(conditions) <= 2:
        return None
    return replace(found.turned, conditions=conditions, segments=others)


def _either(findings: Findings, segments: Sequence[Segment]) -> tuple[Condition, ...]:
    """Where two conditions hold all the other cases: the opposite of each."""
    others = [each for each in findings.segments if each not in segments]
    theirs = naming_conditions(findings.outline.tree, others) if others else ()
    if len(theirs) != 2:
        return ()
    columns = findings.schema.columns
    return tuple(Condition.anything(c.column, columns[c.column]) - c for c in theirs)


def spotlight_on(
    findings: Findings,
    conditions: tuple[Condition, ...],
    subject: int | None,
    counted: Sequence[Outcomes | None],
    new: Sequence[Outcomes | None],
) -> Spotlight | None:
    """None unless these cells stand above the rest, with enough rows on each side to say so."""
    everyone = findings.branches[0]
    shown = _gap(findings, counted, findings.counted(everyone), subject)
    if shown is None or shown.size <= 0:
        return None
    if not (findings.past and findings.on_new and findings.on_new.is_conclusive):
        return Spotlight(conditions, subject, shown, None)
    tested = _gap(findings, new, everyone.new, subject)
    return Spotlight(conditions, subject, shown, tested) if tested else None


def near_to(findings: Findings, first: Sequence[Segment]) -> Iterator[Spotlight]:
    """For first segments that have no short name: fewer of them, or more.

    Each holds a good part of the outcome, at well above the rate of the rest in both samples.
    """
    segments = findings.segments
    fewer = [first[:end] for end in range(len(first) - 1, 0, -1)]
    more = [segments[:end] for end in range(segments.index(first[-1]) + 2, len(segments))]
    made = (spotlight(findings, each, findings.focus) for each in (*fewer, *more))
    for found in filter(None, made):
        is_far = all(each.ratio >= FAR_ABOVE for each in found.samples)
        is_clear = (found.tested or found.shown).clearness >= Z_95
        if is_far and is_clear and found.holds_a_good_part:
            yield found


def takes_in(findings: Findings, found: Spotlight, segments: Sequence[Segment]) -> bool:
    """Whether every case of those segments is among its cases."""
    if found.segments:
        return all(each in found.segments for each in segments)
    (side,) = found.conditions
    return all(each.is_within(side) for each in _answers(findings, segments, side.column))


def lies_within(findings: Findings, found: Spotlight, segments: Sequence[Segment]) -> bool:
    """Whether every one of its cases is in those segments."""
    if found.segments:
        return all(each in segments for each in found.segments)
    (side,), others = found.conditions, [s for s in findings.segments if s not in segments]
    return all((each & side).is_empty for each in _answers(findings, others, side.column))


def _answers(findings: Findings, segments: Sequence[Segment], column: int) -> Iterator[Condition]:
    """What each of their groups can have in a column."""
    anything = Condition.anything(column, findings.schema.columns[column])
    for leaf in (leaf for segment in segments for leaf in segment.leaves):
        own = (each for each in findings.branches[leaf].conditions if each.column == column)
        yield next(own, anything)


def is_mostly_blank(findings: Findings, found: Spotlight) -> bool:
    """Its one condition, such as "over 90, or blank", is nearly always met by a blank."""
    if len(found.conditions) != 1 or not found.conditions[0].blank:
        return False
    for profile in findings.evidence.profiles:
        last = profile.bands[-1]
        if last.column == found.column and not last.edges:
            # With no past rows, the profiles count the test's.
            own = found.shown if findings.evidence.data or not findings.past else found.tested
            return bool(own and profile.outcomes.cases[-1] > NEARLY_EVERYONE * own.cases)
    return False


def leaves_out_many(findings: Findings, found: Spotlight, condition: Condition) -> bool:
    """Whether one of its conditions, by itself, is not met by nearly everyone."""
    share = found.shown.cases / found.shown.all_cases
    for profile in findings.evidence.profiles:
        if profile.bands[0].column == condition.column:
            inside = [band.is_within(condition) for band in profile.bands]
            cases = profile.outcomes.cases
            share = max(share, cases[inside].sum() / max(cases.sum(), 1))
    return bool(share <= NEARLY_EVERYONE)


def spotlights(findings: Findings) -> list[Spotlight]:
    """For a number or for many classes: those that are large and held, the clearest first."""
    made = (spotlight(findings, *candidate) for candidate in _candidates(findings))
    sound = [each for each in made if each and each.conditions and each.is_large and each.held]
    return sorted(sound, key=lambda each: -each.shown.clearness)


def _candidates(findings: Findings) -> Iterator[tuple[Sequence[Segment], int | None]]:
    segments = findings.segments
    if findings.schema.is_regression:
        for end in range(1, len(segments)):
            level = findings.shown_level(findings.counted(segments[end - 1].group), None)
            is_high = level is not None and level > findings.node_levels[0]
            # The cases on one side of one cut are a finding even where some are below average.
            if is_high or len(naming_conditions(findings.outline.tree, segments[:end])) == 1:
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
