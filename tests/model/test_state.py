"""The saved format. Every model here is generated."""

import copy
import json
import random
from dataclasses import fields, is_dataclass, replace
from math import inf, nan

import numpy as np
import pytest

from explainer.errors import ExplainerError
from explainer.model.conditions import Condition
from explainer.model.equation import Curve, Equation, Term
from explainer.model.evidence import Contest, Effect, Evidence, Model, Profile, Sample, Tally
from explainer.model.own_labels import OwnLabels
from explainer.model.saved.conversion import FORMATS
from explainer.model.saved.state import from_state, to_state
from explainer.model.schema import Column, Grain, Kind, Schema
from explainer.model.tree import Origin, Tree

CUT = float(np.nextafter(0.1 + 0.2, 0))
LOW, HIGH = Condition(0, (-inf, CUT), True), Condition(0, (CUT, inf), False)
SOME, REST = Condition.of_codes(1, [0, 2], False), Condition.of_codes(1, [1, 3, 4, 5, 6], True)
COLUMNS = (
    Column("나이", grain=Grain.COUNT, has_blanks=True),
    Column("plan", Kind.CATEGORY, OwnLabels(("007", 7, 2.0, True, "inf", None))),
)


def tally(cells):
    return Tally(np.full(cells, 5), np.tile([1.0, 3.0], (cells, 1)))


def model_of(classes):
    schema = Schema(COLUMNS, classes, "left")
    tree = Tree(
        schema,
        Origin("Explainer", "gini", grown_here=True),
        parents=np.array([-1, 0, 1, 1, 0]),
        conditions=[None, LOW, SOME, REST, HIGH],
        predictions=np.array([0.0, 1.0, 1.0, 0.0, 0.0]),
        shares=np.full((5, len(classes)), 0.5),
        sizes=np.array([12, 8, 4, 4, 4]),
        weights=np.array([12.0, 8.0, 4.0, 4.0, 4.0]),
        impurities=np.array([0.5, 1 / 3, 5e-324, 0.0, 0.1]),
        slack={(0, CUT): (0.29, 0.31)},
    )
    terms = (Term(0, (1e-300,)), Term(1, (-2.0,), SOME))
    link = "logistic" if classes else "identity"
    equation = Equation(schema, link, (0.1,), terms, True, extents=((0.0, 9.0), None))
    contest = Contest(12, 0.7, 0.6, 0.9, 0.1)
    sample = Sample("a.csv", tally(3), np.ones(3), 3.0, 0.2, no_outcome=1, equation=contest)
    result = (0.5,) * (len(classes) or 1)
    evidence = Evidence(
        data=sample,
        test=sample,
        profiles=(Profile((LOW, HIGH), tally(2)),),
        quartiles={2: (1.0, 2.5)},
        shuffled={0: 0.25},
        first_question_kept=0.9,
        leaks=(1,),
        left_out={"3": "identifier"},
        effects=(Effect(1, 0.0, 2.0, result, result, (0,)),),
    )
    return Model(tree, equation, evidence)


