"""Recognise pagelift's own output, so that it is never taken for input."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

STATE_FOLDER = ".pagelift"  # an output folder is known by this folder in it
_STATE_NAME_LENGTH = 24  # hexadecimal digits
# The output that is itself a document or a picture.
_OUTPUT_NAME = re.compile(
    r"(searchable|document|tables|page-\d{4,}-(\d+|overlay))(\.edited(-\d+)?)?\.(pdf|png|html|docx|xlsx)"
)


def short_hash(text: str, length: int) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:length]


def state_name(document: str) -> str:
    """The name of the folder in STATE_FOLDER that holds a document's stored pages."""
    return short_hash(document, _STATE_NAME_LENGTH)


def is_output_file(path: Path) -> bool:
    """Whether it has one of our names, and lies in the folder of a document that we parsed."""
    if not _OUTPUT_NAME.fullmatch(path.name):
        return False
    folder = path.resolve().parent
    if folder.name == "figures":
        folder = folder.parent
    for root in folder.parents:
        name = folder.relative_to(root).as_posix()
        if any((root / STATE_FOLDER / state_name(spelling)).is_dir() for spelling in (name, name.casefold())):
            return True
    return False
