"""Marks for the tests that can't run on every system, each with its reason."""

import pytest

from tests.helpers import WINDOWS

needs_engine_process = pytest.mark.skipif(WINDOWS, reason="the engine process needs Unix sockets")
needs_signals = pytest.mark.skipif(WINDOWS, reason="Windows has no SIGTERM or SIGHUP to send")
needs_modes = pytest.mark.skipif(WINDOWS, reason="on Windows, a file takes its permissions from its folder")
needs_rlimit = pytest.mark.skipif(WINDOWS, reason="a full disk is made with setrlimit, which Windows lacks")
needs_pty = pytest.mark.skipif(WINDOWS, reason="Python has no pseudo-terminal on Windows")
needs_fork = pytest.mark.skipif(WINDOWS, reason="Windows has no fork")
needs_unix_files = pytest.mark.skipif(
    WINDOWS, reason="needs links, named pipes or file names that Windows does not allow"
)
windows_only = pytest.mark.skipif(not WINDOWS, reason="only Windows has this")
