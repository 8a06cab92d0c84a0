"""With this folder on PYTHONPATH, a worker misbehaves on page 2 of a file whose name says how.

The engine process does as ENGINE_FAULT says.
"""

import ctypes
import faulthandler
import os
import signal
import sys
import threading
import time
from pathlib import Path

import psutil


def _hang():
    """While holding the interpreter's lock, as native code can."""
    if os.name == "nt":
        ctypes.PyDLL("kernel32").Sleep(600_000)
    else:
        ctypes.PyDLL(None).sleep(600)


if "pagelift.runtime.worker" in sys.orig_argv:
    from pagelift.runtime import handler

    _extract_page, _ballast = handler.extract_page, []

    def _faulty(document, number, name, models):
        if os.getenv("HOLD_PAGES"):  # each page is listed, and then waits for as long as this file exists
            hold = Path(os.environ["HOLD_PAGES"])
            with hold.with_suffix(".pages").open("a") as file:
                print(number, file=file)
            while hold.exists():
                time.sleep(0.02)
        if "slow" in name:
            time.sleep(0.3)
        if number == 2 and "crash" in name:
            faulthandler._sigsegv()
        if number == 2 and "kill" in name:
            psutil.Process().kill()
        if number == 2 and "hang" in name:
            _hang()
        if "print" in name:
            os.write(1, b"noise from a library\n")
            os.write(2, b"noise from a library\n")
        if number == 2 and "grow" in name:
            _ballast.append(b"x" * (600 << 20))
        return _extract_page(document, number, name, models)

    handler.extract_page = _faulty

if "pagelift.runtime.worker" in sys.orig_argv and os.getenv("WORKER_STARTS"):
    # Each interpreter that starts is listed. A forked worker is not.
    with Path(os.environ["WORKER_STARTS"]).open("a") as _file:
        print(os.getpid(), file=_file)
    if os.getenv("IMPORT_STARTS_A_THREAD"):
        threading.Thread(target=time.sleep, args=[600], daemon=True).start()
    if os.getenv("IMPORT_HANGS"):
        _hang()

if "pagelift.runtime.worker" in sys.orig_argv and os.getenv("WORKER_GRAPHS"):
    from pagelift.inference.local import LocalEngine

    _init = LocalEngine.__init__

    def _noted(self, session, spec):
        """List the models that workers load themselves, and the GPUs that they can see."""
        with Path(os.environ["WORKER_GRAPHS"]).open("a") as file:
            print(spec.shape.stage, repr(os.getenv("CUDA_VISIBLE_DEVICES")), file=file)
        _init(self, session, spec)

    LocalEngine.__init__ = _noted

if "pagelift.inference.shared" in sys.orig_argv and os.getenv("ENGINE_FAULT"):
    # ENGINE_FAULT is a file that holds one word a line. Each batch of lines uses up the first.
    from pagelift.inference.local import LocalEngine

    _run_batch, _script = LocalEngine.run_batch, Path(os.environ["ENGINE_FAULT"])
    if _script.read_text() == "stillborn":
        os._exit(7)

    def _faulty_batch(self, shape, pictures):
        fault = ""
        if self._spec.shape.stage == "rec":
            fault, _, rest = _script.read_text().partition("\n")
            _script.write_text(rest)
        # A page is poisonous if it is black.
        if fault == "crash" or (self._spec.shape.stage == "det" and pictures[0].mean() < 100):
            ctypes.string_at(0)
        if fault == "hang":
            _hang()
        if fault == "memory":
            raise RuntimeError("CUDA failure 2: out of memory")
        if fault == "slow":
            time.sleep(2)
        return _run_batch(self, shape, pictures)

    LocalEngine.run_batch = _faulty_batch

if os.getenv("CORES_TOLD"):
    # The machine has two cores, and scan.jpg's page waits until the pool says that it may have both.
    from pagelift.inference.threads import CORES
    from pagelift.runtime import pool

    pool.usable_cores = lambda: 2

if "pagelift.runtime.worker" in sys.orig_argv and os.getenv("CORES_TOLD"):
    _extract_in_time = handler.extract_page

    def _last_of_all(document, number, name, models):
        deadline = time.monotonic() + 60
        while name == "scan.jpg" and CORES.now() < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        extracted = _extract_in_time(document, number, name, models)
        if name == "scan.jpg":
            Path(os.environ["CORES_TOLD"]).write_text(str(CORES.now()))
        return extracted

    handler.extract_page = _last_of_all

if "pagelift.runtime.worker" in sys.orig_argv and os.getenv("NO_OPENING"):
    handler.Handler._open = None

if os.getenv("BROKEN_WORKBOOK"):
    from pagelift.writers import xlsx

    xlsx.number_format = None

if os.getenv("SIGNAL_MISHAP") and "parse" in sys.orig_argv:
    # Once the run is stuck on its second page, SIGTERM arrives at a moment when Python can't act on it well.
    from pagelift.runtime import schedule

    _wait, _output = schedule.wait, Path(sys.orig_argv[sys.orig_argv.index("-o") + 1])

    class _Finalized:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def _wait_for_mishap(futures, timeout, **options):
        if _wait(futures, timeout=1, **options).done or not list(_output.glob("*/page-0001.json")):
            return
        mishap = os.environ.pop("SIGNAL_MISHAP", None)
        if mishap == "in a finalizer":
            _Finalized()
        if mishap == "on another thread":
            threading.Timer(1, signal.raise_signal, [signal.SIGTERM]).start()
        if mishap == "with a lock held":
            for future in futures:
                future._condition.acquire()
            signal.raise_signal(signal.SIGTERM)
        _wait(futures, **options)

    schedule.wait = _wait_for_mishap
