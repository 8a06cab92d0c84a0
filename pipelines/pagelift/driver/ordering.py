"""Put a document's pages, which workers return in any order, into the order in which they are finished."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable

from pagelift.document.finish import finish
from pagelift.records.extracted import ExtractedPage
from pagelift.store.publish import Publisher

_MOST_HELD = 200  # pages in memory behind one that is slow; any more are read back from the folder


class PageOrder:
    """Passes pages to the publisher in order.

    Each page is finished and written once, when those before it and a few after it have arrived. One that
    waits long is first written as a preview, finished on its own.
    """

    def __init__(
        self,
        publisher: Publisher,
        stored: Iterable[int],
        awaited: Iterable[int],
        is_current: Callable[[int], bool],
    ) -> None:
        """`is_current` says whether a page that did not arrive in this run belongs in the document."""
        self._publisher, self._awaited, self._is_current = publisher, set(awaited), is_current
        self._order = deque(sorted(self._awaited.union(stored)))
        self._held: dict[int, ExtractedPage] = {}
        self._unwritten: dict[int, tuple[float, ExtractedPage]] = {}  # with their times, the oldest first

    def arrive(self, number: int, extracted: ExtractedPage | None) -> None:
        """Take a page that has been stored, or None for one that failed."""
        self._awaited.discard(number)
        if extracted and len(self._held) < _MOST_HELD:
            self._held[number], self._unwritten[number] = extracted, (time.monotonic(), extracted)
        elif extracted:
            self._write_alone(extracted)

    def advance(self) -> None:
        """Pass on the pages that no longer wait for an earlier one."""
        while self._order and self._order[0] not in self._awaited:
            number = self._order.popleft()
            if number in self._held or self._is_current(number):
                for written in self._publisher.add(number, self._held.pop(number, None)):
                    self._unwritten.pop(written, None)

    def show_waiting(self, seconds: float) -> None:
        """Write a preview of each page that has waited this long."""
        for number, (since, extracted) in list(self._unwritten.items()):
            if time.monotonic() - since < seconds:
                break
            del self._unwritten[number]
            self._write_alone(extracted)

    def _write_alone(self, extracted: ExtractedPage) -> None:
        self._publisher.write_preview(next(finish([extracted], explain=False)))
