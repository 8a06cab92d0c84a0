"""The parts of a DOCX, PPTX or XLSX file. All three are packaged alike, so python-pptx opens each of them."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pptx.exc import InvalidXmlError
from pptx.opc.package import Part
from pptx.package import Package

from pagelift.inputs.older.libreoffice import convert
from pagelift.inputs.structured.archive import Node, name_of, open_archive, parse_xml, refuse_entities
from pagelift.inputs.structured.file import StructuredFile
from pagelift.records.errors import InputError, brief
from pagelift.records.page import Metadata

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
EMUS_IN_A_POINT = 12_700
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


class OfficeFile(StructuredFile):
    is_printed_by_libreoffice = True

    def _main_part(self, content: bytes) -> Part:
        """Check the archive, open it, and note its metadata."""
        archive = open_archive(content, self.limits)
        self.unpacked_size = sum(entry.file_size for entry in archive.infolist())
        refuse_entities(archive)
        try:
            content = _transitional(archive) if _STRICT.search(archive.read("_rels/.rels")) else content
            package = Package.open(io.BytesIO(content))
            main: Part = package.main_document_part
        except (KeyError, ValueError, AttributeError, InvalidXmlError) as error:
            raise InputError(f"the Office file is damaged ({brief(error, 80)})") from error
        for part in package.iter_parts():
            if part.content_type.endswith("core-properties+xml"):
                self.stated = _metadata(xml_of(part))
        return main

    def print_to(self, target: Path) -> None:
        target.write_bytes(convert(self.path, self.limits, to_pdf=True))


def _transitional(archive: zipfile.ZipFile) -> bytes:
    """Convert a Strict Open XML file to the usual (transitional) namespaces."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as copy:
        for name in archive.namelist():
            data = archive.read(name)
            if name.endswith((".xml", ".rels")):
                data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
            copy.writestr(name, data)
    return out.getvalue()


def _metadata(core: Node) -> Metadata:
    stated = {name_of(node): (node.text or "").strip() or None for node in core}
    authors = filter(None, map(str.strip, (stated.get("creator") or "").split(";")))
    return Metadata(
        title=stated.get("title"),
        authors=list(authors),
        created=stated.get("created"),
        language=stated.get("language"),
    )


def xml_of(part: Part) -> Node:
    """Parse a part's XML, keeping one branch of each AlternateContent.

    That is the newer one, unless it has nothing to read.
    """
    root = parse_xml(part.blob)
    for both in reversed(list(root.iter(f"{_MC}AlternateContent"))):
        newer, older = both.find(f"{_MC}Choice"), both.find(f"{_MC}Fallback")
        is_readable = newer is not None and any(True for _ in newer.iter("{*}t", "{*}blip", "{*}chart"))
        for child in list(newer if is_readable or (older is None and newer is not None) else each(older)):
            both.addprevious(child)
        both.getparent().remove(both)
    return root


def each(node: Node | None) -> Iterator[Node]:
    """The children of an element that may be missing."""
    return iter(() if node is None else node)


def value_at(node: Node | None, path: str, attribute: str = "val") -> str | None:
    found = None if node is None else node.find(path)
    return None if found is None else found.get(attribute)


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def part_at(part: Part, key: str | None) -> Part | None:
    """The part that a relationship leads to. A linked file or address is never opened."""
    relation = part.rels.get(key or "")
    return relation.target_part if relation and not relation.is_external else None


def address_at(part: Part, key: str | None) -> str | None:
    relation = part.rels.get(key or "")
    return relation.target_ref if relation and relation.is_external else None


def parts_of(part: Part | None, kind: str) -> list[Part]:
    """Return the related parts whose relationship type ends in `kind`."""
    relations = part.rels.values() if part else ()
    return [one.target_part for one in relations if one.reltype.endswith(f"/{kind}") and not one.is_external]


def related_xml(part: Part | None, kind: str) -> Node | None:
    return next(map(xml_of, parts_of(part, kind)), None)
