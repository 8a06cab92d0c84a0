"""Correct the perspective that remains once the rows are level, in which margins and columns lean or converge."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array

_LEANS = np.linspace(-0.2, 0.2, 41)  # slopes against the upright
_TAPERS = np.linspace(-0.4, 0.4, 33)  # by how much wider the print is at its foot than at its top
_LEAST_GAIN = 1.15  # in how well the ends line up, against leaving them
_RESTRAINT = 0.5  # of that gain, which a lean or a taper of 1 would cost


class Perspective(NamedTuple):
    """A shear and a taper of the print. Points are relative to its middle, and `height` is in the same pixels."""

    lean: float
    taper: float
    height: float

    def undone(self, points: Array) -> Array:
        xs, ys = points.T
        result: Array = (
            np.column_stack([xs - self.lean * ys, ys]) / (1 + self.taper * ys / self.height)[:, None]
        )
        return result

    def applied(self, points: Array) -> Array:
        xs, ys = (points / (1 - self.taper * points[:, 1] / self.height)[:, None]).T
        return np.column_stack([xs + self.lean * ys, ys])


def find_perspective(starts: Array, ends: Array, thickness: float) -> Perspective:
    """Return the perspective whose correction best aligns the lines' starts and ends vertically."""
    height = max(float(np.ptp(starts[:, 1])), thickness)

    def alignment(perspective: Perspective) -> float:
        pairs = sum(_pairs_in_line(perspective.undone(points)[:, 0], thickness) for points in (starts, ends))
        return pairs * (1 - _RESTRAINT * (abs(perspective.lean) + abs(perspective.taper)))

    best = max((Perspective(lean, taper, height) for lean, taper in product(_LEANS, _TAPERS)), key=alignment)
    none = Perspective(0, 0, height)
    return best if alignment(best) > _LEAST_GAIN * alignment(none) else none


def _pairs_in_line(xs: Array, slack: float) -> float:
    """Count the pairs of `xs` that are within `slack` of each other. Those within half of it count twice."""
    xs = np.sort(xs)
    return float(
        sum((xs.searchsorted(xs + reach) - np.arange(len(xs))).sum() for reach in (slack / 2, slack))
    )
