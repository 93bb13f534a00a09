"""Which figures rest on a sample, where a table was too large to read whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from explainer.config import Config
from explainer.errors import as_typed
from explainer.findings.summary import Findings
from explainer.model.evidence import MOST_ROWS_TO_FETCH, Sampling
from explainer.words.blocks import Block, Heading, Section, notes
from explainer.words.wording import Wording, one_line

COUNTS = ("groups", "segments", "accuracy", "bands")


@dataclass(frozen=True)
class SamplingPart:
    findings: Findings
    wording: Wording
    samplings: tuple[Sampling, ...]
    is_check: bool = False

    @classmethod
    def of_report(cls, findings: Findings, wording: Wording) -> "SamplingPart":
        return cls(findings, wording, findings.evidence.samplings)

    def _say(self, key: str, **values: object) -> str:
        return self.wording.say(f"sampling.{key}", **values)

    @property
    def are_counts_exact(self) -> bool:
        """An engine can count for a tree, but cannot ask any other model."""
        return self.findings.subject is None

    @property
    def exact(self) -> list[str]:
        if not self.are_counts_exact:
            return []
        return ["cases", "flagged", "segments", "outcomes"] if self.is_check else self._counts

    @property
    def _counts(self) -> list[str]:
        has_by = self.findings.evidence.breakdowns and not self._is_test_of_the_sample
        return [*COUNTS, "by"] if has_by else list(COUNTS)

    @property
    def _is_test_of_the_sample(self) -> bool:
        return self.findings.evidence.held_out and any(e.grew_the_tree for e in self.samplings)

    @property
    def from_sample(self) -> list[str]:
        if not self.are_counts_exact:
            return ["everything"]
        if self.is_check:
            return ["column_changes"]
        findings, evidence = self.findings, self.findings.evidence
        record, roles = evidence.preparation, {each.role for each in self.samplings}
        is_judged = ("test" if evidence.test else "data") in roles
        is_charted = ("data" if evidence.data else "test") in roles
        is_used = {
            "tree": any(each.grew_the_tree for each in self.samplings),
            "test": self._is_test_of_the_sample,
            "preparation": is_charted and record and record.certainty != "stated",
            "equation": findings.equation,
            "challengers": evidence.comparison and is_judged,
            "shuffling": evidence.shuffled and is_judged,
            "first_question": evidence.first_question_kept is not None and "data" in roles,
            "quartiles": findings.schema.is_regression and is_charted,
            "band_edges": (evidence.profiles and is_charted) or (evidence.breakdowns and is_judged),
            "column_warnings": True,
        }
        return [name for name, used in is_used.items() if used]

    def sentences(self) -> Iterator[str]:
        if not self.samplings:
            return
        yield from map(self._drawn, self.samplings)
        if not self.are_counts_exact:
            yield self._say("everything")
            return
        yield self._say("exact_check" if self.is_check else "exact")
        named = [self._say(name) for name in self.from_sample]
        yield self._say("from_sample", figures="; ".join(named))

    def _drawn(self, sampling: Sampling) -> str:
        name = one_line(as_typed(sampling.source or self._say(f"unnamed_{sampling.role}")))
        key = "drawn_unknown" if sampling.sampled is None else "drawn"
        return self._say(key, name=name, rows=sampling.rows, n=sampling.sampled)

    def blocks(self) -> list[Block]:
        """For the appendix."""
        text = notes(*self.sentences())
        return [Heading(self._say("heading"), 3), *text] if text else []

    def added_to(self, sections: tuple[Section, ...]) -> tuple[Section, ...]:
        """On page one if the counts are a sample's; else at the end, if no appendix says it."""
        is_told = any(section.name == "appendix" for section in sections)
        if not (self.samplings and sections) or (is_told and self.are_counts_exact):
            return sections
        place = len(sections) - 1 if self.are_counts_exact else 0
        told = replace(sections[place], blocks=(*sections[place].blocks, *notes(*self.sentences())))
        return (*sections[:place], told, *sections[place + 1 :])


def sampling_notes(findings: Findings) -> Iterator[str]:
    """For the analyst's terminal."""
    evidence, part = (
        findings.evidence,
        SamplingPart.of_report(findings, Wording(Config(), findings.schema)),
    )
    for each in evidence.samplings:
        if each.sampled is not None:
            counts = (
                "Counts are of all rows" if part.are_counts_exact else "Every figure rests on those"
            )
            name = each.source or f"the {each.role}"
            yield f"Sampled {each.sampled:,} of the {each.rows:,} rows of {name}. {counts}."
        is_in_doubt = each.role == "data" and not (evidence.data_is_training or evidence.test)
        if is_in_doubt and each.rows <= MOST_ROWS_TO_FETCH:
            yield (
                "A sample cannot show which rows the model learned from. If it was tested on a "
                f"part of this table, --sample {each.rows} reads it whole to find that part."
            )
