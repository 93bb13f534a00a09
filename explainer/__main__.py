"""The process that `explain` and `python -m explainer` start."""

import gc
import os
import signal
import sys
from types import FrameType

from explainer.app.cli import OWN_PROCESS, main


class Stopped(BaseException):
    """A signal to end. Like Ctrl-C, it unwinds the stack, so that no draft is left behind."""


def run() -> None:
    _fill_closed_streams()
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # `nohup` ignores one
            signal.signal(number, _stop)
    # A short process makes many objects and little garbage: collecting is a sixth of its time.
    gc.set_threshold(200_000, 50)
    # Once it has freed a block this large, glibc reuses memory for arrays instead of asking anew.
    bytes(31 * 2**20)
    # Our matrices are small, and idle BLAS threads spin on the cores that reading needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        main(prog_name="explain", obj=OWN_PROCESS)
    except Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
    finally:
        gc.freeze()


def _stop(number: int, frame: FrameType | None) -> None:
    signal.signal(number, signal.SIG_IGN)  # a second one must not cut the tidying short
    raise Stopped(number)


def _fill_closed_streams() -> None:
    """Or the next file opened would take a stream's number. Printing a result still fails."""
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_RDONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


if __name__ == "__main__":
    run()
