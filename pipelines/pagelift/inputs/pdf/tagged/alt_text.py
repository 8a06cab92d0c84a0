"""The alternative text that an author has given the pictures of a tagged PDF."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import window
from pagelift.inputs.pdf.arrays.structs import rect_of
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.blending import is_blank
from pagelift.inputs.pdf.metadata import one_line

_SMALLEST_COVER = 8  # points
# What programs fill in: a guess at the content, or the picture's name.
_NOT_THE_AUTHORS = re.compile(
    r".*(?:automatically generated|AI-generated content).*|.*\.(?:png|jpe?g|gif|[ew]mf|svg|tiff?)"
    r"|(?:picture|image|graphic|figure|shape|object)?[\W\d]*",
    re.IGNORECASE,
)


class _Described(mupdf.FzDevice2):  # type: ignore[misc]
    """A MuPDF device that records what is drawn under each alternative text, and the later fills."""

    def __init__(self) -> None:
        super().__init__()
        for call in ("begin_metatext", "end_metatext", "fill_image", "fill_path", "stroke_path"):
            getattr(self, f"use_virtual_{call}")()
        self.boxes: dict[str, list[Box]] = {}
        self.fills: list[tuple[int, Box]] = []  # each with the number of texts before it
        self._open: list[str] = []

    def begin_metatext(self, _context: Any, kind: int, text: str) -> None:
        self._open.append(one_line(text) if kind == mupdf.FZ_METATEXT_ALT else "")

    def end_metatext(self, _context: Any) -> None:
        del self._open[-1:]

    def fill_image(self, _context: Any, _image: Any, matrix: Any, *_: Any) -> None:
        self._note(mupdf.ll_fz_transform_rect(mupdf.fz_unit_rect, matrix))

    def fill_path(self, _context: Any, path: Any, _rule: Any, matrix: Any, *_: Any) -> None:
        if self.boxes or any(self._open):
            self._note(mupdf.ll_fz_bound_path(path, None, matrix))

    def stroke_path(self, _context: Any, path: Any, _pen: Any, matrix: Any, *_: Any) -> None:
        if any(self._open):
            self._note(mupdf.ll_fz_bound_path(path, None, matrix))

    def _note(self, area: Any) -> None:
        box = Box(*rect_of(area))
        if text := next(filter(None, self._open), None):
            self.boxes.setdefault(text, []).append(box)
        elif min(box.width, box.height) > _SMALLEST_COVER:
            self.fills.append((len(self.boxes), box))


def read_alt_texts(canvas: PdfCanvas, preview: Array, concealed: Sequence[Box]) -> dict[str, Box]:
    """Return each alternative text with the box that it describes, except for hidden or censored pictures."""
    device = _Described()
    canvas.run(canvas.commands, device, 1, canvas.bounds)
    described = {text: union(boxes).clip(canvas.bounds) for text, boxes in device.boxes.items()}
    return {
        text: box
        for number, (text, box) in enumerate(described.items())
        if not _NOT_THE_AUTHORS.fullmatch(text)
        and not canvas.hides_content_in(box, concealed)
        and not is_blank(preview[window(box)])
        and not any(_censors(fill.clip(box), preview) for before, fill in device.fills if before > number)
    }


def _censors(area: Box, preview: Array) -> bool:
    """Whether a fill blanks this part of a picture, unlike a tint or a box with a label."""
    return min(area.width, area.height) > _SMALLEST_COVER and is_blank(preview[window(area)])
