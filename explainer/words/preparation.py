"""How the table was prepared for the model, and what is in doubt about it."""

from explainer.model.match_record import Doubt, PreparationStep
from explainer.words.numbers import percent
from explainer.words.wording import Wording, one_line

MOST_COLUMNS_NAMED = 6


def step_sentence(wording: Wording, step: PreparationStep) -> str:
    values = [one_line(value) for value in step.values]
    return wording.say(
        f"prepared.{step.kind}",
        columns=_listed(wording, step.columns),
        values=wording.listed(values, most=MOST_COLUMNS_NAMED),
        n=step.count,
    )


def doubt_heading(wording: Wording, doubt: Doubt) -> str:
    return wording.say(_key(doubt), rows=_rows(wording, doubt))


def doubt_text(wording: Wording, doubt: Doubt) -> str:
    return wording.say(
        f"{_key(doubt)}_text",
        rows=_rows(wording, doubt),
        columns=_listed(wording, doubt.columns),
        share=percent(doubt.share),
    )


def _key(doubt: Doubt) -> str:
    if doubt.kind == "test_unverified" and not doubt.is_about_test:
        return "doubt.data_unverified"
    return f"doubt.{doubt.kind}{doubt.variant}"


def _rows(wording: Wording, doubt: Doubt) -> str:
    return wording.say("doubt.test_rows" if doubt.is_about_test else "doubt.data_rows")


def _listed(wording: Wording, columns: tuple[str, ...]) -> str:
    known = {name: index for index, name in enumerate(wording.schema.names)}
    names = [wording.column(known[name]) if name in known else one_line(name) for name in columns]
    return wording.listed(names, most=MOST_COLUMNS_NAMED)
