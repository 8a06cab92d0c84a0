"""Flatten a photographed page with UVDoc."""

from __future__ import annotations

import cv2

from pagelift.config.settings import STRIDE
from pagelift.core.arrays import Array
from pagelift.core.imaging import resize, rotate_back
from pagelift.core.state import PageState
from pagelift.inference.engine import EngineInfo, Model
from pagelift.inference.shapes import allowed_sizes, round_up
from pagelift.stages import paddlex_bridge
from pagelift.stages.context import Context


def run(page: PageState, context: Context) -> None:
    if page.needs_ocr and page.image is not None and context.settings.stages.unwarp.enabled:
        rotation = page.rotations[0]
        with context.using("unwarp") as model:
            flat = unwarp(model, rotate_back(page.image, rotation))
        page.image = page.unwarped = rotate_back(flat, -rotation % 360)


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
