"""Make the sanitised copy of a file that LibreOffice is given.

Whatever its settings, LibreOffice follows some links and updates fields.
"""

from __future__ import annotations

import io
import re
import struct
import zipfile
from contextlib import suppress
from itertools import pairwise

import olefile
from lxml import etree

from pagelift.config.settings import Limits
from pagelift.inputs.structured.archive import Node, name_of, open_archive, parse_xml, refuse_entities
from pagelift.inputs.structured.file import as_input_errors

# These fields store no result, or mean more than their result does. The others become the text that was saved.
_KEPT_FIELDS = {
    **{"HYPERLINK": 88, "PAGE": 33, "SYMBOL": 57, "EQ": 49, "EMBED": 58, "SHAPE": 95, "MACROBUTTON": 51},
    **{
        "FORMTEXT": 70,
        "FORMCHECKBOX": 71,
        "FORMDROPDOWN": 83,
        "AUTONUM": 54,
        "AUTONUMLGL": 53,
        "LISTNUM": 90,
    },
}  # each with its number in a DOC file
_KEPT = "|".join(_KEPT_FIELDS)
_OTHER_RTF_FIELD = re.compile(
    rb"(?:\\\*\s*)?\\fldinst(?!(?:[\s{}]|\\[a-z]+-?\d*+)*+(?i:%s)\b)" % _KEPT.encode(), re.ASCII
)
_OTHER_INSTRUCTION = re.compile(rf"^\s*+(?!(?:{_KEPT}|NUMPAGES)\b)(?=[=A-Z])", re.IGNORECASE)
_ODF_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODF_FIELDS = re.compile(
    r"date|time|.*-(?:ref|date|time|duration|cycles|name)|(?:word|character|paragraph|table|image|object|page)-count"
    r"|(?:variable|user-field)-(?:set|get|input)|sequence|expression|table-formula|chapter|conditional-text|user-defined"
    r"|sender-.*|author-initials|(?:initial-)?creator|printed-by|title|subject|description|keywords|database-display"
    r"|dde-connection|drop-down|text-input|bibliography-mark"
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_INSIDE = re.compile(r"(?:#?\./)?(?!/)(?!.*\.\.)[^:%\\]*")  # an address within the file
_CHANGED_PARTS = re.compile(r".*\.rels|(?:.*/)?(?:content|styles)\.xml|word/\w+\.xml|xl/worksheets/\w+\.xml")
# In a DOC file's header: the flag that names its table stream, and where its lists of fields are entered.
_DOC_FLAGS, _SECOND_TABLE, _DOC_LISTS = 10, 0x0200, 154
_FIELD_LISTS = (16, 17, 18, 19, 48, 57, 59)
_FIELD_BEGINS, _FIELD_ENDS = 0x13, 0x15
_READ_AS_TEXT = 91  # HTMLCONTROL, whose result LibreOffice takes as it is. It drops that of an unknown kind


def frozen_copy(content: bytes, file_format: str, limits: Limits) -> bytes:
    """Return a copy without links to other files, and with saved values in place of fields and formulas."""
    if file_format == "rtf":
        return _OTHER_RTF_FIELD.sub(rb"\\*\\unread", content)
    if file_format == "doc":
        return _frozen_doc(content)
    if not content.startswith(b"PK"):
        return content
    out = io.BytesIO()
    with as_input_errors(), open_archive(content, limits) as original, zipfile.ZipFile(out, "w") as copy:
        refuse_entities(original)
        has_charts = file_format == "ods" and any(
            name.endswith("/content.xml") for name in original.namelist()
        )
        for name in original.namelist():
            data = original.read(name)
            if data and _CHANGED_PARTS.fullmatch(name):
                data = _frozen_xml(data, keeps_numbers=has_charts or name != "content.xml")
            copy.writestr(name, data)
    return out.getvalue()


def _frozen_xml(xml: bytes, keeps_numbers: bool) -> bytes:
    """Remove external links, fields and formulas from an XML part.

    Hyperlinks stay, since nothing follows them. `keeps_numbers` is for charts, which need numeric cells.
    """
    root = parse_xml(xml)
    etree.strip_elements(
        root, "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}f", with_tail=False
    )
    for element in root.iter():
        name = name_of(element)
        if name != "a" and not _INSIDE.fullmatch(element.get(_HREF, "")):
            element.set(_HREF, "")
        if element.get("TargetMode") == "External" and not element.get("Type", "").endswith("/hyperlink"):
            element.set("Target", "about:blank")
        if element.tag.startswith(_ODF_TEXT) and _ODF_FIELDS.fullmatch(name) and not len(element):
            element.tag = f"{_ODF_TEXT}span"
            element.attrib.clear()
        elif name == "table-cell":
            _freeze_cell(element, keeps_numbers)
        elif name == "instrText" and element.text:
            element.text = _OTHER_INSTRUCTION.sub(" SAVED", element.text)
        elif name == "fldSimple":
            for key, instruction in element.items():
                element.set(key, _OTHER_INSTRUCTION.sub(" SAVED", instruction))
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8"))


def _freeze_cell(cell: Node, keeps_numbers: bool) -> None:
    """Remove an OpenDocument cell's formula and, unless `keeps_numbers`, its value.

    The displayed text stays. A value would be formatted again, in this machine's locale.
    """
    if cell.find(f"{_ODF_TEXT}p") is not None:
        for key in cell.attrib:
            if key.endswith("}formula" if keeps_numbers else ("}formula", "value", "}currency")):
                del cell.attrib[key]
            elif key.endswith("}value-type") and not keeps_numbers:
                cell.set(key, "string")


def _frozen_doc(content: bytes) -> bytes:
    """Change the type of a DOC file's fields, so that LibreOffice keeps their saved results.

    A file that can't be changed is passed on as it is.
    """
    file = io.BytesIO(content)
    with suppress(OSError, ValueError, IndexError, struct.error):
        storage = olefile.OleFileIO(file, write_mode=True)
        head = storage.openstream("WordDocument").read()
        name = "1Table" if struct.unpack_from("<H", head, _DOC_FLAGS)[0] & _SECOND_TABLE else "0Table"
        table = bytearray(storage.openstream(name).read())
        for index in _FIELD_LISTS:
            start, length = struct.unpack_from("<II", head, _DOC_LISTS + 8 * index)
            count = max(0, length - 4) // 6  # places of four bytes, one more of those, and marks of two
            marks = range(start + length - 2 * count, start + length, 2)
            edges = [at for at in marks if table[at] & 0x1F in (_FIELD_BEGINS, _FIELD_ENDS)]
            for first, second in pairwise(edges):
                # A field with others in it, such as a table of contents, would show their instructions.
                is_innermost = (table[first] & 0x1F, table[second] & 0x1F) == (_FIELD_BEGINS, _FIELD_ENDS)
                if is_innermost and table[first + 1] not in _KEPT_FIELDS.values():
                    table[first + 1] = _READ_AS_TEXT
        storage.write_stream(name, bytes(table))
    return file.getvalue()
