"""The Word file itself. python-docx holds a whole document in memory, so each block goes to disk as it is made."""

from __future__ import annotations

import shutil
import zipfile
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import BinaryIO

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.xmlchemy import BaseOxmlElement
from lxml import etree

from pagelift.writers.files import FIXED_DATE
from pagelift.writers.word.footnotes import Footnotes
from pagelift.writers.word.styles import add_styles

_BODY_START = b"<w:body>"


class _Picture(Part):
    """A picture that is read only while it is being saved."""

    def __init__(self, name: str, read: Callable[[], bytes | None]) -> None:
        super().__init__(PackURI(f"/word/media/{name}.png"), CONTENT_TYPE.PNG)
        self._read = read

    @property
    def blob(self) -> bytes:
        return self._read() or b""


class Package:
    def __init__(self, body: BinaryIO) -> None:
        """`body` is an empty temporary file."""
        self.document, self._body = docx.Document(), body
        self._numbers = count(1)
        self.footnotes = Footnotes(self.document.part)
        add_styles(self.document)
        properties = self.document.core_properties
        properties.author = properties.comments = ""
        properties.created = properties.modified = FIXED_DATE
        package_relations = self.document.part.package.rels
        for key, relation in list(package_relations.items()):
            if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL:  # it shows python-docx's template
                del package_relations[key]

    def append(self, element: BaseOxmlElement) -> None:
        """Add a finished paragraph or table to the end of the document."""
        self._body.write(etree.tostring(element, encoding="utf-8"))

    def next_number(self) -> int:
        """A number that nothing else in the file has."""
        return next(self._numbers)

    def link_to(self, address: str, in_footnote: bool) -> str:
        """Add a hyperlink relationship, and return its id."""
        key, part = f"link{self.next_number()}", self.footnotes.part if in_footnote else self.document.part
        part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, address, key, is_external=True)
        return key

    def add_picture(self, read: Callable[[], bytes | None]) -> str:
        """Add a PNG, which is read only when the file is saved, and return its relationship id."""
        key = f"image{self.next_number()}"
        self.document.part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, _Picture(key, read), key)
        return key

    def save(self, path: Path) -> None:
        """Save the file, with fixed dates.

        python-docx saves everything but the body, which is then spliced into a copy.
        """
        without_text = path.with_name("without-text")
        self.document.save(str(without_text))
        with zipfile.ZipFile(without_text) as source, zipfile.ZipFile(path, "w") as target:
            for name in source.namelist():
                entry = zipfile.ZipInfo(name, FIXED_DATE.timetuple()[:6])
                entry.compress_type = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
                if name != self.document.part.partname.membername:
                    target.writestr(entry, source.read(name))
                    continue
                before, _, after = source.read(name).partition(_BODY_START)
                entry.file_size = self._body.tell()  # so that zipfile knows whether it needs 64-bit sizes
                self._body.seek(0)
                with target.open(entry, "w") as file:
                    file.write(before + _BODY_START)
                    shutil.copyfileobj(self._body, file)
                    file.write(after)
