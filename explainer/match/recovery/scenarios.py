"""The stories of which rows a model learned from: rows kept, outcome, resampling and size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from explainer.match.outcomes import OutcomeCoding, codings_of_fewer_labels
from explainer.match.recovery.replay import SYNTHETIC, Hypothesis
from explainer.match.recovery.results import Puzzle, Resampling
from explainer.match.recovery.row_sets import RowSet, without_other_outcomes
from explainer.match.recovery.splits import Split, by_position, by_seed, usual_sizes
from explainer.model.schema import Floats, Ints
from explainer.read.models.sklearn.checksums import CountedTree

MOST_STRATA = 5
CHANCE = 5.0  # standard errors


@dataclass(frozen=True, eq=False)
class Scenario:
    row_set: RowSet
    coding: OutcomeCoding | None  # None where it is left to the model's answers
    outcome: Floats | None
    sizes: tuple[int, ...]  # of the training part, as the split made it
    resampling: Resampling | None = None
    strata: Ints | None = None  # the class of each row that was split, made-up ones last
    ignores_outcome: bool = False  # to tell whether the outcome alone is what fails
    has_other_strata: bool = False

    @property
    def count(self) -> int:
        return len(self.row_set.rows if self.strata is None else self.strata)

    @property
    def is_usual(self) -> bool:
        return self.sizes[0] in (self.count, *usual_sizes(self.count))

    @property
    def is_commonest(self) -> bool:
        return self.sizes[0] in (self.count, *usual_sizes(self.count)[:4])

    @property
    def keeps_order(self) -> bool:
        """Whether the learner got the real rows in the split's order."""
        return self.resampling is None or self.resampling.kind != "undersampled"

    @property
    def rank(self) -> int:
        """A size that is exactly a usual share counts for a story. Resampling comes last."""
        if self.resampling is None:
            return 0 if self.is_usual else 1
        return 2 if self.resampling.kind == "oversampled_first" else 3

    def splits(self, seeds: Iterable[int | None]) -> Iterator[Split]:
        """None stands for the splits that need no seed."""
        for seed in seeds:
            for size in self.sizes:
                if self.has_other_strata:
                    drawn = by_seed(self.count, size, self.strata, [] if seed is None else [seed])
                    yield from (replace(x, kind="random") for x in drawn if x.kind == "stratified")
                elif seed is None:
                    yield from by_position(self.count, size)
                else:
                    yield from by_seed(self.count, size, self.strata, [seed])

    def hypothesis(self, split: Split | None) -> Hypothesis:
        kept, training = self.row_set.rows, None
        if split is not None and self.count > len(kept):
            training = np.append(kept, SYNTHETIC)[split.training.clip(max=len(kept))]
        elif split is not None:
            training = kept[split.training]
        return Hypothesis(kept, self.outcome, training, self.resampling)


def scenarios(puzzle: Puzzle, row_sets: Iterable[RowSet]) -> list[Scenario]:
    """Those with a usual share for training come first, and those with resampling last."""
    found: list[Scenario] = []
    outcomes = {x: x.as_learned(puzzle.table.outcome, puzzle.schema) for x in puzzle.outcomes}
    for row_set in row_sets:
        for coding, outcome in outcomes.items():
            found += _with_outcome(puzzle, row_set, coding, outcome)
        found += _without_other_outcomes(puzzle, row_set)
        if len(puzzle.schema.classes) > 3 and OutcomeCoding() not in puzzle.outcomes:
            found += _with_outcome(puzzle, row_set, None, None)
    return sorted(found, key=lambda each: each.rank)


def _without_other_outcomes(puzzle: Puzzle, row_set: RowSet) -> Iterator[Scenario]:
    column, schema = puzzle.table.outcome, puzzle.schema
    codings = [x for x in puzzle.outcomes if len(x.labels) in (0, len(schema.classes))][:1]
    if puzzle.known.outcome is None and puzzle.checksums.tree(0).knows_classes:
        codings += codings_of_fewer_labels(column, schema)
    for coding in codings if schema.classes else ():
        outcome = coding.as_learned(column, schema)
        if fewer := without_other_outcomes(row_set, outcome, len(schema.classes)):
            yield from (x for x in _with_outcome(puzzle, fewer, coding, outcome) if x.is_usual)


