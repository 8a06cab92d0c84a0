"""With this folder on PYTHONPATH, a worker misbehaves on page 2 of a file whose name says how."""

import ctypes
import os
import signal
import sys
import time

if "pagelift.batch.worker" in sys.orig_argv:
    from pagelift.batch import handler

    _parse_page, _ballast = handler.parse_page, []

    def _faulty(document, number, name, models):
        if "slow" in name:
            time.sleep(0.3)
        if number == 2 and "crash" in name:
            ctypes.string_at(0)
        if number == 2 and "kill" in name:
            os.kill(os.getpid(), signal.SIGKILL)
        if number == 2 and "hang" in name:
            ctypes.PyDLL(None).sleep(600)  # holding the interpreter's lock, as native code can
        if "print" in name:
            os.write(1, b"noise from a library\n")
            os.write(2, b"noise from a library\n")
        if number == 2 and "grow" in name:
            _ballast.append(b"x" * (600 << 20))
        return _parse_page(document, number, name, models)

    handler.parse_page = _faulty
