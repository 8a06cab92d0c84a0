"""Read the value of a text field that has no pattern, so that only the layout shows where it begins and ends."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from pagelift.fields.label_index import Label, LabelIndex, value_starts
from pagelift.fields.labels import NAME_LABEL
from pagelift.fields.pieces import Piece
from pagelift.fields.spec import Field
from pagelift.fields.values import Printed, Way, as_text
from pagelift.records.cells import column_count

_NEAR = 1.5  # line heights


def free_text(field: Field, label: Label, index: LabelIndex) -> tuple[Printed | None, Way]:
    """Return the text value at a label, and its placement.

    Any text could be the value, so the label must end at a colon or at the end of its piece.
    """
    piece = label.piece
    start = next(value_starts(field, piece, label.end))
    if start < len(piece.text):
        has_colon = ":" in piece.plain[label.end : start] or "#" in piece.plain[label.end - 1 : start]
        lines = [piece, *(piece.linked or _hanging_line(piece, index))]
        return (_text_from(field, index, lines, start) if has_colon else None), Way.BESIDE
    if piece.linked:
        return _text_from(field, index, piece.linked), Way.BESIDE
    for other in filter(None, (piece.right, piece.below)):
        if name := NAME_LABEL.match(other.plain):
            return _text_from(field, index, [other, *other.linked], name.end()), Way.BESIDE
    right, below = (None if p and index.is_a_label(p) else p for p in (piece.right, piece.below))
    has_colon = ":" in piece.plain[label.end :]
    if right and ((has_colon and piece.cell) or not heads_a_column(piece, right, below)):
        return _text_from(field, index, _lines_from(right, index)), Way.BESIDE
    if below and (not piece.cell or piece.is_in_head or below.cell is piece.cell or not piece.right):
        return _text_from(field, index, _lines_from(below, index)), Way.BELOW
    return None, Way.BELOW


def heads_a_column(label: Piece, right: Piece, below: Piece | None) -> bool:
    """Return whether the label's value is below it, though text stands to its right too."""
    if not below:
        return False
    if label.cell and label.block.cells:
        return below.cell is label.cell or (label.is_in_head and column_count(label.block.cells) > 2)
    return right.block is not label.block and (
        below.block is label.block or right.box.x0 > below.box.x1 > label.box.x1
    )


def is_crowded(label: Piece, value: Printed) -> bool:
    """Return whether another word is so near that the label may be longer, as "Client" is in "Client  Code"."""
    if label.cell or value.pieces[0] is label or ":" in label.plain:
        return False
    others = (piece for piece in (label.left, label.right) if piece and piece not in value.pieces)
    return any(-label.box.x_overlap(piece.box) < _NEAR * label.box.height for piece in others)


def _lines_from(piece: Piece, index: LabelIndex) -> list[Piece]:
    """Return the piece with the lines below it in its cell or block, up to the next label."""
    lines = [piece.right if piece.right and piece.text == ":" else piece]
    while (below := lines[-1].below) and below.block is piece.block and below.cell is piece.cell:
        if index.is_a_label(below) or (not piece.cell and below.left and below.left.block is piece.block):
            break
        lines.append(below)
    return lines


def _hanging_line(piece: Piece, index: LabelIndex) -> list[Piece]:
    """Return the single indented line that continues a value, if any. Several are more likely an address."""
    rest = _lines_from(piece, index)[1:]
    return rest if len(rest) == 1 and _hangs_from(piece, rest[0]) else []


def _hangs_from(first: Piece, second: Piece) -> bool:
    return ":" in first.plain and second.text[0].isalpha() and second.box.x0 > first.box.x0 + first.box.height


def _text_from(field: Field, index: LabelIndex, pieces: Sequence[Piece], start: int = 0) -> Printed | None:
    """Return the text from `start` to the next label, or to a line break unless the field is `multiline`."""
    first = pieces[0]
    if start == len(first.text) and pieces[1:]:
        return _text_from(field, index, pieces[1:])
    following = (
        label.start
        for labels in index.labels_in(first).values()
        for label in labels
        if label.start > start and first.plain[label.end :].lstrip(". ").startswith(":")
    )
    if end := min(following, default=None):
        return as_text(field, first.text[start:end].rstrip(" ,;|/("), [first])
    if not field.multiline:
        breaks = (at for at, pair in enumerate(pairwise(pieces), 1) if _is_a_line_break(*pair))
        pieces = pieces[: next(breaks, None)]
        end = _first_break_in_cell(first, start)
    text = first.text[start:end] if end else " ".join(piece.text for piece in pieces)[start:]
    return as_text(field, text.lstrip(":： "), pieces)


def _is_a_line_break(first: Piece, second: Piece) -> bool:
    """Return whether there is a hard line break between two pieces, and not just wrapping."""
    is_kept = bool(first.cell) or f"{first.text}\n{second.text}" in first.block.text
    is_long = " " in second.text or second.box.width > first.box.width
    return is_kept and is_long and not _hangs_from(first, second)


def _first_break_in_cell(piece: Piece, start: int) -> int | None:
    """Return the offset of the first hard line break in a cell's joined text, or None.

    A break is hard if the next word would have fitted on the line.
    """
    if not piece.cell:
        return None
    lines = [(line.text, piece.sheet.upright(line.bbox)) for line in piece.block.lines]
    inside = [(text, box) for text, box in lines if text and piece.box.holds_centre_of(box)]
    for (text, box), (following, below) in pairwise(inside):
        word = following.partition(" ")[0]
        needed = below.width * len(word) / len(following) + box.height
        end = piece.text.find(f"{text} {word}") + len(text)
        if (
            below.cy > box.y1
            and piece.box.width - box.width > needed + box.height
            and end >= max(len(text), start + 1)
        ):
            return end
    return None
