"""Running headers, footers and page numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.core.geometry import Box
from pagelift.core.items import Candidate
from pagelift.structure.outline import Outline, signature

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |第 ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+| ?页)?[-–— ]*", re.I
)
_MARGIN = 0.13  # of the page's height
_TEXT_KINDS = ("paragraph", "heading", "footnote", "caption", "list_item")


def settle_margins(candidates: Sequence[Candidate], page: Box, body: float, outline: Outline) -> None:
    """Markdown leaves these out, so the model's word counts only for small text at the page's edge."""
    content = [candidate for candidate in candidates if candidate.kind not in ("header", "footer", "figure")]
    # A receipt or a snip is no page of a book, and has nothing running over it.
    paged = max(page.width, page.height) < 2.2 * min(page.width, page.height) and page.height > 25 * body
    for candidate in candidates:
        others = [other for other in content if other is not candidate]
        topmost = candidate.box.cy < page.height / 2 and not any(o.box.y1 < candidate.box.cy for o in others)
        lowest = candidate.box.cy > page.height / 2 and not any(o.box.y0 > candidate.box.cy for o in others)
        at_edge = not _MARGIN < candidate.box.cy / page.height < 1 - _MARGIN
        repeats = at_edge and bool(candidate.lines) and _repeats(candidate, page, outline)
        if candidate.kind in ("header", "footer") and not repeats:
            aside = bool(candidate.lines[0].rotation)
            large = candidate.size > 1.4 * body and not _PAGE_NUMBER.fullmatch(candidate.text)
            sentence = (
                topmost
                and candidate.text.endswith((".", "。"))
                and len(candidate.text) > 25
                and candidate.size > 0.95 * body
            )
            titled = candidate.size > body and any(
                o.kind == "heading" and o.is_set_like(candidate) for o in content
            )
            if (
                sentence
                or not paged
                or not content
                or not (topmost or lowest or aside or at_edge)
                or len(candidate.text) > 300
            ):
                candidate.kind = "paragraph"
            elif (large or titled) and topmost and not aside:
                candidate.kind = "heading"
        elif candidate.kind in _TEXT_KINDS and paged and others and at_edge and (topmost or lowest):
            numbered = _PAGE_NUMBER.fullmatch(candidate.text) and candidate.size < 1.4 * body
            if numbered or (repeats and signature(candidate.text) and candidate.size < 1.25 * body):
                candidate.kind = "header" if topmost else "footer"


def settle_footnotes(candidates: Sequence[Candidate], page: Box) -> None:
    """Small print low on the page that starts with a raised mark."""
    prose = max(
        (
            candidate.size
            for candidate in candidates
            if candidate.kind == "paragraph" and len(candidate.lines) > 2
        ),
        default=0,
    )
    for candidate in candidates:
        small = candidate.kind in ("paragraph", "footer") and candidate.size < 0.92 * prose
        if small and candidate.box.cy > 0.4 * page.height and candidate.lines[0].words[0].style.superscript:
            candidate.kind = "footnote"


def _repeats(candidate: Candidate, page: Box, outline: Outline) -> bool:
    return all(
        any(
            name == signature(line.text) and abs(at - 100 * line.box.y1 / page.height) < 2
            for name, at in outline.running
        )
        for line in candidate.lines
    )
