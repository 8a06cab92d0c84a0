"""Measure the colours, marks and panels around each line from the rendered page, so that scans work too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pagelift.geometry.arrays import Array, clipped, matrix
from pagelift.geometry.imaging import grey
from pagelift.geometry.rules import Rules
from pagelift.records.items import TextLine, usual_size

_SAMPLES = 5  # pixels along each of a line's long sides, from which its background is told
_CLEARANCE = 1  # points between a line's ink and those pixels
_WHITE = 255
_STEP = 2  # points to a pixel, in the maps of edges
_EDGE = 9  # the least change of shade that is an edge
_RULE_WIDTH = 4  # pixels that a rule's edges take in those maps
# Where marks are counted: how far each window's left, top, right and foot lie from these sides of the line, in ems.
_WINDOWS = (
    ((0, 1, 0, 3), (-2, 0, 0, 0)),  # where a bullet would be
    ((0, 1, 0, 3), (-8, -1, 0, 1)),
    ((2, 1, 2, 3), (0, -1, 8, 1)),
    ((0, 1, 2, 1), (0, -4, 0, 0)),
    ((0, 3, 2, 3), (0, 0, 0, 4)),
    ((0, 1, 2, 3), (-1.5, -1.5, 1.5, 1.5)),
    ((0, 1, 2, 3), (-9, -9, 9, 9)),
)
_SIDES, _OFFSETS = map(np.array, zip(*_WINDOWS, strict=True))


@dataclass(frozen=True)
class Surroundings:
    """Pixel measurements around the lines. Each array has a row for each line.

    A panel is a plain area bounded by edges: a card, a cell, or the page.
    """

    colours: Array  # the RGB of its background and then the mean RGB within it, from 0 to 1
    marks: Array  # for each window, the share of it that has edges other than rules; and then that has rules
    panels: Array  # its panel's number; 0 where the ground is not plain
    panel_boxes: Array  # in points
    panel_fill: Array  # the share of that box that the panel takes


def surroundings_of(preview: Array, lines: Sequence[TextLine], rules: Rules) -> Surroundings:
    """Measure the surroundings of each line. `preview` has one pixel per point."""
    boxes = matrix([line.tight_box for line in lines])
    colours = _colours(preview, boxes)
    edges = _edges(preview, boxes, colours[:, :3])
    drawn = _drawn(rules, edges.shape)
    ruled = cv2.dilate(drawn, np.ones((_RULE_WIDTH, _RULE_WIDTH), np.uint8))
    marks = _shares([cv2.subtract(edges, ruled), ruled], boxes / _STEP, usual_size(lines) / _STEP)
    centres = _pixels((boxes[:, :2] + boxes[:, 2:]) / 2 / _STEP, edges)
    return Surroundings(colours, marks, *_panels(edges | drawn, *centres.T))


def _panels(edges: Array, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Return the number, the box and the fill of the panel at each of these pixels."""
    # Most rows are the same as the one above, and each run of those is labelled as one.
    tops = np.flatnonzero(np.concatenate([[True], (edges[1:] != edges[:-1]).any(axis=1), [True]]))
    _, numbers, measures, _ = cv2.connectedComponentsWithStats(1 - edges[tops[:-1]], connectivity=4)
    own, heights = numbers[tops.searchsorted(y, "right") - 1, x], np.diff(tops)
    repeated = np.bincount(
        numbers[heights > 1].ravel(), np.repeat(heights[heights > 1] - 1.0, edges.shape[1]), len(measures)
    )
    left, first, width, rows, area = measures[own].T
    top, foot = tops[first], tops[first + rows]
    fill = (area + repeated[own]) / np.maximum(width * (foot - top), 1)
    return own, _STEP * np.column_stack([left, top, left + width, foot]), fill


def _pixels(points: Array, image: Array) -> Array:
    """Return the nearest pixels within the image. The last axis of `points` has one or more pairs of x and y."""
    last = np.array((image.shape[1] - 1, image.shape[0] - 1) * (points.shape[-1] // 2))
    return clipped(points, 0, last).astype(int)


def _colours(preview: Array, boxes: Array) -> Array:
    corners = _pixels(boxes, preview)
    means = matrix(
        [cv2.mean(preview[top : foot + 1, left : right + 1]) for left, top, right, foot in corners.tolist()]
    )
    x0, y0, x1, y1 = corners.T
    xs = (x0[:, None] + (x1 - x0)[:, None] * np.arange(_SAMPLES) / (_SAMPLES - 1)).astype(int)
    ys = clipped(np.array([y0 - _CLEARANCE, y1 + _CLEARANCE]), 0, len(preview) - 1)
    samples = np.sort(preview[ys.T[:, :, None], xs[:, None]].reshape(len(boxes), -1, 3), axis=1)
    backgrounds = samples[:, _SAMPLES - 1] / 2 + samples[:, _SAMPLES] / 2  # the median
    return np.asarray(np.hstack([backgrounds, means[:, :3]]) / _WHITE, np.float32)


def _edges(preview: Array, boxes: Array, backgrounds: Array) -> Array:
    """Return an edge mask of the page, with the text painted over in its background colour."""
    shades = grey(preview)
    grounds = grey((backgrounds[None] * _WHITE).round().astype(np.uint8))[0]
    corners = np.floor(boxes + _CLEARANCE * np.array([-1, -1, 1, 1])).astype(int)
    for (x0, y0, x1, y1), ground in zip(corners.tolist(), grounds.tolist(), strict=True):
        cv2.rectangle(shades, (x0, y0), (x1, y1), ground, cv2.FILLED)
    if any(spare := (len(shades) % _STEP, shades.shape[1] % _STEP)):
        shades = cv2.copyMakeBorder(shades, 0, spare[0], 0, spare[1], cv2.BORDER_REPLICATE)
    small = cv2.resize(shades, None, fx=1 / _STEP, fy=1 / _STEP, interpolation=cv2.INTER_AREA)
    edges: Array = (cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _EDGE).view(
        np.uint8
    )
    return edges


def _drawn(rules: Rules, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, np.uint8)
    ends = matrix([*rules.across, *rules.down]).reshape(-1, 2, 2) / _STEP
    cv2.polylines(mask, list(ends.round().astype(np.int32)), False, (1,))
    return mask


def _shares(masks: Sequence[Array], boxes: Array, em: float) -> Array:
    """Return the share of each of each line's windows that each mask covers."""
    integrals = [cv2.integral(mask) for mask in masks]
    x0, y0, x1, y1 = _pixels(boxes[:, _SIDES] + em * _OFFSETS, integrals[0]).transpose(2, 0, 1)
    areas = np.maximum((x1 - x0) * (y1 - y0), 1)
    return np.hstack(
        [(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]) / areas for sums in integrals]
    )
