"""Tell which format a ZIP archive, a compound file or RTF has, whatever its name."""

from __future__ import annotations

import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import olefile

from pagelift.records.errors import InputError

_LONGEST_MEDIA_TYPE = 100  # bytes
_BY_PART = {
    r"word/document\d*\.xml": "docx",  # Word on the web adds a number
    r"ppt/presentation\.xml": "pptx",
    r"xl/workbook\.xml": "xlsx",
    r"META-INF/container\.xml": "epub",
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "(?i:Workbook|Book)": "xls",
}
_BY_MEDIA_TYPE = {
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.presentation": "odp",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
}


def format_of(path: Path) -> str | None:
    """Return the file's format as its usual suffix. Raises InputError for an encrypted Office file."""
    with path.open("rb") as file:
        head = file.read(len(olefile.MAGIC))
    if head.startswith(b"{\\rtf"):
        return "rtf"
    parts: list[str] = []
    with suppress(OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error):
        if head == olefile.MAGIC:
            with olefile.OleFileIO(str(path)) as storage:
                parts = ["/".join(names) for names in storage.listdir()]
        else:
            with zipfile.ZipFile(path) as archive:
                parts = archive.namelist()
                if "mimetype" in parts:
                    with archive.open("mimetype") as part:
                        media_type = part.read(_LONGEST_MEDIA_TYPE).strip().removesuffix(b"-template")
                    if media_type in _BY_MEDIA_TYPE:
                        return _BY_MEDIA_TYPE[media_type]
    if "EncryptedPackage" in parts:
        raise InputError("the Office file is encrypted: save it without its password, or as a PDF")
    return next(
        (name for pattern, name in _BY_PART.items() if any(map(re.compile(pattern).fullmatch, parts))), None
    )
