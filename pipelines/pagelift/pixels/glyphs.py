"""Letters as blots of ink: how large they are, whether they stand in rows, and how heavy they are."""

from __future__ import annotations

import re
from dataclasses import dataclass

import cv2
import numpy as np

from pagelift.core.arrays import Array
from pagelift.core.geometry import Box, union
from pagelift.pixels.imaging import grey, ink_of
from pagelift.structure.text import mostly_cjk

_CONTRAST = 25
_FEWEST_IN_ROW = 4


def _blots(image: Array) -> tuple[Array, int]:
    """Rows of x, y, width, height and area for blots shaped like letters, and the area of all ink."""
    shades = grey(image)
    if np.median(shades[::4, ::4]) < 110:
        shades = 255 - shades
    ink = cv2.adaptiveThreshold(shades, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 41, _CONTRAST)
    stats = cv2.connectedComponentsWithStats(ink, connectivity=8)[2][1:]
    _, _, width, height, area = stats.T
    lettered = (
        (height >= 4) & (width <= 6 * height) & (height <= 10 * width) & (area >= 0.15 * width * height)
    )
    return stats[lettered & (area >= 8)], int(area.sum())


@dataclass(frozen=True)
class Print:
    """The rows of letters in a picture."""

    rows: list[Box]
    letters: int
    small_letter: float | None  # the height of the smaller letters, in pixels
    share_of_ink: float
    longest_row: int


def find_print(image: Array) -> Print:
    """Blots of one height that follow each other on one baseline are taken for print."""
    blots, all_ink = _blots(image)
    canvas = np.zeros(image.shape[:2], np.uint8)
    for x, y, width, height, _ in blots.tolist():
        canvas[
            y + height // 3 : y + height - height // 4, max(0, x - height // 2) : x + width + height // 2
        ] = 1
    labels = cv2.connectedComponents(canvas, connectivity=4)[1]
    owners = labels[blots[:, 1] + blots[:, 3] // 2, blots[:, 0] + blots[:, 2] // 2]
    order = np.argsort(owners, kind="stable")
    rows, members = [], []
    for row in np.split(blots[order], np.flatnonzero(np.diff(owners[order])) + 1):
        if len(row) < _FEWEST_IN_ROW:
            continue
        box = union(Box(x, y, x + w, y + h) for x, y, w, h, _ in row.tolist())
        height = float(np.median(row[:, 3]))
        feet = (row[:, 1] + row[:, 3])[np.argsort(row[:, 0])]
        level = np.mean(np.abs(np.diff(feet)) <= 0.15 * height + 0.5)
        if box.height < 3 * height + 0.07 * box.width and box.width > 2.5 * height and level > 0.3:
            rows.append(box)
            members.append(row)
    if not rows:
        return Print([], 0, None, 0, 0)
    letters = np.concatenate(members)
    small = float(np.percentile(letters[:, 3], 20, weights=letters[:, 3], method="inverted_cdf"))
    return Print(rows, len(letters), small, letters[:, 4].sum() / all_ink, max(map(len, members)))


@dataclass(frozen=True)
class Type:
    """A line's measures, as shares of its strip's height."""

    baseline: float
    size: float
    stroke: float
    left: float
    right: float


def measure_type(strip: Array, text: str) -> Type:
    ink, height = ink_of(strip), len(strip)
    density = ink.sum(axis=1)
    columns = np.flatnonzero(ink[height // 4 : -height // 4].any(axis=0))
    if not columns.size:
        return Type(0.75, 0.7, 0.0, 0, strip.shape[1] / height)
    # Walk out from the middle, since neighbouring lines may reach into the strip.
    middle = height // 4 + int(density[height // 4 : -height // 4].argmax())
    faint = np.flatnonzero(density <= 0.03 * density[middle])
    top = int(max(faint[faint < middle], default=-1)) + 1
    bottom = int(min(faint[faint > middle], default=height))
    if mostly_cjk(text):
        size = (bottom - top) / 0.92
        baseline = bottom - 0.1 * size
    else:
        baseline = top + int(np.flatnonzero(density[top:bottom] > 0.36 * density[middle])[-1]) + 1
        size = (baseline - top) / (0.71 if re.search(r"[^\sacegmnopqrsuvwxyz.,:;-]", text) else 0.5)
    shades = grey(strip)[top:bottom].astype(np.float32)
    darkness = np.abs(shades - np.median(grey(strip)[~ink]))
    edges = np.abs(np.diff(darkness, axis=1)).sum() + np.abs(np.diff(darkness, axis=0)).sum()
    stroke = 2 * float(darkness.sum()) / max(float(edges), 1.0)
    size = min(max(size, 0.3 * height), 1.2 * height)
    return Type(
        baseline / height, size / height, stroke / height, columns[0] / height, (columns[-1] + 1) / height
    )
