"""Windows specifics: child processes, and valid file names."""

from __future__ import annotations

import ctypes
import functools
import re
import sys
from pathlib import PureWindowsPath

LONGEST_PATH = 259  # characters, unless the system and the program that opens the file both allow more
_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$')
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|COM\d|LPT\d|CONIN\$|CONOUT\$) *(?=\.|$)", re.IGNORECASE)

# From winnt.h.
_EXTENDED_LIMITS = 9
_EXTENDED_LIMITS_WORDS = 36  # its size, in words of 32 bits
_LIMIT_FLAGS_WORD = 4
_KILL_ON_JOB_CLOSE = 0x2000
_RIGHTS_TO_ASSIGN = 0x0101  # PROCESS_SET_QUOTA and PROCESS_TERMINATE


def allowed_name(name: str) -> str:
    """The nearest name that a file can have: `a?.pdf` becomes `a_.pdf`, and `con.pdf` becomes `_con.pdf`."""
    name = _FORBIDDEN.sub("_", name)
    return f"_{name}" if _DEVICE.match(name) else name


def is_inside(name: str) -> bool:
    """Return whether a path is relative and stays inside its folder, on Windows and elsewhere."""
    path = PureWindowsPath(name)
    return not path.anchor and ".." not in path.parts


def python_without_launcher() -> tuple[str, dict[str, str]]:
    """The program that starts this Python, and the variables that it needs.

    A virtual environment's python.exe only starts the real one, whose memory we could then not watch.
    """
    if sys.platform != "win32" or sys.prefix == sys.base_prefix:
        return sys.executable, {}
    return getattr(sys, "_base_executable", sys.executable), {"__PYVENV_LAUNCHER__": sys.executable}


def end_with_this_process(child_id: int) -> None:
    """Have Windows end a child, and what it starts, however this process ends."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        child = kernel.OpenProcess(_RIGHTS_TO_ASSIGN, False, child_id)
        kernel.AssignProcessToJobObject(_job(), child)
        kernel.CloseHandle(child)


if sys.platform == "win32":

    @functools.cache
    def _job() -> int:
        """Return a job object, whose processes are killed when our handle to it, the only one, is closed."""
        kernel = ctypes.windll.kernel32
        job: int = kernel.CreateJobObjectW(None, None)
        limits = (ctypes.c_uint32 * _EXTENDED_LIMITS_WORDS)()
        limits[_LIMIT_FLAGS_WORD] = _KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        return job
