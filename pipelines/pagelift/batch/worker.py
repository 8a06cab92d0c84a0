"""A worker process: tasks come on standard input, and answers leave on a private copy of standard output."""

from __future__ import annotations

import ctypes
import gc
import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import psutil

from pagelift.core.errors import InputError, PageliftError, UnavailableError, brief
from pagelift.inference.backends.runtimes import OPENCV_MEND

_PR_SET_PDEATHSIG = 1
_USUAL_MEMORY = 400 << 20  # of a worker that has read an ordinary scan
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # imports and pages make many that live on, and few cycles
log = logging.getLogger("pagelift")


def main() -> None:
    # Before any native library loads: whatever one prints must not reach the pipe.
    tasks, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C does
    if sys.platform == "linux":  # die with the parent, even while stuck in native code
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    lock = threading.Lock()

    def send(message: object) -> None:
        with lock:
            answers.write(pickle.dumps(message))
            answers.flush()

    try:
        _serve(lambda: pickle.load(tasks), send)
    except (EOFError, BrokenPipeError):
        os._exit(0)


def _serve(receive: Callable[[], object], send: Callable[[object], None]) -> None:
    from pagelift.batch.tasks import Clock, Notice, Open, Parse, Prepare, Setup

    @contextmanager
    def patient() -> Iterator[None]:
        send(Clock(running=False))
        try:
            yield
        finally:
            send(Clock(running=True))

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send(Notice(record.levelno, self.format(record), getattr(record, "progress", None)))

    with suppress(
        Exception
    ):  # no time is lost waiting for the parent; a failure is reported with the first task
        import_module("pagelift.batch.handler")
    setup = receive()
    assert isinstance(setup, Setup)
    log.addHandler(Forward())
    log.setLevel(logging.DEBUG if setup.verbose else logging.INFO)
    log.propagate = False
    if not setup.verbose:
        warnings.simplefilter("ignore")
    handler = None
    while True:
        task = receive()
        assert isinstance(task, Open | Parse | Prepare)
        try:
            if handler is None:
                with patient():
                    from pagelift.batch.handler import Handler

                    handler = Handler(setup, patient)
                    gc.freeze()
            answer: object = handler(task)
        except Exception as error:
            log.debug("%s failed", type(task).__name__.lower(), exc_info=True)
            answer = _for_the_user(error, loading=isinstance(task, Prepare))
        send(answer)
        _tidy_memory()


def _tidy_memory() -> None:
    """Freed memory is kept for the next page, but what an unusually large one took goes back."""
    gc.collect(0)  # a cycle may hold a page's pixels
    if sys.platform == "linux" and psutil.Process().memory_info().rss > _USUAL_MEMORY:
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)


def _for_the_user(error: Exception, loading: bool) -> PageliftError:
    if isinstance(error, PageliftError):
        return error
    if isinstance(error, ImportError) or loading:
        mend = f"run: {OPENCV_MEND}" if "libgl" in str(error).lower() else "run `pagelift doctor`"
        return UnavailableError(f"a library or model does not load ({brief(error)}); {mend}")
    if isinstance(error, MemoryError):
        return InputError("out of memory")
    return InputError(f"{type(error).__name__}: {brief(error)}")


if __name__ == "__main__":
    main()
