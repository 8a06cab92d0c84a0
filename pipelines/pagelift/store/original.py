"""Access a parsed document's input, for the formats that need it again. Only workers open it."""

from __future__ import annotations

import io
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pagelift.config.load import default_settings
from pagelift.config.settings import Limits
from pagelift.config.values import show_pages
from pagelift.records.errors import InputError, PageliftError
from pagelift.records.extracted import ExtractedPage, PageText
from pagelift.records.page import Page
from pagelift.runtime.pool import Pool, local_pool
from pagelift.runtime.tasks import Draw, ExtendSearchable, Open, Opened
from pagelift.store import migrations

log = logging.getLogger(__name__)

_PAGES_IN_A_STEP = 20  # of a searchable PDF; each step must end within a page's time limit
_BLANK_LENGTH = 1400  # pixels


def file_pool(limits: Limits, verbose: bool = False) -> Pool:
    """Return a pool of one local worker, for tasks that run no model. It starts with the first task."""
    return local_pool(
        default_settings().model_copy(update={"device": "cpu", "limits": limits}), 1, verbose=verbose
    )


@dataclass
class Original:
    name: str
    path: str | None  # None if it came through a pipe, or is not known
    password: str | None
    pool: Pool  # on this machine
    has_page: Callable[[int, str], bool]  # whether a page was parsed from the file with this hash
    attachment: tuple[int, ...] = ()  # see `Input`
    lacks_pictures: bool = False

    @cached_property
    def _opened(self) -> tuple[Open, Opened]:
        if not self.path or not Path(self.path).is_file():
            raise InputError(
                "the input is no longer where it was; if it has moved, parse it from there again"
            )
        task = Open(self.path, self.password, self.name, self.attachment)
        opened: Opened = self.pool.submit(task).result()
        if opened.error:
            raise opened.error
        return task, opened

    def _holding(self, number: int) -> tuple[Open, Opened]:
        file, opened = self._opened
        if not self.has_page(number, opened.digest):
            raise InputError(f"{self.path} has changed since it was parsed")
        return file, opened

    def picture(self, page: Page) -> bytes | None:
        """Render a page as a JPEG. If that fails, return None, and warn once for the document."""
        if page.origin == "file":  # it never had one
            return None
        try:
            if page.frame != "page":
                raise InputError("its flattened picture was not stored")
            file, opened = self._holding(page.page)
            return bytes(self.pool.submit(Draw(file, opened.stamp, page.page)).result())
        except PageliftError as error:
            if not self.lacks_pictures:
                log.warning(
                    "%s: page %d can't be drawn, so it is shown blank: %s", self.name, page.page, error
                )
            self.lacks_pictures = True
            return None

    def make_searchable(self, pages: Iterable[ExtractedPage], target: Path) -> None:
        """Write the whole input to `target`, with a text layer on those of these pages where OCR ran."""
        with_unseen_text: list[int] = []
        (file, opened), texts = self._opened, self._texts(pages, with_unseen_text)
        waiting = next(texts, None)
        if opened.is_structured:  # it is printed, and has its own text
            self.pool.submit(ExtendSearchable(file, opened.stamp, str(target), range(0), [])).result()
            return
        for first in range(1, opened.page_count + 1, _PAGES_IN_A_STEP):
            numbers, batch = range(first, min(first + _PAGES_IN_A_STEP, opened.page_count + 1)), []
            while waiting and waiting.number in numbers:
                batch.append(waiting)
                waiting = next(texts, None)
            step = ExtendSearchable(file, opened.stamp, str(target), numbers, batch)
            for caution in self.pool.submit(step).result():
                log.warning("%s: %s", self.name, caution)
        if with_unseen_text:
            log.warning(
                "%s: the searchable PDF still holds hidden or redacted text that the other formats leave out (%s %s)",
                self.name,
                "pages" if with_unseen_text[1:] else "page",
                show_pages(with_unseen_text),
            )

    def _texts(self, pages: Iterable[ExtractedPage], with_unseen_text: list[int]) -> Iterator[PageText]:
        for extracted in pages:
            page = extracted.page
            self._holding(page.page)
            if extracted.has_unseen_text:
                with_unseen_text.append(page.page)
            lines = [line for block in page.blocks for line in block.lines]
            by_ocr = [line for line in lines if line.origin != "pdf"]
            if not by_ocr:
                continue
            if page.frame != "page":
                log.warning(
                    "%s, page %d: it was flattened, so its text layer may be out of place",
                    self.name,
                    page.page,
                )
            words = extracted.ocr_words or migrations.words_of_lines(by_ocr, page.rotation)
            yield PageText(
                page.page, page.width, page.height, words, len(by_ocr) == len(lines), page.rotation
            )


def blank_picture(page: Page) -> bytes:
    from PIL import Image  # most runs draw no page

    scale, out = _BLANK_LENGTH / max(page.width, page.height), io.BytesIO()
    size = max(1, round(page.width * scale)), max(1, round(page.height * scale))
    Image.new("RGB", size, "white").save(out, "JPEG")
    return out.getvalue()
