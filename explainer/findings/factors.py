"""One side of one column against the rest: the finding where segments take too many words."""

from collections.abc import Iterator

import numpy as np

from explainer.findings.contrasts import BEYOND_LUCK, contrast, points_against_the_model
from explainer.findings.spotlight import GOOD_PART, WIDE_GAP, Spotlight, spotlight_on
from explainer.findings.summary import Findings
from explainer.model.evidence import Profile
from explainer.model.tallies import record

ABOVE = 1.25  # times the rate of the rest
LEADING = 0.5  # of the greatest importance


def factor_spotlights(findings: Findings) -> list[Spotlight]:
    """Those that are large and held. Columns that the segments use go first, then by reliance."""
    is_mixed = findings.has_many_verdicts
    made = _changes_of_class(findings) if is_mixed else _sides(findings, findings.focus)
    importance = findings.importance
    sound = [
        each
        for each in made
        if each and _is_telling(each) and importance[each.column] >= LEADING * importance.max()
    ]
    shown = {c.column for segment in findings.segments for c in segment.group.conditions}
    return sorted(
        sound,
        key=lambda each: (
            each.column not in shown,
            -importance[each.column],
            -each.shown.clearness,
        ),
    )


def _sides(findings: Findings, subject: int | None) -> list[Spotlight | None]:
    first = _answers_to_the_first_question(findings, subject)
    return [*first, *_sides_of_profiles(findings, subject)]


def _changes_of_class(findings: Findings) -> list[Spotlight | None]:
    """Among many classes: large sides on which the usual outcome is not that of all cases."""
    verdicts = {int(each.group.prediction) for each in findings.segments} - findings.rare_classes
    others = sorted(verdicts - {int(findings.branches[0].prediction)})
    made = filter(None, (each for c in others for each in _sides(findings, c)))
    large = (each for each in made if each.shown.cases >= GOOD_PART * each.shown.all_cases)
    return [each for each in large if all(gap.level > 0.5 > gap.rest for gap in each.samples)]


def _is_telling(found: Spotlight) -> bool:
    is_wide = found.subject is None or all(
        each.ratio >= ABOVE or each.size >= WIDE_GAP for each in found.samples
    )
    is_large = found.is_large or found.holds_a_good_part
    return is_wide and is_large and found.held and found.shown.clearness > BEYOND_LUCK


def _answers_to_the_first_question(
    findings: Findings, subject: int | None
) -> Iterator[Spotlight | None]:
    for node in findings.outline.tree.children[0]:
        branch = findings.branches[node]
        cells = [findings.counted(branch)], [branch.new]
        yield spotlight_on(findings, branch.conditions, subject, *cells)


def _sides_of_profiles(findings: Findings, subject: int | None) -> Iterator[Spotlight | None]:
    """A stand-in's first question need not be about what the model relies on most."""
    if findings.subject and findings.evidence.data:
        yield from (_high_side(findings, each, subject) for each in findings.evidence.profiles)


def _high_side(findings: Findings, profile: Profile, subject: int | None) -> Spotlight | None:
    asked = [c for segment in findings.segments for c in segment.group.conditions]
    found = contrast(profile, findings.schema, subject, asked)
    if found is None or points_against_the_model(findings, found):
        return None
    side, new = found.high.condition, None
    if profile.tested:
        inside = np.flatnonzero([band.is_within(side) for band in profile.bands])
        new = record(profile.tested, inside, findings.schema.is_regression)
    return spotlight_on(findings, (side,), subject, [found.high.record], [new])
