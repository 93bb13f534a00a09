"""An amount that was rescaled, with the inputs or by a scaler of its own, before the fit."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explainer.match.outcomes import OutcomeCoding
from explainer.match.scalings import SCALERS, centres_and_spreads
from explainer.read.models.files.records import Record
from explainer.read.models.preparation import Preparation
from explainer.read.models.readings import Reading
from explainer.read.models.sklearn.tracing import SCALING

if TYPE_CHECKING:
    from explainer.match.raw_table import RawColumn


def scaled_codings(column: "RawColumn", is_exact: bool) -> list[OutcomeCoding]:
    """By each usual scaler, fitted on the whole column.

    Only an exact check tells a standard scaler from the same done by hand, over n - 1.
    """
    if column.numbers is None:
        return []
    values, counts = np.unique(column.numbers, return_counts=True)
    centres, spreads = centres_and_spreads(values[None, :], counts)
    ways = zip(SCALERS, centres[:, 0].tolist(), spreads[:, 0].tolist(), strict=True)
    scales = dict.fromkeys((c, s) for name, c, s in ways if is_exact or "by_hand" not in name)
    return [OutcomeCoding(scale=each) for each in scales if each != (0.0, 1.0)]


def in_table_units(
    reading: Reading, preparation: Preparation | None, coding: OutcomeCoding | None
) -> Reading:
    """The model as it reads the table's columns, and answers in the outcome's own units."""
    reading = reading.prepared(preparation, coding.curve if coding else None)
    if coding is None or coding.scale is None:
        return reading
    mean, scale = np.array(coding.scale)[:, None]
    state = {"with_mean": True, "with_std": True, "mean_": mean, "scale_": scale, "var_": scale**2}
    state["n_samples_seen_"] = 0
    recipe, scaler = reading.assembly.recipe, Record(f"{SCALING}StandardScaler", state=state)
    recipe = replace(recipe, target_steps=(scaler, *recipe.target_steps))
    return Reading(replace(reading.assembly, recipe=recipe))
