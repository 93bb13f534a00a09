"""Each change between two periods, as a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from explainer.findings.checkup import Checkup, SegmentChange
from explainer.findings.rate_change import ThenAndNow
from explainer.model.column_changes import FeedFault
from explainer.numerals import significant
from explainer.words.english import capitalised
from explainer.words.feed_faults import fault_text
from explainer.words.numbers import per_hundred_pair, percent, plain
from explainer.words.part import Part


class ChangeText(NamedTuple):
    column: str | None
    kind: str
    text: str


@dataclass(frozen=True)
class ChangesPart(Part):
    checkup: Checkup

    @cached_property
    def changes(self) -> list[ChangeText]:
        """The most serious first: faults, then how the model does, then causes before effects."""
        checkup, names = self.checkup, self.findings.schema.names
        faults = [ChangeText(names[f.column], f.kind, self.fault(f)) for f in checkup.faults]
        moved = [ChangeText(names[i], "moved", self._move(i)) for i in checkup.moved_columns]
        outcomes = [ChangeText(None, *pair) for pair in self._about_outcomes()]
        answers = [ChangeText(None, *pair) for pair in self._about_answers()]
        if faults:  # the rest would only be their symptoms
            return [*faults, *moved]
        if self.behaviour_leads:
            return [*outcomes, *moved, *answers]
        return [*moved, *outcomes, *answers]

    @property
    def behaviour_leads(self) -> bool:
        """Unless a column has moved so far that it would account for the rest."""
        checkup = self.checkup
        has_changed = checkup.behaviour_changed or checkup.does_worse
        return has_changed and not checkup.has_a_strong_move

    def _about_outcomes(self) -> Iterator[tuple[str, str]]:
        checkup = self.checkup
        if checkup.behaviour_changed or checkup.mix_moved_the_rate:
            kind = "behaviour" if checkup.behaviour_changed else "mix"
            yield kind, f"{self.rate_sentence} {self.cause}"
        if checkup.does_worse:
            yield "performance", self._worse()
        for each in checkup.segments:
            if each.behaves_otherwise and each.level:
                values = self.levels(each.level) | {"measure": self.rate_name}
                text = self.say("check.segment_level", letter=each.segment.letter, **values)
                yield "segment_behaviour", text

    def _about_answers(self) -> Iterator[tuple[str, str]]:
        checkup = self.checkup
        if checkup.leaves_many_unanswered:
            share = percent(checkup.now.no_answer / checkup.now.cases)
            yield "no_answer", self.say("check.no_answer", share=share)
        if checkup.answers_changed:
            yield "flagged" if self.findings.schema.classes else "predicted", self.said_sentence
        moved = (each for each in checkup.segments if each.has_moved)
        for each in sorted(moved, key=lambda each: -each.share.gap):
            yield "segment_size", self.segment_size(each)

    def segment_size(self, change: SegmentChange) -> str:
        key = "check.grew" if change.share.gap > 0 else "check.shrank"
        return self.say(key, letter=change.segment.letter, **self.shares(change.share))

    def shares(self, step: ThenAndNow) -> dict[str, str]:
        before, after = per_hundred_pair(step.before, step.after)
        return {"before": f"{before}%", "after": f"{after}%"}

    def levels(self, step: ThenAndNow) -> dict[str, str]:
        if self.findings.schema.classes:
            return self.shares(step)
        return {
            "before": self.wording.amount(step.before),
            "after": self.wording.amount(step.after),
        }

    @property
    def rate_name(self) -> str:
        if (subject := self.checkup.subject) is None:
            return self.say("noun.average", target=self.wording.target)
        return self.wording.rate_name(subject, is_focus=subject == self.findings.focus)

    @property
    def outcome(self) -> str:
        subject = self.checkup.subject
        return self.wording.target if subject is None else self.wording.outcome(subject)

    @property
    def said_sentence(self) -> str:
        checkup, key = self.checkup, f"check.said_{self.wording.task}"
        if checkup.said:
            return self.say(key, outcome=self.outcome, **self.levels(checkup.said))
        if (said := checkup.now.said) is None or said.cases < self.findings.fewest_shown:
            return ""
        after = self.wording.level(said.level(checkup.subject))
        return self.say(f"{key}_alone", outcome=self.outcome, after=after)

    @property
    def rate_sentence(self) -> str:
        rate = self.checkup.rate
        assert rate
        levels = self.levels(ThenAndNow(rate.before, rate.after, 0.0))
        return self.say("check.rate", measure=self.rate_name, **levels)

    @property
    def cause(self) -> str:
        mix, behaviour = self.checkup.mix_moved_the_rate, self.checkup.behaviour_changed
        rate = self.checkup.rate
        if rate is None or not (mix or behaviour):
            return self.say("check.by_neither")
        gaps = {"mix": self.gap(rate.mix), "behaviour": self.gap(rate.behaviour)}
        cause = "both" if mix and behaviour else "mix" if mix else "behaviour"
        return self.say(f"check.by_{cause}", **gaps)

    def gap(self, gap: float) -> str:
        """With its sign, in points or in the outcome's units."""
        sign = "−" if gap < 0 else "+"
        if self.findings.schema.is_regression:
            return sign + self.wording.difference(abs(gap))
        points = round(100 * abs(gap), 1 if abs(gap) >= 0.001 else 2)
        return self.say("check.points", points=f"{sign if points else ''}{plain(points)}")

    def _worse(self) -> str:
        checkup = self.checkup
        then, now = checkup.fair_results, checkup.now.results
        assert then and now
        if self.findings.focus is None:
            levels = self.levels(ThenAndNow(then.error, now.error, 0.0))
            return self.say(f"check.worse_{self.wording.task}", **levels)
        old, new = checkup.detection(then), checkup.detection(now)
        caught = (percent(each.caught / each.actual) for each in (old, new))
        false = (percent(each.false_alarms / (each.cases - each.actual)) for each in (old, new))
        names = ("before", "after", "false_before", "false_after")
        values = dict(zip(names, (*caught, *false), strict=True))
        return self.say("check.worse_flags", hits=self.hits, **values)

    def fault(self, fault: FeedFault) -> str:
        return f"{fault_text(self.wording, fault)} {self.effect(fault.column)}".strip()

    def effect(self, column: int) -> str:
        if column in self.findings.never_used:
            return self.say("check.unused")
        found = self.checkup.influences.get(column)
        if found is None or not (found.verdicts and self.effect_figure(column)):
            return ""
        return self.say(f"check.effect_{self.wording.task}", effect=self.effect_figure(column))

    def effect_figure(self, column: int) -> str:
        found = self.checkup.influences[column]
        if self.findings.schema.classes:
            return percent(round(found.verdicts, 3))
        return self.wording.amount(significant(found.amount, 2))

    def moved_values(self, column: int) -> str:
        values, own = self.checkup.found_moves[column].values, self.findings.schema.columns[column]
        if not values.edges:
            return self.say("answer.blank")
        if own.categories and len(values.codes) == 1:
            return self.wording.value(column, values.codes[0])
        return self.phrasing.with_units(values)

    def among(self, column: int) -> str:
        chips = self.phrasing.chips(self.checkup.found_moves[column].among)
        return self.say("check.among", conditions="; ".join(chips)) if chips else ""

    def _move(self, column: int) -> str:
        move = self.checkup.found_moves[column]
        text = self.say(
            "check.moved",
            column=self.wording.column(column),
            values=self.say("noun.quoted", text=self.moved_values(column)),
            **self.shares(ThenAndNow(move.before, move.after, 0.0)),
        )
        return " ".join(filter(None, [capitalised(text), self.among(column), self.effect(column)]))
