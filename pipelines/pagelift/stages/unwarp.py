"""Flatten a photographed page with UVDoc."""

from __future__ import annotations

import cv2

from pagelift.config.settings import STRIDE
from pagelift.core.arrays import Array
from pagelift.inference.engine import EngineInfo, Model
from pagelift.inference.shapes import allowed_sizes, round_up
from pagelift.pixels.imaging import resize
from pagelift.stages import paddlex_bridge


def unwarp(model: Model, image: Array) -> Array:
    """The flat page, at the picture's size. The model needs the whole page, so it is scaled, not tiled."""
    height, width = _size_for(model.info, *image.shape[:2])
    flat = paddlex_bridge.predict(model, resize(image, width, height))["doctr_img"]
    # PaddleX hands the model BGR and reverses the channels of its answer, which makes them RGB.
    return resize(cv2.convertScaleAbs(flat), image.shape[1], image.shape[0])


def _size_for(info: EngineInfo, height: int, width: int) -> tuple[int, int]:
    if info.shapes:
        return min(
            (shape[2:] for shape in info.shapes), key=lambda size: abs(size[0] / size[1] - height / width)
        )
    heights, widths = (allowed_sizes(info.range.min[axis], info.range.max[axis], STRIDE) for axis in (2, 3))
    return round_up(height, heights), round_up(width, widths)
