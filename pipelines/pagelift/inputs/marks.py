"""Find what is drawn on a page besides its text: ruling lines and pictures."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import Array, clipped, matrix
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import erase, grey, paper_colour, window
from pagelift.geometry.rules import Rules, sides, tidy
from pagelift.records.items import TextLine, usual_size

_EDGE = 14  # the least change of shade that counts as an edge
_VISIBLE = 5
_EDGE_SHOWN = 0.9  # the share of a fill's edge that must show
_LINE_SHOWN = 0.6  # the share of a line that must show
_INK = 30  # shades from the paper
_SMALLEST_PICTURE = 18  # points
_SMALLEST_PHOTOGRAPH = 60  # points
_SOLID = 7  # points across a patch of ink, for it to be no line
_PROSE_LINE = 40  # characters
_PROSE_SHARE = 0.08  # of a clump's area, for it to be a backdrop to text
_WHOLE_PAGE = 0.7  # of the page's area, for a clump of ink
_FULL_OF_TEXT = 0.2  # of the page's area, for the text


def find_rules(image: Array, scale: float, lines: Sequence[TextLine]) -> Rules:
    """Find long straight edges: thin lines and borders of shaded cells. `scale` is pixels per point."""
    shades, size = grey(image), usual_size(lines) * scale
    found = []
    for down in (False, True):
        across, along = ((1, 3), (3, 1))[:: -1 if down else 1]
        edges = (cv2.morphologyEx(shades, cv2.MORPH_GRADIENT, np.ones(across[::-1], np.uint8)) > _EDGE).view(
            np.uint8
        )
        # An edge longer than any word is part of a rule, even where text touches it.
        long = (round(2.2 * size) | 1, 1) if down else (1, round(5 * size) | 1)
        sure = _runs_of(edges, long)
        for line in lines:
            place = window(line.tight_box.grow(0.3), scale)
            edges[place] = sure[place] if line.size * scale < 1.5 * size and not line.rotation else 0
        length = max(3, round(size * (1.1 if down else 2.5))) | 1
        edges = _runs_of(edges, (length, 1) if down else (1, length))
        edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones(along, np.uint8))
        boxes = (Box(x, y, x + w, y + h).scale(1 / scale) for x, y, w, h in _bounds(edges))
        found.append([b for b in boxes if min(b.width, b.height) < 5 + 0.01 * max(b.width, b.height)])
    return tidy(*found)


def _runs_of(mask: Array, size: tuple[int, int]) -> Array:
    """Keep only straight runs of this size (a morphological opening).

    For speed, only the area that survives the erosion is dilated.
    """
    kernel = np.ones(size, np.uint8)
    cores: Array = cv2.erode(mask, kernel)
    left, top, width, height = cv2.boundingRect(cores)
    if width:
        around = window(Box(left, top, left + width, top + height).grow(size[1], size[0]))
        cores[around] = cv2.dilate(cores[around], kernel)
    return cores


def visible_rules(lines: Sequence[Box], fills: Sequence[Box], preview: Array) -> Rules:
    """Drop vector edges that don't show: white on white, or between two fills of one colour."""
    if not (lines or fills):
        return Rules()
    # Neighbouring cells draw the same edge.
    of_lines, of_fills = dict.fromkeys(lines), dict.fromkeys(side for fill in fills for side in sides(fill))
    rules, shades = [*of_lines, *of_fills], grey(preview)
    edges, of_fill = matrix(rules).T, np.arange(len(rules)) >= len(of_lines)
    is_upright = edges[3] - edges[1] > edges[2] - edges[0]
    found = []
    for own, image, axes in ((~is_upright, shades, [0, 1, 2, 3]), (is_upright, shades.T, [1, 0, 3, 2])):
        shown = own.nonzero()[0][_show(edges[axes][:, own], of_fill[own], image)]
        found.append([rules[at] for at in shown.tolist()])
    return tidy(*found)


