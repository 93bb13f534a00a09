"""Finds a split from the outcome alone, by the totals at the roots of a model's trees."""

from collections.abc import Sequence
from math import log

import numpy as np

from explainer.match.recovery.replay import Hypothesis, replay_of
from explainer.match.recovery.scenarios import Scenario
from explainer.match.recovery.splits import Split
from explainer.read.models.sklearn.checksums import Checksums

MOST_ROOTS = 12


def split_by_roots(
    checksums: Checksums, stories: list[Scenario], seeds: Sequence[int | None], decisive: float
) -> tuple[Scenario, Split] | None:
    first, tried = checksums.tree(0), 0
    if first.sums is None and (first.draws is None or first.by_class is None):
        return None
    for story in (x for x in stories if x.is_usual and x.outcome is not None and not x.resampling):
        for split in story.splits(seeds):
            tried += 1
            if _evidence(checksums, story.hypothesis(split)) - log(tried) >= decisive:
                return story, split
    return None


def _evidence(checksums: Checksums, hypothesis: Hypothesis) -> float:
    """The log of the odds against a match by chance. Each tree of a forest drew its own rows."""
    evidence = 0.0
    for counted in map(checksums.tree, range(min(checksums.tree_count, MOST_ROOTS))):
        replay = replay_of(counted, hypothesis)
        if not replay.is_exact or not replay.fits(0, replay.amounts.sum(axis=1)):
            return 0.0
        if counted.sums is not None:
            return replay.surprise_of_sum
        if counted.by_class is not None and counted.draws is not None:
            evidence += 0.5 * np.log1p(np.pi * counted.by_class[0].min())
    return evidence
