"""The headings and tables that a tagged PDF declares in its structure tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pymupdf import mupdf

from pagelift.core.extracted import TITLE_LEVEL
from pagelift.core.geometry import Box, union
from pagelift.sources.pdf import PdfCanvas

_TEXT, _ELEMENT = 0, 2  # MuPDF's types of block
# A heading's style within these is no part of the document's outline.
_NO_OUTLINE = ("Table", "TOC", "Figure")


class TaggedHeading(NamedTuple):
    level: int
    boxes: list[Box]


class Tags(NamedTuple):
    headings: list[TaggedHeading]
    tables: list[Box]


def read_tags(canvas: PdfCanvas) -> Tags | None:
    """The page's tagged headings and tables, or None if it has no tags."""
    document = canvas.page.parent
    if document.xref_get_key(document.pdf_catalog(), "StructTreeRoot")[0] == "null":
        return None
    blocks = canvas.text_page(mupdf.FZ_STEXT_COLLECT_STRUCTURE).extractDICT()["blocks"]
    if not any(block["type"] == _ELEMENT for block in blocks):
        return None
    return Tags(list(_headings(blocks, 0)), list(_tables(blocks)))


def _tables(blocks: list[dict[str, Any]]) -> Iterator[Box]:
    for block in (block for block in blocks if block["type"] == _ELEMENT):
        if block["std"] == "Table" and (boxes := list(_text_boxes(block))):
            yield union(boxes)
        else:
            yield from _tables(block.get("blocks", []))


def _headings(blocks: list[dict[str, Any]], sections: int) -> Iterator[TaggedHeading]:
    """`sections` counts the enclosing Sect elements, which give a plain H its level."""
    for block in blocks:
        if block["type"] != _ELEMENT or block["std"] in _NO_OUTLINE:
            continue
        if "Title" in (block["raw"], block["std"]):
            yield TaggedHeading(TITLE_LEVEL, list(_text_boxes(block)))
        elif numbered := re.fullmatch(r"H([1-6]?)", block["std"]):
            yield TaggedHeading(int(numbered[1] or max(1, sections)), list(_text_boxes(block)))
        else:
            yield from _headings(block.get("blocks", []), sections + (block["std"] == "Sect"))


def _text_boxes(block: dict[str, Any]) -> Iterator[Box]:
    if block["type"] == _TEXT:
        yield from (Box(*line["bbox"]) for line in block["lines"])
    for inner in block.get("blocks", []):
        yield from _text_boxes(inner)
