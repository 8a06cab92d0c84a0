"""The pictures that a worker saves with a page: its figures, and the whole page."""

from __future__ import annotations

import io
from collections.abc import Iterator

import cv2

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas, ImageCanvas
from pagelift.geometry.imaging import rotate_back
from pagelift.geometry.units import FIGURE_SCALE
from pagelift.records.errors import InputError
from pagelift.records.page import Block, Cell, Page, page_stem
from pagelift.records.state import PageState

_FIGURE_MARGIN = 2  # points
MOST_FIGURE_PIXELS = 8e6  # as many as a whole A2 sheet has at that scale
_USUAL_LENGTH = 1400  # pixels along the long side of a page's picture
_LEAST_WIDTH = 500  # pixels across a strip
_MOST_LENGTH = 16000  # pixels along a strip
_MOST_AREA_LENGTH = 1990  # pixels; some language models refuse a picture with a side over 2000


def save_figures(page: Page, state: PageState) -> dict[str, bytes]:
    """Return each figure, formula, seal and picture in a cell as an upright PNG, by its path.

    This also sets each one's `image`.
    """
    canvas, files = state.upright.canvas, dict[str, bytes]()
    scale = min(FIGURE_SCALE, canvas.scale) if isinstance(canvas, ImageCanvas) else FIGURE_SCALE
    for owner, box in _pictured(page, state):
        area = box.grow(_FIGURE_MARGIN)
        image = canvas.draw(min(scale, (MOST_FIGURE_PIXELS / area.area) ** 0.5), area)
        image = rotate_back(image, 270 if state.upright.vertical else 0)
        owner.image = figure_name(page.page, len(files) + 1)
        files[owner.image] = png_of(image)
    return files


def figure_name(page: int, number: int) -> str:
    return f"figures/{page_stem(page)}-{number}.png"


def png_of(image: Array) -> bytes:
    # OpenCV's default is a fast setting; Pillow's took longer than parsing the page.
    return bytes(cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1])


def _pictured(page: Page, state: PageState) -> Iterator[tuple[Block | Cell, Box]]:
    for block, candidate in zip(page.blocks, state.blocks, strict=False):  # watermarks follow those
        if block.type in ("figure", "formula", "seal"):
            yield block, candidate.box
        for cell, found in zip(block.cells or (), candidate.cells or (), strict=True):
            if found.picture:
                yield cell, found.picture


def shown_canvas(state: PageState) -> Canvas:
    """Return the canvas that the page's boxes refer to: the unwarped image, if there is one."""
    if state.unwarped is None:
        return state.source.canvas
    return ImageCanvas(state.unwarped, state.unwarped.shape[1] / state.source.canvas.bounds.width)


def area_picture(canvas: Canvas, area: Box | None) -> tuple[bytes, Box]:
    """Return a JPEG of an area clipped to the page, and the clipped box."""
    bounds = canvas.bounds
    shown = area.clip(bounds) if area else bounds
    if min(shown.width, shown.height) < 1:
        raise InputError(f"the box covers none of the page, which is [0, 0, {bounds.x1:g}, {bounds.y1:g}]")
    return page_picture(canvas, shown, _MOST_AREA_LENGTH), shown


def page_picture(canvas: Canvas, part: Box | None = None, most_length: int = _MOST_LENGTH) -> bytes:
    from PIL import Image  # most runs draw no whole page

    box = part or canvas.bounds
    short, long = sorted((box.width, box.height))
    scale = min(max(_USUAL_LENGTH / long, _LEAST_WIDTH / short), most_length / long)
    out = io.BytesIO()
    Image.fromarray(canvas.draw(scale, part)).save(out, "JPEG", quality=85)
    return out.getvalue()
