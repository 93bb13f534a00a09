"""Page one's table: every case, in a few segments."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from explainer.config import SECTIONS
from explainer.findings.groups import SMALL_GROUP
from explainer.findings.priority import Priority
from explainer.findings.segments import Segment, main_branch, shortened
from explainer.model.conditions import Condition
from explainer.words import verbs
from explainer.words.blocks import Cell, TableColumn, TableRow, TextTable
from explainer.words.conditions import BLANK_MARK, UNSEEN_MARK
from explainer.words.english import capitalised, is_plural
from explainer.words.numbers import per_hundred, percent
from explainer.words.part import NOTHING, Part
from explainer.words.who import who
from explainer.words.wording import breadth, one_line

COMMON = 0.25  # of a segment
LONGEST_IN_A_HEAD, LONGEST_REMARK = 22, 80  # letters

Filler = Callable[[Segment], Cell]


def _conditions_on(column: int, segments: list[Segment]) -> list[Condition]:
    return [c for each in segments for c in each.group.conditions if c.column == column]


class SegmentsPart(Part):
    def who(self, segment: Segment, on_page_one: bool = False) -> Cell:
        """Its conditions, and how its cases differ from all of those that meet them."""
        phrasing = (
            replace(self.phrasing_of_rows, marks_blanks=True) if on_page_one else self.phrasing
        )
        if on_page_one and self._excludes_what_others_name(segment):
            phrasing = replace(phrasing, names_are_beside=True)
        chips, tone = phrasing.chips(segment.group.conditions), self.tone(segment)
        if segment.is_rest or (segment.apart_from and not chips):
            is_last = segment.letter == self.findings.segments[-1].letter
            others = [s.letter for s in self.findings.segments if s.letter != segment.letter]
            remark = self.say("segments.not_in", others=self.wording.listed(others, "or"))
            mostly = self._mostly(segment) if on_page_one else ""
            remark = mostly or ("" if is_last else remark)
            return Cell(chips=(self.say("segments.all_others"),), detail=remark, tone=tone)
        remark = ""
        if segment.apart_from:
            remark = self.say("segments.except", others=self.wording.listed(segment.apart_from))
        return Cell(detail=remark, chips=chips or (self.say("group.all"),), tone=tone)

    def _excludes_what_others_name(self, segment: Segment) -> bool:
        """Just the labels that the rows above it list, so that "all others" is exact."""
        phrasing, segments = self.phrasing_of_rows, self.findings.segments
        above = [each for each in segments if each.letter < segment.letter]
        below = [each for each in segments if each.letter > segment.letter]
        if any(each.is_rest or each.apart_from for each in above):
            return False
        for own in filter(phrasing.left_out, segment.group.conditions):
            theirs = _conditions_on(own.column, above)
            named = {code for each in theirs for code in each.codes}
            if any(map(phrasing.left_out, theirs)) or named != phrasing.left_out(own):
                return False
            if any(each != own for each in _conditions_on(own.column, below)):
                return False
        return True

    def _mostly(self, segment: Segment) -> str:
        """Who "all others" mainly are, where that can be said in a few words."""
        main = main_branch(self.findings.outline.tree, self.findings.node_sizes, segment)
        name = who(self.phrasing_of_rows, main)
        is_plain = 0 < breadth(name) <= LONGEST_REMARK and "“" not in name
        return self.say("segments.mostly", who=name) if is_plain else ""

    def table(self) -> TextTable:
        findings = self.findings
        columns: list[tuple[TableColumn, Filler]] = [
            (TableColumn(self.say("segments.mark"), 4.5), self._mark),
            (TableColumn(self.say("segments.who"), 54), self._in_brief),
        ]
        if self._needs_verdicts:
            columns.append((TableColumn(self._verdict_head, 19), self._verdict))
        if findings.sizes is not None or findings.on_new:
            columns.append((TableColumn(self.say("groups.size"), 11, True), self._size))
        if self._has_levels:
            columns += self._level_columns()
        cells = [[fill(segment) for _, fill in columns] for segment in findings.segments]
        heads, rows = tuple(head for head, _ in columns), tuple(TableRow(tuple(c)) for c in cells)
        dashed = self.say("segments.dashed") if self._reference is not None else ""
        return TextTable(heads, rows, "segments", self._title, "", self._reference, dashed)

    @property
    def _title(self) -> str:
        """What the table shows, which also leads to it from a headline about one column."""
        segments = self.findings.segments
        if first := self._first_in_the_title:
            found = first.shown
            return self.say(
                "segments.hold",
                segments=self.names_of(first),
                n=len(first.segments),
                size=percent(found.flagged / found.cases),
                share=percent(found.caught / found.actual),
                those=self._those(found.actual),
            )
        if self.no_segment_held and self.findings.past:
            return self.say("segments.unconfirmed")
        high, low = self.level_of(segments[0]), self.level_of(segments[-1])
        if self.findings.has_many_verdicts or high is None or low is None or high <= low:
            return ""
        ends = {"high": self.wording.level(high), "low": self.wording.level(low)}
        are_many = self.findings.focus is None and is_plural(self.wording.target)
        return self.say("segments.range", measure=self.measure, n=1 + are_many, **ends)

    @property
    def _first_in_the_title(self) -> Priority | None:
        """That most cases hold most of the outcome is no news, and the past would flatter
        segments that lost much of their lead in the test."""
        first = self.priority
        if first is None or (self.spotlit and self.spotlit.is_low):
            return None
        return None if first.is_slight or first.is_most_cases or first.is_weaker_in_test else first

    def _those(self, count: int) -> str:
        if self.wording.config.happened:
            return self.say("segments.those_happened", n=count)
        return self.say("segments.those", n=count, hits=self.hits)

    def as_rules(self) -> TextTable:
        """Narrow, to stand beside the equation."""
        measure = self.with_unit_word(capitalised(self.measure))
        heads = TableColumn(self.say("rules.if"), 68), TableColumn(measure, 32, True)
        cells = ((self.who(s), Cell(self._text(self.level_of(s)))) for s in self.findings.segments)
        rows = map(TableRow, cells)
        return TextTable(heads, tuple(rows), "rules")

    @property
    def _verdict_head(self) -> str:
        if not self._has_levels:
            return self.verdict_head
        if self._are_commonest:
            return self.say("segments.commonest", target=self.wording.target)
        return self.say("segments.guess")

    def _in_brief(self, segment: Segment) -> Cell:
        segments, tone = self.findings.segments, self.tone(segment)
        fewest = 2 if segment is segments[-1] else 1  # the last would except all the others
        if self._is_all_the_rest(segment):
            letters = tuple(each.letter for each in segments if each is not segment)
            group = replace(segment.group, conditions=())
            segment = replace(segment, group=group, apart_from=letters)
        elif len(segment.group.conditions) > fewest and not segment.apart_from:
            earlier = [each for each in segments[: segments.index(segment)] if not each.apart_from]
            tree, sizes = self.findings.outline.tree, self.findings.node_sizes
            segment = shortened(tree, sizes, segment, earlier)
        return replace(self.who(segment, on_page_one=True), tone=tone)

    def _is_all_the_rest(self, segment: Segment) -> bool:
        """One that is all that the others leave needs no conditions, and no exceptions to them.

        In the middle of the table it keeps a single condition, which the headline may rest on.
        """
        findings, count = self.findings, len(segment.group.conditions)
        if any(each.apart_from for each in findings.segments if each is not segment):
            return False
        if segment is not findings.segments[-1]:
            return bool(segment.apart_from) and count != 1
        is_most = findings.node_sizes[list(segment.leaves)].sum() > findings.node_sizes[0] / 2
        return bool(segment.apart_from) or bool(is_most and count > 2)

    def _level_columns(self) -> list[tuple[TableColumn, Filler]]:
        happened = self.wording.config.happened if self.wording.config.lang == "en" else None
        head = self.with_unit_word(capitalised(one_line(happened or self.measure)))
        columns: list[tuple[TableColumn, Filler]] = [(TableColumn(head, 34), self._level)]
        if self.findings.past and self.findings.on_new:
            columns.append((TableColumn(self.say("groups.new"), 17, True), self._tested))
        if first := self.priority:
            those = self._those(first.shown.actual)
            share = self.say("segments.share", those=those)
            if len(those) > LONGEST_IN_A_HEAD and self._first_in_the_title:  # which names them
                share = self.say("segments.share_of_those", n=first.shown.actual)
            elif len(those) > LONGEST_IN_A_HEAD and (verb := verbs.stand_in_for(happened or "")):
                share = self.say(f"segments.share_that_{verb}", n=first.shown.actual)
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

    def _varies(self, segment: Segment) -> bool:
        """Its verdicts differ, and no outcome is common enough to stand for it."""
        if not segment.is_rest:
            return self.findings.has_many_verdicts and self._is_tied(segment)
        return (self.level(segment.group) or 0.0) < COMMON or not self._are_commonest

    def _is_tied(self, segment: Segment) -> bool:
        record = self.findings.counted(segment.group)
        if record is None or record.cases < self.findings.fewest_shown:
            return False
        return self._are_commonest and record.counts.count(max(record.counts)) > 1

    def _verdict(self, segment: Segment) -> Cell:
        verdicts = set(self.findings.outline.tree.predictions[list(segment.leaves)].tolist())
        if self._varies(segment) or (len(verdicts) > 1 and not segment.is_rest):
            remark = "" if self._is_tied(segment) else self.say("segments.by_rules")
            return Cell(self.say("segments.varies"), remark)
        verdict = segment.group.prediction
        return Cell(self.wording.label(verdict), tone=int(verdict))

    @property
    def _are_commonest(self) -> bool:
        """A weighted model's verdict need not be what most of a segment did."""
        pairs = ((self.findings.counted(s.group), s.group) for s in self.findings.segments)
        return all(r and r.counts[int(g.prediction)] == max(r.counts) for r, g in pairs)

    def _size(self, segment: Segment) -> Cell:
        group = segment.group
        record = self.findings.counted(group)
        is_counted = self.findings.past or self.findings.on_new
        cases = (record.cases if record else 0) if is_counted else group.cases
        return Cell(NOTHING if cases is None else self.wording.number(cases))

    def level_of(self, segment: Segment, in_test: bool = False) -> float | None:
        """Among many classes, the share of its cases that had the outcome beside it."""
        group = segment.group
        if self._varies(segment):
            return None
        return self.findings.shown_level(group.new, group.subject) if in_test else self.level(group)

    def _text(self, level: float | None) -> str:
        return NOTHING if level is None else self.bare_level(level)

    def _level(self, segment: Segment) -> Cell:
        level = self.level_of(segment)
        if level is None:
            return Cell(NOTHING)
        tone = int(segment.group.prediction) if segment.is_rest else self.tone(segment)
        return Cell(self._text(level), bar=level, tone=tone)

    def _tested(self, segment: Segment) -> Cell:
        new, text = segment.group.new, self._text(self.level_of(segment, in_test=True))
        if self._varies(segment):
            return Cell(NOTHING)
        if text == NOTHING:
            return Cell(text, self.say("groups.too_few"))
        if self.priority and segment in self.priority.ruled_out:
            return Cell(text, self.say("segments.fell"))
        is_few = new is not None and new.cases < SMALL_GROUP
        return Cell(text, self.say("segments.few", n=new.cases) if new and is_few else "")

    def _share(self, segment: Segment) -> Cell:
        record, focus = self.findings.counted(segment.group), self.findings.focus
        assert self.priority and focus is not None
        if record is None or record.cases < self.findings.fewest_shown:
            return Cell(NOTHING)
        return Cell(percent(record.counts[focus] / self.priority.shown.actual))

    @property
    def _shares_seem_not_to_add(self) -> bool:
        """To the share in the title."""
        if (first := self._first_in_the_title) is None:
            return False
        shares = [self._share(segment).text.removesuffix("%") for segment in first.segments]
        whole = float(per_hundred(first.shown.caught / first.shown.actual))
        return NOTHING not in shares and abs(sum(map(float, shares)) - whole) > 0.5

    def notes(self) -> list[str]:
        findings, notes = self.findings, []
        if test := findings.on_new:
            key = "segments.test_unverified" if self.caution("test_unverified") else "segments.test"
            key = key if findings.past else "segments.test_only"
            notes.append(self.say(key, count=self.wording.count(test.of_tree.cases)))
        if findings.evidence.test and np.isnan(findings.evidence.test.groups.totals).any():
            notes.append(self.say("note.withheld"))
        samples = filter(None, (findings.evidence.data, findings.evidence.test))
        if any(each.kept_back for each in samples):
            notes.append(self.say("note.kept_back"))
        if findings.has_many_verdicts and findings.outline.is_folded:
            notes.append(self.say("segments.short_version"))
        lists_groups = "rules" in (self.wording.config.sections or SECTIONS)  # which then say it
        if findings.has_redrawn_segments and not lists_groups:
            notes.append(self.say("segments.redrawn"))
        if self._shares_seem_not_to_add:
            notes.append(self.say("segments.rounded"))
        chips = "".join(chip for s in findings.segments for chip in self._in_brief(s).chips)
        if UNSEEN_MARK in chips:
            notes.append(self.say("note.unseen"))
        if BLANK_MARK in chips:
            notes.append(self.say("note.or_blank"))
        return notes
