"""The exported SQL gives the model's answers on real engines."""

import unicodedata
from collections import Counter
from datetime import UTC, datetime
from functools import cache
from math import inf, isnan, nan, nextafter

import numpy as np
import pandas as pd
import printed
import pytest
from commands import run, saved
from drawn_trees import cut, every_cell, generated_tree, numbers, predicted, tree_of
from habits import notebook
from pipelines import cuts_of, generate, predict
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import explainer
from explainer.documents.sql import sql_text
from explainer.model.conditions import Condition
from explainer.model.own_labels import OwnLabels
from explainer.model.schema import Column, Kind, Schema
from explainer.read.models.read_model import read_model
from explainer.sql.case import case_expression
from explainer.sql.engines import engine_named


def dialects(database):
    """Its own, and none where the portable SQL is meant to run."""
    is_portable = database.dialect in ("sqlite", "duckdb", "postgres")
    return [database.dialect, None] if is_portable else [database.dialect]


def assert_answers(database, tree, expected):
    for dialect in dialects(database):
        assert database.answers(sql_text(tree, dialect)) == list(expected), dialect


def load_values(database, tree, values, number="number"):
    columns = tree.schema.columns
    records = [list(map(decoded, columns, case)) for case in np.array(values).T.tolist()]
    if number == "whole":
        records = [list(map(int, record)) for record in records]
    database.load({c.name: "text" if c.categories else number for c in columns}, records)


def assert_agrees(database, tree, values, number="number"):
    load_values(database, tree, values, number)
    expected = predicted(tree, values)
    for index in tree.asked:
        expected[~Condition.anything(index, tree.schema.columns[index]).passes(values[index])] = nan
    for dialect in dialects(database):
        found = np.array(database.answers(sql_text(tree, dialect)), dtype=float)
        np.testing.assert_array_equal(found, expected)


def decoded(column, value):
    if isnan(value):
        return None
    return (*column.categories, "unseen")[int(value)] if column.categories else value


def balanced(edges, first=0):
    if not len(edges):
        return first
    half = len(edges) // 2
    low, high = balanced(edges[:half], first), balanced(edges[half + 1 :], first + half + 1)
    return cut(0, edges[half], low, high)


def by_label(name, labels, classes=None):
    """Answers with each label's position; then one for any other label, and one for a blank."""
    root = [(Condition.of_codes(0, [code], False), code) for code in range(len(labels) + 1)]
    root.append((Condition(0, (), True), len(labels) + 1))
    classes = classes or tuple(range(len(root)))
    return tree_of(Schema((Column(name, Kind.CATEGORY, tuple(labels)),), classes), root)


@cache
def pipeline(seed):
    case = generate(seed, "regressor" if seed % 3 == 0 else "classifier")
    probes = case.probes(cuts_of(read_model(case.model).tree), steps=2**10, on=False)
    return explainer.explain(case.model), probes, predict(case.model, probes)


@pytest.mark.parametrize("seed", range(12))
def test_generated_pipelines(database, seed):
    report, probes, expected = pipeline(seed)
    database.load_frame(probes)
    for dialect in dialects(database):
        printed.assert_same(database.answers(report.text("sql", dialect)), expected)


@pytest.mark.parametrize(
    ("table", "categories", "blanks"),
    [
        ("credit", "sorted", "median"),
        ("penguins", "dummies", "dropped"),
        ("wages", "drop_first", "mean"),
        ("mortgages", "any", "dropped"),
    ],
)
def test_a_tree_whose_preparation_was_recovered(database, table, categories, blanks):
    kind = DecisionTreeRegressor if table == "wages" else DecisionTreeClassifier
    habits = {"categories": categories, "blanks": blanks, "scaler": StandardScaler}
    habits |= {"split": "random", "oversampled": False, "named": True}
    book = notebook(table, kind(max_depth=5, random_state=0), 1, 600, **habits)
    inputs = saved(book.model, "m.pkl"), "--data", saved(book.raw, "raw.csv"), "--target"
    sql = run("rules", *inputs, book.target, "--format", "sql", "--dialect", database.dialect)
    database.load_frame(book.raw.loc[book.answers.index])
    printed.assert_same(database.answers(sql.stdout), book.answers.tolist())


