"""Warnings appear just when they apply, and every figure equals an independent calculation."""

import re
from functools import partial

import numpy as np
import pandas as pd
import printed
import pytest
from commands import customers, pair, words
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer

JARGON = r"\b(gini|entropy|nodes?|leaf|leaves|features?|log-odds|precision|recall)\b"


def rows(seed, count=1500):
    """Generated: `a` matters most, then `b`, and `c` not at all."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.random((count, 3)).round(3), columns=[*"abc"])
    chance = np.where(X.a > 0.6, 0.6, 0.05) + 0.3 * (X.b > 0.5)
    return X, pd.Series(random.random(count) < chance, name="late")


def explained(change=lambda X, y: (X, y), change_test=None, **options):
    data, test = change(*rows(0)), (change_test or change)(*rows(1))
    model = DecisionTreeClassifier(**{"max_depth": 2, "random_state": 0} | options).fit(*data)
    return explainer.explain(model, data=data, test=test)


def noise(X, y):
    return X, y.sample(frac=1, random_state=0).reset_index(drop=True)


def rivals(X, y):
    """Every column in turn holds the same numbers, so none has a claim to be asked first."""
    turns = [pd.DataFrame(np.roll(X, turn, axis=1), columns=X.columns) for turn in range(3)]
    return pd.concat(turns, ignore_index=True), pd.concat([y] * 3, ignore_index=True)


SITUATIONS = {
    "overfit": lambda: explained(max_depth=None),
    "no_better_than_guessing": lambda: explained(noise),
    "never_predicts": lambda: explained(lambda X, y: (X, y & (X.index % 3 == 0)), max_depth=1),
    "small_groups": lambda: explained(max_depth=6),
    "fails_on_new_cases": lambda: explained(change_test=lambda X, y: (X, y ^ (X.b < 0.5))),
    "drift": lambda: explained(change_test=lambda X, y: (X, y | (X.c < 0.4))),
    "unstable": lambda: explained(rivals),
    "identifier": lambda: explained(lambda X, y: (X.assign(id=X.index), y), max_depth=None),
    "leak": lambda: explained(lambda X, y: (X.assign(penalty=y * (1 + X.c)), y)),
    "weighted": lambda: explained(class_weight="balanced"),
}


@pytest.mark.parametrize("kind", SITUATIONS)
def test_a_warning_appears_where_it_applies(kind):
    report = SITUATIONS[kind]()
    [text] = [each["text"] for each in report.to_dict()["warnings"] if each["kind"] == kind]
    assert text.replace(" ", "") in words(report).replace(" ", "")


@pytest.mark.parametrize("seed", range(2, 8))
def test_a_sound_tree_gets_no_warning(seed):
    model = DecisionTreeClassifier(max_depth=2, min_samples_leaf=30).fit(*rows(seed))
    assert explainer.explain(model, data=rows(seed), test=rows(seed + 10)).warnings == []


@pytest.mark.parametrize("has_data", [False, True])
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_with_no_test_rows_nothing_is_claimed_of_new_cases(kind, has_data):
    X, y = rows(0)
    y = y + X.c if kind is DecisionTreeRegressor else y
    report = explainer.explain(kind(max_depth=2).fit(X, y), data=(X, y) if has_data else None)
    assert printed.kinds(report.to_dict()) == {"not_tested"}
    assert report.to_dict()["accuracy"]["test"] is None
    text = words(report) + str(report.why(X.iloc[0]))
    assert not re.search(r"new (cases?|ones)|held up|--\w+", text, re.IGNORECASE)


@pytest.mark.parametrize("kind", ["overfit", "weighted"])
def test_no_jargon_before_the_appendix(kind):
    body, appendix, _ = words(SITUATIONS[kind]()).rpartition("Appendix")
    assert appendix
    assert not re.findall(JARGON, body, re.IGNORECASE)


@pytest.fixture(scope="module", params=[None, "balanced"])
def judged(request):
    data, test = pair(customers(1200, 0)), pair(customers(900, 1))
    tree = DecisionTreeClassifier(max_depth=2, class_weight=request.param).fit(*data)
    logistic = make_pipeline(StandardScaler(), LogisticRegression()).fit(*data)
    config = {"currency": "$", "costs": {"missed": 90, "false_alarm": 40}}
    report = explainer.explain(tree, data=data, test=test, compare=logistic, config=config)
    return report, tree, logistic, {"data": data, "test": test}


def test_scores_equal_scikit_learns(judged):
    report, tree, logistic, samples = judged
    for name, (X, y) in samples.items():
        assert report.to_dict()["accuracy"][name] == pytest.approx(
            {
                "model": tree.score(X, y),
                "tree": tree.score(X, y),
                "equation": logistic.score(X, y),
                "baseline": y.value_counts(normalize=True).max(),
                "agreement": (tree.predict(X) == logistic.predict(X)).mean(),
            }
        )
    shares = dict(zip(tree.feature_names_in_, tree.feature_importances_, strict=True))
    assert report.importance == pytest.approx(shares)


def test_group_counts_rates_and_margins_equal_pandas(judged):
    report, tree, _, samples = judged
    past, new = (pd.crosstab(tree.apply(X), y.to_numpy()) for X, y in samples.values())
    observed = [[n["cases"] for n in group["observed"]] for group in report.to_dict()["groups"]]
    assert observed == past.to_numpy().tolist()
    for prefix, counts in (("", past), ("test_", new)):
        sizes = counts.sum(axis=1)
        assert report.groups[prefix + "cases"].tolist() == sizes.tolist()
        np.testing.assert_allclose(report.groups[prefix + "rate"], counts.churn / sizes)
    shown = np.array(re.findall(r"([\d.]+)–([\d.]+)%", words(report)), float)
    for churned, stayed in new.to_numpy().tolist():
        margin = binomtest(churned, churned + stayed).proportion_ci(method="wilson")
        assert np.abs(shown - 100 * np.array(margin)).max(axis=1).min() <= 0.5


def test_catches_gains_and_money_equal_scikit_learns(judged):
    report, tree, _, samples = judged
    (X, y), text = samples["test"], words(report)
    (caught, missed), (alarms, cleared) = metrics.confusion_matrix(y, tree.predict(X))
    assert re.search(rf"\b{caught}\b[^.]*\b{caught + missed}\b[^.]*\b{alarms}\b", text)

    false, found, _ = metrics.roc_curve(y == "churn", tree.predict_proba(X)[:, 0])
    looked_at = (found * (caught + missed) + false * (alarms + cleared)) / len(y)
    curve = {(f"{a:.0%}", f"{b:.0%}") for a, b in zip(looked_at, found, strict=True)}
    assert re.search(r"(\d+%) that it ranks highest[^.%]*?(\d+%)", text).groups() in curve

    amounts = np.array([float(a.replace(",", "")) for a in re.findall(r"\$([\d,]+)", text)])
    totals = 90 * missed + 40 * alarms, 90 * (caught + missed), 40 * (alarms + cleared)
    per = int(re.search(r"\$[\d,]+ per ([\d,]+) ", text)[1].replace(",", ""))
    assert all(np.isclose(amounts, total * per / len(y), rtol=5e-3).any() for total in totals)


def test_regression_figures_equal_scikit_learns():
    data, test = ((X, 100 * X.a + 40 * y) for X, y in map(rows, (0, 1)))
    tree, linear = DecisionTreeRegressor(max_depth=2).fit(*data), LinearRegression().fit(*data)
    report = explainer.explain(tree, data=data, test=test, compare=linear)
    for name, prefix, (X, y) in (("data", "", data), ("test", "test_", test)):
        assert report.to_dict()["accuracy"][name] == pytest.approx(
            {
                "model": metrics.mean_absolute_error(y, tree.predict(X)),
                "tree": metrics.mean_absolute_error(y, tree.predict(X)),
                "equation": metrics.mean_absolute_error(y, linear.predict(X)),
                "baseline": (y - data[1].median()).abs().mean(),
                "agreement": metrics.mean_absolute_error(tree.predict(X), linear.predict(X)),
            }
        )
        averages = y.groupby(tree.apply(X)).mean()
        np.testing.assert_allclose(report.groups[prefix + "average"], averages)


def test_a_label_that_the_model_never_saw_counts_as_a_miss(tree):
    X, y = pair(customers(seed=1))
    y = y.mask(y.index % 10 == 0, "paused")
    accuracy = explainer.explain(tree, test=(X, y)).to_dict()["accuracy"]["test"]
    assert accuracy["tree"] == pytest.approx(tree.score(X, y))


def test_labels_that_the_model_never_saw_are_reported(tree):
    X, y = pair(customers(seed=1))
    report = explainer.explain(tree, test=(X, y.mask(y.index < 137, "paused")))
    assert any("137" in line for line in report.notes + report.warnings)


def test_a_part_of_the_training_rows_is_not_called_new():
    X, y = rows(0)
    report = explainer.explain(DecisionTreeClassifier().fit(X, y), test=(X[:400], y[:400]))
    assert report.to_dict()["accuracy"]["test"] is None


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_a_few_test_rows_settle_nothing(kind, count):
    data, (X, y) = ((X, y * 1.0) for X, y in map(rows, (0, 1)))
    report = explainer.explain(kind(max_depth=2).fit(*data), data=data, test=(X[:count], y[:count]))
    assert printed.kinds(report.to_dict()) == {"not_tested"}


@pytest.mark.parametrize("kind", ["overfit", "leak", "weighted", "no_better_than_guessing"])
def test_korean_states_the_same_findings_with_no_english_left(kind, monkeypatch):
    english = SITUATIONS[kind]()
    monkeypatch.setattr(explainer, "explain", partial(explainer.explain, lang="ko"))
    korean = SITUATIONS[kind]()
    assert printed.kinds(korean.to_dict()) == printed.kinds(english.to_dict())
    assert korean.groups.drop(columns="conditions").equals(
        english.groups.drop(columns="conditions")
    )
    case = rows(0)[0].assign(penalty=0).iloc[0]
    text = words(korean) + str(korean) + str(korean.why(case))
    assert not re.findall(r"\b(?:the|and|is|of|cases?|group|model)\b|\{\w+\}", text, re.IGNORECASE)
