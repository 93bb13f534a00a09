"""Every way of saving a model opens, runs no code, and fails with one clear message."""

import copy
import gzip
import json
import pickle
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

import cloudpickle
import dill
import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from corruption import corrupted
from reading import assert_answers
from sklearn import preprocessing as pp
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from explainer.errors import ExplainerError
from explainer.fit.estimators import TreeClassifier
from explainer.model.saved.state import to_state
from explainer.read.models.files import containers as files
from explainer.read.models.files.arrays import listed
from explainer.read.models.files.skops import read_skops
from explainer.read.models.files.unpickle import unpickle
from explainer.read.models.read_model import is_model_file, read_model

ROWS = pd.DataFrame(
    {"나이": [20, 30, np.nan, 60.0] * 3, "spend": np.arange(12.0), "plan": list("abc") * 4}
)
Y = ["stay", "churn", "churn", "stay", "stay", "stay"] * 2


def pickled(module, **options):
    return lambda model, path: path.write_bytes(module.dumps(model, **options))


def compressed(method):
    return lambda model, path: joblib.dump(model, path, compress=method)


SAVERS = {
    **{f"pickle {n}": pickled(pickle, protocol=n) for n in range(6)},
    **{m: compressed((m, 3)) for m in ("zlib", "gzip", "bz2", "xz", "lzma", "lz4")},
    "joblib": compressed(0),
    "joblib 2": lambda model, path: joblib.dump(model, path, protocol=2),
    "cloudpickle": pickled(cloudpickle),
    "dill": pickled(dill),
    "skops": pickled(skops.io),
}


@pytest.fixture(scope="module")
def model():
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), pp.StandardScaler()), ["나이"]),
        (pp.FunctionTransformer(np.log1p), slice(1, 2)),
        (pp.OneHotEncoder(drop="first"), ["plan"]),
    )
    return make_pipeline(columns, DecisionTreeClassifier(random_state=0)).fit(ROWS, Y)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pkl"


def refusal(path):
    with pytest.raises(ExplainerError) as caught:
        read_model(path)
    message = str(caught.value)
    assert message.startswith(path.name) and str(path.parent) not in message
    return message


@pytest.mark.parametrize("saver", SAVERS)
def test_every_format_opens_whatever_the_file_is_called(saver, model, path):
    SAVERS[saver](
        {"model": model, "note": {1, 2}, (1, 2): None} if saver != "skops" else {"model": model},
        path,
    )
    assert is_model_file(path)
    assert_answers(read_model(str(path)), ROWS, Y)


@pytest.mark.parametrize("saver", ["pickle 2", "pickle 5", "joblib"])
@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", None])
@pytest.mark.parametrize("kind", [pd.Index, pd.Series])
def test_names_held_by_pandas(kind, dtype, saver, path):
    SAVERS[saver](kind(["cut", "나이", "", "b"], dtype=dtype)[1:], path)
    assert listed(unpickle(path.read_bytes())) == ["나이", "", "b"]


@pytest.mark.parametrize("saver", ["pickle 2", "pickle 5", "joblib"])
def test_arrays_keep_their_layout(saver, path):
    block = np.arange(24.0).reshape(2, 3, 4)
    arrays = [block.T, block.transpose(1, 0, 2), block.astype(">i4"), np.array(["a", "bc"])]
    SAVERS[saver](arrays, path)
    for found, array in zip(unpickle(path.read_bytes()), arrays, strict=True):
        np.testing.assert_array_equal(found, array)


def test_data_saved_beside_a_model_does_not_get_in_the_way(model, path):
    data = ROWS.assign(day=pd.Timestamp("2024-01-02"), kind=pd.Categorical(Y), gap=pd.Timedelta(1))
    extras = [data, np.zeros((0, 3)), np.ma.array([1]), np.random.default_rng(0), lambda x: x]
    for saver in ("cloudpickle", "dill"):
        SAVERS[saver]({"model": model, "extras": extras}, path)
        assert_answers(read_model(path), ROWS, Y)


def test_our_own_tree_opens_as_json_or_pickle(path):
    ours = TreeClassifier(max_depth=2).fit(ROWS, Y)
    state = to_state(ours.model_)
    assert to_state(read_model(ours)) == state
    for content in (json.dumps(state).encode(), pickle.dumps(ours), pickle.dumps({"tree": ours})):
        path.write_bytes(content)
        assert is_model_file(path)
        assert to_state(read_model(path)) == state


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"x,y\n1,2\n",
        b"x^2,y\n",
        b"city\nParis\nRome\n",
        b"BZh,a\n",
        gzip.compress(b"a,b\n1,2\n", mtime=0),
    ],
)
def test_a_table_is_no_model_file(content, path):
    path.write_bytes(content)
    assert not is_model_file(path)
    assert "not a model file" in refusal(path)


