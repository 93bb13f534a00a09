"""What the analyst should know. It goes to the terminal, never into the manager's pages."""

from collections.abc import Iterator, Sequence

from explainer.config import Config
from explainer.findings.cautions import likely_leaks
from explainer.findings.performance import unknown_outcomes
from explainer.findings.summary import Findings
from explainer.model.evidence import Model
from explainer.model.withholding import joined_groups
from explainer.words.preparation import step_sentence
from explainer.words.wording import Wording

_REASONS = {
    "identifier": "it looks like an identifier",
    "free_text": "it is free text",
    "constant": "it never varies",
}
_CERTAINTIES = {
    "proved": "Recovered how the table was prepared. The model's own numbers prove it:",
    "consistent": "Recovered how the table was prepared. The model's own numbers agree with it:",
    "stated": "The table is prepared as the config states:",
    "unverified": "The table is prepared as follows, but these rows cannot verify it:",
}
MOST_COLUMNS_NAMED = 10


def on_inputs(findings: Findings) -> Iterator[str]:
    """What was recovered, left out or set aside."""
    evidence = findings.evidence
    if record := evidence.preparation:
        wording = Wording(Config(), findings.schema)
        yield _CERTAINTIES[record.certainty]
        yield from (f"  {step_sentence(wording, step)}" for step in record.steps)
        if any(step.kind.startswith("worked_out") for step in record.steps):
            yield "The SQL needs a column for each formula, named as it is written here."
    left_out = [(name, why) for name, why in evidence.left_out.items() if why in _REASONS]
    for name, why in left_out[:MOST_COLUMNS_NAMED]:
        yield f'Left out the column "{name}": {_REASONS[why]}.'
    if (more := len(left_out) - MOST_COLUMNS_NAMED) > 0:
        yield f"Left out {more:,} more such columns."
    for sample in filter(None, (evidence.data, evidence.test)):
        where = f"Rows left out of {sample.source or 'the data'}"
        if sample.no_outcome:
            yield f"{where} for having no outcome: {sample.no_outcome:,}."
        if unknown := unknown_outcomes(sample, findings.schema):
            yield f"Rows with an outcome that the model never saw, counted as wrong: {unknown:,}."
        if sample.no_answer:
            yield f"{where} for a value that the model refuses: {sample.no_answer:,}."
    if evidence.test_was_seen:
        yield "The --test rows include some that the model learned from, so none is called new."


def on_day_numbers(names: Sequence[str]) -> Iterator[str]:
    for name in names:
        yield (
            f'The column "{name}" was read as numbers. If they are dates as Excel counts them, '
            "format the column as dates and save the table again."
        )


def on_saved_test(model: Model) -> Iterator[str]:
    test = model.evidence.test if model.evidence else None
    if len(joined := joined_groups(test, model.tree).nonzero()[0] + 1):
        yield (
            "A saved tree counts a group of under 5 test cases with a like one, or leaves it out. "
            f"That touches the test figures of groups {', '.join(map(str, joined))}."
        )


def on_report(findings: Findings, config: Config) -> Iterator[str]:
    """What would make the report better."""
    evidence, schema = findings.evidence, findings.schema
    if not schema.named:
        yield "The model has no column names. Give them with --feature-names."
    if any(doubt.kind == "not_real_units" for doubt in evidence.doubts):
        yield (
            "The model may have learned codes, scaled values or resampled rows. Add --data, the "
            "table that it learned from as it was before any preparation, to put them right."
        )
    elif not evidence.data:
        extra = "" if findings.equation else " and the equation"
        yield f"Add --data, the table that it learned from, to get more charts{extra}."
    steps = evidence.preparation.steps if evidence.preparation else ()
    if not evidence.test and any(step.kind == "split_unknown" for step in steps):
        yield "If its split had a seed, write that in the config: under [preparation], seed = 42."
    if not evidence.test:
        yield "Add --test, rows that it never saw, to show how far it can be trusted."
    if schema.classes and not config.classes and not isinstance(schema.classes[0], str):
        yield f"Name the outcomes for the reader, as in --class-name {schema.classes[-1]}=NAME."
    for column in likely_leaks(findings):
        yield (
            f'If "{schema.names[column]}" is known before the outcome, say so in its entry under '
            "[columns] in the config: known_beforehand = true."
        )
    if not (config.happened or config.columns):
        yield "`explain init` writes a config for your own names, units and words for the reader."
    elif not (config.action or config.note):
        yield "The config's `action` and `note` tell the reader your decision and the source."
    if findings.outline.is_folded:
        yield "The pages show a short version of the tree. `explain rules` lists every group."
