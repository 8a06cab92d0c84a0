"""Write formats from the pages that an output folder holds. No model runs."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from pagelift.config.load import default_settings
from pagelift.config.settings import Settings
from pagelift.config.values import show_pages
from pagelift.inputs.find import printable
from pagelift.runtime.pool import Pool
from pagelift.store.corrections import Corrections
from pagelift.store.folder import OutputFolder
from pagelift.store.manifest import DOCUMENT
from pagelift.store.original import Original
from pagelift.store.owners import Owners
from pagelift.store.publish import Publisher
from pagelift.store.report import unfinished_inputs
from pagelift.store.stored import StoredDocument
from pagelift.system.permissions import mode_after
from pagelift.writers.formats import FORMATS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exported:
    name: str
    pages: int
    errors: dict[int, str]  # by page
    unwritten: Sequence[str] = ()  # files that could not be made, each with the reason
    invalid: Sequence[str] = ()  # edits that can't be used, each with its file and the reason


def export(
    root: Path, formats: Set[str], settings: Settings, pool: Pool, password: str | None
) -> Iterator[Exported]:
    """Write the given formats for each document in an output folder, and yield the outcomes.

    Files of other formats are left as they are, unless their document has a new correction.

    `pool` only opens inputs, for the formats that need them.
    """
    with OutputFolder.existing(root) as output:
        owners, names = Owners(output), output.documents()
        for name in owners.settle_orphans():
            log.warning(
                "%s: its input is no longer at %s", root / name, printable(owners.input_of(name) or "")
            )
        for name in names:
            document = StoredDocument(output, name)
            original = Original(
                name, owners.input_of(name), password, pool, document.is_from, document.attachment()
            )
            yield _export_document(document, formats, settings, original)
        begun = set(names)
        for entry in unfinished_inputs(root):
            if entry.source not in begun:
                yield Exported(entry.source, 0, {}, ["the run was stopped before this input; parse it again"])


def _export_document(
    document: StoredDocument, formats: Set[str], settings: Settings, original: Original
) -> Exported:
    manifest = document.manifest(DOCUMENT)
    if not manifest:
        errors = dict.fromkeys(document.numbers(), "its manifest is damaged; parse the input again")
        return Exported(document.name, 0, errors)
    if original.path:
        document.restrict(document.mode & mode_after(original.path))
    numbers, gaps = document.current(), document.gaps()
    is_corrected = manifest.has_new_corrections or any(map(Corrections(document).has_new_edit, numbers))
    changes = {
        "formats": sorted({*manifest.formats, *formats} & FORMATS.keys()),
        "asked": show_pages(document.asked()),
        "exported": manifest.exported | dict.fromkeys(formats, settings.output.model_dump()),
        "written_with": "",
        "has_new_corrections": is_corrected,
    }
    document.record(DOCUMENT, manifest := manifest.model_copy(update=changes))
    usual = default_settings().output.model_copy(update=manifest.options)
    options = {
        kind: usual.model_copy(update=manifest.exported.get(kind))
        for kind in manifest.formats
        if is_corrected
    }
    options |= dict.fromkeys(formats, settings.output)
    publisher = Publisher(
        document, options, original, settings.lang or manifest.language, remove_others=is_corrected
    )
    for number in numbers:
        if number not in gaps:
            publisher.add(number)
    publisher.close()
    if not (publisher.invalid or publisher.unwritten):
        document.record(
            DOCUMENT,
            (document.manifest(DOCUMENT) or manifest).model_copy(update={"has_new_corrections": False}),
        )
    errors = gaps | publisher.damaged
    written = set(numbers) - errors.keys() - publisher.invalid.keys()
    return Exported(
        document.name,
        len(written),
        dict(sorted(errors.items())),
        publisher.unwritten,
        [*publisher.invalid.values()],
    )
