"""The interface that every kind of input implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pagelift.config.settings import Limits
from pagelift.records.extracted import Survey
from pagelift.records.page import Metadata
from pagelift.records.state import SourcePage

if TYPE_CHECKING:
    from PIL.Image import Image


class InputFile(ABC):
    """An opened input. Opening it, or getting a page, raises InputError with the cause."""

    page_count: int
    needs_password = False
    pdf_path: Path | None = None  # a PDF with the same pages; without one, they are pictures

    def __init__(self, path: Path, limits: Limits, password: str | None) -> None:
        self.path, self.limits, self.password = path, limits, password

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def page(self, number: int) -> SourcePage:
        """Return a page. Numbers start at 1."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def metadata(self) -> Metadata:
        return Metadata()

    def stored_picture(self) -> Image | None:
        """Return the last page that was read as the file stores it, or None if it is not an image."""
        return None

    def survey_around(self, number: int, reach: int) -> Survey | None:
        """Return what is known without OCR about the document, and the `reach` pages on either side."""
        return None
