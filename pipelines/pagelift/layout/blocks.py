"""Turn candidates into the Page record's blocks."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import get_args

from pagelift.geometry.boxes import Box
from pagelift.layout.breaks import breaks_in_cells, breaks_in_paragraph
from pagelift.records.cells import table_text
from pagelift.records.items import LEGIBLE_LABEL, PLAIN, Candidate, GridCell, Style, TextLine
from pagelift.records.page import BBox, Block, Cell, Line, Span, StyleName
from pagelift.records.text.joining import flow
from pagelift.records.text.listings import character_width, spaced_text
from pagelift.records.text.markers import CHECK_BOXES, marker_of, unusual_bullet_of
from pagelift.records.text.rows import in_order, into_rows, lines_as_read

_USUAL_PITCH = 1.2  # ems from one line of a listing to the next
_WIDEST_PITCH = 1.8  # ems
_MOST_LINE_ENDS = 3
_TYPEWRITTEN_SHARE = 0.7  # of a page's words
_STYLE_NAMES = get_args(StyleName)
Place = Callable[[Box], BBox]


def to_blocks(candidates: Sequence[Candidate], place: Place) -> list[Block]:
    """Convert candidates to Block records. `place` maps a box from the upright page to the original page."""
    _unmark_typewriting(candidates)
    indexes: dict[Candidate | None, int] = {candidate: index for index, candidate in enumerate(candidates)}
    blocks = []
    for candidate in candidates:
        block = Block(
            type=candidate.kind,
            level=candidate.level,
            bbox=place(candidate.box),
            text="",
            lines=[
                Line(text=line.text, bbox=place(line.box), origin=line.origin, score=round(line.score, 3))
                for line in lines_as_read(candidate)
            ],
            latex=candidate.latex,
            alt=candidate.alt,
            header_rows=candidate.header_rows,
            caption_of=indexes.get(candidate.caption_of),
            confidence=round(candidate.confidence, 2),
        )
        if candidate.cells:
            _fill_table(block, candidate, place)
        elif candidate.kind == "code":
            block.text = _code(candidate.lines)
        elif candidate.kind in ("figure", "formula"):
            legible = [
                line for line in candidate.lines if candidate.kind == "formula" or line.score >= LEGIBLE_LABEL
            ]
            block.text = "\n".join(_plain(flow(row.lines)) for row in into_rows(legible))
        elif candidate.kind == "seal":
            block.text = "\n".join(line.text for line in candidate.lines)
        else:
            _fill_text(block, candidate.lines, breaks_in_paragraph(candidate))
        blocks.append(block)
    return blocks


def _unmark_typewriting(candidates: Sequence[Candidate]) -> None:
    """Remove the code style from words outside code blocks if most of the page is monospaced."""
    is_code = [word.style.code for one in candidates for line in one.lines for word in line.words]
    if sum(is_code) > _TYPEWRITTEN_SHARE * len(is_code):
        for line in (line for one in candidates if one.kind != "code" for line in one.lines):
            line.words = [word._replace(style=word.style._replace(code=False)) for word in line.words]


def _plain(pieces: Sequence[tuple[str, Style]]) -> str:
    return "".join([text for text, _ in pieces])


def _fill_table(block: Block, candidate: Candidate, place: Place) -> None:
    cells = candidate.cells or []
    after_a_break = breaks_in_cells(cells, candidate.header_rows or 0)
    block.cells = [_cell(cell, after_a_break, place) for cell in cells]
    block.text = table_text(block.cells)


def _cell(cell: GridCell, after_a_break: Container[TextLine], place: Place) -> Cell:
    pieces = flow(in_order(cell.lines), after_a_break)
    return Cell(
        row=cell.row,
        column=cell.column,
        row_span=cell.row_span,
        column_span=cell.column_span,
        bbox=place(cell.box),
        text=_plain(pieces),
        spans=_spans(cell.lines, pieces),
        indent=cell.indent or None,
    )


def _code(lines: Sequence[TextLine]) -> str:
    """Return a code listing's text, keeping its indentation and blank lines."""
    rows = into_rows(lines)
    character = character_width(lines)
    steps = ((below.box.y1 - above.box.y1) / rows[0].size for above, below in pairwise(rows))
    pitch = rows[0].size * min((step for step in steps if 0.5 < step < _WIDEST_PITCH), default=_USUAL_PITCH)
    left, text = min(row.box.x0 for row in rows), ""
    for above, row in zip([rows[0], *rows], rows, strict=False):
        line_ends = max(1, min(_MOST_LINE_ENDS, round((row.box.y1 - above.box.y1) / pitch - 0.2)))
        text += "\n" * line_ends + " " * round((row.box.x0 - left) / character) + spaced_text(row, character)
    return text.removeprefix("\n")


def _fill_text(block: Block, lines: Sequence[TextLine], after_a_break: Container[TextLine]) -> None:
    text = _plain(pieces := flow(lines, after_a_break))
    marker = (marker_of(text) or unusual_bullet_of(text)) if block.type == "list_item" else ""
    # A check box stays in the text, since it is part of what the item says.
    marker = "" if marker.startswith(CHECK_BOXES) else marker
    block.text, block.marker = text[len(marker) :], marker.strip() or None
    block.spans = _spans(lines, pieces, len(marker))


def _spans(
    lines: Sequence[TextLine], pieces: Sequence[tuple[str, Style]], skipped: int = 0
) -> list[Span] | None:
    """Return the styled spans of a text, or None if it has none.

    `pieces` are the text of these lines, of which the first `skipped` characters are left out.
    """
    if all(style == PLAIN for _, style in pieces):
        return None
    # OCR's guess at weight helps to find headings, but is too rough to print.
    if not any(word.style != PLAIN for line in lines if line.origin != "ocr" for word in line.words):
        if not any(style.strikethrough for _, style in pieces):
            return None
        pieces = [(text, style._replace(bold=False)) for text, style in pieces]
    spans, position = [], -skipped
    for style, group in groupby(pieces, itemgetter(1)):
        start, position = max(0, position), position + sum([len(piece) for piece, _ in group])
        if style != PLAIN and position > start:
            names = [name for name in _STYLE_NAMES if getattr(style, "latex" if name == "math" else name)]
            spans.append(Span(start=start, end=position, styles=names, link=style.link, latex=style.latex))
    return spans or None
