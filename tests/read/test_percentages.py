"""Excel holds 0.12 and saves "12%". All the rows here are generated."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reading import answers_of
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import explainer
from explainer.app.init import write_config
from explainer.errors import ExplainerError
from explainer.match.columns import match_rows
from explainer.read.models.read_model import read_model
from explainer.read.tables.inference import infer_rows
from explainer.read.tables.read_table import read_table

POINTS = np.random.default_rng(0).integers(0, 400, 200) / 10
TEXTS = pd.DataFrame({"rate": [f"{number}%" for number in POINTS]})
AMBIGUOUS = "is a percentage.* 12 or as 0.12"
IMPORTED = [
    DecisionTreeClassifier(max_depth=3, random_state=0),
    RandomForestClassifier(5, max_depth=3, random_state=0),
    LogisticRegression(C=1e4, solver="newton-cholesky"),
]
BOOSTED = make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=10))
SCALED = make_pipeline(StandardScaler(), LogisticRegression())
WORKBOOKS = Path(__file__).parents[1] / "fixtures" / "workbooks"


def learned(scale):
    return pd.DataFrame({"rate": (POINTS * scale).round(6)})


def schema_of(frame, how):
    if how == "rows":
        return infer_rows(read_table(frame), target=None)[0].schema
    return read_model(DecisionTreeClassifier().fit(frame, POINTS > 15)).tree.schema


@pytest.mark.parametrize("how", ["rows", "cuts"])
def test_many_percentages_do_not_show_their_scale_by_their_average(how):
    assert match_rows(read_table(TEXTS), schema_of(learned(1), how), None).values[0][3] == POINTS[3]
    with pytest.raises(ExplainerError, match=AMBIGUOUS):
        match_rows(read_table(TEXTS), schema_of(learned(0.01), how), None)


def answers(report, rows, tmp_path):
    report.predict(rows, tmp_path / "scored.csv")
    return pd.read_csv(tmp_path / "scored.csv").prediction.tolist()


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("model", IMPORTED, ids=lambda each: type(each).__name__)
def test_the_table_that_a_model_learned_from_proves_the_scale(model, scale, tmp_path):
    small = POINTS / 8
    texts, given = [f"{number}%" for number in small], pd.DataFrame({"rate": small * scale})
    outcome = small + np.random.default_rng(1).normal(size=200) > 2
    X, _, y, _ = train_test_split(given, outcome, random_state=0)
    expected, rows = model.fit(X, y).predict(given).tolist(), pd.DataFrame({"rate": texts})
    report = explainer.explain(model, data=rows.assign(late=outcome), target="late")
    assert answers(report, rows, tmp_path) == expected
    write_config(report, [tmp_path / "model.toml"])
    alone = explainer.explain(model, config=tmp_path / "model.toml")
    assert answers(alone, rows[:1], tmp_path) == expected[:1]


@pytest.mark.parametrize("has_rows", [True, False])
@pytest.mark.parametrize("model", IMPORTED, ids=lambda each: type(each).__name__)
def test_the_config_states_the_scale(model, has_rows, tmp_path):
    expected = model.fit(learned(0.01), POINTS > 15).predict(learned(0.01)).tolist()
    (tmp_path / "model.toml").write_text("[preparation]\npercentages = { rate = 0.12 }")
    rows = {"data": TEXTS.assign(late=POINTS > 15)[:77], "target": "late"} if has_rows else {}
    report = explainer.explain(model, config=tmp_path / "model.toml", **rows)
    assert answers(report, TEXTS, tmp_path) == expected


def test_one_percentage_is_taken_where_the_model_cannot_have_learned_fractions():
    schema = schema_of(learned(1), "cuts")
    assert match_rows(read_table({"rate": "12%"}), schema, None).values[0] == 12


@pytest.mark.parametrize(("scale", "cell"), [(0.01, "4%"), (0.25, "40%")])
def test_one_percentage_does_not_show_its_scale(scale, cell):
    """A bad batch where defects average 0.2%, and a poor return where the average is 500%."""
    with pytest.raises(ExplainerError, match=AMBIGUOUS):
        match_rows(read_table({"rate": cell}), schema_of(learned(scale), "rows"), None)


def test_small_percentages_match_a_tree_grown_on_the_same():
    table = read_table({"rate": "0.5%"})
    assert match_rows(table, infer_rows(table, target=None)[0].schema, None).values[0] == 0.5


@pytest.mark.parametrize("cells", [["0.5%"], ["12%", "15"]])
def test_a_percentage_that_fits_either_scale_is_refused(cells):
    with pytest.raises(ExplainerError, match=AMBIGUOUS):
        match_rows(read_table({"rate": cells}), schema_of(learned(0.01), "cuts"), None)


@pytest.mark.parametrize("model", [RandomForestClassifier(2), KNeighborsClassifier()])
def test_a_model_that_shows_no_scale_refuses_percentages(model):
    read = read_model(model.fit(learned(0.01), POINTS > 15))
    with pytest.raises(ExplainerError, match=AMBIGUOUS):
        answers_of(read, read_table({"rate": "12%"}), ("rate",))


def shown(path, frame, code="0.0%"):
    """A workbook whose table begins at B1, with its rates in that number format."""
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        frame.to_excel(book, index=False, startcol=1)
        for cell in book.book.active["B"]:
            cell.number_format = code
    return path


@pytest.mark.parametrize(
    ("code", "expected"),
    [("0%", 7), ("0.0%", 7), ("[Red]0.000%;-0%", 7), ('0.00"%"', 0.07), (r"0\%", 0.07)],
)
def test_a_workbooks_number_format_shows_a_percentage(code, expected, tmp_path):
    table = read_table(shown(tmp_path / "t.xlsx", pd.DataFrame({"rate": [0.07], "n": 1}), code))
    assert match_rows(table, schema_of(learned(1), "cuts"), None).values[0] == expected


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_older_workbooks_show_their_percentages_too(suffix):
    """Saved by xlwt and odfpy: `rate` and `share` are percentages, and `plain` is not."""
    table = read_table(WORKBOOKS / f"percentages.{suffix}")
    assert [cells.holds_fractions for cells in table.columns] == [True, False, True]


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("model", [None, *IMPORTED[:2], BOOSTED, SCALED])
def test_a_workbooks_percentages_take_the_scale_that_was_learned(model, scale, tmp_path):
    if model is None:
        report = explainer.explain(learned(scale).assign(late=POINTS > 15), target="late")
    else:
        report = explainer.explain(model.fit(learned(scale), POINTS > 15))
    found = answers(report, shown(tmp_path / "t.xlsx", learned(0.01)), tmp_path)
    assert found == answers(report, learned(scale), tmp_path)
    assert set(found) == {True, False}


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize(
    ("model", "by"),
    [*product([*IMPORTED[:2], SCALED], ["data"]), *product(IMPORTED, ["config", "both"])],
)
def test_a_workbooks_scale_is_proved_or_stated(model, scale, by, tmp_path):
    outcome = POINTS + np.random.default_rng(1).normal(0, 5, 200) > 15
    X, _, y, _ = train_test_split(learned(scale), outcome, random_state=0)
    expected = model.fit(X, y).predict(learned(scale)).tolist()
    book = shown(tmp_path / "t.xlsx", learned(0.01).assign(late=outcome))
    (tmp_path / "m.toml").write_text(f"[preparation]\npercentages = {{ rate = {12 * scale} }}")
    data, config = {"data": book, "target": "late"}, {"config": tmp_path / "m.toml"}
    report = explainer.explain(model, **{"data": data, "config": config, "both": data | config}[by])
    assert answers(report, book, tmp_path) == expected


def test_a_workbooks_percentages_stay_where_the_tree_never_asks(tmp_path):
    schema = schema_of(pd.DataFrame({"rate": 0.12, "age": POINTS}), "cuts")
    table = read_table(shown(tmp_path / "t.xlsx", pd.DataFrame({"rate": [0.12], "age": 3})))
    assert match_rows(table, schema, None).values[0] == 0.12


def test_a_workbooks_percentages_are_refused_where_the_scale_is_in_doubt(tmp_path):
    table = read_table(shown(tmp_path / "t.xlsx", learned(0.0025)))
    with pytest.raises(ExplainerError, match="is shown as a percentage"):
        match_rows(table, schema_of(learned(0.25), "rows"), None)


@pytest.mark.parametrize("grown_here", [True, False])
def test_a_workbooks_fractions_are_refused_by_a_tree_that_learned_points(grown_here, tmp_path):
    if grown_here:
        report = explainer.explain(TEXTS.assign(late=POINTS > 15), target="late")
    else:
        report = explainer.explain(DecisionTreeClassifier().fit(learned(1), POINTS > 15))
    learned(0.01).to_excel(tmp_path / "rates.xlsx", index=False)
    with pytest.raises(ExplainerError, match="Multiply them by 100"):
        answers(report, tmp_path / "rates.xlsx", tmp_path)
    assert not any(answers(report, learned(0.3), tmp_path))  # low rates are no slip
