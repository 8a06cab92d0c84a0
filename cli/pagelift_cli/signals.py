"""Make Ctrl-C, SIGTERM and SIGHUP end a command: tidily if they can, but always."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
import time

_SECONDS_TO_TIDY_UP = 5
_SIGNAL_STATUS = 128  # by convention, the exit status is this plus the signal's number


def ending_signals() -> list[signal.Signals]:
    """Those besides Ctrl-C. Under nohup, a closed terminal is not one of them."""
    if sys.platform == "win32":
        return [signal.SIGTERM, signal.SIGBREAK]
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        return [signal.SIGTERM]
    return [signal.SIGTERM, signal.SIGHUP]


def exit_on_signals() -> None:
    for ending in ending_signals():
        signal.signal(ending, lambda number, _: sys.exit(_SIGNAL_STATUS + number))


def stop_on_signals() -> None:
    """Each signal raises an exception in the main thread, which tidies up as it unwinds.

    That alone can fail. The signal may reach another thread and leave the main one asleep. Python drops
    the exception if a finalizer is running. And it may leave a lock held that a pool's thread then waits for.
    So a thread watches for signals too.
    """
    exit_on_signals()
    arrivals, announcer = socket.socketpair()
    announcer.setblocking(False)
    signal.set_wakeup_fd(announcer.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_insist, args=[arrivals], name="pagelift-signals", daemon=True).start()


def _insist(arrivals: socket.socket) -> None:
    """If the process outlives a signal, repeat it, and then exit. Every write is atomic, so none is torn."""
    while (number := arrivals.recv(1)[0]) not in (signal.SIGINT, *ending_signals()):
        pass
    time.sleep(_SECONDS_TO_TIDY_UP)
    if sys.platform != "win32" and (main_thread := threading.main_thread().ident):
        signal.pthread_kill(main_thread, number)
        time.sleep(_SECONDS_TO_TIDY_UP)
    os._exit(_SIGNAL_STATUS + number)
