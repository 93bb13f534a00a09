"""The appendix: workings, how the table was prepared, and where it all came from."""

from collections.abc import Iterable, Iterator
from datetime import date

from explainer.errors import as_typed
from explainer.findings.performance import unknown_outcomes
from explainer.model.evidence import Sample
from explainer.words.blocks import Block, Heading, Paragraph, SideBySide, notes
from explainer.words.challengers import ChallengersPart
from explainer.words.equation import EquationPart
from explainer.words.first_split import FirstSplitPart
from explainer.words.numbers import approximately, exact_percent, per_hundred
from explainer.words.part import Part
from explainer.words.preparation import step_sentence
from explainer.words.sampling import SamplingPart
from explainer.words.sentences import gap_notes
from explainer.words.wording import one_line

FEWEST_POINTS = 0.0005  # a smaller loss from shuffling would print as a misleading speck
MOST_SHUFFLES_LISTED, MOST_FILLS_LISTED = 6, 8


class AppendixPart(Part):
    def blocks(self, today: date, remarks: list[Block]) -> list[Block]:
        findings, wording = self.findings, self.wording
        made = self.say("source.made", date=wording.day(today))
        sources = [*self._model_sources(), *self._row_sources(), *self._left_out(), made]
        blanks = gap_notes(self.phrasing, findings.tree, findings.outline.tree)
        left = (*self._topic("sources", sources), *self._glossary())
        right = (
            *SamplingPart.of_report(findings, wording).blocks(),
            *self._topic("preparation", self._preparation()),
            *self._topic("blanks", [*self._fills(), *blanks]),
            *self._topic("shuffling", self._shuffling()),
        )
        return [
            Heading(self.say("appendix.heading"), 2, self.say("page.appendix")),
            *remarks,
            *FirstSplitPart(findings, wording).blocks(),
            *self._equation(),
            *ChallengersPart(findings, wording).for_the_validator(),
            SideBySide((left, right)),
        ]

    def _equation(self) -> list[Block]:
        if self.findings.equation is None:
            return []
        equation = EquationPart(self.findings, self.wording)
        if whole := equation.whole():
            return [*whole, *notes(*equation.workings())]
        return self._topic("equation_notes", equation.workings())

    def _topic(self, name: str, sentences: Iterable[str]) -> list[Block]:
        text = notes(*sentences)
        return [Heading(self.say(f"appendix.{name}"), 3), *text] if text else []

    def _fills(self) -> Iterator[str]:
        """The numbers that an imputer puts in place of blanks, in the columns that matter most."""
        wording, columns, filled = self.wording, self.findings.schema.columns, []
        for index in self.findings.ranked_columns:
            if (fill := columns[index].fill) is not None and columns[index].has_blanks:
                value = wording.value(index, approximately(fill, digits=4))
                filled.append(
                    self.say("note.filled_with", column=wording.column(index), value=value)
                )
        if filled:
            yield self.say("note.filled", fills=wording.listed(filled, most=MOST_FILLS_LISTED))

    def _preparation(self) -> Iterator[str]:
        if (record := self.findings.evidence.preparation) and record.steps:
            yield from (step_sentence(self.wording, step) for step in record.steps)
            yield self.say(f"appendix.{record.certainty}")

    def _shuffling(self) -> Iterator[str]:
        findings, rises = self.findings, self.findings.shuffled
        columns = [c for c in findings.ranked_columns if c in rises][:MOST_SHUFFLES_LISTED]
        if (
            findings.on_new
            and findings.on_new.is_conclusive
            and any(self._loss(rises[c]) != "0" for c in columns)
        ):
            losses = (f"{self.wording.column(c)} {self._loss(rises[c])}" for c in columns)
            yield self.say(f"appendix.shuffled_{self.wording.task}", losses="; ".join(losses))

    def _loss(self, rise: float) -> str:
        best = self.findings.performance
        if self.findings.schema.is_regression and best:
            return self.wording.difference(rise) if rise > FEWEST_POINTS * best.error else "0"
        return per_hundred(round(rise, 3)) if rise >= FEWEST_POINTS else "0"

    def _glossary(self) -> list[Block]:
        findings = self.findings
        has_groups = len(findings.outline.tree) > 1
        is_used = {
            "group": has_groups,
            "segment": has_groups,
            "range": has_groups and findings.past and findings.on_new,
            f"importance_{findings.subject.importance_is if findings.subject else 'gain'}": bool(
                findings.drivers
            ),
            f"equation_{self.wording.task}": findings.equation,
        }
        entries = [
            Paragraph(self.say(f"glossary.{term}_is"), "note", self._term(term))
            for term, used in is_used.items()
            if used
        ]
        return [Heading(self.say("appendix.glossary"), 3), *entries] if entries else []

    def _term(self, term: str) -> str:
        return self.say("glossary.importance" if "importance" in term else f"glossary.{term}")

    def _model_sources(self) -> Iterator[str]:
        findings, origin, subject = self.findings, self.findings.tree.origin, self.findings.subject
        columns = len(findings.schema.columns)
        if subject:
            name, library = one_line(subject.name), one_line(subject.library)
            yield self.say("source.subject", name=name, library=library, columns=columns)
        else:
            library, n = one_line(origin.library), len(findings.tree.leaves)
            yield self.say("source.model", library=library, n=n, columns=columns)
        if findings.model_file:
            yield self.say("source.file", name=one_line(as_typed(findings.model_file)))
        if (line := subject or origin).threshold is not None:
            outcome, chance = (
                self.wording.outcome(line.threshold_class),
                exact_percent(line.threshold),
            )
            yield self.say("source.threshold", outcome=outcome, chance=chance)
        if findings.equation and not findings.is_equation:
            yield self.say("source.fitted" if findings.equation.fitted_here else "source.supplied")

    def _row_sources(self) -> Iterator[str]:
        evidence = self.findings.evidence
        if evidence.data:
            key = "source.training" if evidence.data_is_training else "source.data"
            yield from self._rows(key, evidence.data)
        elif self.findings.sizes is not None:
            yield self.say("source.stored")
        if evidence.test:
            yield from self._rows(
                "source.held_out" if evidence.held_out else "source.test", evidence.test
            )

    def _rows(self, key: str, sample: Sample) -> Iterator[str]:
        name = one_line(as_typed(sample.source or self.say("source.unnamed")))
        yield self.say(key, count=self.wording.count(int(sample.groups.cases.sum())), name=name)
        if sample.no_outcome:
            yield self.say("source.no_outcome", n=sample.no_outcome)
        if unknown := unknown_outcomes(sample, self.findings.schema):
            yield self.say("source.unknown_outcome", n=unknown)
        if sample.no_answer:
            yield self.say("source.no_answer", n=sample.no_answer)
        if sample.kept_back is not None:
            yield self.say("note.kept_back" if sample.kept_back else "note.joined")

    def _left_out(self) -> Iterator[str]:
        left_out = self.findings.evidence.left_out
        for reason in dict.fromkeys(left_out.values()):
            names = [one_line(name) for name, why in left_out.items() if why == reason]
            yield self.say(f"source.{reason}", columns=self.wording.listed(names, most=8))
