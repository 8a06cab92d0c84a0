"""Which of a page's blocks are headings. Their levels are decided in document/."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from pagelift.geometry.boxes import union
from pagelift.layout.roles.lists import marker_of
from pagelift.records.items import Candidate
from pagelift.records.page import BlockType
from pagelift.records.text.joining import is_bullet
from pagelift.records.text.numbering import numbering_of
from pagelift.records.text.rows import into_rows

_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*\.?|[IVX]{1,4}\.?")
_HAS_A_WORD = re.compile(r"[^\W\d_]{3}|\d[^\W\d_]|^\d{2,4}$|[\u3400-\ud7ff]")
_MOST_CHARACTERS, _MOST_ROWS = 200, 4
_MOST_ROWS_UNLABELLED, _NARROW_HEADING = 2, 50  # rows, or else characters
_DISPLAY, _LARGE, _LARGER, _AS_LARGE = 1.5, 1.25, 1.1, 0.95  # ratios of sizes
_SURE_LABEL = 0.8  # a layout model's score that type alone does not overrule
_SHORTEST_LEAD_IN, _MINOR_WORD = 5, 3  # words; and letters, as in "and", which a title leaves small
_LONG_PARAGRAPH = 5  # lines
_WRAP_GAP, _NUMBER_GAP = 0.5, 3  # ems between a heading's lines, and below its number


def decide_headings(candidates: Sequence[Candidate], body: float) -> None:
    """Weigh the layout model's label against type and wording. `candidates` are in reading order."""
    texts = [one for one in candidates if one.kind in ("heading", "paragraph", "list_item")]
    longest = max(texts, key=lambda one: len(one.text), default=None)
    examples = [one for one in texts if one.label == "heading" and longest and not one.is_set_like(longest)]
    following = dict(pairwise(candidates))
    # Where small print is the bulk of a page, the true body must not pass for large.
    body = max(
        [body, *(one.size for one in texts if one.label == "paragraph" and len(one.lines) > _LONG_PARAGRAPH)]
    )
    for candidate in texts:
        if reason := _why_a_heading(candidate, following.get(candidate), body, examples):
            candidate.decide("heading", reason)
        elif candidate.label == "heading":
            kind: BlockType = "list_item" if marker_of(candidate.text) else "paragraph"
            candidate.decide(kind, "it is labelled a heading, but is not worded as one")


def _why_a_heading(
    candidate: Candidate, following: Candidate | None, body: float, examples: Sequence[Candidate]
) -> str | None:
    text = candidate.text
    if candidate.declared_by:
        return f"a {candidate.declared_by} says so"
    if not _could_be_a_heading(candidate):
        return None
    if candidate.label == "heading":
        return "the layout model says so" if _HAS_A_WORD.search(text) or _NUMBER.fullmatch(text) else None
    if (
        sum(map(str.isalpha, text)) < 3
        or text[0].islower()
        or text.endswith((",", ";", "，"))
        or not following
    ):
        return None
    return _why_by_type(candidate, following, body, examples)


def _could_be_a_heading(candidate: Candidate) -> bool:
    text, marker = candidate.text, marker_of(candidate.text)
    too_long = len(text) > _MOST_CHARACTERS or len(into_rows(candidate.lines)) > _MOST_ROWS
    sentence = text.endswith("。") or (text[0].islower() and text.endswith(".")) or _is_lead_in(text)
    bulleted = bool(marker) and is_bullet(marker)
    first = candidate.lines[0]
    return not (candidate.listed or too_long or sentence or bulleted or first.rotation or first.is_field)


def _is_lead_in(text: str) -> bool:
    """A sentence that introduces a list or a table. A heading with a colon is short, or has capitals."""
    words = re.sub(r"\(.*?\)", "", text).split()
    long = [word for word in words[1:] if len(word) > _MINOR_WORD]
    in_sentence_case = 2 * sum(word.islower() for word in long) > len(long)
    return text.endswith(":") and len(words) >= _SHORTEST_LEAD_IN and in_sentence_case


def _why_by_type(
    candidate: Candidate, following: Candidate, body: float, examples: Sequence[Candidate]
) -> str | None:
    rows = into_rows(candidate.lines)
    is_narrow = len(candidate.text) <= _NARROW_HEADING and all(row.bold for row in rows)  # as in a margin
    short, large = len(rows) <= _MOST_ROWS_UNLABELLED or is_narrow, candidate.size > _LARGE * body
    if short and large and candidate.size > _LARGER * following.size:
        return "it is short, and larger than what follows"
    stands_out = (large and (short or candidate.size > _DISPLAY * body)) or (
        short and all(row.bold for row in rows) and candidate.size > _AS_LARGE * body
    )
    if candidate.text.endswith(".") or not stands_out:
        return None
    if short and any(map(candidate.is_set_like, examples)):
        runs_on = following.kind == "heading" or (following.lines and following.is_set_like(candidate))
        return None if runs_on else "it is set like another heading"
    leads = following.kind in ("paragraph", "list_item") and following.size < _LARGER * body
    label_is_weak = candidate.region is None or candidate.region.score < _SURE_LABEL
    return "it stands out above body text" if leads and label_is_weak else None


def join_heading_parts(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A chapter's number and its title are one heading, and so are the lines of one title."""
    joined: list[Candidate] = []
    for candidate in candidates:
        last = joined[-1] if joined else None
        if last and last.kind == candidate.kind == "heading" and _is_one_heading(last, candidate):
            last.lines, last.box = last.lines + candidate.lines, union((last.box, candidate.box))
            last.region = candidate.region if candidate.declared_by else last.region
        else:
            joined.append(candidate)
    return joined


def _is_one_heading(above: Candidate, below: Candidate) -> bool:
    gap = (below.box.y0 - above.box.y1) / below.size
    if _NUMBER.fullmatch(above.text):
        return gap < _NUMBER_GAP
    if above.declared_by or below.declared_by or numbering_of(below.text):
        return False
    return above.is_set_like(below) and gap < _WRAP_GAP and above.box.x_overlap(below.box) > 0
