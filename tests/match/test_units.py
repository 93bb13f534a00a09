import numpy as np
import pytest
from reading import answers_of
from sklearn import datasets
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from explainer.errors import ExplainerError
from explainer.match.columns import match_rows
from explainer.match.units import check_units
from explainer.read.models.read_model import read_model
from explainer.read.tables.read_table import read_table

LOADERS = [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer]


def complaint(learned, y, given, **options):
    model = DecisionTreeClassifier(max_depth=3, random_state=0, **options).fit(learned, y)
    tree = read_model(model).tree
    try:
        check_units(tree, match_rows(read_table(given), tree.schema, None), "rows.csv")
    except ExplainerError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("load", LOADERS)
@pytest.mark.parametrize("scaler", [StandardScaler, MinMaxScaler, RobustScaler])
def test_rows_in_other_units_are_refused(load, scaler):
    raw, y = load(return_X_y=True)
    scaled = scaler().fit_transform(raw)
    assert "--preprocess" in complaint(scaled, y, raw)
    assert "not in the units" in complaint(raw, y, scaled)


@pytest.mark.parametrize("load", LOADERS)
@pytest.mark.parametrize("class_weight", [None, {0: 20}])
def test_honest_rows_pass(load, class_weight):
    x, y = load(return_X_y=True)
    learned, test, outcomes, _ = train_test_split(x, y, random_state=0)
    for given in (learned, test, test[:1], test[:8], x[y == 0], x[x[:, 0] > np.median(x[:, 0])]):
        assert complaint(learned, outcomes, given, class_weight=class_weight) == ""


def test_a_later_period_passes():
    year = np.repeat(np.arange(2000, 2020), 50)
    x = np.c_[year, np.random.default_rng(0).uniform(0, 90, len(year)).round(1)]
    y = (year > 2008) ^ (x[:, 1] > 60)
    assert complaint(x[year < 2016], y[year < 2016], x[year >= 2016]) == ""


def test_one_raw_row_is_enough_when_it_dwarfs_the_cuts():
    raw = np.random.default_rng(0).uniform(20_000, 90_000, (200, 1))
    scaled = StandardScaler().fit_transform(raw)
    assert "--preprocess" in complaint(scaled, raw[:, 0] > 40_000, raw[:1])
    gains = np.where(raw > 60_000, raw, raw > 40_000)  # an honest cut at 0.5
    assert complaint(gains, gains[:, 0] > 0, gains[gains[:, 0] > 1][:1]) == ""


@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier])
def test_a_forest_refuses_rows_in_other_units(kind):
    raw, y = datasets.load_wine(return_X_y=True)
    scaled = StandardScaler().fit_transform(raw)
    forest = read_model(kind(3, random_state=0).fit(scaled, y))
    assert (answers_of(forest, read_table(scaled), forest.schema.names) == y).mean() > 0.9
    with pytest.raises(ExplainerError, match="--preprocess"):
        answers_of(forest, read_table(raw), forest.schema.names)


def test_a_column_gone_blank_is_not_blamed_on_units():
    x = np.random.default_rng(0).uniform(0, 90, (200, 1))
    assert complaint(x, x[:, 0] > 45, x * np.nan) == ""
