"""The headings and tables that a tagged PDF declares in its structure tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pymupdf
from pymupdf import _mupdf, mupdf

from pagelift.geometry.boxes import Box, union
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.records.extracted import TITLE_LEVEL

_TEXT = 0  # MuPDF's type for a block of text
_ELEMENT = 2  # and for one of structure
# A heading's style within these is no part of the document's outline.
_NO_OUTLINE = ("Table", "TOC", "Figure")


class TaggedHeading(NamedTuple):
    level: int
    boxes: list[Box]


class Tags(NamedTuple):
    headings: list[TaggedHeading]
    tables: list[Box]


def check_tags(document: pymupdf.Document, number: int) -> bool:
    """Make it safe to read this page's tags. Returns whether that now holds for every page.

    MuPDF walks the whole structure tree, to repair it, once it meets an element without a parent. Most pages have
    none, and walking a long report's tree takes longer than reading several of its pages.
    """
    own = mupdf.pdf_specifics(document.this)
    root = mupdf.pdf_dict_getp(mupdf.pdf_trailer(own), "Root/StructTreeRoot")
    if not root.m_internal:
        return True
    is_sound = False
    with suppress(mupdf.FzErrorBase):  # a damaged page reports its own failure
        is_sound = _all_lead_to(root, mupdf.pdf_lookup_page_obj(own, number - 1))
    if not is_sound:
        ignore_looping_tags(document)
    own.m_internal.struct_tree_repaired = int(is_sound)
    own.m_internal.struct_tree_result = mupdf.PDF_STRUCT_PRESENT if is_sound else mupdf.PDF_STRUCT_NOT_PRESENT
    return not is_sound


def _all_lead_to(root: mupdf.PdfObj, page: mupdf.PdfObj) -> bool:
    """Return whether each of the page's elements has a chain of parents that ends at the root."""
    key = mupdf.pdf_to_int_default(mupdf.pdf_dict_gets(page, "StructParents"), -1)
    elements = mupdf.pdf_lookup_number(mupdf.pdf_dict_gets(root, "ParentTree"), key)
    sound, parent = {mupdf.pdf_to_num(root)}, mupdf.PDF_ENUM_NAME_P.m_internal
    for at in range(mupdf.pdf_array_len(elements)):
        element, chain = _mupdf.ll_pdf_array_get(elements.m_internal, at), set[int]()
        while (number := _mupdf.ll_pdf_to_num(element)) not in sound and (number or chain):
            if not number or number in chain:
                return False
            chain.add(number)
            element = _mupdf.ll_pdf_dict_get(element, parent)
        sound |= chain
    return True


def ignore_looping_tags(document: pymupdf.Document) -> None:
    """Drop the structure tree, in memory, if it reaches an element twice. MuPDF may walk such a tree for ever."""
    trailer = mupdf.pdf_trailer(mupdf.pdf_specifics(document.this))
    root, kids = mupdf.pdf_dict_getp(trailer, "Root/StructTreeRoot"), mupdf.PDF_ENUM_NAME_K.m_internal
    pending, seen = [root.m_internal], set[int]()
    # A long report has tens of thousands of elements, so these calls go without the bindings' wrappers.
    while pending:
        element = pending.pop()
        if length := _mupdf.ll_pdf_array_len(element):
            children = [_mupdf.ll_pdf_array_get(element, at) for at in range(length)]
        elif (child := _mupdf.ll_pdf_dict_get(element, kids)) and not _mupdf.ll_pdf_is_int(child):
            children = [child]
        else:
            continue
        if (number := _mupdf.ll_pdf_to_num(element)) in seen:
            document.xref_set_key(document.pdf_catalog(), "StructTreeRoot", "null")
            return
        if number:
            seen.add(number)
        pending += children


@contextmanager
def tags_set_aside(document: pymupdf.Document) -> Iterator[None]:
    """Detach the structure tree while pages are drawn, and restore it before the file is saved."""
    catalog = document.pdf_catalog()
    kind, root = document.xref_get_key(catalog, "StructTreeRoot")
    if kind == "null":
        yield
        return
    document.xref_set_key(catalog, "StructTreeRoot", "null")
    yield
    document.xref_set_key(catalog, "StructTreeRoot", root)


def is_tagged(canvas: PdfCanvas) -> bool:
    document = canvas.page.parent
    return bool(document.xref_get_key(document.pdf_catalog(), "StructTreeRoot")[0] != "null")


def read_tags(canvas: PdfCanvas) -> Tags | None:
    """The page's tagged headings and tables, or None if it has no tags."""
    if not is_tagged(canvas):
        return None
    # The copy with corrected glyphs has no tags.
    blocks = (
        replace(canvas, text_commands=None)
        .text_page(mupdf.FZ_STEXT_COLLECT_STRUCTURE)
        .extractDICT()["blocks"]
    )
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
    """Yield the tagged headings. `sections` counts the enclosing Sect elements, a plain H's level."""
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
