"""The sender's choices, checked against the model: class names, the focus and column names."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from explainer.app.analysis import Analysis
from explainer.config import ColumnConfig, Config, read_config
from explainer.errors import ExplainerError, UsageError, as_path, suggestion
from explainer.model.match_record import PreparationRecord
from explainer.model.schema import Column, Schema
from explainer.words.english import readable
from explainer.words.outcome_names import yes_or_no
from explainer.words.wording import our_message


def combined(source: Any, class_names: Any, **flags: object) -> Config:
    """The config, a file or a dict, with whatever flags were given in its place."""
    if not isinstance(class_names, Mapping | None):
        raise UsageError('class_names must be a dict from label to name, such as {0: "red"}.')
    config = Config()
    if source is not None:
        config = read_config(source if isinstance(source, Mapping) else as_path(source, "config"))
    given: dict[str, Any] = {key: str(value) for key, value in flags.items() if value is not None}
    names = {str(label): str(name) for label, name in (class_names or {}).items()}
    return replace(config, classes={**config.classes, **names}, **given)


def in_table_labels(config: Config, record: PreparationRecord | None) -> Config:
    """Classes may be named by the model's own labels, where the report has the table's."""
    if record is None:
        return config
    shown = {str(label) for _, label in record.outcomes}
    labels = {str(own): str(label) for own, label in record.outcomes if str(own) not in shown}
    classes = {labels.get(label, label): name for label, name in config.classes.items()}
    focus = config.focus and labels.get(config.focus, config.focus)
    return replace(config, classes=classes, focus=focus, columns=_with_defaults(config, record))


def _with_defaults(config: Config, record: PreparationRecord) -> dict[str, ColumnConfig]:
    """Durations are in days, and a formula goes by the model's own name for it."""
    columns, days = dict(config.columns), our_message(config.lang, "prepared.days")
    for name in (x for step in record.steps if step.kind == "scaled_days" for x in step.columns):
        own = columns.get(name, ColumnConfig())
        columns[name] = replace(own, unit=own.unit or days)
    for step in (each for each in record.steps if each.kind == "worked_out_as"):
        own = columns.get(formula := str(step.values[0]), ColumnConfig())
        columns[formula] = replace(own, name=own.name or readable(step.columns[0]))
    return columns


def with_class_names(config: Config, schema: Schema) -> Config:
    """Keyed by the labels as the model has them, however they were typed."""
    names = {
        str(schema.classes[_position(label, schema)]): str(name)
        for label, name in config.classes.items()
    }
    if len(set(names.values())) < len(names):
        raise UsageError("Two classes have been given the same name. Give each its own.")
    return replace(config, classes=names)


def focus_position(focus: Any, config: Config, schema: Schema) -> int | None:
    """The focus may be given by its label or by its name."""
    if focus is None:
        return None
    by_name = {name: label for label, name in config.classes.items()}
    is_label = str(focus) in map(str, schema.classes)
    return _position(focus if is_label else by_name.get(str(focus), focus), schema)


def _position(label: Any, schema: Schema) -> int:
    if schema.is_regression:
        raise UsageError(
            f'This model predicts a number, so there is no class "{label}" to name or focus on.'
        )
    for key in (str, _loosely):
        found = [i for i, known in enumerate(schema.classes) if key(known) == key(label)]
        if len(found) == 1:
            return found[0]
    raise UsageError(f'The model has no class "{label}". {suggestion(str(label), schema.classes)}')


def _loosely(label: object) -> object:
    """1, 1.0, "1" and "true" are one label."""
    text = str(label).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def check_config(config: Config, analysis: Analysis, has_focus: bool) -> None:
    model, schema = analysis.model, analysis.printed.schema
    known = [*schema.names, *filter(None, [schema.target]), *analysis.table_names]
    known += model.equation.schema.names if model.equation else ()
    known += model.evidence.left_out if model.evidence else ()
    for name in config.columns:
        if name not in known:
            hint = "" if schema.target else f' If it is the outcome, add target = "{name}".'
            raise ExplainerError(
                f'The config describes a column "{name}", which the model does not have. '
                f"{suggestion(name, known)}{hint}"
            )
    for column in schema.columns:
        if column.name in config.columns:
            _check_categories(config.columns[column.name], column)
    if config.costs and not has_focus:
        raise UsageError(
            "The config's costs are for catching one class. "
            + ("Choose it with --focus." if schema.classes else "This model predicts a number.")
        )


def check_phrase(config: Config, schema: Schema, focus: int | None) -> None:
    """The usual focus is the rarer class. If that is a no, the phrase may well be about the yes."""
    yes = yes_or_no(schema.classes, or_numbers=True)
    if config.happened and config.focus is None and yes is not None and focus != yes:
        lines = [f'focus = "{schema.classes[position]}"' for position in (yes, 1 - yes)]
        raise UsageError(
            f'The config has happened = "{config.happened}", but not which outcome that is. '
            f"Add {lines[0]} or {lines[1]}."
        )


def _check_categories(own: ColumnConfig, column: Column) -> None:
    """A near miss of a category's name would silently do nothing."""
    known = [str(label) for label in column.categories]
    for label in sorted({*own.labels, *own.order} - set(known)):
        if get_close_matches(label, set(known) - {*own.labels, *own.order}, cutoff=0.8):
            raise ExplainerError(
                f'The config names a category "{label}", which "{column.name}" does not have. '
                + suggestion(label, known)
            )
