"""Open a PDF, or raise an error that says why its pages can't be read."""

from __future__ import annotations

import re
from pathlib import Path

import pymupdf

from pagelift.inputs.find import printable
from pagelift.records.errors import InputError
from pagelift.system.files import must_not_stay_open

_MOST_NAMES = 5  # of embedded files, in a message
_NOTICE = re.compile(r"please wait|(?:adobe|acrobat)\W+reader", re.IGNORECASE)


def _open(path: Path, to_extend: bool = False) -> pymupdf.Document:
    if printable(str(path)) == str(path) and (to_extend or not must_not_stay_open(path)):
        return pymupdf.open(path, filetype="pdf")
    # A name that is not UTF-8 can't be handed to MuPDF.
    return pymupdf.open(stream=path.read_bytes(), filetype="pdf")


def needs_password(path: Path) -> bool:
    """Return whether a PDF needs a password.

    The file is opened again, because asking an open document resets its authentication.
    """
    with _open(path) as document:
        return bool(document.needs_pass)


def open_pdf(path: Path, password: str | None, to_extend: bool = False) -> pymupdf.Document:
    """Open and authenticate a PDF, or raise InputError.

    With `to_extend`, the file itself is opened, never a copy in memory, so that it can be saved
    incrementally.
    """
    try:
        document = _open(path, to_extend)
        if document.needs_pass and not document.authenticate(password or ""):
            hint = "the password is wrong" if password else "give its password with --password"
            raise InputError(f"the PDF is encrypted: {hint}")
        if not document.page_count:
            raise InputError("the PDF is damaged or truncated: no pages can be recovered")
        _refuse_portfolio(document)
        _refuse_dynamic_form(document)
    except InputError:
        raise
    except Exception as error:
        raise InputError("the PDF is damaged or truncated, and can't be repaired") from error
    return document


def _refuse_portfolio(document: pymupdf.Document) -> None:
    """Raise InputError for a PDF portfolio. Its own page is only a cover, and must not pass for its content."""
    is_portfolio = (
        document.is_pdf and document.xref_get_key(document.pdf_catalog(), "Collection")[0] != "null"
    )
    if is_portfolio and (names := document.embfile_names()):
        shown = ", ".join(names[:_MOST_NAMES]) + (" and more" if names[_MOST_NAMES:] else "")
        raise InputError(
            f"it is a PDF portfolio, whose content is in embedded files ({shown}); "
            "save those from a PDF viewer or with `pdfdetach -saveall`, and parse them"
        )


def _refuse_dynamic_form(document: pymupdf.Document) -> None:
    """Raise InputError for a dynamic XFA form. Its one page only says that the viewer can't show it."""
    if not document.is_pdf or document.page_count > 1:
        return
    catalog = document.pdf_catalog()
    if document.xref_get_key(catalog, "AcroForm/XFA")[0] == "null" or document[0].first_widget:
        return
    if document.xref_get_key(catalog, "NeedsRendering")[1] == "true" or _NOTICE.search(
        document[0].get_text()
    ):
        raise InputError(
            "it is a dynamic XFA form, whose pages are made by the viewer; "
            "open it in Adobe Reader or Firefox, print it to a PDF, and parse that"
        )
