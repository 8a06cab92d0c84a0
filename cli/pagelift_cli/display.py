"""Everything that goes to standard error: messages, the library's log, and progress."""

from __future__ import annotations

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress, TaskID

# Control codes and direction overrides in a name could repaint or disguise what the terminal shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_INTERVAL = 10  # seconds between lines of progress, where there is no terminal

_log = logging.getLogger("pagelift")


@cache
def _console() -> Console:
    """Rich is imported only once there is something to show."""
    from rich.console import Console

    return Console(stderr=True, highlight=False, color_system=None if os.getenv("NO_COLOR") else "auto")


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _print(prefix: str, style: str, text: str) -> None:
    from rich.text import Text

    _console().print(Text.assemble((prefix, style), harmless(text)), soft_wrap=True)


def error(text: str, one_line: bool = False) -> None:
    for line in [text] if one_line else text.split("\n"):
        _print("error: ", "bold red", line)


def say(text: str) -> None:
    if _log.isEnabledFor(logging.INFO):
        _print("", "", text)


def is_verbose() -> bool:
    return _log.isEnabledFor(logging.DEBUG)


class Bars:
    """Progress bars on a terminal; elsewhere a plain line now and then."""

    def __init__(self) -> None:
        self.live: Progress | None = None
        self._tasks: dict[str, TaskID] = {}
        self._printed: dict[str, float] = {}

    def update(self, key: str, text: str, done: float, total: float | None) -> None:
        if self.live:
            if key not in self._tasks:
                self._tasks[key] = self.live.add_task("")
            self.live.update(self._tasks[key], description=harmless(text), completed=done, total=total)
        elif time.monotonic() - self._printed.get(key, -_PLAIN_INTERVAL) >= _PLAIN_INTERVAL:
            self._printed[key] = time.monotonic()
            say(text)

    def remove(self, key: str) -> None:
        if self.live and key in self._tasks:
            self.live.remove_task(self._tasks.pop(key))


bars = Bars()


@contextmanager
def progress(wanted: bool = True) -> Iterator[Bars]:
    if not (wanted and _console().is_terminal and _log.isEnabledFor(logging.INFO)):
        yield bars
        return
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    columns = SpinnerColumn(), BarColumn(bar_width=12), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=_console(), transient=True, redirect_stdout=False) as bars.live:
        try:
            yield bars
        finally:
            bars.live = None


class _Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        if amounts := getattr(record, "progress", None):
            done, total = amounts
            bars.update(text, f"{text}: {done / 1e6:.1f} of {(total or done) / 1e6:.1f} MB", done, total)
            if done == total:
                bars.remove(text)
        elif record.levelno < logging.WARNING:
            for line in text.split("\n"):
                _print("", "", line)
        elif text not in self._said:  # every worker has the same to say
            self._said.add(text)
            _print("warning: ", "yellow", text)


def start(quiet: bool, verbose: bool) -> None:
    _log.handlers, _log.propagate = [_Messages()], False
    _log.setLevel(logging.DEBUG if verbose else logging.WARNING if quiet else logging.INFO)
