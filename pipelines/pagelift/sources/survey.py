"""Look over a whole PDF for what no single page shows: heading sizes, running text and bookmarks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pagelift.structure.outline import Outline, numbering_depth, signature

# The same pages are sampled whichever are parsed, so that a page's result never depends on the run.
_SAMPLE = 16
_MARGIN = 0.12


def survey(document: Any) -> Outline:
    count = document.page_count
    # Neighbours are taken in pairs, since left and right pages often have different headers.
    starts = {index * max(count - 2, 0) // (_SAMPLE // 2 - 1) for index in range(_SAMPLE // 2)}
    sample = (
        range(count) if count <= _SAMPLE else sorted({start + step for start in starts for step in (0, 1)})
    )
    sizes, heads, running = Counter[float](), set[float](), Counter[tuple[str, int]]()
    depths = Counter[tuple[float, int]]()
    for index in sample if count > 1 else ():
        marks = set()
        for text, size, height in _lines(document, index):
            sizes[size] += len(text)
            if sum(map(str.isalpha, text)) > 3:
                heads.add(size)
                depths[size, numbering_depth(text)] += 1
            if not _MARGIN < height < 1 - _MARGIN:
                marks.add((signature(text), round(height * 100)))
        running.update(marks)
    body = max(sizes, key=sizes.__getitem__, default=None)
    numbered = {size: depth for (size, depth), _ in reversed(depths.most_common()) if depth}
    try:
        bookmarks = [(level, signature(title), page) for level, title, page in document.get_toc()]
    except Exception:  # a broken outline is no reason to refuse the pages
        bookmarks = []
    return Outline(
        body_size=body,
        heading_sizes=sorted((size for size in heads if body and size > 1.08 * body), reverse=True),
        numbered=[(size, depth) for size, depth in numbered.items() if body and size > 1.04 * body],
        running=[mark for mark, pages in running.items() if pages >= max(2, 0.3 * len(sample))],
        bookmarks=bookmarks,
    )


def _lines(document: Any, index: int) -> Iterator[tuple[str, float, float]]:
    """Each line's text and size, and how far down the page it is."""
    try:
        page = document[index]
        blocks = page.get_text("dict", flags=0)["blocks"]
    except Exception:  # that page reports its own failure
        return
    for line in (line for block in blocks for line in block.get("lines", ())):
        if text := "".join(span["text"] for span in line["spans"]).strip():
            main = max(line["spans"], key=lambda span: len(span["text"]))
            x, y = main["origin"]
            matrix = page.rotation_matrix
            yield (
                text,
                round(main["size"] * 2) / 2,
                (x * matrix.b + y * matrix.d + matrix.f) / page.rect.height,
            )
