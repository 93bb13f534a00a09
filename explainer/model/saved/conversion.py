"""Between the saved format and the classes of `model`.

Only the fields that the format lists are copied. A field that a class gains is not saved until a
new format takes it in, and a test makes that a choice.
"""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

from msgspec import Struct

from explainer.model.conditions import Condition
from explainer.model.equation import Equation, Term
from explainer.model.evidence import Contest, Effect, Evidence, Model, Profile, Sample, Tally
from explainer.model.own_labels import with_own_labels
from explainer.model.saved import format_1, format_2
from explainer.model.schema import Column, Grain, Kind, Schema
from explainer.model.tree import Origin, Tree

FORMATS: dict[type, type[Struct]] = {
    kind: format_2.CHANGED.get(kind.__name__) or getattr(format_1, f"Saved{kind.__name__}")
    for kind in (
        *(Column, Schema, Origin, Tree, Term, Equation, Tally, Contest),
        *(Sample, Profile, Effect, Evidence, Model),
    )
}
_CLASSES = {saved: kind for kind, saved in FORMATS.items()}


def to_format(value: Any) -> Any:
    """A part of a model as a dict of the fields that are saved. Other values stay as they are."""
    if type(value) is tuple:
        return tuple(map(to_format, value))
    if not is_dataclass(value):
        return value
    if type(value) not in FORMATS:
        raise TypeError(f"A {type(value).__name__} cannot be saved")
    names = FORMATS[type(value)].__struct_fields__
    saved = {name: to_format(getattr(value, name)) for name in names}
    if isinstance(value, Tree):  # JSON has no keys that are pairs
        saved["slack"] = [(*cut, *ends) for cut, ends in value.slack.items()]
    return saved


def from_format(saved: Any) -> Any:
    if type(saved) is tuple:
        return tuple(map(from_format, saved))
    if not isinstance(saved, Struct):
        return saved
    fields = {
        name: _READERS.get(name, from_format)(getattr(saved, name))
        for name in saved.__struct_fields__
    }
    if isinstance(saved, format_1.SavedOrigin):
        fields["grown_here"] = True  # no other tree is ever saved
    if _has_own_labels(saved):
        fields["schema"] = with_own_labels(fields["schema"])
    return _CLASSES[type(saved)](**fields)


def _has_own_labels(saved: Struct) -> bool:
    """A stand-in and a user's equation compare labels as the model that they came from does."""
    if isinstance(saved, format_1.SavedTree):
        return saved.origin.stands_in_for is None
    return isinstance(saved, format_1.SavedEquation) and saved.fitted_here


def _condition(saved: format_1.SavedCondition | None) -> Condition | None:
    return None if saved is None else Condition(*saved)


def _bands(saved: tuple[format_1.SavedCondition, ...]) -> tuple[Condition, ...]:
    return tuple(Condition(*band) for band in saved)


_READERS: dict[str, Callable[[Any], Any]] = {
    "kind": Kind,
    "grain": Grain,
    "condition": _condition,
    "conditions": lambda saved: list(map(_condition, saved)),
    "bands": _bands,
    "slack": lambda rows: {row[:2]: row[2:] for row in rows},
}
