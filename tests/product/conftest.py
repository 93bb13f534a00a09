import pytest
from commands import customers, pair, saved
from sklearn.tree import DecisionTreeClassifier

pytest.register_assert_rewrite("printed")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tree():
    """A small tree, saved in the test's folder as model.pkl beside train.csv and test.csv."""
    train, test = (customers(seed=seed).drop(columns="plan") for seed in (0, 1))
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(*pair(train))
    for thing, name in ((model, "model.pkl"), (train, "train.csv"), (test, "test.csv")):
        saved(thing, name)
    return model
