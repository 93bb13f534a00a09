"""The rules, and under them the groups."""

from dataclasses import replace
from functools import cached_property

from explainer.findings.rules.shortest import Rule
from explainer.model.conditions import Condition
from explainer.words.blocks import (
    Block,
    Cell,
    Heading,
    Paragraph,
    TableColumn,
    TableRow,
    TextTable,
    Tone,
)
from explainer.words.blocks import notes as as_notes
from explainer.words.groups import GroupsPart
from explainer.words.numbers import per_hundred
from explainer.words.part import Part
from explainer.words.sentences import everyday_rules


class RulesPart(Part):
    def blocks(self) -> list[Block]:
        groups, eyebrow = GroupsPart(self.findings, self.wording), self.say("page.rules")
        blocks: list[Block]
        if self.findings.schema.is_regression:  # its rules are its groups
            blocks = [Heading(groups.heading, 2, eyebrow)]
            blocks += [Paragraph(self._folding)] if self._folding else []
            blocks.append(groups.table(title=""))
        else:
            blocks = [Heading(self._heading, 2, eyebrow), Paragraph(self._introduction)]
            blocks += [self.table(self.rules)] if len(self.rules) > 1 else []
            blocks.append(groups.table(groups.heading))
        return [*blocks, *as_notes(*groups.notes(), *self._list_notes())]

    @cached_property
    def rules(self) -> list[Rule]:
        return everyday_rules(self.wording, self.findings.page_rules)

    def table(self, rules: list[Rule], verdict_width: float = 20) -> TextTable:
        head = self.say("groups.verdict") if self.findings.rules_fit_a_page else self.verdict_head
        columns = (
            TableColumn(self.say("rules.if"), 100 - verdict_width),
            TableColumn(head, verdict_width),
        )
        return TextTable(columns, tuple(map(self._row, rules)), "rules")

    def _row(self, rule: Rule) -> TableRow:
        chips = self.phrasing.chips(rule.conditions)
        last = self.say("rules.always" if len(self.rules) == 1 else "rules.otherwise")
        tone: Tone = "accent" if self.findings.schema.is_regression else int(rule.prediction)
        earlier = self.rules[: self.rules.index(rule)]
        is_overruled = any(_overrules(each, rule) for each in earlier)
        remark = self.say("rules.unless_above") if is_overruled else ""
        when = Cell(detail=remark, chips=chips, tone="grey") if chips else Cell(last)
        return TableRow((when, Cell(self.wording.verdict(rule.prediction), tone=tone)))

    @property
    def _heading(self) -> str:
        if len(self.rules) == 1 and self.findings.rules_fit_a_page:
            if self.findings.focus not in (None, self.rules[0].prediction):
                return self.say("rules.heading_none")
            return self.say(
                "rules.heading_constant", outcome=self.wording.outcome(self.rules[0].prediction)
            )
        key = "rules.heading" if self.findings.rules_fit_a_page else "rules.heading_short"
        return self.say(key, n=len(self.rules) - 1 or 1)

    @property
    def _introduction(self) -> str:
        if not self.findings.rules_fit_a_page:
            return f"{self._folding} {self.say('rules.read')}"
        if len(self.rules) == 1:
            return self.say("rules.constant_failed" if self.is_bad_news else "rules.constant")
        whole = "rules.exact_stand_in" if self.findings.tree.origin.stands_in_for else "rules.exact"
        return f"{self.say('rules.read')} {self.say(whole)}"

    @property
    def _folding(self) -> str:
        """How the short version stands to the full model; empty where nothing is folded."""
        findings = self.findings
        if not findings.outline.is_folded:
            return ""
        show = self.wording.difference if findings.schema.is_regression else per_hundred
        return self.say(
            f"rules.folded_{self.wording.task}",
            all=len(findings.tree.leaves),
            n=len(findings.outline.tree.leaves),
            agreement=show(findings.folded_agreement),
        )

    def _list_notes(self) -> list[str]:
        whole, notes = replace(self.phrasing, longest_list=10**9), self.mark_note
        if any(self.phrasing.chip(c) != whole.chip(c) for c in self._conditions_shown):
            notes.append(self.say("note.cut_lists"))
        return notes

    @property
    def _conditions_shown(self) -> set[Condition]:
        shown = [group.conditions for group in self.findings.branches]
        shown += [rule.conditions for rule in self.findings.page_rules]
        return {condition for conditions in shown for condition in conditions}

    @property
    def mark_note(self) -> list[str]:
        is_marked = any(map(self.phrasing.is_marked, self._conditions_shown))
        return [self.say("note.unseen")] if is_marked else []


def _overrules(earlier: Rule, later: Rule) -> bool:
    """Some case fits both, and so gets another verdict than the later one gives."""
    pairs = ((a, b) for a in earlier.conditions for b in later.conditions if a.column == b.column)
    can_meet = all((a & b).edges or (a & b).blank for a, b in pairs)
    return can_meet and earlier.prediction != later.prediction
