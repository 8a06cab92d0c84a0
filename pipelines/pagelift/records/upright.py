"""A page's lines and marks, with the page set upright and deskewed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import TypeVar

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.rules import Rules
from pagelift.geometry.warp import Warp
from pagelift.records.items import Candidate, TextLine

_Placed = TypeVar("_Placed", TextLine, Candidate)
_BENDS = 5  # points along each side of a box


@dataclass
class UprightPage:
    """The page set upright and level, in points of a page of ordinary size."""

    canvas: Canvas
    preview: Array  # one pixel to a point
    to_page: Array  # a 3x3 matrix, back to the page as a viewer shows it
    lines: list[TextLine]
    rules: Rules
    pictures: list[Box]
    turned_by: int = 0  # degrees by which the page was turned back
    vertical: bool = False  # a quarter of that only lays vertical writing on its side
    warp: Warp | None = None  # of a flattened photograph, which then follows `to_page`
    watermarks: list[TextLine] = field(default_factory=list)
    line_numbers: list[TextLine] = field(default_factory=list)
    readings: list[TextLine] = field(default_factory=list)  # ruby, over Japanese or Chinese words
    images: list[Box] = field(default_factory=list)  # those that a PDF embeds
    bars: list[Box] = field(default_factory=list)  # every thin level line, however short
    frames: list[Box] = field(default_factory=list)  # small shapes that may be check boxes or bullets
    unread: list[Box] = field(default_factory=list)  # lines that OCR found but could not read
    from_text_layer: bool = False  # the text is the PDF's own, but for what pictures show
    marks: list[Box] = field(default_factory=list)  # a PDF's every line and path, whether or not it shows
    concealed: list[Box] = field(default_factory=list)  # glyphs that were left out, since they don't show
    has_unseen_text: bool = False  # the PDF holds text here that is left out
    warnings: list[str] = field(default_factory=list)
    leaves: list[Box] = field(default_factory=list)  # the pages on this sheet, in order, if there are several

    def leaf_of(self, box: Box) -> int:
        """Return the index of the sheet's page that is nearest to the box."""
        if not self.leaves:
            return 0
        gaps = [
            max(0, -leaf.x_overlap(box.centre)) + max(0, -leaf.y_overlap(box.centre)) for leaf in self.leaves
        ]
        return gaps.index(min(gaps))

    def by_leaf(self, items: Iterable[_Placed]) -> list[tuple[Box, list[_Placed]]]:
        """The bounds of each page on this sheet, with what stands on it."""
        pages = [(leaf, list[_Placed]()) for leaf in self.leaves or [self.canvas.bounds]]
        for item in items:
            pages[self.leaf_of(item.box)][1].append(item)
        return pages

    @property
    def rotation(self) -> int:
        return (self.turned_by - 90 * self.vertical) % 360

    def points_on_page(self, points: Array) -> Array:
        moved: Array = points @ self.to_page[:2, :2].T + self.to_page[:2, 2]
        return self.warp.sources_of(moved) if self.warp else moved

    def on_page(self, box: Box) -> Box:
        if self.warp:  # its sides are bent there
            places = np.array(
                list(product(np.linspace(box.x0, box.x1, _BENDS), np.linspace(box.y0, box.y1, _BENDS)))
            )
            points = self.points_on_page(places)
            return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())
        (a, b, c), (d, e, f), _ = self.to_page.tolist()
        x0, y0, x1, y1 = box
        left, right = (a * x0, a * x1) if a * x0 < a * x1 else (a * x1, a * x0)
        top, foot = (e * y0, e * y1) if e * y0 < e * y1 else (e * y1, e * y0)
        if b or d:  # the page is turned or skewed
            left, right = left + min(b * y0, b * y1), right + max(b * y0, b * y1)
            top, foot = top + min(d * x0, d * x1), foot + max(d * x0, d * x1)
        return Box(left + c, top + f, right + c, foot + f)


def rotation_matrix(rotation: int, width: float, height: float) -> Array:
    """The 3x3 matrix that sets a picture of this size upright if its text is turned by `rotation`."""
    rows: dict[int, list[list[float]]] = {
        0: [[1, 0, 0], [0, 1, 0]],
        90: [[0, 1, 0], [-1, 0, width]],
        180: [[-1, 0, width], [0, -1, height]],
        270: [[0, -1, height], [1, 0, 0]],
    }
    return np.array([*rows[rotation], [0, 0, 1]], float)


def scaling(across: float, down: float | None = None) -> Array:
    return np.diag([across, across if down is None else down, 1.0])
