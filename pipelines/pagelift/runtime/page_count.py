"""Count a run's pages ahead of parsing them, so that the progress display has a stable total."""

from __future__ import annotations

from concurrent.futures import Future
from typing import Any

from pagelift.inputs.find import Input
from pagelift.runtime.pool import Pool
from pagelift.runtime.schedule import RunOptions, Step
from pagelift.runtime.tasks import Count, Open

_FILES_IN_A_TASK = 100
_MOST_FILES = 50_000  # counting more would hold up the pages for minutes


class PageCount:
    def __init__(self, inputs: list[Input], pool: Pool, options: RunOptions) -> None:
        """`pool` is on this machine."""
        self._inputs, self._pool, self._options = inputs, pool, options
        self._pages: dict[Input, int] = {}
        self._total = 0
        self._counting: dict[Future[Any], list[Input]] | None = None

    @property
    def total(self) -> int | None:
        """The run's number of pages, or None until every input has been opened or counted."""
        for future in [future for future in self._counting or () if future.done()]:
            self._take_counts(future)
        return self._total if len(self._pages) == len(self._inputs) else None

    def add(self, step: Step) -> None:
        """Record a step. Counting starts at the first parsed page, so a run with nothing to do skips it."""
        self._record(step.job.input, step.job.selected)
        if step.number and self._counting is None and len(self._inputs) <= _MOST_FILES:
            unknown = [item for item in self._inputs if item not in self._pages]
            groups = (unknown[at : at + _FILES_IN_A_TASK] for at in range(0, len(unknown), _FILES_IN_A_TASK))
            self._counting = {self._pool.submit(self._task_for(group)): group for group in groups}

    def _task_for(self, group: list[Input]) -> Count:
        return Count([None if item.problem else Open.of(item, self._options.password) for item in group])

    def _take_counts(self, future: Future[Any]) -> None:
        assert self._counting
        group, selection = self._counting.pop(future), self._options.pages
        # If a file crashed the worker, each file in the group counts as one page until it is opened.
        counts = [1] * len(group) if future.exception() else future.result()
        for item, count in zip(group, counts, strict=True):
            if item not in self._pages:
                self._record(item, len(selection.among(count)) if selection else count)

    def _record(self, item: Input, pages: int) -> None:
        self._total += pages - self._pages.get(item, 0)
        self._pages[item] = pages
