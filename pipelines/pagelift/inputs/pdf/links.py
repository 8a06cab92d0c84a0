"""A page's links to web and mail addresses.

An address often repeats its link's text. So it is left out if the link holds hidden text or a black bar, or
touches a mark for redaction.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import window
from pagelift.inputs.pdf.annotations import is_switched_off
from pagelift.inputs.pdf.arrays.groups import centres
from pagelift.inputs.pdf.arrays.structs import rect_of
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.concealment import has_black_bar, unshown_words
from pagelift.inputs.pdf.glyphs.blending import is_blank
from pagelift.inputs.pdf.text.characters import Characters

_ADDRESSEE = re.compile(r"(?:mailto|tel):([^@?]+)", re.IGNORECASE)
# In ems:
_ROOM_FOR_A_WORD = 1.0
_ROOM_FOR_A_NAME = 2.0
_TALLEST_LINE = 1.8
_NEXT_WORD = 1.0  # beyond the link's end


def read_links(
    canvas: PdfCanvas, chars: Characters, concealed: Sequence[Box], preview: Array | None
) -> list[tuple[Box, str]]:
    """Each link's area and address, without hidden links and links around hidden or deleted text."""
    page = canvas.page
    found = list(_web_links(page))
    switched_off = _switched_off_areas(page) if found else set()
    links = [
        (Box(*area * canvas.matrix), uri) for area, uri in found if tuple(area.round()) not in switched_off
    ]
    # An address often repeats the text. A link that runs over two lines has an area on each, so all of them go.
    revealing = {address for area, address in links if canvas.hides_content_in(area, concealed)}
    if links and preview is not None:
        revealing.update(_around_missing_text(canvas, chars, links, preview))
    return [(area, address) for area, address in links if address not in revealing]


def _around_missing_text(
    canvas: PdfCanvas, chars: Characters, links: Sequence[tuple[Box, str]], preview: Array
) -> Iterator[str]:
    """Yield the addresses of the links that have a black bar, or a gap that stands for some text."""
    (x, y, _, _), unshown = centres(chars.box), cache(partial(unshown_words, canvas, preview))
    for area, address in links:
        beside = (~chars.is_space & (area.y0 <= y) & (y <= area.y1)).nonzero()[0]
        own = beside[(area.x0 <= x[beside]) & (x[beside] <= area.x1)]
        if not len(own):
            continue
        em = float(chars.size[own].max())
        lefts, rights = np.sort(chars.box[0, own]), np.sort(chars.box[2, own])
        starts, stops = np.append(area.x0, rights), np.append(lefts, area.x1)
        is_wide = stops - starts > _ROOM_FOR_A_WORD * em
        gaps = [area._replace(x0=x0, x1=x1) for x0, x1 in zip(starts[is_wide], stops[is_wide], strict=True)]
        may_hold_more = gaps or area.height > _TALLEST_LINE * em
        if (
            has_black_bar(preview[window(area)])
            or (may_hold_more and any(map(area.holds_centre_of, unshown())))
            or any(_held_a_name(gap, em, address, chars, beside, preview) for gap in gaps)
        ):
            yield address


def _held_a_name(gap: Box, em: float, address: str, chars: Characters, beside: Array, preview: Array) -> bool:
    """Return whether a blank in a link may have held removed text: a gap in its sentence, or its addressee.

    Many links are merely wider than their text. `beside` are the rows of the characters at the link's height.
    """
    middle = gap.grow(0, -max(0, gap.height / 2 - em / 2))  # without an underline
    if (
        gap.width < _ROOM_FOR_A_NAME * em
        or gap.height > _TALLEST_LINE * em
        or not is_blank(preview[window(middle)])
    ):
        return False
    addressee = _ADDRESSEE.match(address)
    if _plain(addressee[1] if addressee else address.partition(":")[2]) in _plain(chars.text):
        return False  # the page shows it anyway
    lefts, _, rights, _ = chars.box[:, beside]
    is_a_hole = (abs(rights - gap.x0) < _NEXT_WORD * em).any() and (
        abs(lefts - gap.x1) < _NEXT_WORD * em
    ).any()
    return bool(addressee or is_a_hole)


def _plain(text: str) -> str:
    return re.sub(r"\W+", "", text).lower()


def _web_links(page: pymupdf.Page) -> Iterator[tuple[pymupdf.Rect, str]]:
    """Yield the area and address of each external link.

    PyMuPDF's own list would also look up the target of each internal one.
    """
    first = mupdf.fz_load_links(page.this)
    link = first.m_internal
    while link:
        uri = (link.uri or "").encode(errors="replace").decode()
        if mupdf.fz_is_external_link(uri) and not uri.startswith("file:"):
            yield pymupdf.Rect(rect_of(link.rect)), uri
        link = link.next


def _switched_off_areas(page: pymupdf.Page) -> set[tuple[int, ...]]:
    """Return the areas of hidden links. MuPDF lists them with the others, without their objects."""
    own, areas = mupdf.pdf_page_from_fz_page(page.this), set()
    mupdf.pdf_page_transform(own, mupdf.FzRect(), to_viewer := mupdf.FzMatrix())
    for xref, kind, _ in page.annot_xrefs():
        if kind == pymupdf.PDF_ANNOT_LINK and is_switched_off(page, xref):
            stored = mupdf.pdf_to_rect(mupdf.pdf_dict_gets(mupdf.pdf_load_object(own.doc(), xref), "Rect"))
            areas.add(tuple(pymupdf.Rect(mupdf.fz_transform_rect(stored, to_viewer)).round()))
    return areas
