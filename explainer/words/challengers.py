"""The model beside its challengers, and the figures that a validator asks for."""

from functools import cached_property

from explainer.findings.standings import Standing, margins, standings
from explainer.model.decision_records import Comparison, Contender
from explainer.words.blocks import (
    Block,
    Cell,
    Heading,
    Paragraph,
    TableColumn,
    TableRow,
    TextTable,
    notes,
    text_row,
)
from explainer.words.numbers import per_hundred, percent
from explainer.words.part import NOTHING, Part
from explainer.words.wording import one_line


class ChallengersPart(Part):
    @property
    def _comparison(self) -> Comparison:
        assert self.findings.evidence.comparison
        return self.findings.evidence.comparison

    @property
    def _is_shown(self) -> bool:
        found = self.findings.evidence.comparison
        return found is not None and found.cases >= self.findings.fewest_shown

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self._comparison, self.findings.schema.is_regression)

    @property
    def _kind(self) -> str:
        return "flags" if self._comparison.flagged else self.wording.task

    @property
    def _population(self) -> str:
        return self.say("noun.new" if self._comparison.is_test else "noun.past")

    def _names(self, standing: Standing) -> list[str]:
        pairs = zip(self._comparison.contenders, self.standings, strict=True)
        return [one_line(each.name) for each, own in pairs if own == standing]

    def _sentence(self, key: str, standing: Standing) -> str:
        names = self._names(standing)
        return self.say(key, names=self.wording.listed(names), n=len(names)) if names else ""

    def better_one(self) -> str:
        """For page one."""
        return self._sentence("challenge.better_text", "better") if self._is_shown else ""

    def blocks(self) -> list[Block]:
        if not self._is_shown:
            return []
        found = self._comparison
        about = self.say(
            f"challenge.about_{self._kind}",
            cases_count=found.cases,
            population=self._population,
            flagged=found.flagged,
            all=found.actual,
            hits=self.hits if found.flagged else "",
        )
        order: tuple[Standing, ...] = ("better", "worse", "level", "unfair")
        sentences = [self._sentence(f"challenge.{each}_text", each) for each in order]
        if not found.is_test:
            sentences = [self.say("challenge.no_test")]
        has_ties = any(each.score % 1 > 1e-9 for each in found.contenders) and found.flagged
        return [
            Heading(self._heading, 2, self.say("challenge.eyebrow")),
            Paragraph(" ".join(filter(None, [about, *sentences]))),
            self._table(),
            *notes(
                self.say("challenge.margins") if found.is_test else "",
                "" if found.is_own_count else self.say("challenge.other_count", hits=self.hits),
                self.say("challenge.ties") if has_ties else "",
            ),
        ]

    @property
    def _heading(self) -> str:
        others = set(self.standings[1:])
        if "better" in others:
            return self._sentence("challenge.beaten", "better")
        if "unfair" in others:
            return self.say("challenge.undecided")
        return self.say("challenge.wins" if others == {"worse"} else "challenge.holds")

    def _table(self) -> TextTable:
        found = self._comparison
        score = self.say(f"challenge.score_{self._kind}")
        heads = (
            TableColumn(self.say("challenge.name"), 28),
            TableColumn(score, 34),
            TableColumn(self.say("challenge.gap"), 18, True),
            TableColumn(self.say("challenge.standing"), 20),
        )
        rows = map(self._row, found.contenders, self.standings, margins(found))
        return TextTable(heads, tuple(rows))

    def _row(self, contender: Contender, standing: Standing, margin: float) -> TableRow:
        gap = contender.score - self._comparison.contenders[0].score
        difference = self._amount(abs(gap))
        if difference != self._amount(0.0):
            difference = f"{'−' if gap < 0 else '+'}{difference}"
        if standing != "unfair":
            difference += f" ± {self._amount(margin)}"
        score = self._amount(contender.score) + ("%" if self._kind == "class" else "")
        bar = Cell(score, bar=contender.score, tone="accent" if standing == "better" else "grey")
        if standing == "model":
            bar, difference = Cell(score, bar=contender.score, tone="dark"), NOTHING
        verdict = Cell(self.say(f"challenge.{standing}"))
        return TableRow((Cell(one_line(contender.name)), bar, Cell(difference), verdict))

    def _amount(self, score: float) -> str:
        if self._kind == "flags":
            return self.wording.number(round(score))
        return (
            self.wording.difference(score) if self._kind == "number" else per_hundred(score, True)
        )

    def for_the_validator(self) -> list[Block]:
        if not self._is_shown:
            return []
        found = self._comparison
        rows = tuple(
            text_row(
                one_line(each.name),
                f"{own.auc:.3f}",
                f"{own.brier:.3f}",
                percent(own.mean_chance),
                per_hundred(own.calibration_error),
            )
            for each in found.contenders
            if (own := each.validation)
        )
        heads = [TableColumn(self.say("challenge.name"), 2)]
        keys = ("auc", "brier", "mean_chance", "calibration")
        heads += [TableColumn(self.say(f"challenge.{key}"), 1, True) for key in keys]
        rate, title = percent(found.actual / found.cases), self.say("challenge.validator")
        caption = self.say("challenge.validator_caption", population=self._population, rate=rate)
        return [TextTable(tuple(heads), rows, "small", title, caption)] if rows else []
