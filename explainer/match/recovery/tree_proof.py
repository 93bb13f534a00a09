"""Tries one hypothesis about the rows against a model's trees, and settles every input under it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from explainer.match.recovery.bands import OpenBands
from explainer.match.recovery.habits import (
    Live,
    in_one_order,
    with_one_fill,
    with_one_scaler,
)
from explainer.match.recovery.ingredients import sources_of, texts_of_many_labels, unclaimed
from explainer.match.recovery.misplaced_rows import with_room
from explainer.match.recovery.options import (
    Ingredient,
    Options,
    are_alike,
    passing_codes,
    telling_rows,
)
from explainer.match.recovery.replay import (
    SYNTHETIC,
    Hypothesis,
    Replay,
    replay_of,
    weighed_replay,
    with_steps,
)
from explainer.match.recovery.results import Impasse, Puzzle
from explainer.match.recovery.stock import Reach, Stock
from explainer.match.recovery.unknown_fills import FEW_BLANKS, blank_share, differ_only_in_blanks
from explainer.match.recovery.walk import MOST_CHECKS, Refuted, Walk
from explainer.model.schema import Floats
from explainer.read.models.preparation import Recoding
from explainer.read.models.sklearn.checksums import Checksums

FEWEST_TREES, MOST_TREES = 2, 150
TREES_CHECKED_WHOLE, TREES_FOR_BLAME = 3, 5
DRAWN_TREES = 25
NODES_CONFIRMED, ROWS_CONFIRMED = 2_500, 1_000_000  # over all the trees
MOST_TRIALS, TRIALS_PER_OPTION = 10_000, 3  # the latter as work, in a proof that fails
MOST_BRANCHES, OPTIONS_PER_BRANCH = 60, 30  # one with more options left counts as several
SCALER_EVIDENCE = 5.0  # as a log of odds
MOST_RIVALS_ROUTED = 24


def trees_of_evidence(checksums: Checksums) -> int:
    """Each of a forest's trees drew other rows, so many small ones add up to a proof."""
    is_bagged = checksums.tree(0).draws is not None and checksums.row_draws is None
    return DRAWN_TREES if is_bagged else TREES_CHECKED_WHOLE


@dataclass(frozen=True, eq=False)
class Settled:
    chosen: dict[int, Options]  # one way each
    is_unique: bool
    evidence: float
    unknown_fills: frozenset[int] = frozenset()


