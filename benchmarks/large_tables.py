"""A report on 100 million rows of Parquet, through DuckDB and Spark.

python benchmarks/large_tables.py [ROWS]
"""

import contextlib
import json
import pickle
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import duckdb
from measuring import Cost, call, command, medians, print_table
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import explainer

ROWS, FILES, TRAINING_ROWS, USUAL_ROWS = 100_000_000, 10, 50_000, 5_000
TIMES_THE_COUNT, MOST_MEGABYTES = 5, 1_000
CUSTOMERS = """
SELECT * EXCLUDE (i), CASE WHEN hash(i, 9) % 1000 < 60 + 250 * (contract = 'monthly')::INT
    + 200 * (tenure < 12)::INT + 150 * (charges > 80)::INT + 100 * (calls > 3)::INT
    THEN 'yes' ELSE 'no' END AS churn
FROM (SELECT i, (hash(i, 1) % 72)::INT AS tenure, (2000 + hash(i, 2) % 10000) / 100 AS charges,
    (hash(i, 3) % 7)::INT AS calls, (18 + hash(i, 4) % 60)::INT AS age,
    ['monthly', 'one year', 'two years'][1 + (hash(i, 5) % 3)::INT] AS contract,
    ['north', 'south', 'east', 'west', 'centre'][1 + (hash(i, 6) % 5)::INT] AS region
    FROM range({}, {}) AS t(i))
"""


def fitted_model():
    rows = duckdb.sql(CUSTOMERS.format(10**12, 10**12 + TRAINING_ROWS)).df()
    rows[:USUAL_ROWS].to_csv("usual.csv", index=False)
    steps = make_column_transformer(
        (OneHotEncoder(), ["contract", "region"]), remainder="passthrough"
    )
    model = make_pipeline(steps, DecisionTreeClassifier(max_leaf_nodes=12, random_state=0))
    Path("model.pkl").write_bytes(pickle.dumps(model.fit(rows.drop(columns="churn"), rows.churn)))
    return model


def write_parquet(rows):
    Path("customers").mkdir()
    for part in range(FILES):
        query = CUSTOMERS.format(rows * part // FILES, rows * (part + 1) // FILES)
        duckdb.sql(f"COPY ({query}) TO 'customers/part-{part}.parquet'")


def plain_case(model, node=0):
    """As a person would write it from scikit-learn's own arrays, with no guard for blanks."""
    tree, names = model[-1].tree_, model[0].get_feature_names_out()
    if tree.children_left[node] < 0:
        return str(node)
    step, name = names[tree.feature[node]].split("__")
    test = f"{name} <= {tree.threshold[node]}"
    if step == "onehotencoder":
        test = "{} <> '{}'".format(*name.split("_"))
    low, high = (
        plain_case(model, side[node]) for side in (tree.children_left, tree.children_right)
    )
    return f"CASE WHEN {test} THEN {low} ELSE {high} END"


def bare_query(model, table):
    return f"SELECT {plain_case(model)} AS leaf, churn, COUNT(*) FROM {table} GROUP BY 1, 2"


def through_duckdb(model):
    query = bare_query(model, "'customers/*.parquet'")
    report = "report model.pkl --target churn -o report.pdf -o report.json --data"
    jobs = {
        "DuckDB's bare count by group and outcome": call(lambda: duckdb.sql(query).fetchall()),
        f"The usual PDF, on {USUAL_ROWS:,} rows": command(f"{report} usual.csv"),
        "The PDF on all the rows": command(f"{report} customers"),
    }
    costs = medians(jobs.values(), budget=20)
    jobs["The PDF on all the rows"]()
    groups = json.loads(Path("report.json").read_text("utf-8"))["groups"]
    ours = sorted(each["cases"] for group in groups for each in group["observed"])
    assert ours == sorted(count for *_, count in duckdb.sql(query).fetchall()), "counts differ"
    bare, usual, whole = (costs[job] for job in jobs.values())
    allowed = Cost(TIMES_THE_COUNT * bare.seconds + usual.seconds, MOST_MEGABYTES)
    is_met = whole.seconds <= allowed.seconds and whole.megabytes < MOST_MEGABYTES
    yield from ((name, costs[job]) for name, job in jobs.items())
    yield (
        "Its time beyond the usual PDF, in bare counts",
        f"{(whole.seconds - usual.seconds) / bare.seconds:.1f}",
    )
    yield f"Allowed: {TIMES_THE_COUNT} counts and the usual PDF", allowed
    yield "Met", "yes" if is_met else "**no**"


def through_spark(model):
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[*]")
    for key in ("driver.host", "driver.bindAddress"):
        builder = builder.config(f"spark.{key}", "127.0.0.1")
    for key in ("ui.enabled", "ui.showConsoleProgress"):
        builder = builder.config(f"spark.{key}", "false")
    with builder.getOrCreate() as spark:
        spark.sparkContext.setLogLevel("OFF")
        frame, query = spark.read.parquet("customers"), bare_query(model, "{rows}")
        jobs = {
            "Spark's bare count": call(lambda: spark.sql(query, rows=frame).collect()),
            "The PDF on a Spark DataFrame": call(
                lambda: explainer.explain(model, data=frame).pdf()
            ),
        }
        costs = medians(jobs.values(), budget=10)
        yield from ((name, costs[job]) for name, job in jobs.items())


def main(rows):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        model = fitted_model()
        write_parquet(rows)
        print(f"{rows:,} rows of 7 columns, a tree of 12 groups, DuckDB {version('duckdb')}.\n")
        print_table(("Through DuckDB", "Cost"), through_duckdb(model))
        if find_spec("pyspark"):
            print_table((f"Through Spark {version('pyspark')}", "Cost"), through_spark(model))
        else:
            print('Spark was left out. It needs Java, and: pip install ".[spark]"')


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ROWS)
