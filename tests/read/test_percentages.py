"""Excel holds 0.12 and saves "12%". All the rows here are generated."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from explainer.errors import ExplainerError
from explainer.match.asking import answers_of
from explainer.match.columns import match_rows
from explainer.read.models.read_model import read_model
from explainer.read.tables.inference import infer_rows
from explainer.read.tables.read_table import read_table

POINTS = np.random.default_rng(0).integers(0, 400, 200) / 10
TEXTS = pd.DataFrame({"rate": [f"{number}%" for number in POINTS]})
AMBIGUOUS = "is a percentage.* 12 or as 0.12"


def learned(scale):
    return pd.DataFrame({"rate": (POINTS * scale).round(6)})


def schema_of(frame, how):
    if how == "rows":
        return infer_rows(read_table(frame), target=None)[0].schema
    return read_model(DecisionTreeClassifier().fit(frame, POINTS > 15)).tree.schema


@pytest.mark.parametrize("how", ["rows", "cuts"])
@pytest.mark.parametrize("scale", [1, 0.01])
def test_percentages_take_the_scale_that_the_model_learned(tmp_path, how, scale):
    schema = schema_of(learned(scale), how)
    TEXTS.to_csv(tmp_path / "rows.csv", index=False)
    [values] = match_rows(read_table(tmp_path / "rows.csv"), schema, None).values
    assert values.tolist() == learned(scale).rate.tolist()
    one_row = read_table(tmp_path / "rows.csv").take([3])
    assert match_rows(one_row, schema, None).values[0] == learned(scale).rate[3]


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
