"""Fork copies of a child process that has imported its libraries. This is for Linux only.

That child is the template. It has no threads and has run no task, and its parent is never forked.
The parent adopts each copy, so that it can wait for it and kill it as it does any other child.
"""

from __future__ import annotations

import ctypes
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER, _PR_GET_CHILD_SUBREAPER = 36, 37
_READY = b"ready"  # the only other message from a template is a copy's process id
_LONGEST_MESSAGE = 32  # bytes
_ONE_ADOPTION = threading.Lock()


def fork_on_request(descriptor: int) -> list[int]:
    """Fork this process for each request on a socket, and return that request's two pipes in the copy.

    In the template itself, return an empty list once the parent closes the socket, or if forking is unsafe.
    """
    with socket.socket(fileno=descriptor) as channel, suppress(OSError):
        while len(list(Path("/proc/self/task").iterdir())) == 1:
            channel.send(_READY, socket.MSG_NOSIGNAL)
            if not (pipes := socket.recv_fds(channel, _LONGEST_MESSAGE, 2)[1]):
                break
            try:
                if _fork_orphan(channel):
                    return list(map(os.dup, pipes))
            finally:
                for pipe in pipes:
                    os.close(pipe)
    return []


def _fork_orphan(channel: socket.socket) -> bool:
    """Fork through a child that reports the copy's id and ends. Return whether this process is the copy."""
    if child := os.fork():
        os.waitpid(child, 0)
        return False
    with suppress(OSError):
        if not (copy := os.fork()):
            return True
        channel.send(str(copy).encode(), socket.MSG_NOSIGNAL)
    os._exit(0)


class Template:
    """The parent's end of the socket that `fork_on_request` serves."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._is_ready = channel, False

    def fork(self, pipes: Sequence[int]) -> int | None:
        """Return the id of a new child that holds these pipes, or None if none can be forked.

        The first call waits for the template's imports.
        """
        with suppress(OSError, ValueError):
            self._is_ready = self._is_ready or self._receive() == _READY
            with _adopting_orphans():
                socket.send_fds(self._channel, [b"fork"], pipes, socket.MSG_NOSIGNAL)
                copy = int(self._receive())
                self._receive()  # by now the copy is an orphan
            os.waitpid(copy, os.WNOHANG)  # it fails where the kernel gave the copy to another process
            return copy
        return None

    def close(self) -> None:
        with self._channel, suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)  # a fork of the user's program may hold it open too

    def _receive(self) -> bytes:
        return self._channel.recv(_LONGEST_MESSAGE)


@contextmanager
def _adopting_orphans() -> Iterator[None]:
    prctl, before = ctypes.CDLL(None).prctl, ctypes.c_int()
    with _ONE_ADOPTION:
        prctl(_PR_GET_CHILD_SUBREAPER, ctypes.byref(before))
        prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
        try:
            yield
        finally:
            prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(before.value))
