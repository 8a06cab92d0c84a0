"""EPUB. Each document of its spine, which is usually a chapter, is a page."""

from __future__ import annotations

import posixpath
from pathlib import Path
from urllib.parse import unquote

from pagelift.inputs.structured.archive import open_archive, parse_xml
from pagelift.inputs.structured.file import ContentPage, StructuredFile
from pagelift.inputs.structured.text import Text
from pagelift.inputs.web.html import html_items, print_pages
from pagelift.records.errors import InputError
from pagelift.records.page import Metadata


class EpubFile(StructuredFile):
    def _open(self, content: bytes) -> None:
        self._archive = open_archive(content, self.limits)
        self._names = {name.casefold(): name for name in self._archive.namelist()}
        self._encrypted: set[str] = set()
        container = self._read("META-INF/container.xml")
        path = (
            next((one.get("full-path", "") for one in parse_xml(container).iter("{*}rootfile")), "")
            if container
            else ""
        )
        if not (listing := self._read(path)):
            raise InputError("the EPUB is damaged: its list of chapters is missing")
        if keys := self._read("META-INF/encryption.xml"):
            self._encrypted = {
                _resolved("", one.get("URI", "")) for one in parse_xml(keys).iter("{*}CipherReference")
            }
        package = parse_xml(listing)
        items = {item.get("id"): item for item in package.iter("{*}item")}
        self._chapters = [
            (_resolved(path, item.get("href", "")), item.get("media-type", ""))
            for item in (items.get(entry.get("idref"), entry) for entry in package.iter("{*}itemref"))
        ]
        if not self._chapters:
            raise InputError("the EPUB has no chapters")
        if all(name in self._encrypted for name, _ in self._chapters):
            raise InputError("the EPUB is encrypted (DRM)")
        self.page_count = len(self._chapters)

        def stated(name: str) -> list[str]:
            return [
                text
                for node in package.iterfind(f"{{*}}metadata//{{*}}{name}")
                if (text := str(Text(node.text or "")))
            ]

        title, created, language = (next(iter(stated(name)), None) for name in ("title", "date", "language"))
        self.stated = Metadata(title=title, authors=stated("creator"), created=created, language=language)

    def _read(self, name: str) -> bytes | None:
        stored = self._names.get(name.casefold())
        return self._archive.read(stored) if stored and name not in self._encrypted else None

    def _page(self, number: int) -> ContentPage:
        name, media_type = self._chapters[number - 1]
        if (data := self._read(name)) is None:
            raise InputError(
                f"the chapter {name} is {'encrypted (DRM)' if name in self._encrypted else 'missing from the file'}"
            )
        if media_type.startswith("image/"):
            return ContentPage().add(self.builder.figure(data, None))
        return ContentPage().add(
            html_items(data, self.builder, lambda address: self._read(_resolved(name, address)))
        )

    def print_to(self, target: Path) -> None:
        print_pages(self.path.read_bytes(), "epub", target)


def _resolved(base: str, address: str) -> str:
    """Resolve an address, relative to the entry `base`, to a name in the archive."""
    return posixpath.normpath(
        posixpath.join(posixpath.dirname(base), unquote(address.partition("#")[0]))
    ).lstrip("/")
