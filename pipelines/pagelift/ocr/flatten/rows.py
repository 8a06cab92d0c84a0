"""Measure the slope along each text line of a bent page, and fit a smooth field to those slopes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.warp import corner_weights, sampled

_NODES = (9, 13)  # of the field, down and across
_STEP = 3.0  # thicknesses of a line's core, between two measurements along it
_POINTS_IN_STEP = 16  # of its outline
_THICKEST = 1.6  # against the line's usual thickness; where it is thicker, it has run into another line
_STEEPEST = 1.0  # a slope
_STIFFNESS = 1.0  # of the field against bending, in measurements
_OUTLIER = 0.04  # a difference in slope, from which a measurement counts half
_ROUNDS = 4  # of weighing the measurements anew
_STEPS = 32  # in which a row is followed


class Slopes(NamedTuple):
    places: Array
    values: Array
    thickness: float  # of the usual line's core
    line_count: int


def slopes_along(cores: Sequence[Array]) -> Slopes | None:
    """Measure slopes along the lines' cores. Return None if no line is long enough."""
    measured = [found for core in cores if (found := _middle_line(core))]
    if not measured:
        return None
    starts, ends = (np.vstack([points[part] for points, _ in measured]) for part in (np.s_[:-1], np.s_[1:]))
    values = (ends - starts)[:, 1] / (ends - starts)[:, 0]
    is_level = np.abs(values) < _STEEPEST
    thickness = float(np.median([own for _, own in measured]))
    slopes = Slopes(((starts + ends) / 2)[is_level], values[is_level], thickness, len(measured))
    return slopes if is_level.any() else None


def _middle_line(core: Array) -> tuple[Array, float] | None:
    """Return points along a core's centre line, and its thickness. Return None if it is too short."""
    outline = np.vstack([core, core[:1]])
    distances = np.append(0, np.hypot(*np.diff(outline, axis=0).T).cumsum())
    thickness = max(1.0, 2 * cv2.contourArea(core.astype(np.float32)) / max(distances[-1], 1))
    left, right = core[:, 0].min() + thickness, core[:, 0].max() - thickness
    if (count := int((right - left) / (_STEP * thickness))) < 2:
        return None
    along = np.arange(0, distances[-1], _STEP * thickness / _POINTS_IN_STEP)
    xs, ys = (np.interp(along, distances, side) for side in outline.T)
    inside = (left < xs) & (xs < right)
    steps = ((xs[inside] - left) / (right - left) * count).astype(int)
    tops, feet = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(tops, steps, ys[inside])
    np.maximum.at(feet, steps, ys[inside])
    sizes = np.bincount(steps, minlength=count).clip(1)
    points = np.column_stack([np.bincount(steps, side[inside], count) / sizes for side in (xs, ys)])
    points = points[np.isfinite(tops) & (feet - tops < _THICKEST * np.median(feet - tops) + 1)]
    return (points, thickness) if len(points) > 1 else None


@dataclass(frozen=True)
class SlopeField:
    nodes: Array
    area: Box

    @classmethod
    def fitted(cls, slopes: Slopes, area: Box) -> SlopeField:
        """Fit the field by iteratively reweighted least squares, which gives outliers less weight."""
        nodes, weights = corner_weights(_NODES, (slopes.places - area[:2]) / (area.width, area.height))
        design = np.zeros((len(nodes), _NODES[0] * _NODES[1]))
        np.put_along_axis(design, nodes, weights, axis=1)
        usual = np.median(slopes.values)
        errors = np.zeros(len(nodes))
        for _ in range(_ROUNDS):
            trusted = design.T / (1 + (errors / _OUTLIER) ** 2)
            field = usual + np.linalg.solve(trusted @ design + _bending(), trusted @ (slopes.values - usual))
            errors = design @ field - slopes.values
        return cls(field.reshape(*_NODES, 1), area)

    def at(self, points: Array) -> Array:
        """Return the slope at each point. Beyond the print, it is the slope at the print's edge."""
        places = (points - self.area[:2]) / (self.area.width, self.area.height)
        return sampled(self.nodes, places.clip(0, 1))[:, 0]

    def followed(self, points: Array, xs: Array | float) -> Array:
        """Trace the text row through each point along the field, and return its position at `xs`."""
        points, run = points.astype(float), (xs - points[:, 0]) / _STEPS
        for _ in range(_STEPS):
            halfway = points + np.column_stack([run / 2, np.zeros_like(run)])
            points = points + np.column_stack([run, run * self.at(halfway)])
        return points


@cache
def _bending() -> Array:
    """Return the regularisation matrix that penalises bending of the field.

    It includes a slight pull to the usual slope, which decides where there are no lines.
    """
    every = np.eye(_NODES[0] * _NODES[1]).reshape(*_NODES, -1)
    bends = [
        np.diff(every, 2, axis=0),
        np.diff(every, 2, axis=1) / 2,
        np.diff(np.diff(every, axis=0), axis=1) / 2,
    ]
    rows = np.vstack([bend.reshape(-1, every.shape[2]) for bend in bends])
    result: Array = _STIFFNESS * rows.T @ rows + 0.01 * np.eye(every.shape[2])
    return result
