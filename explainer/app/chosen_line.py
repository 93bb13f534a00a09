"""The focus outcome, and a model whose verdicts follow the line that the user chose for it."""

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from explainer.app import config_checks
from explainer.app.inputs import Inputs
from explainer.config import Config
from explainer.errors import UsageError
from explainer.findings.summary import Findings
from explainer.model.evidence import Evidence, Model, Sample
from explainer.model.schema import Schema
from explainer.model.scoring import Decision
from explainer.model.tallies import recounted
from explainer.model.tree import Tree
from explainer.model.withholding import evidence_as_counted, joined_groups
from explainer.read.models.non_tree import NonTreeModel

if TYPE_CHECKING:
    from explainer.match.supplied import Supplied


def checked_threshold(threshold: object) -> float | None:
    if threshold is None:
        return None
    if isinstance(threshold, bool) or not isinstance(threshold, Real):
        raise UsageError(f"--threshold must be a number, such as 0.3, but it is {threshold!r}.")
    if not 0 <= float(threshold) <= 1:
        raise UsageError(f"--threshold is a chance from 0 to 1, such as 0.3, not {threshold}.")
    return float(threshold)


def settled_config(config: Config, schema: Schema, evidence: Evidence) -> tuple[Config, int | None]:
    """The config in the labels that the report shows, and the position of the focus it names."""
    config = config_checks.in_table_labels(config, evidence.preparation)
    config = config_checks.with_class_names(config, schema)
    return config, config_checks.focus_position(config.focus, config, schema)


def needed_focus(focus: int | None, schema: Schema, option: str) -> int:
    if schema.is_regression:
        raise UsageError(f"{option} is about flagged cases, but this model predicts a number.")
    if focus is None:
        raise UsageError(f"{option} is about one of the outcomes. Choose it with --focus.")
    return focus


def tree_with_line(
    model: Model, data: "Supplied | None", test: "Supplied | None", inputs: Inputs
) -> Model:
    if inputs.threshold is None or model.tree.origin.stands_in_for:
        return model
    tree, evidence = model.tree, evidence_as_counted(model)
    focus = _focus(tree, evidence, data, test, inputs.config)
    tree = replace(
        tree,
        predictions=Decision(inputs.threshold, focus).verdicts(tree.shares),
        origin=replace(tree.origin, threshold=inputs.threshold, threshold_class=focus),
    )
    saved = model.evidence or evidence
    if _is_parted(saved.data, model.tree, tree):
        evidence = replace(evidence, data=None)
    if _is_parted(saved.test, model.tree, tree):
        evidence = replace(evidence, test=None, held_out=False)
    past, new = (s and recounted(s, tree, s.groups) for s in (evidence.data, evidence.test))
    return Model(tree, model.equation, replace(evidence, data=past, test=new, shuffled={}))


def _is_parted(saved: Sample | None, before: Tree, after: Tree) -> bool:
    """Whether the new line parts groups whose outcomes were saved as one."""
    joined = before.leaves[joined_groups(saved, before)]
    moves = set(zip(before.predictions[joined], after.predictions[joined], strict=True))
    return len(moves) > len(dict(moves))


def other_with_line(
    model: NonTreeModel,
    evidence: Evidence,
    data: "Supplied | None",
    test: "Supplied | None",
    inputs: Inputs,
) -> NonTreeModel:
    if inputs.threshold is None:
        return model
    from explainer.fit.stand_in import placeholder

    tree = None if data or test else _first_of_a_forest(model)
    tree = tree or placeholder(model.schema, model.name, model.decision)
    focus = _focus(tree, evidence, data, test, inputs.config)
    if not model.has_chances:
        raise UsageError(f"This {model.name} gives no chances, so --threshold cannot apply to it.")
    equation = model.equation
    if equation and model.kind == "linear":
        equation = replace(equation, threshold=inputs.threshold, threshold_class=focus)
    return replace(model, decision=Decision(inputs.threshold, focus), equation=equation)


def focus_with_no_rows(model: NonTreeModel) -> int | None:
    """The rarer of two outcomes, where the model's file shows which that is."""
    tree = _first_of_a_forest(model)
    return None if tree is None else Findings(tree, tree, None, Evidence()).focus


def _first_of_a_forest(model: NonTreeModel) -> Tree | None:
    witness = model.witness
    if witness is None or model.kind != "forest" or witness.shares.shape[1] != 2:
        return None
    return replace(witness, schema=model.schema)


def _focus(
    tree: Tree, evidence: Evidence, data: "Supplied | None", test: "Supplied | None", config: Config
) -> int:
    """As the report will have it: chosen, or else the rarer of two."""
    chosen = settled_config(config, tree.schema, evidence)[1]
    findings = Findings(tree, tree, None, evidence, chosen)
    rows = data if evidence.data is None else None
    if rows is None and findings.overall is None:
        rows = test
    if chosen is None and rows is not None and len(tree.schema.classes) == 2:
        first, second = (np.count_nonzero(rows.rows.outcome == c) for c in (0, 1))
        return 0 if first < second else 1
    return needed_focus(findings.focus, tree.schema, "--threshold")
