"""What a sample, a folder's name or a URL could hide."""

import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from commands import customers, pair
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.app.databases import OpenTables, TableAccess
from explainer.errors import ExplainerError
from explainer.read.tables.databases.addresses import address_of
from explainer.sql.table_clauses import is_query

ROWS = customers(3000)
MODEL = DecisionTreeClassifier(max_depth=4, random_state=0).fit(*pair(ROWS))


def cases(data, **options):
    report = explainer.explain(MODEL, data=data, target="outcome", **options)
    return [group["cases"] for group in report.to_dict()["groups"]]


def labels(given, db, sample=None):
    with OpenTables(TableAccess().with_choices(db, sample)) as tables:
        return {name: list(each.coded.labels) for name, each in tables.read(given).cells.items()}


def with_text(*texts):
    rows = ROWS.astype({"age": str})
    rows.loc[range(16, 16 + len(texts)), "age"] = texts
    return rows


@pytest.mark.parametrize("text", ["7 0", "$70", "1,070", "1_0", "old"])
def test_one_stray_text_outside_the_sample_is_refused(database, text):
    database.load_frame(with_text("N/A", "\t", text))
    with pytest.raises(ExplainerError, match=r'"age".*(text such as|is not a number)'):
        cases("cases", db=database.db(), sample=100)


def test_blanks_outside_the_sample_and_strays_in_unused_columns_are_taken(database):
    rows = with_text("N/A", "", "\t", "-").assign(code=["12"] * 2999 + ["none yet"])
    database.load_frame(rows)
    due = cases(ROWS.assign(age=pd.to_numeric(rows.age, errors="coerce")))
    assert cases("cases", db=database.db(), sample=100) == due


@pytest.mark.parametrize("text", ["01/02/2024", "2024-01-02 10:00+02:00", "soon"])
def test_the_sample_meets_a_stray_among_dates(database, text):
    database.load_frame(ROWS.assign(day=["2024-13-45"] + ["2024-01-02T10:00Z"] * 2998 + [text]))
    database.load_frame(ROWS.assign(day=["2024-01-02"] * 2999 + [text]), "plain")
    assert text in labels("plain", database.db(), 100)["day"]
    assert labels("cases", database.db(), 100)[
        "day"
    ]  # it ends, though the engine knows no month 13


def test_sqlite_does_not_count_text_among_its_numbers_as_zero():
    with closing(sqlite3.connect("shop.db")) as link:
        ROWS.to_sql("cases", link, index=False)
        link.execute("UPDATE cases SET age = '', calls = 'N/A' WHERE rowid IN (17, 18, 19)")
        link.commit()
        assert cases("cases", db="shop.db", sample=100) == cases("cases", db="shop.db")
        link.execute("UPDATE cases SET age = 'old' WHERE rowid = 20")
        link.commit()
        with pytest.raises(ExplainerError, match='"old" is not a number'):
            cases("cases", db="shop.db", sample=100)


def test_every_parquet_file_of_a_folder_is_read_whatever_its_suffix():
    Path("rows").mkdir()
    for start, name in ((0, "a.parquet"), (1000, "b.PARQUET"), (2000, "c_000001_0")):
        ROWS[start : start + 1000].to_parquet(f"rows/{name}")
    Path("rows/notes.txt").write_text("Three parts")
    assert cases("rows") == cases(ROWS)


def test_a_folder_above_the_table_does_not_replace_a_column():
    Path("age=3/flat").mkdir(parents=True)
    ROWS.to_parquet("age=3/flat/a.parquet")
    assert cases("age=3/flat") == cases("age=3/flat/a.parquet", db="duckdb") == cases(ROWS)
    ROWS.to_parquet("age=3/parted", partition_cols=["plan"])
    with pytest.raises(ExplainerError, match='in place of the column "age"'):
        cases("age=3/parted")


def test_only_the_index_of_pandas_is_dropped():
    assert list(labels("SELECT 1 AS __index_level_0__, 2 AS __index_level_x", "duckdb")) == [
        "__index_level_x"
    ]


