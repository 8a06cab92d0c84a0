"""Tell which kind of office file something is, whatever its name. LibreOffice is then held to that kind."""

from __future__ import annotations

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import olefile

from pagelift.records.errors import InputError

_LONGEST_PART = 100_000  # bytes that are read of a part that describes the file
_CREATED = re.compile(rb"<(?:dcterms:created|meta:creation-date)[^>]*>(\d{4}-[\d:TZ.+-]+)<")


class Filter(NamedTuple):
    name: str  # LibreOffice's
    component: Literal["writer", "impress"]
    is_zipped: bool = True


RTF = Filter("Rich Text Format", "writer", is_zipped=False)
_BY_PART = {
    "word/document.xml": Filter("MS Word 2007 XML", "writer"),
    "word/document2.xml": Filter("MS Word 2007 XML", "writer"),  # as Word on the web names it
    "ppt/presentation.xml": Filter("Impress MS PowerPoint 2007 XML", "impress"),
    "WordDocument": Filter("MS Word 97", "writer", is_zipped=False),
    "PowerPoint Document": Filter("MS PowerPoint 97", "impress", is_zipped=False),
}
_BY_MEDIA_TYPE = {
    b"application/vnd.oasis.opendocument.text": Filter("writer8", "writer"),
    b"application/vnd.oasis.opendocument.presentation": Filter("impress8", "impress"),
}


def filter_for(path: Path) -> Filter | None:
    """Raises InputError for one that is encrypted."""
    with path.open("rb") as file:
        head = file.read(len(olefile.MAGIC))
    if head.startswith(b"{\\rtf"):
        return RTF
    parts: list[str] = []
    with suppress(OSError, zipfile.BadZipFile):
        if head == olefile.MAGIC:
            with olefile.OleFileIO(str(path)) as storage:
                parts = ["/".join(names) for names in storage.listdir()]
        else:
            with zipfile.ZipFile(path) as archive:
                if found := _BY_MEDIA_TYPE.get(_part(archive, "mimetype").strip()):
                    return found
                parts = archive.namelist()
    if "EncryptedPackage" in parts:
        raise InputError("the Office file is encrypted: save it without its password, or as a PDF")
    return next((found for part, found in _BY_PART.items() if part in parts), None)


def creation_date(path: Path) -> str | None:
    """The PDF's own date is that of the conversion."""
    if not zipfile.is_zipfile(path):
        return None
    with zipfile.ZipFile(path) as archive:
        date = _CREATED.search(_part(archive, "docProps/core.xml") + _part(archive, "meta.xml"))
    return date[1].decode() if date else None


def _part(archive: zipfile.ZipFile, name: str) -> bytes:
    if name not in archive.namelist():
        return b""
    with archive.open(name) as part:
        return part.read(_LONGEST_PART)
