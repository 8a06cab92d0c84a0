"""Tell a file's type by its content."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

from pagelift.records.errors import InputError

SUFFIXES = frozenset((".pdf", ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp"))
_HEAD = 4096
_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    re.DOTALL,
)
_PDF_AT_START = re.compile(rb"%PDF-\d\.\d\s*[\r\n%]")
_OTHERS = (
    (rb"(?is)\W*(<\?xml.*?)?<(!doctype html|html|head|body|script)", "an HTML page"),
    (rb"PK\x03\x04", "a ZIP archive or an Office file"),
    (rb"(?s)....ftyp(hei|mif1|avif)", "a HEIC or AVIF picture"),
    (rb"version https://git-lfs", "a Git LFS pointer"),
    # These archives may hold a PDF as it is, so near their start that they would pass for it.
    (rb"(?s).{257}ustar|.{100}[0-7 ]{6,7}[ \0]{1,2}[0-7 ]{6,7}[ \0]", "a tar archive"),
    (rb"Rar!\x1a\x07|7z\xbc\xaf|\x1f\x8b|!<arch>\n|07070[127]|MSCF\0", "an archive"),
    (rb"\xd0\xcf\x11\xe0", "an Office file or an Outlook message"),
)


# Documents and archives that can't be parsed, but that a user would miss.
_UNSUPPORTED = {
    "a picture in a format that is not supported": "heic heif avif jp2 jpx j2k jxl dng psd svg",
    "an Office file": "doc docx docm odt rtf pages xls xlsx xlsm ods numbers ppt pptx odp",
    "a document in a format that is not supported": "epub mobi djvu djv xps oxps ps eps html htm mht mhtml",
    "a mail message": "eml msg",
    "an archive": "zip tar tgz gz bz2 xz 7z rar cbz cbr",
}


def unsupported_kind(path: Path) -> str | None:
    """What a file is, if it is a document that can't be parsed."""
    suffix = path.suffix.lower().removeprefix(".")
    if named := next((kind for kind, suffixes in _UNSUPPORTED.items() if suffix in suffixes.split()), None):
        return named
    try:
        return None if suffix else _other_kind(_head_of(path))
    except InputError:
        return None


def _head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from error


def _other_kind(head: bytes) -> str | None:
    return next((name for pattern, name in _OTHERS if re.match(pattern, head)), None)


def sniff(path: Path) -> Literal["pdf", "image"]:
    """Tell a PDF from an image. Raises InputError, with the cause, for anything else."""
    head = _head_of(path)
    if not head:
        raise InputError("the file is empty (0 bytes)")
    if _IMAGE.match(head):
        return "image"
    other = None if _PDF_AT_START.match(head) else _other_kind(head)
    # Viewers allow junk, such as a mail header, before the mark.
    if not other and re.search(rb"\A%PDF-|%PDF-\d\.\d\s*[\r\n%]", head):
        return "pdf"
    raise InputError(
        f"{other or 'unrecognised content'}, not a PDF or a PNG, JPEG, TIFF, BMP, GIF or WebP image"
    )
