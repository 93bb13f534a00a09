"""Segments: a few sets of groups that cover every case between them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from itertools import combinations, permutations
from math import inf
from operator import or_

import numpy as np

from explainer.findings.groups import SMALL_GROUP, Group
from explainer.model.conditions import Condition
from explainer.model.schema import Floats, Kind
from explainer.model.tree import Tree

FEWEST_SEGMENTS, MOST_SEGMENTS = 3, 6
MOST_VERDICT_SEGMENTS = 4  # before some are left to "all others"
# What each thing that a reader must take in costs, as a share of all the variation between groups.
SEGMENT_COST, CONDITION_COST, EXCEPTION_COST, UNNAMED_COST = 0.022, 0.011, 0.02, 0.22
HIGH_EXCEPTION_COST = 0.12
LONG_NAME_COST = 0.015  # for each condition past those that can be read as a name
THIN_COST = 0.05  # for one that the test can say little of
SLIVER_COST = 0.05  # for a last condition that leaves out only a few cases
BURIED_REST_COST = 0.06  # "all others" reads best at the end
LUCK_COST = 8  # times one row's variance: about what a tree's best cut gains by luck alone
BELOW_AVERAGE = 0.6  # how much detail among the low groups counts, against that among the high
SECOND_LINE = 0.1  # of the cases, for a verdict to get another segment
SLIVER_OF_A_VERDICT = 0.02  # of the cases: fewer are left to "all others"
RAISED_PART = 0.2  # of the gap between the high segments and the low one
MOSTLY = 0.55  # of a segment
FEW = 0.2  # of the cases
KEPT_IN_SEARCH = 8
SMALLEST_SHARE = 0.01
MOST_CONDITIONS_IN_A_NAME = 3

Leaves = tuple[int, ...]
Partition = tuple[Leaves, ...]


@dataclass(frozen=True)
class Segment:
    letter: str
    leaves: Leaves  # of the outline
    group: Group  # all of them taken together, under the conditions that describe them
    apart_from: tuple[str, ...] = ()  # other segments that meet those conditions too
    is_rest: bool = False  # among many classes: all other cases, where their verdicts differ

    @property
    def is_well_tested(self) -> bool:
        return self.group.new is not None and self.group.new.cases >= SMALL_GROUP


def by_level(
    tree: Tree,
    sizes: Floats,
    levels: Floats,
    fewest: int,
    well_tested: float,
    row_variance: float,
    barred: Leaves = (),
) -> list[Leaves]:
    """The partition that accounts for most of the outcome's variation in the fewest words.

    `sizes` and `levels` are by node. A large branch with a fairly high level thus goes before a
    small one with an extreme level. It is a beam search, which carves out one branch at a time.
    No part is mostly made of `barred` leaves.
    """
    leaves, branch_of = tuple(tree.leaves.tolist()), cache(partial(common_branch, tree))
    described = cache(partial(description, tree))
    least = max(fewest, SMALLEST_SHARE * sizes[0], min(SMALL_GROUP, sizes[0] / SMALL_GROUP))
    excess = sizes * (levels - levels[0])
    whole = float(excess[tree.leaves] @ (levels - levels[0])[tree.leaves]) or 1.0

    @cache
    def worth(part: Leaves) -> float:
        size, total, node = sizes[list(part)].sum(), excess[list(part)].sum(), branch_of(part)
        if size < least or 2 * sizes[[leaf for leaf in part if leaf in barred]].sum() > size:
            return -inf
        conditions = described(part)
        count = len(conditions or tree.path(node))
        cost = SEGMENT_COST + CONDITION_COST * count
        cost += LONG_NAME_COST * max(count - MOST_CONDITIONS_IN_A_NAME, 0)
        cost += THIN_COST if size < well_tested else 0.0
        if conditions and node and sizes[tree.parents[node]] - size < least / 2:
            cost += SLIVER_COST
        cost += LUCK_COST * row_variance / whole
        if conditions is None and total > 0:
            # A high segment must be known by its conditions, not by what is taken out of them.
            cost += HIGH_EXCEPTION_COST + UNNAMED_COST * (1 - size / sizes[node])
        elif conditions is None:
            cost += EXCEPTION_COST
        return float(total**2 / size / whole * (1 if total > 0 else BELOW_AVERAGE) - cost)

    @cache
    def level(part: Leaves) -> float:
        return float(excess[list(part)].sum() / (sizes[list(part)].sum() or 1.0))

    def total_worth(parts: Partition) -> float:
        lowest = min(parts, key=level)
        is_buried = any(p != lowest and branch_of(p) == 0 and not described(p) for p in parts)
        return sum(map(worth, parts)) - (BURIED_REST_COST if is_buried else 0.0)

    rounds: list[list[Partition]] = [[(leaves,)]]
    while len(rounds) < MOST_SEGMENTS:
        options = {new for parts in rounds[-1] for new in _carvings(tree, parts, branch_of)}
        sound = sorted(parts for parts in options if total_worth(parts) > -inf)
        if not sound:
            break
        rounds.append(sorted(sound, key=total_worth, reverse=True)[:KEPT_IN_SEARCH])
    enough = rounds[min(FEWEST_SEGMENTS, len(rounds)) - 1 :]
    best = max((each[0] for each in enough), key=total_worth)
    while len(best) > FEWEST_SEGMENTS:
        merged = max(_mergers(best, described), key=total_worth, default=best)
        if total_worth(merged) <= total_worth(best):
            break
        best = merged
    slivers = [leaf for leaf in leaves if sizes[leaf] < least]
    while True:
        tidier = max(_tidyings(best, slivers, described), key=total_worth, default=best)
        if total_worth(tidier) <= total_worth(best):
            break
        best = tidier
    divided = _along_the_first_question(tree, best, level)
    return list(divided if divided and total_worth(divided) > -inf else best)


def _along_the_first_question(
    tree: Tree, parts: Partition, level: Callable[[Leaves], float]
) -> Partition | None:
    """High parts with no short name may share an answer to the first question, which has one.

    If that answer marks out the others who gave it too, those follow, and then all the rest.
    """
    high = [part for part in parts if level(part) > 0]
    taken = tuple(leaf for part in high for leaf in part)
    if not taken or 0 < len(description(tree, taken) or ()) < MOST_CONDITIONS_IN_A_NAME:
        return None
    answers = map(tree.leaves_under, tree.children[0])
    side = tuple(leaf for leaves in answers if set(leaves) & set(taken) for leaf in leaves)
    others = tuple(leaf for leaf in side if leaf not in taken)
    outside = tuple(leaf for leaf in tree.leaves.tolist() if leaf not in side)
    if not (others and outside and description(tree, side) and description(tree, outside)):
        return None
    divided = (*high, others, outside)
    vague = [common_branch(tree, part) for part in divided if not description(tree, part)]
    is_readable = len(divided) <= MOST_SEGMENTS and len(set(vague)) == len(vague)
    is_raised = level(others) - level(outside) >= RAISED_PART * (level(taken) - level(outside))
    return divided if is_readable and is_raised else None


def _mergers(
    parts: Partition, described: Callable[[Leaves], tuple[Condition, ...] | None]
) -> Iterator[Partition]:
    """Each way to join two that have one description, as neighbouring ranges do."""
    for first, second in combinations(parts, 2):
        if described(both := tuple(sorted(first + second))):
            yield tuple(sorted([both, *(part for part in parts if part not in (first, second))]))


def _tidyings(
    parts: Partition,
    slivers: Sequence[int],
    described: Callable[[Leaves], tuple[Condition, ...] | None],
) -> Iterator[Partition]:
    """Each way to give a part a description, by handing a sliver of it to a neighbouring range."""
    for giver, taker in permutations(parts, 2):
        for leaf in () if described(giver) else set(giver).intersection(slivers):
            left, more = tuple(k for k in giver if k != leaf), tuple(sorted((*taker, leaf)))
            if described(left) and described(more):
                yield tuple(sorted([left, more, *(p for p in parts if p not in (giver, taker))]))


def _carvings(
    tree: Tree, parts: Partition, branch_of: Callable[[Leaves], int]
) -> Iterator[Partition]:
    """Each way to take a branch out of the part that holds it."""
    for part in parts:
        others, top = [other for other in parts if other != part], branch_of(part)
        for node in range(top + 1, int(tree.ends[top])):
            inside = tuple(leaf for leaf in part if node <= leaf < tree.ends[node])
            if inside and inside != part:
                carved = (*others, inside, tuple(leaf for leaf in part if leaf not in inside))
                if len(set(map(branch_of, carved))) == len(carved):  # else two would read alike
                    yield tuple(sorted(carved))


def by_verdict(tree: Tree, sizes: Floats, levels: Floats) -> list[Leaves]:
    """Sets of leaves with one verdict and one description, and last, any that are left over.

    Every verdict gets a set before any gets a second. They go by verdict, the commonest first,
    and then by how often it was right.
    """
    verdicts = tree.predictions[tree.leaves]
    totals = {each: sizes[tree.leaves[verdicts == each]].sum() for each in verdicts.tolist()}

    def verdict_of(part: Leaves) -> float:
        return float(tree.predictions[part[0]])

    pieces = sorted(_pieces(tree, 0), key=lambda part: -sizes[list(part)].sum())
    solid = [p for p in pieces if sizes[list(p)].sum() >= SLIVER_OF_A_VERDICT * sizes[0]]
    if len(set(map(verdict_of, solid))) > 1 and len(pieces) > len(solid) + 1:
        pieces = solid
    if len(pieces) > MOST_VERDICT_SEGMENTS:
        largest = _first_of_each(pieces, verdict_of)
        pieces = [
            p for p in pieces if p in largest or sizes[list(p)].sum() >= SECOND_LINE * sizes[0]
        ]
    if len(pieces) > MOST_VERDICT_SEGMENTS:
        pieces = _worth_a_line(pieces, verdict_of)
    pieces.sort(key=lambda p: -np.average(levels[list(p)], weights=sizes[list(p)] + 1e-12))
    pieces.sort(key=lambda part: (-totals[verdict_of(part)], verdict_of(part)))
    rest = sorted(set(tree.leaves.tolist()).difference(*pieces))
    return [*pieces, tuple(rest)] if rest else pieces


def _pieces(tree: Tree, node: int) -> list[Leaves]:
    """The largest branches of one verdict, with those that answer one question taken together."""
    leaves = tree.leaves_under(node)
    if len(set(tree.predictions[list(leaves)].tolist())) == 1:
        return [leaves]
    found: list[Leaves] = []
    for piece in (piece for child in tree.children[node] for piece in _pieces(tree, child)):
        alike = (p for p in found if tree.predictions[p[0]] == tree.predictions[piece[0]])
        if partner := next((p for p in alike if description(tree, (*p, *piece))), None):
            found.remove(partner)
            piece = (*partner, *piece)
        found.append(tuple(sorted(piece)))
    return found


def _worth_a_line(pieces: list[Leaves], verdict_of: Callable[[Leaves], float]) -> list[Leaves]:
    """Of too many, the largest first. One verdict is left as "all others", if that is enough."""
    for left_out in dict.fromkeys(map(verdict_of, pieces)):
        others = [part for part in pieces if verdict_of(part) != left_out]
        if 0 < len(others) < MOST_SEGMENTS:
            return others
    firsts = _first_of_each(pieces, verdict_of)
    return sorted(pieces, key=lambda part: part not in firsts)[: MOST_SEGMENTS - 1]


def _first_of_each(pieces: list[Leaves], verdict_of: Callable[[Leaves], float]) -> list[Leaves]:
    return list({verdict_of(part): part for part in reversed(pieces)}.values())


def description(tree: Tree, leaves: Leaves) -> tuple[Condition, ...] | None:
    """The conditions that hold just these leaves: a branch, or some ranges of one column in it."""
    top = common_branch(tree, tuple(sorted(leaves)))
    inside = set(leaves)

    def is_whole(node: int) -> bool:
        return inside.issuperset(tree.leaves_under(node))

    if is_whole(top):
        return tree.path(top)
    wholes = {next(filter(is_whole, tree.lineage(leaf))) for leaf in leaves}
    column = int(tree.asks[top])
    between = (n for node in wholes for n in tree.lineage(node)[:-1] if n >= top)
    if any(tree.asks[node] != column for node in between):
        return None
    merged = reduce(or_, (c for node in wholes for c in tree.path(node) if c.column == column))
    if tree.schema.columns[column].kind is not Kind.CATEGORY and len(merged.edges) > 2:
        return None  # ranges with a gap between them are no easier to read than an exception
    return tuple(merged if c.column == column else c for c in tree.path(min(wholes)))


def shortened(tree: Tree, sizes: Floats, segment: Segment, earlier: Sequence[Segment]) -> Segment:
    """Without conditions that only keep out some small, earlier segments, which it then excepts."""
    conditions, others = segment.group.conditions, list[Segment]()
    for condition in conditions[:-1]:
        fewer = tuple(each for each in conditions if each is not condition)
        let_in = {leaf for leaf in tree.leaves.tolist() if _overlap(tree.path(leaf), fewer)}
        owners = [each for each in earlier if let_in.intersection(each.leaves)]
        theirs = [leaf for each in owners for leaf in each.leaves]
        if let_in <= {*segment.leaves, *theirs} and sizes[theirs].sum() <= FEW * sizes[0]:
            conditions, others = fewer, owners
    group = replace(segment.group, conditions=conditions)
    return replace(segment, group=group, apart_from=tuple(each.letter for each in others))


def _overlap(first: Sequence[Condition], second: Sequence[Condition]) -> bool:
    return not any((a & b).is_empty for a in first for b in second if a.column == b.column)


def main_branch(tree: Tree, sizes: Floats, segment: Segment) -> tuple[Condition, ...]:
    """The few conditions that hold most of its cases, and none of another segment's."""
    inside, whole = set(segment.leaves), sizes[list(segment.leaves)].sum()
    for node in range(len(tree)):
        if sizes[node] > MOSTLY * whole and inside.issuperset(tree.leaves_under(node)):
            return path if len(path := tree.path(node)) < MOST_CONDITIONS_IN_A_NAME else ()
    return ()


def naming_conditions(tree: Tree, segments: Sequence[Segment]) -> tuple[Condition, ...]:
    """The few that hold just these segments, or none."""
    found = description(tree, tuple(leaf for segment in segments for leaf in segment.leaves))
    return found if found and len(found) <= MOST_CONDITIONS_IN_A_NAME else ()


def common_branch(tree: Tree, leaves: Leaves) -> int:
    """The lowest node that has all of these under it."""
    return next(n for n in reversed(tree.lineage(leaves[0])) if leaves[-1] < tree.ends[n])
