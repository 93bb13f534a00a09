"""The errors that a user can cause."""

from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path


class ExplainerError(Exception):
    """Says what is wrong, in which input, and what to do."""


class UsageError(ExplainerError):
    """The call itself is wrong, whatever the files hold."""


def suggestion(word: str, known: Iterable[object]) -> str:
    """A sentence to append to an error: the nearest known name, else the first few."""
    from difflib import get_close_matches

    names = {str(name).casefold(): str(name) for name in known}
    if close := get_close_matches(word.casefold(), names, n=1):
        return f'Did you mean "{names[close[0]]}"?'
    listed = ", ".join(f'"{name}"' for name in list(names.values())[:12])
    return f"The choices are {listed}{', ...' if len(names) > 12 else '.'}"


def as_path(value: object, what: str) -> Path:
    if not isinstance(value, str | PathLike):
        raise UsageError(f"{what} must be given as a path, not as {type(value).__name__}.")
    return Path(value)


def refuse_pipe(path: Path) -> None:
    with suppress(OSError):  # whoever opens it says what is wrong
        if path.is_fifo():
            raise UsageError(
                f"{path} is a pipe, which can be read only once. "
                "Save its content to a file, and give that file's path."
            )


def as_typed(text: str) -> str:
    """Arguments and file names in UTF-8 arrive as stray bytes where the locale is plain C."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


class Unsettled(ExplainerError):
    """How a table was prepared is in doubt. A file saved beside the model might settle it."""
