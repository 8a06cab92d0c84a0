"""Copy an office file without its links to other files. LibreOffice follows some of them whatever its settings say."""

from __future__ import annotations

import re
import shutil
import zipfile
import zlib
from pathlib import Path

from lxml import etree

from pagelift.inputs.office.content import RTF, Filter
from pagelift.records.errors import InputError, brief

_CHARACTER_STYLE = (
    rb"\\(?:rtlch|ltrch|fcs|a?f|a?fs|cf|cs|a?b|a?i|ul|a?lang\w*|\w+rsid|noproof|[lh][oi]ch|dbch)\d*\b"
)
# In RTF only hyperlinks and page numbers stay fields. The others show the result that was saved with them.
_OTHER_FIELD = re.compile(
    rb"(?:\\\*\s*)?\\fldinst(?!(?:[\s{]|%s)*(?:HYPERLINK|PAGE|NUMPAGES)[ }])" % _CHARACTER_STYLE
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_INSIDE = re.compile(r"(?:#?\./)?(?!/)(?!.*\.\.)[^:%\\]*")  # an address within the file
_ODF_PARTS = ("content.xml", "styles.xml")
_LARGEST_UNPACKED = 4 << 30  # bytes


def copy_without_links(source: Path, kind: Filter, target: Path) -> None:
    if kind is RTF:
        target.write_bytes(_OTHER_FIELD.sub(rb"\\*\\unread", source.read_bytes()))
    elif kind.is_zipped:
        try:
            _copy_archive(source, target)
        except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError) as error:
            raise InputError(f"the Office file is damaged, or has a password ({brief(error, 80)})") from error
    else:
        shutil.copyfile(source, target)


def _copy_archive(source: Path, target: Path) -> None:
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(target, "w") as copy:
        if sum(entry.file_size for entry in original.infolist()) > _LARGEST_UNPACKED:
            raise InputError("the Office file unpacks to more than 4 GB")
        for entry in original.infolist():
            data = original.read(entry)
            copy.writestr(
                entry.filename,
                _unlinked(data) if data and entry.filename.endswith((".rels", *_ODF_PARTS)) else data,
            )


def _unlinked(xml: bytes) -> bytes:
    """Hyperlinks stay, since nothing follows them."""
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
    for element in root.iter(etree.Element):
        if etree.QName(element).localname != "a" and not _INSIDE.fullmatch(element.get(_HREF, "")):
            element.set(_HREF, "")
        if element.get("TargetMode") == "External" and not element.get("Type", "").endswith("/hyperlink"):
            element.set("Target", "about:blank")
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))
