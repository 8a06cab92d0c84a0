"""Feed documents and their pages to the pool, with a bounded amount in flight."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

from pagelift.config.settings import Settings
from pagelift.config.values import PageSelection
from pagelift.inputs.find import Input
from pagelift.records.errors import ConfigError, InputChangedError, InputError, PageliftError
from pagelift.records.text.joining import counted
from pagelift.runtime.pool import Pool
from pagelift.runtime.tasks import Done, Extract, Open, Opened

_AHEAD = 4  # pages in flight or waiting to be taken, for each worker
_LONGEST_SLEEP = 0.5  # seconds; on Windows, Ctrl-C does not wake a waiting thread


@dataclass(eq=False)
class Job:
    """One input and its progress in the run."""

    input: Input
    name: str
    figures: bool = False  # whether to save its pages' figures
    picture: bool = False  # and a picture of each page
    resumed: bool = False  # an earlier run may have finished it
    opened: Opened | None = None
    selected: int = 0
    kept: int = 0  # pages that an earlier run finished
    kept_warnings: dict[int, list[str]] = field(default_factory=dict)  # of those pages
    kept_notices: list[str] = field(default_factory=list)  # the same
    waiting: deque[int] = field(default_factory=deque)
    unfinished: int = 0


@dataclass(frozen=True)
class Step:
    """The outcome of a page or, if `number` is None, of a whole input."""

    job: Job
    number: int | None
    done: Done | None
    error: PageliftError | None
    last: bool  # of its job

    @property
    def place(self) -> str:
        return self.job.input.display_name + (f", page {self.number}" if self.number else "")


@dataclass(frozen=True)
class RunOptions:
    pages: PageSelection | None = None
    password: str | None = None
    ordered: bool = True
    single: bool = False  # there is one input, so spare cores can go to its pages
    settings: Settings | None = None
    stop: Future[None] | None = None  # once this is done, the run ends and its waiting pages are dropped
    tick: Callable[[], None] = lambda: (
        None
    )  # called whenever the run is about to wait, which is for half a second at most

    @property
    def is_stopped(self) -> bool:
        return self.stop is not None and self.stop.done()


Steps = Generator[Step, None, None]
Plan = Callable[[Job, Sequence[int]], Sequence[int]]


def run_jobs(
    jobs: Iterable[Job], pool: Pool, options: RunOptions, plan: Plan = lambda _, pages: pages
) -> Steps:
    """Run the jobs on the pool, and yield their steps.

    Once a job is open, `plan` is given its selected pages and returns those to parse.
    """
    schedule = _Schedule(iter(jobs), pool, options, plan)
    try:
        yield from schedule.steps()
    finally:
        schedule.cancel()


class _Schedule:
    def __init__(self, jobs: Iterator[Job], pool: Pool, options: RunOptions, plan: Plan) -> None:
        self._jobs, self._pool, self._options, self._plan = jobs, pool, options, plan
        self._opening: dict[Future[Any], Job] = {}
        self._running: dict[Future[Any], tuple[Job, int | None]] = {}
        self._current: Job | None = None
        self._began = time.time()

    def steps(self) -> Iterator[Step]:
        while not self._options.is_stopped:
            self._fill()
            watched = self._next_of(self._running)
            if not (finished := next((future for future in watched if future.done()), None)):
                watched += self._next_of(self._opening) if self._has_room() else []
                if not watched:
                    return
                if self._options.stop:
                    watched.append(self._options.stop)
                self._options.tick()
                wait(watched, timeout=_LONGEST_SLEEP, return_when=FIRST_COMPLETED)
                continue
            job, number = self._running.pop(finished)
            job.unfinished -= 1
            done, error = _outcome(finished)
            if isinstance(error, InputChangedError):  # one error for the file, not one for each page
                self._drop(job)
                number = None
            yield Step(job, number, done, error, last=not job.unfinished)

    def cancel(self) -> None:
        for future in (*self._opening, *self._running):
            future.cancel()

    def _drop(self, job: Job) -> None:
        for future in [future for future, (owner, _) in self._running.items() if owner is job]:
            future.cancel()
            del self._running[future]
        job.waiting.clear()
        job.unfinished = 0

    def _has_room(self) -> bool:
        return len(self._running) < _AHEAD * self._pool.size

    def _next_of(self, futures: Iterable[Future[Any]]) -> list[Future[Any]]:
        return list(futures)[: 1 if self._options.ordered else None]

    def _fill(self) -> None:
        options = self._options
        while self._has_room():
            while len(self._opening) < 2 * self._pool.size and (job := next(self._jobs, None)):
                if job.input.looks_like_image and not job.resumed:
                    self._pool.expect_scans()
                self._opening[self._open(job)] = job
            if (job := self._current) and job.opened and job.waiting:
                task_for_page = Extract(
                    Open.of(job.input, options.password),
                    job.opened.stamp,
                    job.waiting.popleft(),
                    name=job.name,
                    figures=job.figures,
                    picture=job.picture,
                    survey=job.selected < job.opened.page_count,
                    threads=self._pool.threads_for(job.selected if options.single else None),
                    settings=options.settings,
                    run_began=self._began,
                )
                self._running[self._pool.submit(task_for_page)] = job, task_for_page.number
            elif opened := next((future for future in self._next_of(self._opening) if future.done()), None):
                self._start(self._opening.pop(opened), opened)
            else:
                return

    def _open(self, job: Job) -> Future[Any]:
        if job.input.problem:
            return _settled(InputError(job.input.problem))
        if job.opened:  # it is as an earlier run left it
            return _settled(None, job.opened)
        return self._pool.submit(Open.of(job.input, self._options.password))

    def _start(self, job: Job, future: Future[Any]) -> None:
        job.opened, error = _outcome(future)
        if job.opened:
            count, selection = job.opened.page_count, self._options.pages
            selected = selection.among(count) if selection else range(1, count + 1)
            error = job.opened.error
            if selection and not selected and not error:
                error = InputError(
                    f"has {counted(count, 'page')}, and --pages {selection.text} names none of them"
                )
            job.waiting = deque(self._plan(job, selected))
            job.selected, job.kept = len(selected), len(selected) - len(job.waiting)
        job.unfinished, self._current = max(1, len(job.waiting)), job
        if not job.waiting:
            self._running[_settled(error)] = job, None


def _settled(error: PageliftError | None, result: object = None) -> Future[Any]:
    future: Future[Any] = Future()
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)
    return future


def _outcome(future: Future[Any]) -> tuple[Any, PageliftError | None]:
    error = future.exception()
    if error is None:
        return future.result(), None
    if isinstance(error, ConfigError) or not isinstance(error, PageliftError):
        raise error  # no other page would fare better
    return None, error.with_traceback(None)
