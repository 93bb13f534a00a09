"""What to ask where a model's numbers do not settle how a table was prepared."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from math import isnan

from explainer.errors import ExplainerError, Unsettled
from explainer.match.columns import NoOutcome
from explainer.match.outcomes import distinct_labels
from explainer.match.raw_table import RawColumn
from explainer.model.schema import Schema
from explainer.read.models.preparation import Recoding
from explainer.read.tables.percentages import percentage_lines
from explainer.read.tables.values import listed

MOST_LABELS_SHOWN, MOST_MISSING_SHOWN = 12, 60
NEAR_SPELLING = 0.75
MOST_WAYS_SHOWN, MOST_COLUMNS_SHOWN = 4, 2

Codes = dict[str, float]


class OpenCodesQuestion(Unsettled):
    """`ways` has, for each column in doubt, the codes from which to choose or begin."""

    def __init__(self, message: str, ways: Mapping[str, Sequence[Codes]] | None = None) -> None:
        super().__init__(message)
        self.ways = ways or {}


class MissingColumns(Unsettled):
    """The model names inputs that the table lacks."""


def about_rivals(
    rivals: Sequence[Recoding], column: RawColumn, place: int, table_name: str
) -> Unsettled:
    first, other = rivals
    if first.column != other.column:
        return Unsettled(
            f'The model has no name for its input {place + 1}, and both "{first.column}" and '
            f'"{other.column}" of {table_name} fit its numbers there. List its inputs in order '
            "with --feature-names."
        )
    if first.equals != other.equals:
        return Unsettled(
            f"The model has no name for its input {place + 1}, and more than one category of "
            f'"{first.column}" in {table_name} fits its numbers there. List its inputs in order '
            "with --feature-names."
        )
    if first.form.startswith("log") and other.form == "number":
        return Unsettled(
            f'"{first.column}" in {table_name} is far from what the model was given. Its logarithm '
            "comes near, but no split proves that. Give that column as it was at the fit, or write "
            "the split's seed in the config, under [preparation], as in: seed = 42"
        )
    if first.is_percentage and {first.scaler, other.scaler} == {"", "units"}:
        return Unsettled(
            f'The model does not show whether it learned 12% in "{first.column}" as 12 or as 0.12. '
            f"Say which in the config: {percentage_lines(first.column)}"
        )
    if "label" in (first.form, other.form):
        return Unsettled(
            f'The model does not show what became of blanks or other labels in "{first.column}": '
            f"more than one way fits {table_name}. Give that column as it was at the fit."
        )
    if {first.form, other.form} == {"number", "nonzero"}:
        return _about_blanks(column, first if first.form == "nonzero" else other, table_name)
    if first.blank != other.blank and not (isnan(first.blank) and isnan(other.blank)):
        return _about_blanks(column, other if isnan(first.blank) else first, table_name)
    return Unsettled(
        f'The model does not show how "{first.column}" was scaled: more than one way fits '
        f"{table_name}. Give the fitted scaler with --preprocess."
    )


def _about_blanks(column: RawColumn, example: Recoding, table_name: str) -> Unsettled:
    key = "zeros" if example.form == "nonzero" else "blanks"
    line = f"{key} = {{ {_quoted(column.name)} = {example.blank:g} }}"
    if example.form == "dummy":
        line += f" for {_quoted(example.labels[example.equals or 0])}, or 0 if they stayed blank"
    return Unsettled(
        f'The model does not show what the {key} in "{column.name}" were filled with: more than '
        f"one value fits {table_name}. Write it in the config, under [preparation], as in: {line}"
    )


def about_rival_codes(
    rivals: Mapping[str, Sequence[Recoding]], table_name: str, is_alphabet_tried: bool
) -> OpenCodesQuestion:
    ways = {name: list(map(codes_with_blank, each)) for name, each in rivals.items()}
    has_alphabet = all(sum(map(_is_alphabetical, each)) == 1 for each in ways.values())
    why = f"more than one way of numbering them fits {table_name}"
    return _about_codes(
        ways, why, "the line that you used,", has_alphabet and not is_alphabet_tried
    )


def about_unknown_codes(
    columns: Sequence[RawColumn], why: str, is_alphabet_tried: bool
) -> OpenCodesQuestion:
    ways = {each.name: [codes_with_blank(alphabetical(each))] for each in columns}
    for column in columns:
        if (column.levels.of_rows == column.levels.blank).any():
            ways[column.name][0][""] = column.levels.blank
    return _about_codes(ways, why, "the numbers that you used, as", not is_alphabet_tried)


def alphabetical(column: RawColumn) -> Recoding:
    labels = column.levels.labels
    return Recoding(column.name, "codes", labels, tuple(map(float, range(len(labels)))))


def _about_codes(
    ways: Mapping[str, Sequence[Codes]], why: str, what: str, offers_alphabet: bool
) -> OpenCodesQuestion:
    names = list(ways)
    choices = "; ".join(_choice(name, ways[name]) for name in names[:MOST_COLUMNS_SHOWN])
    if len(names) > MOST_COLUMNS_SHOWN:
        choices += f"; and likewise for {len(names) - MOST_COLUMNS_SHOWN} more"
    sentences = [f"The model was given the categories of {listed(names)} as numbers, and {why}."]
    if offers_alphabet:
        sentences.append(
            "If they were numbered as LabelEncoder does, write in the config, under [preparation]: "
            f'codes = "alphabetical". Otherwise write {what} {choices}.'
        )
    else:
        sentences.append(f"Write in the config {what} {choices}.")
    sentences.append("Or give the fitted encoder with --preprocess.")
    return OpenCodesQuestion(" ".join(sentences), ways)


def _choice(name: str, ways: Sequence[Codes]) -> str:
    lines = [_codes_line(each) for each in ways[:MOST_WAYS_SHOWN]]
    if len(ways) > MOST_WAYS_SHOWN:
        lines.append("another order")
    return f"under [columns.{_quoted(name)}]: {' or '.join(lines)}"


def codes_with_blank(recoding: Recoding) -> Codes:
    codes = dict(zip(map(str, recoding.labels), recoding.codes, strict=True))
    return codes if isnan(recoding.blank) else codes | {"": recoding.blank}


def _is_alphabetical(codes: Codes) -> bool:
    own = [code for label, code in codes.items() if label]
    return own == list(range(len(own)))


def _codes_line(codes: Codes) -> str:
    pairs = [f"{_quoted(label)} = {code:.15g}" for label, code in codes.items()]
    return f"codes = {{ {', '.join(pairs)} }}"


def about_outcome(column: RawColumn, schema: Schema, table_name: str) -> NoOutcome:
    labels = distinct_labels(column)
    line = ", ".join(json.dumps(label, ensure_ascii=False) for label in labels[:MOST_LABELS_SHOWN])
    if listed(labels) == listed(schema.classes):
        return NoOutcome(
            f'In {table_name}, column "{column.name}" has the same labels as the model, but the '
            "model's numbers fit them as well in another order. If the labels were not changed "
            f"before the fit, write in the config, under [preparation]: outcomes = [{line}]"
        )
    return NoOutcome(
        f'In {table_name}, column "{column.name}" holds {listed(labels)}, but the model\'s '
        f"outcomes are {listed(schema.classes)}, and its numbers do not show which is which. Name "
        "another column with --target, or list the labels in the model's order in the config, "
        f"under [preparation], as in: outcomes = [{line}]"
    )


def about_broken_table(name: str, table_name: str) -> Unsettled:
    return Unsettled(
        f'{table_name} is the table that the model learned from, but "{name}" is not as the model '
        "had it: it fails the numbers that were stored of it. Give that column "
        "as it was at the fit, or the step that changed it with --preprocess."
    )


def about_missing(names: Sequence[str], spare: Sequence[str], table_name: str) -> Unsettled:
    """`spare` are the table's columns that the model does not name."""
    others = f" (nor {_all_named(names[1:])})" if names[1:] else ""
    unlike = [name for name in spare if not names[0].startswith(f"{name}_")]  # else made from it
    close = get_close_matches(names[0], unlike, n=1, cutoff=NEAR_SPELLING)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    if not others:
        return MissingColumns(
            f'There is no column "{names[0]}" in {table_name}, and the model needs it.{hint} '
            "Unless it was renamed, it was worked out from other columns before the fit. Add it to "
            "the table in the same way, or give it the model's name."
        )
    return MissingColumns(
        f'There is no column "{names[0]}" in {table_name}{others}, and the model needs '
        f"them.{hint} Unless they were renamed, they were worked out from other columns "
        "before the fit. Add them to the table in the same way, or give them the model's names."
    )


