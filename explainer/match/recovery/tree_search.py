"""Searches for the rows and the preparation that reproduce the counts in a model's trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product, tee
from math import log

import numpy as np

from explainer.match.outcomes import OutcomeCoding, coding_by_answers
from explainer.match.recovery.code_tables import ALWAYS_PERMUTED, MOST_PERMUTED
from explainer.match.recovery.completion import completed
from explainer.match.recovery.first_step import gives_first_values
from explainer.match.recovery.forest_split import can_be_deduced, deduced_split
from explainer.match.recovery.misplaced_rows import inputs_that_met_blanks
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.rarer_rows import RarerRows, rarest, trimmed
from explainer.match.recovery.replay import SYNTHETIC, replay_of
from explainer.match.recovery.results import SURELY_THE_TABLE, Impasse, Puzzle, Recovered
from explainer.match.recovery.roots import split_by_roots
from explainer.match.recovery.row_sets import RowSet
from explainer.match.recovery.scenarios import Scenario, scenarios, within_inputs, without_outcome
from explainer.match.recovery.screens import Screen, screens_for
from explainer.match.recovery.splits import COMMON_SEEDS, OTHER_SEEDS, Split
from explainer.match.recovery.stock import Reach, Stock
from explainer.match.recovery.tree_proof import Settled, TreeProof, trees_of_evidence
from explainer.match.recovery.unknown_fills import refusing_blanks
from explainer.match.training_rows import is_beyond_coincidence, surprise_of_split
from explainer.model.schema import Floats, Ints

# Work is counted in rows, never by the clock, so that the result is repeatable.
WORK = 45_000_000
WORK_PER_SPLIT = 3_000  # what any split costs, however few its rows
WORK_PER_OPTION = 2_500  # which tells where an input could be any of many columns
SPLITS_PER_PROOF = 15
MOST_SCENARIOS_UNSPLIT, MOST_PEERS = 12, 3
SMALL_TREE = 15.0  # in evidence
DEEP_TREE = 200  # in nodes
NEGLIGIBLE = 1e-3  # as a share of the outcome
DECISIVE = log(50)  # the odds, for all the splits tried, against a match by chance


def recover_by_counts(puzzle: Puzzle) -> Recovered | Impasse:
    return _Search(puzzle).run()


def recover_by_draws(puzzle: Puzzle) -> Recovered | Impasse | None:
    """Only an exact split shows that a boosted model's draws were replayed rightly."""
    ways = [replace(puzzle, checksums=each) for each in puzzle.checksums.replays()]
    sets, stated = list(puzzle.row_sets()) if ways else [], puzzle.known.seed
    rounds = ((None, *COMMON_SEEDS[:3]), COMMON_SEEDS[3:]) if stated is None else [(stated, None)]
    work_left, failure = WORK // 4, None
    for seeds, own in product(rounds, ways):
        search, draws = _Search(own, work_left=work_left, tried=len(ways)), own.checksums.row_draws
        stories = [each for each in scenarios(own, sets) if each.is_usual and each.keeps_order]
        found = search.decisive(stories, seeds) or search.nearest
        if isinstance(found, Recovered):
            return found
        # Draws with too few or too many threads come near, and then fail in an innocent column.
        if found.evidence >= 2 * SURELY_THE_TABLE and draws and not draws.windows_threads:
            failure = failure or found
        work_left = search.work_left
    return failure


