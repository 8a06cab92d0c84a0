"""One section of a document, or some of its pages, as Markdown under the headings above it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pagelift.config.settings import Output
from pagelift.config.values import Pages, PageSelection, show_pages
from pagelift.document.joins.blocks import joined_blocks, shown_blocks
from pagelift.records.document import DocumentBlock
from pagelift.records.errors import ConfigError, InputError
from pagelift.records.extracted import Missing
from pagelift.records.page import Page
from pagelift.records.text.numbering import without_numbering
from pagelift.search.terms import terms
from pagelift.writers.markdown import MarkdownWriter, Stream

_ID = re.compile(
    r"(?:(.+)#)?(p\d+-c?\d+)(?:\.\d+)?", re.DOTALL
)  # of a block, or of a chunk that begins in it
_MOST_NAMED = 10  # headings in a message


def part_markdown(
    document: Iterable[Page | Missing], name: str, output: Output, section: str | None, pages: Pages
) -> str:
    """Return a section or some pages of a document as Markdown.

    `section` is a heading's id, number or text, or the id of a block or a chunk under it.

    Raises InputError if the document has no such part. Only that part is held in memory.
    """
    if (section is None) == (pages is None):
        raise ConfigError("give either a section or pages")
    if section is not None:
        return _section(joined_blocks(document, output), name, output, section.strip())
    return _pages(document, name, output, PageSelection.of(pages) or PageSelection(""))


@dataclass
class _Section:
    path: list[DocumentBlock]  # its heading comes last. The text before the first heading has none
    blocks: list[DocumentBlock | Missing] = field(default_factory=list)

    def is_within(self, other: _Section) -> bool:
        return bool(other.path) and any(heading is other.path[-1] for heading in self.path)


def _section(blocks: Iterable[DocumentBlock | Missing], name: str, output: Output, wanted: str) -> str:
    source, block_id = match.groups() if (match := _ID.fullmatch(wanted)) else (None, None)
    if source not in (None, name):
        raise InputError(f"{wanted} is in {source}, not in {name}")
    search = _SectionSearch(block_id, None if block_id else _folded(wanted), is_chunk=bool(source))
    found = search.among(blocks)
    if not found:
        similar = ", ".join(f"{one.id} ({one.text!r})" for one in search.similar[:_MOST_NAMED])
        advice = f"headings with those words: {similar}" if similar else "its outline gives each heading's id"
        raise InputError(f"{name} has no section {wanted!r}; {advice}")
    if found[1:]:
        places = ", ".join(f"{one.path[-1].id} (page {one.path[-1].pages[0]})" for one in found[:_MOST_NAMED])
        raise InputError(f"{name} has {len(found)} headings {wanted!r}; give the id of one: {places}")
    stream = Stream(name, output)
    text = "".join(stream.add_blocks(_with_own_notes(found[0].blocks, search.earlier_notes))) + stream.close()
    return _headings(found[0].path[:-1]) + text


@dataclass
class _SectionSearch:
    block_id: str | None
    title: str | None
    is_chunk: bool
    earlier_notes: set[str] = field(default_factory=set)  # the footnotes that are marked before the section
    similar: list[DocumentBlock] = field(default_factory=list)  # the headings that contain the title

    def among(self, blocks: Iterable[DocumentBlock | Missing]) -> list[_Section]:
        """Return the matching sections. Only the first has all of its blocks."""
        current, found = _Section([]), list[_Section]()
        for block in blocks:
            if isinstance(block, DocumentBlock):
                above = current.path[: len(block.headings)]
                if block.type == "heading" or above != current.path:
                    current = _Section([*above, block] if block.type == "heading" else above)
                    if found and self.block_id and not current.is_within(found[0]):
                        break
                if block.type == "heading":
                    # A chunk may begin with several headings, and its text is under the last.
                    if found and self.is_chunk and found[0].blocks == current.path[-2:-1]:
                        found = [current]
                    if self.title and self.title in _folded(block.text):
                        self.similar.append(block)
                if self._matches(block):
                    found.append(current)
                if not found:
                    self.earlier_notes.update(note.id for note in block.notes)
            (found[0] if found and current.is_within(found[0]) else current).blocks.append(block)
        return found

    def _matches(self, block: DocumentBlock) -> bool:
        if not self.title or block.type != "heading":
            return block.id == self.block_id
        words = without_numbering(block.text)
        return self.title in map(_folded, (block.text, words, block.text.removesuffix(words)))


def _folded(title: str) -> str:
    return " ".join(terms(title).split()).rstrip(" .:、")


def _with_own_notes(
    blocks: list[DocumentBlock | Missing], earlier: set[str]
) -> list[DocumentBlock | Missing]:
    """Return a section's blocks with the footnotes that they refer to, and without earlier sections' ones.

    A footnote is at the foot of its page, which may be in another section than its mark.
    """
    own = {note.id: note for block in blocks if isinstance(block, DocumentBlock) for note in block.notes}
    others = earlier - own.keys()
    kept = [block for block in blocks if isinstance(block, Missing) or block.id not in others]
    present = {block.id for block in kept if isinstance(block, DocumentBlock)}
    return [*kept, *(note for note in own.values() if note.id not in present)]


def _pages(document: Iterable[Page | Missing], name: str, output: Output, selection: PageSelection) -> str:
    path: list[DocumentBlock] = []
    pieces, numbers, stream = list[str](), list[int](), None
    for page in document:
        numbers.append(number := page.page if isinstance(page, Page) else page.number)
        if numbers[-2:-1] != [number - 1]:  # any section may have ended on the pages that were not parsed
            path = []
        blocks = shown_blocks(page, keep_headers=False) if isinstance(page, Page) else []
        if number in selection:
            if not stream:
                stream = Stream(name, output)
                opening = next((block for block in blocks if block.type != "header"), None)
                above = _above(opening, path) if opening and opening.type == "heading" else path
                pieces.append(("\n" if pieces else "") + _headings(above))
            pieces.append(stream.add(page))
        elif stream:
            pieces.append(stream.close())
            stream = None
        if pieces and selection.ends_before(number + 1):
            break
        for heading in (block for block in blocks if block.type == "heading"):
            path = [*_above(heading, path), heading]
    if not pieces:
        raise InputError(f"{name} has no page {selection.text}; its parsed pages are {show_pages(numbers)}")
    return "".join(pieces) + (stream.close() if stream else "")


def _above(heading: DocumentBlock, path: Sequence[DocumentBlock]) -> list[DocumentBlock]:
    return [other for other in path if (other.level or 1) < (heading.level or 1)]


def _headings(path: Sequence[DocumentBlock]) -> str:
    return "".join(MarkdownWriter().write(path)).lstrip("\n") + "\n\n" if path else ""
