"""A user's corrections to a stored document's pages.

An edit is found by comparing `page-NNNN.json` with its manifest. Before that file is written again, the corrected
page is stored beside the extraction, and stands for the page until the input changes or `--force` is given.
"""

from __future__ import annotations

import contextlib
import logging
import zlib
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from pagelift.document.corrections.blocks import corrected
from pagelift.records.errors import InvalidEditError
from pagelift.records.page import Page
from pagelift.store import migrations
from pagelift.store.folder import writing_to
from pagelift.store.page_file import naming_file, page_from_json
from pagelift.store.stored import StoredDocument, unused_name_for
from pagelift.writers.json import page_json

log = logging.getLogger(__name__)


class _Correction(BaseModel):
    version: int = 1
    page: Page
    is_edited: bool  # False if the page was only accepted
    checksum: int | None = None  # of the user's file that it was made from


class _Edit(NamedTuple):
    page: Page
    checksum: int
    only_accepts: bool


class Corrections:
    """Reads, applies and stores one document's corrections.

    An invalid edit raises InvalidEditError, and is left as it is.
    """

    def __init__(self, document: StoredDocument) -> None:
        self._document = document

    def is_checked(self, number: int) -> bool:
        """Return whether the user has accepted or corrected the page."""
        latest = self._edit(number) or self._stored(number)
        return latest is not None and latest.page.checked is not False

    def has_any(self, number: int) -> bool:
        """Return whether the page is accepted, corrected or has an invalid edit."""
        try:
            return bool(self._edit(number) or self._stored(number))
        except InvalidEditError:
            return True

    def has_new_edit(self, number: int) -> bool:
        """Return whether the page's content has an edit, valid or not, that its other files lack."""
        try:
            return (edit := self._edit(number)) is not None and not edit.only_accepts
        except InvalidEditError:
            return True

    def applied_to(self, page: Page, store: bool = False) -> Page:
        """Return a finished page as the user has corrected it. With `store`, its JSON may then be written again."""
        correction, edit = self._stored(page.page), self._edit(page.page)
        if edit:
            correction = self._correction_from(edit, page, correction)
            if store:
                self._store(page.page, correction)
                self._document.allow_replacing(page.page, edit.checksum)
        if not correction:
            return page
        return correction.page.model_copy(update={"source": page.source, "metadata": page.metadata})

    def accept(self, page: Page) -> None:
        """Mark a page as checked. `page` is the result of `applied_to`."""
        document, number, path = self._document, page.page, self._document.json_path(page.page)
        earlier, edit = self._stored(number), self._edit(number)
        if document.has_json(number) and not (earlier or edit):
            with naming_file(path):  # it has what the user saw, which a later release may finish otherwise
                page = page_from_json(path.read_bytes())
        page = page.model_copy(update={"checked": True})
        checksum = edit.checksum if edit else earlier.checksum if earlier else None
        self._store(number, _Correction(page=page, is_edited=_is_edited(earlier, edit), checksum=checksum))
        if edit:
            document.allow_replacing(number, edit.checksum)
        if document.has_json(number):
            document.publish(number, {path.name: page_json(page)}, remove_others=False)

    def set_aside(self, number: int) -> None:
        """Save a page's correction under another name, before the page is replaced or removed."""
        document, path = self._document, self._document.json_path(number)
        with contextlib.suppress(InvalidEditError):
            if (correction := self._stored(number)) and correction.is_edited:
                document.write(copy := unused_name_for(path), page_json(correction.page))
                log.warning("%s is replaced; your correction is kept as %s", path, copy.name)
        if document.changed_json(number) is not None:
            if self.has_new_edit(number):
                document.keep_aside(path)
            else:
                with writing_to(path):
                    path.unlink()
        self._store(number, None)

    def _correction_from(self, edit: _Edit, page: Page, earlier: _Correction | None) -> _Correction | None:
        manifest = self._document.manifest(page.page)
        if earlier and edit.page.checked is not None:
            before = earlier.page
        elif manifest and not manifest.stored:
            before = migrations.pictures_of(page)
        else:  # Only a corrected page has `checked`. An editor that stayed open may still hold the extracted one.
            before = page
        if edit.page == before and edit.page.checked is None:  # the user has put back what was extracted
            return None
        with naming_file(self._document.json_path(page.page)):
            result = edit.page if edit.only_accepts else corrected(edit.page, before)
        return _Correction(page=result, is_edited=_is_edited(earlier, edit), checksum=edit.checksum)

    def _edit(self, number: int) -> _Edit | None:
        """Return the edit in the page's JSON file, or None if it has none that is not stored yet."""
        document, manifest = self._document, self._document.manifest(number)
        if not manifest or (data := document.changed_json(number)) is None:
            return None
        checksum, written = zlib.crc32(data), manifest.files[document.json_path(number).name]
        with naming_file(document.json_path(number)):
            page = page_from_json(data)
        is_stored = (correction := self._stored(number)) and correction.checksum == checksum
        if is_stored or zlib.crc32(page_json(page)) == written:
            document.allow_replacing(number, checksum)
            return None
        unchecked = page.model_copy(update={"checked": None})
        if page.checked and zlib.crc32(page_json(unchecked)) == written:
            return _Edit(page, checksum, only_accepts=True)
        return _Edit(page if manifest.stored else migrations.without_stale_values(page), checksum, False)

    def _stored(self, number: int) -> _Correction | None:
        path = self._document.correction_path(number)
        try:
            return _Correction.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValidationError) as error:
            raise InvalidEditError(
                f"{path}: the stored correction of page {number} is damaged; delete it, and correct the page again"
            ) from error

    def _store(self, number: int, correction: _Correction | None) -> None:
        path = self._document.correction_path(number)
        if correction:
            self._document.write(path, correction.model_dump_json().encode())
        else:
            with writing_to(path):
                path.unlink(missing_ok=True)


def _is_edited(earlier: _Correction | None, edit: _Edit | None) -> bool:
    return bool((earlier and earlier.is_edited) or (edit and not edit.only_accepts))
