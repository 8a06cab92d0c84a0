"""A worker process: tasks come on standard input, and answers leave on a private copy of standard output."""

from __future__ import annotations

import ctypes
import gc
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from pagelift.inference.backends.installed import OPENCV_FIX
from pagelift.inference.threads import CORES
from pagelift.records.errors import InputError, PageliftError, UnavailableError, brief
from pagelift.system.forking import fork_on_request
from pagelift.system.launch import resume_collecting
from pagelift.system.processes import Parent
from pagelift.system.scratch import share_scratch

_USUAL_MEMORY = 400 << 20  # of a worker that has read an ordinary scan
log = logging.getLogger("pagelift")


def main() -> None:
    parent = Parent()
    gc.disable()  # while the libraries load
    # Import now, while the parent is still busy. A failure is reported with the first task.
    with suppress(Exception):
        import_module("pagelift.runtime.handler")
    from pagelift.runtime.tasks import Prepare, Setup, Task

    if sys.argv[1:] and (pipes := fork_on_request(int(sys.argv[1]))):
        parent.reconnect(*pipes)
    setup = parent.receive()
    assert isinstance(setup, Setup)
    parent.forward_log(setup.verbose)
    share_scratch(setup.scratch)
    CORES.ask = parent.ask_for_cores
    if setup.share.engine_address:  # so that no library here can create a CUDA context
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    handler = None
    while True:
        task = parent.receive()
        assert isinstance(task, Task)
        try:
            if handler is None:
                with parent.clock_paused():
                    from pagelift.runtime.handler import Handler

                    handler = Handler(setup, parent.clock_paused)
                    resume_collecting()
            answer: object = handler(task)
        except Exception as error:
            log.debug("%s failed", type(task).__name__.lower(), exc_info=True)
            answer = _for_the_user(error, loading=isinstance(task, Prepare))
        parent.send(answer)
        _tidy_memory()


def _tidy_memory() -> None:
    """Collect garbage, and return freed memory to the system after an unusually large page.

    Otherwise it is kept for the next page.
    """
    gc.collect(0)  # a cycle may hold a page's pixels
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # only glibc has malloc_trim, and /proc may be hidden
            # Importing psutil for this one number would delay the first page.
            resident_pages = int(Path("/proc/self/statm").read_bytes().split()[1])
            if resident_pages * os.sysconf("SC_PAGE_SIZE") > _USUAL_MEMORY:
                ctypes.CDLL(None).malloc_trim(0)


def _is_opencv(error: Exception) -> bool:
    return isinstance(error, ImportError) and "cv2" in f"{error.name} {error.path}"


def _for_the_user(error: Exception, loading: bool) -> PageliftError:
    if isinstance(error, PageliftError):
        return error
    if isinstance(error, ImportError) or loading:
        fix = f"run: {OPENCV_FIX}" if _is_opencv(error) else "run `pagelift doctor`"
        return UnavailableError(f"a library or model does not load ({brief(error)}); {fix}")
    if isinstance(error, MemoryError):
        return InputError("out of memory")
    return InputError(f"{type(error).__name__}: {brief(error)}")


if __name__ == "__main__":
    main()
