import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainer.words import english, korean, numbers


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_plain_number_has_no_exponent_and_reads_back_exactly(number):
    text = numbers.plain(number)
    assert re.fullmatch(r"-?\d+(\.\d+)?", text)
    assert float(numbers.with_commas(text).replace(",", "")) == number


@given(st.integers(1, 10**9).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_a_rate_is_0_or_100_only_when_exact(counts):
    hits, cases = counts
    printed = Fraction(numbers.per_hundred(hits / cases))
    assert (printed == 0, printed == 100) == (hits == 0, hits == cases)
    assert abs(printed - Fraction(100 * hits, cases)) <= Fraction(1, 2)


@pytest.mark.parametrize(
    ("share", "text"),
    [(0.001, "0.1%"), (0.004, "0.4%"), (0.052, "5.2%"), (0.8592, "86%"), (0.996921, "99.7%")],
)
def test_rare_rates_keep_their_digits(share, text):
    assert numbers.percent(share) == text


def test_two_close_scores_are_told_apart():
    assert numbers.per_hundred_pair(0.948, 0.951) == ("94.8", "95.1")
    assert numbers.per_hundred_pair(0.743, 0.743) == ("74", "74")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("monthly_charges", "monthly charges"),
        ("MonthlyCharges", "monthly charges"),
        ("MONTHLY_CHARGES", "monthly charges"),
        ("Sepal.Length", "sepal length"),
        ("bill_length_mm", "bill length (mm)"),
        ("월_요금", "월 요금"),
        *[(same, same) for same in ("pH", "BMI", "HbA1c", "R&D <5", r"CORP\North", "Net Sales")],
    ],
)
def test_column_names_read_as_words(name, words):
    assert english.readable(name) == words


@pytest.mark.parametrize(
    ("text", "form", "inflected"),
    [
        ("소득", "이", "소득이"),
        ("나이", "이", "나이가"),
        ("‘이탈’", "은", "‘이탈’은"),
        ("서울", "으로", "서울로"),
        ("부산", "으로", "부산으로"),
        ("4.325", "을", "4.325를"),
        ("1,000", "을", "1,000을"),
        ("7", "으로", "7로"),
        ("26%", "을", "26%를"),
        ("alcohol", "이", "alcohol이"),
        ("pH", "이", "pH가"),
        ("길이(mm)", "이", "길이(mm)가"),
        ("3을 넘", "으면", "3을 넘으면"),
        ("3 이하이", "으면", "3 이하이면"),
        ("3 이하이", "는", "3 이하인"),
        ("3 이하이", "음", "3 이하"),
        ("자가가 아니", "음", "자가가 아님"),
        ("비어 있", "는", "비어 있는"),
    ],
)
def test_korean_endings_follow_the_last_sound(text, form, inflected):
    assert korean.inflect(text, form) == inflected


@given(st.integers(-(10**17), 10**17))
def test_korean_grouping_adds_back_up(number):
    text = korean.grouped(str(number)).replace(",", "")
    sizes = {"": 1, "만": 10**4, "억": 10**8, "조": 10**12}
    total = sum(int(count) * sizes[name] for count, name in re.findall(r"(\d+)([만억조]?)", text))
    assert total * (-1 if text.startswith("-") else 1) == number
    assert korean.grouped("123456789.5").split() == ["1억", "2,345만", "6,789.5"]
