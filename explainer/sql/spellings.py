"""A cell in the forms in which `OwnLabels` looks for it, step for step."""

from explainer.model.own_labels import OUTER_SPACES, Form, OwnLabels, Replacements
from explainer.sql.engines import Engine
from explainer.sql.literals import string


def in_form(text: str, form: Form, labels: OwnLabels, engine: Engine) -> str:
    if form is Form.TYPED:
        return text
    trimmed = engine.trim.format(text, string(OUTER_SPACES, engine))
    respaced = _replaced(trimmed, labels.inner_spaces, engine)
    if form is Form.RESPACED:
        return respaced
    return f"LOWER({_replaced(respaced, labels.odd_capitals, engine)})"


def _replaced(text: str, replacements: Replacements, engine: Engine) -> str:
    for old, new in replacements:
        text = f"REPLACE({text}, {string(old, engine)}, {string(new, engine)})"
    return text
