"""The line, the list, the groups and the challengers, against independent oracles."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from commands import customers, pair, refusal, report_of, run, saved, words
from scipy.stats import fisher_exact
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.app.shortlist import Shortlist
from explainer.findings.group_gaps import gaps_beyond_chance
from explainer.findings.performance import Detection
from explainer.read.tables.read_table import read_table

TRAIN, TEST = customers(900), customers(700, seed=1)
COSTS = {"costs": {"missed": 500, "false_alarm": 100}}
MODELS = {
    "tree": DecisionTreeClassifier(max_depth=4, random_state=0),
    "forest": RandomForestClassifier(8, max_depth=4, random_state=0),
    "logistic": LogisticRegression(max_iter=2_000),
}
each_kind = pytest.mark.parametrize("kind", MODELS)


def fitted(kind):
    return MODELS[kind].fit(*pair(TRAIN))


def chances(model, rows):
    return model.predict_proba(pair(rows)[0])[:, 0]


def explained(model, **options):
    return explainer.explain(model, data=TRAIN, test=TEST, target="outcome", **options)


@each_kind
def test_the_threshold_sets_every_verdict(kind):
    model = fitted(kind)
    report, flagged = explained(model, threshold=0.2), chances(model, TEST) >= 0.2
    assert flagged.sum() > (model.predict(pair(TEST)[0]) == "churn").sum()
    report.predict(TEST, "scored.csv")
    assert (pd.read_csv("scored.csv").prediction == "churn").tolist() == flagged.tolist()
    found = report.to_dict()
    assert found["threshold"] == 0.2
    assert found["accuracy"]["test"]["model"] == np.mean(flagged == (TEST.outcome == "churn"))
    moved = int(np.argmax(flagged & (chances(model, TEST) < 0.5)))
    assert report.why(TEST.iloc[[moved]]).prediction == "churn"
    assert "reaches 20%" in words(report) and "reaches 20%" in report.text()


@each_kind
def test_a_threshold_saved_beside_the_model_is_used_and_said(kind):
    model = fitted(kind)
    report = explained(saved({"model": model, "threshold": 0.3}, "m.pkl"))
    stays = model.predict_proba(pair(TEST)[0])[:, 1] >= 0.3
    assert stays.sum() > (model.predict(pair(TEST)[0]) != "churn").sum()
    report.predict(TEST, "scored.csv")
    assert (pd.read_csv("scored.csv").prediction != "churn").tolist() == stays.tolist()
    assert report.to_dict()["threshold"] == 0.3 and "reaches 30%" in words(report)


def test_the_sql_follows_the_threshold_with_no_rows_given():
    model, database = fitted("tree"), sqlite3.connect(":memory:")
    sql = run("rules", saved(model, "m.pkl"), "--threshold", 0.2, "--format", "sql").stdout
    TEST.to_sql("rows", database)
    said = [label == "churn" for (label,) in database.execute(f"SELECT {sql}\nFROM rows")]
    database.close()
    assert said == (chances(model, TEST) >= 0.2).tolist()


def test_a_saved_tree_is_counted_anew_at_another_threshold():
    explainer.explain(TRAIN, target="outcome").save_model("tree.json")
    direct = explainer.explain(TRAIN, target="outcome", threshold=0.05).to_dict()
    again = report_of("tree.json", "--threshold", 0.05)
    assert again["rules"] == direct["rules"] != report_of("tree.json")["rules"]
    assert again["accuracy"]["test"]["model"] == direct["accuracy"]["test"]["model"]


def test_among_many_classes_the_rest_go_to_the_likeliest_other():
    X, y = pair(TRAIN)[0], TRAIN.plan
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y)
    explainer.explain(model, focus="pro", threshold=0.3).predict(X, "scored.csv")
    own = model.predict_proba(X)
    due = np.where(own[:, 2] >= 0.3, "pro", model.classes_[own[:, :2].argmax(axis=1)])
    assert pd.read_csv("scored.csv").prediction.tolist() == due.tolist()


@each_kind
def test_the_best_line_is_chosen_on_the_training_rows_and_judged_on_the_test(kind):
    model = fitted(kind)

    def cost(rows, line):
        flagged, left = chances(model, rows) >= line, (rows.outcome == "churn").to_numpy()
        return 1_000 * np.mean(500 * (left & ~flagged) + 100 * (flagged & ~left))

    found = explained(model, config=COSTS).to_dict()
    lines = found["lines"]
    assert found["threshold"] is None and lines["in_use"] == 0.5
    assert cost(TRAIN, lines["best"]) <= min(cost(TRAIN, n / 100) for n in range(1, 100))
    for each in lines["tried"]:
        if each["threshold"] != 0.5:
            assert each["test"]["cost"] == pytest.approx(cost(TEST, each["threshold"]))
    assert lines["saving"] > lines["margin"] > 0


@each_kind
@pytest.mark.parametrize("value", [None, "income"])
def test_the_list_is_a_pandas_sort_of_the_models_own_chances(kind, value):
    model, rows = fitted(kind), TEST.assign(number=range(len(TEST)))
    worth = chances(model, rows) * (rows[value] if value else 1)
    due = rows.assign(worth=worth).sort_values("worth", ascending=False, kind="stable").head(50)
    options = ["--top", 50, *(["--value", value] if value else [])]
    options += ["--focus", "churn"] if kind == "logistic" else []  # its file cannot tell
    told = run("predict", saved(model, "m.pkl"), saved(rows, "r.csv"), "-o", "top.csv", *options)
    assert pd.read_csv("top.csv").number.tolist() == due.number.tolist()
    assert f"about {round(chances(model, due).sum())} " in told.stderr
    tied = int((worth == due.worth.iloc[-1]).sum())
    is_cut = tied > (due.worth == due.worth.iloc[-1]).sum()
    assert (f"{tied} rows rank equally" in told.stderr) == is_cut


def test_a_list_from_many_parts_keeps_few_rows_and_counts_its_tie():
    worth = np.random.default_rng(0).integers(0, 30, 3_000).astype(float)
    table, shortlist = read_table(saved(pd.DataFrame({"n": range(3_000)}), "n.csv")), Shortlist(150)
    for part in np.array_split(np.arange(3_000), 20):
        shortlist.add(table.take(part), worth[part], worth[part])
        assert sum(map(len, shortlist._tables)) <= 300
    best, _, kept = shortlist.best()
    due = np.argsort(-worth, kind="stable")[:150]
    assert best.columns[0].strings.to_pylist() == list(map(str, due))
    assert shortlist.left_in_a_tie(kept[-1]) == (worth >= kept[-1]).sum() - 150 > 0


@each_kind
def test_counts_by_group_equal_fairlearns(kind):
    from fairlearn.metrics import MetricFrame

    model = fitted(kind)
    found = explained(model, by=["plan", "age"]).to_dict()["by"]
    cuts = [next(v for k, v in g["range"].items() if k == "at_most") for g in found["age"][:-1]]
    features = {"plan": TEST.plan, "age": np.searchsorted(cuts, TEST.age)}
    for name, feature in features.items():
        frame = MetricFrame(
            metrics=lambda y, p: confusion_matrix(y, p, labels=["churn", "stay"]).ravel().tolist(),
            y_true=TEST.outcome,
            y_pred=model.predict(pair(TEST)[0]),
            sensitive_features=feature,
        )
        ours = [[g["caught"], g["missed"], g["false_alarms"], g["cases"]] for g in found[name]]
        assert ours == [[*counts[:3], sum(counts)] for counts in frame.by_group]


def test_groups_follow_a_recovered_split_and_hide_rare_names():
    from sklearn.model_selection import train_test_split

    rows = TRAIN.assign(town=["Tiny"] * 3 + ["Big"] * 897)
    train, test = train_test_split(rows, test_size=0.3, random_state=42)
    model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(*pair(train))
    report = explainer.explain(model, data=rows, target="outcome", by=["plan", "town"])
    sizes = {group["value"]: group["cases"] for group in report.to_dict()["by"]["plan"]}
    assert sizes == test.plan.value_counts().to_dict()
    assert "Tiny" not in words(report) and "not a legal finding" in words(report)


def test_gaps_between_like_groups_are_seldom_called_beyond_chance():
    random = np.random.default_rng(0)
    draws = random.multinomial(150, [0.15, 0.1, 0.1, 0.65], (200, 4)).tolist()
    assert sum(bool(gaps_beyond_chance([Detection(*g) for g in each], 5)) for each in draws) <= 10
    assert fisher_exact([[60, 90], [25, 125]])[1] < 0.001
    gap = gaps_beyond_chance([Detection(15, 10, 10, 115), Detection(36, 24, 24, 66)], 5)[0]
    assert (gap.measure, gap.high, gap.low) == ("flagged", 1, (0,))


def test_challengers_flag_as_many_as_the_model():
    model, left = fitted("tree"), (TEST.outcome == "churn").to_numpy()
    blind = DecisionTreeClassifier(max_depth=2).fit(*pair(TRAIN, ["income"]))
    others = [fitted("logistic"), GradientBoostingClassifier(n_estimators=10).fit(*pair(TRAIN))]
    report = explained(model, compare=[*others, blind])
    found = report.to_dict()["challengers"]
    assert found["flagged"] == (model.predict(pair(TEST)[0]) == "churn").sum()
    for each, row in zip([model, *others], found["models"], strict=False):
        assert row["auc"] == pytest.approx(roc_auc_score(left, chances(each, TEST)))
        assert row["brier"] == pytest.approx(brier_score_loss(left, chances(each, TEST)))
    top = np.argsort(-chances(others[0], TEST))[: found["flagged"]]
    assert found["models"][1]["score"] == left[top].sum()
    assert [row["standing"] for row in found["models"]][::3] == ["model", "worse"]
    assert "AUC" in words(report)


def test_a_challenger_that_learned_the_test_rows_is_not_called_better():
    memorised = DecisionTreeClassifier(random_state=0).fit(*pair(TRAIN))
    boosted = GradientBoostingClassifier(n_estimators=10).fit(*pair(TRAIN))
    found = explainer.explain(TRAIN, target="outcome", compare=[memorised, boosted]).to_dict()
    assert [row["standing"] for row in found["challengers"]["models"][1:]] == ["unfair"] * 2


def test_challengers_of_a_number_are_compared_by_their_errors():
    X, new = TRAIN[["age", "calls"]], TEST[["age", "calls"]]
    tree, deep = (DecisionTreeRegressor(max_depth=d).fit(X, TRAIN.income) for d in (2, None))
    others = [deep, LinearRegression().fit(X, TRAIN.income)]
    report = explainer.explain(tree, data=TRAIN, test=TEST, target="income", compare=others)
    models = report.to_dict()["challengers"]["models"]
    errors = [(each.predict(new) - TEST.income).abs().mean() for each in (tree, *others)]
    assert [row["score"] for row in models] == pytest.approx(errors)
    assert models[1]["standing"] == "worse"


def test_no_equation_is_fitted_on_request():
    assert explained(fitted("tree"), compare=False).to_dict()["equation"] is None


def test_the_new_sections_are_written_in_korean():
    options = {"by": "plan", "compare": [fitted("forest")], "config": COSTS, "lang": "ko"}
    text = words(explained(fitted("tree"), **options))
    assert all(heading in text for heading in ("선별 기준선", "집단별 결과", "비교 모델"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--threshold", "30"], "from 0 to 1"),
        (["--by", "plan"], "Add --test"),
        (["--compare", "m.pkl"], "Add --test"),
        (["--data", "t.csv", "--target", "outcome", "--by", "outcome"], "is the outcome"),
    ],
)
def test_a_wrong_option_gets_one_error(options, message):
    saved(TRAIN, "t.csv")
    assert message in refusal("rules", saved(fitted("tree"), "m.pkl"), *options, code=2)
