"""Detect lost content in a truncated PDF. MuPDF would show a lost page as a blank one."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterable
from pathlib import Path

import pymupdf

from pagelift.records.errors import InputError

_REFERENCE = re.compile(r"(\d+) \d+ R\b")
_NAMED_REFERENCE = re.compile(r"(/[^\s/<>\[\]]+)\s*(\d+) \d+ R\b")
_OBJECT_START = re.compile(rb"(?<!\d)(\d+)\s+\d+\s+obj\b")
_NOT_DRAWN = re.compile(r"/(?:Parent|P|Metadata|PieceInfo|CIDSet|Thumb)\s*\d+ \d+ R\b")
_LOST_FONTS = (
    "the file is cut short or damaged: this page has lost fonts or colours, so its text may be wrong"
)


class Remains:
    """Checks the pages of a repaired PDF for lost objects."""

    def __init__(self, document: pymupdf.Document, path: Path) -> None:
        self._document, self._cut_object = document, _unfinished_object(path)

    def check(self, page: pymupdf.Page) -> list[str]:
        """Warnings for the page. Raises InputError if some of its content is gone."""
        if (
            not page.xref
            or self._is_gone(page.xref)
            or self._any_gone(_references(self._entry(page, "Contents")))
        ):
            raise InputError("the file is cut short or damaged, and this page's content is gone")
        content = page.read_contents()
        resources = self._entry(page, "Resources")
        pictures = _NAMED_REFERENCE.findall(self._resolved(self._entry(page, "Resources/XObject")))
        drawn = [
            int(xref) for name, xref in pictures if re.search(re.escape(name.encode()) + rb"\s+Do", content)
        ]
        lost_resources = any(map(self._is_gone, _references(resources))) and b" Do" in content
        if lost_resources or any(map(self._is_gone, drawn)):
            raise InputError("the file is cut short or damaged, and a part of this page is gone")
        return [_LOST_FONTS] if self._any_gone(_references(resources)) else []

    def _entry(self, page: pymupdf.Page, key: str) -> str:
        return str(self._document.xref_get_key(page.xref, key)[1])

    def _resolved(self, entry: str) -> str:
        reference = _REFERENCE.fullmatch(entry)
        return self._source(int(reference[1])) if reference else entry

    def _source(self, xref: int) -> str:
        try:
            return str(self._document.xref_object(xref, compressed=True))
        except Exception:  # MuPDF raises several kinds for an object that is not there
            return "null"

    def _is_gone(self, xref: int) -> bool:
        return xref == self._cut_object or self._source(xref) in ("null", "")

    def _any_gone(self, xrefs: Iterable[int]) -> bool:
        """Return whether any of these objects, or any that they are drawn with, is missing."""
        waiting, seen = set(xrefs), set[int]()
        while waiting:
            seen.add(xref := waiting.pop())
            if self._is_gone(xref):
                return True
            waiting |= set(_references(self._source(xref))) - seen
        return False


def _references(source: str) -> list[int]:
    return [int(xref) for xref in _REFERENCE.findall(_NOT_DRAWN.sub("", source))]


def _unfinished_object(path: Path) -> int | None:
    """The number of the object in the middle of which the file ends."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        last_end = max(0, content.rfind(b"endobj"), content.rfind(b"endstream"), content.rfind(b"%%EOF"))
        start = _OBJECT_START.search(content, last_end)
        return int(start[1]) if start else None
