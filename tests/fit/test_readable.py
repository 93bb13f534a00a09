import numpy as np
import pytest
from learning import asked, noise, real, rows_of
from sklearn.tree import DecisionTreeClassifier

from explainer.errors import ExplainerError
from explainer.fit import readable
from explainer.fit.cart.grow import grow
from explainer.fit.readable import check_learnable, grow_readable, hold_out
from explainer.fit.settings import Settings
from explainer.model.evidence import Model
from explainer.model.saved.state import from_state, to_state

WEATHER = {
    "weather": ["sunny"] * 3 + ["cloudy"] * 2 + ["rain"] * 3,
    "humidity": ["high", "high", "normal", "high", "normal", "high", "normal", "normal"],
    "wind": ["weak", "weak", "strong", "strong", "weak", "weak", "weak", "strong"],
    "y": ["no", "no", "yes", "yes", "yes", "yes", "yes", "no"],
}


def readable_tree(frame, **settings):
    return grow_readable(rows_of(frame), Settings(**settings))


def test_a_quarter_of_each_class_is_held_out():
    rows = rows_of(noise(1001)[1].assign(y=["a"] * 980 + ["b"] * 20 + ["c"]))
    learn, test = hold_out(rows)
    assert sorted([*learn, *test]) == list(range(1001))
    assert np.bincount(rows.outcome[test].astype(int)).tolist() == [245, 5]
    assert np.array_equal(test, hold_out(rows)[1])


@pytest.mark.parametrize(
    ("name", "target", "column"),
    [
        ("modeldata/credit_data", "Status", "Income"),
        ("modeldata/credit_data", "Price", "Price"),
        ("datasets/iris", "Species", "Sepal.Length"),
        ("carData/TitanicSurvival", "survived", "age"),
    ],
)
def test_an_outlier_or_a_dropped_row_moves_few_others_across(name, target, column):
    def tested(table):
        return set(table.index[hold_out(rows_of(table, target))[1]])

    frame = real(name)
    before = tested(frame)
    for row in frame.index[:100:20]:
        mistyped = frame.copy()
        mistyped.loc[row, column] = 10**7
        for changed in (mistyped, frame.drop(index=row)):
            assert len(tested(changed) - before) <= 2 + len(before) // 50


@pytest.mark.parametrize(
    "values",
    [np.arange(4_000), np.arange(4_000) % 400, 1e9 + np.arange(4_000), 1.01 ** np.arange(4_000)],
)
def test_held_out_rows_are_as_scattered_as_a_random_draw(values):
    chance = np.random.default_rng(0)
    rows = rows_of({"a": values, "y": chance.normal(size=4_000)})
    is_tested = np.isin(values.argsort(kind="stable"), hold_out(rows)[1])
    for run in (2, 10, 40):  # neighbours are neither kept together nor kept apart
        counts = is_tested.reshape(-1, run).sum(axis=1)
        assert counts.var() == pytest.approx(run * 0.25 * 0.75, rel=4 * (2 / len(counts)) ** 0.5)


def test_extreme_amounts_are_shared_out():
    frame = noise(400)[1].assign(y=np.arange(400) ** 3.0)
    tested = hold_out(rows_of(frame))[1]
    assert (tested >= 396).sum() == (tested < 4).sum() == 1


def test_a_class_with_one_row_is_never_held_out():
    rows = rows_of(noise(44)[1].assign(y=["a"] * 43 + ["b"]))
    assert 43 in hold_out(rows)[0]


def test_the_weather_table_is_told_whole():
    assert len(hold_out(rows_of(WEATHER))[1]) == 0
    tree = readable_tree(WEATHER, multiway=True)
    assert tree.asks[0] == 0
    assert asked(tree) == {"weather", "humidity", "wind"}
    assert len(tree.leaves) == 5
    assert not tree.impurities[tree.leaves].any()


def test_a_given_depth_gives_the_textbook_tree():
    rows = real("ISLR/Default").drop(columns="student")
    theirs = DecisionTreeClassifier(max_depth=3).fit(rows[["balance", "income"]], rows.default)
    tree = grow_readable(rows_of(rows, "default"), Settings(max_depth=3, min_leaf_is_given=True))
    assert tree.importance == pytest.approx(theirs.feature_importances_)


def test_given_limits_are_obeyed():
    chance, frame = noise(600)
    frame["y"] = frame.a + frame.b + chance.normal(0, 0.1, 600)
    assert len(readable_tree(frame, max_leaves=30).leaves) == 30
    assert len(readable_tree(frame).leaves) <= 12
    assert readable_tree(frame, min_leaf=100).sizes.min() >= 100


@pytest.mark.parametrize("outcome", [lambda x: x, lambda x: x > 0.5, lambda x: x > 2])
def test_noise_gives_next_to_no_groups(outcome):
    sizes = []
    for seed in range(8):
        chance, frame = noise(1000, seed=seed)
        sizes.append(len(readable_tree(frame.assign(y=outcome(chance.normal(size=1000)))).leaves))
    assert np.mean(sizes) <= 1.5


@pytest.mark.parametrize("count", [8_000, 60_000])
def test_the_risky_group_of_a_rare_outcome_is_found(count):
    chance, frame = noise(count)
    risky = (frame.a > 0.8) & (frame.b < 0.2)
    rows = rows_of(frame.assign(y=chance.random(count) < np.where(risky, 0.15, 0.004)))
    tree = grow_readable(rows, Settings())
    flagged = tree.shares[tree.route(rows.values), 1] > 0.05
    assert (flagged & risky).sum() / (flagged | risky).sum() > 0.75
    assert not tree.origin.weighted


