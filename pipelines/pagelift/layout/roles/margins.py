"""What one page shows of its margins and footnotes. Whether a header really runs is decided in document/."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.extracted import PAGE_EDGE
from pagelift.records.items import Candidate
from pagelift.records.text.numbering import PAGE_NUMBER

# A receipt or a snip is no page of a book, and has nothing running over it.
_LONGEST_PAGE, _FEWEST_EMS = 2.2, 25  # a page's long side against its short one, and its height
_LARGE, _AS_LARGE = 1.4, 0.95  # against the body's size
_SHORTEST_SENTENCE, _LONGEST_HEADER = 25, 300  # characters
_SMALL_PRINT, _LOW = 0.92, 0.4  # against the prose's size, and as a share of the page's height
_TEXT = ("paragraph", "heading", "footnote", "caption", "list_item")
_MARGINS = ("header", "footer")


def correct_margin_labels(candidates: Sequence[Candidate], page: Box, body: float) -> None:
    """The layout model's "header" stands only for small text at the page's edge. Page numbers get that label too."""
    content = [candidate for candidate in candidates if candidate.label not in (*_MARGINS, "figure")]
    is_page = max(page.width, page.height) < _LONGEST_PAGE * min(page.width, page.height)
    is_page = is_page and page.height > _FEWEST_EMS * body and bool(content)
    for candidate in candidates:
        others = [other.box for other in content if other is not candidate]
        middle = candidate.box.cy
        topmost = middle < page.height / 2 and not any(box.y1 < middle for box in others)
        lowest = middle > page.height / 2 and not any(box.y0 > middle for box in others)
        at_edge = not PAGE_EDGE < middle / page.height < 1 - PAGE_EDGE
        if candidate.label in _MARGINS:
            well_placed = topmost or lowest or at_edge or bool(candidate.lines[0].rotation)
            if not (is_page and well_placed) or _is_prose(candidate, body, topmost):
                candidate.label = "paragraph"
            elif topmost and _is_set_as_title(candidate, content, body, at_edge):
                candidate.label = "heading"
        elif is_page and others and at_edge and (topmost or lowest) and _is_page_number(candidate, body):
            candidate.label = "header" if topmost else "footer"


def _is_prose(candidate: Candidate, body: float, topmost: bool) -> bool:
    text = candidate.text
    sentence = (
        text.endswith((".", "。")) and len(text) > _SHORTEST_SENTENCE and candidate.size > _AS_LARGE * body
    )
    return (topmost and sentence) or len(text) > _LONGEST_HEADER


def _is_set_as_title(candidate: Candidate, content: Sequence[Candidate], body: float, at_edge: bool) -> bool:
    """A large number is the page's at its edge, and a chapter's further in."""
    large = candidate.size > _LARGE * body and not (at_edge and PAGE_NUMBER.fullmatch(candidate.text))
    headings = [other for other in content if other.label == "heading"]
    tops_them = candidate.lines[0].bold and candidate.size > max(
        (one.size for one in headings), default=math.inf
    )
    like_a_heading = tops_them or any(map(candidate.is_set_like, headings))
    return not candidate.lines[0].rotation and (large or (candidate.size > body and like_a_heading))


def _is_page_number(candidate: Candidate, body: float) -> bool:
    return (
        candidate.label in _TEXT
        and bool(PAGE_NUMBER.fullmatch(candidate.text))
        and candidate.size < _LARGE * body
    )


def decide_footnotes(candidates: Sequence[Candidate], page: Box) -> None:
    prose = max(
        (one.size for one in candidates if one.label == "paragraph" and len(one.lines) > 2), default=0
    )
    small = [
        one
        for one in candidates
        if one.label in ("paragraph", "footer")
        and one.size < _SMALL_PRINT * prose
        and one.box.cy > _LOW * page.height
    ]
    marked = [one for one in small if one.lines[0].words[0].style.superscript]
    for candidate in small:
        if candidate in marked:
            candidate.decide("footnote", "it is small print, low on the page, after a raised mark")
        elif candidate.text[0].islower() and any(_stands_on(candidate, note) for note in marked):
            candidate.decide("footnote", "it ends a footnote, above the next one")


def _stands_on(upper: Candidate, note: Candidate) -> bool:
    is_close = abs(note.box.y0 - upper.box.y1) < upper.size and upper.box.x_overlap(note.box) > 0
    return is_close and upper.is_set_like(note)
