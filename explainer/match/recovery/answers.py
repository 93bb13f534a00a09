"""Settles an ensemble's codes by its answers, where its counts cannot be replayed.

Its trees were fitted to these very rows, so any other codes predict them worse.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explainer.match.outcomes import OutcomeCoding
from explainer.match.recovery.options import Options
from explainer.match.recovery.results import Puzzle
from explainer.match.recovery.row_sets import row_sets
from explainer.match.recovery.stock import Reach, Stock
from explainer.match.stated import Known, codes_of
from explainer.match.units import number_cuts
from explainer.model.ensemble import Ensemble
from explainer.model.schema import Floats, Ints, Kind
from explainer.read.models.opaque import Opaque

MOST_ROWS = 3_000
MOST_CODINGS = 2
TREES_READ = 20
CLEARLY_WORSE = 3.0  # standard errors
BY_CHANCE = 0.01


def codes_by_answers(puzzle: Puzzle, model: Opaque) -> Known | None:
    """None unless each column of words has one numbering that beats all its rivals."""
    ensemble, classes = model.ensemble, len(puzzle.schema.classes)
    codings = puzzle.outcomes if classes else puzzle.outcomes[:1]
    if ensemble is None or not all(puzzle.named) or not 0 < len(codings) <= MOST_CODINGS:
        return None
    kept = next(row_sets(puzzle.table, (), classes)).rows
    supply = _supply(puzzle, ensemble, kept)
    coded = {j: each for j, each in supply.items() if each.form == "codes" and len(each) > 1}
    if not coded or not _is_cut_between_codes(ensemble, coded):
        return None
    rows = kept[:: 1 + len(kept) // MOST_ROWS]
    trials = [_Trial.begun(puzzle, ensemble, supply, rows, coding) for coding in codings]
    swept = {trial: trial.sweep(coded) for trial in trials}
    best, *others = sorted(trials, key=lambda each: each.losses().sum())
    survivors = swept[best] or best.sweep(coded) or best.sweep(coded)
    if survivors is None:
        return None
    rivals = [best.losses_of_a_guess(), *(each.losses() for each in others)]
    if not all(_is_clear(losses - best.losses()) for losses in rivals):
        return None
    live = _if_alphabetical(survivors, coded)
    if not all(best.agree(index, options) for index, options in live.items()):
        return None
    codes = codes_of([options.recoding() for options in live.values()])
    return replace(puzzle.known, codes={**codes, **puzzle.known.codes}, outcome=best.coding)


def _supply(puzzle: Puzzle, ensemble: Ensemble, kept: Ints) -> dict[int, Options]:
    """The unscaled ways for each input that is asked about, with whole numbers for codes."""
    stock, supply = Stock(puzzle.table, puzzle.known, kept, doubts_every_order=True), {}
    for index in sorted(ensemble.asked):
        ingredient, column = puzzle.named[index], puzzle.schema.columns[index]
        assert ingredient is not None
        raw = puzzle.table.columns[ingredient.column]
        is_text = ingredient.level is None and column.kind is Kind.NUMBER and raw.numbers is None
        made = (
            []
            if is_text and not raw.has_few_levels
            else stock.options(ingredient, column, Reach.PLAIN)
        )
        if not made:
            return {}
        is_whole = (np.nan_to_num(made[0].table) % 1 == 0).all(axis=1)
        supply[index] = made[0].take(is_whole) if is_text and is_whole.any() else made[0]
    return supply


def _is_cut_between_codes(ensemble: Ensemble, coded: dict[int, Options]) -> bool:
    """Not so where the codes were scaled, or were each category's rate."""
    for number in range(min(len(ensemble), TREES_READ)):
        for index, cuts in number_cuts(ensemble.member(number)).items():
            if index in coded:
                is_half = np.abs(2 * cuts - np.round(2 * cuts)) < 1e-3
                if not (is_half & (np.abs(cuts) < coded[index].raw.levels.blank + 1.1)).all():
                    return False
    return True


def _if_alphabetical(live: dict[int, Options], tried: dict[int, Options]) -> dict[int, Options]:
    """One encoder for all the columns, where so few orders are left that this is no chance."""
    for options in live.values():
        if not options.is_alphabetical[: 1 if options.raw.is_flag else None].any():
            return live
    if np.prod([len(live[index]) / len(tried[index]) for index in live]) > BY_CHANCE:
        return live
    return {index: _from_one_start(each.take(each.is_alphabetical)) for index, each in live.items()}


