"""Build a searchable PDF a few pages at a time. Each step only adds to the file's end, so memory stays flat."""

from __future__ import annotations

import mmap
import shutil
from collections.abc import Sequence
from pathlib import Path

import pymupdf

from pagelift.inputs.image import ImageFile
from pagelift.inputs.kinds import sniff
from pagelift.inputs.pdf.canvas import open_pdf
from pagelift.inputs.pdf.tags import tags_set_aside
from pagelift.records.errors import InputError
from pagelift.records.extracted import PageText
from pagelift.writers.searchable.font import GlyphlessFont
from pagelift.writers.searchable.layer import add_layer
from pagelift.writers.searchable.pictures import add_page


def extend(
    target: Path,
    source: Path,
    password: str | None,
    numbers: range,
    texts: Sequence[PageText],
    pixel_limit: int,
) -> None:
    """Bring the source's pages with these numbers into `target`, with their texts. The first step creates it."""
    is_pdf = sniff(source) == "pdf"
    if is_pdf and not target.exists():
        shutil.copyfile(source, target)
    if is_pdf and not texts:
        return
    with open_pdf(target, password) if target.exists() else pymupdf.open() as document:
        if not is_pdf:
            _add_pictures(document, source, numbers, pixel_limit)
        if texts:
            font = GlyphlessFont(document, (c for text in texts for word in text.words for c in word.text))
            with tags_set_aside(document):
                for text in texts:
                    add_layer(document[text.number - 1], text, font)
        options = {"encryption": pymupdf.PDF_ENCRYPT_KEEP, "no_new_id": True, "deflate": True}
        if document.name and document.can_save_incrementally():
            document.save(target, incremental=True, **options)
            return
        rewritten = target.with_suffix(".new")  # it is new, or had to be repaired
        document.save(rewritten, **options)
    rewritten.replace(target)


def cautions(source: Path, password: str | None) -> list[str]:
    """What a user should know before they pass the searchable copy on."""
    if sniff(source) != "pdf":
        return []
    found = []
    with open_pdf(source, password) as document:
        if _is_signed(source):
            found.append("the input is signed, and its signature does not cover what the searchable PDF adds")
        if not all(layer["on"] for layer in document.get_ocgs().values()):
            found.append("the searchable PDF still holds the input's hidden layers")
    return found


def _is_signed(source: Path) -> bool:
    """A signature names the bytes that it covers, and that entry is never compressed or encrypted."""
    with source.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"/ByteRange") >= 0


def _add_pictures(document: pymupdf.Document, source: Path, numbers: range, pixel_limit: int) -> None:
    file = ImageFile(source, pixel_limit)
    try:
        for number in numbers:
            try:
                add_page(document, file, source, number)
            except InputError as error:  # parsing has reported it; the later pages keep their numbers
                document.new_page().insert_text((72, 72), f"Page {number} is missing: {error}")
    finally:
        file.close()
