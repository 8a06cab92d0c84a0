"""Detect text that was hidden or removed, where the page's display list has no glyph of it."""

from __future__ import annotations

import cv2
import numpy as np
import pymupdf
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import window
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.blending import is_blank

_BLACK = 40  # in each channel
_SMALLEST_BAR = (7, 16)  # points down and across
_MOST_INK = 0.3  # of a column of pixels, for its background to be light
_LIGHT_SHARE = 0.15  # of the columns; a black button has hardly any
_SMALLEST_WORD = 7  # points down and across, for the preview to show whether it has ink
_EVERY_LAYER = None  # in place of a usage, such as "View"


def has_black_bar(pixels: Array) -> bool:
    """Return whether a light area has a solid black bar, as a redaction leaves in place of the text that it deleted."""
    if not pixels.size:
        return False
    is_black = cv2.inRange(pixels, np.zeros(3), np.full(3, _BLACK - 1.0)) & 1
    bars = cv2.erode(is_black, np.ones(_SMALLEST_BAR, np.uint8), borderValue=(0,))
    return bool(bars.any() and (is_black.mean(axis=0) < _MOST_INK).mean() > _LIGHT_SHARE)


def unshown_words(canvas: PdfCanvas, preview: Array) -> list[Box]:
    """Return the words that leave no ink, also those that are clipped away or in a layer that is switched off.

    Those never reach the page's commands, so this interprets the page again.
    """
    text = mupdf.FzStextPage(mupdf.FzRect(*canvas.bounds))
    device, page = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(0)), canvas.page.this
    matrix = mupdf.FzMatrix(*canvas.matrix)
    mupdf.pdf_run_page_contents_with_usage(
        mupdf.pdf_page_from_fz_page(page), device, matrix, _EVERY_LAYER, mupdf.FzCookie()
    )
    mupdf.fz_close_device(device)
    words = (Box(*word[:4]) for word in pymupdf.TextPage(text).extractWORDS())
    return [
        box for box in words if min(box.width, box.height) > _SMALLEST_WORD and is_blank(preview[window(box)])
    ]