def _show(edges: Array, of_fill: Array, shades: Array) -> Array:
    """Return whether each horizontal ruling line is visible.

    A fill's edge must separate two shades along nearly its whole length, which a seam or text along it does
    not. A line may be dashed.
    """
    (x0, y0, x1, y1), (height, width) = edges, shades.shape
    middle, reach = np.trunc((y0 + y1) / 2), 1 + (y1 - y0) // 2
    top, bottom = clipped(np.array([middle - reach, middle + reach + 1]), 0, height).astype(int)
    left, right = clipped(np.array([x0, np.trunc(x1) + 1]), 0, width).astype(int)
    # Rules at one height share their band of pixels.
    _, firsts, band = np.unique((top * (height + 1) + bottom) * 2 + of_fill, True, True)
    steps = np.arange((bottom - top).max(initial=1))[:, None] * np.where(of_fill[firsts], height, 1)
    rows = clipped(top[firsts] + steps, 0, np.maximum(bottom[firsts], 1) - 1)
    counts = np.zeros((len(firsts), width + 1), np.int32)
    np.cumsum(np.ptp(shades[rows], axis=0) > _VISIBLE, axis=1, out=counts[:, 1:])
    shown = (counts[band, right] - counts[band, left]) / np.maximum(right - left, 1)
    return np.asarray(shown > np.where(of_fill, _EDGE_SHOWN, _LINE_SHOWN))


def find_pictures(preview: Array, lines: Sequence[TextLine], images: Sequence[Box]) -> list[Box]:
    """Find the regions of ink that are not text, in an RGB or grey image with one pixel per point."""
    image = preview.copy()
    erase(image, (line.box.grow(1.5) for line in lines))
    page = Box(0, 0, *preview.shape[1::-1])
    prose = [line.box for line in lines if len(line.text) > _PROSE_LINE]

    def is_backdrop(box: Box) -> bool:
        """Return whether a box is a frame or a tint around running text, and so not a picture itself."""
        return sum(line.area for line in prose if box.holds_centre_of(line)) >= _PROSE_SHARE * box.area

    ink = cv2.morphologyEx(_unlike_paper(image, _INK), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    boxes = [Box(x, y, x + w, y + h) for x, y, w, h in _bounds(ink)] + [box.clip(page) for box in images]
    boxes = [box for box in boxes if min(box.width, box.height) >= 5]
    is_full_of_text = sum(line.box.area for line in lines) > _FULL_OF_TEXT * page.area
    if is_full_of_text and any(box.area > _WHOLE_PAGE * page.area for box in boxes):
        boxes = [box for box in boxes if box.area <= _WHOLE_PAGE * page.area] + _solid_parts(
            image, lines, page
        )
    boxes = [box for box in boxes if not is_backdrop(box)]
    groups = components(boxes, touching([box.grow(2) for box in boxes]))
    return [box for box in map(union, groups) if min(box.width, box.height) >= _SMALLEST_PICTURE]


def _unlike_paper(image: Array, shades: int) -> Array:
    """A mask of the pixels that differ from the paper by more than this in any channel."""
    paper = np.array(paper_colour(image), float)
    mask: Array = ~cv2.inRange(image, paper - shades, paper + shades)
    return mask


def _solid_parts(image: Array, lines: Sequence[TextLine], page: Box) -> list[Box]:
    """Find photographs as large, dark regions away from the page's edges.

    This is for pages where ruling lines or dirty paper connect all the ink.
    """
    ink = cv2.morphologyEx(_unlike_paper(image, 2 * _INK), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    ink = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((_SOLID, _SOLID), np.uint8))
    boxes = (Box(x, y, x + w, y + h) for x, y, w, h in _bounds(ink))
    return [
        box
        for box in boxes
        if min(box.width, box.height) > _SMALLEST_PHOTOGRAPH
        and box.share_in(page.grow(-1)) == 1
        and not any(box.holds_centre_of(line.box) for line in lines)
    ]


def _bounds(mask: Array) -> list[list[int]]:
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [list(cv2.boundingRect(c)) for i, c in enumerate(contours) if hierarchy[0, i, 3] < 0]
