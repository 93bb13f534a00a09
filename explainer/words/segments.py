"""Page one's table: every case, in a few segments."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from explainer.errors import as_typed
from explainer.findings.groups import SMALL_GROUP
from explainer.findings.segments import Segment
from explainer.words.blocks import Cell, TableColumn, TableRow, TextTable
from explainer.words.conditions import BLANK_MARK, UNSEEN_MARK
from explainer.words.english import capitalised
from explainer.words.numbers import percent
from explainer.words.part import NOTHING, Part
from explainer.words.wording import one_line

Filler = Callable[[Segment], Cell]


class SegmentsPart(Part):
    def who(self, segment: Segment, marks_blanks: bool = False) -> Cell:
        """Its conditions, and how its cases differ from all of those that meet them."""
        phrasing = replace(self.phrasing, marks_blanks=marks_blanks)
        chips, tone = phrasing.chips(segment.group.conditions), self.tone(segment)
        if segment.is_rest or (segment.apart_from and not chips):
            is_last = segment is self.findings.segments[-1]
            key = "segments.all_others" if is_last else "segments.in_no_other"
            return Cell(chips=(self.say(key),), tone=tone)
        remark = ""
        if segment.apart_from:
            remark = self.say("segments.except", others=self.wording.listed(segment.apart_from))
        return Cell(detail=remark, chips=chips or (self.say("group.all"),), tone=tone)

    def table(self) -> TextTable:
        findings = self.findings
        columns: list[tuple[TableColumn, Filler]] = [
            (TableColumn(self.say("segments.mark"), 4.5), self._mark),
            (TableColumn(self.say("segments.who"), 54), partial(self.who, marks_blanks=True)),
        ]
        if self._needs_verdicts:
            head = self.say("segments.guess") if self._has_levels else self.verdict_head
            columns.append((TableColumn(head, 19), self._verdict))
        if findings.sizes is not None or findings.on_new:
            columns.append((TableColumn(self.say("groups.size"), 11, True), self._size))
        if self._has_levels:
            columns += self._level_columns()
        fillers = [cell for _, cell in columns]
        rows = [TableRow(tuple(cell(each) for cell in fillers)) for each in findings.segments]
        rows += [self._total(label, parts, fillers[2:]) for label, parts in self._totals()]
        heads = tuple(head for head, _ in columns)
        name = self.say("segments.dashed") if rows[-1].is_total else ""
        return TextTable(heads, tuple(rows), "segments", "", "", self._reference, name)

    def _totals(self) -> Iterator[tuple[str, tuple[Segment, ...]]]:
        """So that the headline's figures, and the dashed line's, can be found in the table."""
        findings = self.findings
        if self._reference is None or findings.counted(findings.branches[0]) is None:
            return
        first = self.spotlit.segments if self.spotlit else ()
        rest = tuple(each for each in findings.segments if each not in first) if first else ()
        for parts in (first, rest):
            if len(parts) > 1:
                letters = self.lettered([segment.letter for segment in parts])
                yield self.say("segments.together", letters=letters), parts
        yield self.say("group.all"), findings.segments

    def _total(self, label: str, parts: tuple[Segment, ...], fillers: list[Filler]) -> TableRow:
        findings = self.findings
        leaves = tuple(sorted(leaf for part in parts for leaf in part.leaves))
        group = findings.together(leaves)
        # A figure that too few rows rest on could be worked out from a total that holds it.
        if any(p.group.new and self.level_of(p, in_test=True) is None for p in parts):
            group = replace(group, new=None)
        whole = Segment("", leaves, group)
        tone = self.tone(parts[0]) if len(parts) < len(findings.segments) else "dark"
        cells = (cell(whole) for cell in fillers)
        figures = (Cell(c.text, bar=c.bar, tone=None if c.bar is None else tone) for c in cells)
        return TableRow((Cell(), Cell(label), *figures), is_total=True)

    def _level_columns(self) -> list[tuple[TableColumn, Filler]]:
        head = capitalised(self.measure)
        columns: list[tuple[TableColumn, Filler]] = [(TableColumn(head, 28), self._level)]
        if self.findings.schema.is_regression:
            is_real = self.findings.counted(self.findings.branches[0]) is not None
            gap = self.say("segments.gap" if is_real else "segments.gap_predicted")
            columns.append((TableColumn(gap, 14, True), self._gap))
        if self.findings.past and (test := self.findings.on_new):
            tested = self.say("segments.tested", n=test.of_tree.cases)
            columns.append((TableColumn(tested, 17, True), self._tested))
        if first := self.priority:
            form = "_happened" if self.wording.config.happened else ""
            share = self.say(f"segments.share{form}", n=first.shown.actual, hits=self.hits)
            columns.append((TableColumn(share, 19, True), self._share))
        return columns

    @property
    def _has_levels(self) -> bool:
        return self.level(self.findings.branches[0]) is not None

    @property
    def _needs_verdicts(self) -> bool:
        findings = self.findings
        return findings.has_many_verdicts or (findings.focus is not None and not self._has_levels)

    @property
    def _reference(self) -> float | None:
        if self.findings.has_many_verdicts:
            return None
        return self.level(self.findings.branches[0])

    def _mark(self, segment: Segment) -> Cell:
        return Cell(mark=segment.letter, tone=self.tone(segment))

    def _verdict(self, segment: Segment) -> Cell:
        verdicts = set(self.findings.outline.tree.predictions[list(segment.leaves)].tolist())
        if len(verdicts) > 1:
            return Cell(self.say("segments.varies"), self.say("segments.by_rules"))
        return Cell(self.wording.label(segment.group.prediction), tone=int(verdicts.pop()))

    def _size(self, segment: Segment) -> Cell:
        group = segment.group
        record = self.findings.counted(group)
        is_counted = self.findings.past or self.findings.on_new
        cases = (record.cases if record else 0) if is_counted else group.cases
        return Cell(NOTHING if cases is None else self.wording.number(cases))

    def level_of(self, segment: Segment, in_test: bool = False) -> float | None:
        """Among many classes, the share of its cases whose verdict was right."""
        findings, group = self.findings, segment.group
        if not segment.is_rest:
            return findings.shown_level(group.new, group.subject) if in_test else self.level(group)
        parts = (findings.branches[leaf] for leaf in segment.leaves)
        records = [(p.new if in_test else findings.counted(p), int(p.prediction)) for p in parts]
        cases = sum(record.cases for record, _ in records if record)
        right = sum(record.counts[verdict] for record, verdict in records if record)
        return right / cases if cases >= findings.fewest_shown else None

    def _text(self, level: float | None) -> str:
        return NOTHING if level is None else self.wording.level(level)

    def _level(self, segment: Segment) -> Cell:
        level = self.level_of(segment)
        return Cell(
            self._text(level), bar=level, tone=None if level is None else self.tone(segment)
        )

    def _gap(self, segment: Segment) -> Cell:
        level, usual = self.level_of(segment), self._reference
        if level is None or usual is None:
            return Cell(NOTHING)
        # Of the figures as they are printed, so that a reader's subtraction agrees.
        gap = self.wording.rounded(level) - self.wording.rounded(usual)
        if not gap:
            return Cell()
        is_symbol = not re.search(r"\w\w\w$", self.wording.amount(2))  # a word would wrap
        return Cell(f"{'−' if gap < 0 else '+'}{self.wording.amount(abs(gap), is_symbol)}")

    def _tested(self, segment: Segment) -> Cell:
        new, text = segment.group.new, self._text(self.level_of(segment, in_test=True))
        if text == NOTHING:
            return Cell(text, self.say("groups.too_few"))
        is_few = new is not None and new.cases < SMALL_GROUP
        return Cell(text, self.say("segments.few", n=new.cases) if new and is_few else "")

    def _share(self, segment: Segment) -> Cell:
        record, focus = self.findings.counted(segment.group), self.findings.focus
        assert self.priority and focus is not None
        if record is None or record.cases < self.findings.fewest_shown:
            return Cell(NOTHING)
        return Cell(percent(record.counts[focus] / self.priority.shown.actual))

    def notes(self) -> list[str]:
        findings, notes = self.findings, []
        if findings.evidence.data and (name := findings.evidence.data.source):
            notes.append(self.say("segments.source", name=one_line(as_typed(name))))
        if test := findings.on_new:
            key = "segments.test_unverified" if self.caution("test_unverified") else "segments.test"
            key = key if findings.past else "segments.test_only"
            notes.append(self.say(key, count=self.wording.count(test.of_tree.cases)))
        if findings.evidence.test and np.isnan(findings.evidence.test.groups.totals).any():
            notes.append(self.say("note.withheld"))
        if findings.has_many_verdicts and findings.outline.is_folded:
            notes.append(self.say("segments.short_version"))
        if findings.outline.hides_small_groups:
            notes.append(self.say("note.merged"))
        chips = "".join(chip for s in findings.segments for chip in self.who(s, True).chips)
        if UNSEEN_MARK in chips:
            notes.append(self.say("note.unseen"))
        if BLANK_MARK in chips:
            notes.append(self.say("note.or_blank"))
        return notes
