"""Text detection: find the lines in a picture of any size, within the model's shape range."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.config.load import default_settings
from pagelift.config.settings import STRIDE, Detection
from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import bgr_planes, paper_colour, resize
from pagelift.inference import samples
from pagelift.inference.engine import EngineInfo, Model
from pagelift.inference.shapes.sizes import Tile, allowed_sizes, tiles

# Tiles share this many pixels, so that each keeps only what it saw with context.
_OVERLAP = 96
_CPU_TILE = 500_000  # pixels. The model needs 330 bytes for each, and a CPU is no faster on more at once.
_SMALLEST_SIDE = 2
# For a model whose description gives none:
_THRESHOLD = 0.3  # a pixel's probability of being text
_BOX_THRESHOLD = 0.6  # a line's mean probability
_UNCLIP_RATIO = 1.5


class FoundLine(NamedTuple):
    quad: Array  # its four corners, clockwise from the top left
    core: Array  # the outline of its middle, which follows it also where it is bent

    def moved(self, scale: Array | float, shift: Array | float = 0) -> FoundLine:
        return FoundLine(self.quad * scale + shift, self.core * scale + shift)


def detect(model: Model, settings: Detection, image: Array, scale: float) -> list[FoundLine]:
    """Detect text lines in the image resized by `scale`, and return them in its original pixels."""
    height, width = image.shape[:2]
    small = resize(image, max(1, round(width * scale)), max(1, round(height * scale)))
    post = model.folder.config["PostProcess"]
    lines = _lines_from_map(
        text_map(model, small),
        post.get("thresh", _THRESHOLD) if settings.threshold is None else settings.threshold,
        post.get("box_thresh", _BOX_THRESHOLD) if settings.box_threshold is None else settings.box_threshold,
        settings.unclip_ratio or post.get("unclip_ratio", _UNCLIP_RATIO),
    )
    return [
        line.moved(np.array((width / small.shape[1], height / small.shape[0]), np.float32)) for line in lines
    ]


def text_map(model: Model, image: Array, whole: bool = False) -> Array:
    """Each pixel's probability of being text. Tiles are joined here, so no line is cut at a seam.

    `whole` uses tiles only where the engine's shapes demand them.
    """
    rows, columns = _tiling(model.info, image.shape[0], image.shape[1], whole)
    paper = paper_colour(image)
    result = np.zeros(image.shape[:2], np.float32)
    for row, column in product(rows, columns):
        part = image[row.start : row.start + row.size, column.start : column.start + column.size]
        if part.min() == part.max():
            continue
        below, right = row.size - part.shape[0], column.size - part.shape[1]
        part = cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_CONSTANT, value=paper)
        (found,) = model.engine.text_maps([bgr_planes(part)])
        ys, xs = row.keep, column.keep
        result[ys.start : ys.stop, xs.start : xs.stop] = found[
            ys.start - row.start : ys.stop - row.start, xs.start - column.start : xs.stop - column.start
        ]
    return result


def _tiling(info: EngineInfo, height: int, width: int, whole: bool) -> tuple[list[Tile], list[Tile]]:
    """The rows and the columns of tiles that cover a picture."""
    if info.shapes:
        holding = (shape for shape in info.shapes if shape[2] >= height and shape[3] >= width)
        _, _, down, across = next(holding, info.shapes[-1])
        return tiles(height, [down], _OVERLAP), tiles(width, [across], _OVERLAP)
    heights, widths = (allowed_sizes(info.range.min[axis], info.range.max[axis], STRIDE) for axis in (2, 3))
    columns = tiles(width, widths, _OVERLAP)
    if not whole:
        heights = [size for size in heights if size * columns[0].size <= _CPU_TILE] or heights[:1]
    return tiles(height, heights, _OVERLAP), columns


def _lines_from_map(
    probability: Array, threshold: float, box_threshold: float, unclip: float
) -> list[FoundLine]:
    """Decode a Differentiable Binarization map into lines, by expanding the core that the model marks for each."""
    contours, _ = cv2.findContours(
        (probability > threshold).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    lines = []
    for contour in contours:
        centre, (width, height), angle = cv2.minAreaRect(contour)
        if min(width, height) < _SMALLEST_SIDE or _mean_inside(probability, contour) < box_threshold:
            continue
        margin = unclip * width * height / (width + height)
        corners = cv2.boxPoints(
            ((centre[0] + 0.5, centre[1] + 0.5), (width + margin, height + margin), angle)
        )
        along = (
            corners[1] - corners[0],
            corners[2] - corners[1],
            corners[3] - corners[2],
            corners[0] - corners[3],
        )
        top = max(range(4), key=lambda index: along[index][0] / np.hypot(*along[index]))
        lines.append(FoundLine(np.roll(corners, -top, axis=0), contour[:, 0].astype(np.float32) + 0.5))
    return sorted(lines, key=lambda line: (line.quad[0, 1], line.quad[0, 0]))


def _mean_inside(probability: Array, contour: Array) -> float:
    x, y, width, height = cv2.boundingRect(contour)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [contour - (x, y)], 1)
    return float(cv2.mean(probability[y : y + height, x : x + width], mask)[0])


def sample_fault(model: Model) -> str | None:
    found = detect(model, default_settings().stages.det, samples.page(), 1)
    return None if len(samples.LINES) <= len(found) < 3 * len(samples.LINES) else "does not find the lines"
