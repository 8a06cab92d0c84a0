"""A page as pieces of text, which are its lines and cells, each with its neighbours."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from pagelift.fields.labels import key_of
from pagelift.geometry.boxes import Box, union
from pagelift.records.cells import head_size, row_count
from pagelift.records.page import NOWHERE, BBox, Block, Cell, FormField, Page
from pagelift.records.spans import pieces

_FARTHEST_BELOW = 2.5  # line heights from a label down to its value
_TIGHT = 0.7  # line heights; pieces that are closer are parts of one phrase
_TALLEST_CELL = 4  # heights of a linked value; a taller cell holds other values too
_COLUMN_WIDTH = 10  # line heights, in the grid that stands in where a file gives no positions
_OFF_THE_PAGE = Box(-1e6, -1e6, -1e6, -1e6)


@dataclass(eq=False)
class Piece:
    """A line of a block, or of a table's cell."""

    text: str
    bbox: BBox  # as the page's JSON has it
    box: Box  # upright
    block: Block
    sheet: Sheet
    cell: Cell | None = None
    linked: list[Piece] = field(default_factory=list)  # its value, if the page's `fields` have it as a label
    is_overruled: bool = False  # the user has corrected that value in `fields` alone

    @cached_property
    def plain(self) -> str:
        """The text with full-width characters and special spaces as ordinary ones, at the same offsets."""
        if self.text.isascii():
            return self.text
        forms = (unicodedata.normalize("NFKC", character) for character in self.text)
        return "".join(form if len(form) == 1 else old for form, old in zip(forms, self.text, strict=True))

    @property
    def is_in_head(self) -> bool:
        return self.cell is not None and self.cell.row < head_size(self.block)

    @cached_property
    def ink(self) -> Box:
        """The box of the text itself. A cell's box also has the space around that."""
        lines = (self.sheet.upright(line.bbox) for line in (self.block.lines if self.cell else ()))
        inside = [box for box in lines if self.box.holds_centre_of(box)]
        return union(inside).clip(self.box) if inside else self.box

    @cached_property
    def _row(self) -> list[Piece]:
        box = self.box
        level = (p for p in self.sheet.pieces if box.y_overlap(p.box) > min(box.height, p.box.height) * 0.45)
        return [piece for piece in level if piece is not self]

    @cached_property
    def right(self) -> Piece | None:
        after = [p for p in self._row if p.box.x0 > self.box.cx and p.box.cx > self.box.x1]
        if not after:
            return None
        first = min(after, key=lambda piece: piece.box.x1)
        stacked = (piece for piece in after if piece.box.x0 < first.box.x1)
        return min(stacked, key=lambda p: p.box.y0 if p.cell else abs(p.box.cy - self.box.cy), default=first)

    @cached_property
    def left(self) -> Piece | None:
        return max((p for p in self._row if p.box.x1 < self.box.cx), key=lambda p: p.box.x1, default=None)

    @cached_property
    def below(self) -> Piece | None:
        box = self.box
        under = [
            piece
            for piece in self.sheet.pieces
            if piece.box.cy > box.y1
            and box.x_overlap(piece.box) > 0.2 * min(box.width, piece.box.width)
            and (
                piece.box.y0 - box.y1 < _FARTHEST_BELOW * min(box.height, piece.box.height)
                or (self.cell and piece.block is self.block)
            )
        ]
        if not under:
            return None
        top = min(piece.box.y1 for piece in under)
        return max(
            (p for p in under if p.box.y0 <= top), key=lambda p: (p.box.cy < top, box.x_overlap(p.box))
        )


