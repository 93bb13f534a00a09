from dataclasses import replace
from datetime import UTC, datetime
from math import inf, nextafter

import pytest

from explainer.config import ColumnConfig, Config
from explainer.model.conditions import Condition
from explainer.model.schema import Column, Grain, Kind, Schema
from explainer.words.conditions import Phrasing
from explainer.words.wording import Wording

SUGAR, CALLS = Column("sugar"), Column("calls", grain=Grain.COUNT)
INCOME = Column("Income", grain=Grain.COUNT, has_blanks=True)
JOB = Column("job", Kind.CATEGORY, ("fixed", "freelance", "part-time", "other"), takes_unseen=False)
MARCH = datetime(2024, 3, 1, tzinfo=UTC).timestamp()


def said(column, edges, blank=False, on_page=False, **config):
    wording = Wording(Config(**config), Schema((column,)))
    label = Phrasing(wording, on_page).label([Condition(0, edges, blank)])
    return label[0].lower() + label[1:]


@pytest.mark.parametrize(
    ("column", "edges", "blank", "english", "korean"),
    [
        (
            SUGAR,
            (1.625, 4.325),
            True,
            "sugar is above 1.625 and at most 4.325",
            "sugar가 1.625 초과 4.325 이하",
        ),
        (SUGAR, (-inf, nextafter(0.3, -inf)), False, "sugar is under 0.3", "sugar가 0.3 미만"),
        (SUGAR, (2.0, inf), False, "sugar is above 2", "sugar가 2를 넘음"),
        (CALLS, (-inf, 3.5), False, "calls is 3 or less", "calls가 3 이하"),
        (CALLS, (3.0, inf), False, "calls is above 3", "calls가 3을 넘음"),
        (CALLS, (3.5, 4.5), False, "calls is 4", "calls가 4"),
        (
            INCOME,
            (-inf, 136.5),
            True,
            "income is 136 or less, or not recorded",
            "income이 136 이하이거나 기록이 없음",
        ),
        (INCOME, (), True, "income is not recorded", "income이 기록되어 있지 않음"),
        (JOB, (1.0, 3.0), False, "job is part-time or other", "job이 part-time 또는 other"),
        (JOB, (0.0, 3.0), False, "job is not fixed", "job이 fixed가 아님"),
        (
            Column("joined", Kind.DATE),
            (-inf, nextafter(MARCH, -inf)),
            False,
            "joined is before 1 Mar 2024",
            "joined가 2024년 3월 1일보다 앞",
        ),
        (
            Column("year", grain=Grain.COUNT),
            (2007.5, inf),
            False,
            "year is 2008 or more",
            "year가 2008 이상",
        ),
    ],
)
def test_a_condition_reads_plainly(column, edges, blank, english, korean):
    assert said(column, edges, blank) == english
    assert said(column, edges, blank, lang="ko") == korean


def test_units_go_where_the_language_puts_them():
    columns = {"sugar": ColumnConfig("bill", "$")}
    assert said(SUGAR, (46588.5, inf), columns=columns) == "bill is above $46,588.50"
    assert said(SUGAR, (46588.5, inf), columns=columns, lang="ko").split() == [
        *("bill이", "4만", "6,588.5달러를", "넘음")
    ]


def test_categories_that_follow_on_read_as_a_range_on_a_page():
    days = replace(JOB, name="day", categories=("Fri", "Mon", "Thu", "Tue", "Wed"))
    assert said(days, (1.5, 4.5), on_page=True) == "day is from Tue to Thu"
    assert said(days, (0.5, 3.5), on_page=True) == "day is anything but Wed or Fri"
    assert " to " not in said(days, (1.5, 4.5))


def test_a_long_list_is_cut_on_a_page_and_whole_elsewhere():
    codes = replace(JOB, categories=tuple(f"code {n}" for n in range(200)))
    assert said(codes, (-1.0, 89.0), on_page=True).endswith("code 5 or 84 others")
    assert said(codes, (-1.0, 89.0)).count("code") == 90


def test_unseen_categories_are_mentioned_only_where_they_pass():
    job = replace(JOB, takes_unseen=True, has_unseen=True)
    assert said(job, (2.0, 4.0)) == "job is other, or a value that the model does not know"
    assert said(job, (2.0, 4.0), on_page=True) == "job is other*"
    assert said(job, (-1.0, 2.0)) == "job is fixed, freelance or part-time"
