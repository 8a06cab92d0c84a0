"""Detect drawn or scanned check boxes and radio buttons: small frames, with or without a mark inside."""

from __future__ import annotations

from collections import defaultdict

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import grey, window

SIDES = (0.6, 2.2)  # ems
_SQUARE = 1.3  # the longer side against the shorter
_CONTRAST = 45  # shades between ink and paper
_COLOUR = 60  # shades between the channels of a coloured patch
_FRAME_SHARE = 0.9  # of each side, or of the ring, that must be drawn
_RIM = 0.14  # of the side: where the frame lies
_INSET = 0.24  # of the side: where the inside begins
_CORNER = 0.1  # the same, for a corner, which a ring leaves empty
_SMALLEST_HOLE = 0.4  # ems, in a ring
_ROUND = 0.72  # the share of the circle around it that a round shape fills
_SAME_RING = 0.1  # the share by which the widths of a form's rings differ
_LEAST_MARK = 0.08  # the share of the inside that holds ink


def is_box_sized(box: Box, em: float) -> bool:
    short, long = sorted((box.width, box.height))
    return SIDES[0] * em <= short and long <= SIDES[1] * em and long <= _SQUARE * short


def find_squares(shades: Array, em: float) -> list[Box]:
    """Return the candidate square frames in a scan, in pixels. A tick that overshoots its frame is ignored."""
    ink = cv2.threshold(shades, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    side = max(3, round(SIDES[0] * em)) | 1
    across, down = (
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(size, np.uint8)) for size in ((1, side), (side, 1))
    )
    contours, hierarchy = cv2.findContours(across | down, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return []
    # A frame is measured by its hole, since a tick may extend its outline.
    holes: dict[int, list[Box]] = defaultdict(list)
    for contour, (_, _, _, outline) in zip(contours, hierarchy[0], strict=True):
        if outline >= 0:
            holes[outline].append(_bounds(contour))
    boxes = (union(own).grow(1) for own in holes.values())
    return [box for box in boxes if is_box_sized(box, em)]


def find_rings(shades: Array, em: float) -> list[Box]:
    """Return a scan's radio buttons, in pixels: rings with a dot, and other rings of their size.

    Rings of other sizes are taken for letters.
    """
    ink = cv2.threshold(shades, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    contours, hierarchy = cv2.findContours(ink, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return []
    _, _, children, parents = hierarchy[0].T
    holes = [
        hole
        for hole in children[children >= 0]
        if cv2.contourArea(contours[hole]) > (_SMALLEST_HOLE * em) ** 2
    ]
    rings = {hole: _bounds(contours[parents[hole]]) for hole in holes if _is_round(contours[hole])}
    chosen = [
        box
        for hole, box in rings.items()
        if (dot := children[hole]) >= 0
        and children[dot] < 0
        and _is_round(contours[dot])
        and is_box_sized(box, em)
    ]
    return [
        box for box in rings.values() if any(abs(box.width / one.width - 1) < _SAME_RING for one in chosen)
    ]


def _is_round(contour: Array) -> bool:
    _, radius = cv2.minEnclosingCircle(contour)
    return bool(cv2.contourArea(contour) > _ROUND * np.pi * radius**2)


def _bounds(contour: Array) -> Box:
    x, y, width, height = cv2.boundingRect(contour)
    return Box(x, y, x + width, y + height)


def is_swatch(picture: Array) -> bool:
    """Return whether the picture is a patch of one colour, as in a chart's legend."""
    middle = grey(_inside(picture, _RIM))
    cross = np.concatenate([middle[len(middle) // 2], middle[:, middle.shape[1] // 2]])
    is_tinted = np.median(np.ptp(_inside(picture), axis=2)) > _COLOUR or cross.max() < 255 - 2 * _CONTRAST
    return bool(is_tinted and np.ptp(cross) < _CONTRAST)


def touched_sides(preview: Array, box: Box) -> int:
    """Count the box's left and right sides that have ink right beside them, as in a diagram or within a word."""
    strips = (
        Box(x, box.cy - box.height / 4, x + 2, box.cy + box.height / 4) for x in (box.x0 - 4, box.x1 + 2)
    )
    paper = int(preview[window(box.grow(3))][..., 1].max(initial=0))
    return sum(
        int(preview[window(strip)][..., 1].min(initial=255)) < paper - 2 * _CONTRAST for strip in strips
    )


def read_box(picture: Array, is_round: bool = False) -> bool | None:
    """Whether the frame that fills the picture is marked. None if it is no frame."""
    shades = grey(picture)
    ink = shades < int(shades.max()) - _CONTRAST
    if not (_has_ring(ink) if is_round else _has_sides(ink)):
        return None
    return bool(_inside(ink).mean() > _LEAST_MARK)


def _inside(picture: Array, inset: float = _INSET) -> Array:
    height, width = picture.shape[:2]
    return np.ascontiguousarray(
        picture[window(Box(0, 0, width, height).grow(-inset * width, -inset * height))]
    )


def _has_sides(ink: Array) -> bool:
    rim = max(2, round(_RIM * min(ink.shape)))
    sides = (np.rot90(ink, turns)[:rim, rim:-rim] for turns in range(4))
    corner = max(2, round(_CORNER * min(ink.shape)))
    has_corners = all(np.rot90(ink, turns)[:corner, :corner].any() for turns in range(4))
    return has_corners and all(side.size and np.any(side, axis=0).mean() >= _FRAME_SHARE for side in sides)


def _has_ring(ink: Array) -> bool:
    square = cv2.resize(ink.view(np.uint8), (48, 48), interpolation=cv2.INTER_NEAREST)
    rays = cv2.warpPolar(square, (24, 32), (23.5, 23.5), 24, cv2.WARP_FILL_OUTLIERS)
    return bool(
        rays[:, round(24 * (1 - 2 * _RIM)) :].any(axis=1).mean() >= _FRAME_SHARE and not square[:4, :4].any()
    )
