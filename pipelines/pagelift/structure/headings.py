"""Which blocks are headings, and at what level."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from pagelift.core.geometry import union
from pagelift.core.items import Candidate
from pagelift.core.rows import into_rows
from pagelift.structure.lists import is_bullet, marker_of
from pagelift.structure.outline import Outline, numbering_depth, signature

_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*\.?|[IVX]{1,4}\.?")
# With nothing else to go by: type this many times the body's size makes level 1, 2 and so on.
_SIZE_STEPS = (1.5, 1.1)
_LONGEST = 200


def settle_headings(
    candidates: Sequence[Candidate], body: float, outline: Outline, page: int
) -> list[Candidate]:
    """Weigh the model's word against type, wording and bookmarks. `candidates` are in reading order."""
    marked = {name: level for level, name, at in outline.bookmarks if at == page and len(name) > 2}
    texts = [candidate for candidate in candidates if candidate.kind in ("heading", "paragraph", "list_item")]
    longest = max(texts, key=lambda candidate: len(candidate.text), default=None)
    examples = [
        d for d in texts if d.kind == "heading" and longest and not d.is_set_like(longest) and not d.listed
    ]
    following = dict(pairwise(candidates))
    # Where small print is the bulk of a page, the true body must not pass for large.
    body = max([body, *(d.size for d in texts if d.kind == "paragraph" and len(d.lines) > 5)])
    for candidate in texts:
        bookmarked = signature(candidate.text) in marked
        if not candidate.listed and (
            bookmarked or _is_heading(candidate, following.get(candidate), body, examples)
        ):
            candidate.kind = "heading"
        elif candidate.kind == "heading":
            candidate.kind = "list_item" if marker_of(candidate.text) else "paragraph"
    settled = _with_parts_joined(candidates)
    for candidate in (candidate for candidate in settled if candidate.kind == "heading"):
        candidate.level = min(
            6, marked.get(signature(candidate.text)) or _level(candidate, outline.body_size or body, outline)
        )
    return settled


def _is_heading(
    candidate: Candidate, following: Candidate | None, body: float, examples: Sequence[Candidate]
) -> bool:
    text, rows = candidate.text, into_rows(candidate.lines)
    marker = marker_of(text)
    if len(text) > _LONGEST or len(rows) > 4 or (marker and is_bullet(marker)) or candidate.lines[0].rotation:
        return False
    if text.endswith("。") or (text[0].islower() and text.endswith(".")):
        return False
    if candidate.kind == "heading":
        return bool(re.search(r"[^\W\d_]{3}|\d[^\W_]|[\u3400-\ud7ff]", text) or _NUMBER.fullmatch(text))
    if (
        sum(map(str.isalpha, text)) < 3
        or text[0].islower()
        or text.endswith((",", ";", "，"))
        or not following
    ):
        return False
    large = candidate.size > 1.25 * body
    if len(rows) <= 2 and candidate.size > 1.1 * following.size and large:
        return True
    if text.endswith("."):
        return False
    leads = following.kind in ("paragraph", "list_item") and following.size < 1.1 * body
    bold = all(row.bold for row in rows) and len(rows) <= 2 and candidate.size > 0.95 * body
    if len(rows) <= 2 and (large or bold) and any(map(candidate.is_set_like, examples)):
        return following.kind != "heading" and not (following.lines and following.is_set_like(candidate))
    return leads and (large or bold) and (candidate.region is None or candidate.region.score < 0.8)


def _with_parts_joined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A chapter's number and its title are one heading, and so are the lines of one title."""
    joined: list[Candidate] = []
    for candidate in candidates:
        last = joined[-1] if joined else None
        if last and last.kind == candidate.kind == "heading":
            gap = (candidate.box.y0 - last.box.y1) / candidate.size
            wrapped = last.is_set_like(candidate) and gap < 0.5 and not numbering_depth(candidate.text)
            if (wrapped and last.box.x_overlap(candidate.box) > 0) or (
                _NUMBER.fullmatch(last.text) and gap < 3
            ):
                last.lines, last.box = last.lines + candidate.lines, union((last.box, candidate.box))
                continue
        joined.append(candidate)
    return joined


def _level(candidate: Candidate, body: float, outline: Outline) -> int:
    """By numbering, or else by size: as numbered headings of that size, or by its rank in the document."""
    # Level 1 is the title's, unless bookmarks have given it to the chapters.
    top = 0 if any(level == 1 for level, _, _ in outline.bookmarks[1:]) else 1
    if depth := numbering_depth(candidate.text):
        return top + depth
    if candidate.region and candidate.region.title:
        return 1
    if candidate.lines[0].origin == "pdf":
        numbered = [depth for size, depth in outline.numbered if size < candidate.size + 0.3]
        if numbered:
            return (
                1 if candidate.size > 1.2 * max(size for size, _ in outline.numbered) else top + min(numbered)
            )
        if outline.heading_sizes:
            return 1 + min(3, sum(size > candidate.size + 0.3 for size in outline.heading_sizes))
    return 1 + sum(candidate.size < step * body for step in _SIZE_STEPS)
