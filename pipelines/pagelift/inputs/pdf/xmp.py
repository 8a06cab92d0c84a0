"""Read properties from a PDF's XMP metadata, which replaces the Info dictionary in PDF 2.0."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import pymupdf

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
}


class Xmp:
    """A PDF's XMP packet, parsed on first use. A missing or damaged one has no properties."""

    def __init__(self, document: pymupdf.Document) -> None:
        self._document = document

    @cached_property
    def _root(self) -> Any:
        try:
            kind, reference = self._document.xref_get_key(self._document.pdf_catalog(), "Metadata")
            packet = self._document.xref_stream(int(reference.split()[0])) if kind == "xref" else None
            if not packet:
                return None
            from lxml import etree  # imported only when needed

            return etree.fromstring(packet, etree.XMLParser(recover=True, resolve_entities=False))
        except Exception:  # broken metadata is no reason to refuse the pages
            return None

    def values(self, name: str) -> list[str]:
        """The values of a property such as "dc:creator". Of several translations, the default comes first."""
        # Nested descriptions are those of placed pictures and of earlier versions.
        own = "//rdf:RDF/rdf:Description"
        default = self._texts(f"{own}/{name}/rdf:Alt/rdf:li[@xml:lang='x-default']/text()")
        return default or self._texts(f"{own}/@{name} | {own}/{name}/text() | {own}/{name}/*/rdf:li/text()")

    def first(self, name: str) -> str:
        return next(iter(self.values(name)), "")

    def _texts(self, path: str) -> list[str]:
        found = [] if self._root is None else self._root.xpath(path, namespaces=_NAMESPACES)
        return [text.strip() for text in found if text.strip()]
