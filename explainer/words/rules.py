"""Rules and groups as whole sentences, and the notes that complete them."""

from collections.abc import Iterator, Sequence

import numpy as np

from explainer.findings.groups import Group
from explainer.findings.rules import Rule
from explainer.model.schema import Kind
from explainer.model.tree import Tree
from explainer.words.conditions import Phrasing
from explainer.words.numbers import percent
from explainer.words.voice import Voice


def rule_sentence(phrasing: Phrasing, rule: Rule, is_alone: bool = False) -> str:
    voice = phrasing.voice
    verdict = voice.verdict(rule.prediction)
    if rule.conditions:
        return voice.say("rule.if", conditions=phrasing.joined(rule.conditions), verdict=verdict)
    return voice.say("rule.always" if is_alone else "rule.otherwise", verdict=verdict)


def everyday_rules(voice: Voice, rules: Sequence[Rule]) -> list[Rule]:
    """Without those that only catch a blank where none is known: a note covers that."""
    columns = voice.schema.columns
    return [
        rule
        for rule in rules
        if all(c.edges or columns[c.column].has_blanks for c in rule.conditions)
    ]


def group_sentence(phrasing: Phrasing, group: Group, statistic: str) -> str:
    voice = phrasing.voice
    if not group.is_possible:
        return voice.say("group.impossible")
    key = "group.says_class" if voice.schema.classes else f"group.says_{statistic}"
    where = phrasing.joined(group.conditions)
    says = voice.say(key, conditions=where, verdict=voice.verdict(group.prediction))
    return " ".join(filter(None, [says, record_sentence(voice, group)]))


def record_sentence(voice: Voice, group: Group) -> str:
    """What really happened to a group's past cases, as far as that is known."""
    if group.past is None:
        return (
            "" if group.cases is None else voice.say("group.size", count=voice.count(group.cases))
        )
    count = voice.count(group.past.cases)
    if group.subject is None:
        return voice.say("group.average", count=count, amount=voice.amount(group.past.mean))
    return voice.say(
        "group.rate",
        n=group.past.counts[group.subject],
        count=count,
        outcome=voice.outcome(group.subject),
        rate=percent(group.past.level(group.subject)),
    )


def gap_notes(voice: Voice, tree: Tree) -> Iterator[str]:
    """Where blanks and unseen categories go, for the columns whose conditions do not say."""
    asked = [(index, tree.schema.columns[index]) for index in np.unique(tree.asks).tolist()]
    asked = [(index, column) for index, column in asked if index >= 0]
    notes = {
        "note.blank_follows": [i for i, c in asked if c.takes_blank and not c.has_blanks],
        "note.blank_refused": [i for i, c in asked if not c.takes_blank],
        "note.unseen_refused": [
            i for i, c in asked if c.kind is Kind.CATEGORY and not c.takes_unseen
        ],
    }
    for key, indices in notes.items():
        if indices:
            yield voice.say(key, columns=voice.listed(list(map(voice.column, indices)), "or", 6))
