"""Extract records from an output folder. It is only read."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from natsort import natsorted

from pagelift.config.values import show_pages
from pagelift.document.numbers.locales import DateOrder
from pagelift.fields.extract import extract_record, failed_record
from pagelift.fields.record import Record
from pagelift.fields.spec import Spec
from pagelift.records.errors import InputError
from pagelift.search.snapshot import Snapshot
from pagelift.store.manifest import DOCUMENT
from pagelift.store.reader import StoredPages
from pagelift.store.report import reported_inputs
from pagelift.store.stored import StoredDocument
from pagelift.system.permissions import UNRESTRICTED


def stored_record(document: StoredDocument, spec: Spec, date_order: DateOrder | None = None) -> Record:
    """Return a document's record, with the user's corrections. What can't be read is named in its `error`."""
    if not (manifest := document.manifest(DOCUMENT)):
        return failed_record(document.name, spec, "its manifest is damaged; parse the input again")
    reader = StoredPages(document)
    try:
        pages = [extracted.page for extracted in reader]
    except InputError as error:
        return failed_record(document.name, spec, str(error))
    record = extract_record(document.name, pages, reader.errors, spec, manifest.language, date_order)
    if not record.error and len(pages) < manifest.page_count:
        parsed = show_pages(page.page for page in pages)
        record.warning = f"only a part was parsed: {parsed} of {manifest.page_count} pages"
    return record


class StoredRecords:
    """The records of an output folder, or of a folder in it, by name. Inputs that failed have one too."""

    def __init__(self, folder: Path, spec: Spec, date_order: DateOrder | None) -> None:
        self._output, scope, self._stored = Snapshot.of(folder)
        self._spec, self._date_order = spec, date_order
        self._failures = {
            entry.source: next((error.message for error in entry.errors), "")
            or "the run was stopped before this input; parse it again"
            for entry in reported_inputs(self._output.root)
            if Path(entry.source).is_relative_to(scope)
            and (entry.status == "failed" or (entry.status == "pending" and entry.source not in self._stored))
        }
        self.names = natsorted(sorted({*self._stored, *self._failures}))
        self.mode = UNRESTRICTED  # for a file of the records that have been given

    def __iter__(self) -> Iterator[Record]:
        for name in self.names:
            if name in self._failures:
                yield failed_record(name, self._spec, self._failures[name])
            else:
                document = StoredDocument(self._output, name)
                self.mode &= document.mode
                yield stored_record(document, self._spec, self._date_order)
