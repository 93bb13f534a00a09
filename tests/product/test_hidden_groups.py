"""The totals less the rows that a table shows must not give a few cases away."""

import pytest
from commands import customers, pair, words
from sklearn.tree import DecisionTreeClassifier

import explainer


@pytest.mark.parametrize(
    ("sizes", "named"),
    [((500, 398, 2), ["Aton"]), ((898, 0, 2), []), ((500, 395, 5), ["Aton", "Bton", "Cton"])],
)
def test_a_few_cases_are_shown_together_with_the_next_smallest_group(sizes, named):
    towns, rows = ["Aton", "Bton", "Cton"], customers(900)
    model = DecisionTreeClassifier(max_depth=3, random_state=0).fit(*pair(rows))
    rows["town"] = [town for town, size in zip(towns, sizes, strict=True) for _ in range(size)]
    text = words(explainer.explain(model, data=rows, target="outcome", by="town"))
    assert [town for town in towns if town in text] == named