def test_generated_trees_on_every_cell(database):
    for seed in range(8):
        tree = generated_tree(seed)
        assert_agrees(database, tree, every_cell(tree, accepted_only=False))


def test_the_same_expression_counts_by_group(database):
    tree = generated_tree(3)
    values = every_cell(tree)
    load_values(database, tree, values)
    for dialect in dialects(database):
        leaf = case_expression(tree, engine_named(dialect), tree.asks < 0, str)
        counts = dict(database.run(f"SELECT {leaf}, COUNT(*) FROM cases GROUP BY 1"))
        assert len(counts) > 3
        assert counts == Counter(tree.route(values).tolist())


def test_long_bounds_are_exact_in_a_tree_too_deep_to_nest(database):
    random = np.random.default_rng(0)
    edges = np.sort(random.normal(size=511) * 10.0 ** random.integers(-12, 20, 511))
    tree = tree_of(numbers("x", classes=()), balanced(edges.tolist()))
    assert_agrees(database, tree, every_cell(tree))


def test_the_longest_tests_at_the_deepest_level_fit_the_parser_of_sqlite(started):
    database = started("sqlite")
    labels = OwnLabels(f"kit {code}" for code in range(512))

    def halves(codes):
        parts = codes[: len(codes) // 2], codes[len(codes) // 2 :]
        if not parts[0]:
            return codes[0]
        return [(Condition.of_codes(0, part, 0 in part), halves(part)) for part in parts]

    column = Column("plan", Kind.CATEGORY, labels, takes_unseen=False)
    tree = tree_of(Schema((column,), tuple(range(512))), halves(list(range(512))))
    database.load({"plan": "text"}, [["KIT  0"], ["kit 511"], ["N/A"]])
    for dialect in dialects(database):
        inner = f"SELECT place, {sql_text(tree, dialect)} AS answer FROM cases"
        assert sorted(database.run(f"SELECT * FROM ({inner}) AS t")) == [(0, 0), (1, 511), (2, 0)]


def test_a_long_chain_of_questions(database):
    root = 0
    for level in range(1, 300 if database.dialect == "spark" else 1_200):  # Spark plans slowly
        root = cut(0, float(level), root, level)
    tree = tree_of(numbers("x", classes=()), root)
    assert_agrees(database, tree, (np.arange(0.0, 1_300, 7),))


def test_each_type_of_number(database):
    tree = tree_of(numbers("x", classes=()), balanced([0.1, 1.1, 2.5, 16_777_216.5, 2.0**40 + 0.5]))
    singles = np.float32([0.1, 1.1, 2.5, 2**24, 2**24 + 2]).astype(float)
    assert_agrees(database, tree, (singles,), "single")
    wholes = np.array([2, 3, 2**24, 2**24 + 1, 2.0**40, 2**40 + 1])
    assert_agrees(database, tree, (wholes,), "whole")
    assert_agrees(database, tree, (np.array([0.09, 0.1, 0.11, 1.1, 1.11]),), "decimal")


@pytest.mark.parametrize("blank_goes_low", [False, True])
def test_a_stored_nan_is_a_blank(database, blank_goes_low):
    database.load({"x": "number"}, [[1.0], [5.0], [nan], [None]])
    blank = int(not blank_goes_low)
    for root in (
        cut(0, 2.5, 0, 1, blank_goes_low),
        cut(0, 2.5, 0, cut(0, 9.0, 1, 1), blank_goes_low),
    ):
        assert_answers(database, tree_of(numbers("x", classes=(0, 1)), root), [0, 1, blank, blank])
    assert_answers(database, by_label("x", (1, 7)), [0, 2, 3, 3])


@pytest.mark.parametrize("kind", ["boolean", "whole"])
def test_a_boolean_column(database, kind):
    flags = pd.DataFrame({"member": [False, True] * 10})
    stored = flags if kind == "boolean" else flags.astype(int)
    database.load_frame(stored)
    for model in (DecisionTreeClassifier(), explainer.TreeClassifier()):
        report = explainer.explain(model.fit(flags, ~flags.member))
        assert database.answers(report.text("sql", database.dialect)) == [True, False] * 10


AWKWARD = [
    'O\'Brien "Jr"',
    "a\\'; -- OR\n한글?",
    "end\\",
    "\\n",
    "${env:HOME} %s {0}",
    "😀\t\a",
    "",
]


@pytest.mark.parametrize("name", ['a"b`c] --', "x\\", "select", "한 글.'s"])
def test_names_and_labels_stay_data(database, name):
    database.load({name: "text"}, [[label] for label in [*AWKWARD, "\n", None]])
    classes = (*AWKWARD, "other", "blank")
    assert_answers(database, by_label(name, AWKWARD, classes), classes)


def test_backslashes_whatever_the_setting(database):
    settings = {
        "mysql": ("sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'", "sql_mode = DEFAULT"),
        "spark": ("spark.sql.ansi.enabled = false", "spark.sql.ansi.enabled = true"),
    }.get(database.dialect, ())
    database.load({"x": "text"}, [[label] for label in AWKWARD])
    sql = sql_text(by_label("x", AWKWARD), database.dialect)
    for setting in settings or [None]:
        if setting:
            database.run(f"SET {setting}")
        assert database.answers(sql) == list(range(len(AWKWARD)))


def test_a_collation_that_is_blind_to_case(database):
    cells = ["basic", "Basic", "café", "BASIC", "basic ", "cafe", None]
    database.load({"plan": "blind"}, [[cell] for cell in cells])
    tree, expected = by_label("plan", cells[:3]), [0, 1, 2, 3, 3, 3, 4]
    if database.dialect in ("duckdb", "postgres"):
        assert database.answers(sql_text(tree, database.dialect)) == expected
        with pytest.raises(Exception, match="add --dialect for this collation"):
            database.answers(sql_text(tree, None))
    else:
        assert_answers(database, tree, expected)


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ((-1, 7), "whole"),
        ((2**60, 2**60 + 1), "whole"),
        ((0.1, 2.0), "number"),
        (("007", "7"), "text"),
    ],
)
def test_labels_keep_their_type(database, labels, kind):
    database.load({"x": kind}, [[label] for label in labels])
    tree = by_label("x", labels, (*labels, *labels))
    assert database.answers(sql_text(tree, database.dialect)) == list(labels)


