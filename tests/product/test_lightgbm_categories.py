"""Which columns a LightGBM model's labels are for, against LightGBM itself. Rows are generated."""

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import refusal, report_of, run, saved

import explainer
from explainer.read.models.boosters.lightgbm_categories import NO_LIST, category_lists

lightgbm = pytest.importorskip("lightgbm")
SETTINGS = {"objective": "regression", "learning_rate": 0.5, "num_threads": 1, "verbose": -1}
LABELS = [0, 1, 2, 3], [1, 2, 3, 4], [2, 0, 1, 3], [1, 0, 5, 2], [10, 20, 30, 40], [*"abcd"]
QUESTION = "does not record which columns have its categories"


def fitted(rows, declared="auto"):
    """With an outcome in which every value of every column counts."""
    random = np.random.default_rng(0)
    outcome = sum(random.normal(size=10)[pd.factorize(rows[name])[0]] for name in rows)
    booster = lightgbm.train(
        SETTINGS, lightgbm.Dataset(rows, outcome, categorical_feature=declared), 6
    )
    return booster, rows.assign(outcome=outcome)


def drawn(seed):
    """Small numbers and categories in any order: some ordered, some with labels that no row has."""
    random, columns = np.random.default_rng(seed), {}
    for name in "pqrs":
        values = random.integers(random.integers(2), random.integers(3, 5), 300)
        labels = LABELS[random.integers(len(LABELS))][: random.integers(values.max() + 1, 5)]
        category = pd.Categorical.from_codes(values, labels, ordered=random.random() < 0.2)
        columns[name] = category if random.random() < 0.5 else values
    declared = [name for name in columns if random.random() < 0.5]
    return pd.DataFrame(columns), declared if seed % 3 else "auto"


def tiers(labels, lowest_zone=0):
    random = np.random.default_rng(1)
    tier = pd.Categorical.from_codes(random.integers(0, 3, 300), labels)
    return pd.DataFrame({"tier": tier, "zone": random.integers(lowest_zone, 3, 300)})


def predictions(booster, rows, **options):
    explainer.explain(booster, compare=False, **options).predict(saved(rows, "new.csv"), "out.csv")
    return pd.read_csv("out.csv").prediction.to_numpy()


@pytest.mark.parametrize("seed", range(40))
def test_any_frame_is_read_rightly_or_the_line_that_is_asked_for_settles_it(seed):
    rows, declared = drawn(seed)
    booster, table = fitted(rows, declared)
    stated = {"category_columns": list(rows.select_dtypes("category"))}
    data = {"data": saved(table, "data.csv")}
    for new, options in ((rows, {}), (rows[:1], {}), (rows[:1], data), (rows, {"config": stated})):
        try:
            answers = predictions(booster, new, **options)
        except explainer.ExplainerError as error:
            assert QUESTION in str(error) and "config" not in options
        else:
            assert answers == pytest.approx(booster.predict(new))


@pytest.mark.parametrize("declared", ["auto", ["zone"], ["tier", "zone"], []], ids=str)
@pytest.mark.parametrize(
    "labels", [[1, 2, 3], [0, 1, 2], [10, 20, 30], [*"abc"], [*"789"]], ids=str
)
def test_rows_show_which_column_has_the_labels(labels, declared):
    rows = tiers(labels)
    booster, table = fitted(rows, declared)
    answers = predictions(booster, rows, data=saved(table, "data.csv"))
    assert answers == pytest.approx(booster.predict(rows))


@pytest.mark.parametrize("labels", [[1, 2, 3], [0, 1, 2], [*"abc"]], ids=str)
def test_the_usual_model_needs_only_the_rows_that_it_scores(labels):
    rows = tiers(labels)
    booster, _ = fitted(rows)
    config = {"preparation": {"blanks": {"zone": 0}}}
    assert predictions(booster, rows) == pytest.approx(booster.predict(rows))
    assert predictions(booster, rows, config=config) == pytest.approx(booster.predict(rows))


@pytest.mark.parametrize(
    "call",
    [
        "report m.pkl --data data.csv -o r.json",
        "report data.csv --target outcome --compare m.pkl -o r.json",
        "predict m.pkl data.csv -o out.csv",
        "why m.pkl --case tier=1 --case zone=2",
        "check m.pkl --now data.csv -o c.json",
    ],
)
def test_labels_that_all_look_like_codes_get_a_question_and_the_config_answers_it(call):
    booster, table = fitted(tiers([2, 1, 0, 9], lowest_zone=1), ["zone"])
    saved(booster, "m.pkl"), saved(table, "data.csv")
    message = refusal(*call.split())
    assert QUESTION in message and re.search(r'category_columns = \["(tier|zone)"\]', message)
    Path("c.toml").write_text('category_columns = ["tier"]')
    run(*call.split(), "--config", "c.toml")


def test_a_report_with_no_rows_says_nothing_that_rests_on_the_labels():
    saved(fitted(tiers([11, 22, 33]), ["zone"])[0], "m.pkl")
    Path("c.toml").write_text('category_columns = ["tier"]')
    assert report_of("m.pkl") == report_of("m.pkl", "--config", "c.toml")


def test_a_few_rows_can_show_that_a_label_is_no_code():
    tier = pd.Categorical(np.tile([0, 1] * 50 + [8], 6))
    rows = pd.DataFrame({"tier": tier, "flag": np.arange(len(tier)) // 7 % 2})
    booster, _ = fitted(rows)
    assert predictions(booster, rows) == pytest.approx(booster.predict(rows))


def test_an_unseen_label_is_not_taken_for_a_number():
    rows = tiers([0, 1, 2])
    booster, _ = fitted(rows, ["zone"])
    new = rows.assign(tier=pd.Categorical([7, *rows.tier[1:]]))
    with pytest.raises(explainer.ExplainerError, match=QUESTION):
        predictions(booster, new)


@pytest.mark.parametrize("names", [["tier", "zone"], ["teir"]])
def test_a_line_that_cannot_be_true_is_refused(names):
    booster, _ = fitted(tiers([1, 2, 3]))
    with pytest.raises(explainer.ExplainerError, match="category_columns do not fit"):
        explainer.explain(booster, config={"category_columns": names})


@pytest.mark.parametrize("seed", range(20))
def test_the_possible_choices_are_those_of_every_placing_in_order(seed):
    random = np.random.default_rng(seed)
    highest, sizes = [0, 0, 0, *random.integers(0, 5, 4)], random.integers(1, 5, 3)
    random.shuffle(highest)
    tail = "pandas_categorical:" + json.dumps([list(range(size)) for size in sizes])
    lists = category_lists([f"[0:{each}]" for each in highest], "", tail)
    placings = [x for x in combinations(range(7), 3) if (np.take(highest, x) < sizes).all()]
    assert tuple(lists.categories) in placings
    for feature in range(7):
        expected = {x.index(feature) if feature in x else NO_LIST for x in placings}
        assert set(lists.choices(feature)) == expected


@pytest.mark.parametrize("declared", ["auto", ["zone"], ["zone", "tier"]], ids=str)
def test_digits_as_labels_are_not_a_frames_numbers(declared):
    rows = tiers([*"012"])[["zone", "tier"]].assign(shift=lambda t: t.zone[::-1].to_numpy())
    booster, table = fitted(rows, declared)
    for options in ({}, {"data": table}):
        try:
            explainer.explain(booster, compare=False, **options).predict(rows, "out.csv")
        except explainer.ExplainerError as error:
            assert QUESTION in str(error) and not options
        else:
            assert pd.read_csv("out.csv").prediction.tolist() == pytest.approx(
                booster.predict(rows)
            )
