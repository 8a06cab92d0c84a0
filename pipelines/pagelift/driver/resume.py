"""Resume one input in an output folder: choose the pages to extract, and keep or remove earlier ones."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import time
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pagelift import __version__
from pagelift.config.load import default_settings
from pagelift.config.settings import Settings
from pagelift.config.values import show_pages
from pagelift.driver.ordering import PageOrder
from pagelift.inference.models.store import ModelStore
from pagelift.inputs.find import Input
from pagelift.records.errors import InputError, InvalidEditError
from pagelift.runtime.pool import Pool
from pagelift.runtime.prepare import vlm_in_use
from pagelift.runtime.schedule import Job
from pagelift.runtime.tasks import Done, Opened
from pagelift.store.corrections import Corrections
from pagelift.store.folder import OutputFolder
from pagelift.store.manifest import DOCUMENT, Manifest, OutputOptions
from pagelift.store.original import Original
from pagelift.store.owners import Owners
from pagelift.store.publish import Publisher
from pagelift.store.stored import StoredDocument
from pagelift.system.permissions import PRIVATE, mode_after
from pagelift.writers.formats import FORMATS, need_pictures

log = logging.getLogger(__name__)

# Settings that change no page's extraction, or so little that it is not worth doing again.
_INCIDENTAL = {"cache_dir", "offline", "limits", "gpu_memory", "models_dir", "output"}
_COARSEST_CLOCK = 2  # seconds, of any file system


@dataclass(frozen=True)
class FolderRun:
    """The settings and state shared by all of a run's inputs."""

    output: OutputFolder
    owners: Owners
    pool: Pool  # on this machine
    settings: Settings
    formats: frozenset[str]
    flags: Set[str]  # the output options that the command line names
    password: str | None
    force: bool
    fingerprint: str
    at_hand: Set[str]  # the stages whose models are on this machine now

    @cached_property
    def vlm(self) -> str:
        return vlm_in_use(self.settings)

    @cached_property
    def limits_hash(self) -> str:
        """A hash of the limits. An input that was opened under other limits must be checked again."""
        return _hash(self.settings.limits.model_dump(mode="json"))


