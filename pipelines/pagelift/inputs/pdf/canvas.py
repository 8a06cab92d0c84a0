"""PDF files and their pages, as a viewer shows them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.find import printable
from pagelift.inputs.pdf.annotations import page_commands, redactions
from pagelift.records.errors import InputError, brief

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.set_icc(False)  # colour management took four fifths of the time to draw a page
pymupdf.TOOLS.unset_quad_corrections(True)  # or glyphs' boxes are replaced by their font's

TEXT_FLAGS = (
    mupdf.FZ_STEXT_PRESERVE_WHITESPACE
    | mupdf.FZ_STEXT_PRESERVE_LIGATURES
    | mupdf.FZ_STEXT_ACCURATE_BBOXES
    | mupdf.FZ_STEXT_CLIP
)
_MOST_NAMES = 5  # of embedded files, in a message
_NOTICE = re.compile(r"please wait|(?:adobe|acrobat)\W+reader", re.IGNORECASE)


def _open(path: Path) -> pymupdf.Document:
    if printable(str(path)) == str(path):
        return pymupdf.open(path, filetype="pdf")
    # A name that is not UTF-8 can't be handed to MuPDF.
    return pymupdf.open(stream=path.read_bytes(), filetype="pdf")


def needs_password(path: Path) -> bool:
    """The file is opened anew, since to ask this of an open document makes it forget its password."""
    with _open(path) as document:
        return bool(document.needs_pass)


def open_pdf(path: Path, password: str | None) -> pymupdf.Document:
    try:
        document = _open(path)
        if document.needs_pass and not document.authenticate(password or ""):
            hint = "the password is wrong" if password else "give its password with --password"
            raise InputError(f"the PDF is encrypted: {hint}")
        if not document.page_count:
            raise InputError("the PDF is damaged or truncated: no pages can be recovered")
        _refuse_portfolio(document)
        _refuse_dynamic_form(document)
    except InputError:
        raise
    except Exception as error:
        raise InputError("the PDF is damaged or truncated, and can't be repaired") from error
    return document


def _refuse_portfolio(document: pymupdf.Document) -> None:
    """Raise InputError for a PDF portfolio. Its own page is only a cover, and must not pass for its content."""
    is_portfolio = (
        document.is_pdf and document.xref_get_key(document.pdf_catalog(), "Collection")[0] != "null"
    )
    if is_portfolio and (names := document.embfile_names()):
        shown = ", ".join(names[:_MOST_NAMES]) + (" and more" if names[_MOST_NAMES:] else "")
        raise InputError(
            f"it is a PDF portfolio, whose content is in embedded files ({shown}); "
            "save those from a PDF viewer or with `pdfdetach -saveall`, and parse them"
        )


def _refuse_dynamic_form(document: pymupdf.Document) -> None:
    """Raise InputError for a dynamic XFA form. Its one page only says that the viewer can't show it."""
    if not document.is_pdf or document.page_count > 1:
        return
    catalog = document.pdf_catalog()
    if document.xref_get_key(catalog, "AcroForm/XFA")[0] == "null" or document[0].first_widget:
        return
    if document.xref_get_key(catalog, "NeedsRendering")[1] == "true" or _NOTICE.search(
        document[0].get_text()
    ):
        raise InputError(
            "it is a dynamic XFA form, whose pages are made by the viewer; "
            "open it in Adobe Reader or Firefox, print it to a PDF, and parse that"
        )


def free_memory() -> None:
    """MuPDF keeps decoded pictures and its warnings until told otherwise."""
    pymupdf.TOOLS.store_shrink(100)
    pymupdf.TOOLS.reset_mupdf_warnings()


def _pixmap_on(pixels: Array, area: pymupdf.IRect) -> mupdf.FzPixmap:
    """A pixmap that draws into these RGB pixels, and must not outlive them.

    It has no spot colours. On `pymupdf.Pixmap`, MuPDF imitates a press, which is slow and hides white overprint.
    """
    samples = mupdf.python_mutable_buffer_data(pixels.data)
    return mupdf.fz_new_pixmap_with_bbox_and_data(
        mupdf.fz_device_rgb(), mupdf.FzIrect(*area), mupdf.FzSeparations(), 0, samples
    )


