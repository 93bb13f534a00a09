from dataclasses import replace
from math import inf, nextafter

import numpy as np
import pytest
from drawn_trees import numbers, rows_of
from learning import real
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from explainer.fit.equation import fit_equation
from explainer.measure.printed_equation import effects, rounded
from explainer.model.conditions import Condition
from explainer.model.equation import Curve, Equation, Term
from explainer.model.schema import Column, Kind, Schema

pytestmark = pytest.mark.filterwarnings("error")
DAY = 86_400.0


@pytest.fixture(scope="module")
def wines(wine):
    learned, _ = train_test_split(wine, test_size=0.2, random_state=42)
    names = ["alcohol", "sugar", "pH"]
    return rows_of(numbers(*names), *learned[names].to_numpy().T, outcome=learned["class"])


def answers(equation, rows):
    scores = equation.scores(rows.values)
    return scores if equation.link == "identity" else equation.chances(scores)


def test_the_wine_equation(wines):
    equation = rounded(fit_equation(wines), [wines])
    assert equation.intercepts == (9.258,)
    assert [term.coefficients for term in equation.terms] == [(0.4304,), (0.3489,), (-4.309,)]
    assert (equation.predict(wines.values) == wines.outcome).mean() == pytest.approx(
        0.7808, abs=5e-4
    )


def test_the_wine_effects(wines):
    sugar, acidity, alcohol = effects(rounded(fit_equation(wines), [wines]), wines)
    steps = [(each.column, each.start, each.end) for each in (sugar, acidity, alcohol)]
    assert steps == [(1, 2, 8), (2, 3.1, 3.3), (0, 9.5, 11.3)]
    score = 9.258 + 0.4304 * 10.3 + 0.3489 * 8 - 4.309 * 3.2
    assert sugar.after[1] == pytest.approx(1 / (1 + np.exp(-score)))


def test_the_effects_on_loans_are_those_of_scikit_learn():
    loans = real("modeldata/credit_data")
    table, repaid = loans[["Seniority", "Amount", "Price"]].to_numpy(float), loans.Status == "good"
    rows = rows_of(numbers(*"abc"), *table.T, outcome=repaid)
    theirs = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8)).fit(table, repaid)
    found = effects(rounded(fit_equation(rows), [rows]), rows)
    assert len(found) > 1
    for each in found:
        quartiles = np.quantile(table[:, each.column], [0.25, 0.75])
        assert (each.start, each.end) == pytest.approx(quartiles, rel=0.1)
        cases = np.tile(np.median(table, axis=0), (2, 1))
        cases[:, each.column] = each.start, each.end
        expected = theirs.predict_proba(cases)[:, 1]
        assert (each.before[1], each.after[1]) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("link", ["identity", "logistic", "softmax", "one_vs_rest"])
@pytest.mark.parametrize("known", ["rows", "extents", "nothing"])
def test_it_keeps_its_answers_where_large_terms_cancel(link, known):
    scores = 1 if link in ("identity", "logistic") else 3
    for seed in range(20):
        random = np.random.default_rng(seed)
        centres, scales = np.array([2_000, 50_000, 0, 7]), np.array([5, 9_000, 1e-4, 1])
        table = centres + scales * random.normal(size=(200, 4))
        weights = random.normal(size=(scores, 4)) / scales
        rows = rows_of(numbers(*"abcd"), *table.T)
        terms = tuple(Term(i, tuple(line)) for i, line in enumerate(weights.T.tolist()))
        extents = tuple(zip(table.min(axis=0), table.max(axis=0), strict=True))
        exact = Equation(rows.schema, link, tuple(-weights @ centres), terms)
        exact = replace(exact, extents=extents if known == "extents" else ())
        expected = answers(exact, rows)
        gap = np.abs(answers(rounded(exact, [rows] * (known == "rows")), rows) - expected).max()
        assert gap <= (0.001 * expected.std() if link == "identity" else 0.002)


def test_zero_terms_go_and_bin_edges_are_short():
    bins = [(-inf, nextafter(0.1 + 0.2, 0)), (nextafter(0.1 + 0.2, 0), 10 / 3)]
    terms = [Term(0, (1.0,), Condition(0, edges, False)) for edges in bins]
    exact = Equation(numbers("x"), "logistic", (0.0,), (*terms, Term(0, (0.0,))))
    shown = rounded(exact, [rows_of(exact.schema, [0.1, 2.5, 4.0])])
    assert [term.condition.edges for term in shown.terms] == [(-inf, 0.3), (0.3, 3.333)]


def test_steps_in_categories_flags_dates_and_curves():
    plan = Column("plan", Kind.CATEGORY, ("rare", "basic", "plus", "pro"))
    schema = Schema((plan, Column("flag"), Column("day", Kind.DATE), Column("income")))
    codes = np.repeat([0, 1, 2, 3], [1, 60, 20, 19])
    days, incomes = (19_000.3 + np.arange(100)) * DAY, np.geomspace(0.01, 1e4, 100)
    rows = rows_of(schema, codes, np.arange(100) < 5, days, incomes)
    by_plan = {0: 900.0, 2: 1.0, 3: -500.0}
    terms = [Term(0, (c,), Condition.of_codes(0, [code], False)) for code, c in by_plan.items()]
    terms += [Term(1, (200.0,)), Term(2, (2.0,)), Term(3, (1.0,), curve=Curve("ln({x})", np.log))]
    found = effects(Equation(schema, "identity", (0.0,), tuple(terms)), rows)
    steps = [(each.start, each.end) for each in found]
    assert steps == [(1, 3), (0, 1), (19_030 * DAY, 19_070 * DAY), (0.3, 300)]
    moves = [each.after[0] - each.before[0] for each in found]
    assert moves == pytest.approx([-500, 200, 80, np.log(1_000)])


def test_effects_without_rows_need_extents():
    equation = Equation(numbers("x"), "logistic", (-5.0,), (Term(0, (0.1,)),))
    assert effects(equation, None) == ()
    [only] = effects(replace(equation, extents=((10.0, 90.0),)), None)
    assert (only.start, only.end, only.before) == (50, 60, (0.5, 0.5))
