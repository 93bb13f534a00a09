"""What a fitted StandardScaler stores of its rows: their number, and each mean and variance."""

from dataclasses import dataclass

from explainer.model.schema import Kind, Schema
from explainer.read.models.sklearn.features import Feature, Moments
from explainer.read.models.sklearn.inputs import Source


@dataclass(frozen=True, eq=False)
class ScaledInput:
    before: Feature  # the steps that came before the scaler
    moments: Moments


def scaled_inputs(source: Source, schema: Schema) -> dict[int, ScaledInput]:
    """By number column. `source` has been through all the steps."""
    found: dict[int, ScaledInput] = {}
    if source.tracer.resampled:  # the scaler may have seen rows that are not in any table
        return found
    for feature in source.features:
        if schema.columns[feature.column].kind is Kind.NUMBER:
            for position, step in enumerate(feature.steps):
                if step.moments and not feature.before(position).is_discrete:
                    made = ScaledInput(feature.before(position), step.moments)
                    found.setdefault(feature.column, made)
    return found