@dataclass
class _Search:
    puzzle: Puzzle
    nearest: Impasse = field(default_factory=Impasse)
    nearest_proof: TreeProof | None = None  # where that had a split
    lucky: Recovered | Impasse | None = None  # an exact match that chance could explain
    last_settled: Settled | None = None
    has_match: bool = False  # however little it proves
    work_left: int = WORK
    tried: int = 0
    stocks: dict[RowSet, Stock] = field(default_factory=dict)
    screens: dict[Scenario, list[Screen]] = field(default_factory=dict)

    def run(self) -> Recovered | Impasse:
        """The whole table with the commonest seeds comes first, since that is most often it."""
        puzzle, stated = self.puzzle, self.puzzle.known.seed
        sets, same_sets = tee(puzzle.row_sets())
        first_seeds = (None, *COMMON_SEEDS[:3]) if stated is None else (stated, None)
        whole = scenarios(puzzle, [next(sets)])
        if found := self.decisive([each for each in whole if each.is_usual], first_seeds):
            return found
        if puzzle.is_brief:
            usual = [each for each in scenarios(puzzle, sets) if each.is_usual]
            return self.decisive(usual, first_seeds) or Impasse()
        others = [each for each in whole if not each.is_usual] + scenarios(puzzle, sets)
        every = sorted(
            {*whole, *others}, key=lambda each: (each.rank, (whole + others).index(each))
        )
        if found := self.decisive(others, first_seeds) or self.decisive(every, COMMON_SEEDS[3:]):
            return found
        untrimmed = list(same_sets)
        found = (
            self._on_rarer_rows(trimmed, untrimmed, first_seeds)
            or self._within_an_input(whole, first_seeds)
            or self._own_but_changed(untrimmed, first_seeds)
            or self._with_no_common_seed(every)
        )
        if found is None or not _is_settled(found):
            self.work_left = WORK // 8
            found = self._on_rarer_rows(rarest, untrimmed, first_seeds) or found
        return found or self._failure(untrimmed)

    def _on_rarer_rows(
        self, made_by: RarerRows, sets: list[RowSet], seeds: Sequence[int | None]
    ) -> Recovered | Impasse | None:
        if self.nearest.evidence >= SURELY_THE_TABLE:
            return None
        stories = scenarios(
            self.puzzle, made_by(self.puzzle, sets, self.puzzle.checksums.training_rows)
        )
        return self.decisive([each for each in stories if each.is_usual], seeds)

    def _within_an_input(
        self, stories: list[Scenario], seeds: Sequence[int | None]
    ) -> Recovered | Impasse | None:
        story = next((x for x in stories if x.rank == 0 and self._screens(x)), None)
        if story is None or self.nearest.evidence >= SURELY_THE_TABLE:
            return None
        others = list(within_inputs(self.puzzle, story))
        self.screens |= dict.fromkeys(others, self._screens(story))
        return self.decisive(others, seeds)

    def _with_no_common_seed(self, every: list[Scenario]) -> Recovered | Impasse | None:
        if self.nearest.evidence >= SURELY_THE_TABLE:
            return None  # the split is found, and a looser check would only hide what fails on it
        unsplit = self._without_split(every)
        if isinstance(unsplit, Recovered) and unsplit.split:
            return unsplit
        usual = [each for each in every if each.is_usual and self._screens(each)]
        could_decide = any(
            self._most_evidence(each) > DECISIVE + log(self.tried + 1) for each in usual
        )
        needs_split = not isinstance(unsplit, Recovered) and self.lucky is None
        if (could_decide or needs_split) and (found := self.decisive(usual, OTHER_SEEDS)):
            return found
        if self.nearest.evidence >= SURELY_THE_TABLE:
            return None
        if isinstance(unsplit, Recovered) and unsplit.resampling and self.lucky:
            return self.lucky
        if isinstance(unsplit, Recovered) or unsplit.rivals or unsplit.is_about_outcome:
            return unsplit
        return self.lucky

    def _own_but_changed(self, sets: list[RowSet], seeds: Sequence[int | None]) -> Impasse | None:
        """A split that the inputs alone prove, or the outcome alone: the other has changed."""
        puzzle, first = self.puzzle, self.puzzle.checksums.tree(0)
        if self.has_match or self.nearest.evidence >= SURELY_THE_TABLE or not puzzle.outcomes:
            return None
        search = _Search(puzzle, work_left=WORK // 4, stocks=self.stocks)
        stories = (
            without_outcome(puzzle, sets) if first.knows_classes or first.sums is not None else []
        )
        for found, evidence in search._with_splits(stories, seeds):
            if isinstance(found, Impasse) and evidence - log(search.tried) >= DECISIVE:
                return None if found.rivals else Impasse(evidence=SURELY_THE_TABLE)
        by_outcome = split_by_roots(puzzle.checksums, scenarios(puzzle, sets), seeds, DECISIVE)
        if by_outcome is None:
            return None
        search.nearest = Impasse()  # one from another split would name an innocent column
        search._prove(*by_outcome, ())
        return Impasse(search._blamed(), evidence=SURELY_THE_TABLE)

    def _blamed(self) -> int:
        if self.nearest.input is None:
            return int(self.puzzle.checksums.tree(0).tree.asks[0])
        if self.nearest_proof is None or not all(self.puzzle.named):
            return self.nearest.input
        proof = replace(self.nearest_proof, reach=Reach.RARE, first_choices=None)
        return proof.culprit(self.nearest.input)

    def _failure(self, sets: list[RowSet]) -> Impasse:
        """Where a table of the right size fails: it may be the outcome, and no input."""
        puzzle, nearest, index = self.puzzle, self.nearest, self._blamed()
        nearest = nearest if nearest.input is None else replace(nearest, input=index)
        stories = without_outcome(puzzle, sets)
        if not stories or not puzzle.outcomes:
            return nearest
        is_outcome = nearest.input is None and any(map(self._screens, stories))
        suspect = puzzle.table.outcome.name if is_outcome else puzzle.column_of(index)
        return replace(nearest, suspect=suspect)

    def _most_evidence(self, story: Scenario) -> float:
        checksums, hypothesis = self.puzzle.checksums, story.hypothesis(next(story.splits([None])))
        evidence = replay_of(checksums.tree(0), hypothesis).surprises.sum()
        return float(evidence * min(checksums.tree_count, trees_of_evidence(checksums)))

    def decisive(
        self, stories: list[Scenario], seeds: Sequence[int | None]
    ) -> Recovered | Impasse | None:
        for found, evidence in self._with_splits(stories, seeds):
            self.has_match = True
            if (
                evidence - log(self.tried) >= DECISIVE
                or seeds[0] == self.puzzle.known.seed is not None
            ):
                return found
            if isinstance(found, Recovered) and not found.resampling and evidence > log(self.tried):
                self.lucky = self.lucky or found
        return None

    def _with_splits(
        self, stories: list[Scenario], seeds: Sequence[int | None]
    ) -> Iterator[tuple[Recovered | Impasse, float]]:
        first = self.puzzle.checksums.tree(0)
        for seed in seeds if not first.is_sample else ():
            for story in filter(self._screens, stories):
                for split in story.splits([seed]):
                    if self.work_left <= 0:
                        return
                    self.work_left -= story.count + WORK_PER_SPLIT
                    self.tried += 1
                    replay = replay_of(first, story.hypothesis(split))
                    if not replay.fits(0, replay.amounts.sum(axis=1)):
                        continue
                    choices = [
                        s.ingredient for s in self._screens(story) if s.passing(replay).any()
                    ]
                    if choices and (
                        found := self._prove(story, split, list(dict.fromkeys(choices)))
                    ):
                        yield found

    def _screens(self, story: Scenario) -> list[Screen]:
        """None at all where the kept rows could not hold the stored ones."""
        if story not in self.screens:
            holding = replay_of(self.puzzle.checksums.tree(0), story.hypothesis(None))
            holds = holding.fits(0, holding.amounts.sum(axis=1))
            self.screens[story] = (
                screens_for(self.puzzle, self._stock(story), holding) if holds else []
            )
        return self.screens[story]

    def _stock(self, story: Scenario) -> Stock:
        if story.row_set not in self.stocks:
            self.stocks[story.row_set] = Stock(
                self.puzzle.table, self.puzzle.known, story.row_set.rows
            )
        return self.stocks[story.row_set]

    def _prove(
        self, story: Scenario, split: Split | None, choices: Sequence[Ingredient]
    ) -> tuple[Recovered | Impasse, float] | None:
        """A preparation or a question, with its evidence; None where every option fails."""
        hypothesis = story.hypothesis(split)
        training = hypothesis.training
        real = None if training is None else training[training != SYNTHETIC]
        stock = self._stock(story).for_split(real)
        proof = TreeProof(self.puzzle, hypothesis, stock, Reach.PLAIN, choices)
        for result in self._attempts(story, split, proof):
            if isinstance(result, Settled) and story.ignores_outcome:
                return Impasse(), result.evidence
            if isinstance(result, Settled):
                self.last_settled = result
                recovered = self._recovered(story, split, result)
                return (replace(recovered, training=real), result.evidence) if recovered else None
            if result.rivals:
                return result, result.evidence
            evidence = result.evidence - log(self.tried + 1)
            if self.nearest.input is None or (split and evidence >= self.nearest.evidence):
                self.nearest = replace(result, evidence=evidence)
                self.nearest_proof = proof if split else None
        return None

    def _attempts(
        self, story: Scenario, split: Split | None, plain: TreeProof
    ) -> Iterator[Settled | Impasse]:
        """Each reaches further than the last."""
        evidence = 0.0
        for reach in self._reaches(story, split):
            is_likely = evidence > 0 or not split or split.seed in (None, *COMMON_SEEDS[:3])
            if reach is Reach.ALTERED and not is_likely:
                break
            self.work_left -= SPLITS_PER_PROOF * (story.count + WORK_PER_SPLIT)
            proof = replace(plain, reach=reach, replays=[])
            result = proof.run()
            self.work_left -= WORK_PER_OPTION * proof.options_tried
            evidence = max(evidence, result.evidence)
            is_small = reach is Reach.PLAIN and result.evidence < SMALL_TREE
            if split and is_small and isinstance(result, Settled):
                exact = self._exact_evidence(story, split, result)
                result = replace(result, evidence=max(result.evidence, exact))
            yield result
        if split and not story.resampling and not story.ignores_outcome and self._met_blanks:
            result = replace(plain, met_blanks=self._met_blanks, replays=[]).run()
            result = replace(result, evidence=max(evidence, result.evidence))
            yield replace(result, is_unique=False) if isinstance(result, Settled) else result

    @property
    def _is_deep(self) -> bool:
        return len(self.puzzle.checksums.tree(0).tree) >= DEEP_TREE

    @cached_property
    def _met_blanks(self) -> frozenset[int]:
        return inputs_that_met_blanks(self.puzzle)

    def _exact_evidence(self, story: Scenario, split: Split, settled: Settled) -> float:
        """For a tree of a few leaves, the cautious estimate would waste what little they show."""
        first, rows = self.puzzle.checksums.tree(0), story.row_set.rows
        is_plain = split.seed is not None and first.draws is None and not story.resampling
        if not is_plain or first.by_class is None or story.outcome is None:
            return 0.0
        leaves, found = self._leaves(settled, rows), np.zeros_like(first.by_class)
        is_counted = (leaves >= 0) & (story.outcome[rows] < found.shape[1])
        np.add.at(found, (leaves[is_counted], story.outcome[rows][is_counted].astype(np.intp)), 1)
        ends = first.tree.leaves
        return surprise_of_split(first.by_class[ends], found[ends], split.kind == "stratified")

    def _leaves(self, settled: Settled, rows: Ints) -> Ints:
        """Of the first tree."""
        return self.puzzle.checksums.tree(0).tree.route(self._values(settled, rows))

    def _values(self, settled: Settled, rows: Ints) -> list[Floats]:
        values = [np.zeros(len(rows))] * len(self.puzzle.schema.columns)
        for index, options in settled.chosen.items():
            values[index] = options.values(rows)[0]
        return values

    def _reaches(self, story: Scenario, split: Split | None) -> list[Reach]:
        """The weaker the check, the fewer preparations may be tried: one would pass by luck."""
        reaches = [Reach.PLAIN, Reach.SCALED]
        if split is None:
            is_weak = story.resampling or not self.puzzle.checksums.midway
            if is_weak:
                return reaches
            return [*reaches, Reach.RARE, *([Reach.ALTERED] if self._is_deep else [])]
        columns = self.puzzle.table.columns.values()
        counts = [c.levels.blank for c in columns if c.numbers is None and c.has_few_levels]
        if any(ALWAYS_PERMUTED < count <= MOST_PERMUTED for count in counts):
            reaches.append(Reach.ORDERS)
        reaches.append(Reach.RARE)
        if any(count > MOST_PERMUTED for count in counts):
            reaches.append(Reach.ANY_ORDER)
        return [*reaches, Reach.ALTERED]

    def _recovered(
        self, story: Scenario, split: Split | None, settled: Settled
    ) -> Recovered | None:
        recodings = refusing_blanks(completed(self.puzzle, settled.chosen), settled.unknown_fills)
        coding, first = self._coding(story, settled), self.puzzle.checksums.tree(0)
        if coding is None:
            return None
        return Recovered(
            recodings,
            frozenset(settled.chosen),
            coding,
            story.row_set,
            split,
            resampling=story.resampling,
            is_unique=settled.is_unique,
            checks_outcomes=story.outcome is not None
            and (first.by_class is not None or (first.sums is not None and split is not None)),
            suspect=None if split is None else self._changed_amounts(story, split, settled, coding),
        )

    def _changed_amounts(
        self, story: Scenario, split: Split, settled: Settled, coding: OutcomeCoding
    ) -> str | None:
        """The outcome's name, where a booster's first tree was not grown on it."""
        puzzle, first = self.puzzle, self.puzzle.checksums.tree(0)
        if not puzzle.checksums.has_squared_steps:
            return None
        rows = replay_of(first, story.hypothesis(split)).rows
        outcome = coding.as_learned(puzzle.table.outcome, puzzle.schema)[rows]
        is_own = gives_first_values(first.tree, self._leaves(settled, rows), outcome)
        return None if is_own else puzzle.table.outcome.name

    def _coding(self, story: Scenario, settled: Settled) -> OutcomeCoding | None:
        """Where the trees count rows but not outcomes, their answers tell which is which."""
        puzzle, first = self.puzzle, self.puzzle.checksums.tree(0)
        if story.coding is not None and (first.knows_classes or first.sums is not None):
            return story.coding
        if len(puzzle.outcomes) == 1 and story.coding is not None:
            return story.coding
        rows = story.row_set.rows[:: 1 + len(story.row_set.rows) // 3_000]
        answers = np.full(len(puzzle.table), np.nan)
        answers[rows] = puzzle.predict(self._values(settled, rows))
        if story.coding is None:
            return coding_by_answers(puzzle.table.outcome, answers, len(puzzle.schema.classes))

        def loss(coding: OutcomeCoding) -> float:
            gaps = np.abs(coding.as_learned(puzzle.table.outcome, puzzle.schema) - answers)
            return float(np.nanmean(np.sign(gaps) if puzzle.schema.classes else gaps))

        best = min(puzzle.outcomes, key=loss)
        curved = [each for each in puzzle.outcomes if each.curve]
        if best.curve and len(curved) > 1:
            return _unbiased(
                [(c, c.as_learned(puzzle.table.outcome, puzzle.schema)) for c in curved], answers
            )
        return best

    def _without_split(self, stories: list[Scenario]) -> Recovered | Impasse:
        """The first story under which the table holds all that the trees counted."""
        stories = [x for x in stories if x.coding is None or x.coding in self.puzzle.outcomes]
        possible = sorted(filter(self._screens, stories), key=_plainness)
        least_work_left = self.work_left - WORK // 2
        for story in possible[:MOST_SCENARIOS_UNSPLIT]:
            if self.work_left < least_work_left:
                break
            if isinstance(found := self._holding(story), Recovered):
                settled, found = self.last_settled, self._beside_rivals(found, story, possible)
                if settled and isinstance(found, Recovered) and not found.has_rival_rows:
                    return self._deduced(story, settled) or found
                return found
            if found is not None:
                return found
        return self.nearest

    def _deduced(self, story: Scenario, settled: Settled) -> Recovered | None:
        """A forest's many leaves can pick out its rows, though no seed gives them."""
        puzzle, rows = self.puzzle, story.row_set.rows
        if story.resampling or story.outcome is None or not story.is_usual:
            return None  # the rest may hold rows that were dropped, and not tested
        if not can_be_deduced(puzzle.checksums, len(rows)):
            return None
        values = self._values(settled, rows)
        deduced = deduced_split(
            puzzle.checksums, values, story.outcome[rows], puzzle.predict(values)
        )
        if deduced is None:
            return None
        proved, _ = self._prove(story, Split("deduced", deduced.order), ()) or (None, 0.0)
        if not isinstance(proved, Recovered):
            return None
        return replace(proved, is_unique=proved.is_unique and deduced.is_unique)

    def _beside_rivals(
        self, found: Recovered, story: Scenario, possible: list[Scenario]
    ) -> Recovered | Impasse:
        """With no split, another outcome coding or another set of rows may hold just as well."""
        others = [s for s in possible if s is not story and s.resampling == story.resampling]
        for twin in others if found.outcome != OutcomeCoding() else ():
            rival = self._holding(twin) if twin.row_set is story.row_set else None
            if isinstance(rival, Recovered) and rival.outcome != found.outcome:
                return Impasse(is_about_outcome=True)
        peers = [s for s in others if s.is_commonest and s.coding == story.coding]
        for peer in peers[:MOST_PEERS] if story.is_commonest and not story.resampling else ():
            if isinstance(rival := self._holding(peer), Recovered):
                for index in sorted(found.shown & rival.shown):
                    own, theirs = found.recodings[index], rival.recodings[index]
                    if (
                        own
                        and theirs
                        and (own.centre, own.spread) != (theirs.centre, theirs.spread)
                    ):
                        return Impasse(index, (own, replace(own, spread=theirs.spread)))
        return replace(found, has_rival_rows=self._has_rival_rows(story, others))

    def _has_rival_rows(self, story: Scenario, others: list[Scenario]) -> bool:
        """Whether the stored rows could as well be a part of more or fewer of the table's."""
        if story.resampling or story.count == story.sizes[0]:
            return False
        peers = [s for s in others if s.rank == story.rank and s.coding == story.coding]
        return len(peers) > MOST_SCENARIOS_UNSPLIT or any(map(self._holding, peers))

    def _holding(self, story: Scenario) -> Recovered | Impasse | None:
        choices = list(dict.fromkeys(screen.ingredient for screen in self._screens(story)))
        found, _ = self._prove(story, None, choices) or (None, 0.0)
        if not isinstance(found, Recovered):
            return found
        stored = self.puzzle.checksums.tree(0).tree
        is_evident = is_beyond_coincidence(
            stored.sizes[stored.leaves], story.count / story.sizes[0]
        )
        if story.resampling and not is_evident and not any(self.puzzle.named):
            return None  # one class of a small tree is too little to tell nameless inputs by
        if len(found.outcome.labels) > len(self.puzzle.schema.classes) and not is_evident:
            return None  # nor can a small tree show which labels were taken together
        return replace(found, holds_training=story.is_usual or is_evident)


def _is_settled(found: Recovered | Impasse) -> bool:
    """Whether the rows are, even if some column is not."""
    if isinstance(found, Recovered):
        return found.split is not None
    return found.evidence >= SURELY_THE_TABLE


def _plainness(story: Scenario) -> tuple[int, ...]:
    dropped = story.row_set.blanks_dropped, story.row_set.copies_dropped
    return story.rank, not story.is_commonest, sum(map(bool, dropped)), *dropped


def _unbiased(curves: list[tuple[OutcomeCoding, Floats]], answers: Floats) -> OutcomeCoding | None:
    """Of log and log1p, the one about which the answers centre; None if that cannot be told."""
    (best, own), (_, other) = sorted(curves, key=lambda each: abs(np.nanmean(each[1] - answers)))
    gaps = (own - answers)[~np.isnan(own - answers)]
    difference = abs(np.nanmean(own - other))
    is_clear = difference > 4 * gaps.std() / np.sqrt(len(gaps))
    return best if is_clear or difference < NEGLIGIBLE else None
