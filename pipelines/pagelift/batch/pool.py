"""A fixed number of workers behind futures."""

from __future__ import annotations

import queue
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, Self

from pagelift.batch import DEFAULT_TIMEOUT
from pagelift.batch.process import ProcessWorker
from pagelift.batch.tasks import Setup, Task
from pagelift.config.settings import Settings
from pagelift.inference.devices import Gpu, usable_cores, usable_memory
from pagelift.inference.placement import Seat, choose_gpus

_MEMORY_PER_WORKER = 800 << 20
# While one worker has the GPU, the other renders and writes, so that the GPU stays fed.
_WORKERS_PER_GPU = 2
_MOST_THREADS = 8  # the models are too small to keep more busy


class Worker(Protocol):
    def call(self, task: Task, timeout: float | None) -> object: ...

    def close(self) -> None: ...


class Pool:
    def __init__(self, workers: Sequence[Worker], cores: int, timeout: float | None) -> None:
        self.size, self.workers = len(workers), workers
        self._cores, self._timeout = cores, timeout
        # Last in, first out: a worker starts only when all that have started are busy.
        self._idle = queue.LifoQueue[Worker]()
        for worker in reversed(workers):
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(self.size, thread_name_prefix="pagelift")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self.workers:
            worker.close()
        self._threads.shutdown()

    def threads_for(self, pages: int | None = None) -> int:
        """Inference threads for each worker: one, unless there are cores without a page."""
        return min(_MOST_THREADS, max(1, self._cores // min(self.size, pages or self.size)))

    def submit(self, task: Task) -> Future[Any]:
        return self._threads.submit(self._call, task)

    def on_every_worker(self, task: Task) -> list[Any]:
        """For a pool with nothing else to do."""
        futures = [self._threads.submit(worker.call, task, None) for worker in self.workers]
        errors = [future.exception() for future in futures]
        if error := next(filter(None, errors), None):
            raise error
        return [future.result() for future in futures]

    def _call(self, task: Task) -> object:
        worker = self._idle.get()
        try:
            return worker.call(task, self._timeout)
        finally:
            self._idle.put(worker)


def local_pool(
    settings: Settings,
    workers: int | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
    verbose: bool = False,
) -> Pool:
    """Raises UnavailableError if the settings ask for a backend or device that can't run here."""
    gpus, cores = choose_gpus(settings), usable_cores()
    fitting = max(1, min(cores, usable_memory() // _MEMORY_PER_WORKER))
    count = workers or (max(len(gpus), min(fitting, _WORKERS_PER_GPU * len(gpus))) if gpus else fitting)
    return Pool(
        [ProcessWorker(Setup(settings, seat, verbose)) for seat in seats(gpus, count)], cores, timeout
    )


def seats(gpus: Sequence[Gpu], count: int) -> list[Seat]:
    """Workers take the GPUs in turn."""
    taken = [gpus[index % len(gpus)] for index in range(count)] if gpus else []
    return [Seat(gpu, taken.count(gpu)) for gpu in taken] or [Seat()] * count
