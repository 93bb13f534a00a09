"""Where pages get set: here, or in a second process that the command line starts early.

Importing WeasyPrint is a fifth of a small PDF's time. A second core can do it during the analysis.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple


class SetPages(NamedTuple):
    pdf: bytes
    anchors: list[dict[str, float]]  # the ids on each page, with their points from its top edge


_PROCESS: ContextVar[subprocess.Popen[bytes] | None] = ContextVar("process", default=None)


def typeset(html: str) -> SetPages:
    process = _PROCESS.get()
    if process and process.stdin and process.stdout:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            pickle.dump(html, process.stdin)
            process.stdin.flush()
            return SetPages(*pickle.load(process.stdout))
    # If the second process failed, this meets the same fault and raises it where it can be seen.
    from explainer.documents.html_to_pdf import set_pages

    return SetPages(*set_pages(html))


@contextmanager
def second_process() -> Iterator[None]:
    """A new Python, not a fork, so it is safe whatever threads this process has started."""
    command = [sys.executable, "-P", "-m", __name__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, **pipes)  # type: ignore[call-overload]
    token = _PROCESS.set(process)
    try:
        yield
    finally:
        _PROCESS.reset(token)
        process.communicate()


def _serve() -> None:
    """Until its input closes, as it does however the first process ends."""
    import gc
    import os
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000, 50)
    try:
        from explainer.documents.html_to_pdf import set_pages, warm_up

        warm_up()
        while True:
            pickle.dump(set_pages(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # the first process waits for this one, which has nothing to tidy


if __name__ == "__main__":
    _serve()