def _all_named(names: Sequence[str]) -> str:
    """The dummies of one column are told by their stem."""
    by_stem = defaultdict(list)
    for name in names:
        by_stem[name.partition("_")[0]].append(name)
    parts = []
    for stem, own in by_stem.items():
        if len(own) > MOST_LABELS_SHOWN:
            parts.append(f'{len(own):,} that start with "{stem}_"')
        else:
            parts += [f'"{name}"' for name in own]
    more = f" and {len(parts) - MOST_MISSING_SHOWN:,} more" if parts[MOST_MISSING_SHOWN:] else ""
    return ", ".join(parts[:MOST_MISSING_SHOWN]) + more


def about_outcome_as_input(name: str, outcome: str, table_name: str) -> ExplainerError:
    return ExplainerError(
        f'The model reads "{name}" as an input, so "{outcome}" cannot be the outcome in '
        f"{table_name}. Name another column with --target, or fit the model without its own answer."
    )


def about_nameless(width: int, place: int | None, table_name: str) -> Unsettled:
    which = "" if place is None else f" The first that no column fits is its input {place + 1}."
    return Unsettled(
        f"The model reads {width:,} columns and has no names for them, and no usual preparation of "
        f"{table_name} reproduces its numbers.{which} Add any columns that were worked out before "
        "the fit, and list its inputs in order with --feature-names."
    )


def _quoted(label: object) -> str:
    return json.dumps(str(label), ensure_ascii=False)
