"""The table of the kinds of input. A file's kind is told by its content."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pagelift.config.settings import Limits
from pagelift.inputs.office import libreoffice
from pagelift.inputs.office.content import filter_for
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
    late_signature: bytes | None = None  # it may stand further in, unless the file is something else
    is_converted: bool = False  # it must be set as a PDF before its pages are known


# Other files start like these too, so `kind_of` looks inside.
OFFICE = InputKind(
    "office.file:OfficeFile",
    "a Word or PowerPoint file",
    ".docx .docm .doc .odt .rtf .pptx .pptm .ppsx .ppt .pps .odp",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf",
    is_converted=True,
)
KINDS = (
    # Viewers allow junk before a PDF's mark, such as a mail header or a web page that a proxy put there.
    InputKind(
        "pdf.file:PdfFile",
        "a PDF",
        ".pdf",
        rb"%PDF-|\s*<.*</(?i:html)>\s*%PDF-\d",
        late_signature=rb"%PDF-\d\.\d\s*[\r\n%]",
    ),
    InputKind(
        "image:ImageFile",
        "a PNG, JPEG, TIFF, HEIC, AVIF, JPEG 2000, BMP, GIF or WebP image",
        ".png .jpg .jpeg .jfif .tif .tiff .bmp .gif .webp .heic .heif .avif .jp2 .jpx .j2k",
        rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP"
        rb"|....ftyp(?:hei[cxms]|hev[cx]|mif1|msf1|avi[fs])|\0\0\0\x0cjP  |\xff\x4f\xff\x51"
        rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
        is_picture=True,
    ),
    InputKind(
        "office.file:EpubFile",
        "an EPUB",
        ".epub",
        rb"PK\x03\x04.{26}mimetype.{0,40}application/epub\+zip",
        is_converted=True,
    ),
    OFFICE,
)


def kind_by_name(path: Path) -> InputKind | None:
    return next((kind for kind in KINDS if path.suffix.lower() in kind.suffixes.split()), None)


def kind_by_signature(head: bytes) -> InputKind | None:
    return next((kind for kind in KINDS if re.match(kind.signature, head, re.DOTALL)), None)


def kind_of(path: Path) -> InputKind:
    """Raises InputError, with the cause, for a file that is none of them."""
    head = head_of(path)
    if not head:
        raise InputError("the file is empty (0 bytes)")
    found = kind_by_signature(head)
    if found and (found is not OFFICE or filter_for(path)):
        return found
    if found and kind_by_name(path) is OFFICE:
        raise InputError("the Office file is damaged or truncated, or is no text or presentation")
    other = other_content(head)
    late = (kind for kind in KINDS if kind.late_signature and re.search(kind.late_signature, head))
    if not other and (found := next(late, None)):
        return found
    wanted = " or ".join(kind.description for kind in KINDS if not kind.is_converted)
    raise InputError(f"{other or 'unrecognised content'}, not {wanted}")


def why_not_convertible(path: Path) -> str | None:
    """For an office file, what this machine lacks to read it."""
    with suppress(InputError):
        if kind_of(path) is OFFICE and (found := filter_for(path)):
            return libreoffice.obstacle(found.component)
    return None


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
