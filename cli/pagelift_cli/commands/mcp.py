"""The `mcp` command."""

from __future__ import annotations

import os
import signal
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pagelift.config.settings import Settings
from pagelift.mcp.roots import Roots
from pagelift.mcp.tools import Tools
from pagelift.records.errors import UnavailableError
from pagelift.runtime.pool import local_pool
from pagelift.runtime.prepare import check_choices
from pagelift.store.folder import writing_to
from pagelift.system.extras import install_command
from pagelift.system.janitor import private_folder
from pagelift.system.permissions import PRIVATE, make_folder
from pagelift_cli import display


def run_mcp(
    settings: Settings,
    folders: Sequence[Path],
    office: bool,
    workers: int | None,
    page_timeout: float,
    password: str | None,
) -> None:
    roots = Roots(folders, cache := settings.cache.absolute() / "mcp")
    try:
        from pagelift.mcp.server import create_server
    except ImportError as error:
        raise UnavailableError(f"mcp needs its extra; run: {install_command('mcp')}") from error
    with writing_to(cache):
        make_folder(cache, PRIVATE)
        tempfile.tempdir = os.environ["TMPDIR"] = str(private_folder(cache))
    # Ctrl-C would otherwise wait for a line of input. Workers end with this process, and every write is atomic.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with local_pool(settings, workers, page_timeout or None, display.is_verbose(), office) as pool:
        check_choices(settings, pool)
        create_server(Tools(roots, cache, settings, pool, password)).run("stdio")
