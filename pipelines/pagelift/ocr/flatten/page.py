"""Decide whether a picture needs flattening, and make the flat one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.warp import Warp
from pagelift.ocr.det import FoundLine
from pagelift.ocr.flatten.margins import find_perspective
from pagelift.ocr.flatten.rows import SlopeField, Slopes, slopes_along
from pagelift.ocr.flatten.sheet import as_if_scanned, find_sheet
from pagelift.ocr.mending.quads import bounds_of, corners_of
from pagelift.ocr.render import LONGEST_SIDE, MOST_PIXELS

_FEWEST_LINES = 5  # that are long enough to show their slope
_LONG = 2.5  # times as long as thick, for that
_SAMPLE = 40  # lines
_THICKEST = 10  # times the usual line; a thicker box is a picture or bare paper that was taken for one
_BENT = 0.55  # thicknesses of a line's core, by which the rows may stray from one slope
_BETTER_FIT = 0.65  # the field's error against that of one slope
_NODES = 48  # along each side of the warp
_MOST_TAPER = 0.5  # the share by which the perspective may change the scale; the flat picture ends there
_SCRAP = 0.12  # of the print's width; no more than that shows of a facing page
_FEWEST_SCRAPS = 3  # lines that the picture's edge cuts


class Flat(NamedTuple):
    image: Array
    warp: Warp  # back to the picture


def flattened(image: Array, lines: Sequence[FoundLine]) -> Flat | None:
    """Return the flattened picture and its warp, or None if the page is flat already, though perhaps skewed."""
    slopes = slopes_along([line.core for line in _sample_of(lines)])
    if not slopes or slopes.line_count < _FEWEST_LINES:
        return None
    lines = [line for line in lines if min(cv2.minAreaRect(line.core)[1]) < _THICKEST * slopes.thickness]
    sheet = find_sheet(image, [line.quad for line in lines])
    if not (_is_bent(slopes) or (sheet and sheet.lies_on_a_desk)):
        return None
    height, width = image.shape[:2]
    shown = _without_facing_page(lines, width)
    outline = sheet.outline if sheet else corners_of(Box(0, 0, width, height))
    outline = outline.clip((shown.x0, -np.inf), (shown.x1, np.inf))
    lines = [line for line in lines if shown.x0 < line.quad[:, 0].mean() < shown.x1]
    if not (warp := _warp(lines, outline, angle=float(np.degrees(np.arctan(np.median(slopes.values)))))):
        return None
    has_outline = sheet or shown.width < width
    even = as_if_scanned(image, outline if has_outline else None, [line.quad for line in lines])
    return Flat(warp.apply(even), warp)


def _sample_of(lines: Sequence[FoundLine]) -> Sequence[FoundLine]:
    """Return an even sample of the long lines, which is enough to tell whether a page is flat."""
    long = [line for line in lines if math.dist(*line.quad[:2]) > _LONG * math.dist(*line.quad[1:3])]
    return long[:: 1 + len(long) // _SAMPLE]


def _is_bent(slopes: Slopes) -> bool:
    area = bounds_of(slopes.places).grow(slopes.thickness)
    field, usual = SlopeField.fitted(slopes, area), np.median(slopes.values)
    if (
        np.abs(field.at(slopes.places) - slopes.values).mean()
        > _BETTER_FIT * np.abs(usual - slopes.values).mean()
    ):
        return False
    sample = slopes.places[:: 1 + len(slopes.places) // 200]
    rises = field.followed(sample, area.cx) - sample
    return bool(np.percentile(np.abs(rises[:, 1] - usual * rises[:, 0]), 98) > _BENT * slopes.thickness)


def _without_facing_page(lines: Sequence[FoundLine], width: int) -> Box:
    """Return the horizontal range to keep, without a narrow strip of the facing page's cut lines at either edge."""
    shown = Box(0, 0, width, 0)
    strips = runs([bounds_of(line.core) for line in lines], lambda box: (box.x0, box.x1))
    for scrap, beside in ((strips[0], strips[1]), (strips[-1], strips[-2])) if len(strips) > 1 else ():
        extent, text = union(scrap), union(beside)
        cut = sum(min(box.x0, width - box.x1) < box.height for box in scrap)
        if extent.width < _SCRAP * width and cut >= max(_FEWEST_SCRAPS, len(scrap) / 2):
            is_left = extent.cx < text.cx
            shown = (
                shown._replace(x0=(extent.x1 + text.x0) / 2)
                if is_left
                else shown._replace(x1=(text.x1 + extent.x0) / 2)
            )
    return shown


def _warp(lines: Sequence[FoundLine], outline: Array, angle: float) -> Warp | None:
    """Return the warp that flattens the page, or None if there are no slopes or the result is too large.

    The picture is rotated by the rows' usual angle, the rows are levelled, and then the margins are set
    upright.
    """
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
    cores = [line.core @ turn.T for line in lines]
    if not (slopes := slopes_along(cores)):
        return None
    area = bounds_of(np.vstack(cores))
    field, middle = SlopeField.fitted(slopes, area), np.array([area.cx, area.cy])

    def levelled(points: Array) -> Array:
        result: Array = np.column_stack([points[:, 0], field.followed(points, area.cx)[:, 1]]) - middle
        return result

    starts, ends = (
        levelled(np.array([core[pick(core[:, 0])] for core in cores])) for pick in (np.argmin, np.argmax)
    )
    perspective = find_perspective(starts, ends, slopes.thickness)
    reach = _MOST_TAPER * perspective.height / abs(perspective.taper) if perspective.taper else np.inf
    edges = levelled(np.vstack([outline @ turn.T, corners_of(area)])).clip((-np.inf, -reach), (np.inf, reach))
    extent = bounds_of(perspective.undone(edges))
    if extent.area > MOST_PIXELS or max(extent.width, extent.height) > LONGEST_SIDE:
        return None
    xs, ys = np.meshgrid(np.linspace(extent.x0, extent.x1, _NODES), np.linspace(extent.y0, extent.y1, _NODES))
    level = perspective.applied(np.column_stack([xs.ravel(), ys.ravel()])) + middle
    sources = field.followed(np.column_stack([np.full(len(level), area.cx), level[:, 1]]), level[:, 0]) @ turn
    return Warp(sources.reshape(_NODES, _NODES, 2), round(extent.width), round(extent.height))
