"""Flatten a photographed page with UVDoc."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.config.settings import STRIDE
from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import bgr_planes, grey, rescale, resize, rotate_back
from pagelift.inference import samples
from pagelift.inference.context import Context
from pagelift.inference.engine import EngineInfo, Model
from pagelift.inference.shapes.sizes import allowed_sizes, round_up
from pagelift.ocr.render import LONGEST_SIDE
from pagelift.records.state import PageState

_LEAST_CONTRAST = 64  # shades of grey in the flattened sample


def run(page: PageState, context: Context) -> None:
    if page.needs_ocr and page.image is not None and context.settings.stages.unwarp.enabled:
        rotation = page.rotations[0]
        with context.using("unwarp") as model:
            flat = unwarp(model, rotate_back(page.image, rotation))
        page.image = page.unwarped = rotate_back(flat, -rotation % 360)


def unwarp(model: Model, image: Array) -> Array:
    """Return the flattened page at the picture's size. The model needs the whole page, so it is scaled, not tiled."""
    height, width = _size_for(model.info, *image.shape[:2])
    planes = bgr_planes(resize(image, width, height))
    answer = model.engine([planes[None] * np.float32(1 / 255)])[0][0]
    if model.info.gives_warp:
        flat = _warped(rescale(image, min(1, LONGEST_SIDE / max(image.shape))), answer)
    else:
        flat = cv2.convertScaleAbs(answer[::-1].transpose(1, 2, 0), alpha=255)
    return resize(flat, image.shape[1], image.shape[0])


def _warped(image: Array, grid: Array) -> Array:
    """Apply a small grid to the whole picture. The grid's corners are the centres of the corner pixels."""
    (height, width), (rows, columns) = image.shape[:2], grid.shape[:2]
    to_grid = np.array([[(columns - 1) / max(1, width - 1), 0, 0], [0, (rows - 1) / max(1, height - 1), 0]])

    def enlarged(shift: Array, length: int) -> Array:
        in_pixels = np.float32(shift * (length - 1) / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        large: Array = cv2.warpAffine(
            in_pixels, to_grid, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return large

    # OpenCV interpolates in coarse steps. How far each pixel moves changes slowly enough to bear that.
    xs = enlarged(grid[..., 0] - np.linspace(-1, 1, columns), width)
    ys = enlarged(grid[..., 1] - np.linspace(-1, 1, rows)[:, None], height)
    xs += np.arange(width, dtype=np.float32)
    ys += np.arange(height, dtype=np.float32)[:, None]
    flat: Array = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return flat


def _size_for(info: EngineInfo, height: int, width: int) -> tuple[int, int]:
    if info.shapes:
        return min(
            (shape[2:] for shape in info.shapes), key=lambda size: abs(size[0] / size[1] - height / width)
        )
    heights, widths = (allowed_sizes(info.range.min[axis], info.range.max[axis], STRIDE) for axis in (2, 3))
    return round_up(height, heights), round_up(width, widths)


def sample_fault(model: Model) -> str | None:
    return None if np.ptp(grey(unwarp(model, samples.page()))) > _LEAST_CONTRAST else "loses the print"
