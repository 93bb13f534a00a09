"""The sender's own deck or document, checked and opened for its look."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree  # type: ignore[import-untyped]

from explainer.errors import ExplainerError
from explainer.limits import MAX_THEME_BYTES, MAX_THEME_PARTS

CONTENT_TYPES = "[Content_Types].xml"
DECK, DOCUMENT = b"presentationml.presentation.main+xml", b"wordprocessingml.document.main+xml"
# A template differs only in this name, but the libraries will not open one.
AS_ORDINARY = {
    b"presentationml.template.main+xml": DECK,
    b"wordprocessingml.template.main+xml": DOCUMENT,
}
# What zipfile, lxml and the two libraries raise for a file that is not what it claims to be.
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, etree.LxmlError),
    *(LookupError, ValueError, AttributeError, TypeError),
)


@dataclass(frozen=True)
class ThemeFile:
    name: str
    content: bytes
    is_deck: bool


def read_theme(path: Path) -> ThemeFile:
    try:
        with reading(path.name), ZipFile(path) as archive:
            _check_size(path, archive)
            return _as_ordinary(path.name, archive)
    except OSError as error:
        reason = (error.strerror or "it is damaged").lower()
        raise ExplainerError(f"Cannot read the theme {path.name}: {reason}.") from None


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Whatever is wrong inside the file becomes one error."""
    try:
        yield
    except DAMAGE:
        raise ExplainerError(
            f"Cannot read the theme {name}: it is damaged, has a password or macros, or is not "
            "from PowerPoint or Word. Open it there, and save it as .pptx or .docx."
        ) from None


def _check_size(path: Path, archive: ZipFile) -> None:
    parts = archive.infolist()
    size = max(path.stat().st_size, sum(part.file_size for part in parts))
    if size > MAX_THEME_BYTES or len(parts) > MAX_THEME_PARTS:
        raise ExplainerError(
            f"The theme {path.name} is too large: the limit is {MAX_THEME_BYTES // 2**20} MiB "
            f"unpacked, in {MAX_THEME_PARTS:,} parts. Save a copy without its slides or pages."
        )


def _as_ordinary(name: str, archive: ZipFile) -> ThemeFile:
    parts = {part.filename: archive.open(part).read(part.file_size) for part in archive.infolist()}
    for template, ordinary in AS_ORDINARY.items():
        parts[CONTENT_TYPES] = parts[CONTENT_TYPES].replace(template, ordinary)
    is_deck = DECK in parts[CONTENT_TYPES]
    if not is_deck and DOCUMENT not in parts[CONTENT_TYPES]:
        raise ValueError(name)
    copy = io.BytesIO()
    with ZipFile(copy, "w") as written:
        for part, content in parts.items():
            written.writestr(part, content)
    return ThemeFile(name, copy.getvalue(), is_deck)
