"""Small models that other tools misstate, each with the right reading."""

from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from pipelines import VERSION, predict, target_encoder
from reading import answers, assert_answers, assert_partitions, chances, read_equation
from sklearn import preprocessing as pp
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from explainer.model.conditions import Condition
from explainer.read.models.read_model import read_model

needs_native_categories = pytest.mark.skipif(VERSION < (1, 10), reason="new in scikit-learn 1.10")


def fitted(y, *steps, last=None, **columns):
    last = DecisionTreeClassifier(random_state=0) if last is None else last
    return (make_pipeline(*steps, last) if steps else last).fit(pd.DataFrame(columns), y)


def tree_of(*arguments, **options):
    return read_model(fitted(*arguments, **options)).tree


def labels(tree, node):
    condition = tree.answer(node)
    known = (*tree.schema.columns[condition.column].categories, "unseen")
    return [known[code] for code in condition.codes]


@pytest.mark.parametrize(
    ("x", "y", "steps", "cuts"),
    [
        ([0.1, 0.5], ["A", "B"], [], [0.3]),
        ([20, 30, 40, 100], [0, 0, 1, 1], [pp.StandardScaler()], [35]),
        ([0.001, 0.002, 0.003, 0.004], [0, 1, 1, 0], [], [0.0015, 0.0035]),
        ([20240102, 20240104], ["A", "B"], [], [20240103]),
        ([-3, -1], ["A", "B"], [], [-2]),
        ([-1, 1, 7], [0, 1, 1], [pp.StandardScaler()], [0]),
    ],
)
def test_an_edge_is_the_last_number_that_goes_left(x, y, steps, cuts):
    model = fitted(y, *steps, x=x)
    read = read_model(model)
    edges = sorted(edge for _, edge in read.tree.slack)
    for cut, edge in zip(cuts, edges, strict=True):
        low, high = read.tree.slack[0, edge]
        assert low <= cut <= high and low <= edge < high and high - low < 1e-6 * max(abs(cut), 9)
        rows = pd.DataFrame({"x": [edge, np.nextafter(edge, inf), cut]})
        expected = model.predict(rows)
        assert expected[0] != expected[1]
        assert_answers(read, rows, expected)


def test_slack_of_a_bare_cut_spans_exactly_two_float32_values():
    [(low, high)] = tree_of([0, 1], x=[0.1, 0.5]).slack.values()
    assert np.nextafter(np.float32(low), np.float32(inf)) == np.float32(high)
    assert np.float32(np.nextafter(low, -inf)) < np.float32(low)
    assert np.float32(np.nextafter(high, inf)) > np.float32(high)


def test_a_cut_at_infinity_parts_recorded_from_blank():
    tree = tree_of([0, 0, 0, 1, 1], x=[1, 2, 3, nan, nan])
    assert tree.conditions[1:] == [Condition(0, (-inf, inf), False), Condition(0, (), True)]
    assert tree.schema.columns[0].has_blanks


def test_a_blank_goes_where_its_filling_goes():
    tree = tree_of([0, 0, 0, 1, 0], SimpleImputer(strategy="median"), x=[10, 20, 30, 90, nan])
    assert tree.answer(1).blank and not tree.answer(2).blank
    assert tree.schema.columns[0].has_blanks


def test_no_blanks_are_claimed_for_a_tree_that_saw_none():
    rows = np.random.default_rng(0).normal(size=(200, 3))
    for kind in (DecisionTreeClassifier, ExtraTreeClassifier):
        model = kind(random_state=0, ccp_alpha=0.002).fit(rows, np.arange(200) % 2)
        assert not any(column.has_blanks for column in read_model(model).tree.schema.columns)


def test_a_number_that_a_logarithm_turns_blank_goes_with_the_blanks():
    model = fitted([0, 1, 1, 1], pp.FunctionTransformer(np.log1p), x=[1.0, 5, 6, 7])
    rows = pd.DataFrame({"x": [-5, -0.5, 2, 9]})
    assert_answers(read_model(model), rows, predict(model, rows))
    assert read_model(model).tree.schema.columns[0].floor == -1


@pytest.mark.filterwarnings("ignore:Skipping features")
def test_dropped_and_reordered_columns_keep_their_names():
    columns = {"empty": [nan] * 4, "noise": [1, 1, 1, 1], "age": [1, 2, 3, 4]}
    reorder = make_column_transformer((pp.StandardScaler(), ["age"]), remainder="passthrough")
    for step in (SimpleImputer(), reorder):
        assert tree_of([0, 0, 1, 1], step, **columns).importance.tolist() == [0, 0, 1]


def test_a_column_that_is_thrown_away_may_hold_anything():
    step = make_column_transformer(("passthrough", ["age"]))
    model = fitted(
        [0, 1], step, last=RandomForestClassifier(3, bootstrap=False), id=["a", "b"], age=[1, 2]
    )
    assert answers(read_model(model), {"id": ["z", nan], "age": [1, 2]}) == [0, 1]


