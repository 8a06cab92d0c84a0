"""Draw a page with its annotations, so that whatever they cover is covered."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagelift.inputs.pdf.optional_content import is_layer_hidden

_NOT_SHOWN = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW
_NOT_PAINTED = (pymupdf.PDF_ANNOT_LINK, pymupdf.PDF_ANNOT_POPUP)
# A note's icon is part of the viewer rather than of the page. What is marked for redaction is painted over instead.
_NOT_DRAWN = (
    pymupdf.PDF_ANNOT_TEXT,
    pymupdf.PDF_ANNOT_FILE_ATTACHMENT,
    pymupdf.PDF_ANNOT_SOUND,
    pymupdf.PDF_ANNOT_REDACT,
)


def page_commands(page: pymupdf.Page) -> pymupdf.DisplayList:
    """Return a page's display list, with its annotations in order and its redaction areas blank.

    MuPDF itself draws form fields last, and a redaction mark only as an outline.
    """
    if not page.first_annot:
        return page.get_displaylist()
    commands = mupdf.FzDisplayList(mupdf.fz_bound_page(page.this))
    device, unmoved, cookie = mupdf.fz_new_list_device(commands), mupdf.FzMatrix(), mupdf.FzCookie()
    mupdf.fz_run_page_contents(page.this, device, unmoved, cookie)
    for annotation in in_drawing_order(page):
        if mupdf.pdf_annot_type(annotation) not in _NOT_DRAWN:
            mupdf.pdf_run_annot(annotation, device, unmoved, cookie)
    for area in redactions(page):
        path = mupdf.fz_new_path()
        mupdf.fz_rectto(path, *area)
        with grey_paint(1.0) as paint:
            mupdf.ll_fz_fill_path(device.m_internal, path.m_internal, 0, unmoved.internal(), *paint)
    mupdf.fz_close_device(device)
    return pymupdf.DisplayList(commands)


@contextmanager
def grey_paint(lightness: float) -> Iterator[tuple[Any, ...]]:
    """Yield the colour space, colour, opacity and settings that MuPDF's paint calls need for a grey."""
    space, colour, settings = mupdf.fz_device_gray(), mupdf.new_floats(1), mupdf.FzColorParams()
    mupdf.floats_setitem(colour, 0, lightness)
    try:
        yield space.m_internal, colour, 1.0, settings.internal()
    finally:
        mupdf.delete_floats(colour)


def in_drawing_order(page: pymupdf.Page) -> list[mupdf.PdfAnnot]:
    """The page's annotations and form fields."""
    own, found = mupdf.pdf_page_from_fz_page(page.this), []
    for first, following in (
        (mupdf.pdf_first_annot, mupdf.pdf_next_annot),
        (mupdf.pdf_first_widget, mupdf.pdf_next_widget),
    ):
        annotation = first(own)
        while annotation.m_internal:
            if mupdf.pdf_annot_type(annotation) not in _NOT_PAINTED:
                found.append(annotation)
            annotation = following(annotation)
    places = {xref: place for place, (xref, _, _) in enumerate(page.annot_xrefs())}
    return sorted(found, key=lambda annotation: places.get(xref_of(annotation), 0))


def xref_of(annotation: mupdf.PdfAnnot) -> int:
    return int(mupdf.pdf_to_num(mupdf.pdf_annot_obj(annotation)))


def is_switched_off(page: pymupdf.Page, xref: int) -> bool:
    """Whether flags or a layer hide this annotation, link or form field, or a comment that it replies to."""
    document, seen = mupdf.pdf_document_from_fz_document(page.parent.this), {0}
    while xref not in seen:
        seen.add(xref)
        entry = mupdf.pdf_new_indirect(document, xref, 0)
        if mupdf.pdf_to_int(mupdf.pdf_dict_gets(entry, "F")) & _NOT_SHOWN or any(
            is_layer_hidden(document, mupdf.pdf_dict_getp(entry, key)) for key in ("OC", "AP/N/OC")
        ):
            return True
        xref = mupdf.pdf_to_num(mupdf.pdf_dict_gets(entry, "IRT"))
    return False


def redactions(page: pymupdf.Page) -> list[pymupdf.Rect]:
    """The areas that are marked for redaction, but whose content has not been removed."""
    if not page.first_annot:
        return []
    areas = []
    for mark in in_drawing_order(page):
        if mupdf.pdf_annot_type(mark) == pymupdf.PDF_ANNOT_REDACT:
            quads = (
                mupdf.pdf_annot_quad_point(mark, at) for at in range(mupdf.pdf_annot_quad_point_count(mark))
            )
            areas += [mupdf.fz_rect_from_quad(quad) for quad in quads] or [mupdf.pdf_annot_rect(mark)]
    return [pymupdf.Rect(area.x0, area.y0, area.x1, area.y1) for area in areas]
