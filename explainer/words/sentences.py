"""Rules and groups as whole sentences, and the notes that complete them."""

from collections.abc import Iterator, Sequence

from explainer.findings.groups import Group
from explainer.findings.rules import Rule
from explainer.findings.strays import Strays, stray_blanks, stray_categories
from explainer.model.schema import Kind
from explainer.model.tree import Tree
from explainer.words.conditions import Phrasing
from explainer.words.numbers import percent
from explainer.words.voice import Voice

MOST_COLUMNS_IN_A_NOTE = 8


def rule_sentence(phrasing: Phrasing, rule: Rule, is_alone: bool = False) -> str:
    voice = phrasing.voice
    verdict = voice.verdict(rule.prediction)
    if rule.conditions:
        return voice.say("rule.if", conditions=phrasing.joined(rule.conditions), verdict=verdict)
    return voice.say("rule.always" if is_alone else "rule.otherwise", verdict=verdict)


def everyday_rules(voice: Voice, rules: Sequence[Rule]) -> list[Rule]:
    """Without what only concerns a blank where none is known: a note covers that."""
    columns, phrasing = voice.schema.columns, Phrasing(voice)
    kept: list[Rule] = []
    for rule in rules:
        conditions = list(map(phrasing.readable_part, rule.conditions))
        if all(map(phrasing.goes_without_saying, conditions)):
            return [*kept, Rule((), rule.prediction)]
        if all(c.edges or (c.blank and columns[c.column].has_blanks) for c in conditions):
            kept.append(rule)
    return kept


def group_sentence(phrasing: Phrasing, group: Group, statistic: str) -> str:
    voice = phrasing.voice
    if not group.is_possible:
        return voice.say("group.impossible")
    if not group.conditions:
        says = voice.say("rule.always", verdict=voice.verdict(group.prediction))
        return f"{says} {record_sentence(voice, group)}".strip()
    key = "group.says_class" if voice.schema.classes else f"group.says_{statistic}"
    where = phrasing.joined(group.conditions)
    says = voice.say(key, conditions=where, verdict=voice.verdict(group.prediction))
    return " ".join(filter(None, [says, record_sentence(voice, group)]))


def record_sentence(voice: Voice, group: Group, reference: float | None = None) -> str:
    """What really happened to a group's past cases, as far as that is known."""
    if group.past is None or group.level is None:
        return (
            "" if group.cases is None else voice.say("group.size", count=voice.count(group.cases))
        )
    count, level, against = voice.count(group.past.cases), group.past.level(group.subject), ""
    if reference is not None:
        against = voice.say(f"group.against_{voice.task}", level=voice.level(reference))
    if group.subject is None:
        return voice.say("group.average", count=count, amount=voice.amount(level), against=against)
    n, outcome = group.past.counts[group.subject], voice.outcome(group.subject)
    return voice.say(
        "group.rate", n=n, count=count, outcome=outcome, rate=percent(level), against=against
    )


def gap_notes(phrasing: Phrasing, tree: Tree, shown: Tree) -> Iterator[str]:
    """Where blanks and unseen categories go, in the columns that `shown` asks about."""
    voice, columns = phrasing.voice, tree.schema.columns
    asked = sorted(shown.asked)
    categories = [index for index in asked if columns[index].kind is Kind.CATEGORY]
    yield from _about(
        phrasing, "note.blank_refused", [i for i in asked if not columns[i].takes_blank]
    )
    yield from _stray_notes(phrasing, "blank", stray_blanks(tree), asked)
    yield from _about(
        phrasing, "note.unseen_refused", [i for i in categories if not columns[i].takes_unseen]
    )
    if phrasing.on_page:  # elsewhere the conditions spell it out
        yield from _stray_notes(phrasing, "unseen", stray_categories(tree), asked)
    for index in asked:
        if (floor := columns[index].floor) is not None:
            yield voice.say(
                "note.floor", column=voice.column(index), floor=voice.value(index, floor)
            )


def _stray_notes(phrasing: Phrasing, kind: str, strays: Strays, asked: list[int]) -> Iterator[str]:
    voice = phrasing.voice
    yield from _about(
        phrasing, f"note.{kind}_follows", [i for i in strays.with_majority if i in asked]
    )
    for alike in strays.alike:
        if alike.column in asked:
            column, predicate = voice.column(alike.column), phrasing.predicate(alike)
            yield voice.say(f"note.{kind}_alike", column=column, predicate=predicate)


def _about(phrasing: Phrasing, key: str, indices: list[int]) -> Iterator[str]:
    voice, most = phrasing.voice, MOST_COLUMNS_IN_A_NOTE if phrasing.on_page else None
    if indices:
        yield voice.say(key, columns=voice.listed(list(map(voice.column, indices)), "or", most))