def test_null_stands_for_a_learned_none(database):
    column = Column("plan", Kind.CATEGORY, ("a", None), takes_blank=False, takes_unseen=False)
    root = [(Condition.of_codes(0, [1], False), 1), (Condition.of_codes(0, [0], False), 0)]
    database.load({"plan": "text"}, [["a"], [None], ["new"]])
    assert_answers(database, tree_of(Schema((column,), (0, 1)), root), [0, 1, None])


PLANS = {
    "a": ["Basic", "basic", " Basic", "BASIC.", "Basic\xa0", "Ｂａｓｉｃ", "Basic\r\n"],
    "b": ["Pro plan", "pro  Plan ", "\tPro plan", "Pro         plan", "PRO\u3000PLAN"],
    "c": ["Été", "ÉTÉ", "été"],
    "d": ["", "N/A", "NULL"],
    "e": ["ete", "Other"],
    "f": ["МОСКВА", "МоСкВа", "Straße", "STRASSE", "ＧｏＬｄ", "gold", "gold\u2009"],
}
GENES = {"a": ["AA", " AA"], "b": ["Aa", "Aa "], "c": ["aa"]}


@pytest.mark.parametrize("spellings", [PLANS, GENES], ids=["plans", "genes"])
def test_our_own_tree_knows_every_spelling_in_its_file(database, spellings):
    pairs = [(text, outcome) for outcome, texts in spellings.items() for text in texts]
    rows = pd.DataFrame(pairs * 20, columns=["plan", "outcome"])
    run("fit", saved(rows, "rows.csv"), "--target", "outcome", "-o", "own.json")
    run("predict", "own.json", "rows.csv", "-o", "scored.csv")
    assert pd.read_csv("scored.csv").prediction.tolist() == rows.outcome.tolist()
    database.load_frame(rows)
    for dialect in dialects(database):
        sql = explainer.explain("own.json").text("sql", dialect)
        assert database.answers(sql) == rows.outcome.tolist()


