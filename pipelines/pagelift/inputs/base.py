"""An opened input, of either kind."""

from __future__ import annotations

import contextlib
from functools import cached_property
from pathlib import Path

import pymupdf

from pagelift.config.settings import Limits
from pagelift.geometry.canvas import ImageCanvas
from pagelift.inputs.image import ImageFile
from pagelift.inputs.kinds import sniff
from pagelift.inputs.pdf import canvas as pdf
from pagelift.inputs.pdf import survey, tags
from pagelift.inputs.pdf.truncation import Remains
from pagelift.records.errors import LimitError
from pagelift.records.extracted import MarginLine, Survey
from pagelift.records.state import SourcePage


class SourceDocument:
    def __init__(self, path: Path, limits: Limits, password: str | None = None) -> None:
        self._path, self._limits = path, limits
        is_pdf = sniff(path) == "pdf"
        self._file: pymupdf.Document | ImageFile = (
            pdf.open_pdf(path, password) if is_pdf else ImageFile(path, limits.pixels)
        )
        self.needs_password = bool(is_pdf and password) and pdf.needs_password(path)
        self._margins: dict[int, list[MarginLine] | None] = {}
        self._are_tags_checked = False  # not before a page is read, since it takes time
        self.page_count: int = self._file.page_count
        if self.page_count > limits.pages:
            raise LimitError(
                f"{self.page_count} pages are more than the limit of {limits.pages}; raise it with --set limits.pages="
            )

    def close(self) -> None:
        self._file.close()

    @cached_property
    def _bookmarks(self) -> dict[int, list[tuple[int, str]]]:
        by_page: dict[int, list[tuple[int, str]]] = {}
        if isinstance(self._file, ImageFile):
            return by_page
        with contextlib.suppress(Exception):  # a broken outline is no reason to refuse the pages
            for level, title, number in self._file.get_toc():
                by_page.setdefault(number, []).append((level, title.strip()))
        return by_page

    @cached_property
    def _remains(self) -> Remains:
        return Remains(self._file, self._path)

    @cached_property
    def _heading_sizes(self) -> list[float]:
        return survey.heading_sizes(self._file)

    def survey_around(self, number: int, reach: int) -> Survey | None:
        """What the text layer shows of the rest of the document, and of the `reach` pages on either side."""
        if isinstance(self._file, ImageFile):
            return None
        nearby = [
            n for n in range(max(1, number - reach), min(self.page_count, number + reach) + 1) if n != number
        ]
        self._margins = {
            n: self._margins[n] if n in self._margins else survey.margin_lines(self._file, n) for n in nearby
        }
        margins = {n: lines for n, lines in self._margins.items() if lines}
        return Survey(heading_sizes=self._heading_sizes, margins=margins)

    def page(self, number: int) -> SourcePage:
        if isinstance(self._file, ImageFile):
            pixels, aspect = self._file.pixels(number)
            return SourcePage(number, ImageCanvas(pixels), "px", aspect)
        if not self._are_tags_checked:
            tags.ignore_looping_tags(self._file)
            self._are_tags_checked = True
        canvas = pdf.PdfCanvas.of(self._file, number)
        warnings = self._remains.check(canvas.page) if self._file.is_repaired else []
        if (largest := max((pixels for _, pixels in canvas.images), default=0)) > self._limits.pixels:
            raise LimitError(
                f"an image of {largest:,} pixels is more than the limit of {self._limits.pixels:,}; "
                "raise it with --set limits.pixels="
            )
        return SourcePage(number, canvas, "pt", bookmarks=self._bookmarks.get(number, ()), warnings=warnings)
