"""Find the pictures in a table's cells, such as a product's photograph or a hazard pictogram."""

from __future__ import annotations

from collections.abc import Sequence

import cv2

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import window
from pagelift.inputs.marks import find_pictures
from pagelift.records.items import Field, GridCell, TextLine
from pagelift.records.upright import UprightPage

_INSET = 2  # points, to stay clear of the cell's rules
_SMALLEST_CELL = 22  # points
_EMBEDDED_SHARE = 0.7  # of an embedded image, that lies in its cell
_SMALLEST_IMAGE = 12  # points
_PLAIN = 10  # shades by which a cell's ground may vary
_AROUND_TEXT = 1.5  # points


def add_pictures(cells: Sequence[GridCell], upright: UprightPage, fields: Sequence[Field]) -> None:
    """Set each cell's `picture` from the embedded images or the drawn marks in it.

    Ink that reaches a cell's edge is taken for a rule or a stripe, unless it is an embedded image.
    """
    table = union(cell.box for cell in cells).grow(1)
    images = [
        image
        for image in upright.images
        if image.touches(table) and min(image.width, image.height) > _SMALLEST_IMAGE
    ]
    lines = [line for line in (*upright.lines, *upright.watermarks) if line.box.touches(table)]
    boxes = matrix([line.box for line in lines]).T
    for cell in cells:
        found = [
            image
            for image in images
            if image.touches(cell.box)
            and image.share_in(cell.box) > _EMBEDDED_SHARE
            and not any(image.holds_centre_of(line.box) for line in cell.lines if _is_typed(line))
        ]
        if not found and _has_room(cell) and not any(field.box.touches(cell.box) for field in fields):
            found = _drawn_in(cell, upright, lines, boxes)
        cell.picture = union(found) if found else None


def _is_typed(line: TextLine) -> bool:
    """Return whether a line is PDF text or a single character, rather than words that OCR read in a picture.

    An image under such a line is a background or an icon, and so is not the cell's picture.
    """
    return line.origin == "pdf" or len(line.text) == 1


def _has_room(cell: GridCell) -> bool:
    if min(cell.box.height, cell.box.width) <= _SMALLEST_CELL:
        return False
    text = union(line.box for line in cell.lines) if cell.lines else Box(0, 0, 0, 0)
    return max(cell.box.width - text.width, cell.box.height - text.height) > _SMALLEST_CELL


def _drawn_in(cell: GridCell, upright: UprightPage, lines: Sequence[TextLine], boxes: Array) -> list[Box]:
    """Return the boxes of the pictures found in a cell's pixels. `boxes` has a column for each of the lines."""
    inside = Box(*map(round, cell.box.grow(-_INSET).clip(upright.canvas.bounds)))
    pixels = upright.preview[window(inside)]
    if not pixels.size:
        return []
    x0, y0, x1, y1 = boxes
    is_near = (x0 <= inside.x1) & (inside.x0 <= x1) & (y0 <= inside.y1) & (inside.y0 <= y1)
    near = [lines[at] for at in is_near.nonzero()[0].tolist()]
    if _is_plain(pixels, [line.box.shift(-inside.x0, -inside.y0) for line in near]):
        return []
    pictures = find_pictures(pixels, [line.shifted(-inside.x0, -inside.y0) for line in near], [])
    placed = (box.shift(inside.x0, inside.y0) for box in pictures)
    return [
        box
        for box in placed
        if box.share_in(inside.grow(-1)) == 1 and not any(box.holds_centre_of(line.box) for line in near)
    ]


def _is_plain(pixels: Array, text: Sequence[Box]) -> bool:
    """Return whether all but the text has the colour of the first pixel."""
    ground = pixels[0, 0].astype(float)
    is_ground = cv2.inRange(pixels, ground - _PLAIN, ground + _PLAIN)
    for box in text:
        is_ground[window(box.grow(_AROUND_TEXT))] = 1
    return bool(cv2.countNonZero(is_ground) == is_ground.size)
