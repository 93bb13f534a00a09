"""What an importer sees: documented parameters, working examples, and one name for one thing."""

import ast
import doctest
import inspect
import re
from collections import Counter
from pathlib import Path

import pytest

import explainer

CLASSES = [
    explainer.Report,
    explainer.Explanation,
    explainer.Check,
    explainer.TreeClassifier,
    explainer.TreeRegressor,
]
CALLS = [explainer.explain, explainer.TreeClassifier, explainer.TreeRegressor] + [
    method
    for kind in CLASSES
    for name, method in inspect.getmembers(kind, inspect.isfunction)
    if not name.startswith("_")
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__qualname__)
def test_every_parameter_is_documented(call):
    documented = re.findall(r"^(\w+)\n    \S", inspect.getdoc(call) or "", re.MULTILINE)
    parameters = set(inspect.signature(call).parameters) - {"self", "unknown", "_summarises_rows"}
    assert parameters == set(documented) - {"ExplainerError"}


@pytest.mark.parametrize("name", ["explain", "Report", "TreeClassifier", "TreeRegressor"])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    thing = getattr(explainer, name)
    example = doctest.DocTestParser().get_doctest(thing.__doc__, {name: thing}, name, None, 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name
        for path in Path(explainer.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
