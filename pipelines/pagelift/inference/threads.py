"""Read a page's lines on extra threads when cores are idle, as they increasingly are at the end of a run."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_T = TypeVar("_T")

_MOST_THREADS = 16  # more would only wait for each other in Python
_SECONDS_BETWEEN_QUESTIONS = 0.2


class Cores:
    """How many cores this process may keep busy. A worker sets `ask` to a question to its pool."""

    def __init__(self) -> None:
        self.ask: Callable[[], int] = lambda: 1
        self._answer, self._asked = 1, float("-inf")

    def now(self) -> int:
        if time.monotonic() - self._asked > _SECONDS_BETWEEN_QUESTIONS:
            self._answer, self._asked = self.ask(), time.monotonic()
        return self._answer


CORES = Cores()


def run_on_threads(run: Callable[[_T], None], jobs: Sequence[_T], least_threads: int) -> None:
    """Run the jobs on this thread and on helper threads, whose number is adjusted before each of its own jobs."""
    waiting, threads = deque(jobs), least_threads
    helpers: dict[int, Future[None]] = {}

    def run_next() -> bool:
        try:
            job = waiting.popleft()
        except IndexError:
            return False
        run(job)
        return True

    def help_out(number: int) -> None:
        while number < threads and run_next():
            pass

    with ThreadPoolExecutor(_MOST_THREADS) as executor:
        try:
            while waiting:
                threads = min(_MOST_THREADS, max(least_threads, CORES.now()))
                for number in range(1, min(threads, len(waiting))):
                    if number not in helpers or (helpers[number].done() and not helpers[number].exception()):
                        helpers[number] = executor.submit(help_out, number)
                run_next()
        finally:
            waiting.clear()
    for helper in helpers.values():
        helper.result()