class DocumentRun:
    def __init__(self, run: FolderRun, item: Input) -> None:
        name = run.owners.claim(item)
        self._run, self._document = run, StoredDocument(run.output, name)
        earlier = self._document.manifest(DOCUMENT)
        # Asking for another format does not lose the first.
        self._formats = run.formats | (set(earlier.formats if earlier else ()) & FORMATS.keys())
        self._exported = _exported_options(earlier, run)
        job = self.job = Job(item, name, figures=True, picture=need_pictures(self._formats))
        job.resumed = bool(earlier) and not run.force
        self._signature, stamp = ("", (0, 0)) if run.password else _signature_of(item, run.limits_hash)
        if earlier and job.resumed and self._signature and earlier.signature == self._signature:
            job.opened = Opened(
                earlier.content, stamp, earlier.page_count, is_structured=earlier.is_structured
            )
        self._original = Original(
            job.name, job.input.path, run.password, run.pool, self._document.is_from, item.attachment
        )
        output = run.settings.output
        options = {kind: output.model_copy(update=self._exported.get(kind)) for kind in self._formats}
        self._publisher = Publisher(
            self._document, options, self._original, run.settings.lang, remove_others=True
        )
        self._corrections = Corrections(self._document)
        self._order: PageOrder | None = None
        self._has_new_pages = self._has_new_edits = False

    def plan(self, selected: Sequence[int]) -> list[int]:
        """Return the selected pages that still need extracting. Call this first, once the input is open."""
        assert self.job.opened
        self._opened, earlier = self.job.opened, self._document.manifest(DOCUMENT)
        self._made = Manifest(
            content=self._opened.digest,
            settings=self._run.fingerprint,
            is_structured=self._opened.is_structured,
        )
        self._document.restrict(PRIVATE if self._opened.needs_password else mode_after(self.job.input.path))
        is_unchanged = earlier and earlier.has_pages_of(self._made)
        self._failed = self._document.failures() if is_unchanged else {}
        asked_before = self._document.asked() if is_unchanged and not self._run.force else []
        self._asked = show_pages([*asked_before, *selected])
        waiting = []
        for number in selected:
            manifest = None if self._run.force else self._document.manifest(number)
            if not manifest or not self._is_finished(number, manifest):
                waiting.append(number)
                continue
            self.job.kept_notices += manifest.notices
            if manifest.warnings and not self._is_checked(number):
                self.job.kept_warnings[number] = manifest.warnings
        stored = self._document.numbers()
        self._has_new_edits = any(map(self._corrections.has_new_edit, stored))
        self._order = PageOrder(self._publisher, stored, waiting, self._is_current)
        return waiting

    def add(self, done: Done) -> None:
        assert self._order
        number = done.page.page
        if not self._has_new_pages:
            self._has_new_pages = True
            self._note(written_with="")
        if self._run.force or not self._is_of_this_file(number):
            self._corrections.set_aside(number)
        self._failed.pop(number, None)
        made = self._made.model_copy(update={"lacked": sorted(done.lacked), "warnings": done.page.warnings})
        made.notices = done.page.notices or []
        made.vlm, made.vlm_could_read = "" if done.missed_vlm else self._run.vlm, list(done.vlm_could_read)
        self._document.store(number, done.record, done.figures, done.picture, made)
        self._order.arrive(number, done.extracted)
        self._order.advance()

    def fail(self, number: int, reason: str) -> None:
        """Record a failed page. If an earlier run extracted it from the same file, that version is kept."""
        assert self._order
        if not self._is_of_this_file(number):
            self._failed[number] = reason
        self._order.arrive(number, None)

    def show_waiting(self, seconds: float) -> None:
        """Write a preview of each page that has waited this long to be finished."""
        if self._order:
            self._order.show_waiting(seconds)

    def finish(self) -> InputError | None:
        """Write every format from all of the folder's pages, unless that is done already.

        Returns an error if one of them could not be made, or an edit is invalid.
        """
        assert self._order
        numbers = self._document.numbers()
        outdated = [number for number in numbers if not self._is_of_this_file(number)]
        output = self._run.settings.output.model_dump()
        options = _hash([sorted(self._formats), output, self._exported, self._failed, self._asked])
        if outdated and len(outdated) == len(numbers):
            return None
        if self._is_written(options, numbers):
            self._note(written_with=options)  # the input may have been touched or moved
            return None
        self._note(written_with="")
        self._settle_outdated(outdated)
        self._order.advance()
        self._publisher.close()
        for number, reason in self._publisher.damaged.items():
            log.warning("%s, page %d: %s", self.job.input.display_name, number, reason)
        unwritten = [*self._publisher.invalid.values(), *self._publisher.unwritten]
        self._note(written_with="" if unwritten or self._original.lacks_pictures else options)
        return InputError("; ".join(unwritten)) if unwritten else None

    def _settle_outdated(self, outdated: list[int]) -> None:
        """Remove the pages of an earlier version of the file if this version is complete; otherwise warn."""
        if outdated and all(map(self._is_of_this_file, range(1, self._opened.page_count + 1))):
            for number in outdated:
                self._corrections.set_aside(number)
                self._document.remove(number)
        elif shown := [number for number in outdated if number not in self._failed]:
            log.warning(
                "%s has changed. The whole-document files leave out the pages that are "
                "still from the earlier version: %s",
                self.job.input.display_name,
                show_pages(shown),
            )

    def _is_finished(self, number: int, manifest: Manifest) -> bool:
        if not manifest.has_pages_of(self._made):
            return False
        if self._corrections.has_any(number):  # it outlasts a change of settings, and of version
            return not manifest.stored or self._document.is_intact(number, manifest)
        if manifest.settings != self._made.settings:
            return False
        # Without --vlm, a page keeps any second reading that it has.
        if (
            self._run.vlm not in ("", manifest.vlm)
            and self._run.settings.stages.vlm.read in manifest.vlm_could_read
        ):
            return False
        return self._run.at_hand.isdisjoint(manifest.lacked) and self._document.is_intact(number, manifest)

    def _is_checked(self, number: int) -> bool:
        with suppress(InvalidEditError):  # it is reported when the document is written
            return self._corrections.is_checked(number)
        return False

    def _is_current(self, number: int) -> bool:
        """Return whether a stored page belongs in the document. One with a damaged manifest is reported when it is read."""
        if self._document.manifest(number):
            return self._is_of_this_file(number)
        return number not in self._failed and number in self._document.numbers()

    def _is_of_this_file(self, number: int) -> bool:
        manifest = self._document.manifest(number)
        return manifest is not None and manifest.has_pages_of(self._made)

    def _is_written(self, options: str, numbers: list[int]) -> bool:
        whole = self._document.manifest(DOCUMENT)
        if not whole or whole.written_with != options:
            return False
        manifests = (whole, *map(self._document.manifest, numbers))
        return all(manifest and self._document.are_files_intact(manifest) for manifest in manifests)

    def _note(self, written_with: str) -> None:
        earlier = self._document.manifest(DOCUMENT) or self._made
        manifest = Manifest(
            content=self._made.content,
            settings=self._made.settings,
            is_structured=self._made.is_structured,
            formats=sorted(self._formats),
            files=earlier.files,
            replaced=earlier.replaced,
            failed=self._failed,
            written_with=written_with,
            has_new_corrections=not written_with and (earlier.has_new_corrections or self._has_new_edits),
            signature=self._signature,
            page_count=self._opened.page_count,
            asked=self._asked,
            attachment=self.job.input.attachment,
            language=self._run.settings.lang,
            options=self._run.settings.output.model_dump(),
            exported=self._exported,
        )
        self._run.owners.record(self.job.name, self.job.input, self._document.mode)
        self._document.record(DOCUMENT, manifest)


