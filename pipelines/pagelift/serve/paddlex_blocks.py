"""Blocks as PaddleX's clients expect them: its labels, its plain content, and its Markdown."""

from __future__ import annotations

from collections.abc import Iterable

from pagelift.records.page import Block, BlockType
from pagelift.records.spans import note_marks
from pagelift.writers.markdown import MarkdownWriter
from pagelift.writers.markup.cells import html_rows

CLASSES: dict[BlockType, str] = {
    "heading": "paragraph_title",
    "paragraph": "text",
    "list_item": "text",
    "table": "table",
    "figure": "image",
    "caption": "figure_title",
    "formula": "formula",
    "code": "algorithm",
    "footnote": "footnote",
    "header": "header",
    "footer": "footer",
    "seal": "seal",
}


def block_content(block: Block, formatted: bool) -> str:
    """Return a block's content: HTML for a table, and otherwise plain text, or Markdown if `formatted`."""
    if block.cells:
        return f"<html><body><table>{''.join(html_rows(block.cells, header_rows=None))}</table></body></html>"
    if formatted:
        return markdown_of([block], html_figures=True).rstrip("\n")
    return block.latex or " ".join(filter(None, (block.marker, block.text)))


def _as_printed(block: Block) -> Block:
    """Return a copy without footnote links and alternative text, which PaddleX does not have."""
    plain = block.model_copy(update={"alt": None, "note": None}, deep=bool(note_marks(block)))
    for mark in note_marks(plain):
        mark.note = None
    return plain


def markdown_of(blocks: Iterable[Block], html_figures: bool) -> str:
    """Return blocks as Markdown.

    `html_figures` writes figures as <img> tags, as PaddleX does by default, since some clients find a figure
    only by that tag.
    """
    writer, pieces = MarkdownWriter(), []
    for block in blocks:
        piece = "".join(writer.write([_as_printed(block)]))
        if html_figures and block.image:
            tag = f'<div style="text-align: center;"><img src="{block.image}" alt="Image" /></div>'
            piece = piece.replace(f"![]({block.image})", tag, 1)
        pieces.append(piece)
    return "".join(pieces).lstrip("\n") + "\n"
