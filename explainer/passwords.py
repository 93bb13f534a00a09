"""Keeps a database's password out of anything that is shown."""

import re
from collections.abc import Iterable

_IN_A_URL = re.compile(r"(?<=\w:/)(/?[^\s:/@]*:)\S*(?=@)")  # a path may have lost one slash
_AS_A_SETTING = re.compile(r"(?i)((?:password|pwd)\s*=\s*)('[^']*'|[^\s&;]+)")


def without_typed_passwords(text: str, arguments: Iterable[str]) -> str:
    """A URL that was taken for a path is named by its last part, which hides that it is one."""
    for found in filter(None, map(_IN_A_URL.search, arguments)):
        if ending := found[0].removeprefix(found[1]).rpartition("/")[2]:
            text = text.replace(f"{ending}@", "***@")
    return without_passwords(text)


def without_passwords(text: str, known: str | None = None) -> str:
    text = text.replace(known, "***") if known else text
    return _AS_A_SETTING.sub(r"\1***", _IN_A_URL.sub(r"\1***", text))