@dataclass(frozen=True)
class PdfCanvas:
    """A page's drawing commands, form fields included, with `matrix` from the viewer's points to ours."""

    page: pymupdf.Page
    commands: pymupdf.DisplayList
    matrix: pymupdf.Matrix
    text_commands: pymupdf.DisplayList | None = None  # a copy for text extraction, with its glyphs corrected
    ignores_actual_text: bool = False  # which a PDF may give to stand for some glyphs

    @classmethod
    def of(cls, document: pymupdf.Document, number: int) -> PdfCanvas:
        try:
            page = document[number - 1]
            return cls(page, page_commands(page), pymupdf.Identity)
        except Exception as error:
            raise InputError(f"the page is damaged ({brief(error, 80)})") from error

    @cached_property
    def bounds(self) -> Box:
        return Box(*self.page.rect * self.matrix)

    @cached_property
    def redactions(self) -> list[Box]:
        return [Box(*area * self.matrix) for area in redactions(self.page)]

    def transformed(self, rotation: int, scale: float) -> PdfCanvas:
        """With text that was turned by `rotation` set upright."""
        matrix = pymupdf.Matrix(-rotation) * pymupdf.Matrix(scale, scale)
        corner = self.page.rect * matrix
        return replace(self, matrix=matrix * pymupdf.Matrix(1, 0, 0, 1, -corner.x0, -corner.y0))

    def draw(self, scale: float, part: Box | None = None) -> Array:
        area = pymupdf.Rect((part.clip(self.bounds) if part else self.bounds).scale(scale)).round()
        area = pymupdf.IRect(area.x0, area.y0, max(area.x1, area.x0 + 1), max(area.y1, area.y0 + 1))
        pixels = np.full((area.height, area.width, 3), 255, np.uint8)
        pixmap = _pixmap_on(pixels, area)
        self._run(self.commands, mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap), scale, area)
        pixels.flags.writeable = False
        return pixels

    def text_page(self, flags: int = TEXT_FLAGS) -> pymupdf.TextPage:
        page = mupdf.FzStextPage(mupdf.FzRect(*self.bounds))
        commands = self.text_commands or self.commands
        if self.ignores_actual_text:
            flags |= mupdf.FZ_STEXT_IGNORE_ACTUALTEXT
        self._run(commands, mupdf.fz_new_stext_device(page, mupdf.FzStextOptions(flags)), 1, self.bounds)
        return pymupdf.TextPage(page)

    @cached_property
    def images(self) -> list[tuple[Box, int]]:
        """Where each embedded image shows, and its number of pixels."""
        page = mupdf.FzStextPage(mupdf.FzRect(*self.bounds))
        options = mupdf.FzStextOptions(mupdf.FZ_STEXT_PRESERVE_IMAGES | mupdf.FZ_STEXT_CLIP)
        device = mupdf.fz_new_stext_device(page, options)
        device.m_internal.fill_text = None  # the text would take nearly all of the time
        self._run(self.commands, device, 1, self.bounds)
        found = []
        for block in page:
            if block.m_internal.type == mupdf.FZ_STEXT_BLOCK_IMAGE:
                edges, image = block.m_internal.bbox, block.i_image()
                box = Box(edges.x0, edges.y0, edges.x1, edges.y1).clip(self.bounds)
                if box.area:
                    found.append((box, image.w() * image.h()))
        return found

    def links(self) -> list[tuple[Box, str]]:
        found = (link for link in self.page.get_links() if link.get("uri"))
        return [(Box(*link["from"] * self.matrix), link["uri"]) for link in found]

    def _run(
        self, commands: pymupdf.DisplayList, device: mupdf.FzDevice, scale: float, area: Box | pymupdf.IRect
    ) -> None:
        matrix = mupdf.FzMatrix(*(self.matrix * pymupdf.Matrix(scale, scale)))
        mupdf.fz_run_display_list(commands.this, device, matrix, mupdf.FzRect(*area), mupdf.FzCookie())
        mupdf.fz_close_device(device)
