"""Put the words that OCR read on a PDF's page, invisibly, in place of an earlier OCR layer."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import pymupdf
from pymupdf import mupdf

from pagelift.core.extracted import OcrWord, PageText
from pagelift.core.geometry import Box, union
from pagelift.core.numbering import comparable
from pagelift.searchable.font import GlyphlessFont
from pagelift.searchable.objects import draw_last, to_pdf_space

_INVISIBLE = "3 Tr"


def add_layer(page: pymupdf.Page, text: PageText, font: GlyphlessFont) -> None:
    words = list(_scaled(text, page.rect))
    if words and page.get_fonts():
        page = _without_unseen_text(page, page.rect if text.is_scan else _extent(words))
        words = list(_not_yet_on(page, words))
    name, matrix = f"OCR{font.xref}", to_pdf_space(page)
    commands = ["q BT", _INVISIBLE, f"/{name} 1 Tf", *(_shown(word, font, matrix) for word in words), "ET Q"]
    draw_last(page, "\n".join(commands), "Font", name, font.xref)


def _scaled(text: PageText, bounds: pymupdf.Rect) -> Iterator[OcrWord]:
    """In points, where the input was measured in pixels."""
    across, down = bounds.width / text.width, bounds.height / text.height
    for word in text.words:
        x0, y0, x1, y1 = word.x0 * across, word.y0 * down, word.x1 * across, word.y1 * down
        if word.text.strip() and (x0, y0) != (x1, y1):
            yield OcrWord(word.text, x0, y0, x1, y1, word.size * math.sqrt(across * down))


def _extent(words: Sequence[OcrWord]) -> pymupdf.Rect:
    """Roughly what the words cover, whichever way they run."""
    baselines = (Box(min(w.x0, w.x1), min(w.y0, w.y1), max(w.x0, w.x1), max(w.y0, w.y1)) for w in words)
    return pymupdf.Rect(union(box.grow(word.size / 2) for box, word in zip(baselines, words, strict=True)))


def _without_unseen_text(page: pymupdf.Page, area: pymupdf.Rect) -> pymupdf.Page:
    """An OCR layer lies under the scan, or is invisible. It goes only if the page then looks the same."""
    document, look = page.parent, page.get_pixmap().digest
    original, (_, annotations) = document.xref_object(page.xref), document.xref_get_key(page.xref, "Annots")
    for which in (mupdf.PDF_REDACT_TEXT_REMOVE, mupdf.PDF_REDACT_TEXT_REMOVE_INVISIBLE):
        # Redaction would also remove the page's links, and apply any redactions that are marked on it.
        page = _with_annotations(page, "null")
        page.add_redact_annot(area * page.derotation_matrix, fill=False)
        page.apply_redactions(mupdf.PDF_REDACT_IMAGE_NONE, mupdf.PDF_REDACT_LINE_ART_NONE, which)
        page = _with_annotations(page, annotations)
        if page.get_pixmap().digest == look:
            break
        document.update_object(page.xref, original)
        page = document.reload_page(page)
    return page


def _with_annotations(page: pymupdf.Page, annotations: str) -> pymupdf.Page:
    page.parent.xref_set_key(page.xref, "Annots", annotations)
    return page.parent.reload_page(page)


def _not_yet_on(page: pymupdf.Page, words: Sequence[OcrWord]) -> Iterator[OcrWord]:
    """OCR also reads a page's own visible text, such as a typed stamp. That is not to be found twice."""
    places: dict[str, list[pymupdf.Rect]] = {}
    for *box, text in (entry[:5] for entry in page.get_text("words")):
        places.setdefault(comparable(text), []).append(pymupdf.Rect(box) * page.rotation_matrix)
    for word in words:
        if not any(_extent([word]).intersects(place) for place in places.get(comparable(word.text), ())):
            yield word


def _shown(word: OcrWord, font: GlyphlessFont, to_pdf: pymupdf.Matrix) -> str:
    """The command that stretches a word along its baseline. Its space hangs past the end."""
    text = word.text.strip()
    dx, dy, ems = word.x1 - word.x0, word.y1 - word.y0, font.ems(text)
    upwards = word.size / math.hypot(dx, dy)
    matrix = pymupdf.Matrix(dx / ems, dy / ems, dy * upwards, -dx * upwards, word.x0, word.y0) * to_pdf
    return f"{' '.join(f'{value:.2f}' for value in matrix)} Tm {font.encoded(word.text)} Tj"
