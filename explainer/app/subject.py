"""Finds out what can be said of a model itself, with rows or without."""

from dataclasses import replace

import numpy as np

from explainer.match.asking import Asked
from explainer.measure import influence
from explainer.model.calibrated import Calibrated
from explainer.model.ensemble import Ensemble
from explainer.model.evidence import MOST_COLUMNS_SHOWN
from explainer.model.linear import Linear
from explainer.model.subject import Subject
from explainer.read.models.non_tree import NonTreeModel

MOST_RANKED = 60


def ranked_columns(subject: Subject) -> tuple[int, ...]:
    """The columns that may move the model, the most important first."""
    unused = set(subject.never_used)
    order = np.argsort(-subject.importance, kind="stable").tolist()
    return tuple(index for index in order if index not in unused)[:MOST_RANKED]


def subject_on_rows(model: NonTreeModel, taught: Asked, test: Asked | None) -> Subject:
    rows = influence.rows_to_ask(taught.rows.take(~np.isnan(taught.answers)))
    own = taught.scorer.pushes(rows.values)
    pushes = influence.shuffling_pushes(taught.scorer, rows) if own is None else own.by_column
    subject = replace(
        _structure(model),
        importance=influence.as_shares(np.abs(pushes).mean(axis=2).sum(axis=0)),
        importance_is="shuffling" if own is None else "contributions",
    )
    ranked = [index for index in ranked_columns(subject) if subject.importance[index] > 0]
    subject = replace(subject, pulls=influence.pulls_in(rows, pushes, ranked))
    if test is None:
        return subject
    rises = influence.rises_in_error(test.answer, test.rows, ranked[:MOST_COLUMNS_SHOWN])
    return replace(subject, shuffled=rises)


def subject_alone(model: NonTreeModel) -> Subject:
    subject, parts = _structure(model), _parts(model)
    if gains := [part.gains() for part in parts if isinstance(part, Ensemble)]:
        shares = influence.as_shares(np.sum(gains, axis=0))
        return replace(subject, importance=shares, importance_is="gain")
    if not isinstance(model.scorer, Linear):
        return subject
    subject = replace(subject, pulls=influence.pulls_of_terms(model.scorer.equation))
    spreads = model.scorer.spreads()
    if spreads is None:
        return subject
    return replace(subject, importance=influence.as_shares(spreads), importance_is="terms")


def _parts(model: NonTreeModel) -> list[Ensemble | Linear]:
    if isinstance(model.scorer, Calibrated):
        return [fold.model for fold in model.scorer.folds]
    return [model.scorer] if isinstance(model.scorer, Ensemble | Linear) else []


def _structure(model: NonTreeModel) -> Subject:
    parts, width = _parts(model), len(model.schema.columns)
    used = frozenset[int]().union(*(part.asked for part in parts))
    return Subject(
        model.name,
        model.kind,
        model.library,
        sum(len(part) for part in parts if isinstance(part, Ensemble)),
        np.zeros(width),
        "unknown",
        never_used=tuple(index for index in range(width) if parts and index not in used),
        weighted=model.weighted,
        threshold=model.decision.threshold,
        threshold_class=model.decision.threshold_class,
    )
