"""Gather the requests of all workers into batches."""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from pagelift.config.stages import StageName
from pagelift.config.values import Shape
from pagelift.inference.shared.messages import Request, RunPictures
from pagelift.records.errors import PageliftError

# Full batches go first, since a partial one may still fill up. But nothing waits for more batches than this.
_LONGEST_WAIT = 24


class Call:
    """One request, from its arrival until every part of it is answered."""

    def __init__(self, request: Request, stream: BinaryIO) -> None:
        self.request, self.stream = request, stream
        self._missing = len(request.pictures) if isinstance(request, RunPictures) else 1
        self._parts: list[object] = [None] * self._missing
        self._error: PageliftError | None = None
        self._done = threading.Event()

    def answer(self, index: int, value: object) -> None:
        self._parts[index] = value
        self._missing -= 1
        if not self._missing:
            self._done.set()

    def refuse(self, error: PageliftError) -> None:
        self._error = error
        self._done.set()

    def wait(self) -> object:
        self._done.wait()
        return self._error or (self._parts if isinstance(self.request, RunPictures) else self._parts[0])


class RequestPart(NamedTuple):
    """One picture of a call, or the whole of a call that has no pictures."""

    call: Call
    position: int
    arrival: int  # how many batches had been taken by then


@dataclass(frozen=True)
class Batch:
    stage: StageName
    shape: Shape | None  # None for a call that runs alone
    parts: list[RequestPart]


_Key = tuple[StageName, Shape | None]


class Batcher:
    """Queues requests by stage and shape, and hands them out in batches.

    Any thread may add calls, and one takes batches. It never waits for a batch to fill.
    """

    def __init__(self) -> None:
        self._queues: dict[_Key, deque[RequestPart]] = defaultdict(deque)
        self._changed = threading.Condition()
        self._taken = 0

    def add(self, call: Call) -> None:
        request = call.request
        shapes = [shape for shape, _ in request.pictures] if isinstance(request, RunPictures) else [None]
        with self._changed:
            for position, shape in enumerate(shapes):
                self._queues[request.stage, shape].append(RequestPart(call, position, self._taken))
            self._changed.notify()

    def take(self, timeout: float) -> Batch | None:
        with self._changed:
            if not self._changed.wait_for(lambda: any(self._queues.values()), timeout):
                return None
            key = min((key for key, queue in self._queues.items() if queue), key=self._rank)
            queue = self._queues[key]
            self._taken += 1
            return Batch(*key, [queue.popleft() for _ in range(min(len(queue), _capacity(key)))])

    def _rank(self, key: _Key) -> tuple[bool, int]:
        queue = self._queues[key]
        due = len(queue) >= _capacity(key) or self._taken - queue[0].arrival >= _LONGEST_WAIT
        return not due, queue[0].arrival


def _capacity(key: _Key) -> int:
    return key[1][0] if key[1] else 1
