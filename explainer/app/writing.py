"""The only place that writes files. Each appears whole or not at all, and never over an input."""

import errno
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from explainer.errors import ExplainerError, UsageError, as_path


def check_output(path: Path, suffixes: Collection[str], inputs: Iterable[Path]) -> None:
    """Cheap enough to call before any work is done."""
    if path.suffix.lower() not in suffixes:
        raise UsageError(
            f"Cannot tell what to write from the name {path.name or path}. "
            f"End it with one of: {' '.join(suffixes)}"
        )
    with _speaking_of(path):
        if not path.parent.is_dir():
            raise ExplainerError(f"Cannot write {path.name}: its folder does not exist. Create it.")
        try:
            path.stat()  # `exists` would pass over a link that leads back to itself
        except FileNotFoundError:
            return
        if not path.is_file():
            raise ExplainerError(
                f"Cannot write {path.name}: it is not a file. Choose another name."
            )
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise UsageError(f"{path.name} is an input and would be lost. Choose another name.")


def write_each(
    names: Sequence[str | os.PathLike[str]],
    suffixes: Sequence[str],
    inputs: Sequence[Path],
    make: Callable[[Path], Mapping[Path, bytes]],
) -> None:
    """`make` gives the file of that name, with any that go beside it."""
    if not names:
        raise UsageError(f"Name a file to write, ending in one of: {' '.join(suffixes)}")
    contents: dict[Path, bytes] = {}
    for path in (as_path(name, "A file to write") for name in names):
        check_output(path, suffixes, inputs)
        contents |= make(path)
    for path in contents:  # the pictures beside a Markdown file are known only now
        check_output(path, [path.suffix.lower()], inputs)
    write_all(contents)


def write_all(contents: Mapping[Path, bytes]) -> None:
    """No file takes its place until every one has been written."""
    with ExitStack() as stack:
        for path, content in contents.items():
            file = stack.enter_context(replacing(path))
            with _speaking_of(path):
                file.write(content)
                file.flush()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    target = path.resolve()
    draft = target.with_name(f".explainer-{os.urandom(6).hex()}.part")
    try:
        with _speaking_of(path):
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _speaking_of(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        advice = (
            "Check that the folder can be written to and has room, and that the file is not open "
            "elsewhere."
        )
        if error.errno in (errno.ELOOP, errno.ENAMETOOLONG):
            advice = "Choose another name."
        raise ExplainerError(f"Cannot write {path.name}: {reason}. {advice}") from None
