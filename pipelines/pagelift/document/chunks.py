"""Cut a document into chunks for retrieval: at sections, then blocks, then sentences or a table's rows."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

from pagelift.document.plain import gap_between, plain_block
from pagelift.geometry.boxes import Box, union
from pagelift.records.cells import body_rows, column_names, head_size
from pagelift.records.document import Chunk, DocumentBlock, PageBox
from pagelift.records.extracted import Missing
from pagelift.records.spans import on_one_line, plain_text

# Where a long text is cut, the best kind of place first: after a line, a sentence, a clause, a word.
_BREAKS = tuple(
    map(
        re.compile,
        (r"\n+", r"""[.!?]["”’')\]]* +(?=[^a-z\d ])|[。！？]["”’）]*""", r"[;:] +|[；，、]", r"\s+"),
    )
)
_MOST_REPEATED = 0.6  # the share of a chunk that a table's repeated caption and head may take
_LEAST_ROOM = 0.25  # a block that has to be cut starts in a new chunk, unless this share of one is left
_GAP = "\n\n"


@dataclass(frozen=True)
class _Piece:
    """A block, or as much of one as goes into one chunk."""

    block: DocumentBlock
    text: str
    boxes: Sequence[PageBox]
    number: int = 0  # among its block's pieces


class Chunker:
    """Takes a document's blocks in order, and gives each chunk as soon as it is complete."""

    def __init__(self, source: str, size: int) -> None:
        self._source, self._size = source, size
        self._pieces: list[_Piece] = []
        self._text = ""

    def add(self, block: DocumentBlock) -> Iterator[Chunk]:
        if block.type == "heading" and not self._holds_only_parents_of(block):
            yield from self.close()
        if block.describes_table:
            return  # it goes with the table
        for piece in self._cut(block):
            if piece.number or len(piece.text) > self._room_for(block):
                yield from self.close()
            self._text += self._gap_before(block) + piece.text
            self._pieces.append(piece)

    def close(self) -> Iterator[Chunk]:
        """End the chunk that is being filled."""
        pieces, text, self._pieces, self._text = self._pieces, self._text, [], ""
        if not pieces:
            return
        first, last = pieces[0], pieces[-1].block
        boxes = [PageBox(page=box.page, bbox=box.bbox) for piece in pieces for box in piece.boxes]
        yield Chunk(
            id=f"{self._source}#{first.block.id}" + (f".{first.number}" if first.number else ""),
            source=self._source,
            text=text,
            headings=[*last.headings, last.text] if last.type == "heading" else list(last.headings),
            pages=sorted({box.page for box in boxes}),
            boxes=boxes,
        )

    def _holds_only_parents_of(self, heading: DocumentBlock) -> bool:
        """Headings with no text between them open one chunk together."""
        return bool(self._pieces) and self._pieces[-1].block.id == heading.parent

    def _gap_before(self, block: DocumentBlock) -> str:
        return gap_between(self._pieces[-1].block, block) if self._pieces else ""

    def _room_for(self, block: DocumentBlock) -> int:
        return self._size - len(self._text) - len(self._gap_before(block))

    def _cut(self, block: DocumentBlock) -> list[_Piece]:
        room = self._room_for(block)
        first_room = room if room >= _LEAST_ROOM * self._size else self._size
        parts = (_table_parts if block.cells else _text_parts)(block, first_room, self._size)
        return [_Piece(block, text, boxes, number) for number, (text, boxes) in enumerate(parts)]


def chunks_of(blocks: Iterable[DocumentBlock | Missing], source: str, size: int) -> Iterator[Chunk]:
    chunker = Chunker(source, size)
    for block in blocks:
        yield from chunker.close() if isinstance(block, Missing) else chunker.add(block)
    yield from chunker.close()


