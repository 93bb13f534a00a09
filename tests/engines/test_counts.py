"""A report from a database counts what the same rows in a file do, however small its sample."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import customers, read, refusal, report_of, run, saved, words
from databases import Database, needs_servers
from pipelines import generate
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.app.databases import OpenTables, TableAccess

INPUTS = ["age", "income", "calls", "plan"]
SAMPLE = 300


@cache
def table(count, seed):
    """With blanks, and with values so rare that a sample will lack them."""
    rows, random = customers(count, seed), np.random.default_rng(seed)
    rows["region"] = random.choice(["north", "North", "it's", "서울"], count)
    rows["spend"] = (rows.income / 500 + 40 * rows.calls + random.normal(0, 30, count)).round(2)
    rows.loc[random.random(count) < 0.05, "income"] = np.nan
    rows.loc[[7, 8], "region"], rows.loc[9, "region"] = "island", None
    rows.loc[20:26, "plan"], rows.loc[30:31, "plan"] = "legacy", "founder"
    rows.loc[[40, 41], "outcome"], rows.loc[42, "spend"] = None, np.nan
    return rows


def fitted(estimator, rows, target="outcome"):
    known = rows[rows[target].notna()]
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["plan"]), remainder=SimpleImputer()
    )
    return make_pipeline(steps, estimator).fit(known[INPUTS], known[target])


@cache
def classifier():
    return fitted(DecisionTreeClassifier(max_leaf_nodes=12, random_state=0), table(3000, 0))


@cache
def regressor():
    return fitted(DecisionTreeRegressor(max_leaf_nodes=12, random_state=0), table(3000, 0), "spend")


def both(database, model, tables, sample=SAMPLE, **options):
    """The report from the engine, and the one from the same rows in Parquet."""
    for name, rows in tables.items():
        database.load_frame(rows, f"{name}_rows")
        rows.to_parquet(f"{name}.parquet")
    options.setdefault("target", "outcome")
    names, files = ({name: form.format(name) for name in tables} for form in FORMS)
    ours = explainer.explain(model, db=database.db(), sample=sample, **names, **options)
    return ours, explainer.explain(model, **files, **options)


FORMS = "{}_rows", "{}.parquet"


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.9g}"))


def counts(report):
    found = report.to_dict()
    groups = [[g.get(key) for key in ("cases", "observed", "average")] for g in found["groups"]]
    segments = [{k: v for k, v in each.items() if k != "text"} for each in found["segments"]]
    scores = [each and each["model"] for each in found["accuracy"].values()]
    evidence = report._findings.evidence
    left_out = [
        each and (each.no_outcome, each.no_answer) for each in (evidence.data, evidence.test)
    ]
    roles = evidence.data_is_training, evidence.test_was_seen
    return rounded([groups, segments, scores, left_out, roles])


def assert_bands_are_counted(report, rows, target="outcome"):
    """Against pandas, since the sample may place the bands elsewhere than the file does."""
    findings, rows = report._findings, rows[rows[target].notna()]
    assert findings.evidence.profiles
    for profile in findings.evidence.profiles:
        column = findings.schema.columns[profile.bands[0].column]
        values = rows[column.name]
        if column.categories:
            values = values.map({label: code for code, label in enumerate(column.categories)})
        for band, cases, totals in zip(
            profile.bands, *vars(profile.outcomes).values(), strict=True
        ):
            inside = rows[target][band.passes(values.to_numpy(float))]
            inside = inside if len(inside) >= 5 else inside[:0]
            assert cases == len(inside)
            due = (inside == "churn").sum() if target == "outcome" else inside.sum()
            assert totals[0] == pytest.approx(due)


def test_a_table_within_the_sample_gives_the_very_report_of_its_file(database):
    tables = {"data": table(3000, 0), "test": table(1500, 1)}
    ours, theirs = both(database, classifier(), tables, sample=3000, by=["region", "age"])
    assert ours.to_dict() == theirs.to_dict()
    assert words(ours).replace("_rows", ".parquet") == words(theirs)


def test_a_classifier_is_counted_on_all_rows(database):
    tables = {"data": table(3000, 0), "test": table(1500, 1)}
    ours, theirs = both(database, classifier(), tables, by=["region", "calls", "income"])
    assert counts(ours) == counts(theirs)
    assert ours._findings.evidence.data_is_training
    assert ours._findings.evidence.rare == theirs._findings.evidence.rare == {"plan": ("founder",)}
    assert_bands_are_counted(ours, tables["data"])
    found, due = ours.to_dict(), theirs.to_dict()
    assert found["by"]["region"] == due["by"]["region"]
    assert found["by"]["calls"] == due["by"]["calls"]
    assert found["verdict"] == due["verdict"]
    test = tables["test"].dropna(subset="outcome")
    flagged = classifier().predict(test[INPUTS]) == "churn"
    for band in found["by"]["income"]:
        inside = test.income.isna()
        if ends := band.get("range"):
            inside = test.income.between(ends.get("above", -1), ends.get("at_most", 1e9), "right")
        assert (band["cases"], band["flagged"]) == (inside.sum(), flagged[inside].sum()), band


def test_a_number_is_averaged_on_all_rows(database):
    tables = {"data": table(3000, 0), "test": table(1500, 1)}
    ours, theirs = both(database, regressor(), tables, target="spend")
    assert counts(ours) == counts(theirs)
    assert ours._findings.evidence.data_is_training
    assert_bands_are_counted(ours, tables["data"], "spend")
    sample, test = ours._findings.evidence.test, tables["test"].dropna(subset="spend")
    guessed = (test.spend - sample.baseline).abs()
    lead = guessed - (test.spend - regressor().predict(test[INPUTS])).abs()
    assert sample.baseline_error == pytest.approx(guessed.sum())
    assert sample.margin == pytest.approx(1.959964 * lead.std(ddof=0) / len(test) ** 0.5)
    assert sample.groups.totals == pytest.approx(theirs._findings.evidence.test.groups.totals)


@pytest.mark.parametrize("seed", range(6))
def test_generated_pipelines(database, seed):
    case = generate(seed, "regressor" if seed % 3 == 0 else "classifier")
    rows = pd.concat([case.rows.assign(outcome=case.outcome)] * 4, ignore_index=True)[3:]
    database.load_frame(rows)
    report = explainer.explain(
        case.model, data="cases", db=database.db(), sample=100, target="outcome"
    )
    found = Counter()
    for group in report.to_dict()["groups"]:
        found[rounded(group["prediction"])] += group["cases"]
    assert +found == Counter(rounded(case.model.predict(rows[case.rows.columns]).tolist()))


def test_a_row_is_refused_only_by_a_question_on_its_own_way(database):
    rows = table(3000, 0).dropna(subset=["outcome", "income"])
    steps = make_column_transformer((OneHotEncoder(), ["plan"]), remainder="passthrough")
    model = make_pipeline(steps, DecisionTreeClassifier(max_depth=3, random_state=0))
    later = table(1500, 1).copy()
    later.loc[100:180, "plan"], later.loc[200:230, "plan"] = "new", None
    ours, theirs = both(database, model.fit(rows[INPUTS], rows.outcome), {"test": later})
    assert counts(ours) == counts(theirs)
    assert ours._findings.evidence.test.no_answer > 50


def test_printed_conditions_hold_for_rows_that_the_sample_lacks(database):
    rows = table(3000, 0).astype({"calls": float, "age": float})
    rows.loc[50, "calls"], rows.loc[51, "age"], rows.loc[52, "calls"] = 2.25, np.nan, -1
    ours, theirs = both(database, classifier(), {"data": rows})
    for found, due in zip(ours.to_dict()["groups"], theirs.to_dict()["groups"], strict=True):
        for condition, own in zip(found["conditions"], due["conditions"], strict=True):
            assert condition == own or condition["column"] == "income"
    printed, exact = ours._findings.tree, ours._findings.exact
    assert printed.schema == theirs._findings.tree.schema
    codes = {label: code for code, label in enumerate(exact.schema.columns[3].categories)}
    values = rows[INPUTS].assign(plan=rows.plan.map(codes)).to_numpy(float).T
    assert (printed.route(values) == exact.route(values)).all()


def test_dates_flags_codes_and_each_type_of_number(database):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 9000, 2000), "h"),
            "member": random.random(2000) < 0.5,
            "single": random.integers(0, 50, 2000).astype(np.float32) / np.float32(10),
            "price": random.integers(0, 9000, 2000) / 100,
        }
    )
    score = (
        1 * (rows.day > "2024-07-01 12:00") + rows.member + (rows.single > 2) + (rows.price > 30)
    )
    rows["outcome"] = score + random.normal(0, 0.3, 2000) > 2.5
    model = explainer.TreeClassifier(max_leaves=14).fit(rows.iloc[:, :4], rows.outcome)
    zone = "" if database.dialect in ("sqlite", "duckdb") else "+09:00"
    stored = rows.assign(day=rows.day.astype(str) + zone, single=rows.single.astype(float))
    kinds = {"day": "zoned" if zone else "time", "single": "single", "price": "decimal"}
    database.load_frame(stored, **kinds)
    theirs = explainer.explain(model, data=rows, target="outcome")
    for sample in (SAMPLE, 2000):
        options = {"db": database.db(), "sample": sample, "target": "outcome"}
        ours = explainer.explain(model, data="cases", **options)
        assert counts(ours) == counts(theirs)
        assert ours._findings.evidence.data_is_training


def waits():
    """Rows with durations, and a tree that is right on all of them."""
    random = np.random.default_rng(0)
    wait = pd.to_timedelta(random.integers(0, 200_000_000, 1000), unit="ms")
    rows = pd.DataFrame({"plan": random.choice(["Basic", "Prö"], 1000), "wait": wait})
    rows["outcome"] = np.where((rows.plan == "Prö") & (wait > pd.Timedelta(hours=30)), "a", "b")
    return rows, explainer.TreeClassifier().fit(rows[["plan", "wait"]], rows.outcome)


def assert_right_on_all(model, **source):
    for sample in (200, 1000):
        report = explainer.explain(model, target="outcome", sample=sample, **source)
        assert report.to_dict()["accuracy"]["data"]["model"] == 1


def test_durations_are_days_and_mysqls_binary_labels_are_text(database):
    if database.dialect == "sqlite":
        pytest.skip("it has no durations")
    rows, model = waits()
    hours = [
        f"{s // 3600:.0f}:{s // 60 % 60:02.0f}:{s % 60:06.3f}" for s in rows.wait.dt.total_seconds()
    ]
    database.load_frame(rows.assign(wait=hours), wait="duration", plan="exact")
    assert_right_on_all(model, db=database.db(), data="cases")


def test_durations_that_pyarrow_holds_are_days():
    rows, model = waits()
    assert_right_on_all(model, data=rows.convert_dtypes(dtype_backend="pyarrow"))


@needs_servers
def test_a_postgres_database_with_no_encoding_gives_text(started):
    import psycopg

    rows, model = waits()
    server = started("postgres")
    server.run("CREATE DATABASE older ENCODING 'SQL_ASCII' TEMPLATE template0")
    settings = {"dbname": "older", "autocommit": True, "client_encoding": "utf8"}
    with psycopg.connect(server.connection.info.dsn, **settings) as link:
        Database("postgres", link, "%s").load_frame(rows, wait="duration")
    assert_right_on_all(model, db=server.url.removesuffix("postgres") + "older", data="cases")


@needs_servers
def test_a_mysql_check_is_not_turned_off_by_an_unknown_word(started):
    url = started("mysql").url + "?ssl_verify_cert=required"
    with pytest.raises(explainer.ExplainerError, match="ssl_verify_cert is either true or false"):
        explainer.explain("cases", db=url, target="outcome")


def test_numbers_stored_as_text(database):
    rows = table(3000, 0)
    texts = rows.assign(income=rows.income.map(lambda x: " " if np.isnan(x) else str(x)))
    ours, theirs = both(database, classifier(), {"data": texts})
    assert counts(ours) == counts(theirs)
    with pytest.raises(explainer.ExplainerError, match=r'"income" is stored as text such as "\$'):
        both(
            database,
            classifier(),
            {"data": rows.assign(income="$" + texts.income.str.strip().replace("", "9"))},
        )


def test_numbers_for_labels_that_were_learned_as_text(database):
    rows = table(3000, 0).assign(plan=lambda rows: rows.plan.factorize()[0])
    model = fitted(DecisionTreeClassifier(max_depth=4), rows.astype({"plan": str}))
    ours, theirs = both(database, model, {"data": rows})
    assert counts(ours) == counts(theirs)
    assert ours._findings.evidence.data_is_training


def test_names_labels_and_collations_stay_out_of_the_counts(database):
    name, labels = "a\"b`c] %s {0}'; --", ["basic", "Basic", "x\\'; DROP TABLE cases; --", "é"]
    random = np.random.default_rng(0)
    codes = random.integers(0, 4, 1200)
    rows = pd.DataFrame({name: np.array(labels)[codes], "by": np.array(labels)[codes[::-1]]})
    rows["outcome"] = np.where(random.random(1200) < codes / 4, "it's", "no\\")
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(rows[[name]], rows.outcome)
    database.load_frame(rows.rename(columns={name: "plan"}), by="blind", plan="blind")
    query = f"SELECT plan AS {database.quoted(name)}, {database.quoted('by')}, outcome FROM cases"
    options = {"target": "outcome", "by": "by"}
    ours = explainer.explain(model, data=query, db=database.db(), sample=SAMPLE, **options)
    theirs = explainer.explain(model, data=rows, **options)
    assert counts(ours) == counts(theirs)
    assert ours.to_dict()["by"] == theirs.to_dict()["by"]


def test_the_sample_is_repeatable_and_fair_to_a_sorted_table_of_repeats(database):
    rows = pd.DataFrame({"x": np.arange(6000) // 1000, "outcome": np.arange(6000) % 3 == 0})
    database.load_frame(rows)

    def drawn():
        with OpenTables(TableAccess().with_choices(database.db(), 600)) as tables:
            return tables.read("SELECT place, x FROM cases").cells["place"].values

    places = drawn()
    assert len(set(places)) == 600
    assert (places == drawn()).all()
    for cells in (places // 1000, places % 6):
        assert np.abs(np.bincount(cells) - 100).max() < 35


def test_a_test_that_is_part_of_the_data_is_not_called_new(database):
    data = customers(6000, 2)
    ours, theirs = both(database, classifier(), {"data": data, "test": data[::5]}, sample=100)
    assert ours._findings.evidence.test_was_seen
    assert counts(ours) == counts(theirs)


def test_a_tree_is_grown_on_the_sample_and_counted_on_every_row(database):
    rows = table(3000, 0)[[*INPUTS, "outcome"]]
    database.load_frame(rows)
    options = "--db", database.db(), "--target", "outcome", "--ignore", "place", "--sample", 1000
    found = report_of("cases", *options)
    assert "tree" in found["sample"]["from_sample"]
    assert sum(each["test_cases"] for each in found["segments"]) == pytest.approx(250, abs=3)
    run("fit", "cases", *options, "-o", "own.json")
    run("predict", "own.json", saved(rows.dropna(subset="outcome"), "rows.csv"), "-o", "all.csv")
    sizes = pd.read_csv("all.csv").group.value_counts()
    for segment in found["segments"]:
        assert segment["cases"] + segment["test_cases"] == sizes[segment["groups"]].sum()
    assert report_of("own.json")["sample"]["from_sample"][0] == "tree"


@pytest.mark.parametrize(("model", "target"), [(classifier, "outcome"), (regressor, "spend")])
def test_a_check_counts_all_later_rows(database, model, target):
    later = table(2000, 3).assign(calls=lambda rows: rows.calls + 1)
    database.load_frame(later, "later_rows")
    ours, theirs = both(database, model(), {"data": table(3000, 0)}, target=target)
    found, due = ours.check("later_rows").to_dict(), theirs.check(later).to_dict()
    for key in set(due) - {"columns", "changes", "headline", "segments"}:
        assert rounded(found[key]) == rounded(due[key]), key
    for own, other in zip(found["segments"], due["segments"], strict=True):
        assert rounded(own | {"text": ""}) == rounded(other | {"text": ""})
    assert [each["role"] for each in found["sample"]["tables"]] == ["data", "now"]
    assert found["columns"][0]["column"] == "calls"


def test_every_command_takes_a_database(database):
    database.load_frame(table(3000, 0))
    query = "SELECT * FROM cases WHERE age / 1 > 0; -- all of them"
    inputs = saved(classifier(), "m.pkl"), "--db", database.db(), "--data", query
    inputs += "--target", "outcome", "--sample", SAMPLE
    assert "Sampled 300 of the 3,000 rows" in run("rules", *inputs).stderr
    run("check", *inputs, "--now", "SELECT age, income, calls, plan FROM cases", "-o", "c.md")
    assert "rest on the sample" in read("c.md")
    run("init", *inputs, "-o", "c.toml")
    run("diagram", *inputs, "-o", "tree.dot")
    run("predict", *inputs, saved(table(3000, 0)[:9], "few.csv"), "-o", "scored.csv")
    verdict = classifier().predict(table(3000, 0)[INPUTS][2500:2501])[0]
    assert verdict in run("why", *inputs, "--row", 2501).stdout.splitlines()[0]
    assert "has 3,000 rows" in refusal("why", *inputs, "--row", 3001, code=2)
    assert Path("scored.csv").exists()


def test_a_forest_says_that_all_its_figures_are_of_the_sample(database):
    model = fitted(RandomForestClassifier(5, max_depth=4, random_state=0), table(3000, 0))
    ours, _ = both(database, model, {"data": table(3000, 0), "test": table(1500, 1)})
    found = ours.to_dict()
    assert (found["sample"]["exact"], found["sample"]["from_sample"]) == ([], ["everything"])
    assert SAMPLE - 3 <= sum(group["cases"] for group in found["groups"]) <= SAMPLE
    assert "of the sample alone" in ours._pages.sections()[0].blocks[-1].text


def test_moments_are_counted_in_the_zone_that_was_learned(database):
    if database.dialect in ("sqlite", "mysql"):
        pytest.skip("it stores no zone")
    times = pd.Series(pd.date_range("2024-07-01", periods=1000, freq="min", tz="America/New_York"))
    rows = pd.DataFrame({"time": times, "outcome": np.where(times.dt.hour < 9, "a", "b")})
    model = explainer.TreeClassifier().fit(rows[["time"]], rows.outcome)
    database.load_frame(rows.assign(time=times.astype(str)), time="zoned")
    assert_right_on_all(model, db=database.db(), data="cases")
