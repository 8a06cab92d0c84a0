"""Which input each name in an output folder belongs to."""

from __future__ import annotations

import json
import logging
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from pagelift.inputs.find import Input, identity
from pagelift.inputs.outputs import STATE_FOLDER, short_hash
from pagelift.store.folder import REPORT, SPARE_REPORT, OutputFolder, writing_to
from pagelift.system import windows
from pagelift.system.files import sha256_of

log = logging.getLogger(__name__)

_PIPED = "-"  # the owner of what came through a pipe
_OWNER = "owner"  # the file that holds the input's path
_WAY_TO_OWNER = "owner.relative"  # and its path from the output folder, in case both are moved together
_LONGEST_NAME = 255  # bytes
_LONGEST_INNER_PATH = len("/figures/page-00001-100.edited-10.png")
_LONGEST_STEM = 60  # characters of a name that gets a hash
_LONGEST_SUFFIX = 10  # characters
_HASH_LENGTH = 8  # hexadecimal digits


class Owners:
    def __init__(self, output: OutputFolder) -> None:
        self._output, self._root = output, Path(os.path.realpath(output.root))
        self._claimed: set[Path] = set()  # the states of this run's documents

    def input_of(self, name: str) -> str | None:
        """The path of the input that a document was parsed from, unless it was piped."""
        owner = self._recorded(name)
        return None if owner == _PIPED else owner

    def record(self, name: str, item: Input, mode: int) -> None:
        owner, state = _owner_of(item), self._output.state_of(name)
        paths = {_OWNER: owner}
        if not item.piped:
            with suppress(ValueError):  # on Windows, they may be on two drives
                paths[_WAY_TO_OWNER] = os.path.relpath(owner, self._root)
        for file, path in paths.items():
            if _path_in(state / file) != path:
                self._output.write(state / file, [os.fsencode(path)], mode)

    def claim(self, item: Input) -> str:
        """Reserve and return an input's name in the output folder.

        If another input or a file has its own name, a hash of its path is added.
        """
        name = self._name_for(item)
        if item.piped and self._recorded(name) == _PIPED and not self._holds(name, item):
            self._move_aside(name)
        self._claimed.add(self._output.state_of(name))
        return name

    def settle_orphans(self) -> list[str]:
        """Return the documents whose inputs are gone.

        If their output is gone too, delete their stored pages.
        """
        owners = {
            state: self._owner_in(state) for state in self._output.states() if state not in self._claimed
        }
        without_input = {state for state, owner in owners.items() if owner and not _is_there(owner)}
        if not without_input:
            return []
        names = {self._output.state_of(name): name for name in self._output.documents()}
        for state in without_input - names.keys():
            shutil.rmtree(state, ignore_errors=True)
        return [name for state, name in names.items() if state in without_input and owners[state] != _PIPED]

    def _name_for(self, item: Input) -> str:
        owner, plain = _owner_of(item), PurePosixPath(item.name)
        if self._recorded(item.name) == owner and self._is_available(item.name):
            return item.name
        marked = _marked(plain, short_hash(owner, _HASH_LENGTH))
        names = [item.name, str(plain.parent / marked), marked]
        # A name that an earlier run gave this input stays its own.
        names.sort(key=lambda name: self._recorded(name) != owner)
        name = next((name for name in names if self._is_free(name, item)), marked)
        if name != item.name and self._recorded(name) is None and self._recorded(item.name):
            taken = self._output.root / item.name
            log.warning(
                "%s holds the output of another file, so %s goes to %s", taken, item.display_name, name
            )
        return name

    def _move_aside(self, name: str) -> None:
        """Rename the output of an earlier piped document, to free its name for the next one."""
        output, plain = self._output, PurePosixPath(name)
        digest = (self._content_of(name) or "")[:_HASH_LENGTH]
        marks = (f"{digest}-{number}" if number > 1 else digest for number in count(1))
        names = (str(plain.parent / _marked(plain, mark)) for mark in marks)
        aside = next(n for n in names if not (output.root / n).exists() and not output.state_of(n).exists())
        with writing_to(output.root / aside):
            output.state_of(name).rename(output.state_of(aside))
            if (output.root / name).is_dir():
                (output.root / name).rename(output.root / aside)
                log.warning(
                    "the document that was in %s is now in %s", output.root / name, output.root / aside
                )

    def _recorded(self, name: str) -> str | None:
        return self._owner_in(self._output.state_of(name))

    def _owner_in(self, state: Path) -> str | None:
        owner = _path_in(state / _OWNER)
        if owner in (None, _PIPED) or _is_there(owner) or not (way := _path_in(state / _WAY_TO_OWNER)):
            return owner
        moved = os.path.normpath(self._root / way)
        return moved if _is_there(moved) else owner

    def _is_available(self, name: str) -> bool:
        """Whether a folder can have this name, and no other input of this run has it."""
        parts = PurePosixPath(name).parts
        if not parts or parts[0].lower() in (REPORT, SPARE_REPORT, STATE_FOLDER):
            return False
        if self._output.state_of(name) in self._claimed:
            return False
        if any(len(part.encode()) > _LONGEST_NAME for part in parts):
            return False
        if os.name == "nt" and not self._suits_windows(parts):
            return False
        places = (self._root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
        return not any(map(os.path.isfile, places))

    def _suits_windows(self, parts: tuple[str, ...]) -> bool:
        folder = self._root.joinpath(*parts)
        if any(windows.allowed_name(part) != part for part in parts):
            return False
        return len(str(folder)) + _LONGEST_INNER_PATH <= windows.LONGEST_PATH or os.path.isdir(folder)  # noqa: PTH112

    def _is_free(self, name: str, item: Input) -> bool:
        if not self._is_available(name):
            return False
        return self._recorded(name) in (None, _owner_of(item)) or self._holds(name, item)

    def _holds(self, name: str, item: Input) -> bool:
        """Whether the document was parsed from this same content, wherever that was."""
        try:
            return sha256_of(Path(item.path)) == self._content_of(name)
        except (OSError, ValueError):
            return False

    def _content_of(self, name: str) -> str | None:
        try:
            return str(json.loads((self._output.state_of(name) / "0.receipt").read_bytes())["content"])
        except (OSError, ValueError, KeyError):
            return None


def _owner_of(item: Input) -> str:
    return _PIPED if item.piped else identity(item.path)


def _is_there(owner: str | None) -> bool:
    return owner is not None and owner != _PIPED and os.path.lexists(owner)


def _path_in(file: Path) -> str | None:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return None


def _marked(name: PurePosixPath, mark: str) -> str:
    marked = f"{name.stem[:_LONGEST_STEM]}-{mark}{name.suffix[:_LONGEST_SUFFIX]}"
    return windows.allowed_name(marked) if os.name == "nt" else marked
