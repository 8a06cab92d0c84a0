"""How outlines and hits are listed, for people and for agents."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagelift.records.document import OutlineEntry


def outline_lines(source: str, outline: Iterable[OutlineEntry]) -> Iterator[str]:
    yield source
    entries = list(outline)
    width = max((len(entry.id) for entry in entries), default=0)
    for entry in entries:
        yield f"  {entry.id:{width}}{'  ' * entry.level}{_on_one_line(entry.text)}  (page {entry.page})"
    if not entries:
        yield "  no headings"


def hit_line(source: str, chunk: Mapping[str, Any]) -> str:
    """Return a chunk's id, its pages and its headings."""
    first, last = min(chunk["pages"]), max(chunk["pages"])
    pages = f"page {first}" if first == last else f"pages {first}-{last}"
    headings = _on_one_line(" > ".join(chunk["headings"]))
    return f"{source}#{chunk['id'].rpartition('#')[2]}  {pages}  {headings}".rstrip()


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
