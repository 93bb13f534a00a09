"""The check of a later period: one verdict, then what it rests on."""

from dataclasses import replace
from typing import Literal

from explainer.errors import as_typed
from explainer.findings.checkup import CheckVerdict, SegmentChange
from explainer.findings.rate_change import ThenAndNow
from explainer.model.baseline import Results
from explainer.words.blocks import (
    Block,
    Callout,
    Cell,
    Heading,
    Paragraph,
    Section,
    SideBySide,
    TableColumn,
    TableRow,
    TextTable,
    notes,
    text_row,
)
from explainer.words.check_changes import ChangesPart, ChangeText
from explainer.words.english import capitalised
from explainer.words.feed_faults import fault_heading
from explainer.words.numbers import percent
from explainer.words.part import NOTHING
from explainer.words.segments import SegmentsPart
from explainer.words.wording import one_line

MOODS: dict[CheckVerdict, Literal["good", "care", "bad"]] = {
    "holds": "good",
    "changed": "care",
    "broken": "bad",
}
MOST_CHANGES, MOST_COLUMNS = 3, 6
FEW_CASES = 100


class CheckPart(ChangesPart):
    @property
    def title(self) -> str:
        own = self.wording.config.title
        return self.say("check.own_title", title=one_line(own)) if own else self.say("check.title")

    def sections(self) -> tuple[Section, ...]:
        parts = {
            "answer": self._opening(),
            "further": self._further(),
            "outcomes": [] if self.checkup.faults else self._outcomes(),
            "columns": self._columns(),
            "segments": self._segments(),
        }
        sections = [Section(name, tuple(blocks)) for name, blocks in parts.items() if blocks]
        closing = (*sections[-1].blocks, *self._method())
        return (*sections[:-1], replace(sections[-1], blocks=closing))

    @property
    def headline(self) -> str:
        return self.say(f"check.{self.checkup.verdict}", why=self._why)

    @property
    def _why(self) -> str:
        checkup = self.checkup
        if checkup.faults:
            return fault_heading(self.wording, checkup.faults[0])
        if checkup.verdict == "holds":
            if checkup.now.cases < FEW_CASES:
                return self.say("check.why_few")
            if not checkup.then.cases:
                return self.say("check.why_unknown")
            return self.say("check.why_same" if checkup.rate else "check.why_same_cases")
        first = self.changes[0]
        if first.column is not None:
            column = self.wording.column(checkup.moved_columns[0])
            return self.say("check.why_moved", column=column)
        if first.kind in ("behaviour", "segment_behaviour"):
            return self.say("check.why_behaviour")
        is_worse = first.kind in ("performance", "no_answer")
        return self.say(f"check.why_{first.kind}" if is_worse else "check.why_mix")

    @property
    def _listed(self) -> list[ChangeText]:
        """The lead gives the change in the model's answers."""
        return [each for each in self.changes if each.kind not in ("flagged", "predicted")]

    def _opening(self) -> list[Block]:
        checkup, mood = self.checkup, MOODS[self.checkup.verdict]
        texts = [each.text for each in self._listed]
        if not texts and checkup.verdict == "holds":
            texts = [self.say("check.nothing" if checkup.then.cases else "check.nothing_known")]
        more = len(texts) - MOST_CHANGES
        found = [Paragraph(text) for text in texts[:MOST_CHANGES] or [self.said_sentence]]
        found += notes(self.say("check.more", n=more) if more > 0 else "")
        caveat = self.say("check.said_flattered") if checkup.said_is_flattered else ""
        advice = [Paragraph(self.say(f"check.{key}")) for key in self._advice()]
        left = Callout(self.say("check.found"), tuple(found), mood)
        right = Callout(self.say("check.do"), tuple(advice))
        return [
            Heading(self.headline, 1, self.title),
            Paragraph(" ".join(filter(None, [self._samples, self.said_sentence, caveat])), "lead"),
            SideBySide(((left,), (right,))),
        ]

    def _further(self) -> list[Block]:
        """The changes that the first box has no room for, and that no table shows."""
        names = self.findings.schema.names
        tabled = {None, *(names[index] for index in self.checkup.ranked_moves[:MOST_COLUMNS])}
        paragraphs = [
            Paragraph(each.text)
            for each in self._listed[MOST_CHANGES:]
            if each.column not in tabled or each.kind == "no_answer"
        ]
        if not paragraphs:
            return []
        return [Heading(self.say("check.further"), 2, self.say("check.found")), *paragraphs]

    @property
    def _samples(self) -> str:
        checkup = self.checkup
        key = "check.samples" if checkup.then.cases else "check.samples_alone"
        now = checkup.now.cases
        return self.say(key, n=now, now=now, then=checkup.then.cases)

    def _advice(self) -> list[str]:
        checkup = self.checkup
        if checkup.faults:
            is_read = any(f.column not in self.findings.never_used for f in checkup.faults)
            return ["do_mend", "do_stop"] if is_read else ["do_mend"]
        in_a_segment = any(each.behaves_otherwise for each in checkup.segments)
        if checkup.behaviour_changed or checkup.does_worse or in_a_segment:
            keys = ["do_refit"]
        elif checkup.verdict == "changed":
            keys = ["do_ask"]
        else:
            keys = ["do_not_start" if self.verdict == "unreliable" else "do_carry_on"]
        if checkup.now.results is None:
            keys.append("do_wait")
        if checkup.now.cases < FEW_CASES:
            keys.append("do_gather")
        return keys

    def _outcomes(self) -> list[Block]:
        checkup = self.checkup
        if checkup.rate is None and checkup.lean is None:
            return []
        heading = self.rate_sentence if checkup.rate else self.say("check.results")
        sentences = [self.cause if checkup.rate else "", self._lean()]
        if (results := checkup.now.results) and results.cases < checkup.now.cases:
            sentences.append(self.say("check.some_outcomes", n=results.cases))
        blocks: list[Block] = [
            Heading(heading.rstrip("."), 2, self.say("check.outcomes")),
            Paragraph(" ".join(filter(None, sentences))),
        ]
        causes, scores = self._causes(), self._results()
        if causes and scores:
            return [*blocks, SideBySide((causes, scores))]
        return [*blocks, *causes, *scores]

    def _lean(self) -> str:
        if (lean := self.checkup.lean) is None:
            return ""
        way = "right" if not self.checkup.leans else "high" if lean.gap > 0 else "low"
        text = self.say(f"check.runs_{way}", **self.levels(lean))
        is_expected = way != "right" and self.caution("weighted")
        return f"{text} {self.say('check.weighted')}" if is_expected else text

    def _causes(self) -> tuple[Block, ...]:
        if (rate := self.checkup.rate) is None or len(self.findings.outline.tree) == 1:
            return ()
        heads = (
            TableColumn(self.say("check.cause"), 2),
            TableColumn(self.say("check.change"), 1, True),
        )
        parts = {"mix": rate.mix, "behaviour": rate.behaviour, "both": rate.after - rate.before}
        rows = (text_row(self.say(f"check.part_{k}"), self.gap(gap)) for k, gap in parts.items())
        return (TextTable(heads, tuple(rows)),)

    def _results(self) -> tuple[Block, ...]:
        checkup = self.checkup
        if checkup.lean is None or checkup.now.results is None:
            return ()
        then, now = checkup.fair_results, self._scores(checkup.now.results)
        is_test = then is not checkup.then.results
        heads, columns = [TableColumn(self.say("check.results"), 3)], [now]
        if then:
            heads.append(
                TableColumn(self.say("groups.new" if is_test else "check.then"), 1.4, True)
            )
            columns.insert(0, self._scores(then))
        heads.append(TableColumn(self.say("check.now"), 1, True))
        rows = (text_row(self.say(f"check.score_{k}"), *(c[k] for c in columns)) for k in now)
        remark = "" if then else self.say("check.no_fair_score")
        return (TextTable(tuple(heads), tuple(rows)), *notes(remark))

    def _scores(self, results: Results) -> dict[str, str]:
        if self.findings.schema.is_regression:
            return {"error": self.wording.difference(results.error)}
        if self.findings.focus is None:
            return {"right": percent(1 - results.error)}
        found, fewest = self.checkup.detection(results), self.findings.fewest_shown
        shares = {
            "caught": (found.caught, found.actual),
            "hits": (found.caught, found.flagged),
            "false": (found.false_alarms, found.cases - found.actual),
        }
        return {k: percent(n / of) if of >= fewest else NOTHING for k, (n, of) in shares.items()}

    def _columns(self) -> list[Block]:
        checkup = self.checkup
        shown = checkup.ranked_moves[:MOST_COLUMNS]
        if not shown:
            return []
        heading = self.say("check.moved_little")
        if checkup.moved_columns:
            columns = self.wording.columns(checkup.moved_columns, most=4)
            heading = self.say("check.moved_most", columns=columns)
        heads = [
            TableColumn(self.say("check.column"), 20),
            TableColumn(self.say("check.values"), 32),
            TableColumn(self.say("check.then"), 9, True),
            TableColumn(self.say("check.now"), 9, True),
        ]
        caption = self.say("check.columns_caption")
        if checkup.influences:
            heads.append(TableColumn(self.say(f"check.effect_head_{self.wording.task}"), 30))
            caption += f" {self.say('check.effect_caption')}"
        table = TextTable(tuple(heads), tuple(map(self._column_row, shown)), caption=caption)
        return [Heading(heading, 2, self.say("check.columns")), table]

    def _column_row(self, column: int) -> TableRow:
        checkup, move = self.checkup, self.checkup.found_moves[column]
        cells = [
            Cell(capitalised(self.wording.column(column))),
            Cell(self.moved_values(column), self.among(column)),
            *map(Cell, self.shares(ThenAndNow(move.before, move.after, 0.0)).values()),
        ]
        if found := checkup.influences.get(column):
            size = found.verdicts if self.findings.schema.classes else found.amount
            tone: Literal["accent", "grey"] = (
                "accent" if column in checkup.moved_columns else "grey"
            )
            cells.append(Cell(self.effect_figure(column), bar=size, tone=tone))
        elif checkup.influences:
            cells.append(Cell(NOTHING))
        return TableRow(tuple(cells))

    def _segments(self) -> list[Block]:
        if not (changes := self.checkup.segments):
            return []
        moved = max((c for c in changes if c.has_moved), key=lambda c: c.share.gap, default=None)
        heading = self.segment_size(moved).rstrip(".") if moved else self.say("check.same_sizes")
        heads = [
            TableColumn(self.say("segments.mark"), 4.5),
            TableColumn(self.say("segments.who"), 50),
            TableColumn(self.say("check.share_then"), 12, True),
            TableColumn(self.say("check.share_now"), 24),
        ]
        has_levels = any(each.level for each in changes) and not self.checkup.faults
        if has_levels:
            heads.append(
                TableColumn(capitalised(self.say("check.levels", measure=self.rate_name)), 21, True)
            )
        rows = tuple(self._segment_row(each, has_levels) for each in changes)
        table = TextTable(tuple(heads), rows, "segments")
        return [Heading(heading, 2, self.say("check.segments")), table]

    def _segment_row(self, change: SegmentChange, has_levels: bool) -> TableRow:
        is_changed = change.has_moved or (has_levels and change.behaves_otherwise)
        tone: Literal["accent", "grey"] = "accent" if is_changed else "grey"
        cells = [
            Cell(mark=change.segment.letter, tone=tone),
            replace(SegmentsPart(self.findings, self.wording).who(change.segment), tone=tone),
            Cell(percent(change.share.before)),
            Cell(
                percent(change.share.after),
                bar=change.share.after,
                tone="accent" if change.has_moved else "grey",
            ),
        ]
        if has_levels:
            text = self.say("check.step", **self.levels(change.level)) if change.level else NOTHING
            cells.append(Cell(text, self.say("check.off") if change.behaves_otherwise else ""))
        return TableRow(tuple(cells))

    def _method(self) -> list[Paragraph]:
        checkup, name = self.checkup, self.checkup.source
        return notes(
            self.say("check.source", name=one_line(as_typed(name))) if name else "",
            self.say("check.method"),
            "" if checkup.baseline.columns else self.say("check.only_counts"),
            self.say("check.said_of_test") if checkup.said_is_of_test else "",
        )
