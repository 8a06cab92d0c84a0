"""A PDF as an input."""

from __future__ import annotations

import contextlib
from functools import cached_property
from pathlib import Path

from pagelift.config.settings import Limits
from pagelift.inputs.base import InputFile
from pagelift.inputs.pdf import survey
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.metadata import page_label, read_metadata
from pagelift.inputs.pdf.opening import needs_password, open_pdf
from pagelift.inputs.pdf.tagged import tags
from pagelift.inputs.pdf.truncation import Remains
from pagelift.records.errors import LimitError
from pagelift.records.extracted import MarginLine, Survey
from pagelift.records.page import Metadata
from pagelift.records.state import SourcePage
from pagelift.records.text.joining import counted


class PdfFile(InputFile):
    def __init__(self, path: Path, limits: Limits, password: str | None) -> None:
        super().__init__(path, limits, password)
        self._file, self.pdf_path = open_pdf(path, password), path
        self.page_count = self._file.page_count
        self.needs_password = bool(password) and needs_password(path)
        self._margins: dict[int, list[MarginLine] | None] = {}
        self._are_tags_checked = False  # for every page

    def close(self) -> None:
        self._file.close()

    @cached_property
    def _bookmarks(self) -> dict[int, list[tuple[int, str]]]:
        by_page: dict[int, list[tuple[int, str]]] = {}
        with contextlib.suppress(Exception):  # a broken outline is no reason to refuse the pages
            for level, title, number in self._file.get_toc():
                by_page.setdefault(number, []).append((level, title.strip()))
        return by_page

    @cached_property
    def metadata(self) -> Metadata:
        return read_metadata(self._file)

    @cached_property
    def _remains(self) -> Remains:
        return Remains(self._file, self.path)

    @cached_property
    def _heading_sizes(self) -> list[float]:
        return survey.heading_sizes(self._file)

    def survey_around(self, number: int, reach: int) -> Survey | None:
        nearby = [
            n for n in range(max(1, number - reach), min(self.page_count, number + reach) + 1) if n != number
        ]
        self._margins = {
            n: self._margins[n] if n in self._margins else survey.margin_lines(self._file, n) for n in nearby
        }
        margins = {n: lines for n, lines in self._margins.items() if lines}
        return Survey(heading_sizes=self._heading_sizes, margins=margins)

    def page(self, number: int) -> SourcePage:
        if not self._are_tags_checked:
            self._are_tags_checked = tags.check_tags(self._file, number)
        canvas = PdfCanvas.of(self._file, number)
        warnings = self._remains.check(canvas.page) if self._file.is_repaired else []
        if (largest := max((pixels for _, pixels in canvas.images), default=0)) > self.limits.pixels:
            raise LimitError(
                f"an image of {largest:,} pixels is more than the limit of {self.limits.pixels:,}; "
                "raise it with --set limits.pixels="
            )
        if marked := len(canvas.redactions):
            warnings.append(
                f"the content of {counted(marked, 'area')} marked for redaction is left out; the input still holds it"
            )
        bookmarks = self._bookmarks.get(number, ())
        return SourcePage(
            number,
            canvas,
            "pt",
            label=page_label(canvas.page),
            bookmarks=bookmarks,
            warnings=warnings,
            has_unseen_text=bool(marked),
        )
