"""An opened input, of either kind."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from pagelift.config.settings import Limits
from pagelift.core.canvas import ImageCanvas
from pagelift.core.errors import LimitError
from pagelift.core.state import SourcePage
from pagelift.sources import pdf
from pagelift.sources.images import ImageFile
from pagelift.sources.sniff import sniff
from pagelift.sources.survey import survey
from pagelift.structure.outline import Outline


class Document:
    def __init__(self, path: Path, limits: Limits, password: str | None = None) -> None:
        self._limits = limits
        self._file = pdf.open_pdf(path, password) if sniff(path) == "pdf" else ImageFile(path, limits.pixels)
        self.page_count: int = self._file.page_count
        if self.page_count > limits.pages:
            raise LimitError(
                f"{self.page_count} pages are more than the limit of {limits.pages}; raise it with --set limits.pages="
            )

    def close(self) -> None:
        self._file.close()

    @cached_property
    def outline(self) -> Outline:
        return Outline() if isinstance(self._file, ImageFile) else survey(self._file)

    def page(self, number: int) -> SourcePage:
        if isinstance(self._file, ImageFile):
            pixels, aspect = self._file.pixels(number)
            return SourcePage(number, ImageCanvas(pixels), "px", aspect)
        canvas = pdf.PdfCanvas.of(self._file, number)
        if (largest := max((pixels for _, pixels in canvas.images), default=0)) > self._limits.pixels:
            raise LimitError(
                f"an image of {largest:,} pixels is more than the limit of {self._limits.pixels:,}; "
                "raise it with --set limits.pixels="
            )
        return SourcePage(number, canvas, "pt")
