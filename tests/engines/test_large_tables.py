"""Relations, Spark's frames and folders of Parquet, and what a sample may and may not claim."""

import json
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from commands import customers, pair, pdf_pages, python, read, refusal, report_of, saved, words
from databases import needs_servers
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.app.databases import OpenTables, TableAccess
from explainer.read.tables.databases.connection import Connection

ROWS, FRESH = customers(4000), customers(2000, seed=1)
MODEL = DecisionTreeClassifier(max_leaf_nodes=10, random_state=0).fit(*pair(ROWS))
OPTIONS = {"target": "outcome", "sample": 500}


def observed(report):
    found = report if isinstance(report, dict) else report.to_dict()
    return [each["observed"] for each in found["groups"]], [
        (each["cases"], each["test_cases"], each["test_rate"]) for each in found["segments"]
    ]


@pytest.fixture
def fetched(monkeypatch):
    """The number of rows in each answer of an engine."""
    sizes, fetch = [], Connection.fetch

    def counting(self, sql, subject):
        answer = fetch(self, sql, subject)
        if not sql.startswith("EXPLAIN"):
            sizes.append(len(answer[0][1]))
        return answer

    monkeypatch.setattr(Connection, "fetch", counting)
    return sizes


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=needs_servers)])
def frame_of(request, started):
    database = started(request.param)

    def loaded(rows, name):
        database.load_frame(rows, name)
        return database.connection.table(name)

    return loaded


def test_a_relation_or_a_frame_is_never_fetched_whole(frame_of, fetched):
    data, test = frame_of(ROWS, "data_rows"), frame_of(FRESH, "test_rows")
    report = explainer.explain(MODEL, data=data, test=test, **OPTIONS)
    assert observed(report) == observed(explainer.explain(MODEL, data=ROWS, test=FRESH, **OPTIONS))
    assert report.check(test).to_dict()["cases"] == {"then": 6000, "now": 2000}
    assert max(fetched) < 1500
    assert explainer.explain(data, ignore="place", **OPTIONS).importance["calls"] > 0


def test_the_passes_that_the_manual_states(fetched):
    data, test = duckdb.from_df(ROWS), duckdb.from_df(FRESH)
    for options, passes in (({}, 3), ({"by": ["plan", "age"]}, 4), ({"test": test}, 7)):
        fetched.clear()
        explainer.explain(MODEL, data=data, **OPTIONS, **options)
        assert len(fetched) == passes, options


def test_the_users_own_connection_is_left_as_it_was():
    with duckdb.connect() as link:
        explainer.explain(MODEL, data=link.from_df(ROWS), **OPTIONS)
        assert link.sql("SELECT * FROM duckdb_views() WHERE NOT internal").fetchall() == []


@needs_servers
def test_the_command_starts_spark_for_a_folder():
    ROWS.to_parquet("rows", partition_cols=["plan"])
    inputs = saved(MODEL, "m.pkl"), "--target", "outcome", "--sample", 500, "--data"
    done = python(
        "-m", "explainer", "report", *inputs, "rows/", "--db", "spark://local", "-o", "s.json"
    )
    assert done.returncode == 0, done.stderr
    assert observed(json.loads(read("s.json"))) == observed(report_of(*inputs, "rows"))


@needs_servers
def test_a_tree_of_sparks_own_on_its_frame(started):
    from pyspark.ml import Pipeline, classification, feature

    spark = started("spark")
    spark.load_frame(ROWS.assign(outcome=1 * (ROWS.outcome == "churn")))
    steps = [
        feature.StringIndexer(inputCol="plan", outputCol="code"),
        feature.VectorAssembler(inputCols=["age", "calls", "code"], outputCol="features"),
        classification.DecisionTreeClassifier(labelCol="outcome", maxDepth=3),
    ]
    model = Pipeline(stages=steps).fit(spark.connection.table("cases"))
    model.save(str(Path("model").absolute()))
    scored = model.transform(spark.connection.table("cases"))
    report = explainer.explain("model", data=scored, **OPTIONS)
    found = Counter()
    for group in report.to_dict()["groups"]:
        found[group["prediction"]] += group["cases"]
    assert found == dict(scored.groupBy("prediction").count().collect())
    assert report._findings.evidence.data_is_training


@needs_servers
def test_a_cached_frame_of_sparks_stays_cached(started):
    spark = started("spark")
    spark.load_frame(ROWS)
    frame = spark.connection.table("cases").drop("place").cache()
    explainer.explain(MODEL, data=frame, **OPTIONS)
    assert frame.storageLevel.useMemory
    assert not [t for t in spark.connection.catalog.listTables() if t.name.startswith("explainer")]