def waits(unit):
    wait = pd.to_timedelta(ROWS.age * 7, unit="h").astype(f"timedelta64[{unit}]")
    return pd.DataFrame({"wait": wait, "late": (ROWS.age > 40) ^ (ROWS.index % 9 == 0)})


@pytest.mark.parametrize("sample", [None, 500])
@pytest.mark.parametrize("learned", ["by us", "ticks", "days"])
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_the_durations_of_a_folder_are_days(unit, learned, sample):
    rows = waits(unit)
    Path("waits").mkdir()
    rows.to_parquet("waits/0.parquet")
    if learned == "by us":
        report = explainer.explain("waits", target="late", sample=sample)
    else:
        wait = rows[["wait"]] / pd.Timedelta(days=1) if learned == "days" else rows[["wait"]]
        model = DecisionTreeClassifier(max_depth=1).fit(wait, rows.late)
        if sample:  # a sample cannot show the unit that it learned
            with pytest.raises(ExplainerError, match="a --sample that takes all its rows"):
                explainer.explain(model, data="waits", target="late", sample=sample)
            return
        report = explainer.explain(model, data="waits", target="late", sample=sample)
    groups = report.to_dict()["groups"]
    [span] = groups[0]["conditions"][0]["ranges"]
    assert all(11 < edge < 13 for edge in span.values())
    counts = sorted(sum(each["cases"] for each in group["observed"]) for group in groups)
    assert learned == "by us" or counts == sorted((ROWS.age > 40).value_counts())


def test_a_folder_with_durations_in_two_units_is_refused():
    Path("waits").mkdir()
    for unit in ("s", "ns"):
        waits(unit).to_parquet(f"waits/{unit}.parquet")
    with pytest.raises(ExplainerError, match="in both ns and s"):
        explainer.explain("waits", target="late")


def test_an_interval_is_not_taken_in_a_unit_that_the_model_may_not_have_learned():
    rows = pd.DataFrame({"wait": pd.to_timedelta(ROWS.age, unit="D"), "late": ROWS.age > 40})
    model = DecisionTreeClassifier().fit(rows[["wait"]], rows.late)
    report = explainer.explain(model, data=duckdb.from_df(rows), target="late")
    assert report.to_dict()["accuracy"]["data"]["model"] == 1  # all its rows prove the unit
    with pytest.raises(ExplainerError, match="in what unit it learned them"):
        explainer.explain(model, data=duckdb.from_df(rows), target="late", sample=100)


@pytest.mark.parametrize(
    ("rest", "user", "password", "options"),
    [
        ("me:pw@host/db?application_name=me@laptop", "me", "pw", {"application_name": "me@laptop"}),
        ("me:pw@host/db?sslmode=require&user=me@corp", "me@corp", "pw", {"sslmode": "require"}),
        ("host/db?user=me@corp&password=p@w@", "me@corp", "p@w@", {}),
        ("me:12?a=b@host/db", "me", "12?a=b", {}),
        ("me:12/x?y=z@host/db", "me", "12/x?y=z", {}),
        ("me:a@b&user=c@host/db", "me", "a@b&user=c", {}),
        ("host/db?spark.executor.memory=4g", None, None, {"spark.executor.memory": "4g"}),
    ],
)
def test_no_part_of_a_password_or_an_option_is_taken_for_the_host(rest, user, password, options):
    found = address_of(f"postgresql://{rest}")  # only parsed
    assert (found.hosts, found.name) == ("host", "db")
    assert (found.user, found.password, found.options) == (user, password, options)


def test_a_path_that_cannot_be_is_one_error():
    with pytest.raises(ExplainerError, match="no file can have such a name"):
        address_of("a\0b")


def test_many_comments_are_passed_over_at_once():
    assert is_query("/* a */ " * 80 + "SELECT 1")
    assert not is_query("/* a */ " * 80 + "cases")