class Sheet:
    """The pieces of one page, in reading order."""

    def __init__(self, page: Page) -> None:
        self.page, self._rows = page, 0
        self.pieces: list[Piece] = []
        for block in page.blocks:
            self.pieces += self._of_table(block) if block.cells else self._of_text(block)
        # The labels of the page's `fields` that are no single piece: wrapped ones, and names in a fillable PDF.
        self.other_labels = [label for field in page.fields or () for label in self._link(field)]

    def _link(self, entry: FormField) -> Iterator[Piece]:
        """Link a form field's label to its value, and yield its labels that are not a piece of the page.

        The text is taken from the blocks, so that corrections to them apply.
        """
        box = self.upright(entry.bbox)
        there = [p for p in self.pieces if box.holds_centre_of(p.box) or p.box.holds_centre_of(box)]
        if not entry.value or not there:
            return
        block, value = there[0].block, self._piece(entry.value, entry.bbox, there[0].block)
        is_printed = _squeezed(entry.value) in _squeezed("".join(piece.text for piece in there))
        is_entered = not is_printed and bool(self.page.checked) and not block.cells and _is_as_read(block)
        key = key_of(entry.label)
        begun = (p for p in self.pieces if p.block is block and key and key_of(p.text).startswith(key))
        label = next((p for p in begun if p in there or key_of(p.plain.partition(":")[0]) == key), None)
        if label:
            label.linked = [value] if is_entered else [piece for piece in there if piece is not label]
            label.is_overruled = is_entered
        for name in filter(None, (None if label else entry.label, entry.name)):
            own = [piece for piece in there if piece.box.height < _TALLEST_CELL * box.height]
            linked = [value] if is_printed or is_entered else own
            yield Piece(name, entry.bbox, _OFF_THE_PAGE, block, self, linked=linked)

    def _of_text(self, block: Block) -> Iterator[Piece]:
        if self.page.origin == "file" or not block.lines or block.bbox == NOWHERE:
            yield from self._in_grid(block)
            return
        texts = [line.text for line in block.lines]
        last: Piece | None = None
        for text, line in zip(texts if _is_as_read(block) else _recut(block), block.lines, strict=True):
            if not text.strip():
                continue
            piece = self._piece(text.strip(), line.bbox, block)
            is_wrapped = block.type == "heading" and piece.text[0].islower()
            if last and (is_wrapped or self._runs_on(last.box, piece.box)):
                piece = self._piece(f"{last.text} {piece.text}", union([last.bbox, piece.bbox]), block)
            elif last:
                yield last
            last = piece
        if last:
            yield last

    def _runs_on(self, first: Box, second: Box) -> bool:
        """Whether two lines of a row are so close that they are one phrase, and not a label with its value."""
        height = min(first.height, second.height)
        if first.y_overlap(second) < height / 2 or abs(second.x0 - first.x1) > _TIGHT * height:
            return False
        values = (self.upright(entry.bbox) for entry in self.page.fields or ())
        return not any(box.holds_centre_of(second) and not box.holds_centre_of(first) for box in values)

    def _in_grid(self, block: Block) -> Iterator[Piece]:
        """Yield the pieces of a block without positions, with lines as grid rows and tabs between columns."""
        for line in standing_text(block).split("\n"):
            for column, text in enumerate(filter(None, map(str.strip, line.split("\t")))):
                yield Piece(text, block.bbox, self._grid_box(0, column), block, self)
            self._rows += 1

    def _of_table(self, block: Block) -> Iterator[Piece]:
        assert block.cells
        has_boxes = self.page.origin != "file" and all(cell.bbox != NOWHERE for cell in block.cells)
        for cell in block.cells:
            if has_boxes:
                box = self.upright(cell.bbox)
            else:
                box = self._grid_box(cell.row, cell.column, cell.row_span, cell.column_span)
            lines = standing_text(cell).split("\n")
            height = box.height / len(lines)
            for index, text in enumerate(lines):
                if text.strip():
                    strip = box._replace(y0=box.y0 + index * height, y1=box.y0 + (index + 1) * height)
                    yield Piece(text.strip(), cell.bbox, strip, block, self, cell)
        self._rows += row_count(block.cells)

    def _grid_box(self, row: int, column: int, rows: int = 1, columns: int = 1) -> Box:
        top = self.page.width + self.page.height + self._rows + row  # clear of the pieces that have positions
        return Box(_COLUMN_WIDTH * column, top, _COLUMN_WIDTH * (column + columns) - 1, top + rows)

    def _piece(self, text: str, bbox: BBox, block: Block) -> Piece:
        return Piece(text, bbox, self.upright(bbox), block, self)

    def upright(self, bbox: BBox) -> Box:
        return Box(*bbox).rotated_back(self.page.rotation)


def standing_text(item: Block | Cell) -> str:
    """Return the text without what is struck through."""
    if not item.spans:
        return item.text
    return "".join(text for text, span in pieces(item.text, item.spans) if "strikethrough" not in span.styles)


def _is_as_read(block: Block) -> bool:
    return _squeezed("".join(line.text for line in block.lines)) == _squeezed(standing_text(block))


def _recut(block: Block) -> list[str]:
    """Cut a block's text where its lines end. A correction changes the text, and leaves the lines as they were."""
    old = [(word, index) for index, line in enumerate(block.lines) for word in line.text.split()] or [("", 0)]
    new, cut = standing_text(block).split(), [list[str]() for _ in block.lines]
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, [word for word, _ in old], new
    ).get_opcodes():
        for at in range(new_start, new_end):
            place = min(start + at - new_start, max(end - 1, 0))
            cut[old[place][1]].append(new[at])
    return [" ".join(words) for words in cut]


def _squeezed(text: str) -> str:
    return "".join(text.split())
