"""Expand the paths that a user gives into a list of inputs."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pagelift.config.settings import Limits
from pagelift.inputs.kinds import MAIL, OLDER, head_of, kind_by_name, kind_of, why_not_convertible
from pagelift.inputs.older import libreoffice
from pagelift.inputs.outputs import STATE_FOLDER, is_output_file
from pagelift.inputs.size import check_size
from pagelift.inputs.unsupported import other_content, unsupported_suffix
from pagelift.records.errors import InputError

log = logging.getLogger(__name__)

# macOS keeps a file's attributes under the first on foreign disks, and Office its lock under the second.
_COMPANION_PREFIXES = ("._", "~$")
ATTACHMENTS = ".attachments"  # after a message's name, the folder of their output
_DEEPEST_ATTACHMENT = 8


@dataclass(frozen=True, slots=True)
class Input:
    path: str  # absolute, since a worker may have another working folder
    name: str  # below the output folder, with forward slashes
    problem: str | None = None  # why it can't even be tried
    piped: bool = False  # `path` is a temporary copy
    given_as: str = ""  # the path as the user wrote it
    attachment: tuple[
        int, ...
    ] = ()  # if `path` is a message: this one's index in it, and in any attached message

    @classmethod
    def at(cls, path: str | Path, name: str, problem: str | None) -> Input:
        return cls(str(Path(path).absolute()), printable(name), problem, given_as=str(path))

    @property
    def looks_like_image(self) -> bool:
        """Whether the file's name has an image's suffix. The file is not opened."""
        kind = None if self.problem else kind_by_name(Path(self.name if self.attachment else self.path))
        return bool(kind and kind.is_picture)

    @property
    def display_name(self) -> str:
        return self.name if self.piped else printable(self.given_as)


@dataclass(frozen=True)
class Skipped:
    """A file in a folder that is no input."""

    path: str
    reason: str | None  # None unless it is a document


@dataclass
class Found:
    inputs: list[Input] = field(default_factory=list)
    skipped: int = 0
    skipped_documents: list[Skipped] = field(default_factory=list)  # some of those

    def add(self, entry: Input | Skipped) -> None:
        if isinstance(entry, Input):
            self.inputs.append(entry)
            return
        self.skipped += 1
        if entry.reason:
            self.skipped_documents.append(entry)

    def name_skipped_documents(self) -> None:
        for file in self.skipped_documents:
            log.warning("%s was skipped: it is %s", file.path, file.reason)


def printable(name: str) -> str:
    """A file name as valid Unicode, whatever bytes it has."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def find_inputs(
    given: Iterable[str | Input],
    limits: Limits,
    output: Path | None = None,
    allows: Callable[[Path], bool] = lambda _: True,
) -> Found:
    """Return the inputs among the given files and folders, with each message's attachments after it.

    Entries of a folder that `allows` rejects are skipped without being opened.
    """
    found, seen = Found(), set[str]()
    for item in given:
        if isinstance(item, Input):
            entries: Iterable[Input | Skipped] = [item]
        elif Path(item).is_dir():
            entries = _walk(Path(item), output, allows)
        else:
            entries = [Input.at(item, Path(item).name, _why_not_a_file(Path(item)))]
        for entry in entries:
            if isinstance(entry, Skipped):
                found.add(entry)
            elif (key := identity(entry.path)) not in seen:
                seen.add(key)
                for one in (entry, *_attachments(entry, limits)):
                    found.add(one)
    return found


def _attachments(item: Input, limits: Limits) -> Iterator[Input | Skipped]:
    path = Path(item.path)
    if item.problem or kind_by_name(Path(item.name)) not in (MAIL, None):
        return
    with suppress(InputError, OSError):  # parsing the message reports it
        if kind_of(path, item.name) is MAIL:
            check_size(path, limits)
            yield from _attached_to(item, path.read_bytes())


