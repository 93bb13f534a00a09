"""Some cases as a person would name them: "workers aged over 34 whose rank is senior"."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from math import inf

from explainer.model.conditions import Condition
from explainer.model.schema import Grain, Kind
from explainer.words import english, verbs
from explainer.words.conditions import Phrasing
from explainer.words.wording import Wording, breadth

LONGEST_EXACT, LONGEST_IN_A_HEADLINE, LONGEST_OF_TWO = 50, 76, 88  # letters
LONGEST_BEFORE_A_FIGURE = 3  # words
_ANOTHER_OR = re.compile(r" or (?!more|less|later|earlier|over|under)| 또는 ")
_CODE = re.compile(
    r"\b(p?class|rank|grade|tier|type|code|region|group|category)($| \()"
    r"|\(.*\b(best|worst)\b|등급|순위",
    re.I,
)
_GRADE = re.compile(r"good|bad|poor|excellent|high|low", re.I)
_PLACE = re.compile("country|geography|city|province")
_PLACE_NAMES = re.compile(
    r"(?!.*(Other|Unknown|Rest|None|Large|Medium|Small|Big|Urban|Rural))"
    r"[A-Z][a-z]{2,}( (or )?[A-Z][a-z]+)*"
)
_MONTHS = re.compile(r"([A-Z][a-z]{2,8}( or | to |$))+")
_AGE_BAND = re.compile(r"(under|over) \d+|\d+( or (older|over|younger|under)|( to |[-–])\d+)")
_PARTICIPLE = re.compile(r"aged |[a-z]{3,}ed by |(based|born|located|enrolled) in ")
_RELATIVE = re.compile(r"(mother|father|wife|husband|partner|owner|driver)[’']s (.+)")
PREPOSITION = re.compile(r"(from|on|in|at|out of|over|under) ")


def who(phrasing: Phrasing, conditions: Sequence[Condition], loose: Collection[int] = ()) -> str:
    """Empty if that would not read at a glance. In `loose` columns, "higher" stands for a cut."""
    readable = sorted(map(phrasing.readable_part, conditions), key=lambda c: c.column)
    if not readable or not all(map(phrasing.is_simple, readable)):
        return ""
    text = _named(phrasing, readable, loose)
    # "And" and "or" in one run of text can be read two ways.
    is_unclear = _ANOTHER_OR.search(text) or re.search("” (not )?marked", text)
    if re.search("anything but .* or not recorded", text):
        return ""
    return "" if is_unclear and len(readable) > 1 else text


def short_name(phrasing: Phrasing, conditions: Sequence[Condition], narrow: Collection[int]) -> str:
    """For a headline: with its cuts only where they are few and round. Empty if it has none.

    `narrow` are the columns whose cut leaves out many cases: "older" can't stand for "over 22".
    """
    exact = who(phrasing, conditions)
    figures = re.findall(r"\d[\d,.]*", exact)
    digits = max((len(re.sub(r"\D", "", each).strip("0")) for each in figures), default=0)
    can_stand = len(conditions) == 1 and digits <= 4 and breadth(exact) <= LONGEST_IN_A_HEADLINE
    if can_stand and not re.search(r"\.\d{3}|\(\d", exact):
        return exact
    if len(conditions) == 2 and digits <= 2 and breadth(exact) <= LONGEST_EXACT:
        return exact
    scales = [column for column in narrow if is_a_scale(phrasing.wording, column)]
    loose = who(phrasing, conditions, scales) if exact else ""
    is_brief = breadth(loose) <= LONGEST_IN_A_HEADLINE and not re.search(r"\.\d{4}", loose)
    if is_brief:
        return loose
    return exact if can_stand else ""


def either(phrasing: Phrasing, conditions: Sequence[Condition]) -> str:
    """ "Patients with a fever or with a rash". Empty if that would not read at a glance."""
    wording = phrasing.wording
    noun = wording.say("who.cases") + " "
    names = [short_name(phrasing, [each], ()) for each in conditions]
    if not all(names) or any(_ANOTHER_OR.search(name) for name in names):
        return ""
    # In "female patients or with a rash", the second would have lost its noun.
    if all(name.startswith(noun) for name in names):
        names[1] = names[1].removeprefix(noun)
    text = wording.listed(names, "or")
    return text if breadth(text) <= LONGEST_OF_TWO else ""


def as_a_sign(phrasing: Phrasing, condition: Condition, is_narrow: bool) -> str:
    """As a sentence's subject: "lower income", "a record of arrears". Empty if it has no side."""
    wording, index = phrasing.wording, condition.column
    condition, name = phrasing.readable_part(condition), wording.column(index)
    if condition.blank and wording.schema.columns[index].has_blanks:
        return ""
    if not (phrasing.is_simple(condition) or _is_a_short_list(phrasing, condition)):
        return ""
    if is_a_scale(wording, index):
        may_be_a_dummy = any(abs(edge - 0.5) < 1e-6 for edge in condition.edges) and (
            wording.schema.columns[index].grain is Grain.ANY
        )
        if may_be_a_dummy or not (is_narrow and (side := _open_side(condition))):
            return ""
        if _is_an_age(wording, index) and wording.config.lang == "en":
            return "older age" if side == "above" else "younger age"
        return _loosely(wording, index, side == "above")
    answer = phrasing.with_units(condition).casefold()
    if answer in ("yes", "no") and _has_two_values(wording, index):
        if thing := english.as_a_belonging(name, answer == "yes"):
            return thing if answer == "yes" else f"having {thing}"
        if state := english.as_a_state(name):
            return f"being {state}" if answer == "yes" else f"not being {state}"
    values = {"column": english.without_brackets(name), "answer": phrasing.with_units(condition)}
    return wording.say("noun.quoted", text=wording.say("clause.chip", **values))


