"""Turn candidates into the Page record's blocks."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import groupby

from pagelift.core.geometry import Box
from pagelift.core.items import LEGIBLE_LABEL, PLAIN, Candidate, Style, TextLine
from pagelift.core.page import BBox, Block, Cell, Line, Span
from pagelift.core.rows import in_order, into_rows
from pagelift.core.text import flow, vocabulary
from pagelift.structure.lists import marker_of

_CHARACTER_WIDTH = 0.6  # ems, in a monospaced font
Place = Callable[[Box], BBox]


def to_blocks(candidates: Sequence[Candidate], place: Place) -> list[Block]:
    """`place` takes a box from the upright page to the page."""
    known = vocabulary(line.text for candidate in candidates for line in candidate.lines)
    indexes = {candidate: index for index, candidate in enumerate(candidates)}
    blocks = []
    for candidate in candidates:
        block = Block(
            type=candidate.kind,
            level=candidate.level,
            bbox=place(candidate.box),
            text="",
            latex=candidate.latex,
        )
        block.lines = [
            Line(text=line.text, bbox=place(line.box), origin=line.origin, score=round(line.score, 3))
            for line in (in_order(candidate.lines) if candidate.cells else candidate.lines)
        ]
        block.caption_of = indexes[candidate.caption_of] if candidate.caption_of else None
        if candidate.cells:
            _fill_table(block, candidate, place, known)
        elif candidate.kind == "code":
            block.text = _code(candidate.lines)
        elif candidate.kind in ("figure", "formula"):
            legible = [
                line for line in candidate.lines if candidate.kind == "formula" or line.score >= LEGIBLE_LABEL
            ]
            block.text = "\n".join(_plain(row.lines, known) for row in into_rows(legible))
        elif candidate.kind == "seal":
            block.text = "\n".join(line.text for line in candidate.lines)
        else:
            _fill_text(block, flow(candidate.lines, known))
        blocks.append(block)
    return blocks


def _plain(lines: Sequence[TextLine], known: Collection[str]) -> str:
    return "".join(text for text, _ in flow(lines, known))


def _fill_table(block: Block, candidate: Candidate, place: Place, known: Collection[str]) -> None:
    block.cells = [
        Cell(
            row=cell.row,
            column=cell.column,
            row_span=cell.row_span,
            column_span=cell.column_span,
            bbox=place(cell.box),
            text=_plain(in_order(cell.lines), known),
        )
        for cell in candidate.cells or ()
    ]
    rows = groupby(block.cells, key=lambda cell: cell.row)
    block.text = "\n".join("\t".join(cell.text for cell in cells) for _, cells in rows)


def _code(lines: Sequence[TextLine]) -> str:
    """Rows with their indentation, counted in the width of a character."""
    rows = into_rows(lines)
    left, text = min(row.box.x0 for row in rows), ""
    for above, row in zip([rows[0], *rows], rows, strict=False):
        empty_line = row.box.y0 - above.box.y1 > row.size
        indent = " " * round((row.box.x0 - left) / (_CHARACTER_WIDTH * row.size))
        text += ("\n\n" if empty_line else "\n") + indent + row.text
    return text.removeprefix("\n")


def _fill_text(block: Block, pieces: list[tuple[str, Style]]) -> None:
    text = "".join(piece for piece, _ in pieces)
    marker = marker_of(text) if block.type == "list_item" else ""
    block.text, block.marker = text[len(marker) :], marker.strip() or None
    spans, position = [], -len(marker)
    # OCR's guess at weight helps to find headings, but is too rough to print.
    for style, group in groupby(
        pieces if any(line.origin == "pdf" for line in block.lines) else (), lambda p: p[1]
    ):
        start, position = max(0, position), position + sum(len(piece) for piece, _ in group)
        if style != PLAIN and position > start:
            names = [name for name in ("bold", "italic", "code", "superscript") if getattr(style, name)]
            spans.append(
                Span.model_validate({"start": start, "end": position, "styles": names, "link": style.link})
            )
    block.spans = spans or None
