"""Some cases as a person would name them: "workers aged over 34 whose rank is senior"."""

from collections.abc import Sequence

from explainer.model.conditions import Condition
from explainer.model.schema import Grain, Kind
from explainer.words.conditions import Phrasing


def who(phrasing: Phrasing, conditions: Sequence[Condition]) -> str:
    wording, clauses = phrasing.wording, []
    text = wording.say("who.cases")
    for condition in sorted(map(phrasing.readable_part, conditions), key=lambda c: c.column):
        if key := _short_form(phrasing, condition):
            column, answer = wording.column(condition.column), phrasing.with_units(condition)
            key = "who.without" if answer == "0" and key == "who.counting" else key
            text = wording.say(key, who=text, column=column, answer=answer)
        else:
            clauses.append(_clause(phrasing, condition))
    if not clauses:
        return text
    clause = clauses[0]
    for other in clauses[1:]:
        clause = wording.say("clause.and", first=clause, last=other)
    return wording.say("who.whose", who=text, clause=clause)


def _short_form(phrasing: Phrasing, condition: Condition) -> str:
    """A yes or no, an age, or a count whose name the sender wrote: other grammar is a guess."""
    wording, index = phrasing.wording, condition.column
    column, answer = wording.schema.columns[index], phrasing.with_units(condition).casefold()
    if answer in (wording.say("answer.yes"), wording.say("answer.no")):
        return "who.marked" if answer == wording.say("answer.yes") else "who.unmarked"
    is_plain = column.kind is Kind.NUMBER and not (condition.blank and column.has_blanks)
    if wording.config.lang != "en" or not is_plain or ", " in answer:
        return ""
    if wording.column(index) == "age":
        return "who.aged"
    is_count = column.grain is Grain.COUNT and wording.is_plural(index) and not wording.unit(index)
    return "who.counting" if is_count and wording.is_named_by_sender(index) else ""


def _clause(phrasing: Phrasing, condition: Condition) -> str:
    wording, predicate = phrasing.wording, phrasing.predicate(condition)
    name = wording.column(condition.column)
    key = "clause.plural" if wording.is_plural(condition.column) else "clause.singular"
    return wording.say(key, column=name, predicate=predicate)
