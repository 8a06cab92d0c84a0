"""Gather a document's blocks into chunks for retrieval. No chunk crosses a section, or pages that were left out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagelift.document.cutting import Portion, portions
from pagelift.document.plain import gap_between
from pagelift.records.cells import with_images
from pagelift.records.document import Chunk, DocumentBlock, PageBox
from pagelift.records.extracted import Missing

_LEAST_ROOM = 0.25  # a block that has to be cut starts in a new chunk, unless this share of one is left


class _Piece(NamedTuple):
    block: DocumentBlock
    portion: Portion
    number: int  # among its block's pieces


class Chunker:
    """Takes a document's blocks in order, and gives each chunk as soon as it is complete."""

    def __init__(self, source: str, size: int, title: str | None = None) -> None:
        self._source, self._size, self.title = source, size, title
        self._pieces: list[_Piece] = []
        self._text = ""
        self._last_page = 0
        self._placed_notes: set[str] = set()  # the ids of footnotes that went with their marks

    def add(self, block: DocumentBlock) -> Iterator[Chunk]:
        follows_a_gap = block.pages[0] > self._last_page + 1
        self._last_page = max(self._last_page, block.pages[-1])
        if follows_a_gap or (block.type == "heading" and not self._holds_only_parents_of(block)):
            yield from self.close()
        if block.describes or block.id in self._placed_notes:
            self._placed_notes.discard(block.id)
            return  # it goes with its figure, its table or its mark
        for piece in self._cut(block):
            if piece.number or len(piece.portion.text) > max(0, self._room_for(block)):
                yield from self.close()
            if piece.portion.text:
                self._text += self._gap_before(block) + piece.portion.text
            self._pieces.append(piece)
            self._placed_notes.update(other.id for other in piece.portion.others if other.note)

    def close(self) -> Iterator[Chunk]:
        """End the chunk that is being filled. Pictures with no text at all make none."""
        pieces, text, self._pieces, self._text = self._pieces, self._text, [], ""
        if not text:
            return
        first, last = pieces[0], pieces[-1].block
        boxes = [PageBox(page=box.page, bbox=box.bbox) for piece in pieces for box in piece.portion.boxes]
        yield Chunk(
            id=f"{self._source}#{first.block.id}" + (f".{first.number}" if first.number else ""),
            source=self._source,
            text=text,
            headings=[*last.headings, last.text] if last.type == "heading" else list(last.headings),
            pages=sorted({box.page for box in boxes}),
            boxes=boxes,
            title=self.title,
            types=list(
                dict.fromkeys(one.type for piece in pieces for one in (piece.block, *piece.portion.others))
            ),
            images=[
                owner.image or ""
                for owner in with_images(piece.block for piece in pieces if not piece.number)
            ],
        )

    def _holds_only_parents_of(self, heading: DocumentBlock) -> bool:
        """Return whether the chunk is empty or ends with the heading's parent.

        Consecutive headings share a chunk.
        """
        return not self._text or self._pieces[-1].block.id == heading.parent

    def _gap_before(self, block: DocumentBlock) -> str:
        return gap_between(self._pieces[-1].block, block) if self._text else ""

    def _room_for(self, block: DocumentBlock) -> int:
        return self._size - len(self._text) - len(self._gap_before(block))

    def _cut(self, block: DocumentBlock) -> list[_Piece]:
        room = self._room_for(block)
        first_room = room if room >= _LEAST_ROOM * self._size else self._size
        notes = [note for note in block.notes if note.id not in self._placed_notes]
        return [
            _Piece(block, one, number)
            for number, one in enumerate(portions(block, notes, first_room, self._size))
        ]


def chunks_of(
    blocks: Iterable[DocumentBlock | Missing], source: str, size: int, title: str | None = None
) -> Iterator[Chunk]:
    chunker = Chunker(source, size, title)
    for block in blocks:
        yield from chunker.close() if isinstance(block, Missing) else chunker.add(block)
    yield from chunker.close()
