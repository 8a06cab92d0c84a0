"""Open a ZIP archive within the limits, and parse its XML without entities or a network."""

from __future__ import annotations

import io
import math
import zipfile
from contextlib import suppress
from typing import Any, TypeAlias
from xml.parsers import expat

from lxml import etree

from pagelift.config.settings import Limits
from pagelift.config.values import show_size
from pagelift.records.errors import InputError, LimitError

Node: TypeAlias = Any  # an element of lxml, which has no types
_ENCRYPTED = 1  # a flag of an archive's entry
_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
)


def open_archive(content: bytes, limits: Limits) -> zipfile.ZipFile:
    """Open a ZIP archive, and check its size, encryption and compression.

    Only the directory is read, and no entry can unpack to more than the size that it gives there.
    """
    archive = zipfile.ZipFile(io.BytesIO(content))
    if any(entry.header_offset < 0 for entry in archive.infolist()):
        raise zipfile.BadZipFile("a part of the archive is missing")
    if sum(entry.file_size for entry in archive.infolist()) > limits.unpacked_size:
        raise LimitError(
            f"it unpacks to more than the limit of {show_size(limits.unpacked_size)}; "
            "raise it with --set limits.unpacked_size="
        )
    if any(entry.flag_bits & _ENCRYPTED for entry in archive.infolist()):
        raise InputError("the file is encrypted: save it without its password")
    if any(
        entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in archive.infolist()
    ):
        raise InputError("the file was packed again with an unusual compression: save it anew")
    return archive


def refuse_entities(archive: zipfile.ZipFile) -> None:
    """Raise InputError if an XML part declares entities.

    No Office program declares any, and the libraries that read these parts might expand them.
    """

    declared: list[object] = []

    def root_begins(name: str, _: object) -> None:
        if declared and name != "svg":  # drawing programs do declare some in pictures
            raise InputError("it declares XML entities, which are not expanded")
        declared.clear()
        raise StopIteration

    for entry in archive.infolist():
        parser = expat.ParserCreate()
        parser.EntityDeclHandler = lambda name, *_: declared.append(name)
        parser.StartElementHandler = root_begins
        with archive.open(entry) as part, suppress(StopIteration, expat.ExpatError, ValueError, LookupError):
            parser.ParseFile(part)


def parse_xml(data: bytes) -> Node:
    root = etree.fromstring(data, _PARSER)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def name_of(node: Node) -> str:
    """Return an element's tag, without the namespace or a prefix."""
    return str(node.tag).rpartition("}")[2].rpartition(":")[2]


def integer(value: str | None, default: int = 0) -> int:
    """Parse an attribute as an integer, as leniently as office programs do, or return `default`."""
    try:
        number = float(value or "")
    except ValueError:
        return default
    return int(number) if math.isfinite(number) else default