@pytest.mark.parametrize(
    "steps",
    [
        [pp.OneHotEncoder(sparse_output=False), pp.StandardScaler()],
        [pp.OneHotEncoder(drop="first")],
        [target_encoder()],
    ],
)
def test_encoded_categories_come_back_as_names(steps):
    tree = tree_of([1, 0, 0] * 8, *steps, region=["A", "B", "C"] * 8)
    positive = [labels(tree, leaf) for leaf in tree.leaves if tree.predictions[leaf] == 1]
    reached = [path[0].codes for leaf, path in tree.paths() if tree.predictions[leaf] == 1]
    assert reached == [[0]] and "A" in positive[0]
    assert tree.origin.cross_fitted == isinstance(steps[0], pp.TargetEncoder)


def test_ordinal_codes_run_in_the_alphabet_not_in_size():
    tree = tree_of([0, 0, 1], pp.OrdinalEncoder(), size=["low", "medium", "high"])
    assert (labels(tree, 1), labels(tree, 2)) == (["high"], ["low", "medium"])


def test_colliding_output_names_are_traced_to_the_right_column():
    columns = {"plan": ["type_a", "type_a", "b", "b"], "plan_type": ["a", "c", "a", "c"]}
    assert tree_of([1, 0, 1, 0], pp.OneHotEncoder(), **columns).importance.tolist() == [0, 1]


def test_none_and_blank_differ_where_the_encoder_tells_them_apart():
    rows = pd.DataFrame({"x": pd.Series(["a", None, nan], dtype=object)})
    model = make_pipeline(pp.OneHotEncoder(), DecisionTreeClassifier()).fit(rows, [0, 1, 2])
    assert read_model(model).tree.schema.columns[0].categories == ("a", None)
    assert answers(read_model(model), rows) == [0, 1, 2]


def test_a_question_mark_can_stand_for_a_blank():
    imputer = SimpleImputer(missing_values="?", strategy="most_frequent")
    model = fitted([0, 0, 1, 0], imputer, pp.OneHotEncoder(), x=["a", "a", "b", "?"])
    assert answers(read_model(model), {"x": ["a", "b", "?", "c"]}) == [0, 1, 0, None]


def test_a_number_may_be_both_encoded_and_passed_through():
    encoder = pp.OneHotEncoder(handle_unknown="ignore")
    both = make_column_transformer((encoder, ["x"]), ("passthrough", ["x"]))
    rows = pd.DataFrame({"x": np.arange(0, 9, 0.5)})
    for last in (DecisionTreeRegressor(random_state=0), Ridge()):
        model = fitted([0, 0, 9, 0, 3, 3, 3], both, last=last, x=[1, 2, 3, 4, 5, 6, 7])
        assert_answers(read_model(model), rows, model.predict(rows))


@needs_native_categories
def test_native_categories():
    last = DecisionTreeClassifier(categorical_features=["region"])
    tree = tree_of([0, 1, 0, 1], last=last, region=list("ABCD"))
    sides = sorted([x for x in labels(tree, node) if x != "unseen"] for node in (1, 2))
    assert sides == [["A", "C"], ["B", "D"]]


@needs_native_categories
@pytest.mark.parametrize(
    "kind",
    [DecisionTreeClassifier, ExtraTreeClassifier, RandomForestClassifier, ExtraTreesClassifier],
)
@pytest.mark.parametrize("binned", [False, True])
def test_native_categories_agree_with_predict(kind, binned):
    random = np.random.default_rng(0)
    names = np.array([nan, *(f"town {number}" for number in range(70))], dtype=object)
    rows = pd.DataFrame({"x": random.normal(size=400), "town": random.choice(names, 400)})
    bins = pp.KBinsDiscretizer(9, encode="ordinal")
    steps = [make_column_transformer((bins, ["x"]), remainder="passthrough")] * binned
    last = kind(categorical_features=[binned, True], max_depth=6, random_state=0)
    model = make_pipeline(*steps, last).fit(rows, random.integers(2, size=400))
    rows = pd.concat([rows, rows[:40].assign(town="new")], ignore_index=True)
    assert_answers(read_model(model), rows, model.predict(rows))


def test_balanced_weights_are_disclosed_and_sizes_stay_real():
    last = DecisionTreeClassifier(class_weight="balanced")
    tree = tree_of([1] * 4 + [0] * 96, last=last, x=[0] * 20 + [1] * 80)
    assert tree.origin.weighted and tree.sizes.tolist() == [100, 20, 80]


def test_weights_that_sum_to_the_row_count_in_every_node_are_still_seen():
    rows, y = [[0], [0], [1], [1]], [0, 1, 1, 1]
    assert not read_model(DecisionTreeClassifier().fit(rows, y)).tree.origin.weighted
    model = DecisionTreeClassifier().fit(rows, y, sample_weight=[0.5, 1.5, 1, 1])
    assert read_model(model).tree.origin.weighted


