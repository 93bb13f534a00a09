"""Rows go in and `Evidence` comes out: no later stage sees a row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from explainer.measure.identifiers import identifiers
from explainer.measure.leakage import leaks
from explainer.measure.own_answers import classes_answered, flagging_as_many, numbers_answered
from explainer.measure.profiles import profiles, with_test
from explainer.measure.rare_values import rare_categories
from explainer.measure.scored_rows import ScoredRows
from explainer.measure.sources import ArraySource, Lots, RowSource
from explainer.measure.stability import first_question_kept
from explainer.model.evidence import MOST_COLUMNS_SHOWN, Answers, Contest, Evidence, Sample
from explainer.model.outline import outline
from explainer.model.schema import Bools, Floats, Ints, Rows
from explainer.model.tallies import (
    FEWEST_TO_AVERAGE,
    classified,
    group_positions,
    margin_of_mean,
    tally,
    weighted,
    without_small_totals,
)
from explainer.model.tree import NO_ANSWER, Tree

ROWS_SHUFFLED = 20_000
MOST_SHUFFLES = 10


@dataclass(frozen=True, eq=False)
class AnsweredTable:
    """A tree's answers on one table, with the answers of its rivals on the same rows."""

    tree: Tree
    table: Rows
    source: str | None
    by_equation: Floats | None = None
    by_original: Floats | None = None
    original_chances: Floats | None = None
    # The equation's chance of the second of two classes, where it draws its line elsewhere than
    # the model does, so that their verdicts can't be compared as they stand.
    equation_chances: Floats | None = None
    whole: RowSource | None = None  # where `table` is only a sample

    @cached_property
    def at_hand(self) -> ArraySource:
        return ArraySource(self.table, self.reached)

    @property
    def all_rows(self) -> RowSource:
        return self.whole or self.at_hand

    @cached_property
    def reached(self) -> Ints:
        return self.tree.route(self.table.values)

    @property
    def usable(self) -> Bools:
        return self.at_hand.tally().is_usable

    @cached_property
    def rows(self) -> Rows:
        return self.table if self.usable.all() else self.table.take(self.usable)

    @property
    def outcome(self) -> Floats:
        assert self.rows.outcome is not None
        return self.rows.outcome

    @property
    def leaves(self) -> Ints:
        return self.at_hand.tally().usable.leaves

    @cached_property
    def predicted(self) -> Floats:
        return self.tree.predictions[self.leaves]

    @cached_property
    def scored(self) -> ScoredRows:
        if self.by_original is None:
            return ScoredRows.by_tree(self.tree, self.table, self.reached)
        own = self.by_original, self.original_chances
        return ScoredRows.by_answers(self.table, self.reached, *own)

    @property
    def all_scored(self) -> ScoredRows:
        """To count all the rows by. It may lack their columns."""
        return ScoredRows.of_lots(self.tree, self.whole.tally()) if self.whole else self.scored

    def losses(self, predicted: Floats, truth: Floats) -> Floats:
        if self.tree.schema.is_regression:
            return np.abs(predicted - truth)
        return np.asarray(predicted != truth, dtype=np.float64)


def measure(
    printed: Tree, data: AnsweredTable | None, test: AnsweredTable | None, earlier: Evidence
) -> Evidence:
    """What the rows show. A sample that `earlier` already holds, from a saved tree, stays."""
    evidence = earlier
    if data is not None and earlier.data is None:
        evidence = _with_data(earlier, printed, data)
    if given := [trial for trial in (data, test) if trial]:
        sources = [trial.all_rows for trial in given], [trial.at_hand for trial in given]
        evidence = replace(evidence, rare=rare_categories(printed, *sources) | earlier.rare)
    if test is None:
        return evidence
    sample = _sample(test, _known_guess(test.tree, evidence))
    if evidence.held_out and printed.schema.is_regression:
        evidence = replace(evidence, whole_test=sample)
        sample = without_small_totals(sample)  # as when it is saved, to give the same JSON
    evidence = replace(evidence, test=sample, shuffled={} if evidence.subject else _shuffled(test))
    if not evidence.data:
        return _with_pictures(evidence, printed, test)
    if evidence.subject and test.whole is None:
        tested = tuple(with_test(each, test.rows) for each in evidence.profiles)
        return replace(evidence, profiles=tested)
    return evidence


def _known_guess(tree: Tree, evidence: Evidence) -> float | None:
    """The median that a guesser would have known before the test, if anything tells it."""
    if evidence.data:
        return evidence.data.baseline
    return float(tree.predictions[0]) if tree.origin.statistic == "median" else None


def _with_data(evidence: Evidence, printed: Tree, data: AnsweredTable) -> Evidence:
    tree, sample = data.tree, _sample(data, None)
    return replace(
        _with_pictures(evidence, printed, data),
        data=sample,
        quartiles=_quartiles(printed, data) if tree.schema.is_regression else {},
        first_question_kept=first_question_kept(tree, data.rows),
    )


def _with_pictures(evidence: Evidence, printed: Tree, trial: AnsweredTable) -> Evidence:
    """What any rows with outcomes can show, be they old or new."""
    ranked = evidence.ranked_columns(printed) or printed.ranked_columns
    return replace(
        evidence,
        profiles=profiles(printed, trial.rows, trial.all_rows, ranked),
        identifiers=identifiers(trial.tree, trial.rows, ranked if evidence.subject else ()),
        leaks=leaks(trial.tree, trial.rows, ranked),
    )


