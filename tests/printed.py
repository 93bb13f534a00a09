"""Evaluates a report's JSON and SQL as an outsider would, with none of Explainer's code."""

import operator
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd

BOUNDS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "at_most": operator.le,
    "below": operator.lt,
}


def passes(condition, rows, seen=None):
    """`seen` is the table that the model learned from; without it, no category is new."""
    values = rows[condition["column"]]
    if "ranges" in condition:
        passing = np.zeros(len(rows), bool)
        for span in condition["ranges"]:
            inside = np.ones(len(rows), bool)
            for name, bound in span.items():
                bound = pd.Timestamp(bound) if isinstance(bound, str) else bound
                inside &= BOUNDS[name](values, bound).to_numpy(bool)
            passing |= inside
    else:
        passing = values.isin(condition.get("in", [])).to_numpy()
        if condition.get("other") and seen is not None:
            passing = passing | ~values.isin(seen[condition["column"]].dropna()).to_numpy()
    return np.where(values.isna(), condition["blank"], passing)


def matches(entries, rows, seen=None):
    """For each group or rule, the rows that meet all its conditions."""
    found = np.ones((len(entries), len(rows)), bool)
    for line, entry in zip(found, entries, strict=True):
        for condition in entry["conditions"]:
            line &= passes(condition, rows, seen)
    return found


def group_positions(report, rows, seen=None):
    found = matches(report["groups"], rows, seen)
    assert (found.sum(axis=0) == 1).all(), rows[found.sum(axis=0) != 1]
    return found.argmax(axis=0)


def by_groups(report, rows, seen=None):
    return [report["groups"][i]["prediction"] for i in group_positions(report, rows, seen)]


def by_rules(report, rows, seen=None):
    found = matches(report["rules"], rows, seen)
    assert found.any(axis=0).all()
    return [report["rules"][i]["prediction"] for i in found.argmax(axis=0)]


def assert_same(found, expected):
    expected = np.asarray(expected)
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(np.array(found, float), expected, rtol=1e-6, atol=1e-12)
    else:
        assert list(found) == expected.tolist()


def assert_states(report, rows, expected, seen=None):
    assert_same(by_groups(report, rows, seen), expected)
    assert_same(by_rules(report, rows, seen), expected)


def cuts(report):
    """Every printed bound, by column."""
    found = {}
    for entry in report["groups"] + report["rules"]:
        for condition in entry["conditions"]:
            for span in condition.get("ranges", []):
                found.setdefault(condition["column"], set()).update(span.values())
    return {column: sorted(bounds) for column, bounds in found.items() if bounds}


def scores(equation, rows, seen=None):
    return np.column_stack(
        [
            score["intercept"]
            + sum(
                (t["coefficient"] * _factor(t, rows, seen) for t in score["terms"]), 0 * rows.index
            )
            for score in equation["scores"]
        ]
    )


def _factor(term, rows, seen):
    assert "formula" not in term
    if "category" in term:
        return (rows[term["column"]] == term["category"]).to_numpy(float)
    if term.keys() & {"ranges", "other", "blank"}:
        return passes({"blank": False} | term, rows, seen) * 1.0
    return rows[term["column"]].fillna(0).to_numpy(float)


def chances(equation, rows, seen=None):
    """A column for each class."""
    points = scores(equation, rows, seen)
    if points.shape[1] == 1:
        points = np.column_stack([0 * points, points])
    odds = np.exp(points - points.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def by_sqlite(expression, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.reset_index(drop=True).to_sql("cases", database, index_label="place")
        return _selected(database, expression)


def by_duckdb(expression, rows):
    with duckdb.connect(":memory:", config={"threads": 1}) as database:
        cases = rows.reset_index(drop=True).reset_index(names="place")
        database.register("cases", cases)
        return _selected(database, expression)


def _selected(database, expression):
    found = database.execute(f"SELECT {expression} FROM cases ORDER BY place").fetchall()
    return [answer for (answer,) in found]


def kinds(report):
    return {warning["kind"] for warning in report["warnings"]}
