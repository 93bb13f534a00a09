"""What is printed gives the model's own answer: groups, rules, equation, SQL, why and predict."""

import json

import joblib
import numpy as np
import pandas as pd
import printed
import pytest
from commands import MODELS, customers, pair, report_of, run, saved
from pipelines import generate, predict
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer

TREES = sorted(p for p in MODELS.glob("*/*") if p.stem.startswith(("tree", "regr", "pipe")))
CASES = [(seed, "classifier" if seed % 3 else "regressor") for seed in range(500, 524)]


def exactly(path):
    return pd.read_csv(path, engine="pyarrow")  # it parses every digit


@pytest.mark.parametrize("path", TREES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_stored_files_of_every_version(path):
    rows, expected = exactly(MODELS / "rows.csv"), exactly(path.with_name("expected.csv"))
    is_bare = path.parent.name == "0.24.2" and path.stem != "pipeline"
    names = ["--feature-names", "age,income,calls"] * is_bare
    report = json.loads(run("rules", path, *names, "--format", "json").stdout)
    printed.assert_states(report, rows, expected[path.stem])
    sql = run("rules", path, *names, "--format", "sql").stdout
    printed.assert_same(printed.by_sqlite(sql, rows), expected[path.stem])


@pytest.mark.parametrize("folder", sorted(MODELS.glob("*/")), ids=lambda path: path.name)
def test_stored_equations_of_every_version(folder):
    models = [folder / "tree.pkl", "--compare", folder / "logistic.pkl"]
    report = report_of(*models, "--feature-names", "age,income,calls")
    found = printed.chances(report["equation"], exactly(MODELS / "rows.csv"))[:, 1]
    assert np.abs(found - exactly(folder / "expected.csv").logistic_p).max() < 0.005


def on_and_beside(report, rows):
    """Each printed cut, and the nearest numbers that single precision tells from it."""
    parts = [rows]
    for column, bounds in printed.cuts(report).items():
        step = 1e-6 * rows[column].abs().max()
        values = np.add.outer(bounds, [-step, 0, step]).ravel().repeat(10)
        parts.append(
            rows.sample(len(values), replace=True, random_state=0).assign(**{column: values})
        )
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("seed", range(18))
def test_generated_trees_on_and_beside_every_cut(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(300, 3))
    signal = values @ [1, -1, 0.5] + random.normal(size=300)
    rows = pd.DataFrame((values * [1, 300, 0.01] + [0, 2000, -1]).round(4), columns=[*"abc"])
    outcome = (
        signal if seed % 3 == 0 else pd.qcut(signal, 1 + seed % 3 * 2 - seed % 2, labels=False)
    )
    kind = DecisionTreeClassifier if seed % 3 else DecisionTreeRegressor
    scaler = [[], [StandardScaler()], [MinMaxScaler()]][seed // 6]
    model = make_pipeline(*scaler, kind(max_depth=2 + seed % 5, random_state=0)).fit(rows, outcome)
    joblib.dump(model, "model.joblib", compress=seed % 2)
    report = report_of("model.joblib")
    probes = on_and_beside(report, rows)
    printed.assert_states(report, probes, model.predict(probes))
    with_rows = explainer.explain(model, data=(rows, outcome)).to_dict()
    printed.assert_states(with_rows, rows, model.predict(rows))


def test_the_equation_fitted_here_is_scikit_learns(tree):
    X, y = pair(customers())
    theirs = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8)).fit(X, y)
    ours = report_of("model.pkl", "--data", "train.csv")["equation"]
    assert np.abs(printed.chances(ours, X) - theirs.predict_proba(X)).max() < 0.005


def test_a_regression_gets_a_linear_equation():
    rows = customers()
    X, y = rows[["age", "calls"]], rows.income + 900 * rows.age
    tree, linear = DecisionTreeRegressor(max_depth=2).fit(X, y), LinearRegression().fit(X, y)
    for options in ({"compare": linear}, {"data": (X, y)}):
        equation = explainer.explain(tree, **options).to_dict()["equation"]
        np.testing.assert_allclose(printed.scores(equation, X)[:, 0], linear.predict(X), rtol=2e-3)


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request):
    np.random.seed(request.param[0])
    return generate(*request.param)


def test_generated_pipelines_from_the_file_alone(case):
    report = explainer.explain(saved(case.model, "model.pkl"))
    found = report.to_dict()
    probes = case.probes(printed.cuts(found), steps=2**34)
    expected = predict(case.model, probes)
    printed.assert_states(found, probes, expected, seen=case.rows)
    probes = case.probes(printed.cuts(found))
    for database in (printed.by_sqlite, printed.by_duckdb):
        printed.assert_same(database(report.text("sql"), probes), predict(case.model, probes))


def test_generated_pipelines_with_rows(case):
    report = explainer.explain(case.model, data=(case.rows, case.outcome))
    found, expected = report.to_dict(), predict(case.model, case.rows)
    printed.assert_states(found, case.rows, expected)
    positions = printed.group_positions(found, case.rows)
    sizes = np.bincount(positions, minlength=len(found["groups"]))
    assert [group["cases"] for group in found["groups"]] == sizes.tolist()

    probes = case.probes()
    report.predict(probes, "scored.csv")
    scored = exactly("scored.csv")
    printed.assert_same(scored.prediction, predict(case.model, probes))
    assert scored.group[: len(positions)].tolist() == (positions + 1).tolist()


@pytest.mark.parametrize("has_rows", [False, True])
def test_why_and_the_change_that_it_suggests(case, has_rows):
    """With rows, a change is withheld if it would make a pair of values that none of them has."""
    report = explainer.explain(case.model, data=(case.rows, case.outcome) if has_rows else None)
    probes = case.probes().iloc[::-23].reset_index(drop=True)
    explanations = [report.why(row) for _, row in probes.iterrows()]
    before = predict(case.model, probes)
    printed.assert_same([each.prediction for each in explanations], before)
    changed = [
        dict(row) | e.change for (_, row), e in zip(probes.iterrows(), explanations, strict=True)
    ]
    changed = pd.DataFrame(changed).astype({"plan": object, "region": object}).fillna(np.nan)
    is_withheld = np.array(["No simple change" in str(each) for each in explanations])
    assert is_withheld.mean() <= (0.5 if has_rows else 0)
    assert ((predict(case.model, changed) != before) == ~is_withheld).all()
