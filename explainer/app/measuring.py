"""A tree and its matched rows become an analysis: the equation is fitted, and both are measured."""

from dataclasses import replace
from typing import TYPE_CHECKING

from explainer.app.analysis import Analysis
from explainer.app.chosen_line import needed_focus, settled_config, tree_with_line
from explainer.app.counted_rows import whole_of
from explainer.app.feeds import baseline_from, faults_of_test, with_faults
from explainer.app.inputs import Inputs
from explainer.errors import ExplainerError
from explainer.findings.summary import Findings
from explainer.fit.equation import fit_equation
from explainer.match.supplied import Supplied
from explainer.measure.evidence_from_rows import AnsweredTable, measure
from explainer.measure.printed_cuts import as_printed, rounder_edges
from explainer.measure.printed_equation import effects, rounded
from explainer.measure.scored_rows import ScoredRows
from explainer.measure.unmet_values import with_erratic_routes_stated
from explainer.model.combinations import Combinations
from explainer.model.equation import Equation
from explainer.model.evidence import Evidence, Model
from explainer.model.schema import Rows
from explainer.model.tree import Tree

if TYPE_CHECKING:
    from explainer.match.stated import Known


def measured(
    model: Model,
    data: Supplied | None,
    test: Supplied | None,
    inputs: Inputs,
    known: "Known | None" = None,
) -> Analysis:
    """`known` is what the model has proved about the table, which its challengers may need."""
    model = tree_with_line(model, data, test, inputs)
    supplied = list(filter(None, (data, test)))
    extremes = [whole.extremes for whole in map(whole_of, supplied) if whole]
    printed = as_printed(model.tree, [*(each.rows for each in supplied), *extremes])
    tree = replace(model.tree, schema=printed.schema)
    exact = model.equation
    was_saved = exact is not None and exact.fitted_here  # and so is rounded already
    if exact is None and data is not None and inputs.fits_equation:
        exact = fit_equation(replace(data.rows, schema=tree.schema))
    inputs.progress(0.8)
    encoded = {each: each.encoded_for(exact.schema) for each in supplied} if exact else {}
    is_even = exact is None or _draw_one_line(model, exact)
    past, new = (
        _trial(tree, s, exact, encoded.get(s), is_even) if s else None for s in (data, test)
    )
    earlier = model.evidence or Evidence()
    if past and earlier.data is None:
        earlier = replace(earlier, as_met=printed.schema)
    if earlier.as_met and not extremes:  # a sample cannot show that no row would change sides
        rounder = rounder_edges(printed, [each.rows for each in supplied])
        earlier = replace(earlier, rounder_edges=rounder)
    printed = with_erratic_routes_stated(printed)
    evidence = measure(printed, past, new, earlier)
    trials = [trial for trial in (past, new) if trial]
    evidence = _with_decisions(
        tree, evidence, supplied, trials[-1].scored, test is not None, inputs, known
    )
    faults = faults_of_test(printed, data, test, evidence) if test else []
    evidence = with_faults(evidence, faults, tree.schema)
    sound, used = trials[:-1] if faults else trials, evidence.ranked_columns(printed)
    baseline = combinations = None
    if inputs.summarises_rows:
        combinations = Combinations.of(supplied[0].rows, tree.ranked_columns)
        if sound:
            baseline = baseline_from(printed, supplied, sound, bool(test and not faults), used)
    equation = None
    if exact:
        equation = exact if was_saved else rounded(exact, list(encoded.values()))
        evidence = replace(evidence, effects=effects(equation, encoded[supplied[0]]))
    # Our own equation is saved as printed, so that a saved tree gives the very same report.
    model = Model(tree, equation if exact and exact.fitted_here else exact, evidence)
    names = supplied[0].column_names
    return Analysis(
        model, printed, equation, table_names=names, combinations=combinations, baseline=baseline
    )


def _with_decisions(
    tree: Tree,
    evidence: Evidence,
    samples: list[Supplied],
    scored: ScoredRows,
    is_test: bool,
    inputs: Inputs,
    known: "Known | None",
) -> Evidence:
    """The groups and the challengers, on the last sample: the test, where there is one."""
    if not (inputs.by or inputs.challengers):
        return evidence
    from explainer.app.by_columns import breakdowns
    from explainer.app.challengers import comparison

    chosen = settled_config(inputs.config, tree.schema, evidence)[1]
    focus = Findings(tree, tree, None, evidence, chosen).focus
    if inputs.by:
        flagged = needed_focus(focus, tree.schema, "--by")
        groups = breakdowns(inputs.by, tree, samples[-1], scored, flagged, is_test)
        evidence = replace(evidence, breakdowns=groups)
    if inputs.challengers:
        found = comparison(samples, scored, focus, is_test, inputs, known)
        evidence = replace(evidence, comparison=found)
    return evidence


def _draw_one_line(model: Model, equation: Equation) -> bool:
    """Whether the model and the equation both say the likelier class, on real chances."""
    origin, subject = model.tree.origin, model.evidence and model.evidence.subject
    if subject:
        is_moved = subject.weighted or subject.threshold is not None
    else:
        is_moved = origin.weighted or origin.resampled or origin.threshold is not None
    return not (is_moved or equation.weighted or equation.threshold is not None)


def _trial(
    tree: Tree, supplied: Supplied, equation: Equation | None, rows: Rows | None, is_even: bool
) -> AnsweredTable:
    by_equation = chances = None
    if equation is not None and rows is not None:
        by_equation = equation.predict(rows.values)
        if not is_even and len(equation.schema.classes) == 2:
            chances = equation.chances(equation.scores(rows.values))[:, 1]
    own = supplied.by_original, supplied.original_chances
    trial = AnsweredTable(
        tree, supplied.rows, supplied.source, by_equation, *own, chances, whole_of(supplied)
    )
    if not trial.usable.any():
        raise ExplainerError(
            f"No row of {supplied.name} can be used: each has a blank outcome, or a blank or "
            "new category for which the model has no answer. Check that it is the right table."
        )
    return trial
