"""List the paths of a display list, so that a page's content is not interpreted again for them.

PyMuPDF's path reader accepts only a page. MuPDF lets each kind of document supply the function that runs its
pages, so this makes a page whose function replays the list. The layouts are those of MuPDF's public headers.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagelift.inputs.pdf.arrays.structs import Raw

DrawnPath = dict[str, Any]  # as PyMuPDF's `get_cdrawings` gives it

# It is given the context, the page and the device. The further arguments are not needed.
_RunFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


class _Page(ctypes.Structure):
    _fields_ = (
        ("refs", ctypes.c_int),
        ("doc", ctypes.c_void_p),
        ("numbers", ctypes.c_int * 4),
        ("drop_and_bound", ctypes.c_void_p * 2),
        ("run_page_contents", _RunFunction),
        ("other_functions", ctypes.c_void_p * 10),
        ("prev_and_next", ctypes.c_void_p * 2),
    )


class _DocumentWriter(ctypes.Structure):
    _fields_ = (("functions", ctypes.c_void_p * 4), ("dev", ctypes.c_void_p))


def for_each_path(
    page: pymupdf.Page, commands: pymupdf.DisplayList, take: Callable[[DrawnPath], None]
) -> None:
    """Call `take` with each path of a page's `commands`, placed as on the page before its rotation."""
    errors: list[Exception] = []  # both ctypes and PyMuPDF swallow those of a callback

    def guarded(function: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: object) -> None:
            try:
                function(*arguments)
            except Exception as error:
                errors.append(error)

        return call

    def replay(_context: int, _page: int, device: int) -> None:
        matrix = mupdf.ll_fz_make_matrix(*page.derotation_matrix)
        mupdf.ll_fz_run_display_list(
            commands.this.m_internal, _device_at(device), matrix, mupdf.fz_infinite_rect, None
        )

    run = _RunFunction(guarded(replay))
    stand_in = mupdf.FzPage(mupdf.ll_fz_new_page_of_size(ctypes.sizeof(_Page), page.this.m_internal.doc))
    _Page.from_address(int(stand_in.m_internal.this)).run_page_contents = run
    pymupdf.extra.get_cdrawings(stand_in, None, guarded(take), None)
    if errors:
        raise errors[0]


def _device_at(address: int) -> Raw:
    """Return the bindings' object for a device. They create one only from a field that points to it."""
    holder = mupdf.fz_document_writer()
    _DocumentWriter.from_address(int(holder.this)).dev = address
    return holder.dev
