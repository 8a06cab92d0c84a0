"""Read a table of contents, and match its entries to the headings that follow."""

from __future__ import annotations

import re

from pagelift.geometry.boxes import runs
from pagelift.records.document import DocumentBlock
from pagelift.records.extracted import ExtractedPage
from pagelift.records.text.numbering import comparable, same_title, without_numbering

_PAGE_REFERENCE = re.compile(r"[\s.·…]+(?:\d{1,4}|[ivx]{1,5})$")
_LEADER = re.compile(r"(?<![.·… ]) ?(?:[.·…] ?){4,}+(?=(?:\d{1,4}|[ivx]{1,5})$)")
_MOST_ENTRIES = 5000
_SHORTEST_TITLE = 4  # characters
_SAME_INDENT = 4  # points
_DEEPEST_INDENT = 90  # points; what is further in than that is another column


def without_leader(block: DocumentBlock) -> DocumentBlock:
    """Return a contents entry without the dot leader before its page number."""
    is_entry = block.type in ("paragraph", "list_item") and _PAGE_REFERENCE.search(block.text[-8:])
    leader = _LEADER.search(block.text) if is_entry else None
    if not leader:
        return block
    start, end = leader.span()
    spans = [
        span.model_copy(update={"end": min(span.end, start)})
        for span in block.spans or ()
        if span.start < start
    ]
    return block.model_copy(
        update={"text": f"{block.text[:start]} {block.text[end:]}", "spans": spans or None}
    )


class Contents:
    def __init__(self) -> None:
        self._entries: dict[str, list[tuple[str, int | None]]] = {}
        self._count = 0

    def read(self, page: ExtractedPage) -> None:
        entries = [(b, e) for b, e in zip(page.page.blocks, page.evidence or (), strict=False) if e.listed]
        indents = runs(entries, lambda entry: (entry[1].left, entry[1].left), _SAME_INDENT)
        graded = len(indents) > 1 and indents[-1][0][1].left - indents[0][0][1].left < _DEEPEST_INDENT
        for level, group in enumerate(indents, 1):
            for block, _ in group:
                title = _PAGE_REFERENCE.sub("", f"{block.marker or ''} {block.text}".strip())
                key = comparable(without_numbering(title))
                if len(key) >= _SHORTEST_TITLE and self._count < _MOST_ENTRIES:
                    self._entries.setdefault(key, []).append((title, level if graded else None))
                    self._count += 1

    def entry_for(self, text: str) -> tuple[bool, int | None]:
        """Return whether an entry names this text, and that entry's level if the page shows one."""
        entries = self._entries.get(comparable(without_numbering(text)), []) if self._entries else []
        return next(((True, level) for title, level in entries if same_title(title, text)), (False, None))
