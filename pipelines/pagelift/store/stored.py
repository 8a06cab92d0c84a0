"""One document in an output folder: its stored pages, the files written from them, and their manifests.

Each page's extraction is stored out of sight, beside a manifest. Every file that the user sees is written
from those, and is put in the manifest before it is written. Only files in a manifest are ever removed,
and one that the user has changed is kept under another name.
"""

from __future__ import annotations

import contextlib
import logging
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from pagelift.config.values import PageSelection
from pagelift.records.cells import with_images
from pagelift.records.errors import BlockedFileError, InputError, InvalidEditError
from pagelift.records.extracted import ExtractedPage
from pagelift.records.page import Page, page_stem
from pagelift.store import migrations
from pagelift.store.folder import OutputFolder, checksum, writing_to
from pagelift.store.manifest import DOCUMENT, Manifest
from pagelift.system.permissions import make_folder, mode_after, restrict
from pagelift.system.windows import is_inside

log = logging.getLogger(__name__)

_MANIFESTS_KEPT = 50  # in memory
_EXTRACTED = ".extracted"
_PICTURE = ".picture"
_CORRECTION = ".correction"
_UNFINISHED = "the run was stopped before this page; parse the input again"
_STALE = "the input has changed since this page was parsed; parse it again"


class StoredDocument:
    def __init__(self, output: OutputFolder, name: str) -> None:
        self.name, self._output = name, output
        self._folder, self._state = output.root / name, output.state_of(name)
        self._manifests: dict[int, Manifest] = {}  # the latest that were read or written
        self._replaceable: dict[
            str, int
        ] = {}  # checksums of files that the user saved, and that hold nothing new
        self._first_release = migrations.FirstRelease(self._folder, self._state)
        self.mode = mode_after(self._state / f"{DOCUMENT}.receipt")  # for every file

    def restrict(self, mode: int) -> None:
        """Set the permissions for new files.

        If they are stricter than before, apply them to existing ones too.
        """
        if self.mode & ~mode and self._state.is_dir():
            manifests = filter(None, map(self.manifest, [DOCUMENT, *self.numbers()]))
            names = {name for manifest in manifests for name in manifest.files if is_inside(name)}
            edited = self._folder.glob("*.edited*")
            for path in (*(self._folder / name for name in names), *edited, *self._state.iterdir()):
                restrict(path, mode)
        self.mode = mode

    def numbers(self) -> list[int]:
        names = os.listdir(self._state) if self._state.is_dir() else []  # noqa: PTH208 (pathlib takes far longer)
        stems = (name.removesuffix(".receipt") for name in names if name.endswith(".receipt"))
        return sorted(int(stem) for stem in stems if stem.isdecimal() and int(stem) != DOCUMENT)

    def manifest(self, number: int) -> Manifest | None:
        if number not in self._manifests:
            try:
                self._remember(
                    number, Manifest.model_validate_json((self._state / f"{number}.receipt").read_bytes())
                )
            except (OSError, ValidationError):
                return None
        return self._manifests[number]

    def record(self, number: int, manifest: Manifest) -> None:
        self._first_release.before_writing()
        if manifest != self.manifest(number):
            self._output.write(
                self._state / f"{number}.receipt", [manifest.model_dump_json().encode()], self.mode
            )
            self._remember(number, manifest)

    def _remember(self, number: int, manifest: Manifest) -> None:
        if len(self._manifests) > _MANIFESTS_KEPT:
            self._manifests.clear()
        self._manifests[number] = manifest

    def failures(self) -> dict[int, str]:
        """Return the reason for each page of the latest input that failed and was not extracted since."""
        whole = self.manifest(DOCUMENT)
        if not whole:
            return {}
        return {n: reason for n, reason in whole.failed.items() if not self.is_from(n, whole.content)}

    def asked(self) -> list[int]:
        """Return the pages that were selected from the latest version of the input."""
        whole = self.manifest(DOCUMENT)
        if not whole:
            return []
        if whole.asked:
            return PageSelection(whole.asked).among(whole.page_count)
        return migrations.pages_asked(self._output.root, self.name, whole)

    def gaps(self) -> dict[int, str]:
        """Return the reason for each missing page: unfinished, outdated or failed."""
        whole, numbers = self.manifest(DOCUMENT), self.numbers()
        if not whole:
            return {}
        unfinished = set(self.asked()).difference(numbers)
        stale = [number for number in self.outdated() if number <= (whole.page_count or number)]
        return dict.fromkeys(unfinished, _UNFINISHED) | dict.fromkeys(stale, _STALE) | self.failures()

    def attachment(self) -> tuple[int, ...]:
        whole = self.manifest(DOCUMENT)
        return whole.attachment if whole else ()

    def outdated(self) -> list[int]:
        """The stored pages that are from an earlier version of the input."""
        whole = self.manifest(DOCUMENT)
        manifests = ((number, self.manifest(number)) for number in self.numbers())
        return [number for number, page in manifests if whole and page and not page.has_pages_of(whole)]

    def current(self) -> list[int]:
        """Return the stored pages that are from the latest version of the input."""
        return sorted(set(self.numbers()).difference(self.outdated()))

    def is_from(self, number: int, content: str) -> bool:
        """Whether a page is stored, and was extracted from the input with this hash."""
        manifest = self.manifest(number)
        return manifest is not None and manifest.content == content

    # Stored extractions.

    def store(
        self, number: int, record: bytes, figures: Mapping[str, bytes], picture: bytes | None, made: Manifest
    ) -> None:
        """Store an extraction's JSON, replacing any earlier one. `made` records its input and settings."""
        earlier = self.manifest(number)
        files = {**figures, _EXTRACTED: record}
        for name, data in files.items():
            self._output.write(self._stored_path(number, name), [data], self.mode)
        if picture:
            self.store_picture(number, picture)
        stored = {name: zlib.crc32(data) for name, data in files.items()}
        visible = {name: crc for name, crc in earlier.files.items() if name[0] != "."} if earlier else {}
        replaced = earlier.replaced if earlier else {}
        self.record(
            number, made.model_copy(update={"stored": stored, "files": visible, "replaced": replaced})
        )
        if earlier:
            obsolete = {*earlier.stored, migrations.RECORD} - stored.keys()
            if earlier.content != made.content and not picture:
                obsolete.add(_PICTURE)
            self._unstore(number, obsolete)

    def is_intact(self, number: int, manifest: Manifest) -> bool:
        stored = manifest.stored.items()
        return bool(stored) and all(checksum(self._stored_path(number, name)) == crc for name, crc in stored)

    def migrate(self, page: ExtractedPage) -> None:
        """Convert a page that an earlier release stored to the current form."""
        if (manifest := self.manifest(page.number)) and not manifest.stored:
            self.store(page.number, page.to_json(), self.figures(page.page), None, manifest)

    def read(self, number: int) -> ExtractedPage:
        """Return the extraction, unfinished and uncorrected. Raises InputError if it is gone or damaged."""
        try:
            if not (manifest := self.manifest(number)):
                raise FileNotFoundError
            if manifest.stored:
                stored = ExtractedPage.model_validate_json(self._stored_path(number, _EXTRACTED).read_bytes())
                stored.page.source = self.name  # the document may have been moved aside
                return stored
            return self._first_release.page(number, manifest)
        except (OSError, ValidationError) as error:
            raise InputError("its stored record is missing or damaged; parse the input again") from error

    def figure(self, name: str) -> bytes | None:
        """Return a figure's PNG, given its block's `image` path, or None if there is none."""
        if not is_inside(name):
            return None
        places = self._state / PurePosixPath(name).name, self._first_release.figure(name)
        return next((path.read_bytes() for path in places if path.is_file()), None)

    def figures(self, page: Page) -> dict[str, bytes]:
        names = (owner.image or "" for owner in with_images(page.blocks))
        return {name: png for name in names if (png := self.figure(name))}

    def picture(self, number: int) -> bytes | None:
        path = self._stored_path(number, _PICTURE)
        return path.read_bytes() if path.is_file() else None

    def store_picture(self, number: int, jpeg: bytes) -> None:
        self._output.write(self._stored_path(number, _PICTURE), [jpeg], self.mode)

    def correction_path(self, number: int) -> Path:
        return self._stored_path(number, _CORRECTION)

    def write(self, path: Path, data: bytes) -> None:
        self._output.write(path, [data], self.mode)

    def _stored_path(self, number: int, name: str) -> Path:
        return self._state / (f"{number}{name}" if name.startswith(".") else PurePosixPath(name).name)

    def _unstore(self, number: int, names: Iterable[str]) -> None:
        with writing_to(self._state):
            for name in filter(is_inside, names):
                self._stored_path(number, name).unlink(missing_ok=True)

    # Output files.

    def json_path(self, number: int) -> Path:
        """Return the file that the user edits to correct a page."""
        return self._folder / _json_name(number)

    def has_json(self, number: int) -> bool:
        manifest = self.manifest(number)
        return (
            manifest is not None and _json_name(number) in manifest.files and self.json_path(number).is_file()
        )

    def changed_json(self, number: int) -> bytes | None:
        """Return a page's JSON file, if it differs from what was written."""
        if not self.has_json(number) or not (manifest := self.manifest(number)):
            return None
        path = self.json_path(number)
        try:
            data = path.read_bytes()
            # A run that was killed may have left the file that it was about to replace.
            is_older = path.stat().st_mtime_ns <= (self._state / f"{number}.receipt").stat().st_mtime_ns
        except OSError as error:
            raise InvalidEditError(f"{path} can't be read: {error.strerror}") from error
        ours = manifest.files[path.name], manifest.replaced.get(path.name) if is_older else None
        return None if zlib.crc32(data) in ours else data

    def allow_replacing(self, number: int, crc: int) -> None:
        """Allow a page's JSON with this checksum to be overwritten, though the manifest has another."""
        self._replaceable[_json_name(number)] = crc

    def keep_aside(self, path: Path) -> None:
        copy = unused_name_for(path)
        log.warning("%s was changed since pagelift wrote it; your version is kept as %s", path, copy.name)
        with writing_to(copy):
            path.rename(copy)

    def are_files_intact(self, manifest: Manifest) -> bool:
        return all(checksum(self._folder / name) == crc for name, crc in manifest.files.items())

    def publish(self, number: int, files: Mapping[str, bytes], remove_others: bool) -> None:
        """Write a page's files. With `remove_others`, then delete its earlier files that are not among them.

        A file that can't be replaced raises BlockedFileError, once the others are written.
        """
        manifest = self.manifest(number)
        assert manifest
        # Even with no file in it, the folder is how `export` finds the document.
        with writing_to(self._folder):
            make_folder(self._folder, self.mode)
        checksums = {name: zlib.crc32(data) for name, data in files.items()}
        changed = [name for name, crc in checksums.items() if checksum(self._folder / name) != crc]
        blocked: dict[str, BlockedFileError] = {}
        for name in changed:
            with _noting(blocked, name):
                self._keep_if_edited(name, manifest)
        for name in blocked:  # it must still pass for edited next time
            changed.remove(name)
            del checksums[name]
        if changed or not checksums.items() <= manifest.files.items():
            manifest = self._listing(number, manifest, checksums)
        for name in changed:
            with _noting(blocked, name):
                self._output.write(self._folder / name, [files[name]], self.mode)
        if blocked:
            raise next(iter(blocked.values()))
        if remove_others and (obsolete := manifest.files.keys() - files.keys()):
            self._remove_files(obsolete, manifest)
            self.record(number, manifest.model_copy(update={"files": checksums}))

    def publish_document(self, name: str, pieces: Iterable[bytes]) -> None:
        def before_replacing(crc: int) -> None:
            manifest = self.manifest(DOCUMENT)
            assert manifest
            if checksum(self._folder / name) != crc:
                self._keep_if_edited(name, manifest)
            self._listing(DOCUMENT, manifest, {name: crc})

        self._output.write(self._folder / name, pieces, self.mode, before_replacing)

    def remove(self, number: int) -> None:
        if manifest := self.manifest(number):
            self._remove_files([name for name in manifest.files if name[0] != "."], manifest)
            self._unstore(number, [*manifest.stored, migrations.RECORD, _PICTURE, ".receipt"])
            del self._manifests[number]

    def _listing(self, number: int, manifest: Manifest, checksums: dict[str, int]) -> Manifest:
        """Put files in the manifest, before they are written."""
        present = {name: checksum(self._folder / name) for name in checksums}
        replaced = manifest.replaced | {name: crc for name, crc in present.items() if crc is not None}
        manifest = manifest.model_copy(update={"files": manifest.files | checksums, "replaced": replaced})
        self.record(number, manifest)
        return manifest

    def _remove_files(self, names: Iterable[str], manifest: Manifest) -> None:
        for name in filter(is_inside, names):
            self._keep_if_edited(name, manifest)
            with writing_to(self._folder):
                (self._folder / name).unlink(missing_ok=True)
            if "/" in name:
                with contextlib.suppress(OSError):  # only if that has left it empty
                    (self._folder / name).parent.rmdir()

    def _keep_if_edited(self, name: str, manifest: Manifest) -> None:
        path = self._folder / name
        known = None, manifest.files.get(name), manifest.replaced.get(name), self._replaceable.get(name)
        if checksum(path) not in known and not self._first_release.is_unedited(name, manifest):
            self.keep_aside(path)


def _json_name(number: int) -> str:
    return f"{page_stem(number)}.json"


def unused_name_for(path: Path) -> Path:
    """Return the path at which the user's version of a file is kept, such as `document.edited.md`."""
    copies = (path.with_stem(f"{path.stem}.edited{f'-{n}' if n > 1 else ''}") for n in count(1))
    return next(copy for copy in copies if not copy.exists())


@contextlib.contextmanager
def _noting(blocked: dict[str, BlockedFileError], name: str) -> Iterator[None]:
    try:
        yield
    except BlockedFileError as error:
        blocked[name] = error
