"""Cut a block that is too long for a chunk: at sentences, or between a table's rows. A footnote goes with its mark."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple

from pagelift.document.plain import plain_block
from pagelift.geometry.boxes import Box, union
from pagelift.records.cells import body_rows, column_names, head_size
from pagelift.records.document import DocumentBlock, PageBox
from pagelift.records.spans import note_marks, on_one_line, within

GAP = "\n\n"
# Where a long text is cut, the best kind of place first: after a line, a sentence, a clause, a word.
_BREAKS = tuple(
    map(
        re.compile,
        (r"\n+", r"""[.!?]["”’')\]⁰¹²³⁴-⁹]* +(?=[^a-z\d ])|[。！？]["”’）]*""", r"[;:] +|[；，、]", r"\s+"),
    )
)
_MOST_REPEATED = 0.6  # the share of a chunk that a table's repeated caption and head may take
_LONGEST_NOTE = 0.85  # of the room; a longer one stays where the page has it
_IN_A_FORMULA = "x"  # it stands in for each character, so that no break is found there

_text_of = partial(plain_block, with_dollars=True)
_cell_text = partial(on_one_line, with_dollars=True)


class Portion(NamedTuple):
    """A block, or as much of one as goes into one chunk."""

    text: str
    boxes: Sequence[PageBox]
    others: Sequence[DocumentBlock] = ()  # the captions and footnotes that it includes


class _Note(NamedTuple):
    place: int  # of its mark, in the text that is cut
    block: DocumentBlock
    text: str  # with the gap before it


def portions(
    block: DocumentBlock, notes: Sequence[DocumentBlock], first_room: int, size: int
) -> Iterator[Portion]:
    """Split a block into portions that fit a chunk. `notes` are its footnotes that no chunk has yet."""
    return (_table_portions if block.cells else _text_portions)(block, notes, first_room, size)


def _text_portions(
    block: DocumentBlock, notes: Sequence[DocumentBlock], first_room: int, size: int
) -> Iterator[Portion]:
    def place_of(offset: int) -> int:
        """Map an offset in the block's text to its plain text, which adds list markers and dollar signs."""
        start = block.model_copy(
            update={"text": block.text[:offset], "spans": within(block.spans, 0, offset)}
        )
        return len(_text_of(start))

    text = GAP.join(filter(None, map(_text_of, (block, *block.captions))))
    if not text:
        yield from [Portion("", block.boxes)] if block.image else []
        return
    unbroken = text
    for span in (span for span in block.spans or () if span.latex):
        start, end = place_of(span.start), place_of(span.end)
        unbroken = unbroken[:start] + _IN_A_FORMULA * (end - start) + unbroken[end:]
    places = {mark.note: place_of(mark.start) for mark in reversed(note_marks(block))}
    marked = _fitting([(places.get(note.note, len(text) - 1), note) for note in notes], size)
    starts = [part.start and place_of(part.start) for part in block.boxes]
    for start, end in _cut_text(unbroken, first_room, size, marked):
        ranges = zip(block.boxes, starts, [*starts[1:], len(text)], strict=True)
        boxes = [part for part, begins, ends in ranges if begins < end and ends > start]
        captions = block.captions if end == len(text) else []
        own = Portion(text[start:end], [*boxes, *_boxes_of(captions)], captions)
        yield _with_notes(own, [note for note in marked if start <= note.place < end])


def _boxes_of(blocks: Sequence[DocumentBlock]) -> list[PageBox]:
    return [box for block in blocks for box in block.boxes]


def _fitting(notes: Sequence[tuple[int, DocumentBlock]], room: int) -> list[_Note]:
    marked = (_Note(place, note, GAP + _text_of(note)) for place, note in notes)
    return sorted(
        (note for note in marked if len(note.text) < _LONGEST_NOTE * room), key=lambda note: note.place
    )


def _with_notes(portion: Portion, notes: Sequence[_Note]) -> Portion:
    blocks, text = [note.block for note in notes], portion.text + "".join(note.text for note in notes)
    return Portion(text, [*portion.boxes, *_boxes_of(blocks)], [*portion.others, *blocks])


