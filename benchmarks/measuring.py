"""How every benchmark takes its figures and prints them. A job, when called, gives its `Cost`."""

import os
import shlex
import subprocess
import sys
import tracemalloc
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

ROUNDS = 7
LONG = 6  # seconds: warm caches make little difference to a job this slow
RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10

# A process's peak memory starts from its parent's, so a tiny parent starts it and times it.
PARENT = """
import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0.0  # known only for a process

    def __str__(self):
        time = f"{self.seconds:,.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1e3:.1f} ms"
        return f"{time}, {self.megabytes:,.0f} MB" if self.megabytes else time


def command(line):
    """The job of running `explain` with these arguments."""
    return _process(Path(sys.executable).with_name("explain"), *shlex.split(line))


def script(code):
    """The job of running this code in a new Python."""
    return _process(sys.executable, "-c", code)


def _process(*arguments):
    def job():
        as_for_users = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        parent = [sys.executable, "-S", "-c", PARENT, *arguments]
        done = subprocess.run(parent, env=as_for_users, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"This failed: {arguments}\n{done.stderr}")
        seconds, peak = map(float, done.stdout.split())
        return Cost(seconds, peak / RSS_PER_MEGABYTE)

    return job


def call(function, *arguments):
    """The job of calling a function in this process."""

    def job():
        start = perf_counter()
        function(*arguments)
        return Cost(perf_counter() - start)

    return job


def medians(jobs, budget):
    """Each job's median cost. The jobs take turns, so that a slow spell falls on all of them.

    A job's first run only warms the caches, unless it is long. The job drops out once the runs
    that count add up to `budget` seconds.
    """
    firsts = {job: job() for job in dict.fromkeys(jobs)}
    costs = {job: [first] if first.seconds > LONG else [] for job, first in firsts.items()}
    for _ in range(ROUNDS):
        for job, runs in costs.items():
            if sum(run.seconds for run in runs) < budget:
                runs.append(job())
    return {job: Cost(*map(median, zip(*runs, strict=True))) for job, runs in costs.items()}


def allocated(function, *arguments):
    """The most bytes that a call holds at once."""
    tracemalloc.start()
    function(*arguments)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def print_table(headings, rows, labels=1):
    """In Markdown, each row as it comes. The columns after the first `labels` hold figures."""
    _print_row(headings)
    _print_row(["---"] * labels + ["--:"] * (len(headings) - labels))
    for row in rows:
        _print_row(row)
    print()


def _print_row(cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


class Goal(NamedTuple):
    name: str
    ours: object
    against: str
    theirs: object
    at_most: float


def print_goals(goals, budget):
    costs = medians([job for goal in goals for job in (goal.ours, goal.theirs)], budget)

    def row(goal):
        ours, theirs = costs[goal.ours], costs[goal.theirs]
        ratio = ours.seconds / theirs.seconds
        met = "yes" if ratio <= goal.at_most else "**no**"
        return goal.name, goal.against, ours, theirs, f"{ratio:.3g}", goal.at_most, met

    headings = ("Our job", "Against", "Ours", "Theirs", "Ratio", "At most", "Met")
    print_table(headings, map(row, goals), labels=2)
