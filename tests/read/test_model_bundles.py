"""Models saved with helpers, models that need their own code, and those that are refused."""

import pickle

import cloudpickle
import dill
import joblib
import numpy as np
import pandas as pd
import pytest
from reading import answers, answers_of, assert_answers, read_equation
from sklearn import preprocessing as pp
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from explainer.errors import ExplainerError, UsageError
from explainer.fit.estimators import TreeClassifier
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.read_model import read_model
from explainer.read.tables.read_table import read_table

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 80, 200),
        "income": RANDOM.normal(50_000, 9_000, 200),
        "calls": RANDOM.poisson(3, 200),
    }
)
Y = (ROWS.age / 20 + ROWS.income / 9_000 - ROWS.calls / 2 + RANDOM.normal(size=200) > 6.5) * 1
SCALER = pp.StandardScaler().fit(ROWS)
SCALED = SCALER.transform(ROWS)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def tree(rows=ROWS, y=Y):
    return DecisionTreeClassifier(max_depth=3, random_state=0).fit(rows, y)


@pytest.fixture
def saved(tmp_path):
    def save(held, name="model.pkl", dumps=None):
        path = tmp_path / name
        joblib.dump(held, path) if dumps is None else path.write_bytes(dumps(held))
        return path

    return save


def test_a_scaler_that_could_feed_either_model_is_not_guessed_at():
    rows = RANDOM.normal(size=(200, 3))
    held = [pp.StandardScaler().fit(rows), tree(rows), LogisticRegression().fit(rows, Y)]
    with pytest.raises(ExplainerError, match="does not show whether"):
        read_model(held)


def test_preprocess_saved_apart(saved):
    model = tree(SCALED)
    read = read_model(saved(model), preprocess=saved(SCALER, "scaler.pkl"))
    assert read.tree.schema.names == tuple(ROWS)
    assert_answers(read, ROWS, model.predict(SCALED))


def test_preprocess_of_some_columns_goes_by_name():
    scaler, rows = pp.MinMaxScaler().fit(ROWS[["income", "age"]]), ROWS.astype(float)
    rows[["income", "age"]] = scaler.transform(ROWS[["income", "age"]])
    assert_answers(read_model(tree(rows), preprocess=scaler), ROWS, tree(rows).predict(rows))


def test_preprocess_that_encodes():
    rows = ROWS.assign(plan=np.where(Y, "a", "b"))
    step = make_column_transformer((pp.OneHotEncoder(), ["plan"]), remainder="passthrough")
    assert_answers(read_model(tree(step.fit_transform(rows)), preprocess=step), rows, Y)


def test_preprocess_is_not_applied_twice():
    for last, read in ((LogisticRegression(), read_equation), (tree(), read_model)):
        model = make_pipeline(pp.StandardScaler(), last).fit(ROWS, Y)
        one, other = read(model, preprocess=SCALER), read(model)
        assert one == other if read is read_equation else one.tree.slack == other.tree.slack


def test_names_and_labels_saved_beside_the_tree(saved):
    encoder = pp.LabelEncoder().fit(["churn", "stay"])
    held = {
        "model": tree(ROWS.to_numpy()),
        "features": ROWS.columns,
        "target_names": ["a", "b", "c"],
        "label_encoder": encoder,
    }
    schema = read_model(saved(held)).tree.schema
    assert (schema.names, schema.classes) == (tuple(ROWS), ("churn", "stay"))


def test_label_encoders_keyed_by_column_name_encode_that_column(saved):
    plans, encoder = np.where(Y, "pro", "basic"), pp.LabelEncoder()
    model = tree(ROWS.assign(plan=encoder.fit_transform(plans)))
    read = read_model(saved({"model": model, "encoders": {"plan": encoder}}))
    assert_answers(read, ROWS.assign(plan=plans), Y)


def test_an_encoder_that_may_be_a_columns_does_not_name_the_outcomes():
    encoder = pp.LabelEncoder()
    model = tree(ROWS.assign(sex=encoder.fit_transform(np.where(Y, "m", "f"))))
    assert read_model({"model": model, "le": encoder}).tree.schema.classes == (0, 1)
    assert read_model({"model": model, "le_target": encoder}).tree.schema.classes == ("f", "m")


def test_a_search_and_its_best_estimator_are_one_model(saved):
    search = GridSearchCV(make_pipeline(pp.StandardScaler(), tree()), {}, cv=2).fit(ROWS, Y)
    held = [search.best_estimator_[-1], search.best_estimator_[0], search]
    assert_answers(read_model(saved(held)), ROWS, search.predict(ROWS))


def test_trust_finds_a_model_that_only_its_code_reveals(saved):
    class Rule:
        def predict(self, rows):
            return rows["age"] * 2.0

    path = saved({"best": Rule()}, dumps=cloudpickle.dumps)
    with pytest.raises(ExplainerError, match="no model"):
        read_model(path)
    assert_answers(read_model(path, trust=True, feature_names=["age"]), ROWS, ROWS.age * 2)