def within_inputs(puzzle: Puzzle, story: Scenario) -> Iterator[Scenario]:
    """Stratified by a column of a few values, in place of the outcome."""
    for column in puzzle.table.columns.values():
        if column.has_few_levels and 1 < column.levels.blank <= MOST_STRATA:
            strata = column.levels.of_rows[story.row_set.rows]
            yield replace(story, strata=strata, has_other_strata=True)


def without_outcome(puzzle: Puzzle, row_sets: Iterable[RowSet]) -> list[Scenario]:
    """For the sets of rows of which the model's are all, or a usual share."""
    size = puzzle.checksums.training_rows
    found = (Scenario(each, None, None, (size or 0,), ignores_outcome=True) for each in row_sets)
    return [each for each in found if each.is_usual]


def _with_outcome(
    puzzle: Puzzle, row_set: RowSet, coding: OutcomeCoding | None, outcome: Floats | None
) -> Iterator[Scenario]:
    size, classes = puzzle.checksums.training_rows, len(puzzle.schema.classes)
    first, count = puzzle.checksums.tree(0), len(row_set.rows)
    sizes = (size,) if size else (count, *usual_sizes(count)[:4])
    if outcome is None or not classes:
        is_near = outcome is None or _has_mean(first, outcome[row_set.rows])
        if sizes[0] <= count and is_near:
            yield Scenario(row_set, coding, outcome, sizes)
        return
    strata = np.nan_to_num(outcome[row_set.rows], nan=classes).astype(np.intp)
    if sizes[0] <= count:
        yield Scenario(row_set, coding, outcome, sizes, None, strata)
    # Where some labels were dropped whole, whatever did that thinned the others too.
    has_dropped_labels = bool(coding and coding.labels) and (strata == classes).any()
    if first.by_class is not None and size and not has_dropped_labels:
        for resampling, own_sizes, own_strata in _resamplings(first.by_class[0], size, strata):
            if own_sizes:
                yield Scenario(row_set, coding, outcome, own_sizes, resampling, own_strata)


def _has_mean(first: CountedTree, outcome: Floats) -> bool:
    if first.sums is None:
        return True
    tree = first.tree
    gap = abs(first.sums[0] / tree.weights[0] - outcome.mean())
    return bool(gap <= 2 * CHANCE * outcome.std() / np.sqrt(tree.sizes[0]) + 1e-9)


def _resamplings(
    stored: Floats, size: int, strata: Ints
) -> Iterator[tuple[Resampling, tuple[int, ...], Ints]]:
    """Only where the stored classes are more even than the table's, beyond chance."""
    counts = np.bincount(strata, minlength=len(stored))[: len(stored)]
    stored = stored * size / stored.sum()
    largest, smallest = int(counts.argmax()), int(counts.argmin())
    due = counts[smallest] / len(strata) * size
    if stored[smallest] < due + 3 * np.sqrt(due) or stored[smallest] > 1.3 * stored[largest]:
        return

    def leaving(position: int) -> tuple[int, ...]:
        sizes = (len(strata), *usual_sizes(len(strata))[:12])
        gaps = [abs(n * counts[position] / len(strata) - stored[position]) for n in sizes]
        room = CHANCE * np.sqrt(stored[position]) / (1 if stored[position] % 1 else 2)
        return tuple(n for n, gap in zip(sizes, gaps, strict=True) if gap <= room)

    real_sizes = tuple(real for real in leaving(largest) if real < size)
    yield Resampling("oversampled", largest), real_sizes, strata
    made_up = np.repeat(np.arange(len(counts)), counts[largest] - counts)
    if size in usual_sizes(len(strata) + len(made_up)):
        yield Resampling("oversampled_first", largest), (size,), np.append(strata, made_up)
    yield Resampling("undersampled", smallest), leaving(smallest), strata
