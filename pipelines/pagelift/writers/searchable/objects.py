"""Add objects to a PDF."""

from __future__ import annotations

import pymupdf
from pymupdf import mupdf


def add_object(document: pymupdf.Document, keys: str, stream: bytes | None = None) -> int:
    """Add a dictionary object, and return its xref. A stream is compressed, unless the keys name a filter."""
    xref: int = document.get_new_xref()
    document.update_object(xref, f"<<{keys}>>")
    if stream is not None and "/Filter" in keys:
        pdf = pymupdf._as_pdf_document(document)
        data = mupdf.fz_new_buffer_from_copied_data(stream)
        mupdf.pdf_update_stream(pdf, mupdf.pdf_new_indirect(pdf, xref, 0), data, 1)
    elif stream is not None:
        document.update_stream(xref, stream)
    return xref


def draw_last(page: pymupdf.Page, commands: str, kind: str, name: str, xref: int) -> None:
    """Add commands to the end of a page. They use one resource, such as a `Font`, by this name."""
    page.wrap_contents()  # so that nothing that the page has left set applies to them
    pdf_page = pymupdf._as_pdf_page(page)
    resources = mupdf.pdf_page_resources(pdf_page)
    if not mupdf.pdf_is_dict(resources):
        resources = mupdf.pdf_dict_put_dict(pdf_page.obj(), mupdf.pdf_new_name("Resources"), 1)
    named = mupdf.pdf_dict_gets(resources, kind)
    if not mupdf.pdf_is_dict(named):
        named = mupdf.pdf_dict_put_dict(resources, mupdf.pdf_new_name(kind), 1)
    mupdf.pdf_dict_puts(named, name, mupdf.pdf_new_indirect(pdf_page.doc(), xref, 0))
    set_contents(page, [*page.get_contents(), add_object(page.parent, "", commands.encode())])


def set_contents(page: pymupdf.Page, streams: list[int]) -> None:
    page.parent.xref_set_key(page.xref, "Contents", f"[{' '.join(f'{stream} 0 R' for stream in streams)}]")


def to_pdf_space(page: pymupdf.Page) -> pymupdf.Matrix:
    """Return the matrix from displayed coordinates to PDF user space, with the rotation and crop box."""
    pdf_page = pymupdf._as_pdf_page(page)
    shown = mupdf.FzMatrix()
    mupdf.pdf_page_transform(pdf_page, mupdf.FzRect(), shown)
    return ~pymupdf.Matrix(shown.a, shown.b, shown.c, shown.d, shown.e, shown.f)
