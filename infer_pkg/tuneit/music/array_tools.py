"""numpy's operations, in forms that are several times faster on our arrays.

numpy copies a table field by field, unless its rows are only bytes to it. `take` and `compress` know that and indexing
does not, which is why they are used on long tables.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuneit.music.arrays import Indices, Ints, Mask

FEW = 8  # choices, which are quicker to compare than to search


def joined(*pieces: ArrayLike) -> NDArray[Any]:
    """Tables of one kind, or numbers and rows of numbers, end to end."""
    arrays = [np.asarray(piece) for piece in pieces]
    if not (kind := arrays[0].dtype).names:
        return np.concatenate(arrays, axis=None)
    return np.concatenate([table.view(f"V{kind.itemsize}") for table in arrays]).view(kind)


def copied(table: NDArray[np.void]) -> NDArray[np.void]:
    return joined(table)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """In ascending order."""
    values = np.sort(values, axis=None)
    return values[joined(True, values[1:] != values[:-1])[: len(values)]]


def stable_order(keys: Ints) -> Indices:
    """The stable argsort, of keys that leave room in 63 bits for a row's number. Only a plain sort is vectorised."""
    bits = len(keys).bit_length()
    return np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & (1 << bits) - 1


def numbered(keys: Ints) -> Indices:
    """Each key's place among the distinct ones."""
    order, numbers = stable_order(keys), np.empty(len(keys), int)
    ordered = keys[order]
    numbers[order] = joined(False, ordered[1:] != ordered[:-1])[: len(keys)].cumsum()
    return numbers


def is_in(values: NDArray[Any], choices: ArrayLike) -> Mask:
    if (ordered := np.sort(choices, axis=None)).size <= FEW:
        return np.equal.outer(ordered, values).any(axis=0)
    return ordered.take(ordered.searchsorted(values), mode="clip") == values


def median(values: ArrayLike) -> Any:
    ordered = np.sort(values, axis=None)
    return ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1].mean()


def percentile(values: NDArray[Any], ranks: ArrayLike) -> Any:
    return np.interp(np.multiply(ranks, (len(values) - 1) / 100), np.arange(len(values)), np.sort(values))
