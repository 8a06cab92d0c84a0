"""Tell a file's type by its content."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

from pagelift.core.errors import InputError

SUFFIXES = frozenset((".pdf", ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp"))
_HEAD = 4096
_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    re.DOTALL,
)
_OTHERS = (
    (rb"(?is)\W*(<\?xml.*?)?<(!doctype html|html|head|body|script)", "an HTML page"),
    (rb"PK\x03\x04", "a ZIP archive or an Office file"),
    (rb"(?s)....ftyp(hei|mif1|avif)", "a HEIC or AVIF picture"),
    (rb"version https://git-lfs", "a Git LFS pointer"),
)


def sniff(path: Path) -> Literal["pdf", "image"]:
    """Tell a PDF from an image. Raises InputError, with the cause, for anything else."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from error
    if not head:
        raise InputError("the file is empty (0 bytes)")
    if _IMAGE.match(head):
        return "image"
    other = next((name for pattern, name in _OTHERS if re.match(pattern, head)), None)
    # Viewers allow junk, such as a mail header, before the mark.
    if not other and re.search(rb"\A%PDF-|%PDF-\d\.\d\s*[\r\n%]", head):
        return "pdf"
    raise InputError(
        f"{other or 'unrecognised content'}, not a PDF or a PNG, JPEG, TIFF, BMP, GIF or WebP image"
    )
