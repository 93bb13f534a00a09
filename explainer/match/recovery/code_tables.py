"""The whole numbers that a column's categories may have been turned into."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from explainer.match.raw_table import FEW_LEVELS, RawColumn, RawTable
from explainer.model.schema import Bools, Floats, Ints
from explainer.read.tables.cells import CodedCells
from explainer.read.tables.values import as_codes

ALWAYS_PERMUTED, MOST_PERMUTED = 4, 7  # categories
MOST_MERGED, MOST_SHARED, MOST_DIGITS = 4, 6, 6
PROBES = 300  # random orders of more categories: if one of these passes, nothing is proved
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"


class CodeTables(NamedTuple):
    codes: Floats  # (ways, levels + 1), the blank last; NaN for a level with no code
    is_alphabetical: Bools
    is_probe: Bools


def stated_table(column: RawColumn, stated: Mapping[str, float]) -> CodeTables:
    """The key "" stands for a blank."""
    keys = [key for key in stated if key]
    places = as_codes(CodedCells.of(column.levels.labels), keys, loosely=True)
    lookup = np.array([*(stated[key] for key in keys), np.nan, stated.get("", np.nan)])
    codes = lookup[np.append(np.nan_to_num(places, nan=-1), -1).astype(np.intp)]
    return CodeTables(codes[None, :], np.zeros(1, np.bool_), np.zeros(1, np.bool_))


def code_tables(column: RawColumn, rows: Ints, every_order: bool, shared: int = 0) -> CodeTables:
    """Alphabetical codes come first. `shared` is the size of a map that has more labels too."""
    levels = column.levels
    counts = np.bincount(levels.of_rows[rows], minlength=levels.blank + 1)
    parts = []
    for real in _real_levels(column, counts):
        for kind, ranks in (
            *_orders(column, real, counts, every_order),
            *_gapped(len(real), shared),
        ):
            for offset in (0, 1) if kind not in ("merged", "own") else (0,):
                codes = np.full((len(ranks), len(counts)), np.nan)
                codes[:, real] = ranks + offset
                for filled in _with_blanks(codes, real, counts, offset, kind == "alphabetical"):
                    parts.append((filled, kind))
    kinds = np.concatenate([np.full(len(codes), kind) for codes, kind in parts])
    codes = np.vstack([codes for codes, _ in parts])
    return CodeTables(codes, kinds == "alphabetical", kinds == "probe")


def _real_levels(column: RawColumn, counts: Ints) -> list[Ints]:
    """The levels that got a code: with or without those that read as blanks or lost their rows."""
    only_blank = np.arange(len(counts)) == len(counts) - 1
    choices = {
        tuple(np.flatnonzero(~blank & present).tolist()): None
        for blank in (column.blank_levels(False), column.blank_levels(True), only_blank)
        for present in (counts > 0, True)
    }
    return [np.array(choice) for choice in choices if choice] or [np.array([0])]


def _orders(
    column: RawColumn, real: Ints, counts: Ints, every_order: bool
) -> Iterator[tuple[str, Ints]]:
    """(ways, real levels): the rank of each."""
    size = len(real)
    yield "alphabetical", np.arange(size)[None, :]
    if size <= (MOST_PERMUTED if every_order else ALWAYS_PERMUTED):
        yield "other", np.array(list(permutations(range(size)))[1:], np.intp).reshape(-1, size)
    else:
        folded = [str(column.levels.labels[level]).strip().casefold() for level in real]
        firsts = column.first_rows
        present = column.levels.of_rows[firsts]
        keys = (
            np.array(folded),
            firsts[np.searchsorted(present, real)],
            -counts[real],
            counts[real],
        )
        ranks = np.array([np.argsort(np.argsort(key, kind="stable")) for key in keys])
        yield "other", ranks[(ranks != np.arange(size)).any(axis=1)]
        if every_order and column.has_few_levels:
            ordered = np.tile(np.arange(size), (PROBES, 1))
            yield "probe", np.random.default_rng(0).permuted(ordered, axis=1)
    yield from _calendar([str(column.levels.labels[level]) for level in real])
    if (own := own_numbers([str(column.levels.labels[level]) for level in real])) is not None:
        yield "own", own
    if 2 < size <= MOST_MERGED:  # such as No and "No phone service", both 0
        yield "merged", np.array(list(product((0, 1), repeat=size))[1:-1])


def label_statistics(column: RawColumn, outcome: RawColumn, rows: Ints) -> Iterator[Floats]:
    """Codes that are each label's count, its share, or the mean or median outcome of its rows."""
    levels, blank = column.levels.of_rows[rows], column.levels.blank
    counts = np.append(np.bincount(levels, minlength=blank)[:blank], np.nan)
    yield from (counts, counts / max(np.nansum(counts), 1))
    if outcome.numbers is not None and column.has_few_levels:
        groups = [outcome.numbers[rows][levels == level] for level in range(blank)]
        for average in (np.mean, np.median):
            yield np.array([*(average(x) if len(x) else np.nan for x in groups), np.nan])