def _cut_text(
    text: str, first_room: int, size: int, notes: Sequence[_Note] = ()
) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each piece. A text that fits into one chunk with its notes stays whole."""
    start, room = 0, size if _limit(0, size, notes) >= len(text) or notes else first_room
    while start < len(text):
        limit = max(_limit(start, room, notes), start + 1)
        end = len(text) if len(text) <= limit else _last_break(text, start, limit)
        if kept := len(text[start:end].rstrip()):
            yield start, start + kept
        start, room = end, size


def _limit(start: int, room: int, notes: Sequence[_Note]) -> int:
    """Return the offset at which a piece must end, so that the footnotes it refers to also fit."""
    for note in (note for note in notes if note.place >= start):
        if note.place >= start + room - len(note.text):
            return min(start + room, note.place)
        room -= len(note.text)
    return start + room


def _last_break(text: str, start: int, limit: int) -> int:
    for pattern in _BREAKS:
        # The two characters past the limit are a space, which is dropped, and the next sentence's first letter.
        ends = (match.end() for match in pattern.finditer(text, start + 1, limit + 2))
        if end := max((end for end in ends if not text[limit:end].strip()), default=None):
            return end
    return limit


def _table_portions(
    table: DocumentBlock, notes: Sequence[DocumentBlock], first_room: int, size: int
) -> Iterator[Portion]:
    assert table.cells
    head_rows = head_size(table)
    names = column_names(table.cells, head_rows, _cell_text)
    head = f"{_pipe_row(names)}\n{_pipe_row(['---'] * len(names))}\n" if head_rows else ""
    caption = "".join(_text_of(caption) + GAP for caption in table.captions)
    rows = [_pipe_row(row) + "\n" for row in body_rows(table.cells, head_rows, _cell_text)]
    caption_boxes, body, offsets = _boxes_of(table.captions), "".join(rows), [0, *accumulate(map(len, rows))]
    marks = {
        span.note: offsets[max(0, cell.row - head_rows)]
        for cell in table.cells[::-1]
        for span in cell.spans or ()
    }
    placed = [(marks.get(note.note, 0), note) for note in notes]
    whole = Portion((caption + head + body).rstrip(), [*caption_boxes, *table.boxes], table.captions)
    if len((whole := _with_notes(whole, _fitting(placed, size))).text) <= size:
        yield whole
        return
    # What is too long to repeat is given once, before the rows.
    repeated = next(text for text in (caption + head, head, "") if len(text) <= _MOST_REPEATED * size)
    once = (caption + head).removesuffix(repeated)
    for start, end in _cut_text(once, first_room, size):
        yield Portion(once[start:end], [*caption_boxes, table.boxes[0]], table.captions)
    if once or first_room < len(repeated) + len(rows[0] if rows else ""):
        first_room = size
    places, room = _RowPlaces(table), size - len(repeated)
    # The notes of one row go with it only if they leave it room.
    by_row = [list(own) for _, own in groupby(_fitting(placed, room), lambda note: note.place)]
    longest = max(map(len, rows), default=0)
    marked = [note for own in by_row if sum(len(one.text) for one in own) + longest <= room for note in own]
    for start, end in _cut_text(body, first_room - len(repeated), room, marked):
        first, last = (head_rows + bisect_right(offsets, at) - 1 for at in (start, end - 1))
        boxes = places.boxes(0 if start == 0 else first, last)
        own = Portion(
            repeated + body[start:end], [*caption_boxes, *boxes] if start == 0 else boxes, table.captions
        )
        yield _with_notes(own, [note for note in marked if start <= note.place < end])
    if repeated and not rows:
        yield Portion(repeated.rstrip(), table.boxes, table.captions)


def _pipe_row(texts: Sequence[str | None]) -> str:
    return "| " + " | ".join((text or "").replace("|", "\\|") for text in texts) + " |"


class _RowPlaces:
    """The bounding boxes of a table's rows. A table may have thousands, so its cells are indexed once."""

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
