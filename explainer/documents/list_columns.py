"""The columns of a list that is to be written."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray


class AsTyped(NamedTuple):
    """Text from a delimited file, to be copied as it stands."""

    strings: Any  # a pyarrow ChunkedArray, with null for an empty cell
    decimal_mark: Callable[[], str | None]  # it may take a pass over the file to tell


class AsValues(NamedTuple):
    codes: NDArray[Any]  # each row's position in `values`; -1 is a blank
    values: Sequence[Any]


class AsNumbers(NamedTuple):
    numbers: NDArray[Any]  # integers, or finite floats with NaN for a blank


ListColumn = AsTyped | AsValues | AsNumbers