def _is_a_short_list(phrasing: Phrasing, condition: Condition) -> bool:
    is_category = phrasing.wording.schema.columns[condition.column].kind is Kind.CATEGORY
    is_plain = is_category and not (phrasing.left_out(condition) or phrasing.is_marked(condition))
    return is_plain and breadth(phrasing.chip(condition)) <= LONGEST_EXACT


def is_a_scale(wording: Wording, index: int) -> bool:
    """Unlike a code, or a rank that is higher as its number is lower."""
    is_coded = wording.is_flag(index) or wording.has_labels(index)
    is_category = wording.schema.columns[index].kind is Kind.CATEGORY
    return not (is_coded or is_category or _CODE.search(wording.column(index)))


def side_of(wording: Wording, index: int, is_above: bool) -> str:
    """As in "more calls", "lower income" or "later start date"."""
    name = english.without_brackets(wording.column(index))
    if wording.schema.columns[index].kind is Kind.DATE:
        return wording.say("who.later" if is_above else "who.earlier", name=name)
    if wording.config.lang != "en":
        return wording.say("who.higher" if is_above else "who.lower", name=name)
    word = english.comparative(name, is_above, _counts_things(wording, index))
    return wording.say("who.qualified", word=word, name=name)


def _named(phrasing: Phrasing, conditions: Sequence[Condition], loose: Collection[int]) -> str:
    wording = phrasing.wording
    text, yes, no = map(wording.say, ("who.cases", "answer.yes", "answer.no"))
    phrases: dict[str, list[str]] = {
        f"who.{kind}": [] for kind in ("placed", "with", "did", "whose")
    }
    for condition in conditions:
        column = wording.column(condition.column)
        answer = phrasing.with_units(condition).replace(", ", " and ")
        is_yes = answer.casefold() == yes
        is_flag = is_yes or (answer.casefold() == no and _has_two_values(wording, condition.column))
        if is_flag and (phrase := _flag_as_spoken(wording, condition.column, is_yes)):
            phrases[phrase[0]].append(phrase[1])
        elif is_flag:
            text = wording.say("who.marked" if is_yes else "who.unmarked", who=text, column=column)
        elif _is_a_sex(wording, column, answer):
            text = wording.say("who.qualified", word=answer.lower(), name=text)
            text = text if wording.config.case else text.replace("male cases", "males")
        elif column in ("area", "location") and answer in ("urban", "rural", "suburban"):
            text = wording.say("who.qualified", word=answer, name=text)
        elif phrase := _as_spoken(wording, column, answer):
            phrases[phrase[0]].append(phrase[1])
        elif not _is_an_amount(phrasing, condition):
            phrases["who.whose"].append(_clause(phrasing, condition))
        elif (
            condition.column in loose
            and (side := _open_side(condition))
            and _can_be_loose(column, answer)
        ):
            if _is_an_age(wording, condition.column) and wording.config.case:
                word = "older" if side == "above" else "younger"
                text = wording.say("who.qualified", word=word, name=text)
            else:
                phrases["who.with"].append(_loosely(wording, condition.column, side == "above"))
        elif _is_a_long_name(wording, condition.column):
            phrases["who.whose"].append(_clause(phrasing, condition))
        elif _is_an_age(wording, condition.column):
            text = wording.say("who.aged", who=text, answer=answer)
        else:
            phrases["who.with"].append(_amount(phrasing, condition, answer))
    keys = [key for key, parts in phrases.items() if parts]
    for key in keys:
        clause = reduce(lambda a, b: wording.say("clause.and", first=a, last=b), phrases[key])
        if key == "who.with":
            clause = re.sub(
                r"^(higher|lower) ([^,]*) and \1 ", r"\1 \2 and ", wording.listed(phrases[key])
            )
        # Without it, "with" could seem to be about the phrase before.
        text = text if key == keys[0] else wording.say("who.and", who=text)
        text = wording.say(key, who=text, clause=clause)
    return text


