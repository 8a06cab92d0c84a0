"""A page's links to web and mail addresses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import pymupdf
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import window
from pagelift.inputs.pdf.annotations import is_switched_off
from pagelift.inputs.pdf.arrays.structs import rect_of
from pagelift.inputs.pdf.canvas import PdfCanvas

_BLACK = 40  # in each channel
_SMALLEST_BAR = (7, 16)  # points down and across
_MOST_INK = 0.3  # of a column of pixels, for its background to be light
_LIGHT_SHARE = 0.15  # of the columns; a black button has hardly any


def read_links(canvas: PdfCanvas, concealed: Sequence[Box], preview: Array | None) -> list[tuple[Box, str]]:
    """Each link's area and address, without hidden links and links around hidden text."""
    page = canvas.page
    found = list(_web_links(page))
    switched_off = _switched_off_areas(page) if found else set()
    links = [
        (Box(*area * canvas.matrix), uri) for area, uri in found if tuple(area.round()) not in switched_off
    ]
    # An address often repeats the text. A link that runs over two lines has an area on each, so all of them go.
    revealing = {
        address
        for area, address in links
        if canvas.hides_content_in(area, concealed)
        or (preview is not None and _has_black_bar(preview[window(area)]))
    }
    return [(area, address) for area, address in links if address not in revealing]


def _web_links(page: pymupdf.Page) -> Iterator[tuple[pymupdf.Rect, str]]:
    """PyMuPDF's own list would also look up the target of each link within the document."""
    first = mupdf.fz_load_links(page.this)
    link = first.m_internal
    while link:
        uri = (link.uri or "").encode(errors="replace").decode()
        if mupdf.fz_is_external_link(uri) and not uri.startswith("file:"):
            yield pymupdf.Rect(rect_of(link.rect)), uri
        link = link.next


def _has_black_bar(pixels: Array) -> bool:
    """Return whether a light area has a solid black bar, as a redaction leaves in place of the text that it deleted."""
    if not pixels.size:
        return False
    is_black = (pixels.max(axis=2) < _BLACK).view(np.uint8)
    bars = cv2.erode(is_black, np.ones(_SMALLEST_BAR, np.uint8), borderValue=(0,))
    return bool(bars.any() and (is_black.mean(axis=0) < _MOST_INK).mean() > _LIGHT_SHARE)


def _switched_off_areas(page: pymupdf.Page) -> set[tuple[int, ...]]:
    """MuPDF lists hidden links too, and does not say which object each comes from."""
    own, areas = mupdf.pdf_page_from_fz_page(page.this), set()
    mupdf.pdf_page_transform(own, mupdf.FzRect(), to_viewer := mupdf.FzMatrix())
    for xref, kind, _ in page.annot_xrefs():
        if kind == pymupdf.PDF_ANNOT_LINK and is_switched_off(page, xref):
            stored = mupdf.pdf_to_rect(mupdf.pdf_dict_gets(mupdf.pdf_load_object(own.doc(), xref), "Rect"))
            areas.add(tuple(pymupdf.Rect(mupdf.fz_transform_rect(stored, to_viewer)).round()))
    return areas
