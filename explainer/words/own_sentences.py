"""The sender's own sentences: a catalogue in the template folder that replaces some of ours."""

from pathlib import Path
from string import Formatter
from typing import Any

from explainer.errors import ExplainerError, suggestion
from explainer.words.wording import catalogue, messages_in, one_line

NOUNS = {"case", "cases", "counter", "model", "happened", "that", "whose"}


def own_sentences(folder: Path | None, language: str) -> dict[str, Any]:
    if folder is None or not (path := folder / f"{language}.toml").is_file():
        return {}
    try:
        theirs = messages_in(path.read_text("utf-8-sig"))
        return {key: _checked(key, message, language) for key, message in theirs.items()}
    except (OSError, ValueError, AttributeError) as fault:
        reason = (
            "Put each sentence under its [part]" if isinstance(fault, AttributeError) else fault
        )
        raise ExplainerError(f"Cannot use {path.name} in {folder.name}. {reason}") from None


def _checked(key: str, message: Any, language: str) -> Any:
    ours = catalogue(language)
    if key not in ours:
        raise ValueError(f'There is no sentence "{key}". {suggestion(key, list(ours))}')
    known = {name for name, _ in placeholders(ours[key])} | NOUNS
    can_count = "n" in known or isinstance(ours[key], dict)
    is_pair = isinstance(message, dict) and set(message) == {"one", "other"} and can_count
    texts = message.values() if is_pair else [message]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f'"{key}" must be text in quotes.')
    forms = {"", *(form for each in ours.values() for _, form in placeholders(each))}
    for name, form in placeholders(message):
        if name not in known or form not in forms:
            allowed = ", ".join(f"{{{each}}}" for each in sorted(known))
            typed = f"{name}:{form}" if form else name
            raise ValueError(f'"{key}" has no {{{typed}}}. It can use {allowed}.')
    return {k: one_line(v) for k, v in message.items()} if is_pair else one_line(message)


def placeholders(message: Any) -> set[tuple[str, str]]:
    """Each name in braces, with the form that it asks for."""
    texts = [message] if isinstance(message, str) else message.values()
    pieces = (piece for text in texts for piece in Formatter().parse(text))
    return {(name, form or "") for _, name, form, _ in pieces if name is not None}
