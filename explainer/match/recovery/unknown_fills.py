"""Where all but a fill is settled, the rows with that blank are left out and no fill is claimed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from explainer.match.recovery.options import Options
from explainer.model.schema import Ints
from explainer.read.models.preparation import Recoding

# The share of rows that may go: few where there is a test, since it should be the true one.
FEW_BLANKS, MOST_BLANKS = 0.01, 0.25


def differ_only_in_blanks(options: Sequence[Options]) -> bool:
    first = options[0]
    if any(x.raw is not first.raw or x.is_open or x.ingredient.banding for x in options):
        return False
    if first.form == "dummy" and any(each.ingredient != first.ingredient for each in options):
        return False  # the first is the one that is kept, and only codes could refuse the blanks
    recorded = np.flatnonzero(~first.raw.blank_rows(by_hand=False))
    rows = recorded[np.unique(first.raw.fingerprint[recorded], return_index=True)[1]][:1_000]
    values = np.vstack([each.values(rows) for each in options])
    return bool((values == values[0]).all())


def blank_share(doubted: Iterable[Sequence[Options]], rows: Ints) -> float:
    blanks = [options[0].raw.blank_rows(by_hand=True)[rows] for options in doubted]
    return float(np.any(blanks, axis=0).mean()) if blanks else 0.0


def refusing_blanks(
    recodings: Sequence[Recoding | None], inputs: Collection[int]
) -> tuple[Recoding | None, ...]:
    return tuple(
        _refusing(each) if each and index in inputs else each
        for index, each in enumerate(recodings)
    )


def _refusing(recoding: Recoding) -> Recoding:
    labels = () if recoding.form == "label" else recoding.labels
    return replace(recoding, labels=labels, blank=np.nan, refuses_blank=True)
