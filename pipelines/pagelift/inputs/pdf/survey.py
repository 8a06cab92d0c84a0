"""Look at a PDF's other pages by their text layer alone, for a run that parses only some of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import pymupdf

from pagelift.records.extracted import MARGIN, MarginLine

_SAMPLE = 16  # pages
_LARGER = 1.08  # than the body, for a size to be a heading's
_FEWEST_LETTERS = 4


def heading_sizes(document: pymupdf.Document) -> list[float]:
    """Sizes larger than the body's that occur on several pages, the largest first."""
    count = document.page_count
    characters, pages = Counter[float](), Counter[float]()
    for index in sorted({step * count // _SAMPLE for step in range(_SAMPLE)}):
        worded = set()
        for text, size, _ in _lines(document, index):
            characters[size] += len(text)
            if sum(map(str.isalpha, text)) >= _FEWEST_LETTERS:
                worded.add(size)
        pages.update(worded)
    body = max(characters, key=characters.__getitem__, default=0)
    return sorted((size for size, seen in pages.items() if seen > 1 and size > _LARGER * body), reverse=True)


def margin_lines(document: pymupdf.Document, number: int) -> list[MarginLine] | None:
    """A page's lines near its top and bottom, and its last. None if it has no text layer."""
    lines = [MarginLine(text, height) for text, _, height in _lines(document, number - 1)]
    lowest = max((line.height for line in lines), default=0)
    return [line for line in lines if not MARGIN < line.height < 1 - MARGIN or line.height == lowest] or None


def _lines(document: pymupdf.Document, index: int) -> Iterator[tuple[str, float, float]]:
    """Each line's text and size, and how far down the page its middle is."""
    try:
        page = document[index]
        blocks = page.get_text("dict", flags=0)["blocks"]
    except Exception:  # that page reports its own failure
        return
    for line in (line for block in blocks for line in block.get("lines", ())):
        if text := "".join(span["text"] for span in line["spans"]).strip():
            main = max(line["spans"], key=lambda span: len(span["text"]))
            shown = pymupdf.Rect(line["bbox"]) * page.rotation_matrix
            yield text, round(main["size"] * 2) / 2, round((shown.y0 + shown.y1) / 2 / page.rect.height, 4)
