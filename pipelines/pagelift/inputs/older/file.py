"""Open a file that LibreOffice must convert first. The workers of a run share the result, so that it is made once."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from pagelift.config.settings import Limits
from pagelift.inputs.containers import format_of
from pagelift.inputs.kinds import kind_of_format
from pagelift.inputs.older import libreoffice
from pagelift.inputs.structured.file import StructuredFile
from pagelift.system.files import file_lock, sha256_of
from pagelift.system.janitor import private_folder
from pagelift.system.scratch import shared_scratch

_MOST_KEPT = 50  # by each worker; one that is needed after more than these is made again


def open_converted(path: Path, limits: Limits, password: str | None) -> StructuredFile:
    kind = kind_of_format(libreoffice.FILTERS[format_of(path) or ""].target)
    assert kind
    file: StructuredFile = resolve_name(kind.class_name)(path, limits, password, _converted(path, limits))
    return file


def _converted(path: Path, limits: Limits) -> bytes:
    if not (scratch := shared_scratch()):
        return libreoffice.convert(path, limits)
    digest = sha256_of(path)
    with file_lock(scratch / f"{digest}.lock"):
        for made in scratch.glob(f"*/{digest}.converted"):
            with suppress(OSError):  # its worker has just removed it
                return made.read_bytes()
        content, folder = libreoffice.convert(path, limits), private_folder()
        for old in sorted(folder.glob("*.converted"), key=lambda file: file.stat().st_mtime)[:-_MOST_KEPT]:
            with suppress(OSError):
                old.unlink()
        (folder / "draft").write_bytes(content)
        (folder / "draft").replace(folder / f"{digest}.converted")
    return content
