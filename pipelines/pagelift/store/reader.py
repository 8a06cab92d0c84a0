"""Read a stored document's pages, finished and with the user's corrections. Every format and command uses this."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from pagelift.document.finish import Finisher, with_finished
from pagelift.document.metadata import corrected_title, is_junk
from pagelift.records.errors import InputError, InvalidEditError
from pagelift.records.extracted import ExtractedPage
from pagelift.records.page import Metadata, Page
from pagelift.store.corrections import Corrections
from pagelift.store.stored import StoredDocument


class StoredPages:
    """Iterates over a stored document's finished pages in order, without writing anything.

    An invalid edit raises InvalidEditError.
    """

    def __init__(self, document: StoredDocument) -> None:
        self._document = document
        self.errors = document.gaps()  # why some pages are missing; iterating adds those that are damaged
        self.invalid: dict[int, str] = {}  # the invalid edits that iterating has come to

    def __iter__(self) -> Iterator[ExtractedPage]:
        reader = PageReader(self._document)
        reader.damaged, reader.invalid = self.errors, self.invalid
        for number in self._document.current():
            if number not in self.errors:
                yield from reader.add(number)
        yield from reader.close()
        if reader.invalid:
            raise InvalidEditError("\n".join(reader.invalid.values()))


class PageReader:
    """Takes pages in order, and gives each back once it is finished, unless it is damaged or its edit is invalid.

    Corrections are applied after finishing, so that it can't undo them, and they change no other page.
    """

    def __init__(self, document: StoredDocument, stores_corrections: bool = False) -> None:
        self._document, self._stores_corrections = document, stores_corrections
        self._finisher, self._corrections = Finisher(), Corrections(document)
        self._waiting: deque[ExtractedPage] = deque()
        self._metadata: Metadata | None = None
        self.damaged: dict[int, str] = {}  # this and `invalid` have a message for each such page
        self.invalid: dict[int, str] = {}

    def add(self, number: int, extracted: ExtractedPage | None = None) -> list[ExtractedPage]:
        """Add the next page, and return those now finished.

        It is read from disk unless `extracted` is given.
        """
        try:
            extracted = extracted or self._document.read(number)
        except InvalidEditError as error:
            self.invalid[number] = str(error)
        except InputError as error:
            self.damaged[number] = str(error)
        else:
            self._waiting.append(extracted)
            return list(self._corrected(self._finisher.add(extracted)))
        return []

    def close(self) -> list[ExtractedPage]:
        return list(self._corrected(self._finisher.close()))

    def _corrected(self, finished: list[Page]) -> Iterator[ExtractedPage]:
        for original in finished:
            extracted = self._waiting.popleft()
            try:
                page = self._corrections.applied_to(original, self._stores_corrections)
            except InvalidEditError as error:
                self.invalid[original.page] = str(error)
                continue
            if not self._metadata:
                self._metadata = page.metadata
                if page is not original and is_junk(extracted.metadata.title):
                    self._metadata = page.metadata.model_copy(
                        update={"title": corrected_title(original, page)}
                    )
            page.metadata, result = self._metadata, with_finished(extracted, page)
            if page is not original and _lines_of(page) != _lines_of(original):
                result.ocr_words = []  # a searchable PDF then takes its words from the lines
            yield result


def _lines_of(page: Page) -> list[str]:
    return [line.text for block in page.blocks for line in block.lines]
