"""The table of input kinds. A file's kind is detected from its content."""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pagelift.config.settings import Limits
from pagelift.inputs.containers import format_of
from pagelift.inputs.older import libreoffice
from pagelift.inputs.unsupported import other_content
from pagelift.records.errors import InputError, LimitError

if TYPE_CHECKING:
    from pagelift.inputs.base import InputFile

_HEAD = 4096  # bytes that are looked at
_WANTED = "a PDF, an image or another supported document"


@dataclass(frozen=True)
class InputKind:
    opener: str  # its InputFile, as module:name in this package; imported only when it is used
    description: str
    suffixes: str
    signature: bytes  # a pattern for the start of the file
    is_picture: bool = False  # every page needs OCR
    late_signature: bytes | None = None  # it may stand further in, unless the file is something else
    is_structured: bool = False  # it states its own structure, and is read without the page model
    formats: str = ""  # for one of the kinds that start alike: the answers of `format_of` that mean it
    # A text format is weak evidence, so it is refused under any name but these and its own suffixes.
    also_named: str | None = None

    @property
    def class_name(self) -> str:
        return f"{__package__}.{self.opener}"

    def fits_name(self, suffix: str) -> bool:
        return self.also_named is None or suffix in ("", *self.suffixes.split(), *self.also_named.split())


def _container(opener: str, description: str, suffixes: str, formats: str) -> InputKind:
    signature = rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf"
    return InputKind(opener, description, suffixes, signature, is_structured=True, formats=formats)


OLDER = _container(
    "older.file:open_converted",
    "an Office file",
    ".doc .dot .rtf .odt .ott .ppt .pps .odp .otp .ods .ots",
    "doc rtf odt ppt odp ods",
)
MAIL = InputKind(
    "web.mail:MailFile",
    "an e-mail message",
    ".eml .mht .mhtml",
    rb"(?i)(?:\xef\xbb\xbf)?(?:From [^\n]*\n)?(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)*?"
    rb"(?:From|Received|Return-Path|Delivered-To|MIME-Version|Subject|Content-Type):",
    is_structured=True,
    also_named=".doc .xls",  # web applications export under these names
)
HTML = InputKind(
    "web.html:HtmlFile",
    "an HTML page",
    ".html .htm .xhtml",
    rb"(?i)(?:\xef\xbb\xbf)?(?:\s|<\?xml[^>]*>|<!--.*?-->)*+"
    rb"<(?:!doctype html|html|head|body|meta|title|style|script|table|div|h1|p)[\s>]",
    is_structured=True,
    also_named=".doc .xls",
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
    _container("office.word.file:WordFile", "an Office file", ".docx .docm .dotx .dotm", "docx"),
    _container("office.slides.file:SlidesFile", "an Office file", ".pptx .pptm .ppsx .ppsm .potx", "pptx"),
    _container("office.sheets.xlsx:WorkbookFile", "an Office file", ".xlsx .xlsm .xltx", "xlsx"),
    _container("office.sheets.xls:OldWorkbookFile", "an Office file", ".xls", "xls"),
    OLDER,
    _container("web.epub:EpubFile", "an EPUB", ".epub", "epub"),
    HTML,
    MAIL,
)


def kind_by_name(path: Path) -> InputKind | None:
    return next((kind for kind in KINDS if path.suffix.lower() in kind.suffixes.split()), None)


def kind_of_format(file_format: str | None) -> InputKind | None:
    return next((kind for kind in KINDS if file_format in kind.formats.split()), None)


def kind_of(path: Path, name: str | None = None) -> InputKind:
    """Detect a file's kind from its content, or raise InputError with the cause.

    `name` is the original name, if `path` is a temporary copy.
    """
    head, named = head_of(path), Path(name or path.name)
    if not head:
        raise InputError("the file is empty (0 bytes)")
    found, claimed = (
        next((kind for kind in KINDS if re.match(kind.signature, head, re.DOTALL)), None),
        kind_by_name(named),
    )
    if (
        found
        and found.formats
        and not (found := kind_of_format(format_of(path)))
        and claimed
        and claimed.formats
    ):
        raise InputError(f"the {claimed.description.partition(' ')[2]} is damaged or truncated")
    if found and (found.also_named is None or found is claimed):
        return found
    other = other_content(head)
    late = (kind for kind in KINDS if kind.late_signature and re.search(kind.late_signature, head))
    if not other and (is_late := next(late, None)):
        return is_late
    if found and found.fits_name(named.suffix.lower()):
        return found
    is_text = b"\0" not in head or head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    if claimed is HTML and is_text and other in (None, HTML.description):  # any text is a fragment of it
        return HTML
    if claimed is MAIL and re.match(rb"[\w-]+: ", head):  # its first headers may be long
        return MAIL
    if found and not claimed:
        raise InputError(
            f"it looks like {found.description}; to parse it so, end its name in {found.suffixes.split()[0]}"
        )
    wanted = claimed.description if claimed and claimed.is_structured else _WANTED
    raise InputError(f"{other or (found and found.description) or 'unrecognised content'}, not {wanted}")


def why_not_convertible(path: Path) -> str | None:
    """Return what this machine lacks to convert a file in an older Office format, or None."""
    with suppress(InputError):
        if kind_of(path) is OLDER:
            return libreoffice.obstacle(libreoffice.FILTERS[format_of(path) or ""].component)
    return None


def head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_HEAD)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from error


def open_input(path: Path, limits: Limits, password: str | None = None, name: str | None = None) -> InputFile:
    file: InputFile = resolve_name(kind_of(path, name).class_name)(path, limits, password)
    if file.page_count > limits.pages:
        file.close()
        raise LimitError(
            f"{file.page_count} pages are more than the limit of {limits.pages}; raise it with --set limits.pages="
        )
    return file