def test_feature_names():
    model = tree(ROWS.to_numpy())
    assert not read_model(model).tree.schema.named
    assert read_model(model, feature_names=["a", "b", "c"]).tree.schema.names == ("a", "b", "c")
    for names in (["a", "b"], ["a", "a", "b"]):
        with pytest.raises(UsageError):
            read_model(model, feature_names=names)
    with pytest.raises(UsageError, match="another order"):
        read_model(tree(), feature_names=["calls", "age", "income"])


@pytest.mark.parametrize(
    ("held", "words"),
    [
        (DecisionTreeClassifier(), "has not been fitted"),
        (RandomForestClassifier(), "has not been fitted"),
        (make_pipeline(pp.StandardScaler(), LogisticRegression()), "has not been fitted"),
        (GridSearchCV(DecisionTreeClassifier(), {}), "has not been fitted"),
        (tree(y=np.c_[Y, Y]), "multi-output"),
        (LinearRegression().fit(ROWS, np.c_[Y, Y]), "multi-output"),
        ({"deep": tree(), "shallow": tree()}, 'several models \\("deep", "shallow"\\)'),
        ([pp.StandardScaler().fit(SCALED[:, :2]), tree(SCALED)], "reads 3 columns"),
        ({"preprocess": np.log1p, "model": tree()}, 'the function "preprocess"'),
        (SCALER, "StandardScaler but no model"),
        (ROWS, "DataFrame"),
        ({"a": 1}, "dict"),
    ],
)
def test_refusals(held, words, saved):
    for source in (held, saved(held)):
        with pytest.raises(ExplainerError, match=words):
            read_model(source)


def test_what_is_no_predictor_or_has_no_equation():
    with pytest.raises(ExplainerError, match="KMeans, which is not a classifier"):
        read_model(KMeans(2).fit(ROWS))
    with pytest.raises(ExplainerError, match="DecisionTreeClassifier, which has no equation"):
        read_equation(tree())


def custom_models():
    class Doubler(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def transform(self, X):
            return X * 2

    class Contrary(DecisionTreeClassifier):
        def predict(self, X):
            return 1 - super().predict(X)

    def log1p(x):
        return -x

    return {
        "Doubler": make_pipeline(Doubler(), tree()),
        "Contrary": Contrary(max_depth=2),
        "FunctionTransformer": make_pipeline(pp.FunctionTransformer(log1p), tree()),
        "PCA": make_pipeline(PCA(2), tree()),
        "TreeClassifier": make_pipeline(pp.StandardScaler(), TreeClassifier(max_depth=2)),
    }


@pytest.mark.parametrize("name", custom_models())
def test_other_models_answer_only_when_live_or_trusted(name, saved):
    model = custom_models()[name].fit(ROWS, Y)
    for dumps in (dill.dumps, cloudpickle.dumps):
        path = saved(model, dumps=dumps)
        with pytest.raises(ExplainerError, match=f"^model.pkl .*{name}.*--trust"):
            read_model(path)
    for read in (read_model(model), read_model(path, trust=True)):
        assert isinstance(read, NonTreeModel) and read.schema.names == tuple(ROWS)
        assert_answers(read, ROWS, model.predict(ROWS))


def test_a_step_defined_in_the_training_script(saved):
    content = pickle.dumps(make_pipeline(PCA(2), tree()).fit(ROWS, Y), protocol=2)
    content = content.replace(b"sklearn.decomposition._pca\nPCA", b"__main__\nCleaner")
    path = saved(content, dumps=bytes)
    with pytest.raises(ExplainerError, match=r"the step Cleaner.*--trust"):
        read_model(path)
    with pytest.raises(ExplainerError, match=r"Cleaner.*training script"):
        read_model(path, trust=True)


def test_a_live_model_leaves_rows_that_it_refuses_unanswered():
    model = GradientBoostingClassifier(n_estimators=3).fit(SCALED, Y)
    rows = ROWS[:3].assign(age=[np.nan, *ROWS.age[1:3]])
    assert answers(read_model(model, preprocess=SCALER), rows) == [
        None,
        *model.predict(SCALED[1:3]),
    ]


def test_a_live_model_with_a_scaler_of_some_columns():
    scaler, rows = pp.MinMaxScaler().fit(ROWS[["income"]]), ROWS.astype(float)
    rows[["income"]] = scaler.transform(ROWS[["income"]])
    model = GradientBoostingClassifier(n_estimators=5).fit(rows, Y)
    assert_answers(read_model({"model": model, "scaler": scaler}), ROWS, model.predict(rows))


def test_a_custom_first_step_that_adds_a_column():
    class Ratio(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def transform(self, X):
            X["ratio"] = X.income / X.age
            return X

    model, rows = make_pipeline(Ratio(), tree()).fit(ROWS.copy(), Y), ROWS.copy()
    read = read_model(model)
    assert read.columns_guessed
    assert (
        answers_of(read, read_table(rows), tuple(ROWS)).tolist()
        == model.predict(ROWS.copy()).tolist()
    )
    assert rows.equals(ROWS)
    assert not read_model(model, feature_names=list(ROWS)).columns_guessed


def test_an_unfitted_pipeline_given_as_a_step_is_blamed_and_not_the_model():
    with pytest.raises(
        ExplainerError, match=r"The preprocessing holds a Pipeline that has not been"
    ):
        read_model(tree(SCALED), preprocess=make_pipeline(pp.StandardScaler()))