def test_a_new_spelling_is_known_to_the_sql_and_from_every_source(database):
    rows = pd.DataFrame({"plan": ["Basic"] * 10 + ["Pro"] * 30, "outcome": ["a"] * 10 + ["b"] * 30})
    report = explainer.explain(rows, target="outcome")
    later = pd.DataFrame({"plan": ["BASIC", "Ｂａｓｉｃ", " basic.", "Basics"]})
    database.load_frame(later)
    assert database.answers(report.text("sql", database.dialect)) == list("aaab")
    later.to_parquet("later.parquet")
    for table in (saved(later, "later.csv"), "later.parquet", later):
        report.predict(table, "scored.csv")
        assert pd.read_csv("scored.csv").prediction.tolist() == list("aaab")


LEARNED = [
    ["Basic", "Kit", "Été", "Москва", "서울", "A형", "007", "1.50", "Ｗｉｄｅ", "ılık", "İzmir"],
    ["Pro plan", "Île-de-France", "a", "A", "b", "b ", "N/A", "7", "07", "ki", "Ｋｉ", "x.", ""],
]


def respelled(label):
    wide = label.translate({code: code + 0xFEE0 for code in range(33, 127)})
    cases = [label, label.upper(), label.lower(), label.title(), label.swapcase(), wide]
    cases += [wide.upper(), label.lstrip("0"), f"{label}.0", f"{label}."]
    cases += [unicodedata.normalize(form, label) for form in ("NFD", "NFKC")]
    cases += [label.replace(*pair) for pair in ("iİ", "ií", "K\N{KELVIN SIGN}", ".,")]
    spaces = ["", " ", " " * 9, "\t", "\xa0 ", "\r\n", "\u2009", "\u3000", "\N{SYMBOL FOR SPACE}"]
    return [*cases, *(f"{s}{label.replace(' ', s)}{s}" for s in spaces)]


@pytest.mark.parametrize("labels", LEARNED, ids=["apart", "alike"])
@pytest.mark.parametrize("kind", ["text", "blind"])
def test_no_spelling_parts_the_sql_from_predict(database, labels, kind):
    rows = pd.DataFrame({"plan": [*labels, None, labels[0]]})
    tree = explainer.TreeClassifier(multiway=True).fit(rows, [*range(len(labels) + 1), 0])
    assert tree.predict(rows).tolist() == [*range(len(labels) + 1), 0]
    texts = [text for label in (*labels, "NULL", "NA", "new") for text in respelled(label)]
    later = pd.DataFrame({"plan": texts})
    database.load_frame(later, plan=kind)
    for dialect in dialects(database) if kind == "text" else [database.dialect]:
        sql = explainer.explain(saved(tree, "own.pkl")).text("sql", dialect)
        found = zip(texts, database.answers(sql), tree.predict(later), strict=True)
        assert [text for text, theirs, ours in found if theirs != ours] == []