def _sample(trial: AnsweredTable, guess: float | None) -> Sample:
    if trial.tree.schema.classes:
        guess = None
    elif guess is None:
        guess = trial.all_rows.median
    lots = trial.all_rows.tally(guess)
    sample = _counted(trial.tree, lots.usable, guess or 0.0)
    return replace(
        sample,
        source=trial.source,
        no_outcome=lots.cases(np.isnan(lots.outcome)),
        no_answer=lots.cases(~np.isnan(lots.outcome) & ~lots.is_usable),
        equation=_contest(trial, trial.predicted, _usable(trial, trial.by_equation)),
        original=_contest(trial, trial.predicted, _usable(trial, trial.by_original)),
        answers=_own_answers(trial, sample.baseline),
        fair_contest=_fair_contest(trial),
    )


def _counted(tree: Tree, lots: Lots, guess: float) -> Sample:
    cells, outcome, weights = group_positions(tree, lots.leaves), lots.outcome, lots.weights
    groups = tally(cells, outcome, len(tree.leaves), len(tree.schema.classes), weights)
    if tree.schema.classes:
        return classified(tree, groups)
    predicted = tree.predictions[lots.leaves]
    errors, guesses = np.abs(predicted - outcome), np.abs(guess - outcome)
    by_group = np.bincount(cells, weighted(errors, weights), len(tree.leaves)).clip(min=0.0)
    slopes = 2.0 * ((outcome > guess) != (outcome > predicted))
    margin = margin_of_mean(guesses - errors, weights, slopes)
    return Sample(None, groups, by_group, float(weighted(guesses, weights).sum()), margin, guess)


def _usable(trial: AnsweredTable, answers: Floats | None) -> Floats | None:
    return None if answers is None else answers[trial.usable]


def _own_answers(trial: AnsweredTable, guess: float) -> Answers | None:
    own, classes = _usable(trial, trial.by_original), len(trial.tree.schema.classes)
    if own is None or not (given := ~np.isnan(own)).any():
        return None
    own, truth = own[given], trial.outcome[given]
    if not classes:
        return numbers_answered(own, truth, guess)
    chances = _usable(trial, trial.original_chances)
    chances = (own[:, None] == np.arange(classes)) * 1.0 if chances is None else chances[given]
    return classes_answered(own, chances, truth, trial.predicted[given], guess)


def _fair_contest(trial: AnsweredTable) -> Contest | None:
    own, chances = _usable(trial, trial.by_original), _usable(trial, trial.equation_chances)
    if chances is None:
        return None if own is None else _contest(trial, own, _usable(trial, trial.by_equation))
    own = trial.predicted if own is None else own
    both, theirs = ~np.isnan(own + chances), np.full(len(own), np.nan)
    theirs[both] = flagging_as_many(chances[both], own[both])
    contest = _contest(trial, own, theirs)
    return contest and replace(contest, is_matched=True)


def _contest(trial: AnsweredTable, ours: Floats, theirs: Floats | None) -> Contest | None:
    if theirs is None or not (both := ~np.isnan(ours) & ~np.isnan(theirs)).any():
        return None
    ours, theirs, truth = ours[both], theirs[both], trial.outcome[both]
    losses = trial.losses(ours, truth), trial.losses(theirs, truth), trial.losses(ours, theirs)
    is_error = trial.tree.schema.is_regression
    tree, other, agreement = (float((loss if is_error else 1 - loss).mean()) for loss in losses)
    return Contest(len(truth), tree, other, agreement, margin_of_mean(losses[0] - losses[1]))


def _quartiles(printed: Tree, trial: AnsweredTable) -> dict[int, tuple[float, float]]:
    shown, groups = outline(printed), group_positions(printed, trial.leaves)
    quartiles = {}
    for node in shown.tree.leaves.tolist():
        values = trial.outcome[np.isin(groups, shown.members[node], kind="table")]
        if len(values) >= 2 * FEWEST_TO_AVERAGE:
            # Four digits are plenty, and keep a row's own value out of a saved tree.
            low, high = (float(f"{q:.4g}") for q in np.quantile(values, [0.25, 0.75]))
            quartiles[shown.sources[node]] = (low, high)
    return quartiles


def _shuffled(test: AnsweredTable) -> dict[int, float]:
    """The rise in error per case when one column's values are dealt out at random."""
    tree, random = test.tree, np.random.default_rng(0)
    chosen = random.permutation(len(test.rows))[:ROWS_SHUFFLED]
    chosen = np.tile(chosen, min(MOST_SHUFFLES, ROWS_SHUFFLED // len(chosen)))
    asked = {0, *tree.asked}
    values = [column[chosen] if i in asked else column for i, column in enumerate(test.rows.values)]
    truth = test.outcome[chosen]
    before = test.losses(test.predicted[chosen], truth)
    rises = {}
    for column in tree.ranked_columns[:MOST_COLUMNS_SHOWN]:
        dealt = [*values[:column], random.permutation(values[column]), *values[column + 1 :]]
        reached = tree.route(dealt)
        rise = test.losses(tree.predictions[reached], truth) - before
        rises[column] = float(np.where(reached == NO_ANSWER, 0.0, rise).mean())
    return rises
