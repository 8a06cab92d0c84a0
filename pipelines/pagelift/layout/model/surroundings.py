"""What the page's picture shows in and around each line. That holds for scans too, and for any way of drawing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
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


@dataclass(frozen=True)
class Surroundings:
    """Each array has a row for each line. A panel is a plain area within edges: a card, a cell, or the page."""

    colours: Array  # the RGB of its background and then the mean RGB within it, from 0 to 1
    marks: Array  # for each window, the share of it that has edges other than rules; and then that has rules
    panels: Array  # its panel's number; 0 where the ground is not plain
    panel_boxes: Array  # in points
    panel_fill: Array  # the share of that box that the panel takes


def surroundings_of(preview: Array, lines: Sequence[TextLine], rules: Rules) -> Surroundings:
    """`preview` has one pixel to a point."""
    boxes = np.array([line.tight_box for line in lines])
    colours = _colours(preview, boxes)
    edges = _edges(preview, boxes, colours[:, :3])
    ruled = _drawn(rules, edges.shape)
    em = usual_size(lines)
    marks = [_shares(mask, boxes / _STEP, em / _STEP) for mask in (edges & ~ruled & 1, ruled)]
    _, numbers, measures, _ = cv2.connectedComponentsWithStats(
        1 - (edges | _drawn(rules, edges.shape, 1)), connectivity=4
    )
    x, y = _pixels((boxes[:, :2] + boxes[:, 2:]) / 2 / _STEP, edges).T
    left, top, width, height, area = measures[numbers[y, x]].T
    panel_boxes = _STEP * np.column_stack([left, top, left + width, top + height])
    return Surroundings(
        colours, np.hstack(marks), numbers[y, x], panel_boxes, area / np.maximum(width * height, 1)
    )


def _pixels(points: Array, image: Array) -> Array:
    result: Array = np.clip(points, 0, np.array(image.shape[1::-1]) - 1).astype(int)
    return result


def _colours(preview: Array, boxes: Array) -> Array:
    (x0, y0), (x1, y1) = _pixels(boxes[:, :2], preview).T, _pixels(boxes[:, 2:], preview).T + 1
    means = [
        cv2.mean(preview[top:foot, left:right])[:3]
        for left, top, right, foot in np.column_stack([x0, y0, x1, y1])
    ]
    xs = np.linspace(x0, x1 - 1, _SAMPLES, axis=1).astype(int)
    rows = (np.clip(y, 0, len(preview) - 1)[:, None] for y in (y0 - _CLEARANCE, y1 - 1 + _CLEARANCE))
    backgrounds = np.median(np.hstack([preview[row, xs] for row in rows]), axis=1)
    return np.asarray(np.hstack([backgrounds, means]) / _WHITE, np.float32)


def _edges(preview: Array, boxes: Array, backgrounds: Array) -> Array:
    """A mask of where the shade changes, once the text is painted over."""
    shades = grey(preview)
    grounds = grey((backgrounds[None] * _WHITE).round().astype(np.uint8))[0]
    corners = np.floor(boxes + _CLEARANCE * np.array([-1, -1, 1, 1])).astype(int)
    for (x0, y0, x1, y1), ground in zip(corners.tolist(), grounds.tolist(), strict=True):
        cv2.rectangle(shades, (x0, y0), (x1, y1), ground, cv2.FILLED)
    whole = cv2.copyMakeBorder(
        shades, 0, len(shades) % _STEP, 0, shades.shape[1] % _STEP, cv2.BORDER_REPLICATE
    )
    small = cv2.resize(whole, None, fx=1 / _STEP, fy=1 / _STEP, interpolation=cv2.INTER_AREA)
    edges: Array = (cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > _EDGE).view(
        np.uint8
    )
    return edges


def _drawn(rules: Rules, shape: tuple[int, ...], width: int = _RULE_WIDTH) -> Array:
    mask = np.zeros(shape, np.uint8)
    ends = np.array([*rules.across, *rules.down]).reshape(-1, 2, 2) / _STEP
    cv2.polylines(mask, list(ends.round().astype(np.int32)), False, (1,))
    result: Array = cv2.dilate(mask, np.ones((width, width), np.uint8))
    return result


def _shares(mask: Array, boxes: Array, em: float) -> Array:
    sums, shares = cv2.integral(mask), []
    for sides, offsets in _WINDOWS:
        windows = boxes[:, sides] + em * np.array(offsets)
        (x0, y0), (x1, y1) = _pixels(windows[:, :2], sums).T, _pixels(windows[:, 2:], sums).T
        marked = sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
        shares.append(marked / np.maximum((x1 - x0) * (y1 - y0), 1))
    return np.column_stack(shares)
