"""Set a scan and its lines upright, undo its skew, and scale it to a page of ordinary size."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.forms.check_boxes import find_rings, find_squares
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, weighted_median
from pagelift.geometry.canvas import ImageCanvas
from pagelift.geometry.imaging import grey, paper_colour, rescale, rgb, rotate_back
from pagelift.geometry.rules import straightened
from pagelift.inference.context import Context
from pagelift.inputs.marks import find_pictures, find_rules
from pagelift.ocr.lines import Ocr, OcrLine, is_tall
from pagelift.ocr.mending.quads import corners_of, moved_bounds
from pagelift.ocr.noise.strays import without_stray_ideographs
from pagelift.ocr.overlaps.coloured_ink import Mark
from pagelift.ocr.render import LONGEST_SIDE, MOST_PIXELS
from pagelift.records.items import LEGIBLE_LABEL, Candidate, TextLine, usual_size
from pagelift.records.state import PageState
from pagelift.records.text.joining import mostly_cjk
from pagelift.records.upright import UprightPage, rotation_matrix, scaling

_LEAST_SKEW = 0.15  # degrees
_LONG_LINE = 5  # times as long as thick; shorter lines show their slope poorly
_ENOUGH_LINES = 12  # with fewer long lines, the skew is checked on the picture
_SHARPNESS_SIDE = 800  # pixels, for that check
_BODY_SIZES = (8.0, 13.0)  # the page is scaled so that its text is as large as on paper, in points
_USUAL_WIDTH = 600  # of a page, in points
_RULE_DETAIL = 2.0  # pixels to a point, for finding rules
_USUAL_SIZE = 10  # points, for a page with no text


class Scan(NamedTuple):
    """What was read from a page's image after it was rotated back by `rotation`."""

    rotation: int
    lines: Sequence[OcrLine]
    cleaned: Array | None = None  # that rotated image without overlapping ink, if it had any
    marks: Sequence[Mark] = ()
    warnings: Mapping[str, Sequence[Array]] = MappingProxyType({})  # each with the quads that it is about


def set_upright(page: PageState, scan: Scan, context: Context) -> UprightPage:
    """Build the upright page, and add the scan's stamps and the places of its warnings to the page.

    The layout is found in the cleaned image. The canvas, from which figures are cut, keeps all ink.
    """
    assert page.image is not None
    image, bounds, rotation, ocr_lines = page.image, page.source.canvas.bounds, scan.rotation, scan.lines
    to_image = (
        scaling(1) if page.warp else scaling(image.shape[1] / bounds.width, image.shape[0] / bounds.height)
    )
    vertical = _is_vertical_writing(ocr_lines)
    line_rotation = 90 if vertical else 0
    to_upright = rotation_matrix(rotation, image.shape[1], image.shape[0])
    image = rotate_back(image, rotation)
    level = rotation_matrix(line_rotation, image.shape[1], image.shape[0])
    image = rotate_back(image, line_rotation)
    with context.timed("render"):
        skew = _skew(image, level, ocr_lines, line_rotation)
        image, turn = _turned(image, skew)
        level = turn @ level
        canvas = ImageCanvas(image, _pixels_per_point(image, ocr_lines))
        shrink = scaling(1 / canvas.scale)
        if scan.cleaned is not None:
            image, _ = _turned(rotate_back(scan.cleaned, line_rotation), skew)
        small = rescale(image, 1 / canvas.scale)
    lines, unread, to_points = list[TextLine](), list[Box](), (shrink @ level)[:2]
    if ocr_lines:
        ocr = Ocr.load(context)
        lines, unread = (
            without_stray_ideographs(ocr.lines(ocr_lines, to_points)),
            ocr.unread(ocr_lines, to_points),
        )
    for line in lines:
        line.rotation = (line.rotation - line_rotation) % 360
    with context.timed("structure"):
        detail = min(canvas.scale, _RULE_DETAIL)
        shades = rescale(grey(image), detail / canvas.scale)
        rules, pictures = find_rules(shades, detail, lines), find_pictures(small, lines, [])
        rules = straightened(rules) if page.warp else rules
        em = usual_size(lines) * detail
        frames = [box.scale(1 / detail) for box in find_squares(shades, em) + find_rings(shades, em) if lines]
    watermarks = list[TextLine]()
    for mark in scan.marks:
        box = moved_bounds(corners_of(mark.box), to_points)
        if mark.is_watermark:
            watermarks += Ocr.load(context).lines(mark.lines, to_points)
        elif mark.is_stamp:
            page.blocks.append(
                Candidate("seal", box, Ocr.load(context, LEGIBLE_LABEL).lines(mark.lines, to_points))
            )
        else:
            pictures.append(box)
    for warning, quads in scan.warnings.items():
        page.places[warning] = [moved_bounds(quad, to_points) for quad in quads]
    to_page = np.linalg.inv(shrink @ level @ to_upright @ to_image)
    rotation = (rotation + line_rotation) % 360
    return UprightPage(
        canvas,
        rgb(small),
        to_page,
        lines,
        rules,
        pictures,
        rotation,
        vertical,
        warp=page.warp,
        watermarks=watermarks,
        frames=frames,
        unread=unread,
        warnings=list(scan.warnings),
    )


