"""Rules and groups as whole sentences, and the notes that complete them."""

from collections.abc import Iterator, Sequence

from explainer.findings.groups import Group
from explainer.findings.rules.shortest import Rule
from explainer.measure.unmet_values import UnmetValues, unmet_blanks, unmet_categories
from explainer.model.schema import Kind
from explainer.model.small_groups import solid_questions
from explainer.model.tree import Tree
from explainer.words.conditions import Phrasing
from explainer.words.numbers import percent
from explainer.words.wording import Wording

MOST_COLUMNS_IN_A_NOTE = 8


def rule_sentence(phrasing: Phrasing, rule: Rule, is_alone: bool = False) -> str:
    wording = phrasing.wording
    verdict = wording.verdict(rule.prediction)
    if rule.conditions:
        return wording.say("rule.if", conditions=phrasing.joined(rule.conditions), verdict=verdict)
    return wording.say("rule.always" if is_alone else "rule.otherwise", verdict=verdict)


def everyday_rules(wording: Wording, rules: Sequence[Rule]) -> list[Rule]:
    """Without what only concerns a blank where none is known: a note covers that."""
    columns, phrasing = wording.schema.columns, Phrasing(wording)
    kept: list[Rule] = []
    for rule in rules:
        conditions = list(map(phrasing.readable_part, rule.conditions))
        if all(map(phrasing.goes_without_saying, conditions)):
            return [*kept, Rule((), rule.prediction)]
        if all(c.edges or (c.blank and columns[c.column].has_blanks) for c in conditions):
            kept.append(rule)
    return kept


def group_sentence(phrasing: Phrasing, group: Group, statistic: str) -> str:
    wording = phrasing.wording
    if not group.is_possible:
        return wording.say("group.impossible")
    if not group.conditions:
        says = wording.say("rule.always", verdict=wording.verdict(group.prediction))
        return f"{says} {record_sentence(wording, group)}".strip()
    key = "group.says_class" if wording.schema.classes else f"group.says_{statistic}"
    where = phrasing.joined(group.conditions)
    says = wording.say(key, conditions=where, verdict=wording.verdict(group.prediction))
    return " ".join(filter(None, [says, record_sentence(wording, group)]))


def record_sentence(wording: Wording, group: Group, reference: float | None = None) -> str:
    """What really happened to a group's past cases, as far as that is known."""
    if group.past is None or group.level is None:
        return (
            ""
            if group.cases is None
            else wording.say("group.size", count=wording.count(group.cases))
        )
    count, level, against = wording.count(group.past.cases), group.past.level(group.subject), ""
    if reference is not None:
        against = wording.say(f"group.against_{wording.task}", level=wording.level(reference))
    if group.subject is None:
        return wording.say(
            "group.average", count=count, amount=wording.amount(level), against=against
        )
    n, outcome = group.past.counts[group.subject], wording.outcome(group.subject)
    return wording.say(
        "group.rate", n=n, count=count, outcome=outcome, rate=percent(level), against=against
    )


def gap_notes(phrasing: Phrasing, tree: Tree, shown: Tree) -> Iterator[str]:
    """Where blanks and unseen categories go, in the columns that `shown` asks about."""
    wording, columns = phrasing.wording, tree.schema.columns
    asked = sorted(shown.asked)
    categories = [index for index in asked if columns[index].kind is Kind.CATEGORY]
    yield from _about(
        phrasing, "note.blank_refused", [i for i in asked if not columns[i].takes_blank]
    )
    # On a page, a note must not quote a cut that sets a few rows apart.
    told = [i for i in asked if not phrasing.on_page or _has_only_solid_cuts(tree, i)]
    yield from _stray_notes(phrasing, "blank", unmet_blanks(tree), told)
    yield from _about(
        phrasing, "note.unseen_refused", [i for i in categories if not columns[i].takes_unseen]
    )
    if phrasing.on_page:  # elsewhere the conditions spell it out
        yield from _stray_notes(phrasing, "unseen", unmet_categories(tree), asked)
    for index in asked:
        if (floor := columns[index].floor) is not None:
            yield wording.say(
                "note.floor", column=wording.column(index), floor=wording.value(index, floor)
            )


def _has_only_solid_cuts(tree: Tree, column: int) -> bool:
    is_category = tree.schema.columns[column].kind is Kind.CATEGORY
    return is_category or len(solid_questions(tree, column)) == int((tree.asks == column).sum())


def _stray_notes(
    phrasing: Phrasing, kind: str, strays: UnmetValues, asked: list[int]
) -> Iterator[str]:
    wording = phrasing.wording
    yield from _about(
        phrasing, f"note.{kind}_follows", [i for i in strays.with_majority if i in asked]
    )
    alike = [
        {"column": wording.column(each.column), "predicate": phrasing.predicate(each)}
        for each in strays.alike
        if each.column in asked
    ]
    if phrasing.on_page and len(alike) > 1:
        listed = "; ".join(wording.say("note.treated_as", **each) for each in alike)
        yield wording.say(f"note.{kind}_list", columns=listed)
    else:
        yield from (wording.say(f"note.{kind}_alike", **each) for each in alike)


def _about(phrasing: Phrasing, key: str, indices: list[int]) -> Iterator[str]:
    wording, most = phrasing.wording, MOST_COLUMNS_IN_A_NOTE if phrasing.on_page else None
    if indices:
        yield wording.say(
            key, columns=wording.listed(list(map(wording.column, indices)), "or", most)
        )
