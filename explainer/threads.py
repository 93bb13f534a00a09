"""Sharing out work on long arrays, during which numpy and pyarrow let go of the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # `map`, perhaps threaded

MAX_THREADS = 4  # each holds working copies of a column
LONG_COLUMN = 500_000  # over fewer rows, threads lose about as often as they gain


def thread_count(most: int = MAX_THREADS) -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, most)


@contextmanager
def mapper(is_worth_threads: bool, most: int = MAX_THREADS) -> Iterator[Mapper]:
    """The work is divided in the same way with or without threads, so the results are the same."""
    if not is_worth_threads or (threads := thread_count(most)) == 1:
        yield map
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        yield pool.map


def mapped(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """For work that makes a few passes over `rows` rows for each item."""
    with mapper(rows >= LONG_COLUMN) as each:
        return list(each(work, items))
