"""The recodings of one column that are still possible, held so that all are tried at once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explainer.match.raw_table import RawColumn
from explainer.model.schema import Bools, Floats, Ints, Label
from explainer.read.models.preparation import Form, Recoding

MOST_WAYS_LISTED = 200
_LABELLED = ("codes", "dummy")

# A flag for one side of a limit; a flag for a range; a rising number for each; or just these.
Banding = Literal["limit", "range", "rising"] | Recoding


class Ingredient(NamedTuple):
    """What an input is made from: a whole column, or the rows that have one of its labels."""

    column: str
    level: int | None = None
    banding: Banding | None = None


@dataclass(frozen=True, eq=False)
class Options:
    raw: RawColumn
    form: Form
    level: int | None  # of a dummy
    of_rows: NDArray[Any]  # each row's number, or for codes its level
    table: Floats  # (ways, levels) codes, or (ways, 1): the number that a blank becomes
    centres: Floats
    spreads: Floats
    scalers: NDArray[np.str_]  # "" where there is none
    is_alphabetical: Bools
    is_probe: Bools
    fills: Ints  # a bit for each way of filling blanks that gives this one
    limits: tuple[float, ...] = field(default=(), kw_only=True)  # as in a `Recoding`
    categories: tuple[Label | None, ...] = field(default=(), kw_only=True)  # that rows stand for
    relabelled: tuple[Label, ...] = field(default=(), kw_only=True)  # those held as blanks

    @classmethod
    def unscaled(
        cls,
        raw: RawColumn,
        form: Form,
        of_rows: NDArray[Any],
        table: Floats,
        level: int | None = None,
    ) -> "Options":
        ways, no = len(table), np.zeros(len(table), dtype=np.bool_)
        scalers = np.full(ways, "", dtype="U32")
        return cls(
            raw,
            form,
            level,
            of_rows,
            table,
            np.zeros(ways),
            np.ones(ways),
            scalers,
            no,
            no,
            np.full(ways, -1),
        )

    def __len__(self) -> int:
        return len(self.table)

    @property
    def ingredient(self) -> Ingredient:
        return Ingredient(self.raw.name, self.level)

    @property
    def is_amount(self) -> bool:
        return self.form not in ("codes", "dummy") and not self.raw.is_flag

    @property
    def is_open(self) -> bool:
        """Whether its codes are only ranges so far."""
        return False

    def at_cut(self, edge: float, rows: Ints) -> "Options":
        return self

    def closed(self) -> "Options":
        return self

    def take(self, which: Bools | Ints | slice | list[int]) -> "Options":
        names = ("table", "centres", "spreads", "scalers", "is_alphabetical", "is_probe", "fills")
        return replace(self, **{name: getattr(self, name)[which] for name in names})

    @cached_property
    def _scaled_table(self) -> Floats:
        return np.asarray((self.table - self.centres[:, None]) / self.spreads[:, None])

    def values(self, rows: Ints) -> Floats:
        """(ways, rows): what the model was given."""
        own = self.of_rows[rows]
        if self.form == "codes":
            return self._scaled_table[:, own]
        values = (own - self.centres[:, None]) / self.spreads[:, None]
        blank = np.isnan(own)
        return np.where(blank, self._scaled_table, values) if blank.any() else values

    def grouped(self, rows: Ints, amounts: Floats) -> tuple[Floats, Floats, Ints | slice]:
        """The same for groups of equal rows; each group's total amounts; and each row's group."""
        if self.form != "codes":
            return self.values(rows), amounts, slice(None)
        own, levels = self.of_rows[rows], self.table.shape[1]
        present = np.bincount(own, minlength=levels) > 0
        totals = np.array([np.bincount(own, each, levels) for each in amounts], float)
        return self._scaled_table[:, present], totals[:, present], (present.cumsum() - 1)[own]

    def recoding(self) -> Recoding:
        """The first of them."""
        scale = float(self.centres[0]), float(self.spreads[0]), str(self.scalers[0])
        if self.categories and not np.isnan(fill := self.table[0, -1]):
            label = self.categories[int(fill)]
            return Recoding(
                self.raw.name, "label", () if label is None else (label, *self.relabelled)
            )
        plain = Recoding(self.raw.name, self.form, (), (), None, float(self.table[0, -1]), *scale)
        plain = replace(plain, is_percentage=self.raw.is_percentage and self.form not in _LABELLED)
        plain = replace(plain, limits=self.limits)
        if self.raw.is_duration and self.form == "number" and plain.scaler in ("", "units"):
            return replace(plain, scaler="days")
        if self.form == "dummy":
            blank = 1.0 if plain.blank == 1 else np.nan
            return replace(plain, labels=self.raw.levels.labels, equals=self.level, blank=blank)
        if self.form == "ranks":
            labels = self.raw.levels.labels
            return replace(
                plain,
                labels=labels,
                codes=tuple((np.arange(len(labels)) + np.nanmin(self.of_rows)).tolist()),
            )
        if self.form != "codes":
            return plain
        coded: dict[Label, float] = {
            label: code
            for label, code in zip(self.raw.levels.labels, self.table[0].tolist(), strict=False)
            if code == code
        }
        return replace(plain, labels=tuple(coded), codes=tuple(coded.values()))


def are_alike(choices: list[Options], within: float = 1e-9) -> bool:
    """Whether all of them give the model the same values, to this share of their size."""
    if len({each.raw.name for each in choices}) > 1 or any(each.is_open for each in choices):
        return False
    if len(choices) == 1 and len(choices[0]) == 1:
        return True
    if sum(map(len, choices)) > 64:
        return False
    values = np.vstack([each.values(telling_rows(choices)) for each in choices])
    tolerance = within * max(float(np.nan_to_num(np.abs(values[0])).mean()), 1e-300)
    return bool(np.isclose(values, values[0], rtol=within, atol=tolerance, equal_nan=True).all())


def passing_codes(live: Iterable[list[Options]]) -> dict[str, list[Recoding]]:
    """For each column whose codes are in doubt, ways that remain: those from 0 first."""
    found = {}
    for options in live:
        ways: dict[bytes, Options] = {}
        for each in (
            x for x in options if x.form == "codes" and not (x.is_open or x.ingredient.banding)
        ):
            lowest = np.fmin.reduce(each.table[:, :-1], axis=1)
            for way in np.lexsort((~each.is_alphabetical, lowest))[:MOST_WAYS_LISTED]:
                ways.setdefault(each.table[way].tobytes(), each.take([way]))
        if len(ways) > 1:
            found[options[0].raw.name] = [each.recoding() for each in ways.values()]
    return found


def telling_rows(choices: list[Options]) -> Ints:
    """A few rows that show any difference: one of each level, or the ends and a blank."""
    raw = choices[0].raw
    if banded := [each.of_rows for each in choices if each.ingredient.banding]:
        return np.concatenate([np.unique(x, return_index=True)[1] for x in banded])
    if any(each.form in ("codes", "dummy") for each in choices) and raw.has_few_levels:
        return raw.first_rows
    own = choices[0].of_rows
    blank = np.isnan(own)
    ends = np.where(blank, np.inf, own).argmin(), np.where(blank, -np.inf, own).argmax()
    return np.array([*ends, blank.argmax(), *range(min(len(own), 20))])
