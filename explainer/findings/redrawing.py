"""Page one's segments, drawn again without a lesser one that the test did not bear out."""

from collections.abc import Callable, Sequence
from math import sqrt

from explainer.findings.groups import Group, fell_back
from explainer.findings.segments import FEWEST_SEGMENTS, Leaves, Segment

VISIBLY_HIGH = 0.1  # standard deviations above all cases


def redrawn(
    segments: Sequence[Segment],
    everyone: Group,
    focus: int,
    draw_without: Callable[[Leaves], tuple[Segment, ...]],
) -> tuple[Segment, ...]:
    """Empty if they stand as they are. There is one try only: a search would use up the test."""
    high, fallen = _high(segments, everyone, focus), _fallen(segments, everyone, focus)
    if not fallen or 2 * _outcomes(fallen, focus) >= _outcomes(high, focus):
        return ()  # the fall of the main ones is itself the news
    again = draw_without(tuple(leaf for segment in fallen for leaf in segment.leaves))
    is_sound = len(again) >= FEWEST_SEGMENTS and not _fallen(again, everyone, focus)
    return again if is_sound else ()


def _high(segments: Sequence[Segment], everyone: Group, focus: int) -> list[Segment]:
    if everyone.past is None:
        return []
    usual = everyone.past.level(focus)
    bar = usual + VISIBLY_HIGH * sqrt(usual * (1 - usual))
    return [each for each in segments if each.group.past and each.group.past.level(focus) >= bar]


def _fallen(segments: Sequence[Segment], everyone: Group, focus: int) -> list[Segment]:
    return [s for s in _high(segments, everyone, focus) if fell_back(s.group, everyone, focus)]


def _outcomes(segments: Sequence[Segment], focus: int) -> int:
    return sum(each.group.past.counts[focus] for each in segments if each.group.past)
