"""What marks out some segments that no few conditions hold between them."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from explainer.findings.segments import Segment
from explainer.findings.summary import Findings
from explainer.model.conditions import Condition

MINOR_SIGN = 0.25  # of the rise that a segment's strongest condition gives
MOST_COVERED = 0.75  # of their cases with the outcome


def raising_conditions(findings: Findings, segment: Segment) -> list[Condition]:
    """Those that put its rate up, the strongest first. Others only keep out another segment."""
    tree, levels = findings.outline.tree, findings.node_levels
    largest = max(segment.leaves, key=lambda leaf: findings.node_sizes[leaf])
    rises = defaultdict[int, float](float)
    for node in tree.lineage(largest)[1:]:
        parent = tree.parents[node]
        rises[int(tree.asks[parent])] += levels[node] - levels[parent]
    ranked = sorted(segment.group.conditions, key=lambda each: -rises[each.column])
    least = max(MINOR_SIGN * max(rises.values(), default=0.0), 0.0)
    return [each for each in ranked if rises[each.column] > least]


def main_signs(
    findings: Findings, segments: Sequence[Segment], most: int
) -> dict[int, list[Condition]]:
    """By column: each segment's strongest, then the next. Empty unless they speak for most."""
    hits = {each.letter: _hits(findings, each) for each in segments}
    ordered = sorted(segments, key=lambda each: -hits[each.letter])
    raising = {each.letter: raising_conditions(findings, each) for each in ordered}
    by_place = sorted(
        (pair for own in raising.values() for pair in enumerate(own)), key=itemgetter(0)
    )
    columns = list(dict.fromkeys(condition.column for _, condition in by_place))[:most]
    found = {c: [each for _, each in by_place if each.column == c] for c in columns}
    covered = {k for k, own in raising.items() if any(each.column in columns for each in own)}
    if any(each.letter not in covered for each in lacking_a_sign(segments, found)):
        return {}
    return found if sum(hits[k] for k in covered) >= MOST_COVERED * sum(hits.values()) else {}


def lacking_a_sign(segments: Sequence[Segment], signs: dict[int, list[Condition]]) -> list[Segment]:
    """Those that lie wholly on the other side of one."""

    def is_opposed(own: Condition) -> bool:
        return own.column in signs and all((own & each).is_empty for each in signs[own.column])

    return [each for each in segments if any(map(is_opposed, each.group.conditions))]


def _hits(findings: Findings, segment: Segment) -> int:
    record = findings.counted(segment.group)
    return record.counts[findings.focus or 0] if record else 0
