"""The table of groups, each under its segment."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from explainer.findings.groups import SMALL_GROUP, Group
from explainer.findings.segments import Segment
from explainer.words.blocks import Cell, TableColumn, TableRow, TextTable, Tone
from explainer.words.english import capitalised
from explainer.words.numbers import per_hundred, percent
from explainer.words.part import NOTHING, Part
from explainer.words.segments import SegmentsPart

GroupFiller = Callable[[Group, Tone], Cell]


class GroupsPart(Part):
    @cached_property
    def _groups(self) -> list[Group]:
        return [self.findings.branches[leaf] for leaf in self.findings.outline.tree.leaves]

    @property
    def heading(self) -> str:
        groups, segments = len(self._groups), len(self.findings.segments)
        if groups > segments > 1:
            return self.say(
                "groups.heading_within", n=groups, segments=self.wording.spelled(segments)
            )
        return self.say("groups.heading", n=groups)

    def table(self, title: str) -> TextTable:
        heads = (
            TableColumn(self.say("segments.mark"), 4.5),
            TableColumn(self.say("groups.who"), 60),
            TableColumn(self.say("groups.group"), 12),
            *(head for head, _ in self._columns),
        )
        rows = tuple(row for segment in self.findings.segments for row in self._rows(segment))
        is_nested = any(row.is_minor for row in rows)
        letters = self.say("groups.letters" if self.has_failed else "groups.caption_mix")
        caption = f"{letters} {self.say('groups.nested')}" if is_nested else letters
        return TextTable(heads, rows, "groups", title, caption)

    @cached_property
    def _columns(self) -> list[tuple[TableColumn, GroupFiller]]:
        findings, say = self.findings, self.say
        columns: list[tuple[TableColumn, GroupFiller]] = []
        if findings.schema.classes or self._predictions_differ:
            predicts = say(f"groups.predicts_{findings.tree.origin.statistic}")
            head = self.verdict_head if findings.schema.classes else predicts
            if not self._is_by_flags:
                columns.append((TableColumn(head, 16), self._verdict))
        has_levels = self.level(findings.branches[0]) is not None
        if findings.sizes is not None and not (has_levels and findings.schema.classes):
            columns.append((TableColumn(say("groups.size"), 10, True), self._size))
        if has_levels:
            columns.append((TableColumn(capitalised(self.measure), 24), self._level))
        if findings.past and findings.on_new:
            width = 17 if findings.schema.is_regression else 13
            columns.append((TableColumn(say("groups.new"), width, True), self._tested))
        return columns

    @property
    def _is_by_flags(self) -> bool:
        """ "Not churn" beside a churn rate of 44% would read as a contradiction."""
        findings = self.findings
        is_either_or = findings.focus is not None and len(findings.schema.classes) == 2
        return is_either_or and self.level(findings.branches[0]) is not None

    def _name(self, group: Group) -> Cell:
        is_flagged = self._is_by_flags and group.prediction == self.findings.focus
        remarks = [self.say("map.flagged")] if is_flagged else []
        remarks += [self.say("groups.small")] if group.is_small else []
        return Cell(self.badge(group), ", ".join(remarks))

    @property
    def _predictions_differ(self) -> bool:
        """From the real averages, which otherwise serve for both."""
        findings, amount = self.findings, self.wording.amount
        if findings.outline.is_folded or findings.subject:
            return False
        levels = ((self.level(group), group.prediction) for group in self._groups)
        return any(level is None or amount(level) != amount(said) for level, said in levels)

    def _rows(self, segment: Segment) -> Iterator[TableRow]:
        """A segment of several groups has a row of its own, with the conditions that they share."""
        findings, tone = self.findings, self.tone(segment)
        mark, shared = Cell(mark=segment.letter, tone=tone), segment.group.conditions
        if len(segment.leaves) > 1:
            who = SegmentsPart(findings, self.wording).who(segment)
            yield TableRow((mark, who, Cell(), *(Cell() for _ in self._columns)))
        by_level = findings.node_sizes if findings.has_many_verdicts else findings.node_levels
        for leaf in sorted(segment.leaves, key=lambda leaf: -by_level[leaf]):
            group = findings.branches[leaf]
            is_minor = len(segment.leaves) > 1
            own = [c for c in group.conditions if not (is_minor and c in shared)]
            who = Cell(chips=self.phrasing.chips(own), tone=tone)
            name = self._name(group)
            figures = (fill(group, tone) for _, fill in self._columns)
            yield TableRow((Cell() if is_minor else mark, who, name, *figures), is_minor)

    def _verdict(self, group: Group, _: Tone) -> Cell:
        tone = None if self.findings.schema.is_regression else int(group.prediction)
        return Cell(self.wording.verdict(group.prediction), tone=tone)

    def _size(self, group: Group, _: Tone) -> Cell:
        record = self.findings.counted(group)
        return Cell(self.wording.number(record.cases if record else group.cases or 0))

    def _level(self, group: Group, tone: Tone) -> Cell:
        record, detail = self.findings.counted(group), ""
        if (level := self.level(group)) is None:
            return Cell(NOTHING, self.say("groups.too_few"))
        if record and group.subject is not None:
            detail = self.say("groups.of", n=record.counts[group.subject], all=record.cases)
        elif group.quartiles:
            low, high = map(self.wording.brief, group.quartiles)
            detail = self.say("groups.middle_half", low=low, high=high)
        return Cell(self.wording.level(level), detail, bar=level, tone=tone)

    def _tested(self, group: Group, _: Tone) -> Cell:
        level = self.findings.shown_level(group.new, group.subject)
        interval = group.new.interval(group.subject) if group.new else None
        if level is None or interval is None:
            return Cell(NOTHING, self.say("groups.too_few"))
        if group.subject is None:
            # An outcome that is never negative on average has no negative average in its margin.
            levels = self.findings.node_levels
            floor = 0.0 if min(levels) >= 0 and level >= 0 else -np.inf
            is_a_share = self.wording.is_in_percent and max(level, *levels) <= 100
            ends = np.clip(interval, floor, 100 if is_a_share else np.inf).tolist()
            low, high = map(self.wording.brief, ends)
        else:
            low, high = per_hundred(interval[0]), percent(interval[1])
        margin = self.say(f"groups.range_{self.wording.task}", low=low, high=high)
        return Cell(self.wording.level(level), margin)

    def notes(self) -> Iterator[str]:
        findings = self.findings
        if findings.past and findings.on_new:
            yield self.say("groups.caption_new")
        outcome = self.wording.outcome(findings.focus or 0) if findings.schema.classes else ""
        if (
            self.priority
            and self._is_by_flags
            and any(group.prediction == findings.focus for group in self._groups)
        ):
            yield self.say("groups.unflagged", outcome=outcome)
        if any(group.is_small for group in self._groups):
            yield self.say("note.small", n=SMALL_GROUP)
        if findings.has_redrawn_segments and self.wording.on_page:
            yield self.say("segments.redrawn")
        if findings.outline.hides_small_groups:
            yield self.say("note.merged")
        if findings.outline.is_folded and findings.rules_fit_a_page:
            yield self.say("groups.folded", all=len(findings.tree.leaves))
        if tied := [self.badge(group) for group in self._groups if self._is_tied(group)]:
            yield self.say("note.tied", n=len(tied), groups=self.wording.listed(tied))

    def _is_tied(self, group: Group) -> bool:
        tree = self.findings.tree
        if group.holds > 1 or len(tree.schema.classes) < 2 or tree.origin.threshold is not None:
            return False
        second, first = np.sort(tree.shares[tree.leaves[group.first - 1]])[-2:]
        return bool(np.isclose(first, second))
