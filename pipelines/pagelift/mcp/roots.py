"""The folders that the server may read, and the inputs below them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pagelift.config.settings import Limits
from pagelift.inputs.find import ATTACHMENTS, Found, Input, find_inputs, printable
from pagelift.records.errors import ConfigError, InputError


class Roots:
    def __init__(self, folders: Sequence[Path], cache: Path) -> None:
        """`cache` is never read as input, even if it is below a root."""
        # A client's configuration file passes "~" on as it is.
        self._given = [Path(os.path.abspath(os.path.expanduser(folder))) for folder in folders]  # noqa: PTH100, PTH111
        for folder in self._given:
            if not os.path.isdir(folder):  # noqa: PTH112
                raise ConfigError(f"--root {folder}: there is no such folder")
        self.folders, self._cache = list(dict.fromkeys(map(_real, self._given))), _real(cache)

    def __str__(self) -> str:
        return ", ".join(printable(str(folder)) for folder in self.folders)

    def allows(self, path: Path) -> bool:
        real = _real(path)
        return any(map(real.is_relative_to, self.folders)) and not real.is_relative_to(self._cache)

    def resolve(self, path: str) -> Path:
        """Return a path's real place below a root. A relative one is looked for in each root in turn.

        The error for a path outside the roots is the same whether or not anything is there.
        """
        if "\0" in path:
            raise InputError(f"{path!r} is not a path")
        places = (Path(os.path.normpath(root / os.path.expanduser(path))) for root in self.folders)  # noqa: PTH111
        # The spelling is checked first: on Windows, resolving a network path would contact its host.
        spelled = (p for p in places if any(map(p.is_relative_to, [*self._given, *self.folders])))
        if not (allowed := [_real(place) for place in spelled if self.allows(place)]):
            raise InputError(f"{path} is outside the folders that this server may read: {self}")
        if found := next((place for place in allowed if os.path.lexists(_message_of(place) or place)), None):
            return found
        raise InputError(f"{path}: there is no such file or folder in {self}")

    def inputs(self, place: Path, limits: Limits) -> tuple[Path, Found]:
        """Return the root of a resolved path, and the inputs at that path, each named by its path from the root."""
        root = next(folder for folder in self.folders if place.is_relative_to(folder))
        if not self.allows(file := _message_of(place) or place):
            raise InputError(f"{file} is outside the folders that this server may read: {self}")
        found = find_inputs([str(file)], limits, allows=self.allows)
        prefix = printable(str((file if file.is_dir() else file.parent).relative_to(root)))
        # A file that is there under several names is taken once, by its own name if it can be.
        by_preference = sorted(found.inputs, key=lambda item: Path(item.path) != _real(Path(item.path)))
        kept = {(_real(Path(item.path)), item.attachment): item for item in reversed(by_preference)}
        found.inputs = [
            self._named(item, root, Path(prefix, item.name).as_posix())
            for item in found.inputs
            if kept[_real(Path(item.path)), item.attachment] is item
        ]
        if file != place:
            name = printable(str(place.relative_to(root)))
            found.inputs = [item for item in found.inputs if Path(item.name).is_relative_to(name)]
        return root, found

    def display_name(self, root: Path, name: str) -> str:
        """Return a document's path in the form that `resolve` accepts."""
        return printable(str(root / name)) if self.folders[1:] else name

    def _named(self, item: Input, root: Path, name: str) -> Input:
        return replace(
            item, path=str(_real(Path(item.path))), name=name, given_as=self.display_name(root, name)
        )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _message_of(place: Path) -> Path | None:
    """Return the message file, if the path names an attachment, as in `a.eml.attachments/b.pdf`."""
    folders = (folder for folder in (place, *place.parents) if folder.name.endswith(ATTACHMENTS))
    messages = (Path(str(folder).removesuffix(ATTACHMENTS)) for folder in folders)
    return None if os.path.lexists(place) else next(filter(os.path.isfile, messages), None)