def test_a_workbook_is_no_model_file(tmp_path):
    ROWS.to_excel(tmp_path / "rows.xlsx")
    assert not is_model_file(tmp_path / "rows.xlsx")


def test_a_missing_file(path):
    assert "no such file" in refusal(path)


class Marker:
    """Unpickling this creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("saver", ["pickle 0", "pickle 5", "joblib", "zlib"])
def test_nothing_that_a_file_names_is_run(saver, model, path):
    marker = path.with_name("marker")
    SAVERS[saver]({"model": model, "objects": np.array([Marker(marker)], dtype=object)}, path)
    assert_answers(read_model(path), ROWS, Y)
    SAVERS[saver](Marker(marker), path)
    refusal(path)
    assert not marker.exists()
    joblib.load(path)
    assert marker.exists()


@pytest.mark.parametrize("saver", ["pickle 0", "pickle 4", "joblib", "zlib", "xz", "skops"])
def test_a_corrupted_file_gives_a_model_or_one_message(saver, model, path):
    SAVERS[saver](model, path)
    original, refused = path.read_bytes(), 0
    for seed in range(60):
        path.write_bytes(corrupted(original, seed))
        try:
            read_model(path)
        except ExplainerError as error:
            refused += 1
            assert "\n" not in str(error)
    assert refused > 20


@pytest.mark.parametrize(
    "body",
    [
        b"\x8e" + (2**50).to_bytes(8, "little"),  # bytes of a false length
        b"\x96" + (2**50).to_bytes(8, "little"),
        b"]r\xff\xff\xff\x7f.",  # a memo index in the billions
        b"]q\x00h\x00a.",  # a list that holds itself
        b"})" + b"\x85" * 200_000 + b"Ns.",  # a key nested too deeply to hash
    ],
    ids=range(5),
)
def test_false_lengths_cycles_and_depth(body, path):
    path.write_bytes(b"\x80\x05" + body)
    refusal(path)


def test_a_file_that_unpacks_too_far(path, monkeypatch):
    monkeypatch.setattr(files, "UNPACKED_ALLOWANCE", 2**20)
    path.write_bytes(zlib.compress(pickle.dumps(bytes(2**23))))
    assert "limit" in refusal(path)


def test_a_pipeline_that_holds_itself(model, path):
    looped = copy.deepcopy(model)
    looped.steps.insert(0, ("itself", looped))
    path.write_bytes(pickle.dumps(looped))
    assert "limits" in refusal(path)


class EditedTree:
    def __init__(self, tree, edit):
        kind, arguments, state = tree.__reduce__()
        self.reduced = kind, arguments, {**state, "nodes": edit(state["nodes"].copy())}

    def __reduce__(self):
        return self.reduced


def setting(field, value):
    def edit(nodes):
        nodes[field][0] = value
        return nodes

    return edit


def adding(field, value):
    def edit(nodes):
        fields = [(name, nodes.dtype[name]) for name in nodes.dtype.names if name != field]
        wider = np.full(len(nodes), value, dtype=[*fields, (field, "i1")])
        for name, _ in fields:
            wider[name] = nodes[name]
        return wider

    return edit


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (setting("left_child", 0), "damaged"),
        (setting("right_child", 10**9), "damaged"),
        (setting("feature", -2), "damaged"),
        (adding("oblique", 0), 'node field "oblique"'),
        (adding("split_kind", 7), "split kind 7"),
    ],
)
def test_nodes_that_cannot_be_trusted(edit, words, model, path):
    edited = copy.deepcopy(model)
    edited[-1].tree_ = EditedTree(edited[-1].tree_, edit)
    path.write_bytes(pickle.dumps(edited))
    assert words in refusal(path)


@pytest.mark.parametrize("keys", [(0, 1), (False, True), (np.int64(1), 2.5), ("0", "1")])
def test_class_weights_in_skops_keep_the_type_of_their_labels(keys):
    model = DecisionTreeClassifier(class_weight=dict(zip(keys, (1, 5), strict=True)))
    with zipfile.ZipFile(BytesIO(skops.io.dumps(model))) as archive:
        assert read_skops(archive)["class_weight"] == model.class_weight