def _text_parts(block: DocumentBlock, first_room: int, size: int) -> Iterator[tuple[str, Sequence[PageBox]]]:
    text = plain_block(block)
    # A list's marker comes before the text that the parts' offsets count in.
    starts = [part.start and part.start + len(text) - len(block.text) for part in block.boxes]
    for start, end in _cut_text(text, first_room, size):
        ranges = zip(block.boxes, starts, [*starts[1:], len(text)], strict=True)
        yield text[start:end], [part for part, begins, ends in ranges if begins < end and ends > start]


def _cut_text(text: str, first_room: int, size: int) -> Iterator[tuple[int, int]]:
    """Where each piece starts and ends. A text that fits into one chunk stays whole."""
    start, room = 0, size if len(text) <= size else first_room
    while start < len(text):
        end = len(text) if len(text) - start <= room else _last_break(text, start, start + room)
        if kept := len(text[start:end].rstrip()):
            yield start, start + kept
        start, room = end, size


def _last_break(text: str, start: int, limit: int) -> int:
    for pattern in _BREAKS:
        # The two characters past the limit are a space, which is dropped, and the next sentence's first letter.
        ends = (match.end() for match in pattern.finditer(text, start + 1, limit + 2))
        if end := max((end for end in ends if not text[limit:end].strip()), default=None):
            return end
    return limit


def _table_parts(table: DocumentBlock, first_room: int, size: int) -> Iterator[tuple[str, Sequence[PageBox]]]:
    assert table.cells
    head_rows = head_size(table)
    names = column_names(table.cells, head_rows, on_one_line)
    head = f"{_pipe_row(names)}\n{_pipe_row(['---'] * len(names))}\n" if head_rows else ""
    caption = "".join(plain_text(caption) + _GAP for caption in table.captions)
    rows = [_pipe_row(row) + "\n" for row in body_rows(table.cells, head_rows, on_one_line)]
    caption_boxes = [box for caption in table.captions for box in caption.boxes]
    whole = (caption + head + "".join(rows)).rstrip()
    if len(whole) <= size:
        yield whole, [*caption_boxes, *table.boxes]
        return
    # What is too long to repeat is given once, before the rows.
    repeated = next(text for text in (caption + head, head, "") if len(text) <= _MOST_REPEATED * size)
    once = (caption + head).removesuffix(repeated)
    for start, end in _cut_text(once, first_room, size):
        yield once[start:end], [*caption_boxes, table.boxes[0]]
    if once or first_room < len(repeated) + len(rows[0] if rows else ""):
        first_room = size
    body, offsets = "".join(rows), [0, *accumulate(map(len, rows))]
    places = _RowPlaces(table)
    for start, end in _cut_text(body, first_room - len(repeated), size - len(repeated)):
        first, last = (head_rows + bisect_right(offsets, at) - 1 for at in (start, end - 1))
        boxes = places.boxes(0 if start == 0 else first, last)
        yield repeated + body[start:end], [*caption_boxes, *boxes] if start == 0 else boxes
    if repeated and not rows:
        yield repeated.rstrip(), table.boxes


def _pipe_row(texts: Sequence[str | None]) -> str:
    return "| " + " | ".join((text or "").replace("|", "\\|") for text in texts) + " |"


class _RowPlaces:
    """Where a table's rows stand. A table may have thousands, so its cells are gone through only once."""

    def __init__(self, table: DocumentBlock) -> None:
        self._parts, self._starts = table.boxes, [part.start for part in table.boxes]
        self._cells: dict[int, list[Box]] = defaultdict(list)
        for cell in table.cells or ():
            self._cells[cell.row].append(Box(*cell.bbox))

    def boxes(self, first: int, last: int) -> list[PageBox]:
        """One box for each of the table's parts that has some of these rows."""
        boxes = []
        for index, rows in groupby(range(first, last + 1), key=self._part_of):
            if cells := [box for row in rows for box in self._cells[row]]:
                boxes.append(PageBox(page=self._parts[index].page, bbox=union(cells)))
        return boxes

    def _part_of(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1
