"""Join the two parts of a text that the end of a column or a page has cut."""

from __future__ import annotations

from pagelift.records.page import Block, Cell, Span
from pagelift.records.spans import shifted
from pagelift.records.text.joining import joint
from pagelift.records.text.spelling import UNDECIDED_HYPHEN, Spelling


def joined_text(
    before: Block | Cell, after: Block | Cell, spelling: Spelling
) -> tuple[str, list[Span] | None, int]:
    """Return the joined text, its spans, and the offset of the second part."""
    drop, gap = joint(before.text, after.text)
    start = before.text[: len(before.text) - drop]
    if gap == UNDECIDED_HYPHEN:
        gap = "-" if spelling.keeps_hyphen(start, after.text) else ""
    kept = [span.model_copy(update={"end": min(span.end, len(start))}) for span in before.spans or ()]
    offset = len(start + gap)
    return start + gap + after.text, kept + shifted(after.spans, offset) or None, offset
