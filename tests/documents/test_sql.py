import sqlite3
from datetime import UTC, datetime
from math import inf, isnan, nextafter

import duckdb
import numpy as np
import pytest
from drawn_trees import cut, every_cell, generated_tree, numbers, predicted, tree_of

from explainer.documents.sql import sql_case
from explainer.errors import ExplainerError
from explainer.model.conditions import Condition
from explainer.model.schema import Column, Kind, Schema


@pytest.fixture(params=[sqlite3, duckdb], ids=["sqlite", "duckdb"])
def run(request):
    """Applies a tree's SQL to records in a table with the given column types."""
    database = request.param.connect(":memory:")

    def run(tree, types, records):
        names = ['"' + name.replace('"', '""') + '"' for name in tree.schema.names]
        columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
        database.execute("DROP TABLE IF EXISTS cases")
        database.execute(f"CREATE TABLE cases (place INTEGER, {columns})")
        marks = ", ".join([f"(?{', ?' * len(names)})"] * len(records))
        cells = [cell for place, record in enumerate(records) for cell in (place, *record)]
        database.execute(f"INSERT INTO cases VALUES {marks}", cells)
        query = f"SELECT {sql_case(tree)} FROM cases ORDER BY place"
        return [answer for (answer,) in database.execute(query).fetchall()]

    yield run
    database.close()


def assert_agrees(run, tree, values, number_type="DOUBLE"):
    columns = tree.schema.columns
    types = ["TEXT" if column.categories else number_type for column in columns]
    records = [list(map(decoded, columns, case)) for case in np.array(values).T.tolist()]
    expected = predicted(tree, values)
    for index in set(tree.asks.tolist()) - {-1}:
        expected[~Condition.anything(index, columns[index]).passes(values[index])] = np.nan
    np.testing.assert_array_equal(np.array(run(tree, types, records), dtype=float), expected)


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


def test_it_reads_as_a_person_would_write_it():
    root = cut(0, 3.5, cut(1, nextafter(0.3, 0), 1, 0, True), cut(1, 7.0, 0, cut(0, 9.0, 0, 1)))
    assert sql_case(tree_of(numbers("calls", "rate"), root)) == (
        "CASE\n"
        '  WHEN "calls" <= 3.5 THEN CASE\n'
        '    WHEN "rate" < 0.3e0 OR "rate" IS NULL THEN \'yes\'\n'
        "    ELSE 'no'\n"
        "  END\n"
        "  WHEN \"rate\" <= 7 THEN 'no'\n"
        "  WHEN \"calls\" <= 9 THEN 'no'\n"
        "  ELSE 'yes'\n"
        "END"
    )


def test_generated_trees_on_every_cell(run):
    for seed in range(20):
        tree = generated_tree(seed)
        assert_agrees(run, tree, every_cell(tree, accepted_only=False))


def test_long_bounds_are_exact_in_a_tree_too_deep_to_nest(run):
    random = np.random.default_rng(0)
    edges = np.sort(random.normal(size=1_023) * 10.0 ** random.integers(-12, 20, 1_023))
    tree = tree_of(numbers("x", classes=()), balanced(edges.tolist()))
    assert_agrees(run, tree, every_cell(tree))


def test_a_long_chain_of_questions(run):
    root = 0
    for level in range(1, 1_200):
        root = cut(0, float(level), root, level)
    tree = tree_of(numbers("x", classes=()), root)
    assert_agrees(run, tree, (np.arange(0.0, 1_300, 7),))


def test_float_and_integer_columns(run):
    tree = tree_of(numbers("x", classes=()), balanced([0.1, 1.1, 2.5, 16_777_216.5, 2.0**40 + 0.5]))
    singles = np.float32([0.1, 1.1, 2.5, 2**24, 2**24 + 2]).astype(float)
    assert_agrees(run, tree, (singles,), "FLOAT")
    assert_agrees(run, tree, (np.array([2, 3, 2**24, 2**24 + 1, 2.0**40, 2**40 + 1]),), "BIGINT")


@pytest.mark.parametrize(
    ("labels", "sql_type"),
    [
        ((False, True), "BOOLEAN"),
        ((-1, 7), "INTEGER"),
        ((0.1, 2.0), "DOUBLE"),
        (("007", "7"), "TEXT"),
        (('O\'Brien "Jr"', "a\\'; -- OR\n한글?"), "TEXT"),
    ],
)
def test_names_categories_and_labels_keep_their_type_and_text(run, labels, sql_type):
    schema = Schema((Column(f'{labels[1]}" --', Kind.CATEGORY, labels),), labels)
    root = [(Condition.of_codes(0, [0], True), 1), (Condition.of_codes(0, [1, 2], False), 0)]
    answers = run(tree_of(schema, root), [sql_type], [[labels[0]], [labels[1]], [None]])
    assert answers == [labels[1], labels[0], labels[1]]


def test_null_stands_for_a_learned_none(run):
    column = Column("plan", Kind.CATEGORY, ("a", None), takes_blank=False, takes_unseen=False)
    root = [(Condition.of_codes(0, [1], False), 1), (Condition.of_codes(0, [0], False), 0)]
    tree = tree_of(Schema((column,), (0, 1)), root)
    assert run(tree, ["TEXT"], [["a"], [None], ["new"]]) == [0, 1, None]


@pytest.mark.parametrize("hour", [0, 12])
@pytest.mark.parametrize("under", [False, True])
def test_dates_and_times(run, hour, under):
    def seconds(text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()

    edge = seconds(f"2024-03-02 {hour:02}:00:00")
    root = cut(0, nextafter(edge, -inf) if under else edge, 0, 1)
    tree = tree_of(numbers("day", classes=(0, 1), kind=Kind.DATE), root)
    days = ["2024-03-01", "2024-03-02", "2024-03-03"]
    times = [f"{day} {time}" for day in days for time in ("00:00:00", "12:00:00", "12:00:01")]
    for sql_type, texts in (("DATE", days), ("TIMESTAMP", times)):
        expected = predicted(tree, (np.array([seconds(text) for text in texts]),))
        assert run(tree, [sql_type], [[text] for text in texts]) == expected.tolist()


def test_a_single_leaf(run):
    assert run(tree_of(numbers("x"), 1), ["DOUBLE"], [[1.0], [None]]) == ["yes", "yes"]


def test_a_nul_character_is_refused():
    with pytest.raises(ExplainerError, match="NUL"):
        sql_case(tree_of(numbers("x\0"), cut(0, 1.0, 0, 1)))
