"""Put the words that OCR read on a PDF's page, invisibly, in place of an earlier OCR layer."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagelift.geometry.boxes import Box, union
from pagelift.records.extracted import OcrWord, PageText
from pagelift.records.text.numbering import comparable
from pagelift.writers.searchable.font import GlyphlessFont
from pagelift.writers.searchable.objects import add_object, draw_last, set_contents, to_pdf_space

_INVISIBLE = "3 Tr"
_CONFIRMED = 0.5  # the share of a page's own words that OCR must read too, for them to be believed


def add_layer(page: pymupdf.Page, text: PageText, font: GlyphlessFont) -> None:
    words = list(_scaled(text, page.rect))
    if words and page.get_fonts():
        page = _without_unseen_text(page, page.rect if text.is_scan else _extent(words))
        own = page.get_text("words")
        new = list(_not_among(own, words, page.rotation_matrix))
        if text.is_scan and len(words) - len(new) < _CONFIRMED * len(own):
            _silence(page)
        else:
            words = new
    name, matrix = f"OCR{font.xref}", to_pdf_space(page)
    commands = ["q BT", _INVISIBLE, f"/{name} 1 Tf", *(_shown(word, font, matrix) for word in words), "ET Q"]
    draw_last(page, "\n".join(commands), "Font", name, font.xref)


def _scaled(text: PageText, bounds: pymupdf.Rect) -> Iterator[OcrWord]:
    """Yield the words scaled to the page's size in points, since the input may be measured in pixels."""
    across, down = bounds.width / text.width, bounds.height / text.height
    for word in text.words:
        x0, y0, x1, y1 = word.x0 * across, word.y0 * down, word.x1 * across, word.y1 * down
        if word.text.strip() and (x0, y0) != (x1, y1):
            yield OcrWord(word.text, x0, y0, x1, y1, word.size * math.sqrt(across * down))


def _extent(words: Sequence[OcrWord]) -> pymupdf.Rect:
    """Return the approximate bounding box of the words, in any writing direction."""
    baselines = (Box(min(w.x0, w.x1), min(w.y0, w.y1), max(w.x0, w.x1), max(w.y0, w.y1)) for w in words)
    return pymupdf.Rect(union(box.grow(word.size / 2) for box, word in zip(baselines, words, strict=True)))


def _without_unseen_text(page: pymupdf.Page, area: pymupdf.Rect) -> pymupdf.Page:
    """Remove an earlier OCR layer from an area, if the page looks the same without it.

    Such a layer lies under the scan, or is invisible.
    """
    document, look, text = page.parent, page.get_pixmap().digest, page.get_text()
    if not text.strip():
        return page
    original, (_, annotations) = document.xref_object(page.xref), document.xref_get_key(page.xref, "Annots")
    for which in (mupdf.PDF_REDACT_TEXT_REMOVE, mupdf.PDF_REDACT_TEXT_REMOVE_INVISIBLE):
        # Redaction would also remove the page's links, and apply any redactions that are marked on it.
        page = _with_annotations(page, "null")
        page.add_redact_annot(area * page.derotation_matrix, fill=False)
        page.apply_redactions(mupdf.PDF_REDACT_IMAGE_NONE, mupdf.PDF_REDACT_LINE_ART_NONE, which)
        page = _with_annotations(page, annotations)
        if page.get_pixmap().digest == look and page.get_text() != text:
            break
        document.update_object(page.xref, original)
        page = document.reload_page(page)
    # MuPDF would now insist on writing the whole file anew, as a real redaction needs.
    mupdf.pdf_document_from_fz_document(document.this).m_internal.redacted = 0
    return page


def _with_annotations(page: pymupdf.Page, annotations: str) -> pymupdf.Page:
    page.parent.xref_set_key(page.xref, "Annots", annotations)
    return page.parent.reload_page(page)


def _silence(page: pymupdf.Page) -> None:
    """Hide a page's text from extraction with a blank ActualText.

    This is for visible text with a wrong encoding, which can't be removed.
    """
    page.wrap_contents()
    start, end = (add_object(page.parent, "", mark) for mark in (b"/Span <</ActualText ( )>> BDC", b"EMC"))
    set_contents(page, [start, *page.get_contents(), end])


def _not_among(own: Sequence[Any], words: Sequence[OcrWord], to_shown: pymupdf.Matrix) -> Iterator[OcrWord]:
    """Yield the OCR words that don't duplicate the page's own visible text, such as a typed stamp."""
    places: dict[str, list[pymupdf.Rect]] = {}
    for *box, text in (entry[:5] for entry in own):
        places.setdefault(comparable(text), []).append(pymupdf.Rect(box) * to_shown)
    for word in words:
        if not any(_extent([word]).intersects(place) for place in places.get(comparable(word.text), ())):
            yield word


def _shown(word: OcrWord, font: GlyphlessFont, to_pdf: pymupdf.Matrix) -> str:
    """Return the PDF commands that draw a word stretched along its baseline.

    Its trailing space hangs past the end.
    """
    dx, dy, ems = word.x1 - word.x0, word.y1 - word.y0, font.ems(word.text.strip())
    x, y = word.x0 + dx / 2, word.y0 + dy / 2
    # Poppler cuts a slanting word into pieces, so on a skewed scan each one is set straight, about its middle.
    dx, dy = (dx, 0) if abs(dx) >= abs(dy) else (0, dy)
    upwards = word.size / math.hypot(dx, dy)
    matrix = pymupdf.Matrix(dx / ems, dy / ems, dy * upwards, -dx * upwards, x - dx / 2, y - dy / 2) * to_pdf
    return f"{' '.join(f'{value:.2f}' for value in matrix)} Tm {font.encoded(word.text)} Tj"
