"""Part 2, the rules and the groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from explainer.findings.groups import SMALL_GROUP, Group
from explainer.findings.rules import Rule
from explainer.words.numbers import per_hundred, percent, times
from explainer.words.part import Bar, Part, Table
from explainer.words.rules import everyday_rules, gap_notes, rule_sentence

NEAR_AVERAGE = 0.1
SHORTEST_LINE = 36
# Past these, the conditions of a row run on instead of taking a line each.
MOST_RULE_LINES, MOST_GROUP_LINES = 12, 26


@dataclass(frozen=True)
class RuleLine:
    keyword: str
    conditions: list[str]
    verdict: str
    prediction: float


@dataclass(frozen=True)
class GroupRow:
    badge: str
    conditions: list[str]
    verdict: str
    prediction: float
    cases: str
    small: str
    bar: Bar | None
    reference: float | None
    new: str
    new_range: str


class RulesPart(Part):
    @cached_property
    def lines(self) -> list[RuleLine]:
        rules = everyday_rules(self.voice, self.findings.page_rules)
        is_long = sum(len(rule.conditions) for rule in rules) > MOST_RULE_LINES
        return [self._line(rule, len(rules) == 1, is_long) for rule in rules]

    @property
    def sentences(self) -> list[str]:
        rules = everyday_rules(self.voice, self.findings.page_rules)
        return [rule_sentence(self.phrasing, rule, len(rules) == 1) for rule in rules]

    def first_lines(self, letters: int) -> list[RuleLine]:
        """As many as fit, where a short condition still takes a line."""
        used = accumulate(
            sum(max(len(c), SHORTEST_LINE) for c in line.conditions) for line in self.lines
        )
        pairs = zip(self.lines, used, strict=True)
        return [line for line, count in pairs if count <= letters] or self.lines[:1]

    def _line(self, rule: Rule, is_alone: bool, runs_on: bool) -> RuleLine:
        clauses = self.phrasing.clauses(rule.conditions)
        if clauses and runs_on:
            clauses = [self.phrasing.joined(rule.conditions)]
        keyword = "if" if clauses else "always" if is_alone else "otherwise"
        steps = ["first_step", *["step"] * (len(clauses) - 2), "last_step"]
        steps = steps if len(clauses) > 1 else ["only_step"]
        joined = [self.say(f"rules.{s}", clause=c) for s, c in zip(steps, clauses, strict=False)]
        verdict = self.voice.verdict(rule.prediction)
        return RuleLine(self.say(f"rules.{keyword}"), joined, verdict, rule.prediction)

    @property
    def heading(self) -> str:
        if len(self.lines) == 1 and self.findings.rules_fit_a_page:
            return self.say("rules.heading_constant")
        key = "rules.heading" if self.findings.rules_fit_a_page else "rules.heading_short"
        return self.say(key, n=len(self.lines) - 1 or 1)

    @property
    def introduction(self) -> str:
        if not self.findings.rules_fit_a_page:
            return f"{self.folding} {self.say('rules.read')}"
        if len(self.lines) == 1:
            return self.say("rules.constant")
        whole = "rules.exact_stand_in" if self.findings.tree.origin.stands_in_for else "rules.exact"
        return f"{self.say('rules.read')} {self.say(whole)}"

    @property
    def folding(self) -> str:
        """How the short version stands to the full model; empty where nothing is folded."""
        findings = self.findings
        if not findings.outline.is_folded:
            return ""
        gap = findings.folded_agreement
        return self.say(
            f"rules.folded_{self.voice.task}",
            all=len(findings.tree.leaves),
            n=len(findings.ranked),
            agreement=self.voice.amount(gap) if findings.schema.is_regression else per_hundred(gap),
        )

    @property
    def notes(self) -> list[str]:
        notes = list(gap_notes(self.phrasing, self.findings.tree, self.findings.outline.tree))
        if any(group.is_small for group in self.findings.ranked):
            notes.insert(0, self.say("note.small", n=SMALL_GROUP))
        return notes + self.mark_note

    @property
    def mark_note(self) -> list[str]:
        shown = [group.conditions for group in self.findings.branches]
        shown += [rule.conditions for rule in self.findings.page_rules]
        is_marked = any(self.phrasing.is_marked(c) for conditions in shown for c in conditions)
        return [self.say("note.unseen")] if is_marked else []


class GroupsPart(Part):
    @property
    def heading(self) -> str:
        findings, voice = self.findings, self.voice
        if findings.schema.is_regression and len(findings.ranked) > 1:
            high, low = (voice.amount(findings.ranked[end].prediction) for end in (0, -1))
            return self.say("groups.heading_number", target=voice.target, low=low, high=high)
        above = [g for g in findings.ranked if (g.level or 0) > (self.reference(g) or 1)]
        if findings.focus is None or not above:
            return self.say("groups.heading", n=len(findings.ranked))
        outcome = voice.outcome(findings.focus)
        return self.say("groups.heading_class", n=len(above), outcome=outcome)

    @property
    def caption(self) -> str:
        keys = ["groups.caption"]
        keys += ["groups.caption_line"] if self.findings.past else []
        keys += ["groups.caption_new"] if self.findings.on_new else []
        return " ".join(map(self.say, keys))

    @property
    def verdict_head(self) -> str:
        if self.findings.schema.is_regression:
            return self.say(f"groups.predicts_{self.findings.tree.origin.statistic}")
        return self.say("groups.verdict")

    @cached_property
    def predicts_its_averages(self) -> bool:
        """Then one column serves for both."""
        if not (self.findings.schema.is_regression and self.findings.past):
            return False
        amount, ranked = self.voice.amount, self.findings.ranked
        return all(g.past and amount(g.past.mean) == amount(g.prediction) for g in ranked)

    @property
    def level_head(self) -> str:
        focus = self.findings.focus
        if self.findings.schema.is_regression:
            return self.say("groups.both" if self.predicts_its_averages else "groups.average")
        if focus is None:
            return self.say("groups.right")
        return self.say("groups.share", outcome=self.voice.outcome(focus))

    @cached_property
    def rows(self) -> list[GroupRow]:
        return [self._row(group) for group in self.findings.ranked]

    @property
    def levels(self) -> list[float | None]:
        """Everything that the bars' scale must reach."""
        return [x for row in self.rows for x in (row.bar.value if row.bar else None, row.reference)]

    @property
    def table(self) -> Table:
        """The same rows as plain cells."""
        findings, say, rows = self.findings, self.say, self.rows
        columns = {
            say("appendix.group"): [row.badge for row in rows],
            say("groups.who"): [self.phrasing.label(g.conditions) for g in findings.ranked],
            self.verdict_head: [row.verdict for row in rows],
        }
        if findings.sizes is not None:
            columns[say("groups.size")] = [_with_aside(row.cases, row.small) for row in rows]
        if findings.past:
            bars = (row.bar for row in rows)
            columns[self.level_head] = [_with_aside(b.text, b.detail) if b else "–" for b in bars]
        if findings.on_new:
            columns[say("groups.new")] = [_with_aside(row.new, row.new_range) for row in rows]
        return Table(list(columns), [list(cells) for cells in zip(*columns.values(), strict=True)])

    def _row(self, group: Group) -> GroupRow:
        new, new_range = self._on_new(group)
        return GroupRow(
            badge=self.badge(group),
            conditions=self._conditions(group),
            verdict=self.voice.verdict(group.prediction),
            prediction=group.prediction,
            cases="" if group.cases is None else self.voice.number(group.cases),
            small=self.say("groups.small") if group.is_small else "",
            bar=self._bar(group),
            reference=self.reference(group),
            new=new,
            new_range=new_range,
        )

    def _conditions(self, group: Group) -> list[str]:
        is_long = sum(len(each.conditions) for each in self.findings.ranked) > MOST_GROUP_LINES
        lines = [] if is_long else self.phrasing.lines(group.conditions)
        return lines or [self.phrasing.label(group.conditions)]

    def _bar(self, group: Group) -> Bar | None:
        if (level := group.prediction if self.predicts_its_averages else group.level) is None:
            return None
        text, detail = self.voice.level(level), self._context(group)
        return Bar("", level, text, group.subject, detail=detail, is_outcome=True)

    def _context(self, group: Group) -> str:
        """A rate against the average, or the spread around an average."""
        if group.quartiles:
            low, high = map(self.voice.brief, group.quartiles)
            return self.say("groups.middle_half", low=low, high=high)
        reference = self.reference(group)
        if group.subject is None or not group.level or not reference:
            return ""
        ratio = group.level / reference
        if abs(ratio - 1) < NEAR_AVERAGE:
            return self.say("groups.near_average")
        return self.say("groups.times", times=times(ratio))

    def _on_new(self, group: Group) -> tuple[str, str]:
        if group.new is None:
            return "–", self.say("groups.none")
        if (interval := group.new.interval(group.subject)) is None:
            return "–", self.say("groups.too_few")
        level = self.voice.level(group.new.level(group.subject))
        if group.subject is None:
            low, high = map(self.voice.brief, interval)
        else:
            low, high = per_hundred(interval[0]), percent(interval[1])
        return level, self.say(f"groups.range_{self.voice.task}", low=low, high=high)


def _with_aside(text: str, aside: str) -> str:
    return f"{text} ({aside})" if aside else text
