"""What a linear model's solver was given under one story, and how far that is from its weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from explainer.match.recovery.options import Options
from explainer.match.recovery.samplers import (
    NEIGHBOURS,
    Added,
    by_copying,
    by_smote,
    nearest_rows,
    rarer_classes,
)
from explainer.match.recovery.slopes import Slopes
from explainer.match.scalings import SCALERS, centres_and_spreads
from explainer.model.schema import Floats, Kind

MOST_RARE_ROWS = 3_000  # their distances are held at once

# Where a sampler came: after every step, before the model's own, or before a lost scaler too.
Stage = Literal["features", "inputs", "unscaled"]
# A frame's columns get their types back, so new rows lose fractions, or a dummy's become True.
Types = Literal["floats", "integers", "booleans"]


@dataclass(frozen=True, eq=False)
class LearnedRows:
    real: Slopes  # on the training rows, in the learner's order
    added: Added | None = None
    stage: Stage = "features"
    types: Types = "floats"
    roundings: int = 1  # of a solver's path, of which the nearest counts
    directions: int = 0  # of most bend, where only the slopes in those count

    def choosing(self, index: int, options: Options) -> "LearnedRows":
        return replace(self, real=self.real.choosing(index, options))

    @cached_property
    def misfit(self) -> float:
        slopes = self._slopes
        if self.directions:
            return float(
                slopes.by_direction(self.directions, np.ones((1, len(slopes.rows))))[0, -1]
            )
        if not slopes.optimum.iterations:
            return slopes.misfit
        return min(map(slopes.misfit_of_path, range(self.roundings)))

    @cached_property
    def points(self) -> Floats:
        """(columns, rows), as the sampler got them."""
        if self.stage == "features":
            return self.real.design
        chosen = self.real.chosen.values()
        ways = map(_unscaled, chosen) if self.stage == "unscaled" else chosen
        return np.vstack([each.values(self.real.rows) for each in ways])

    @cached_property
    def chosen(self) -> dict[int, Options]:
        """With any scaler that came after the sampler fitted on its rows too."""
        if self.stage != "unscaled":
            return dict(self.real.chosen)
        pairs = zip(self.real.chosen.items(), self._resampled, strict=True)
        return {index: _refitted(own, values) for (index, own), values in pairs}

    @cached_property
    def _resampled(self) -> Floats:
        assert self.added is not None
        new = self.added.values(self.points)
        for place, own in enumerate(self.real.chosen.values()) if self.types != "floats" else ():
            if _is_whole(own, self.points[place]):
                is_boolean = self.types == "booleans" and own.form == "dummy"
                new[place] = new[place] != 0 if is_boolean else np.trunc(new[place])
        return np.hstack([self.points, new])

    @cached_property
    def _slopes(self) -> Slopes:
        real, optimum = self.real, self.real.optimum
        if self.added is None:
            return real
        outcome = np.append(real.outcome, real.outcome[self.added.starts])
        if self.stage == "features":
            return real.on(self._resampled, outcome)
        design = np.zeros((len(real.design), len(outcome)))
        for (index, own), values in zip(self.chosen.items(), self._resampled, strict=True):
            given = (values - own.centres) / own.spreads if self.stage == "unscaled" else values
            for place in optimum.features_of(index):
                design[place] = optimum.feature_values(place, given)
        return real.on(design, outcome)


def oversampled(real: Slopes, seeds: list[int]) -> Iterator[LearnedRows]:
    """Each usual way in which a sampler with one of these seeds may have added to the rows."""
    sizes = [len(rows) for rows, _ in rarer_classes(real.outcome)]
    if not sizes or min(sizes) <= NEIGHBOURS or max(sizes) > MOST_RARE_ROWS:
        return
    for stage in _stages(real):
        base = LearnedRows(real, stage=stage)
        types = _types(base)
        if stage == "inputs" and np.array_equal(base.points, real.design):
            types.remove("floats")  # that was tried on the features
        if not types:
            continue
        nearest = nearest_rows(base.points, real.outcome)
        for seed in seeds:
            added = by_smote(real.outcome, nearest, seed)
            yield from (replace(base, added=added, types=each) for each in types)
            if stage != "inputs":
                yield replace(base, added=by_copying(real.outcome, seed))


def _stages(real: Slopes) -> list[Stage]:
    inputs = real.optimum.inputs
    if inputs.tracer.resampled or any(x.kind is not Kind.NUMBER for x in inputs.schema.columns):
        return ["features"]
    has_lost_scaler = any(map(_scaler, real.chosen.values()))
    return ["features", "inputs", "unscaled"] if has_lost_scaler else ["features", "inputs"]


def _types(rows: LearnedRows) -> list[Types]:
    if rows.stage == "features":
        return ["floats"]
    pairs = zip(rows.real.chosen.values(), rows.points, strict=True)
    forms = {own.form for own, values in pairs if _is_whole(own, values)}
    if "dummy" in forms:
        return ["floats", "integers", "booleans"]
    return ["floats", "integers"] if forms else ["floats"]


def _is_whole(own: Options, values: Floats) -> bool:
    """To pandas, a column of numbers that had blanks stays one of floats."""
    return not (values % 1).any() and not (own.form == "number" and np.isnan(own.of_rows).any())


def _scaler(own: Options) -> str | None:
    name = str(own.scalers[0]).partition(" ")[0]
    return name if name in SCALERS else None


def _unscaled(own: Options) -> Options:
    return replace(own, centres=np.zeros(1), spreads=np.ones(1)) if _scaler(own) else own


def _refitted(own: Options, values: Floats) -> Options:
    if (name := _scaler(own)) is None:
        return own
    distinct, counts = np.unique(values, return_counts=True)
    centres, spreads = centres_and_spreads(distinct[None, :], counts)
    place, scalers = list(SCALERS).index(name), np.array([f"{name} training"])
    return replace(own, centres=centres[place], spreads=spreads[place], scalers=scalers)
