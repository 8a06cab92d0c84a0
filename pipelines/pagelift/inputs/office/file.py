"""An input that is first set as a PDF. The workers of a run share that PDF, so that it is made once."""

from __future__ import annotations

import tempfile
from abc import abstractmethod
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import pymupdf
from filelock import FileLock

from pagelift.config.settings import Limits
from pagelift.inputs.office import libreoffice
from pagelift.inputs.office.content import creation_date, filter_for
from pagelift.inputs.pdf.file import PdfFile
from pagelift.inputs.pdf.metadata import read_metadata
from pagelift.records.errors import InputError, brief
from pagelift.records.page import Metadata
from pagelift.system.files import sha256_of
from pagelift.system.scratch import shared_scratch

_MOST_KEPT = 200  # PDFs; one that is needed after more than these is made again
_BOOK_PAGE = (420, 595)  # points
_BOOK_TYPE = 11  # points


class _ConvertedFile(PdfFile):
    def __init__(self, path: Path, limits: Limits, password: str | None) -> None:
        self._source = path
        with ExitStack() as stack:
            folder = shared_scratch() or Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="pagelift-"))
            )
            pdf = folder / f"{sha256_of(path)}.pdf"
            with FileLock(pdf.with_suffix(".lock")):
                if not pdf.exists():
                    _remove_oldest(folder)
                    self._convert(pdf, limits)
                pdf.touch()
                super().__init__(pdf, limits, None)
            self._cleanup = stack.pop_all()

    @abstractmethod
    def _convert(self, target: Path, limits: Limits) -> None:
        """Whole or not at all."""

    def close(self) -> None:
        super().close()
        self._cleanup.close()


def _remove_oldest(folder: Path) -> None:
    with suppress(OSError):  # another worker has removed it, or has it open on Windows
        for old in sorted(folder.glob("*.pdf"), key=lambda file: file.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
            old.with_suffix(".lock").unlink(missing_ok=True)


class OfficeFile(_ConvertedFile):
    def _convert(self, target: Path, limits: Limits) -> None:
        kind = filter_for(self._source)
        assert kind
        libreoffice.convert(self._source, kind, target, limits.conversion_time)

    @cached_property
    def metadata(self) -> Metadata:
        return read_metadata(self._file).model_copy(update={"created": creation_date(self._source)})


class EpubFile(_ConvertedFile):
    def _convert(self, target: Path, limits: Limits) -> None:
        try:
            with pymupdf.open(stream=self._source.read_bytes(), filetype="epub") as book:
                book.layout(width=_BOOK_PAGE[0], height=_BOOK_PAGE[1], fontsize=_BOOK_TYPE)
                with pymupdf.open(stream=book.convert_to_pdf()) as pdf:
                    pdf.set_toc(book.get_toc())
                    pdf.set_metadata({key: (book.metadata or {}).get(key) for key in ("title", "author")})
                    pdf.save(target.with_suffix(".draft"))
        except Exception as error:
            raise InputError(f"the EPUB is damaged or encrypted ({brief(error, 80)})") from error
        target.with_suffix(".draft").replace(target)
