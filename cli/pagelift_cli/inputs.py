"""The inputs of `parse`: arguments, lists of names, and documents that come through pipes."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from pagelift.config.settings import Limits
from pagelift.inputs.find import Found, Input, find_inputs, printable
from pagelift.inputs.size import spool
from pagelift.records.errors import ConfigError
from pagelift.system.permissions import mode_after

_STDIN = ("-", "/dev/stdin")


def gather(
    names: Sequence[str],
    files_from: str | None,
    piped_name: str | None,
    output: Path | None,
    scratch: Path,
    limits: Limits,
) -> Found:
    """Piped documents are copied into `scratch`, since workers need to seek in them."""
    if not names and files_from is None:
        raise ConfigError("no input: give files, folders, or - for standard input")
    readers = sum(name in _STDIN for name in (*names, files_from))
    if readers > 1:
        raise ConfigError("standard input can be read only once")
    if readers and sys.stdin.isatty():
        raise ConfigError("- reads standard input, but nothing is piped in")
    if piped_name is not None:
        piped_name = _checked_name(piped_name, pipes=sum(map(_is_pipe, names)))
    given: list[str | Input] = []
    for name in names:
        if _is_pipe(name):
            copy = scratch / str(len(given))
            try:
                with sys.stdin.buffer if name in _STDIN else Path(name).open("rb") as stream:
                    spool(stream, copy, limits.file_size, mode_after(stream.fileno()))
                problem = None
            except OSError as error:
                problem = error.strerror
            own_name = "stdin" if name in _STDIN else printable(Path(name).name)
            given.append(Input(str(copy), piped_name or own_name, problem, piped=True))
        elif not name:
            raise ConfigError("an input's name is empty")
        else:
            given.append(name)
    if files_from is not None:
        given += _listed(files_from)
    if output and any(
        isinstance(name, str) and os.path.realpath(name) == os.path.realpath(output) for name in given
    ):
        raise ConfigError(
            f"{output} is both an input and the output; write to another folder, such as {output / 'out'}"
        )
    return find_inputs(given, limits, output)


def _is_pipe(name: str) -> bool:
    return name in _STDIN or name.startswith("/dev/fd/") or (os.path.lexists(name) and Path(name).is_fifo())


def _checked_name(name: str, pipes: int) -> str:
    if pipes != 1:
        raise ConfigError("--name is for one piped document, such as -")
    path = PurePath(name)
    if not path.parts or path.anchor or ".." in path.parts:
        raise ConfigError(
            f"--name {name!r}: give a name such as scan.pdf, which stays inside the output folder"
        )
    return printable(path.as_posix())


def _listed(source: str) -> Iterator[str]:
    try:
        data = sys.stdin.buffer.read() if source in _STDIN else Path(source).read_bytes()
    except OSError as error:
        raise ConfigError(f"--files-from {source}: {error.strerror}") from error
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # as PowerShell redirects
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(b"\xef\xbb\xbf")
    names = map(os.fsdecode, data.split(b"\0") if b"\0" in data else data.splitlines())
    # Spaces around a name are a part of it only if such a file exists.
    return filter(None, (name if os.path.lexists(name) else name.strip() for name in names))
