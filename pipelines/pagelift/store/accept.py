"""Mark pages of an output folder as checked."""

from __future__ import annotations

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from pagelift.config.load import suggest
from pagelift.config.values import PageSelection, show_pages
from pagelift.records.errors import ConfigError, InputError
from pagelift.store.corrections import Corrections
from pagelift.store.folder import OutputFolder
from pagelift.store.manifest import DOCUMENT
from pagelift.store.reader import StoredPages
from pagelift.store.stored import StoredDocument

_MOST_NAMES = 10  # that a message lists


def accept(root: Path, targets: Sequence[str]) -> dict[str, list[int]]:
    """Mark the targets (DOC or DOC:PAGES) as checked, and return the marked pages by document.

    If any target is invalid, nothing is marked.
    """
    with OutputFolder.existing(root) as output:
        names, wanted = output.documents(), dict[str, set[int]]()
        for target in targets:
            name, pages = _split(target, root, names)
            wanted.setdefault(name, set()).update(_numbers(StoredDocument(output, name), pages, target))
        for name, numbers in wanted.items():
            document = StoredDocument(output, name)
            corrections = Corrections(document)
            if manifest := document.manifest(DOCUMENT):  # so that the next run writes its other files again
                has_new = manifest.has_new_corrections or any(map(corrections.has_new_edit, numbers))
                changes = {
                    "written_with": "",
                    "has_new_corrections": has_new,
                    "asked": show_pages(document.asked()),
                }
                document.record(DOCUMENT, manifest.model_copy(update=changes))
            for extracted in StoredPages(document):
                if extracted.number in numbers:
                    corrections.accept(extracted.page)
    return {name: sorted(numbers) for name, numbers in wanted.items()}


def _split(target: str, root: Path, names: Sequence[str]) -> tuple[str, str | None]:
    """Return a document's name and its pages. A name may hold colons, so the whole target is tried first."""
    head, colon, tail = target.rpartition(":")
    for document, pages in [(target, None), *([(head, tail)] if colon else [])]:
        # The name that the list shows, or the path of the document's folder.
        for path in (root / document, Path(document)):
            folder, top = Path(os.path.realpath(path)), Path(os.path.realpath(root))
            if folder.is_relative_to(top) and (name := folder.relative_to(top).as_posix()) in names:
                return name, pages
    nearest = get_close_matches(head or target, names, _MOST_NAMES, cutoff=0)
    hint = f"; {suggest(head or target, nearest)}" if names else ""
    raise ConfigError(f"--accept {target}: {root} has no such document{hint}")


def _numbers(document: StoredDocument, pages: str | None, target: str) -> list[int]:
    stored = StoredPages(document)
    there = [extracted.number for extracted in stored]
    if pages is None:
        return there
    try:
        numbers = PageSelection(pages).among(max([*there, *stored.errors], default=0))
    except ConfigError as error:
        raise ConfigError(f"--accept {target}: after the colon, give pages such as 3 or 1-3,7") from error
    if missing := next((number for number in numbers if number in stored.errors), None):
        raise InputError(f"--accept {target}: page {missing} is missing: {stored.errors[missing]}")
    if not (found := sorted(set(numbers).intersection(there))):
        raise ConfigError(f"--accept {target}: the parsed pages of {document.name} are {show_pages(there)}")
    return found
