from dataclasses import replace

import numpy as np
import pytest
from learning import noise, real, rows_of
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from explainer.fit.cart.grow import grow
from explainer.fit.settings import Settings
from explainer.measure.identifiers import identifiers, named_as_identifiers
from explainer.measure.leakage import leaks
from explainer.measure.stability import first_question_kept

pytestmark = pytest.mark.filterwarnings("error")


def grown(frame, target="y", **settings):
    rows = rows_of(frame, target)
    return grow(rows, Settings(**{"max_depth": 6, **settings})), rows


def named(check, frame, target="y"):
    tree, rows = grown(frame, target)
    return [tree.schema.names[index] for index in check(tree, rows)]


@pytest.mark.parametrize("share", [1.0, 0.8, 0.3])
def test_row_numbers_are_known_in_any_subset_whatever_their_name(share):
    chance, frame = noise(1000, columns=1)
    frame = frame.assign(who=range(1000), salary=chance.choice(10**6, 1000, replace=False))
    frame = frame.assign(y=chance.random(1000) < 0.5).sample(frac=share, random_state=0)
    assert named(identifiers, frame) == ["who"]


def test_text_codes_are_identifiers_and_categories_are_not():
    frame = {"ref": [f"C-{n}" for n in range(200)], "y": [0, 1, 1, 0] * 50}
    assert named(identifiers, frame) == ["ref"]
    assert named(identifiers, {**frame, "ref": [*"abcd"] * 50}) == []


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["id", "customer_id", "CustomerID", "Unnamed: 0", "index", "rownames", "RowNumber"], (0,)),
        (["paid", "citric acid", "price index", "rows", "id_checks", "column 1", "COVID"], ()),
    ],
)
def test_with_no_rows_only_a_clear_name_tells(names, expected):
    for name in names:
        assert named_as_identifiers(grown({name: [1, 2, 3, 4], "y": [0, 0, 1, 1]})[0]) == expected


def leaky(rate, count=3000):
    chance, frame = noise(count)
    y = chance.random(count) < rate * 2 * frame.a
    amounts = chance.lognormal(3, 1, count)
    columns = {
        "refund": np.where(y, amounts, 0),
        "closed_on": np.where(y, amounts, np.nan),
        "status": np.where(y, "gone", chance.choice(["new", "old"], count)),
        "typed_by_hand": y ^ (chance.random(count) < rate / 40),
    }
    return frame.assign(y=y), columns


@pytest.mark.parametrize("rate", [0.3, 0.01])
@pytest.mark.parametrize("name", ["refund", "closed_on", "status", "typed_by_hand"])
def test_a_column_that_gives_the_class_away_is_a_leak(name, rate):
    frame, columns = leaky(rate)
    assert named(leaks, frame) == []
    assert named(leaks, frame.assign(**{name: columns[name]})) == [name]


def test_a_blank_that_marks_one_of_several_classes_is_a_leak():
    chance, frame = noise(600)
    frame["y"] = chance.choice(["active", "left", "barred"], 600)
    frame["b"] = frame.b.mask(frame.y == "active")
    assert named(leaks, frame) == ["b"]


def test_a_restated_number_is_a_leak():
    chance, frame = noise(500)
    frame["y"] = chance.lognormal(0, 2, 500)
    assert named(leaks, frame.assign(b=frame.y * chance.normal(1.1, 0.03, 500))) == ["b"]


def test_unique_codes_are_no_leak_even_in_a_sorted_table():
    codes = np.random.default_rng(0).permutation(400)
    frame = {"code": [f"c{code}" for code in codes], "y": [0] * 200 + [1] * 200}
    assert named(leaks, frame) == []


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("datasets/iris", "Species"),
        ("dslabs/brca", "y"),
        ("palmerpenguins/penguins", "species"),
        ("MASS/Boston", "medv"),
        ("datasets/cars", "dist"),
    ],
)
def test_honest_easy_tables_raise_no_alarm(name, target):
    frame = real(name)
    for seed in range(5):
        part = frame.sample(frac=0.75, random_state=seed)
        assert named(leaks, part, target) == named(identifiers, part, target) == []


def test_the_wine_tree_is_above_suspicion(wine):
    tree, rows = grown(wine, "class")
    assert (identifiers(tree, rows), leaks(tree, rows)) == ((), ())
    assert first_question_kept(tree, rows) == 1


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_stability_is_what_refitting_scikit_learn_finds(criterion):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    ours, theirs = [], []
    for seed, lead in enumerate([0, 0, 0, 0.1, 0.2, 0.3, 1, 2]):
        chance, frame = noise(300, seed=seed)
        y = frame.a * (1 + lead) + frame.b + frame.c + chance.normal(0, 0.3, 300)
        y = y if kind is DecisionTreeRegressor else y > y.median()
        tree, rows = grown(frame.assign(y=y), criterion=criterion)
        ours.append(first_question_kept(tree, rows))
        stump = kind(criterion=criterion, max_depth=1)
        draws = chance.integers(300, size=(40, 300))
        firsts = [stump.fit(frame.values[d], y.values[d]).tree_.feature[0] for d in draws]
        theirs.append(np.mean(firsts == tree.asks[0]))
    assert np.abs(np.subtract(ours, theirs)).mean() < 0.12
    assert min(ours) < 0.7 and max(ours) == 1


def test_a_small_lead_on_many_rows_is_stable():
    chance, frame = noise(250_000, columns=8)
    frame["y"] = frame.sum(axis=1) + 0.1 * frame.c + chance.normal(0, 1, len(frame))
    assert first_question_kept(*grown(frame, max_depth=1)) == 1


def test_stability_is_not_judged_where_it_makes_no_sense():
    tree, rows = grown(noise(500)[1].eval("y = a + b / 2"))
    assert first_question_kept(tree, rows) == 1
    assert first_question_kept(grow(rows, Settings(max_leaves=1)), rows) is None
    assert first_question_kept(tree, replace(rows, outcome=rows.values[2])) is None
    for change in ({"weighted": True}, {"random_cuts": True}, {"stands_in_for": "Forest"}):
        altered = replace(tree, origin=replace(tree.origin, **change))
        assert first_question_kept(altered, rows) is None


@pytest.mark.parametrize("count", [0, 1, 3, 500])
def test_unasked_blank_columns_and_unknown_classes_are_borne(count):
    tree, rows = grown(noise(500)[1].eval("y = a > 0.5"))
    blanks = (np.full(500, np.nan),) * 3
    rows = replace(rows, values=(rows.values[0], *blanks), outcome=np.append(2, rows.outcome[1:]))
    rows = rows.take(np.arange(count))
    assert identifiers(tree, rows) == ()
    assert leaks(tree, rows) == ((0,) if count == 500 else ())
    assert first_question_kept(tree, rows) in (1, None)


def test_a_year_with_a_few_blanks_is_still_a_trend_and_no_leak():
    chance, frame = noise(2_000)
    frame["year"] = chance.integers(1990, 2020, 2_000).astype(float)
    frame["y"] = frame.year * 3 + frame.a / 10
    frame.loc[0, "year"] = np.nan
    assert named(leaks, frame) == []
