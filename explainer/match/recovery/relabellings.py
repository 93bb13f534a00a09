"""Blanks and labels that a model's encoder never met, though its training rows have them."""

from dataclasses import replace

import numpy as np

from explainer.match.recovery.options import Options
from explainer.model.schema import Column, Ints

MOST_TRIED = 4  # of the encoder's labels


def relabellings(
    plain: Options, read_as: Column, kept: Ints, training: Ints, may_stay: bool
) -> Options | None:
    """Each label that all of them may have become. None where there is nothing to explain.

    With `may_stay`, the last way leaves blanks as they are, as a booster's own categories can.
    """
    count, levels = len(read_as.categories), plain.raw.levels
    is_blank = np.isnan(plain.of_rows) & (not read_as.has_blanks)
    is_blank &= is_blank[training].any()
    is_unknown = plain.of_rows == count
    unknown = np.unique(levels.of_rows[training][is_unknown[training]])
    if not np.isin(levels.of_rows[kept][is_unknown[kept]], unknown).all():
        return None  # a label that only the test has may have been changed, or not
    is_changed = is_blank | np.isin(levels.of_rows, unknown)
    if not count or not is_changed.any() or (np.isnan(plain.of_rows) & ~is_changed).any():
        return None
    counts = np.bincount(plain.of_rows[~is_changed].astype(np.intp), minlength=count)[:count]
    commonest = np.argsort(-counts, kind="stable")[: MOST_TRIED if len(unknown) else 1]
    ways = list(dict.fromkeys([*np.flatnonzero(counts == 0)[:MOST_TRIED], *commonest]))
    if may_stay and read_as.takes_blank and not len(unknown):
        ways.append(np.nan)
    of_rows = np.where(is_changed, np.nan, plain.of_rows)
    old = [levels.labels[level] for level in unknown if level != levels.blank]
    return replace(
        Options.unscaled(plain.raw, "number", of_rows, np.array(ways, float)[:, None]),
        categories=read_as.categories,
        relabelled=(*old, "") if is_blank.any() else tuple(old),
    )