def with_towns(effect):
    chance, frame = noise(4000)
    towns = chance.integers(300, size=4000)
    rate = 0.2 + 0.15 * (frame.a > 0.5) + effect * (towns % 2)
    return frame.assign(town=[f"t{town}" for town in towns], y=chance.random(4000) < rate)


def test_hundreds_of_idle_categories_do_not_win_by_luck():
    assert "town" in asked(grow(rows_of(with_towns(0)), Settings(max_leaves=2)))
    assert asked(readable_tree(with_towns(0))) == {"a"}


def test_hundreds_of_telling_categories_are_used():
    rows = rows_of(with_towns(0.55))
    tree = grow_readable(rows, Settings())
    assert tree.importance[-1] > 0.8
    assert np.array_equal(
        np.bincount(tree.route(rows.values))[tree.leaves], tree.sizes[tree.leaves]
    )
    assert len(from_state(to_state(Model(tree))).tree) == len(tree)


def test_each_size_is_scored_as_a_tree_grown_to_that_size_would_be():
    rows = rows_of(real("modeldata/credit_data"), "Status")
    learn, test = map(rows.take, hold_out(rows))
    losses = readable._losses_by_size(grow(learn, Settings(max_leaves=12)), test)
    for size in (1, 2, 5, 12):
        tree = grow(learn, Settings(max_leaves=size))
        misses = tree.shares[tree.route(test.values)] - np.eye(2)[test.outcome.astype(int)]
        assert losses[size - 1] == pytest.approx(np.square(misses).sum(axis=1))


@pytest.mark.parametrize("count", [2, 4, 5, 7, 19, 20, 41])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_small_table_gives_a_tree(count, task):
    rows = rows_of(noise(count)[1].assign(y=np.arange(count) % 2), task=task)
    assert grow_readable(rows, Settings()).sizes[0] == count


def test_a_small_group_is_allowed_where_it_is_beyond_doubt():
    _, frame = noise(2500)
    frame["y"] = 100.0 * (frame.a.rank() <= 10) + frame.b
    tree = readable_tree(frame)
    assert tree.sizes[tree.predictions.argmax()] == 10


@pytest.mark.parametrize("limits", [{}, {"max_depth": 6}, {"max_leaves": 40}])
def test_no_average_rests_on_fewer_than_five_rows(limits):
    _, frame = noise(225)
    frame.loc[:2, "a"] = 10  # so far from the rest that any two of them show where the third is
    frame["y"] = np.where(frame.a == 10, 1_000, 0) + frame.b
    assert readable_tree(frame, **limits).sizes.min() >= 5
    assert readable_tree(frame, min_leaf=3, **limits).sizes.min() == 3


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["stay"] * 59 + [None], "same value in every row"),
        ([5.5] * 60, "same value in every row"),
        ([f"C{n % 58}" for n in range(60)], "58 different labels in 60 rows"),
    ],
)
def test_an_outcome_with_no_pattern_is_refused(y, message):
    with pytest.raises(ExplainerError, match=f'In rows.csv, the outcome "y" .*{message}'):
        check_learnable(rows_of(noise(60)[1].assign(y=y)), "rows.csv")


def test_amounts_that_all_differ_can_be_learned():
    rows = rows_of(noise(60)[1].assign(y=np.arange(60) * 1.5))
    assert check_learnable(rows, "rows.csv") is None


def test_copies_of_a_row_are_held_out_together():
    frame = noise(60)[1].assign(y=["a", "b"] * 29 + ["c", "d"])
    learn, test = hold_out(rows_of(frame.iloc[np.arange(600) % 60]))
    assert len(test) >= 120
    assert not set(learn % 60) & set(test % 60)
    assert {58, 59} <= set(learn % 60)


def test_rows_that_are_alike_by_coincidence_are_dealt_one_by_one():
    cells = np.random.default_rng(0).integers(0, 4, (3, 600))
    learn, test = hold_out(rows_of(dict(zip("aby", cells, strict=True))))
    assert set(map(tuple, cells.T[learn])) & set(map(tuple, cells.T[test]))


def test_searching_only_the_promising_columns_of_a_long_table_loses_nothing(monkeypatch):
    chance, frame = noise(3_000)
    frame["plan"] = chance.choice(["basic", "pro"], 3_000)
    frame["y"] = np.where(
        frame.plan == "pro", frame.b > frame.b.median(), chance.random(3_000) < 0.1
    )
    whole = readable_tree(frame)
    monkeypatch.setattr(readable, "LONG_TABLE", 1_000)
    assert readable_tree(frame).conditions == whole.conditions
    assert asked(whole) == {"plan", "b"}
    assert len(grow(rows_of(frame), Settings(columns=())).leaves) == 1


@pytest.mark.parametrize(("name", "target"), [("Ecdat/Mode", "choice"), ("ISLR/Credit", "Balance")])
def test_round_cuts_come_with_the_counts_that_they_give(name, target):
    rows = rows_of(real(name), target)
    tree = grow_readable(rows, Settings())
    leaves = tree.route(rows.values)
    for leaf in tree.leaves:
        outcomes = rows.outcome[leaves == leaf]
        assert tree.sizes[leaf] == len(outcomes) >= 5
        if rows.schema.is_regression:
            found = tree.predictions[leaf], tree.impurities[leaf]
            assert found == pytest.approx((outcomes.mean(), outcomes.var()), abs=1e-6)
        else:
            shares = np.bincount(outcomes.astype(int), minlength=4) / len(outcomes)
            assert tree.shares[leaf] == pytest.approx(shares)
            assert tree.impurities[leaf] == pytest.approx(1 - shares @ shares)
    cuts = [e for c in tree.conditions[1:] for e in c.edges if np.isfinite(e)]
    assert np.mean([float(f"{cut:.3g}") == pytest.approx(cut) for cut in cuts]) > 0.7