DAYS = ["2024-03-01", "2024-03-02", "2024-03-03"]
CLOCKS = ["00:00:00", "11:59:59.999999", "12:00:00", "12:00:00.000000", "12:00:00.5", "23:00:00"]
TIMES = [f"{day} {clock}" for day in DAYS for clock in CLOCKS]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("date", DAYS),
        ("time", [*TIMES, *(time.replace(" ", "T") for time in TIMES)]),
        ("zoned", [f"{time}+09:00" for time in TIMES]),
    ],
    ids=["date", "time", "zoned"],
)
def test_dates_and_times_go_by_the_wall_clock(database, kind, texts):
    def seconds(text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()

    edges = [seconds(f"2024-03-02 {clock}") for clock in ("00:00", "12:00")]
    edges = sorted(edges + [nextafter(edge, -inf) for edge in edges])
    tree = tree_of(numbers("day", classes=tuple(range(5)), kind=Kind.DATE), balanced(edges))
    database.load({"day": kind}, [[text] for text in texts])
    assert_answers(database, tree, predicted(tree, (np.array(list(map(seconds, texts))),)))


def test_a_timestamp_with_a_zone_goes_by_the_sessions_clock(database):
    if database.dialect in ("sqlite", "mysql"):
        pytest.skip("it stores no zone")
    noon = datetime(2024, 3, 2, 12, tzinfo=UTC).timestamp()
    tree = tree_of(numbers("day", kind=Kind.DATE), cut(0, noon, 0, 1))
    database.load({"day": "zoned"}, [["2024-03-02 02:59:00+00:00"], ["2024-03-02 03:01:00+00:00"]])
    assert_answers(database, tree, ["no", "yes"])  # in Seoul, either side of noon


def grown_in_zone(zone, source):
    """Minutes around noon, in summer, and a saved tree that parts them there."""
    times = pd.Series(pd.date_range("2024-07-01 11:30", periods=60, freq="min", tz=zone))
    rows = pd.DataFrame({"time": times, "outcome": np.where(times.dt.hour < 12, "am", "pm")})
    rows.to_csv("rows.csv", index=False)
    grown = explainer.explain({"frame": rows, "csv": "rows.csv"}[source], target="outcome")
    grown.save_model("tree.json")
    report = explainer.explain("tree.json")
    report.predict(rows, "scored.csv")
    return times, report, pd.read_csv("scored.csv").prediction.tolist()


@pytest.mark.parametrize(
    ("zone", "source"),
    [("America/New_York", "frame"), ("CET", "frame"), ("UTC", "frame"), ("-03:30", "csv")],
)
def test_a_timestamp_goes_by_the_zone_that_was_learned_in_any_session(database, zone, source):
    if database.dialect == "mysql":
        pytest.skip("an expression cannot tell its TIMESTAMP from a DATETIME")
    times, report, expected = grown_in_zone(zone, source)
    assert set(expected) == {"am", "pm"}
    for kind, stored in {"zoned": times, "time": times.dt.tz_localize(None)}.items():
        database.load({"time": kind}, [[str(time)] for time in stored])
        assert database.answers(report.text("sql", database.dialect)) == expected


def test_a_timestamp_learned_with_a_zone_needs_a_dialect():
    _, report, _ = grown_in_zone("UTC", "frame")
    with pytest.raises(explainer.ExplainerError, match=r'"time" has a time zone.*--dialect'):
        report.text("sql")


def test_a_single_leaf(database):
    database.load({"x": "number"}, [[1.0], [None]])
    assert_answers(database, tree_of(numbers("x"), 1), ["yes", "yes"])


def test_with_no_dialect_it_is_right_or_an_error(database):
    database.load({"age": "number"}, [[20.0], [50.0]])
    sql = sql_text(tree_of(numbers("age"), cut(0, 30.0, 0, 1)), None)
    if None in dialects(database):
        assert database.answers(sql) == ["no", "yes"]
    else:
        with pytest.raises(Exception, match=r"(?i)syntax"):
            database.answers(sql)


def test_a_missing_column_is_an_error(database):
    database.load({"years": "number"}, [[20.0]])
    with pytest.raises(Exception, match="age"):
        database.answers(sql_text(tree_of(numbers("age"), cut(0, 30.0, 0, 1)), database.dialect))


def test_text_among_the_numbers_of_sqlite_is_not_taken_for_another_number(started):
    database, tree = started("sqlite"), tree_of(numbers("x"), cut(0, 100.0, 0, 1))
    cells = [1e-300, 1e300, -5, "1200", " 12 ", "1.2E+3", "$1,200", "1,200", "1 200"]
    database.load({"x": "number"}, [[cell] for cell in cells])
    assert_answers(database, tree, ["no", "yes", "no", "yes", "no", "yes", None, None, None])
    database.load({"x": "number"}, [[""], ["N/A"], ["-"]])
    assert database.answers(sql_text(tree, None)) == [None] * 3


@pytest.mark.parametrize(("zone", "source"), [("America/New_York", "frame"), ("-03:30", "csv")])
def test_the_same_moments_in_another_zone_get_the_same_answers(zone, source):
    times, report, expected = grown_in_zone(zone, source)
    later = pd.DataFrame({"time": times.dt.tz_convert("Asia/Kolkata")})
    later.to_csv("later.csv", index=False)
    later.to_parquet("later.parquet")
    for table in (later, later.astype(object), "later.csv", "later.parquet"):
        report.predict(table, "scored.csv")
        assert pd.read_csv("scored.csv").prediction.tolist() == expected
    assert [report.why(later.iloc[row]).prediction for row in (29, 30)] == ["am", "pm"]
