"""List an output folder's documents, each with a signature that changes whenever its pages do.

This runs before every search, over any number of files. So it opens none, and avoids pathlib.
"""

from __future__ import annotations

import os
import zlib
from pathlib import Path
from typing import NamedTuple

from pagelift.inputs.outputs import STATE_FOLDER
from pagelift.records.errors import ConfigError, InputError
from pagelift.store.folder import OutputFolder


class Snapshot(NamedTuple):
    output: OutputFolder
    scope: str  # the folder that was listed, within the output folder; empty for all of it
    signatures: dict[str, int]  # by document

    @classmethod
    def of(cls, folder: Path) -> Snapshot:
        """List the documents in an output folder, or in a folder in one.

        Raises an error if there are none.
        """
        if not os.path.isdir(folder):  # noqa: PTH112 (pathlib's raises where this says no)
            cause = "it is a file" if os.path.exists(folder) else "there is no such folder"  # noqa: PTH110
            raise ConfigError(f"{folder}: {cause}; give a folder that `pagelift parse -o` wrote")
        whole = Path(os.path.abspath(folder))  # noqa: PTH100 (links are not followed)
        roots = [root for root in (whole, *whole.parents) if (root / STATE_FOLDER).is_dir()]
        for root in roots or [folder]:
            output, scope = OutputFolder.existing(root), "/".join(whole.relative_to(root).parts)
            if signatures := signatures_in(output, scope):
                return cls(output, scope, signatures)
        raise InputError(f"{folder}: no parsed pages are there; `pagelift parse -o` writes them")


def signatures_in(output: OutputFolder, scope: str) -> dict[str, int]:
    signatures, waiting, root = {}, [scope], str(output.root)
    while waiting:
        name = waiting.pop()
        stamps = _state_stamps(output.state_path(name))
        try:
            with os.scandir(f"{root}/{name}") as entries:
                for entry in entries:
                    file = entry.name
                    if file.endswith(".json") and file.startswith("page-"):  # the user may edit it
                        stamps += [_stamp(file, entry)] if stamps else []
                    elif entry.is_dir(follow_symlinks=False) and file not in (
                        STATE_FOLDER,
                        stamps and "figures",
                    ):
                        waiting.append(f"{name}/{file}" if name else file)
        except FileNotFoundError:
            continue
        except OSError as error:
            if stamps:
                raise InputError(f"{output.root / name} can't be read: {error.strerror}") from error
        if stamps:
            signatures[name] = zlib.crc32(" ".join(sorted(stamps)).encode(errors="replace"))
    return signatures


def _state_stamps(state: str) -> list[str]:
    """Return the modification times of a document's stored state, or nothing if there is no document.

    Storing a page renames a file, which updates its folder's time.
    """
    try:
        return [str(os.stat(f"{state}/0.receipt").st_mtime_ns), str(os.stat(state).st_mtime_ns)]  # noqa: PTH116
    except PermissionError:  # reading the document reports it
        return ["private"]
    except OSError:
        return []


def _stamp(name: str, entry: os.DirEntry[str]) -> str:
    try:
        status = entry.stat()
    except OSError:  # an editor is replacing it
        return name
    return f"{name} {status.st_size} {status.st_mtime_ns}"