def _attached_to(message: Input, content: bytes) -> Iterator[Input | Skipped]:
    """Yield a message's attachments, recursively.

    Their kinds come from their names, since only a worker opens them.
    """
    from pagelift.inputs.web.attachments import attachments_of, read_message

    for index, (name, inner) in enumerate(attachments_of(read_message(content))):
        item = replace(
            message,
            name=f"{message.name}{ATTACHMENTS}/{name}",
            given_as=f"{message.given_as}{ATTACHMENTS}/{name}",
            attachment=(*message.attachment, index),
        )
        kind = kind_by_name(Path(name))
        if not kind:
            yield Skipped(item.display_name, unsupported_suffix(Path(name).suffix))
        elif kind is OLDER and (cause := libreoffice.obstacle()):
            yield Skipped(item.display_name, f"an Office file, and {cause}")
        elif len(item.attachment) > _DEEPEST_ATTACHMENT:
            yield Skipped(item.display_name, f"within more than {_DEEPEST_ATTACHMENT} attached messages")
        else:
            yield item
            yield from _attached_to(item, inner) if kind is MAIL else ()


def identity(path: str) -> str:
    """A key that is the same for every spelling of one folder entry's path."""
    return str(Path(os.path.realpath(Path(path).parent), Path(path).name))


def _why_not_a_file(path: Path) -> str | None:
    if os.path.isfile(path):  # noqa: PTH113 (pathlib's raises where this says no)
        return None
    try:
        path.stat()
    except (OSError, ValueError) as error:
        if path.parts[:1] in (("http:",), ("https:",)):
            return "pagelift does not fetch URLs; download the file, or pipe it to `pagelift parse -`"
        return getattr(error, "strerror", None) or str(error)
    return "not a regular file"


def _walk(root: Path, output: Path | None, allows: Callable[[Path], bool]) -> Iterator[Input | Skipped]:
    """Every file below a folder, in natural order."""
    from natsort import natsort_keygen  # a run on named files needs none

    natural = natsort_keygen()
    visited = {os.path.realpath(output)} - {os.path.realpath(root)} if output else set()
    folders, linked = [root], list[Path]()  # links wait, so that a folder goes by its own name if it can
    while folders or linked:
        folder = folders.pop() if folders else linked.pop(0)
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(folder.iterdir(), key=lambda entry: (natural(entry.name), entry.name))
        except OSError as error:
            yield Input.at(folder, folder.relative_to(root).as_posix(), error.strerror)
            continue
        inner: list[Path] = []
        for entry in filter(allows, entries):
            if os.path.isdir(entry):  # noqa: PTH112
                if entry.name != STATE_FOLDER:
                    (linked if entry.is_symlink() else inner).append(entry)
            elif entry.name.startswith(_COMPANION_PREFIXES) or is_output_file(entry):
                yield Skipped(printable(str(entry)), None)
            elif not _is_document(entry):
                yield Skipped(printable(str(entry)), _unsupported_document(entry))
            elif cause := _lacking_program(entry):
                yield Skipped(printable(str(entry)), f"an Office file, and {cause}")
            else:
                yield Input.at(entry, entry.relative_to(root).as_posix(), _why_not_a_file(entry))
        folders += reversed(inner)


def _is_document(path: Path) -> bool:
    """Whether a file in a folder is an input. Its suffix is enough, so that a broken download is reported."""
    if kind_by_name(path):
        return True
    try:
        return _why_not_a_file(path) is None and bool(kind_of(path))
    except InputError:
        return False


def _lacking_program(path: Path) -> str | None:
    may_need_one = kind_by_name(path) in (OLDER, None) and not _why_not_a_file(path)
    return why_not_convertible(path) if may_need_one else None


def _unsupported_document(path: Path) -> str | None:
    """Describe a file that is an unsupported document or archive. Return None for any other."""
    if _why_not_a_file(path):
        return None
    try:
        return unsupported_suffix(path.suffix) if path.suffix else other_content(head_of(path))
    except InputError:
        return None