@dataclass
class TreeProof:
    puzzle: Puzzle
    hypothesis: Hypothesis
    stock: Stock
    reach: Reach
    first_choices: Sequence[Ingredient] | None = None  # what is left for the first question
    met_blanks: frozenset[int] = frozenset()  # inputs under which rows may have been misplaced
    replays: list[Replay] = field(default_factory=list)
    branches_left: int = MOST_BRANCHES
    is_unique: bool = True
    options_tried: int = 0
    trees_confirmed: int = 0

    def run(self) -> Settled | Impasse:
        is_plain = self.hypothesis.resampling is None and not self.met_blanks
        walk = Walk(self._supply, self.puzzle.checksums.midway if is_plain else frozenset())
        try:
            self._through_trees(walk)
            self.options_tried += walk.trials if walk.stuck else 0
            self._follow_habits(walk)
            first, *others = self._endings(walk)
            self._follow_habits(first)
            if not others and not first.stuck:
                self._confirm(first)
        except Refuted as refuted:
            self.options_tried += walk.trials // TRIALS_PER_OPTION
            return Impasse(refuted.index, evidence=walk.evidence)
        if others and (fills := self._fills_between(first, others[0], walk)):
            return self._chosen(first, fills)
        if others or self.branches_left <= 0:
            found = self._difference(first, others[0] if others else walk)
            stuck = {found.input, *(int(q.replay.tree.asks[q.node]) for q in walk.stuck)}
            doubted = (options for index, options in walk.live.items() if index in stuck)
            return replace(found, open_codes=passing_codes(doubted))
        return self._chosen(first)

    def culprit(self, failed: int) -> int:
        """A changed column can keep its own question's counts, and fail the next one's.

        It is the input without whose questions the most of the trees is borne out.
        """
        checksums, evidence = self.puzzle.checksums, {}
        trees = map(checksums.tree, range(min(checksums.tree_count, TREES_FOR_BLAME)))
        self.replays = [replay_of(each, self.hypothesis) for each in trees if not each.is_weighed]
        first = self.replays[0].tree
        for index in dict.fromkeys([failed, *first.asks[first.largest_questions(15)].tolist()]):
            checks = dict.fromkeys(checksums.used, -MOST_CHECKS)
            walk = Walk(self._supply, frozenset(), checks=checks, skipped=index)
            with suppress(Refuted):
                for replay in self.replays:
                    walk.down(replay)
                evidence[index] = walk.evidence
            if failed in evidence:
                break
        return max(evidence, key=evidence.__getitem__, default=failed)

    def _supply(self, index: int) -> list[Options]:
        own, column = self.puzzle.put_forward(index), self.puzzle.schema.columns[index]
        ingredients = own or self._unclaimed
        if not own and any(self.puzzle.named):
            ingredients = [
                *dict.fromkeys([*ingredients, *sources_of(column.name, self.puzzle.table)])
            ]
        if self.first_choices and index == self.replays[0].tree.asks[0]:
            ingredients = list(self.first_choices)
        made = [x for each in ingredients for x in self.stock.options(each, column, self.reach)]
        made = [
            x.for_cuts(self.puzzle.cuts[index]) if isinstance(x, OpenBands) else x for x in made
        ]
        self.options_tried += len(made)
        return (
            [x.take(np.isnan(x.table[:, -1])) for x in made] if index in self.met_blanks else made
        )

    @cached_property
    def _unclaimed(self) -> list[Ingredient]:
        spare = unclaimed(self.puzzle.table, self.puzzle.named)
        if self.reach is Reach.ALTERED and not any(self.puzzle.named):
            spare += texts_of_many_labels(self.puzzle.table)
        return spare

    def _through_trees(self, walk: Walk) -> None:
        checksums = self.puzzle.checksums
        for number in range(min(checksums.tree_count, MOST_TREES)):
            if number >= FEWEST_TREES and not self._needs_more(walk):
                return
            if walk.stuck and walk.trials > MOST_TRIALS:
                return  # each new tree has every waiting question tried again
            replay = self._replay(number, walk)
            if replay is None:
                return
            self.replays.append(replay)
            if not replay.fits(0, replay.amounts.sum(axis=1)):
                raise Refuted(int(replay.tree.asks[0]))
            walk.down(replay)

    def _needs_more(self, walk: Walk) -> bool:
        for index in self.puzzle.checksums.used:
            needs_no_proof = self.reach is Reach.PLAIN and self.puzzle.named[index] is not None
            if index not in walk.live and not needs_no_proof:
                return True
            if not are_alike(walk.live.get(index) or self._supply(index), within=0.02):
                return True
        return False

    def _confirm(self, walk: Walk) -> None:
        """Where the right option was never tried, a wrong one can pass the first trees."""
        nodes, rows, checked = 0, 0, len(self.replays[:TREES_CHECKED_WHOLE])
        trees = min(self.puzzle.checksums.tree_count, MOST_TREES)
        for number in range(trees) if self.hypothesis.training is not None else ():
            if nodes > NODES_CONFIRMED or rows > ROWS_CONFIRMED:
                return
            if number == len(self.replays):
                if (replay := self._replay(number, walk)) is None:
                    return
                self.replays.append(replay)
            replay = self.replays[number]
            nodes, rows = nodes + len(replay.tree), rows + len(replay.rows)
            if number >= checked and _misfit_input(walk, replay) is not None:
                walk.reopen()  # an option that hardly differs from the first may yet fit
                walk.down(replay)
                if (index := _misfit_input(walk, replay)) is not None:
                    raise Refuted(index)
            self.trees_confirmed = number + 1

    def _replay(self, number: int, walk: Walk) -> Replay | None:
        checksums, training = self.puzzle.checksums, self.hypothesis.training
        counted = checksums.tree(number)
        if self.met_blanks:
            return with_room(replay_of(counted, self.hypothesis), self.met_blanks)
        if not counted.is_weighed:
            return self._with_steps(replay_of(counted, self.hypothesis), number, walk)
        outcome, resampling = self.hypothesis.outcome, self.hypothesis.resampling
        if training is None or walk.stuck or (resampling and resampling.kind == "undersampled"):
            return None
        if outcome is None and checksums.row_draws and checksums.row_draws.positive_weight != 1:
            return None
        leaf_values = [self._leaf_values(earlier, walk) for earlier in range(number)]
        own = None if outcome is None else outcome[training]
        weights, is_real = checksums.second_derivatives(leaf_values, own), training != SYNTHETIC
        return weighed_replay(counted.tree, training[is_real], weights[is_real], bool(resampling))

    def _with_steps(self, replay: Replay, number: int, walk: Walk) -> Replay:
        checksums, outcome = self.puzzle.checksums, self.hypothesis.outcome
        is_known = replay.is_exact and not walk.stuck and not self.hypothesis.resampling
        if not (number and is_known and (rate := checksums.newton_rate)) or outcome is None:
            return replay
        assert checksums.ensemble is not None
        added = np.sum([self._leaf_values(earlier, walk) for earlier in range(number)], axis=0)
        outputs = checksums.ensemble.link(added[:, None] + checksums.ensemble.base)
        answers = outputs[:, -1]
        curvatures = (
            answers * (1 - answers) if self.puzzle.schema.classes else np.ones(len(answers))
        )
        return with_steps(replay, outcome[replay.rows] - answers, curvatures, rate)

    def _leaf_values(self, number: int, walk: Walk) -> Floats:
        if number not in self._known_values:
            replay = self.replays[number]
            leaves = replay.tree.route(_values(walk.live, replay, self.hypothesis.training))
            self._known_values[number] = replay.tree.predictions[leaves]
        return self._known_values[number]

    @cached_property
    def _known_values(self) -> dict[int, Floats]:
        return {}

    def _follow_habits(self, walk: Walk) -> None:
        in_order = partial(in_one_order, self.puzzle)
        for _ in range(len(self.puzzle.named)):
            before = len(walk.stuck), walk.count
            for habit in (with_one_scaler, in_order, with_one_fill):
                narrowed = dict(habit(walk.live))
                if habit is with_one_fill:
                    changed = (j for j in narrowed if narrowed[j] is not walk.live[j])
                    self.is_unique &= all(are_alike(walk.live[j]) for j in changed)
                walk.live = narrowed
                walk.resume()
            if (len(walk.stuck), walk.count) == before:
                return

    def _endings(self, walk: Walk) -> list[Walk]:
        """Up to two ways to finish: each choice at a question that is stuck is tried in turn."""
        if not walk.stuck or self.branches_left <= 0:
            if not walk.stuck:
                for index, options in walk.live.items():
                    walk.narrow(index, [each.closed() for each in options])
                self._check_whole(walk)
            return [walk]
        question = min(walk.stuck)
        index, endings = int(question.replay.tree.asks[question.node]), []
        for _, options in walk.ways_at(question, most=MOST_BRANCHES):
            self.branches_left -= 1 + sum(map(len, walk.live.values())) // OPTIONS_PER_BRANCH
            branch = walk.copy()
            try:
                branch.narrow(index, options)
                branch.resume()
                endings += self._endings(branch)
            except Refuted:
                continue
            if len(endings) > 1:
                break
        if not endings:
            raise Refuted(index)
        return endings

    def _check_whole(self, walk: Walk) -> None:
        """The walk passed over the branches in which every input was settled."""
        for replay in self.replays[:TREES_CHECKED_WHOLE]:
            if (index := _misfit_input(walk, replay)) is not None:
                raise Refuted(index)

    def _fills_between(self, first: Walk, second: Walk, walk: Walk) -> frozenset[int]:
        """The inputs at which `walk` is stuck, if only their few blanks part its two endings."""
        stuck = frozenset(int(each.replay.tree.asks[each.node]) for each in walk.stuck)
        others = (j for j in first.live.keys() & second.live.keys() - stuck)
        are_same = all(
            are_alike([first.live[j][0].take([0]), second.live[j][0].take([0])]) for j in others
        )
        return (
            stuck
            if are_same and self._are_few_fills([walk.live[j] for j in stuck])
            else frozenset()
        )

    def _are_few_fills(self, doubted: list[list[Options]]) -> bool:
        are_fills = all(map(differ_only_in_blanks, doubted))
        return are_fills and blank_share(doubted, self.hypothesis.kept) <= FEW_BLANKS

    def _difference(self, first: Walk, second: Walk) -> Impasse:
        own = {j: options[0].take([0]) for j, options in first.live.items() if j in second.live}
        differing = [j for j in own if not are_alike([own[j], *second.live[j]])]
        # One that the second ending rules out comes before one that it merely leaves open.
        index = min(differing or own, key=lambda j: _could_be(own[j], second.live[j]))
        rivals = (first.live[index][0].recoding(), second.live[index][-1].take([-1]).recoding())
        return Impasse(index, rivals, first.evidence)

    def _chosen(self, walk: Walk, unknown_fills: frozenset[int] = frozenset()) -> Settled | Impasse:
        for index in sorted(self.puzzle.checksums.used - set(walk.live)):
            try:
                walk.options(index)  # no tree that could be replayed asks about it
            except Refuted:
                return Impasse(index, evidence=walk.evidence)
            self._follow_habits(walk)
        for index, options in walk.live.items():
            walk.narrow(index, [each.closed() for each in options])
        rivals = {j: rival for j in walk.live if (rival := self._rival(walk, j))}
        unknown_fills |= set(rivals)
        if rivals and not self._are_few_fills([walk.live[j] for j in unknown_fills]):
            index, codes = next(iter(rivals)), passing_codes(walk.live[j] for j in rivals)
            pair = walk.live[index][0].recoding(), rivals[index]
            return Impasse(index, pair, walk.evidence, open_codes=codes)
        chosen = {index: options[0].take([0]) for index, options in walk.live.items()}
        whole = max(self.trees_confirmed, TREES_CHECKED_WHOLE)
        counted = self.replays[: min(whole, trees_of_evidence(self.puzzle.checksums))]
        evidence = sum(float(replay.surprises.sum()) for replay in counted)
        for index, way in chosen.items():
            if self._is_scaled_roughly(way, index in walk.midway):
                return Impasse(index, (way.recoding(), way.recoding()), walk.evidence)
            # No other rows would give a scaler that puts the cuts midway to the seventh digit.
            is_pinned = all("training" in x for each in walk.live[index] for x in each.scalers)
            if is_pinned and index in walk.midway and "standard" in way.scalers[0]:
                evidence += SCALER_EVIDENCE
        return Settled(chosen, self.is_unique and not unknown_fills, evidence, unknown_fills)

    def _is_scaled_roughly(self, way: Options, is_checked_midway: bool) -> bool:
        """With no split, a scaler fitted on the training rows would pass for one fitted on all."""
        is_fitted = way.is_amount and way.scalers[0] not in ("", "units")
        return is_fitted and self.hypothesis.training is None and not is_checked_midway

    def _rival(self, walk: Walk, index: int) -> Recoding | None:
        """Another option that passed, and that would change the report."""
        options, own = walk.live[index], walk.live[index][0].raw
        if options[0].is_probe[0]:
            return options[0].recoding()
        if are_alike(options):
            return None
        for each in options:
            is_other_fill = each.raw.filled_from and each.raw.filled_from == own.filled_from
            if (each.raw is not own and not is_other_fill) or each.ingredient.banding:
                return each.recoding()
            self.is_unique &= each.raw is own
        has_more_trees = len(self.replays) < len(self.puzzle.checksums.ensemble or ())
        has_one_cut = index in walk.checks and len(options[0].raw.first_rows) == 2
        if has_more_trees and not has_one_cut and not are_alike(options, within=0.02):
            parted = self._across_a_cut(options, self.puzzle.cuts[index])
            return parted[-1].recoding() if parted else None
        answers = (c for r in self.replays for c in r.tree.conditions if c and c.column == index)
        others = self._across_a_cut(options, {edge for each in answers for edge in each.edges})
        for other in others[:MOST_RIVALS_ROUTED]:
            if self._moves_a_row(walk.live, index, other):
                return other.recoding()
        self.is_unique &= not others
        return None

    def _across_a_cut(self, options: list[Options], cuts: set[float]) -> list[Options]:
        """One option for each other way in which the column's values fall between the cuts."""
        edges = np.array(sorted({*cuts, np.inf}))  # only a blank falls beyond the last
        rows = telling_rows(options) if options[0].form == "codes" else self.hypothesis.kept
        found: dict[bytes, Options] = {}
        for each in options:
            for way, bands in enumerate(np.searchsorted(edges, each.values(rows))):
                if bands.tobytes() not in found:
                    found[bands.tobytes()] = each.take([way])
        return list(found.values())[1:]

    def _moves_a_row(self, live: Live, index: int, other: Options) -> bool:
        kept = self.hypothesis.kept
        for replay in self.replays:
            if index in replay.tree.asked:
                values = _values(live, replay, kept)
                before = replay.tree.route(values)
                values[index] = other.values(kept)[0]
                if (replay.tree.route(values) != before).any():
                    return True
        return False


def _could_be(way: Options, options: list[Options]) -> bool:
    return any(are_alike([way, x.take([n])]) for x in options for n in range(min(len(x), 64)))


def _misfit_input(walk: Walk, replay: Replay) -> int | None:
    """That of the largest question which the first options divide otherwise than the tree did."""
    tree = replay.tree
    live = {index: walk.options(index) for index in tree.asked}
    wrong = np.flatnonzero(~replay.fitting_nodes(tree.route(_values(live, replay))))
    if not len(wrong):
        return None
    return int(tree.asks[max(tree.parents[wrong[tree.sizes[wrong].argmax()]], 0)])


def _values(
    live: Live, replay: Replay, rows: np.typing.NDArray[np.intp] | None = None
) -> list[Floats]:
    """By the first option for each input that the tree asks about."""
    rows = replay.rows if rows is None else rows
    values = [np.zeros(len(rows))] * len(replay.tree.schema.columns)
    for index in replay.tree.asked:
        values[index] = live[index][0].take([0]).values(rows)[0]
    return values
