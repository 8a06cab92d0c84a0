"""The command that adds an extra to this copy of pagelift. A bare `pip` may belong to another Python, or be missing."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path


def install_command(extra: str) -> str:
    on_path = shutil.which("pagelift")
    is_this_copy = on_path and Path(on_path).resolve().parent == Path(sysconfig.get_path("scripts")).resolve()
    words = [*(["pagelift"] if is_this_copy else [sys.executable, "-m", "pagelift_cli"]), "install", extra]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
