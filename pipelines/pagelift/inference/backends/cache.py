"""The cache of compiled engines, with one folder for each. An incomplete folder is never used."""

from __future__ import annotations

import hashlib
import json
import logging
import platform
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pagelift.inference.backends.base import CacheState, SessionSpec, is_out_of_memory
from pagelift.records.errors import ConfigError, UnavailableError
from pagelift.system.files import file_lock, sha256_of, write_json

log = logging.getLogger(__name__)

_MANIFEST = "manifest.json"
_T = TypeVar("_T")


def entry_for(spec: SessionSpec, backend: str, runtime_version: str) -> Path:
    """Return an engine's cache folder, named by a hash of everything that the engine depends on.

    The runtimes' own keys leave out the weights or the shape range.
    """
    device = [spec.gpu.name, spec.gpu.driver] if spec.gpu else [platform.machine()]
    facts = [
        *map(sha256_of, spec.files),
        str(spec.shape.range),
        spec.precision,
        runtime_version,
        *device,
    ]
    key = hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20]
    name = "".join(char if char.isalnum() or char in "-_" else "_" for char in spec.model)
    return spec.cache / "engines" / f"{name}-{backend}-{key}"


def load_or_build(entry: Path, compile_in: Callable[[Path], _T]) -> tuple[_T, CacheState]:
    """Load an engine from its cache folder, or build it there. `compile_in` lets a runtime read or fill the folder.

    An entry counts only once its manifest, written last and atomically, matches its files. Other
    processes wait at the lock, and then reuse what was built.
    """
    lock = file_lock(entry.with_name(f"{entry.name}.lock"))
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        raise UnavailableError(f"{entry.parent}: {error.strerror}; choose another --cache-dir") from error
    try:
        if (before := _contents(entry)) and before == _recorded(entry):
            try:
                engine = compile_in(entry)
            except Exception as error:
                if isinstance(error, ConfigError) or is_out_of_memory(error):
                    raise
                log.warning("the cached engine %s does not load, and is rebuilt", entry.name)
            else:
                return engine, "reused" if _seal(entry) == before else "built"
        shutil.rmtree(entry, ignore_errors=True)
        entry.mkdir()
        log.debug("building the engine %s", entry.name)
        engine = compile_in(entry)
        _seal(entry)
        return engine, "built"
    finally:
        lock.release()


def _contents(entry: Path) -> dict[str, str]:
    files = (file for file in entry.rglob("*") if file.is_file() and file.stem != Path(_MANIFEST).stem)
    return {file.relative_to(entry).as_posix(): sha256_of(file) for file in files}


def _recorded(entry: Path) -> object:
    try:
        return json.loads((entry / _MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None


def _seal(entry: Path) -> dict[str, str]:
    contents = _contents(entry)
    if contents != _recorded(entry):
        write_json(entry / _MANIFEST, contents)
    return contents
