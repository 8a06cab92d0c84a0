"""Running headers, footers and page numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.core.geometry import Box
from pagelift.structure.items import Draft
from pagelift.structure.outline import Outline, signature

_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |第 ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+| ?页)?[-–— ]*", re.I
)
_MARGIN = 0.13  # of the page's height
_TEXT_KINDS = ("paragraph", "heading", "footnote", "caption", "list_item")


def settle_margins(drafts: Sequence[Draft], page: Box, body: float, outline: Outline) -> None:
    """Markdown leaves these out, so the model's word counts only for small text at the page's edge."""
    content = [draft for draft in drafts if draft.kind not in ("header", "footer", "figure")]
    # A receipt or a snip is no page of a book, and has nothing running over it.
    paged = max(page.width, page.height) < 2.2 * min(page.width, page.height) and page.height > 25 * body
    for draft in drafts:
        others = [other for other in content if other is not draft]
        topmost = draft.box.cy < page.height / 2 and not any(o.box.y1 < draft.box.cy for o in others)
        lowest = draft.box.cy > page.height / 2 and not any(o.box.y0 > draft.box.cy for o in others)
        at_edge = not _MARGIN < draft.box.cy / page.height < 1 - _MARGIN
        repeats = at_edge and bool(draft.lines) and _repeats(draft, page, outline)
        if draft.kind in ("header", "footer") and not repeats:
            aside = bool(draft.lines[0].turn)
            large = draft.size > 1.4 * body and not _PAGE_NUMBER.fullmatch(draft.text)
            sentence = (
                topmost
                and draft.text.endswith((".", "。"))
                and len(draft.text) > 25
                and draft.size > 0.95 * body
            )
            titled = draft.size > body and any(o.kind == "heading" and o.is_set_like(draft) for o in content)
            if (
                sentence
                or not paged
                or not content
                or not (topmost or lowest or aside or at_edge)
                or len(draft.text) > 300
            ):
                draft.kind = "paragraph"
            elif (large or titled) and topmost and not aside:
                draft.kind = "heading"
        elif draft.kind in _TEXT_KINDS and paged and others and at_edge and (topmost or lowest):
            numbered = _PAGE_NUMBER.fullmatch(draft.text) and draft.size < 1.4 * body
            if numbered or (repeats and signature(draft.text) and draft.size < 1.25 * body):
                draft.kind = "header" if topmost else "footer"


def settle_footnotes(drafts: Sequence[Draft], page: Box) -> None:
    """Small print low on the page that starts with a raised mark."""
    prose = max(
        (draft.size for draft in drafts if draft.kind == "paragraph" and len(draft.lines) > 2), default=0
    )
    for draft in drafts:
        small = draft.kind in ("paragraph", "footer") and draft.size < 0.92 * prose
        if small and draft.box.cy > 0.4 * page.height and draft.lines[0].words[0].style.superscript:
            draft.kind = "footnote"


def _repeats(draft: Draft, page: Box, outline: Outline) -> bool:
    return all(
        any(
            name == signature(line.text) and abs(at - 100 * line.box.y1 / page.height) < 2
            for name, at in outline.running
        )
        for line in draft.lines
    )
