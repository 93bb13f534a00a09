"""Some cases as a person would name them: "workers aged over 34 whose rank is senior"."""

import re
from collections.abc import Sequence
from functools import reduce

from explainer.model.conditions import Condition
from explainer.model.schema import Grain, Kind
from explainer.words.conditions import Phrasing
from explainer.words.wording import Wording, breadth

LONGEST_NAMING = 90  # letters, in a headline
_PREPOSITION = re.compile(r"(from|on|in|at|out of|over|under) ")


def who(phrasing: Phrasing, conditions: Sequence[Condition]) -> str:
    """Empty where that would not read at a glance."""
    readable = sorted(map(phrasing.readable_part, conditions), key=lambda c: c.column)
    if not readable or not all(map(phrasing.is_simple, readable)):
        return ""
    text = _named(phrasing, readable)
    # "And" and "or" in one run of text can be read two ways.
    if len(readable) > 1 and re.search(
        r" or (?!more|less|later|earlier)| 또는 |” (not )?marked", text
    ):
        wording = phrasing.wording
        answers = ((wording.column(c.column), phrasing.with_units(c)) for c in readable)
        pairs = (wording.say("who.pair", column=name, answer=answer) for name, answer in answers)
        text = wording.say("who.listed", pairs="; ".join(pairs))
    has_long_cut = re.search(r"\.\d{4}", text)
    return "" if has_long_cut or breadth(text) > LONGEST_NAMING else text


def sign(phrasing: Phrasing, condition: Condition) -> str:
    """One condition as a thing to look for: "monthly income up to 2,500", "overtime (yes)"."""
    wording, answer = phrasing.wording, phrasing.with_units(condition)
    if _is_an_amount(phrasing, condition):
        return _amount(phrasing, condition, answer)
    return wording.say("who.sign", column=wording.column(condition.column), answer=answer)


def _named(phrasing: Phrasing, conditions: Sequence[Condition]) -> str:
    wording = phrasing.wording
    text, yes, no = map(wording.say, ("who.cases", "answer.yes", "answer.no"))
    phrases: dict[str, list[str]] = {"who.placed": [], "who.with": [], "who.whose": []}
    for condition in conditions:
        column = wording.column(condition.column)
        answer = phrasing.with_units(condition).replace(", ", " and ")
        is_yes = answer.casefold() == yes
        is_flag = is_yes or (answer.casefold() == no and _has_two_values(wording, condition.column))
        if is_flag and _can_follow_a_noun(wording, condition.column):
            phrases["who.placed"].append(
                column if is_yes else wording.say("who.not", column=column)
            )
        elif is_flag:
            text = wording.say("who.marked" if is_yes else "who.unmarked", who=text, column=column)
        elif not _is_an_amount(phrasing, condition):
            phrases["who.whose"].append(_clause(phrasing, condition))
        elif column == "age" and wording.unit(condition.column) in (None, "years"):
            text = wording.say("who.aged", who=text, answer=answer)
        else:
            phrases["who.with"].append(_amount(phrasing, condition, answer))
    keys = [key for key, parts in phrases.items() if parts]
    for key in keys:
        clause = reduce(lambda a, b: wording.say("clause.and", first=a, last=b), phrases[key])
        # Without it, "with" could seem to be about the phrase before.
        text = text if key == keys[0] else wording.say("who.and", who=text)
        text = wording.say(key, who=text, clause=clause)
    return text


def _has_two_values(wording: Wording, index: int) -> bool:
    """Otherwise those that are "not marked" are more than those whose answer is no."""
    column = wording.schema.columns[index]
    return len(column.categories) <= 2 and not (column.has_blanks or column.has_unseen)


def _can_follow_a_noun(wording: Wording, index: int) -> bool:
    """Only a name that the sender wrote, such as "out of work", can be trusted to."""
    is_english = wording.config.lang == "en" and wording.is_named_by_sender(index)
    return is_english and bool(_PREPOSITION.match(wording.column(index)))


def _is_an_amount(phrasing: Phrasing, condition: Condition) -> bool:
    """One that English can put after "with", which asks nothing of the name's grammar."""
    wording = phrasing.wording
    column = wording.schema.columns[condition.column]
    is_plain = column.kind is Kind.NUMBER and not (condition.blank and column.has_blanks)
    is_a_figure = bool(re.search(r"\d", phrasing.with_units(condition)))
    # "Cases with cylinder of 8 or more" is not English.
    is_bare_count = column.grain is Grain.COUNT and not (
        wording.is_named_by_sender(condition.column) or wording.unit(condition.column)
    )
    is_plain = is_plain and (wording.column(condition.column) == "age" or not is_bare_count)
    is_a_year = re.search(r"or (later|earlier)$", phrasing.with_units(condition))
    return wording.config.lang == "en" and is_plain and is_a_figure and not is_a_year


def _amount(phrasing: Phrasing, condition: Condition, answer: str) -> str:
    wording, index = phrasing.wording, condition.column
    is_count = wording.schema.columns[index].grain is Grain.COUNT and not wording.unit(index)
    if is_count and wording.is_plural(index) and wording.is_named_by_sender(index):
        key = "who.none" if answer == "0" else "who.count"
    else:
        key = "who.bounded" if answer[0].isalpha() else "who.amount"
    return wording.say(key, column=wording.column(index), answer=answer)


def _clause(phrasing: Phrasing, condition: Condition) -> str:
    wording, predicate = phrasing.wording, phrasing.predicate(condition)
    name = wording.column(condition.column)
    key = "clause.plural" if wording.is_plural(condition.column) else "clause.singular"
    return wording.say(key, column=name, predicate=predicate)
