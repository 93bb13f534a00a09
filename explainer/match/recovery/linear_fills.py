"""Tells a linear model's rival fills for blanks from its rival codes, and whether they matter."""

import numpy as np

from explainer.match.recovery.options import Options
from explainer.match.recovery.slopes import Slopes
from explainer.model.schema import Bools, Floats


def but_for_blanks(options: list[Options]) -> list[Options]:
    """Without the rivals that only treat blanks otherwise."""
    own, *rivals = options
    if has_fill(own):
        rivals = [each.take(np.flatnonzero(~_in_same_order(own, each))) for each in rivals]
    return [own, *filter(len, rivals)]


def _in_same_order(own: Options, others: Options) -> Bools:
    def order(each: Options) -> Floats:
        codes = np.nan_to_num(each.table[:, :-1])
        return np.asarray(np.sign(codes[:, :, None] - codes[:, None, :]))

    return np.asarray((order(others) == order(own)).all(axis=(1, 2)))


def telling_fill(slopes: Slopes, index: int, options: list[Options]) -> Options | None:
    """A rival fill under which the model would answer some row otherwise."""
    own = slopes.chosen[index]
    for each in options[1:] if has_fill(own) else ():
        for way in np.flatnonzero(_in_same_order(own, each)).tolist():
            theirs, ours = slopes.verdicts(index, each.take([way])), slopes.verdicts(index, own)
            if not np.allclose(theirs, ours, rtol=1e-4):
                return each.take([way])
    return None


def has_fill(own: Options) -> bool:
    return not np.isnan(own.table[0, -1])


def is_shifted(own: Options, others: Options) -> Bools:
    """Codes from 1 in place of 0 say nothing else of any category. A fill must be the same."""
    shifts = np.nan_to_num(others.table - own.table)
    if own.form != "codes":
        return np.asarray(shifts[:, 0] == 0)
    return np.asarray(np.ptp(shifts[:, np.unique(own.of_rows)], axis=1) == 0)