def _from_one_start(options: Options) -> Options:
    """An encoder counts from 0. Codes from 1 are left only where those are clearly worse."""
    starts = np.fmin.reduce(options.table[:, :-1], axis=1)
    return options.take(starts == starts.min())


def _is_clear(gains: Floats) -> bool:
    return bool(gains.sum() > CLEARLY_WORSE * np.sqrt(gains @ gains))


@dataclass(eq=False)
class _Trial:
    ensemble: Ensemble
    coding: OutcomeCoding
    rows: Ints
    outcome: Floats
    values: list[Floats]  # by the best way so far for each input
    weights: Floats  # of the classes, as the model seems to have had them

    @classmethod
    def begun(
        cls,
        puzzle: Puzzle,
        ensemble: Ensemble,
        supply: dict[int, Options],
        rows: Ints,
        coding: OutcomeCoding,
    ) -> "_Trial":
        values = [np.zeros(len(rows))] * len(puzzle.named)
        for index, options in supply.items():
            values[index] = options.take([0]).values(rows)[0]
        outcome = coding.as_learned(puzzle.table.outcome, puzzle.schema)[rows]
        return cls(ensemble, coding, rows, outcome, values, np.ones(len(puzzle.schema.classes)))

    def losses(self, values: Sequence[Floats] | None = None) -> Floats:
        return self._losses(self.ensemble.outputs(values or self.values))

    def losses_of_a_guess(self) -> Floats:
        outputs = self.ensemble.outputs(self.values)
        return self._losses(0 * outputs + np.nanmean(outputs, axis=0))

    def _losses(self, outputs: Floats) -> Floats:
        """Squared errors, and 0 for a row with no answer."""
        if not len(self.weights):
            return np.nan_to_num((outputs[:, 0] - self.outcome) ** 2)
        chances = outputs / self.weights
        chances /= chances.sum(axis=1, keepdims=True)
        flags = self.outcome[:, None] == np.arange(len(self.weights))
        return np.asarray(np.nan_to_num(((chances - flags) ** 2).sum(axis=1)))

    def _reweigh(self) -> None:
        """Else a model that was made to favour a rare class would prefer any codes that do not."""
        outputs = self.ensemble.outputs(self.values)
        due = (self.outcome[:, None] == np.arange(len(self.weights))).mean(axis=0)
        for _ in range(30 if len(self.weights) else 0):
            chances = outputs / self.weights
            found = np.nanmean(chances / chances.sum(axis=1, keepdims=True), axis=0)
            self.weights = self.weights * (found + 1e-9) / (due + 1e-9)

    def sweep(self, coded: dict[int, Options]) -> dict[int, Options] | None:
        """Betters one column at a time. If none changed: the ways that are not clearly worse."""
        self._reweigh()
        found, is_still = {}, True
        for index, options in coded.items():
            found[index], is_better = self._leading(index, options)
            if is_better:
                self.values[index], is_still = found[index].take([0]).values(self.rows)[0], False
        return found if is_still else None

    def _leading(self, index: int, options: Options) -> tuple[Options, bool]:
        """The best first; and whether the present way is clearly worse."""
        codes, places = np.unique(options.table, return_inverse=True)
        places, levels = places.reshape(options.table.shape), options.of_rows[self.rows]
        losses = np.array([self.losses(self._with(index, np.full(len(levels), x))) for x in codes])
        every_level = np.arange(len(options.table[0]))
        members = levels[:, None] == every_level
        totals = (losses @ members)[places, every_level].sum(axis=1)
        best = int(totals.argmin())
        gaps = losses - losses[places[best, levels], np.arange(len(levels))]
        squares = (gaps**2 @ members)[places, every_level].sum(axis=1)
        is_close = totals - totals[best] <= CLEARLY_WORSE * np.sqrt(squares)
        order = np.argsort(totals, kind="stable")
        present = gaps[np.searchsorted(codes, self.values[index]), np.arange(len(levels))]
        return options.take(order[is_close[order]]), _is_clear(present)

    def _with(self, index: int, own: Floats) -> list[Floats]:
        return [own if j == index else each for j, each in enumerate(self.values)]

    def agree(self, index: int, options: Options) -> bool:
        """Whether the model answers alike under all these ways."""
        if options.is_probe.any() or len(options) > 64:
            return False
        if len(options) == 1:
            return True
        ways = options.values(self.rows)
        first, *others = (self.ensemble.outputs(self._with(index, each)) for each in ways)
        return all(np.array_equal(first, each, equal_nan=True) for each in others)
