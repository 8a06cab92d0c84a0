"""A smooth map from one picture's places to another's, given on a coarse grid."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import rotate_back

_STRIPE = 512  # rows that are remapped at once, to bound the memory


@dataclass(frozen=True)
class Warp:
    """A map from target pixels to source points.

    `grid` has a source point for each of its nodes, which lie evenly from corner to corner of the target.
    """

    grid: Array
    width: int
    height: int

    def sources_of(self, points: Array) -> Array:
        return sampled(self.grid, points / (self.width, self.height))

    def apply(self, image: Array) -> Array:
        columns = self._along(self.grid.swapaxes(0, 1), self.width).swapaxes(0, 1)
        stripes = []
        for top in range(0, self.height, _STRIPE):
            sources = self._along(columns, self.height, slice(top, top + _STRIPE)) - np.float32(0.5)
            stripes.append(cv2.remap(image, sources, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))
        return np.concatenate(stripes)

    def rotated_back(self, rotation: int) -> Warp:
        """Return the warp with its target rotated as `rotate_back` rotates an image."""
        size = (self.height, self.width) if rotation % 180 else (self.width, self.height)
        return Warp(rotate_back(self.grid, rotation), *size)

    def then(self, matrix: Array) -> Warp:
        """Return the warp with its source points transformed by an affine matrix."""
        return Warp(self.grid @ matrix[:2, :2].T + matrix[:2, 2], self.width, self.height)

    @staticmethod
    def _along(nodes: Array, length: int, part: slice = slice(None)) -> Array:
        """Interpolate along the first axis to the centres of `length` pixels."""
        places = (np.arange(length)[part] + 0.5) / length * (len(nodes) - 1)
        before, share = places.astype(int), (places % 1).astype(np.float32)[:, None, None]
        result: Array = nodes[before] * (1 - share) + nodes[before + 1] * share
        return result.astype(np.float32)


def corner_weights(shape: tuple[int, ...], places: Array) -> tuple[Array, Array]:
    """Return the four surrounding nodes of each place, and their bilinear weights. Places run from 0 to 1."""
    last = np.array([shape[1], shape[0]]) - 1
    cells = np.clip(places * last, 0, last - 1).astype(int)
    across, down = (places * last - cells).T
    first = cells[:, 1] * shape[1] + cells[:, 0]
    nodes = first[:, None] + np.array([0, 1, shape[1], shape[1] + 1])
    weights = [(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down]
    return nodes, np.column_stack(weights)


def sampled(grid: Array, places: Array) -> Array:
    """Interpolate a grid's vectors bilinearly at `places`, which run from 0 to 1."""
    nodes, weights = corner_weights(grid.shape, places)
    result: Array = (grid.reshape(-1, grid.shape[2])[nodes] * weights[..., None]).sum(axis=1)
    return result
