"""The table of the kinds of input. A file's kind is told by its content."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pagelift.config.settings import Limits
from pagelift.inputs.unsupported import other_content
from pagelift.records.errors import InputError, LimitError

if TYPE_CHECKING:
    from pagelift.inputs.base import InputFile

_HEAD = 4096  # bytes that are looked at


@dataclass(frozen=True)
class InputKind:
    opener: str  # its InputFile, as module:name in this package; imported only when it is used
    description: str
    suffixes: str
    signature: bytes  # a pattern for the start of the file
    is_picture: bool = False  # every page needs OCR
    late_signature: bytes | None = (
        None  # a pattern that may stand further in, unless the file is something else
    )


KINDS = (
    # Viewers allow junk, such as a mail header, before a PDF's mark.
    InputKind("pdf.file:PdfFile", "a PDF", ".pdf", rb"%PDF-", late_signature=rb"%PDF-\d\.\d\s*[\r\n%]"),
    InputKind(
        "image:ImageFile",
        "a PNG, JPEG, TIFF, HEIC, AVIF, JPEG 2000, BMP, GIF or WebP image",
        ".png .jpg .jpeg .jfif .tif .tiff .bmp .gif .webp .heic .heif .avif .jp2 .jpx .j2k",
        rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP"
        rb"|....ftyp(?:hei[cxms]|hev[cx]|mif1|msf1|avi[fs])|\0\0\0\x0cjP  |\xff\x4f\xff\x51"
        rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
        is_picture=True,
    ),
)


def kind_by_name(path: Path) -> InputKind | None:
    return next((kind for kind in KINDS if path.suffix.lower() in kind.suffixes.split()), None)


def kind_of(path: Path) -> InputKind:
    """Raises InputError, with the cause, for a file that is none of them."""
    head = head_of(path)
    if not head:
        raise InputError("the file is empty (0 bytes)")
    if found := next((kind for kind in KINDS if re.match(kind.signature, head, re.DOTALL)), None):
        return found
    other = other_content(head)
    late = (kind for kind in KINDS if kind.late_signature and re.search(kind.late_signature, head))
    if not other and (found := next(late, None)):
        return found
    wanted = " or ".join(kind.description for kind in KINDS)
    raise InputError(f"{other or 'unrecognised content'}, not {wanted}")


def head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from error


def open_input(path: Path, limits: Limits, password: str | None = None) -> InputFile:
    file: InputFile = resolve_name(f"{__package__}.{kind_of(path).opener}")(path, limits, password)
    if file.page_count > limits.pages:
        file.close()
        raise LimitError(
            f"{file.page_count} pages are more than the limit of {limits.pages}; raise it with --set limits.pages="
        )
    return file