def test_a_sampler_is_disclosed():
    rows, y = np.arange(30.0)[:, None], [0] * 22 + [1] * 8
    model = make_sampling_pipeline(SMOTE(random_state=0), DecisionTreeClassifier()).fit(rows, y)
    assert read_model(model).tree.origin.resampled
    assert_answers(read_model(model), rows, y)


def test_clipped_leaves_are_disclosed():
    origin = tree_of(
        [0, 1, 0, 1], last=DecisionTreeClassifier(monotonic_cst=[1]), x=range(4)
    ).origin
    assert origin.adjusted and not origin.weighted


def test_a_threshold_decides_the_verdict():
    inner = fitted([1] * 3 + [0] * 17, x=[0] * 10 + [1] * 10)
    tree = read_model(FixedThresholdClassifier(FrozenEstimator(inner), threshold=0.2)).tree
    assert tree.predictions.tolist() == [0, 1, 0] and tree.origin.threshold == 0.2


def test_a_log_target_is_undone_and_is_no_average():
    last = TransformedTargetRegressor(DecisionTreeRegressor(), func=np.log, inverse_func=np.exp)
    tree = tree_of([10, 1000], last=last, x=[1, 1])
    assert tree.predictions == pytest.approx([100])
    assert (tree.origin.statistic, tree.origin.adjusted) == ("other", True)


def test_a_rescaled_target_is_still_an_average_in_its_own_units():
    last = TransformedTargetRegressor(DecisionTreeRegressor(), transformer=pp.StandardScaler())
    tree = tree_of([10, 30], last=last, x=[1, 1])
    assert (tree.predictions[0], tree.impurities[0]) == pytest.approx((20, 100))
    assert tree.origin.statistic == "mean"


def test_absolute_error_gives_a_median():
    tree = tree_of([1, 2, 100], last=DecisionTreeRegressor(criterion="absolute_error"), x=[1] * 3)
    assert (tree.predictions.tolist(), tree.origin.statistic) == ([2], "median")


def test_rare_rates_keep_their_digits():
    tree = tree_of([1] + [0] * 999 + [1] * 4 + [0] * 996, x=[0] * 1000 + [1] * 1000)
    assert tree.shares[tree.leaves, 1].tolist() == [0.001, 0.004]


@pytest.mark.parametrize(
    "y", [[1, 2, 3], [-1, 1], [False, True], ["R&D <5", "이탈"], list(range(11)), [1.0, 2.0], [7]]
)
def test_labels_are_plain_values(y):
    tree = tree_of(y, x=range(len(y)))
    assert [(label, type(label)) for label in tree.schema.classes] == [(v, type(v)) for v in y]
    assert len(tree.leaves) == len(y)
    assert_partitions(tree)


@pytest.mark.parametrize("last", [LogisticRegression(), SGDClassifier("log_loss", alpha=0.1)])
@pytest.mark.parametrize("classes", [["churn", "stay"], ["a", "b", "c"]])
def test_an_equation_in_original_units_gives_the_models_chances(classes, last):
    income = np.random.default_rng(0).normal(50_000, 9_000, 90)
    y = np.array(classes)[np.digitize(income, [48_000, 56_000][: len(classes) - 1])]
    model = fitted(y, pp.StandardScaler(), last=last, income=income)
    equation, rows = read_equation(model), pd.DataFrame({"income": income})
    assert len(equation.intercepts) == (1 if len(classes) == 2 else 3)
    assert equation.terms[0].curve is None
    assert equation.extents[0][0] < income.min() < income.max() < equation.extents[0][1]
    np.testing.assert_allclose(chances(equation, rows), model.predict_proba(rows), atol=1e-12)


def test_a_logarithm_is_shown_as_it_is():
    steps = pp.FunctionTransformer(np.log1p), pp.StandardScaler()
    [term] = read_equation(fitted([1, 2, 4], *steps, last=Ridge(), x=[1, 10, 100])).terms
    assert term.curve.formula == "ln(1 + {x})"


def test_a_threshold_on_the_score_becomes_a_chance():
    last = FixedThresholdClassifier(
        LogisticRegression(), threshold=1.0, pos_label=0, response_method="decision_function"
    )
    model, rows = fitted([0, 0, 1, 1], last=last, x=range(4)), pd.DataFrame({"x": range(-5, 9)})
    assert_answers(read_model(model), rows, model.predict(rows))


def test_a_very_deep_tree_needs_no_recursion():
    rows = np.arange(3000.0)[:, None]
    model = DecisionTreeClassifier().fit(rows, np.arange(3000) % 2)
    assert model.get_depth() > 2000
    assert_answers(read_model(model), rows, model.predict(rows))