def _loosely(wording: Wording, index: int, is_above: bool) -> str:
    relative = _RELATIVE.fullmatch(wording.column(index))
    if relative and relative[2] == "age":
        return f"{'an older' if is_above else 'a younger'} {relative[1]}"
    return english.with_its_article(side_of(wording, index, is_above))


def _open_side(condition: Condition) -> str:
    """Empty for a range with two ends."""
    low, high = condition.edges
    return "above" if high == inf else "below" if low == -inf else ""


def _can_be_loose(name: str, answer: str) -> bool:
    """A one-digit cut is as short as any word, and "more mother's schooling" is not English."""
    return bool(re.search(r"\d\d|\.\d", answer)) and not re.match(r"\w+[’']s (school|educ)", name)


def _is_a_long_name(wording: Wording, index: int) -> bool:
    """In "with a share of mailings answered over 55%", nobody sees where the name ends."""
    name = english.without_brackets(wording.column(index))
    is_spoken_otherwise = wording.is_plural(index) or re.match("time (in|with|at) ", name)
    return len(name.split()) > LONGEST_BEFORE_A_FIGURE and not is_spoken_otherwise


def _is_an_age(wording: Wording, index: int) -> bool:
    return wording.column(index) == "age" and wording.unit(index) in (None, "years")


def _counts_things(wording: Wording, index: int) -> bool:
    name = wording.column(index)
    is_count = wording.schema.columns[index].grain is Grain.COUNT or english.comes_in_halves(name)
    is_count = is_count and not wording.unit(index)
    # Of a longer name as typed, such as "near new years", the grammar is a guess.
    things, typed = (
        english.counted_things(name),
        english.readable(wording.schema.columns[index].name),
    )
    is_brief = re.fullmatch(r"([a-z]{4,} )?[^\W\d_]+", name)
    is_a_noun = wording.is_named_by_sender(index) or bool(is_brief) or things != name
    is_a_noun = is_a_noun or english.counted_things(typed) != typed
    return is_count and english.is_plural(things) and is_a_noun


def _has_two_values(wording: Wording, index: int) -> bool:
    """Otherwise those that are "not marked" are more than those whose answer is no."""
    column = wording.schema.columns[index]
    return len(column.categories) <= 2 and not (column.has_blanks or column.has_unseen)


def _flag_as_spoken(wording: Wording, index: int, is_yes: bool) -> tuple[str, str] | None:
    """ "Who were married" and "with overtime", for a yes/no column whose grammar is known."""
    name = wording.column(index)
    if wording.config.lang != "en":
        return None
    # Only a name that the sender wrote, such as "out of work", can be trusted to follow a noun.
    if wording.is_named_by_sender(index) and (PREPOSITION.match(name) or _PARTICIPLE.match(name)):
        return "who.placed", name if is_yes else wording.say("who.not", column=name)
    if wording.is_named_by_sender(index) and verbs.is_a_deed(name):
        return "who.did", name if is_yes else verbs.negated(name)
    if state := english.as_a_state(name):
        return "who.did", f"were {state}" if is_yes else f"were not {state}"
    if thing := english.as_a_belonging(name, is_yes):
        return "who.with", thing
    return None