def test_a_folder_of_parquet_needs_no_database():
    ROWS.to_parquet("it's [all] rows", partition_cols=["plan"])
    Path("it's [all] rows/_temporary").mkdir()
    FRESH.to_parquet("it's [all] rows/_temporary/left.parquet")
    inputs = saved(MODEL, "m.pkl"), "--target", "outcome", "--by", "plan", "--data"
    found = report_of(*inputs, "it's [all] rows", "--sample", 500)
    due = report_of(*inputs, saved(ROWS, "rows.csv"))
    assert (observed(found), found["by"]) == (observed(due), due["by"])
    assert report_of("it's [all] rows", "--target", "outcome")["verdict"] == "reliable"
    ROWS.to_parquet("one.parquet")
    for data in ("one.parquet", "SELECT * FROM 'one.parquet'"):
        found = report_of(*inputs, data, "--db", "duckdb", "--sample", 500)
        assert (observed(found), found["sample"]["tables"][0]["rows"]) == (observed(due), 4000)
    Path("it's [all] rows/_delta_log").mkdir()
    assert "rows that were deleted" in refusal("rules", *inputs, "it's [all] rows")


@pytest.mark.parametrize("name", ["row", "file_index"])
def test_the_sample_of_a_folder_is_repeatable_and_fair(name):
    rows = pd.DataFrame({name: np.arange(6000)})
    rows.assign(part=rows[name] // 1000).to_parquet("rows", partition_cols=["part"])
    with OpenTables(TableAccess(sample=600)) as tables:
        first, second = (tables.read("rows").cells[name].values for _ in range(2))
    assert (first == second).all()
    assert len(set(first % 1000)) > 400  # not the same places in every file
    for cells in (first // 1000, first % 6):
        assert np.abs(np.bincount(cells) - 100).max() < 35


def test_a_grouping_query_gives_the_same_sample_every_time():
    query = "SELECT range % 400000 AS x, COUNT(*) + x % 2 AS outcome FROM range(1000000) GROUP BY x"
    found = [explainer.explain(query, db="duckdb", **OPTIONS).to_dict() for _ in range(3)]
    assert found[0] == found[1] == found[2]


def coded(rows):
    return rows.drop(columns="outcome").assign(plan=rows.plan.astype("category").cat.codes)


@pytest.mark.parametrize("sample", [1000, 2900, 3000, 3900])
def test_a_sample_shows_no_split_and_no_resampling(sample):
    train, _ = train_test_split(ROWS, random_state=42)
    model = DecisionTreeClassifier(max_depth=8, random_state=0).fit(*pair(train))
    assert explainer.explain(model, data=ROWS, target="outcome").to_dict()["accuracy"]["test"]
    report = explainer.explain(model, data=duckdb.from_df(ROWS), target="outcome", sample=sample)
    found = report.to_dict()
    assert (found["verdict"], found["preparation"]) == ("untested", None)
    assert sum(group["cases"] for group in found["groups"]) == 4000
    assert not report._findings.evidence.data_is_training
    assert "--sample 4000 reads it whole" in report.notes[-1]


def test_codes_that_a_sample_cannot_show_are_asked_for():
    model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(coded(ROWS), ROWS.outcome)
    with pytest.raises(explainer.ExplainerError, match="--sample 4000 reads it whole"):
        explainer.explain(model, data=duckdb.from_df(ROWS), **OPTIONS)
    config = {"columns": {"plan": {"codes": {"basic": 0, "plus": 1, "pro": 2}}}}
    stated = explainer.explain(model, data=duckdb.from_df(ROWS), config=config, **OPTIONS)
    assert observed(stated) == observed(explainer.explain(model, data=ROWS, target="outcome"))
    assert stated.to_dict()["preparation"]["training_rows"] == 4000


@pytest.mark.parametrize(
    "told",
    [
        {},
        {"class_names": {0: "stay", 1: "churn"}},
        {"config": {"preparation": {"outcomes": ["stay", "churn"]}}},
    ],
)
def test_dummies_and_a_coded_outcome(told):
    inputs = pd.get_dummies(ROWS.drop(columns="outcome"))
    model = DecisionTreeClassifier(max_depth=4).fit(inputs, 1 * (ROWS.outcome == "churn"))
    found = explainer.explain(model, data=duckdb.from_df(ROWS), **OPTIONS, **told)
    sizes = [group["cases"] for group in found.to_dict()["groups"]]
    assert sizes == model.tree_.n_node_samples[model.tree_.children_left < 0].tolist()
    assert found._findings.evidence.data_is_training


def test_a_small_table_still_proves_its_split_beside_a_large_test():
    small = ROWS[:400]
    train, _ = train_test_split(small, random_state=42)
    model = DecisionTreeClassifier(max_depth=5, random_state=0).fit(coded(train), train.outcome)
    ours = explainer.explain(model, data=small, test=duckdb.from_df(FRESH), **OPTIONS).to_dict()
    due = explainer.explain(model, data=small, test=FRESH, **OPTIONS).to_dict()
    assert (observed(ours), ours["preparation"]) == (observed(due), due["preparation"])
    assert ours["preparation"]["certainty"] == "proved"


@pytest.mark.parametrize("test", [ROWS[::9], ROWS, FRESH], ids=["part", "same", "fresh"])
@pytest.mark.parametrize("source", [MODEL, LogisticRegression().fit(*pair(ROWS)), None])
def test_copies_of_the_data_are_no_test(source, test):
    tables = {"data" if source else "source": duckdb.from_df(ROWS), "test": duckdb.from_df(test)}
    report = explainer.explain(**{"source": source} | tables, target="outcome", sample=100)
    assert (report.to_dict()["accuracy"]["test"] is not None) == (test is FRESH)


def test_rows_that_repeat_by_chance_are_no_copies():
    def coarse(rows):
        return rows.assign(income=rows.income // 20_000, age=rows.age // 5)

    model = DecisionTreeClassifier(max_depth=4).fit(*pair(coarse(ROWS)))
    data, test = (duckdb.from_df(coarse(rows)) for rows in (ROWS, FRESH))
    found = explainer.explain(model, data=data, test=test, **OPTIONS).to_dict()
    assert found["verdict"] == "reliable"


def test_a_name_that_few_rows_have_stays_off_the_pages():
    rows = ROWS.assign(team=np.where(ROWS.index < 3, "Ada's own", ROWS.plan))
    report = explainer.explain(MODEL, data=duckdb.from_df(rows), by="team", **OPTIONS)
    assert "Ada" in json.dumps(report.to_dict()["by"])
    assert "Ada" not in words(report)


def test_a_threshold_and_a_challenger():
    options = {"threshold": 0.2, "compare": DecisionTreeClassifier(max_depth=1).fit(*pair(ROWS))}
    options |= OPTIONS | {"by": "plan"}
    ours = explainer.explain(
        MODEL, data=duckdb.from_df(ROWS), test=duckdb.from_df(FRESH), **options
    )
    found, due = (
        ours.to_dict(),
        explainer.explain(MODEL, data=ROWS, test=FRESH, **options).to_dict(),
    )
    assert found["by"] == due["by"]
    assert (found["challengers"]["cases"], due["challengers"]["cases"]) == (500, 2000)
    assert "challengers" in found["sample"]["from_sample"]


@pytest.mark.parametrize(
    ("lang", "said"), [("en", "rest on the sample"), ("ko", "표본 기준입니다")]
)
@pytest.mark.parametrize("sections", [None, ["answer", "trust"]])
def test_the_pages_say_what_rests_on_the_sample(lang, said, sections):
    config = {"sections": sections} if sections else {}
    report = explainer.explain(
        MODEL, data=duckdb.from_df(ROWS), lang=lang, config=config, **OPTIONS
    )
    assert words(report).count(said) == 1
    assert "scored on the 500" not in words(report)
    assert sections or said in " ".join(pdf_pages(report.pdf()))


def test_rows_that_change_between_queries_are_refused():
    with duckdb.connect() as link:
        link.from_df(ROWS).create("cases")

        def change(share):
            link.execute("UPDATE cases SET calls = 0")

        with pytest.raises(explainer.ExplainerError, match="contradict its own rows"):
            explainer.explain(MODEL, data=link.table("cases"), progress=change, **OPTIONS)


def test_a_timestamp_with_a_zone_is_read_in_the_connections_zone():
    clocks = pd.Series(pd.date_range("2024-03-01", periods=1200, freq="min"))
    rows = pd.DataFrame({"time": clocks, "outcome": clocks.dt.hour >= 10})
    model = explainer.TreeClassifier(max_leaves=2).fit(rows[["time"]], rows.outcome)
    for zone, right in (("Asia/Seoul", 1.0), ("UTC", 0.55)):
        with duckdb.connect() as link:
            link.execute(f"SET TimeZone = '{zone}'")
            relation = link.from_df(rows.assign(time=clocks.dt.tz_localize("Asia/Seoul")))
            for sample in (100, 1200):
                report = explainer.explain(model, data=relation, target="outcome", sample=sample)
                assert report.to_dict()["accuracy"]["data"]["model"] == right


def test_the_counts_of_our_own_tree_take_in_every_spelling(frame_of):
    rows = pd.DataFrame({"plan": ["Basic", "Pro"] * 2_000, "outcome": ["a", "b"] * 2_000})
    tree = explainer.TreeClassifier().fit(rows[["plan"]], rows.outcome)
    rows.loc[:5, "plan"] = [" BASIC", "pro."] * 3
    report = explainer.explain(tree, data=frame_of(rows, "data_rows"), **OPTIONS)
    assert report.to_dict()["accuracy"]["data"]["tree"] == 1
