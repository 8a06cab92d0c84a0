"""Reviewers' comments and highlights, with the words that they mark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal

import pymupdf

from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import window
from pagelift.inputs.pdf.annotations import is_switched_off
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.concealment import has_black_bar, unshown_words
from pagelift.inputs.pdf.metadata import one_line
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.records.items import Word, plain_text
from pagelift.records.page import Annotation

_MARKING: dict[int, Literal["highlight", "underline", "strikeout"]] = {
    pymupdf.PDF_ANNOT_HIGHLIGHT: "highlight",
    pymupdf.PDF_ANNOT_UNDERLINE: "underline",
    pymupdf.PDF_ANNOT_SQUIGGLY: "underline",
    pymupdf.PDF_ANNOT_STRIKE_OUT: "strikeout",
}
# Notes, and shapes that carry one. A text box is drawn on the page, and read with it.
_WITH_A_NOTE = (
    *(pymupdf.PDF_ANNOT_TEXT, pymupdf.PDF_ANNOT_CARET, pymupdf.PDF_ANNOT_INK, pymupdf.PDF_ANNOT_LINE),
    *(
        pymupdf.PDF_ANNOT_SQUARE,
        pymupdf.PDF_ANNOT_CIRCLE,
        pymupdf.PDF_ANNOT_POLYGON,
        pymupdf.PDF_ANNOT_POLY_LINE,
    ),
)
_CAD_TEXT = "AutoCAD SHX Text"  # the author of the boxes that stand in for a drawing's lettering
_CORNERS = 4


def read_comments(canvas: PdfCanvas, words: Sequence[Word]) -> Iterator[Annotation]:
    """Yield the page's comments and highlights.

    `words` are the page's, in reading order, and placed as a viewer shows them.
    """
    page, hidden = canvas.page, cache(partial(_HiddenText, canvas))
    for one in page.annots((*_MARKING, *_WITH_A_NOTE)) if page.first_annot else ():
        kind, box = one.type[0], Box(*one.rect * page.rotation_matrix)
        text, author = one_line(one.info["content"]), one_line(one.info["title"])
        if author == _CAD_TEXT or is_switched_off(page, one.xref) or not box.touches(canvas.bounds):
            continue
        if not (text or kind in _MARKING) or hidden().is_in(box, kind in _MARKING):
            continue  # the comment may well repeat that text
        if kind in _MARKING:
            corners = one.vertices or []
            quads = (pymupdf.Quad(corners[at : at + _CORNERS]) for at in range(0, len(corners), _CORNERS))
            areas = [Box(*quad.rect * page.rotation_matrix) for quad in quads] or [box]
            quote = plain_text(
                word for word in words if any(area.holds_centre_of(word.box) for area in areas)
            )
            yield Annotation(
                type=_MARKING[kind], text=text, author=author or None, quote=quote or None, bbox=_rounded(box)
            )
        else:
            is_caret = kind == pymupdf.PDF_ANNOT_CARET
            yield Annotation(
                type="insertion" if is_caret else "comment",
                text=text,
                author=author or None,
                bbox=_rounded(box),
            )


class _HiddenText:
    """Finds the hidden text on a page.

    It reads the text layer itself, since that is not done for a page that is read by OCR.
    """

    def __init__(self, canvas: PdfCanvas) -> None:
        self._scale = canvas.working_scale
        self._canvas = canvas.transformed(0, self._scale)
        layer = read_text_layer(self._canvas)
        self._preview = self._canvas.draw(1) if layer.preview is None else layer.preview
        self._concealed = layer.concealed + unshown_words(self._canvas, self._preview)

    def is_in(self, box: Box, marks_text: bool) -> bool:
        area = box.scale(self._scale)
        has_bar = marks_text and has_black_bar(self._preview[window(area)])
        return has_bar or self._canvas.hides_content_in(area, self._concealed)


def _rounded(box: Box) -> Box:
    return Box(*(round(side, 2) for side in box))