def exactly(value):
    """A form in which equal means equal in type and in every bit."""
    if is_dataclass(value):
        return {field.name: exactly(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return [*map(exactly, value)] if type(value) is tuple else repr(value)


def through_json(model):
    return json.loads(json.dumps(to_state(model), allow_nan=False))


@pytest.mark.parametrize("classes", [(), (False, True), (0, 1), (0.0, 1.0), ("0", "nan")])
def test_a_model_comes_back_exactly(classes):
    model = model_of(classes)
    assert exactly(from_state(through_json(model))) == exactly(model)


NOT_SAVED = {
    "Evidence.whole_test",  # a file keeps no total of a few rows
    "Sample.kept_back",  # it follows from the counts
    "Profile.tested",  # only of a stand-in
    *("Evidence.as_met", "Evidence.rounder_edges"),  # they only shorten page one
    "Column.refused",  # nor a logarithm
    "Column.fill",  # our own trees have no imputer
    "Origin.looks_evened_out",  # only of an imported tree
    *("Origin.grown_here", "Evidence.subject", "Evidence.preparation", "Evidence.doubts"),
    *("Sample.answers", "Sample.fair_contest", "Contest.is_matched"),
    *("Tree.own_route", "Evidence.breakdowns", "Evidence.comparison", "Evidence.samplings"),
}


def test_every_field_is_saved_or_left_out_on_purpose():
    """A new field needs a new format with a migration, or a place in this list."""
    unsaved = {
        f"{kind.__name__}.{field.name}"
        for kind, saved in FORMATS.items()
        for field in fields(kind)
        if field.name not in saved.__struct_fields__
    }
    assert unsaved == NOT_SAVED


def test_numpy_scalars_are_saved_as_plain_values():
    evidence = Evidence(held_out=np.True_, shuffled={np.intp(1): np.float64(0.5)})
    state = to_state(replace(model_of((0, 1)), evidence=evidence))
    assert "np." not in repr(state)
    assert from_state(state).evidence.shuffled == {1: 0.5}


def test_a_curve_is_neither_saved_nor_read():
    model = model_of(())
    curved = replace(model.equation, output=Curve("exp({x})", np.exp))
    with pytest.raises(TypeError, match="Curve"):
        to_state(replace(model, equation=curved))
    state = to_state(model)
    state["equation"]["output"] = {"formula": "{x}", "function": "os.getcwd"}
    with pytest.raises(ExplainerError, match="damaged"):
        from_state(state)


def test_a_newer_format_asks_for_an_upgrade():
    with pytest.raises(ExplainerError, match=r"^m\.json .* Upgrade"):
        from_state({"explainer": "tree", "format": 3}, "m.json")


@pytest.mark.parametrize("state", [None, [], {}, {"format": 1, "groups": []}, "tree"])
def test_other_json_is_not_taken_for_a_tree(state):
    with pytest.raises(ExplainerError, match="not a tree saved"):
        from_state(state)


def spoil(state, path, value):
    for step in path[:-1]:
        state = state[step]
    state[path[-1]] = value


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        (("tree", "parents", "values"), [-1, 2, 1, 1, 0], "parents"),
        (("tree", "parents", "values"), [-1, 0, 0, 1, 1], "order"),
        (("tree", "parents", "shape"), [10**12], "reshape"),
        (("tree", "conditions", 1, 1), ["-inf", 0.2], "answers"),
        (("tree", "conditions", 1, 1), ["-inf", 0.4], "answers"),
        (("tree", "conditions", 1, 1), [1, 0], "edges"),
        (("tree", "conditions", 2, 1), [-1, 1e15], "category"),
        (("tree", "predictions", "values", 0), 2, "predictions"),
        (("tree", "sizes", "values", 4), 5, "sizes"),
        (("tree", "schema", "classes"), list(range(5000)), "1,000"),
        (("tree", "schema", "columns", 0, "zone"), 10**12, "zone"),
        (("equation", "intercepts"), [1, 2], "coefficients"),
        (("evidence", "leaks"), [2], "column"),
        (("evidence", "data", "groups", "totals", "values", 0), 9, "totals"),
    ],
)
def test_a_fault_is_named(path, value, fault):
    state = to_state(model_of((0, 1)))
    spoil(state, path, value)
    with pytest.raises(ExplainerError, match=fault):
        from_state(state)


def paths(value, path=()):
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield (*path, step)
            yield from paths(value[step], (*path, step))


JUNK = [None, True, -1, 0, 1, 3, 2**63, 10**400, 0.5, 1e308, nan, "inf", "x", [], [[]], {}, b"x"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [(), ("no", "yes")])
def test_a_mutated_state_is_refused_or_still_works(classes):
    whole, chance, refused = to_state(model_of(classes)), random.Random(0), 0
    places = list(paths(whole))
    values = (np.array([nan, -5.0, CUT, 7.0]), np.array([0.0, 1.0, nan, 6.0]))
    for _ in range(1000):
        state = copy.deepcopy(whole)
        spoil(state, chance.choice(places), chance.choice(JUNK))
        try:
            tree = from_state(state).tree
        except ExplainerError:
            refused += 1
            continue
        assert np.isin(tree.route(values), [leaf for leaf, _ in tree.paths()]).all()
    assert refused > 600
