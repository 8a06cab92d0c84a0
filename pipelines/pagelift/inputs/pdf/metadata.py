"""Read a PDF's metadata and page labels."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime

import pymupdf

from pagelift.inputs.pdf.xmp import Xmp
from pagelift.records.page import Metadata

_DATE = re.compile(r"(?:D:)?(\d{8})(\d{6})?(?:(Z)|([+-]\d\d)'?(\d\d))?")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(-\w{2,8})*")
_UTF_16 = re.compile(r"<FEFF([\da-fA-F]*)>")  # PyMuPDF leaves such a prefix of a label as it is stored
_LONGEST = 1000  # characters


def read_metadata(document: pymupdf.Document) -> Metadata:
    """Read the metadata from the Info dictionary and the catalogue, falling back on XMP."""
    info, xmp = document.metadata or {}, Xmp(document)
    authors = one_line(info.get("author")) or one_line(";".join(xmp.values("dc:creator")))
    language = document.xref_get_key(document.pdf_catalog(), "Lang")[1]
    language = language if _LANGUAGE.fullmatch(language) else xmp.first("dc:language")
    return Metadata(
        title=(one_line(info.get("title")) or one_line(xmp.first("dc:title")))[:_LONGEST] or None,
        authors=[name.strip() for name in authors[:_LONGEST].split(";") if name.strip()],
        created=_date(info.get("creationDate") or "")
        or _iso_date(xmp.first("xmp:CreateDate") or xmp.first("dc:date")),
        language=language if _LANGUAGE.fullmatch(language) else None,
    )


def one_line(text: str | None) -> str:
    """Return a PDF string on one line, without control characters and lone surrogates."""
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text or "").split())


def _date(text: str) -> str | None:
    """A PDF's date, such as D:20310504093000+02'00', in ISO 8601."""
    if not (match := _DATE.match(text)):
        return None
    day, time, zone = match[1], match[2], "".join(filter(None, match.groups()[2:]))
    return _iso_date(f"{day}T{time}{zone}" if time else day)


def _iso_date(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text).replace(microsecond=0)
    except ValueError:
        return None
    return (moment if "T" in text else moment.date()).isoformat()


def page_label(page: pymupdf.Page) -> str | None:
    document = page.parent
    if document.xref_get_key(document.pdf_catalog(), "PageLabels")[0] == "null":
        return None
    with suppress(Exception):  # broken labels are no reason to refuse the page
        return (
            one_line(_UTF_16.sub(lambda match: bytes.fromhex(match[1]).decode("utf-16-be"), page.get_label()))
            or None
        )
    return None
