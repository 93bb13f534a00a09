"""Goes down a model's trees with rows, and keeps only the options that divide them as it did."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from heapq import heapify, heappop, heappush
from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from explainer.match.recovery.options import Options, are_alike
from explainer.match.recovery.replay import Replay
from explainer.model.schema import Bools, Floats, Ints

LEAST_CHECKS = 3  # questions at which an input is tried, even if it has one option left
MOST_CHECKS = 40  # after these, options that hardly differ are left to the check of whole trees
NEAREST = 24  # values on each side of a cut, among which two must have it as their middle
FLOAT32_ERROR = 4e-7


class Refuted(Exception):
    def __init__(self, index: int) -> None:
        self.index = index  # of the input for which no option is left


class Question(NamedTuple):
    order: tuple[int, int]  # the largest first
    replay: Replay
    node: int
    places: Ints  # of its rows, in `replay.rows`


@dataclass
class Walk:
    supply: Callable[[int], list[Options]]
    midway: frozenset[int]  # the inputs that were cut halfway between two training values
    live: dict[int, list[Options]] = field(default_factory=dict)
    checks: dict[int, int] = field(default_factory=dict)
    settled: set[int] = field(default_factory=set)
    stuck: list[Question] = field(default_factory=list)  # where the options still disagree
    evidence: float = 0.0
    count: int = 0
    trials: int = 0  # of one column's options at one question
    skipped: int | None = None  # an input at whose questions it turns back

    def copy(self) -> "Walk":
        return replace(
            self,
            live=dict(self.live),
            checks=dict(self.checks),
            settled=set(self.settled),
            stuck=list(self.stuck),
        )

    def options(self, index: int) -> list[Options]:
        if index not in self.live:
            self.narrow(index, self.supply(index))
        return self.live[index]

    def narrow(self, index: int, options: list[Options]) -> None:
        self.live[index] = [each for each in options if len(each)]
        if not self.live[index]:
            raise Refuted(index)

    def reopen(self) -> None:
        """Has every input tried at its questions again."""
        self.settled, self.checks = set(), dict.fromkeys(self.checks, -MOST_CHECKS)

    def down(self, replay: Replay) -> None:
        self.stuck.append(self._question(replay, 0, np.arange(len(replay.rows))))
        self.resume()

    def resume(self) -> None:
        """A question that is stuck waits: another may rule out the options that disagree."""
        while self.stuck:
            waiting, self.stuck = self.stuck, []
            before = self._ways_left(), len(waiting), self.count
            heapify(waiting)
            while waiting:
                question = heappop(waiting)
                for below in self._answer(question):
                    heappush(waiting, below)
            if (self._ways_left(), len(self.stuck), self.count) == before:
                return

    def _ways_left(self) -> int:
        return sum(len(each) for options in self.live.values() for each in options)

    def _question(self, replay: Replay, node: int, places: Ints) -> Question:
        self.count += 1
        return Question((-len(places), self.count), replay, node, places)

    def _answer(self, question: Question) -> list[Question]:
        _, replay, node, places = question
        tree = replay.tree
        if tree.asks[node] in (-1, self.skipped) or self._is_settled_below(replay, node):
            return []
        ways = self.ways_at(question)
        if len(ways) > 1:
            self.stuck.append(question)
            return []
        self.evidence += replay.surprises[node]
        self._note_check(int(tree.asks[node]))
        first, second = tree.children[node]
        goes_first = ways[0][0]
        return [
            self._question(replay, first, places[goes_first]),
            self._question(replay, second, places[~goes_first]),
        ]

    def _is_settled_below(self, replay: Replay, node: int) -> bool:
        asked = replay.tree.asks[node : replay.tree.ends[node]]
        return asked[0] in self.settled and set(asked.tolist()) - {-1} <= self.settled

    def _note_check(self, index: int) -> None:
        self.checks[index] = checks = self.checks.get(index, 0) + 1
        is_due = index not in self.settled and checks >= LEAST_CHECKS
        if is_due and are_alike(self.live[index], 1e-9 if checks < MOST_CHECKS else 0.02):
            self.settled.add(index)

    def ways_at(self, question: Question, most: int = 2) -> list[tuple[Bools, list[Options]]]:
        """Drops the options that fail here. Gives some ways in which the rest divide the rows."""
        _, replay, node, places = question
        index, rows, amounts = (
            int(replay.tree.asks[node]),
            replay.rows[places],
            replay.amounts[:, places],
        )
        edge = next(filter(isfinite, replay.tree.answer(node + 1).edges), 0.0)
        survivors, ways = [], dict[bytes, tuple[Bools, list[Options]]]()
        for options in self.options(index):
            self.trials += 1
            options = options.at_cut(edge, rows)
            values, totals, groups = options.grouped(rows, amounts)
            goes_first, passing = self._tried(replay, node, values, totals, options.is_open)
            if not passing.all():
                options, goes_first = options.take(passing), goes_first[passing]
            survivors.append(options)
            pending = np.ones(len(options), dtype=np.bool_)
            while pending.any() and len(ways) < most:
                pattern = goes_first[pending.argmax()]
                is_same = (goes_first == pattern).all(axis=1)
                _, owners = ways.setdefault(pattern[groups].tobytes(), (pattern[groups], []))
                owners.append(options if is_same.all() else options.take(is_same))
                pending &= ~is_same
        self.narrow(index, survivors)
        return list(ways.values())

    def _tried(
        self, replay: Replay, node: int, values: Floats, totals: Floats, is_open: bool
    ) -> tuple[Bools, Bools]:
        """For each option: which values take the first branch, and whether both branches fit."""
        first, second = replay.tree.children[node]
        answer = replay.tree.answer(first)
        goes_first = answer.passes(values)
        on_first = goes_first @ totals.T
        passing = replay.fits(first, on_first) & replay.fits(second, totals.sum(axis=1) - on_first)
        is_one_cut = (
            len(answer.edges) == 2 and answer.edges[0] == -inf and isfinite(answer.edges[1])
        )
        if is_one_cut and answer.column in self.midway and not is_open and passing.any():
            edge = answer.edges[1]
            low, high = replay.tree.slack.get((answer.column, edge), (edge, edge))
            passing[passing] = _is_midway(values[passing], edge, high - low, replay.is_exact)
        return goes_first, passing


def _is_midway(values: Floats, edge: float, slack: float, is_exact: bool) -> Bools:
    """Whether the cut lies halfway between its neighbours or, among more rows, any two near it."""
    below, above = np.where(values <= edge, values, -inf), np.where(values > edge, values, inf)
    if is_exact:
        below, above = below.max(axis=1, keepdims=True), above.min(axis=1, keepdims=True)
    elif values.shape[1] > NEAREST:
        below, above = -_least_distinct(-below), _least_distinct(above)
    below, above = below[:, :, None], above[:, None, :]
    with np.errstate(invalid="ignore"):
        error = FLOAT32_ERROR * (above - below + abs(edge)) + 2 * slack
        is_middle = np.isfinite(error) & (np.abs((below + above) / 2 - edge) <= error)
    return np.asarray(is_middle.any(axis=(1, 2)))


def _least_distinct(values: Floats) -> Floats:
    ordered = np.sort(values, axis=1)
    ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = inf
    return np.sort(ordered, axis=1)[:, :NEAREST]