def _is_a_sex(wording: Wording, column: str, answer: str) -> bool:
    if wording.config.lang == "ko":
        return column == "성별" and answer in ("여성", "남성")
    return column in ("sex", "gender") and answer.lower() in ("female", "male")


def _as_spoken(wording: Wording, column: str, answer: str) -> tuple[str, str] | None:
    """ "With good shelf position" and "in July", for answers whose grammar is known."""
    if wording.config.lang != "en":
        return None
    if _GRADE.fullmatch(answer) and not english.is_plural(column) and " " in column.strip():
        return "who.with", f"{answer.lower()} {column}"
    if re.fullmatch(r"no [a-z]+( [a-z]+)?", answer) and " or " not in answer:
        return ("who.with", answer) if english.as_a_belonging(answer[3:], False) else None
    if amount := {"none": "no", "some": "some"}.get(answer.casefold()):
        if relative := _RELATIVE.fullmatch(column):
            return "who.whose", f"{relative[1]} had {amount} {relative[2]}"
        return "who.with", f"{amount} {column}"
    if re.fullmatch(r"(\w+ )?hour of (the )?day", column) and re.fullmatch(
        r"(after|before|from|until) [\d:]+", answer
    ):
        return "who.placed", answer
    if english.is_plural(column) and re.fullmatch(r"[2-9]|\d+( or more| to \d+)", answer):
        return "who.with", f"{answer} {english.counted_things(column)}"
    if column == "age" and _AGE_BAND.fullmatch(answer):
        return "who.placed", f"aged {answer}"
    if column.endswith(" month") and _MONTHS.fullmatch(answer):
        return "who.whose", f"{column} was {answer}"
    if _PLACE.fullmatch(column) and _PLACE_NAMES.fullmatch(answer):
        return "who.placed", "in " + re.sub(r"\b(?=United|Netherlands)", "the ", answer)
    is_a_year = column == "year" and re.fullmatch(r"\d{4}( or (later|earlier))?", answer)
    if is_a_year or (column == "month" and _MONTHS.fullmatch(answer)):
        return "who.placed", f"in {answer}"
    return None


def _is_an_amount(phrasing: Phrasing, condition: Condition) -> bool:
    """One that English can put after "with", which asks nothing of the name's grammar."""
    wording = phrasing.wording
    column = wording.schema.columns[condition.column]
    is_plain = column.kind is Kind.NUMBER and not (condition.blank and column.has_blanks)
    is_a_figure = bool(re.search(r"\d", phrasing.with_units(condition)))
    # "Cases with cylinder of 8 or more" is not English.
    is_bare_count = column.grain is Grain.COUNT and not (
        wording.is_named_by_sender(condition.column)
        or wording.unit(condition.column)
        or _counts_things(wording, condition.column)
    )
    is_plain = is_plain and (wording.column(condition.column) == "age" or not is_bare_count)
    is_a_time = re.search(r"or (later|earlier)$|\d:\d\d", phrasing.with_units(condition))
    return wording.config.lang == "en" and is_plain and is_a_figure and not is_a_time


def _amount(phrasing: Phrasing, condition: Condition, answer: str) -> str:
    wording, index = phrasing.wording, condition.column
    name = wording.column(index)
    if _counts_things(wording, index):
        key, name = "who.none" if answer == "0" else "who.count", english.counted_things(name)
        name = english.singular(name) if answer in ("1", "up to 1") else name
    elif phrasing.rounder_edges.get((index, condition.edges[0])) == 0 and _open_side(condition):
        key = "who.any"
    elif phrasing.rounder_edges.get((index, condition.edges[1])) == 0:
        key = "who.none"
    elif (place := re.fullmatch(r"time ((in|with|at) .+)", name)) and wording.unit(index):
        key, name = "who.count", place[1]
    else:
        key = "who.bounded" if answer[0].isalpha() else "who.amount"
        name = english.with_its_article(name)
    return wording.say(key, column=name, answer=answer)


def _clause(phrasing: Phrasing, condition: Condition) -> str:
    wording, predicate = (
        phrasing.wording,
        replace(phrasing, quotes_labels=True).predicate(condition),
    )
    name = wording.column(condition.column)
    key = "who.were" if wording.is_plural(condition.column) else "who.was"
    # The sentence goes on after it, so a comma would need its pair.
    return wording.say(key, column=name, predicate=predicate.replace(", or ", " or "))
