"""Set up standard output and standard error."""

import errno
import io
import sys
from typing import Any, TextIO

# Windows reports a closed pipe as an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _Pipe(io.FileIO):
    """Discards what is written after the reader has left, as `head` does early."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in _CLOSED_PIPE:
                raise
            return len(data)


def prepare_streams() -> None:
    """A closed pipe must not stop a command that still has files to write."""
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if not stream.isatty():
        buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
        stream = io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)
    if sys.platform == "win32":  # or it writes its local code page, which lacks most of the world's letters
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    return stream
