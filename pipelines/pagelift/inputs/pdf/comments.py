"""Reviewers' comments and highlights, with the words that they mark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

import pymupdf

from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.annotations import is_switched_off
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.metadata import one_line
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


def read_comments(canvas: PdfCanvas, words: Sequence[Word], concealed: Sequence[Box]) -> Iterator[Annotation]:
    """`words` are the page's, in reading order. They and the `concealed` glyphs are placed as a viewer shows them."""
    page = canvas.page
    for one in page.annots((*_MARKING, *_WITH_A_NOTE)) if page.first_annot else ():
        kind, box = one.type[0], Box(*one.rect * page.rotation_matrix)
        text, author = one_line(one.info["content"]), one_line(one.info["title"])
        if author == _CAD_TEXT or is_switched_off(page, one.xref) or not box.touches(canvas.bounds):
            continue
        if canvas.hides_content_in(box, concealed):  # the comment may well repeat that content
            continue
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
        elif text:
            is_caret = kind == pymupdf.PDF_ANNOT_CARET
            yield Annotation(
                type="insertion" if is_caret else "comment",
                text=text,
                author=author or None,
                bbox=_rounded(box),
            )


def _rounded(box: Box) -> Box:
    return Box(*(round(side, 2) for side in box))
