"""Tell a footnote from a running footer. Notes such as "Ibid., page 91." repeat from page to page too."""

from __future__ import annotations

import re

from pagelift.records.extracted import Evidence
from pagelift.records.page import Block, Page

_NOTE = re.compile(r"[\[(]?(\d{1,3}|[*†‡]+)[\]).]?\s*([^\W\d].*)", re.DOTALL)
_CITATION = re.compile(
    r"(?:ibid|ibíd|idem|id\.|op\. ?cit|loc\. ?cit|ebd|ebenda|a\. ?a\. ?o|vgl\.|cf\.|see\b|ivi\b|там же|同上)",
    re.IGNORECASE,
)
_MARKS = re.compile(r"\d+|[*†‡]+")
_LOW = 0.5  # of the page's height


def is_footnote(block: Block, evidence: Evidence, page: Page) -> bool:
    """Return whether a block is a footnote.

    It must start with a mark, and either cite a source or be a sentence that the page's text refers to.
    """
    note = _NOTE.fullmatch(block.text)
    if not note or evidence.top < _LOW or block.type not in ("footer", "paragraph", "footnote"):
        return False
    is_a_sentence = block.text.endswith((".", "。"))
    return bool(_CITATION.match(note[2])) or (is_a_sentence and note[1] in _raised_marks(page, block))


def _raised_marks(page: Page, besides: Block) -> set[str]:
    return {
        mark
        for block in page.blocks
        if block is not besides
        for span in block.spans or ()
        if "superscript" in span.styles
        for mark in _MARKS.findall(block.text[span.start : span.end])
    }
