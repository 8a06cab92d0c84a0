"""The array type for images and tensors, fast helpers for small arrays, and ImageNet's normalisation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import starmap
from struct import Struct
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def matrix(rows: Iterable[Iterable[float]], width: int = 4) -> Array:
    """Return rows of numbers, such as boxes, as an array. `np.array` is slow on named tuples and mixed types."""
    return np.frombuffer(bytearray().join(starmap(Struct(f"{width}d").pack, rows))).reshape(-1, width)


def ranks(values: Sequence[Any]) -> Array:
    """Return each value's place among the distinct ones, sorted."""
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return np.fromiter(map(places.__getitem__, values), int, len(values))


def clipped(values: Array, low: float | Array, high: float | Array) -> Array:
    """The same as `np.clip`, whose checks take longer than its work on a page's few values."""
    result: Array = np.minimum(np.maximum(values, low), high)
    return result


def interleaved(arrays: Sequence[Array] | Array) -> Array:
    """Return the first row of each array, then the second of each, and so on."""
    return np.asarray(arrays, float).swapaxes(0, 1).reshape(-1, *arrays[0].shape[1:])
