"""A tree of our own as the file that `explain fit` writes."""

import json
import pickle
from dataclasses import replace

import numpy as np

from explainer.app.analysis import Analysis
from explainer.errors import UsageError
from explainer.findings.cautions import cautions, verdict
from explainer.findings.summary import Findings
from explainer.fit.estimators import estimator_of
from explainer.model.evidence import Model
from explainer.model.saved.state import to_state
from explainer.model.withholding import evidence_as_counted, fit_to_save, without_test


def model_file(analysis: Analysis, findings: Findings, suffix: str) -> bytes:
    model = _to_save(analysis, findings)
    if suffix == ".json":
        return json.dumps(to_state(model), ensure_ascii=False).encode()
    return pickle.dumps(estimator_of(model), protocol=4)


def notes_on_file(analysis: Analysis, findings: Findings) -> list[str]:
    """What the file lacks of the report's test."""
    if findings.evidence.test is None:
        return []
    test = evidence_as_counted(_to_save(analysis, findings)).test
    why = "since it holds no outcome of under 5 rows. Report from the table to have them all."
    if test is None:
        return [f"The file leaves out the test rows, {why}"]
    return (
        [f"The file leaves out {test.kept_back} of the test rows, {why}"] if test.kept_back else []
    )


def _to_save(analysis: Analysis, findings: Findings) -> Model:
    model = analysis.model
    is_ours = model.tree.origin.grown_here and not analysis.original
    if not is_ours or (model.equation and not model.equation.fitted_here):
        raise UsageError(
            "Only a tree that Explainer grew from a table can be saved, with no --compare. "
            "Keep other models in their own files."
        )
    members = findings.outline.members
    segments = [np.concatenate([members[n] for n in s.leaves]) for s in findings.segments]
    model = fit_to_save(model, segments)
    return without_test(model) if _is_judged_otherwise(model, findings) else model


def _is_judged_otherwise(saved: Model, findings: Findings) -> bool:
    """The test rows that it keeps back may be the very ones on which the tree beats a guess."""
    evidence = evidence_as_counted(saved)
    if evidence.test is None or not evidence.test.kept_back:
        return False
    later = replace(findings, evidence=evidence)
    return verdict(later, cautions(later)) != verdict(findings, cautions(findings))