def _exported_options(earlier: Manifest | None, run: FolderRun) -> dict[str, OutputOptions]:
    """Return, by format, the options that an export set. They apply until a parse names or changes them."""
    if not earlier or run.force or not earlier.exported:
        return {}
    before, now = earlier.options or default_settings().output.model_dump(), run.settings.output.model_dump()
    untouched = {key for key in now if now[key] == before.get(key)} - run.flags
    return {
        kind: {key: value for key, value in options.items() if key in untouched}
        for kind, options in earlier.exported.items()
    }


def _signature_of(item: Input, limits_hash: str) -> tuple[str, tuple[int, int]]:
    """Return a signature that changes whenever the file does, and the file's size and modification time.

    The signature changes even if the modification time is set back. It is empty where that can't be
    guaranteed.
    """
    try:
        status = os.stat(item.path)  # noqa: PTH116
    except (OSError, ValueError):
        return "", (0, 0)
    stamp = status.st_size, status.st_mtime_ns
    # On Windows, that date is the file's creation. Elsewhere, a second change may yet fall within the same tick.
    is_settled = os.name == "posix" and time.time() - status.st_ctime > _COARSEST_CLOCK
    return _hash([stamp, status.st_ctime_ns, limits_hash]) if is_settled and not item.piped else "", stamp


def fingerprint(settings: Settings) -> str:
    """Hash what extraction depends on besides the input: the version, settings and user's model files."""
    store, weights = ModelStore(settings), []
    for stage in settings.stages_in_use():
        # Downloads are left out: they arrive during a run, and a name always means the same model.
        if settings.models_dir or Path(settings.stages[stage].model).is_absolute():
            files = (
                file for folder in store.at_hand(stage) for file in sorted(folder.path.glob("inference.*"))
            )
            weights += [(f.parent.name, f.name, f.stat().st_size, int(f.stat().st_mtime)) for f in files]
    values = settings.model_dump(mode="json", exclude=_INCIDENTAL)
    del values["stages"]["vlm"]  # it concerns only some pages, whose manifests have it
    return _hash([__version__, values, weights])


def _hash(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
