"""The process that `explain` and `python -m explainer` start."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from types import FrameType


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
    status = 1
    atexit.register(lambda: _leave(status))  # the first to be registered is the last to run
    try:
        from explainer.app.cli import OWN_PROCESS, main

        main(prog_name="explain", obj=OWN_PROCESS)
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    except Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])


def _leave(status: int) -> None:
    """Every file is closed by now. Python would go on to free each object, which takes time."""
    with suppress(OSError, ValueError):  # Python's own exit then reports it
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)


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
