"""Which blocks are headings, and at what level."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.structure.items import Draft
from pagelift.structure.lists import is_bullet, marker_of
from pagelift.structure.outline import Outline, signature
from pagelift.structure.rows import into_rows

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})+)[.、]?\s*(?=[^\W\d_])")
_CHINESE_LEVELS = (
    "第.{1,3}[章篇部]",
    "第.{1,3}节|[一二三四五六七八九十]+、",
    "[（(][一二三四五六七八九十]+[）)]",
)
# With nothing else to go by: type this many times the body's size makes level 1, 2 and so on.
_SIZE_STEPS = (1.6, 1.25, 1.08)
_LONGEST = 200


def settle_headings(drafts: Sequence[Draft], body: float, outline: Outline, page: int) -> None:
    """Weigh the model's word against type, wording and bookmarks. `drafts` are in reading order."""
    marked = {name: level for level, name, at in outline.bookmarks if at == page and len(name) > 2}
    for index, draft in enumerate(drafts):
        if draft.kind not in ("heading", "paragraph", "list_item"):
            continue
        following = drafts[index + 1] if index + 1 < len(drafts) else None
        bookmark = marked.get(signature(draft.text))
        if bookmark or _is_heading(draft, following, body):
            draft.kind, draft.level = (
                "heading",
                min(6, bookmark or _level(draft, outline.body_size or body, outline)),
            )
        elif draft.kind == "heading":
            draft.kind = "list_item" if marker_of(draft.text) else "paragraph"


def _is_heading(draft: Draft, following: Draft | None, body: float) -> bool:
    text, rows = draft.text, into_rows(draft.lines)
    marker = marker_of(text)
    if len(text) > _LONGEST or len(rows) > 4 or (marker and is_bullet(marker)) or draft.lines[0].turn:
        return False
    if draft.kind == "heading":
        return any(character.isalnum() for character in text)
    if sum(map(str.isalpha, text)) < 3 or text[0].islower() or text.endswith((".", ",", ";", "。", "，")):
        return False
    leads = (
        following is not None and following.kind in ("paragraph", "list_item") and following.size < 1.1 * body
    )
    large = draft.size > 1.25 * body
    bold = all(row.bold for row in rows) and len(rows) <= 2 and draft.size > 0.95 * body
    if draft.region is None:  # the model has said nothing about it
        return leads and (large or bold)
    return leads and draft.region.score < 0.8 and (large or bold)


def _level(draft: Draft, body: float, outline: Outline) -> int:
    text = draft.text
    if draft.region and draft.region.title and not _NUMBERED.match(text):
        return 1
    if numbered := _NUMBERED.match(text):
        return numbered[1].count(".") + 2
    for depth, pattern in enumerate(_CHINESE_LEVELS):
        if re.match(pattern, text):
            return depth + 1
    if outline.heading_sizes and draft.lines[0].origin == "pdf":
        return 1 + min(4, sum(size > draft.size + 0.3 for size in outline.heading_sizes))
    return 1 + sum(draft.size < step * body for step in _SIZE_STEPS)
