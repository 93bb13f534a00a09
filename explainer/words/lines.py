"""Where to draw the line, by the sender's costs."""

from functools import cached_property

from explainer.findings.costs import CASES_COSTED, bill
from explainer.findings.lines import LineChoice, Policy, break_even, line_choice
from explainer.findings.performance import Detection
from explainer.numerals import significant
from explainer.words.blocks import (
    Block,
    Cell,
    Heading,
    Paragraph,
    TableColumn,
    TableRow,
    TextTable,
    notes,
)
from explainer.words.numbers import exact_percent, percent
from explainer.words.part import Part


class LinesPart(Part):
    @cached_property
    def choice(self) -> LineChoice | None:
        return line_choice(self.findings, self.wording.config.costs)

    @property
    def in_force(self) -> str:
        """The line that the verdicts follow, where it is not simply the likeliest outcome."""
        stated = self.findings.subject or self.findings.tree.origin
        if stated.threshold is None:
            return ""
        outcome = self.wording.outcome(stated.threshold_class)
        return self.say("line.in_force", outcome=outcome, line=exact_percent(stated.threshold))

    @property
    def repeats_page_one(self) -> bool:
        """The best line does no better in the test than acting on the first segments."""
        choice, first = self.choice, self.priority
        if not (choice and choice.best.test and first and first.is_by_cost and first.tested):
            return False
        return self._cost(first.tested) <= self._cost(choice.best.test) + choice.margin

    def blocks(self) -> list[Block]:
        if (choice := self.choice) is None:
            return []
        outcome = self.wording.outcome(self.findings.focus or 0)
        values = {
            "best": exact_percent(choice.best.line),
            "in_use": exact_percent(choice.in_use.line),
            "amount": self._rounded(abs(choice.saving)),
            "margin": self._rounded(choice.margin),
            "n": CASES_COSTED,
        }
        costs, key = self.wording.config.costs, self._finding(choice)
        even = break_even(costs) if costs else None
        about = self.say("line.about", outcome=outcome)
        return [
            Heading(self.say(f"line.{key}", **values), 2, self.say("line.eyebrow")),
            Paragraph(f"{about} {self.say(f'line.{key}_text', **values)}"),
            self._table(choice),
            *notes(
                self.say("line.even", chance=percent(even)) if even else "",
                self.say("line.unmoved", in_use=values["in_use"]),
                self.say("line.close_fit") if self.caution("overfit") else "",
            ),
        ]

    def _finding(self, choice: LineChoice) -> str:
        if choice.best is choice.in_use:
            return "keep"
        if choice.best.test is None:
            return "untested"
        if choice.saving > choice.margin:
            return "saves"
        return "unproven" if choice.saving > 0 else "fails"

    def _rounded(self, amount: float) -> str:
        return self.wording.money(significant(amount, 3))

    def _table(self, choice: LineChoice) -> TextTable:
        is_tested = choice.best.test is not None
        best = self.findings.on_new if is_tested else self.findings.on_past
        assert best
        heads = [
            TableColumn(self.say("line.line"), 16),
            TableColumn(self.say("line.flagged"), 11, True),
            TableColumn(self.say("line.caught"), 11, True),
            TableColumn(self.say("line.past_cost"), 17 if is_tested else 38, is_tested),
        ]
        if is_tested:
            heads.append(TableColumn(self.say("line.test_cost"), 38))
        caption = self.say(
            "line.caption", n=CASES_COSTED, population=self.population(best), hits=self.hits
        )
        rows = tuple(self._row(each, choice) for each in choice.shown)
        return TextTable(tuple(heads), rows, caption=caption)

    def _row(self, policy: Policy, choice: LineChoice) -> TableRow:
        found, marks = policy.judged, []
        if policy is choice.in_use:
            marks.append(self.say("line.mark_in_use"))
        if policy is choice.best:
            marks.append(self.say("line.mark_best"))
        cells = [
            Cell(exact_percent(policy.line), ", ".join(marks)),
            Cell(percent(found.flagged / found.cases)),
            Cell(percent(found.caught / max(found.actual, 1))),
        ]
        if policy.test:
            cells.append(Cell(self.wording.money(self._cost(policy.past))))
        cost = self._cost(found)
        text = self.wording.money(cost)
        if policy is choice.best:
            return TableRow((*cells, Cell(text, bar=cost, tone="accent")))
        return TableRow((*cells, Cell(text, bar=cost, tone="dark" if marks else "grey")))

    def _cost(self, found: Detection) -> float:
        assert self.wording.config.costs
        return bill(found, self.wording.config.costs)