def _is_vertical_writing(ocr_lines: Sequence[OcrLine]) -> bool:
    downwards = (line for line in ocr_lines if line.rotation == 90 and mostly_cjk(line.reading.text))
    return 2 * sum(line.length for line in downwards) > sum(line.length for line in ocr_lines)


def _skew(image: Array, matrix: Array, ocr_lines: Sequence[OcrLine], rotation: int) -> float:
    """Return the angle in degrees that sets rows and rules level, or 0 if they are."""
    slopes = []
    for line in ocr_lines:
        dx, dy = matrix[:2, :2] @ (line.quad[1] - line.quad[0])
        if line.rotation == rotation and line.length > _LONG_LINE * line.thickness and not is_tall(line.quad):
            slopes.append((math.degrees(math.atan2(dy, dx)), line.length))
    if abs(angle := weighted_median(slopes, default=0.0)) < _LEAST_SKEW:
        return 0
    if len(slopes) < _ENOUGH_LINES and _sharpness(image, angle) < _sharpness(image, 0):
        return 0
    return angle


def _turned(image: Array, angle: float) -> tuple[Array, Array]:
    """Return the picture turned by this angle, and the 3x3 matrix that does so."""
    if not angle:
        return image, scaling(1)
    height, width = image.shape[:2]
    affine = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ affine[:, :2].T
    affine[:, 2] = -corners.min(axis=0)
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    deskewed = cv2.warpAffine(image, affine, size, borderValue=paper_colour(image))
    return deskewed, np.vstack([affine, (0, 0, 1)])


def _sharpness(image: Array, angle: float) -> float:
    """Return the sharpness of the picture's row profile after rotating it by `angle`.

    This checks a skew that was measured on a few lines, which may all lean by chance.
    """
    small = grey(rescale(image, min(1.0, _SHARPNESS_SIDE / max(image.shape[:2]))))
    centre, size = (small.shape[1] / 2, small.shape[0] / 2), small.shape[::-1]
    turned = cv2.warpAffine(
        small, cv2.getRotationMatrix2D(centre, angle, 1), size, borderMode=cv2.BORDER_REPLICATE
    )
    return float(np.square(np.diff(turned.mean(axis=1))).sum())


def _pixels_per_point(image: Array, ocr_lines: Sequence[OcrLine]) -> float:
    on_a_page = min(image.shape[:2]) / _USUAL_WIDTH
    body = weighted_median(
        ((line.metrics.size * line.thickness, len(line.reading.text)) for line in ocr_lines),
        _USUAL_SIZE * on_a_page,
    )
    scale = min(max(on_a_page, body / _BODY_SIZES[1]), body / _BODY_SIZES[0])
    return float(
        max(
            scale,
            (image.shape[0] * image.shape[1] / MOST_PIXELS) ** 0.5,
            max(image.shape[:2]) / LONGEST_SIDE,
        )
    )
