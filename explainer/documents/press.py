"""Where pages get set: here, or in a second process that the command line starts early.

Importing WeasyPrint is a fifth of a small PDF's time. A second core can do it during the analysis.
"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple


class Proof(NamedTuple):
    pdf: bytes
    anchors: list[dict[str, float]]  # the ids on each page, with their points from its top edge


_LINE: ContextVar[Any] = ContextVar("line", default=None)  # to the second process


def typeset(html: str) -> Proof:
    if (line := _LINE.get()) is not None:
        with suppress(EOFError, OSError):
            line.send(html)
            return Proof(*line.recv())
    # If the second process failed, this meets the same fault and raises it where it can be seen.
    from explainer.documents.typesetter import set_pages

    return Proof(*set_pages(html))


@contextmanager
def warming_up() -> Iterator[None]:
    """Forking is safe only on Linux, and only before numpy has started any thread."""
    if sys.platform != "linux" or "numpy" in sys.modules:
        yield
        return
    import multiprocessing

    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, ours))
    process.start()
    theirs.close()
    token = _LINE.set(ours)
    try:
        yield
    finally:
        _LINE.reset(token)
        ours.close()
        process.join()


def _serve(line: Any, parents_end: Any) -> None:
    """Until the line closes, as it does however the first process ends."""
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(Exception):
        from explainer.documents.typesetter import set_pages, weasyprint

        weasyprint()
        while True:
            line.send(set_pages(line.recv()))