def shared_size(column: RawColumn, table: RawTable) -> int:
    """Of the widest column that has all its labels, and could have been mapped with it."""
    texts = (x for x in table.columns.values() if x.numbers is None and x.has_few_levels)
    wider = (x.levels for x in texts if set(x.levels.labels) > set(column.levels.labels))
    return max((x.blank for x in wider if x.blank <= MOST_SHARED), default=0)


def _gapped(size: int, shared: int) -> Iterator[tuple[str, Ints]]:
    if size < shared:
        yield "other", np.array([x for x in permutations(range(shared), size) if max(x) >= size])


def _calendar(labels: list[str]) -> Iterator[tuple[str, Ints]]:
    starts = [label.strip().lower()[:3] for label in labels]
    if len(starts) > MOST_PERMUTED and set(starts) <= set(MONTHS):
        yield "other", np.array([[MONTHS.index(start) for start in starts]])
    if sorted(starts) == sorted(WEEKDAYS):
        days = np.array([WEEKDAYS.index(start) for start in starts])
        yield "other", np.array([days, (days + 1) % 7])
        yield "merged", np.array([days >= 5], dtype=np.intp)


def own_numbers(labels: list[str]) -> Ints | None:
    """Labels such as "two", "3+" or "36 months" become their numbers, and "3+" may become 4."""
    digits = {word: str(number) for number, word in enumerate(NUMBER_WORDS.split())}
    found = [re.findall(r"\d+", digits.get(label.strip().lower(), label)) for label in labels]
    if len(labels) > FEW_LEVELS or any(len(x) != 1 or len(x[0]) > MOST_DIGITS for x in found):
        return None
    numbers = np.array([int(each[0]) for each in found])
    ways = np.unique([numbers, numbers + [x.strip().endswith("+") for x in labels]], axis=0)
    is_new = [len(set(way)) == len(way) and np.ptp(way) >= len(way) for way in ways]
    return np.asarray(ways[is_new]) if any(is_new) else None


def _with_blanks(
    codes: Floats, real: Ints, counts: Ints, offset: int, is_alphabetical: bool
) -> Iterator[Floats]:
    """The other levels stay blank, get a code of their own, or are filled in."""
    others = np.setdiff1d(np.flatnonzero(counts), real)
    yield codes
    if not len(others) or not len(codes):
        return
    known, weights = codes[:, real], counts[real]
    fills = [known.max(axis=1) + 1, np.full(len(codes), offset - 1.0), known[:, weights.argmax()]]
    fills += [known @ weights / max(weights.sum(), 1), np.full(len(codes), float(offset))]
    for fill in fills:
        filled = codes.copy()
        filled[:, others] = fill[:, None]
        yield filled
    # Filled with a word such as "Unknown", a blank takes that word's place in the alphabet.
    for place in range(offset, offset + len(real)) if is_alphabetical and len(real) < 60 else ():
        filled = codes + (codes >= place)
        filled[:, others] = place
        yield filled
