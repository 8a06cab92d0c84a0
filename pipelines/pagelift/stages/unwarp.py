"""Flatten a photographed page with UVDoc."""

from __future__ import annotations

import cv2

from pagelift.config.settings import STRIDE
from pagelift.inference.shapes import allowed_sizes, round_up
from pagelift.pixels.imaging import Array, resize
from pagelift.stages import paddlex_bridge
from pagelift.stages.loader import Model


def unwarp(model: Model, image: Array) -> Array:
    """The flat page, at the picture's size. The model needs the whole page, so it is scaled, not tiled."""
    bounds, few = model.runner.range, model.runner.on_gpu
    height, width = (
        round_up(
            image.shape[axis - 2],
            allowed_sizes(bounds.min[axis], bounds.opt[axis], bounds.max[axis], STRIDE, few),
        )
        for axis in (2, 3)
    )
    flat = paddlex_bridge.predict(model, resize(image, width, height))["doctr_img"]
    # PaddleX hands the model BGR and reverses the channels of its answer, which makes them RGB.
    return resize(cv2.convertScaleAbs(flat), image.shape[1], image.shape[0])
