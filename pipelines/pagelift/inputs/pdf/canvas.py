"""A PDF's page, as a viewer shows it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.annotations import page_commands, redactions
from pagelift.inputs.pdf.optional_content import simplify_memberships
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
_LARGEST_PAGE = 2500  # points
_LEAST_SIDE = 1400  # pixels along a page that is drawn for OCR, however small it claims to be
_FULL_PAGE = 0.9  # the share of its page that a scan covers
_MOST_KEPT = 8e6  # bytes in MuPDF's store
_FINE_SCAN = 2e6  # pixels


def free_memory() -> None:
    """Drop MuPDF's warnings, and its store unless that holds only fonts and the like, which the next page needs.

    Decoded pictures must go, however small: MuPDF reuses one at any lower resolution, and draws other pixels then.
    """
    output = mupdf.FzOutput(listing := mupdf.FzBuffer(0))
    mupdf.fz_debug_store(output)
    output.fz_close_output()
    stored = listing.fz_buffer_extract()
    size = re.search(rb"actual size=(\d+)", stored)
    if b"key=(image" in stored or b"key=(tile" in stored or not size or int(size[1]) > _MOST_KEPT:
        pymupdf.TOOLS.store_shrink(100)
    pymupdf.TOOLS.reset_mupdf_warnings()


def pixmap_on(pixels: Array, area: mupdf.FzIrect) -> mupdf.FzPixmap:
    """Wrap an RGB or grey array in a pixmap to draw into. The pixmap must not outlive the array.

    It has no spot colours. On `pymupdf.Pixmap`, MuPDF imitates a press, which is slow and hides white overprint.
    """
    samples = mupdf.python_mutable_buffer_data(pixels.data)
    space = mupdf.fz_device_rgb() if pixels.ndim == 3 else mupdf.fz_device_gray()
    return mupdf.fz_new_pixmap_with_bbox_and_data(space, area, mupdf.FzSeparations(), 0, samples)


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
            simplify_memberships(page)
            return cls(page, page_commands(page), pymupdf.Identity)
        except Exception as error:
            raise InputError(f"the page is damaged ({brief(error, 80)})") from error

    @cached_property
    def bounds(self) -> Box:
        return Box(*self.page.rect * self.matrix)

    @cached_property
    def redactions(self) -> list[Box]:
        return [Box(*area * self.matrix) for area in redactions(self.page)]

    @property
    def working_scale(self) -> float:
        """The scale at which the page's text layer is read, which is 1 for all but posters."""
        return min(1.0, _LARGEST_PAGE / max(self.bounds.width, self.bounds.height))

    def hides_content_in(self, box: Box, concealed: Sequence[Box]) -> bool:
        """Whether the box touches a mark for redaction, or holds one of the `concealed` glyphs."""
        return any(map(box.touches, self.redactions)) or any(map(box.holds_centre_of, concealed))

    def transformed(self, rotation: int, scale: float) -> PdfCanvas:
        """Return a copy that is scaled, and rotated so that text at the angle `rotation` is upright."""
        matrix = pymupdf.Matrix(-rotation) * pymupdf.Matrix(scale, scale)
        corner = self.page.rect * matrix
        return replace(self, matrix=matrix * pymupdf.Matrix(1, 0, 0, 1, -corner.x0, -corner.y0))

    def scale_for_ocr(self, dpi: int) -> float:
        bounds = self.bounds
        scale = max(dpi / 72, _LEAST_SIDE / max(bounds.width, bounds.height))
        # Some scanners make a page one point for each pixel. Drawing that larger adds nothing.
        for box, pixels in self.images:
            if box.area > _FULL_PAGE * bounds.area and pixels > _FINE_SCAN and len(self.images) == 1:
                scale = min(scale, (pixels / box.area) ** 0.5)
        return float(scale)

    def draw(self, scale: float, part: Box | None = None) -> Array:
        with self.drawing(scale, part) as (pixels, device, area):
            self.run(self.commands, device, scale, area)
        return pixels

    @contextmanager
    def drawing(
        self, scale: float, part: Box | None
    ) -> Iterator[tuple[Array, mupdf.FzDevice, pymupdf.IRect]]:
        """Yield a white RGB array, a device that draws on it, and its area at this scale."""
        area = pymupdf.Rect((part.clip(self.bounds) if part else self.bounds).scale(scale)).round()
        area = pymupdf.IRect(area.x0, area.y0, max(area.x1, area.x0 + 1), max(area.y1, area.y0 + 1))
        pixels = np.full((area.height, area.width, 3), 255, np.uint8)
        pixmap = pixmap_on(pixels, mupdf.FzIrect(*area))  # the device does not keep it alive
        yield pixels, mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap), area
        pixels.flags.writeable = False

    def text_page(self, flags: int = TEXT_FLAGS) -> pymupdf.TextPage:
        page = mupdf.FzStextPage(mupdf.FzRect(*self.bounds))
        commands = self.text_commands or self.commands
        if self.ignores_actual_text:
            flags |= mupdf.FZ_STEXT_IGNORE_ACTUALTEXT
        self.run(commands, mupdf.fz_new_stext_device(page, mupdf.FzStextOptions(flags)), 1, self.bounds)
        return pymupdf.TextPage(page)

    @cached_property
    def images(self) -> list[tuple[Box, int]]:
        """The visible box and the number of pixels of each embedded image."""
        page = mupdf.FzStextPage(mupdf.FzRect(*self.bounds))
        options = mupdf.FzStextOptions(mupdf.FZ_STEXT_PRESERVE_IMAGES | mupdf.FZ_STEXT_CLIP)
        device = mupdf.fz_new_stext_device(page, options)
        device.m_internal.fill_text = None  # the text would take nearly all of the time
        self.run(self.commands, device, 1, self.bounds)
        found = []
        for block in page:
            if block.m_internal.type == mupdf.FZ_STEXT_BLOCK_IMAGE:
                edges, image = block.m_internal.bbox, block.i_image()
                box = Box(edges.x0, edges.y0, edges.x1, edges.y1).clip(self.bounds)
                if box.area:
                    found.append((box, image.w() * image.h()))
        return found

    def run(
        self, commands: pymupdf.DisplayList, device: mupdf.FzDevice, scale: float, area: Box | pymupdf.IRect
    ) -> None:
        matrix = mupdf.FzMatrix(*(self.matrix * pymupdf.Matrix(scale, scale)))
        mupdf.fz_run_display_list(commands.this, device, matrix, mupdf.FzRect(*area), mupdf.FzCookie())
        mupdf.fz_close_device(device)
