"""A commented config for one model, as TOML."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from explainer.findings.summary import Findings
from explainer.model.schema import Column
from explainer.words.english import readable
from explainer.words.preparation import step_sentence
from explainer.words.wording import Wording

MOST_LABELS_OFFERED = 60


def config_text(findings: Findings, wording: Wording) -> str:
    record = findings.evidence.preparation
    stated = record.as_config if record else {}
    lines = [*_opening(findings), *_classes(findings)]
    schema = findings.schema
    for column in schema.columns:
        lines += _column(column, stated.get("codes", {}).get(column.name))
    if schema.target and schema.is_regression:
        lines += _column(Column(schema.target), None)
    if record and stated["preparation"]:
        lines += [
            "",
            "# How the table became what the model was given. With this, `why`, `predict`",
        ]
        lines += ["# and the SQL take raw rows, and need no --data."]
        lines += [f"#   {step_sentence(wording, step)}" for step in record.steps]
        lines += _preparation(stated["preparation"])
    return "\n".join(lines) + "\n"


def _opening(findings: Findings) -> Iterator[str]:
    yield "# Give this file as --config. To use a line that starts with #, edit it and remove that."
    if target := findings.schema.target:
        yield f"target = {_value(target)}"
    yield '# title = "The question that the report answers"'
    yield '# headline = "The finding, in your own words"'
    yield '# action = "What you ask the reader to decide or do"'
    yield '# note = "Whose data this is, and from when"'
    yield '# author = "Your team"'
    yield '# case = "customer"        # what one row is'
    if not findings.has_many_verdicts:
        yield '# aim = "lower"            # or "raise": which way the outcome should go'
    if findings.focus is not None:
        yield f"# focus = {_value(str(findings.schema.classes[findings.focus]))}"
        yield '# happened = "left"        # that outcome, as in "26% of customers left"'


def _classes(findings: Findings) -> Iterator[str]:
    if findings.schema.classes:
        yield from ("", "[classes]")
    for label in findings.schema.classes:
        yield f"# {_key(label)} = {_value(str(label))}"


def _column(column: Column, codes: Mapping[str, float] | None) -> Iterator[str]:
    yield from ("", f"[columns.{_key(column.name)}]", f"# name = {_value(readable(column.name))}")
    labels = [str(label) for label in column.categories if label is not None]
    if not labels:
        yield '# unit = ""'
    elif len(labels) <= MOST_LABELS_OFFERED:
        yield f"# labels = {_value({label: label.strip() for label in labels})}"
        yield f"# order = {_value(labels)}"
    if codes:
        yield f"codes = {_value({k: int(v) if v.is_integer() else v for k, v in codes.items()})}"
    yield "# fixed = true             # never suggested as something to change"


def _preparation(entries: Mapping[str, Any]) -> Iterator[str]:
    yield "[preparation]"
    for key, value in entries.items():
        if key == "inputs":
            yield from ("inputs = [", *(f"    {_value(each)}," for each in value), "]")
        elif key != "categories":
            yield f"{key} = {_value(value)}"
    if entries.get("categories"):
        yield from ("", "[preparation.categories]")
        yield from (
            f"{_key(name)} = {_value(each)}" for name, each in entries["categories"].items()
        )


def _key(name: object) -> str:
    return str(name) if re.fullmatch(r"[A-Za-z0-9_-]+", str(name)) else _value(str(name))


def _value(value: Any) -> str:
    """TOML writes text, numbers and truths as JSON does, but must also escape DEL."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
