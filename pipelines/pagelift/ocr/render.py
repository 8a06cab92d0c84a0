"""Draw a page that has no usable text layer, for the stages that read pixels."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, resize
from pagelift.inference.context import Context
from pagelift.ocr.lines import Ocr
from pagelift.records.state import PageState, SourcePage

# A page is drawn with at most this many pixels: an A0 sheet at 160 dpi.
MOST_PIXELS = 40e6
LONGEST_SIDE = 32000  # OpenCV's limit
_LEAST_CONTRAST = 16  # shades of grey; a page with less is blank
_ROW_STEP = 16  # pixels between the rows that are looked at first


def run(page: PageState, context: Context) -> None:
    if page.has_text_layer:
        return
    with context.timed("render"):
        page.image = _draw(page.source, context.settings.dpi)
    page.needs_ocr = context.settings.reads_pixels and _has_marks(page.image)
    if page.needs_ocr:
        Ocr.load(context)  # first, so that a missing model is one error and not several warnings


def _has_marks(image: Array) -> bool:
    """Return whether the image is not blank. A sample of rows is checked first, which is nearly always enough."""
    return bool(
        np.ptp(grey(image[::_ROW_STEP].copy())) > _LEAST_CONTRAST or np.ptp(grey(image)) > _LEAST_CONTRAST
    )


def _draw(page: SourcePage, dpi: int) -> Array:
    canvas, scale = page.canvas, page.canvas.scale_for_ocr(dpi)
    bounds = canvas.bounds
    scale = min(scale, (MOST_PIXELS / bounds.area) ** 0.5, LONGEST_SIDE / max(bounds.width, bounds.height))
    image, aspect = canvas.draw(scale), page.pixel_aspect
    return resize(image, round(image.shape[1] * max(1, 1 / aspect)), round(image.shape[0] * max(1, aspect)))
