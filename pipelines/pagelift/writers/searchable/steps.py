"""Build a searchable PDF a few pages at a time. Each step only adds to the file's end, so memory stays flat."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

import pymupdf

from pagelift.inputs.base import InputFile
from pagelift.inputs.pdf.opening import open_pdf
from pagelift.inputs.pdf.tagged.tags import tags_set_aside
from pagelift.records.errors import InputError
from pagelift.records.extracted import PageText
from pagelift.writers.searchable.font import GlyphlessFont
from pagelift.writers.searchable.layer import add_layer
from pagelift.writers.searchable.pictures import add_page

_SIGNATURE = b"/ByteRange"
_BLOCK = 1 << 20  # bytes that are searched at a time


def extend(target: Path, source: InputFile, numbers: range, texts: Sequence[PageText]) -> None:
    """Bring the source's pages with these numbers into `target`, with their texts. The first step creates it."""
    if source.pdf_path and not target.exists():
        shutil.copyfile(source.pdf_path, target)
    if source.pdf_path and not texts:
        return
    with open_pdf(target, source.password, to_extend=True) if target.exists() else pymupdf.open() as document:
        if not source.pdf_path:
            _add_pictures(document, source, numbers)
        if texts:
            font = GlyphlessFont(document, (c for text in texts for word in text.words for c in word.text))
            with tags_set_aside(document):
                for text in texts:
                    add_layer(document[text.number - 1], text, font)
                    if not source.pdf_path:  # a PDF's pages stay as their author turned them
                        document[text.number - 1].set_rotation(-text.rotation % 360)
        options = {"encryption": pymupdf.PDF_ENCRYPT_KEEP, "no_new_id": True, "deflate": True}
        if document.name and document.can_save_incrementally():
            document.save(target, incremental=True, **options)
            return
        rewritten = target.with_suffix(".new")  # it is new, or had to be repaired
        document.save(rewritten, **options)
    rewritten.replace(target)


def cautions(source: InputFile) -> list[str]:
    """Return warnings about signatures and hidden layers, for a user who may share the searchable PDF."""
    if not source.pdf_path:
        return []
    found = []
    with open_pdf(source.pdf_path, source.password) as document:
        if _is_signed(source.pdf_path):
            found.append("the input is signed, and its signature does not cover what the searchable PDF adds")
        if not all(layer["on"] for layer in document.get_ocgs().values()):
            found.append("the searchable PDF still holds the input's hidden layers")
    return found


def _is_signed(source: Path) -> bool:
    """Return whether a PDF is signed, by searching its bytes for /ByteRange.

    That entry is never compressed or encrypted.
    """
    end_of_last = b""  # the entry may lie across two blocks
    with source.open("rb") as file:
        while block := file.read(_BLOCK):
            if _SIGNATURE in end_of_last + block:
                return True
            end_of_last = block[-len(_SIGNATURE) :]
    return False


def _add_pictures(document: pymupdf.Document, source: InputFile, numbers: range) -> None:
    for number in numbers:
        try:
            add_page(document, source, number)
        except InputError as error:  # parsing has reported it; the later pages keep their numbers
            document.new_page().insert_text((72, 72), f"Page {number} is missing: {error}")
