"""Styled text and a table's rows in HTML."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from functools import partial

from pagelift.records.cells import row_count
from pagelift.records.page import Cell, Span
from pagelift.records.spans import lines_of, meaningful, pieces
from pagelift.records.text.scripts import on_the_line
from pagelift.writers.markup.escape import for_html, safe_address
from pagelift.writers.markup.mathml import mathml

SCRIPT_TAGS = {"superscript": "sup", "subscript": "sub"}
_TAGS = {**SCRIPT_TAGS, "strikethrough": "del"}


def html_text(text: str, spans: Sequence[Span] | None, render: Callable[[str], str] = for_html) -> str:
    """Return text as HTML, with its links, its formulas and the styles that affect its meaning."""
    if not spans:
        return render(text)
    parts = []
    for piece, span in pieces(text, meaningful(spans, with_links=True)):
        if span.latex:
            parts.append(mathml(span.latex))
            continue
        part = render(on_the_line(piece) if SCRIPT_TAGS.keys() & span.styles else piece)
        for style in span.styles:
            part = f"<{_TAGS[style]}>{part}</{_TAGS[style]}>"
        address = safe_address(span.link)
        parts.append(f'<a href="{html.escape(address)}">{part}</a>' if address else part)
    return "".join(parts)


def html_rows(
    cells: Sequence[Cell],
    header_rows: int | None,
    render: Callable[[Cell, str], str] = lambda _, text: for_html(text),
    with_pictures: bool = False,
) -> list[str]:
    rows = [""] * row_count(cells)
    for cell in cells:
        attributes = f' rowspan="{cell.row_span}"' if cell.row_span > 1 else ""
        if cell.column_span > 1:
            attributes += f' colspan="{cell.column_span}"'
        if cell.indent:
            attributes += f' style="padding-left:{cell.indent + 0.5}em"'
        tag = "th" if cell.row < (header_rows or 0) else "td"
        picture = f'<img src="{html.escape(cell.image)}" alt="">' if cell.image and with_pictures else ""
        text = "<br>".join(
            html_text(line, spans, partial(render, cell)) for line, spans in lines_of(cell.text, cell.spans)
        )
        rows[cell.row] += f"<{tag}{attributes}>{picture}{text}</{tag}>"
    return [f"<tr>{row}</tr>" for row in rows]
