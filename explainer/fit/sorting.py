"""A stable sort of floats that is several times faster than numpy's."""

import numpy as np

from explainer.model.schema import Bools, Floats, Ints


def sort_order(values: Floats) -> tuple[Ints, Bools]:
    """The order of the values, and where they rise along it.

    None may be NaN. What is sorted is their bits, of which the last give way to the row.
    """
    bits = (values + 0.0).view(np.int64)  # so that -0.0 ties with 0.0
    row_mask = 2 ** len(values).bit_length() - 1
    order = bits >> 63
    order &= 2**63 - 1
    order ^= bits  # integers that rise with the floats
    order &= ~row_mask
    order |= np.arange(len(values))
    order.sort()
    is_close = (order[1:] ^ order[:-1]).view(np.uint64) <= row_mask
    order &= row_mask
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # some differ only in those bits
        close = np.flatnonzero(np.append(is_close, False) | np.append(False, is_close))
        mended = close[ordered[close].argsort(kind="stable")]
        order[close], ordered[close] = order[mended], ordered[mended]
    return order, ordered[1:] != ordered[:-1]
