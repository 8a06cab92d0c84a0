"""The text of a vector picture: SVG, or Windows' EMF and WMF, in which Office keeps pasted tables and diagrams."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from pagelift.inputs.structured.archive import Node, name_of, parse_xml
from pagelift.inputs.structured.text import Text

_PLACEABLE = b"\xd7\xcd\xc6\x9a"  # a WMF may have this header before its own
_PLACEABLE_LENGTH = 22
_EMF_TEXT, _EMF_BITMAP = 84, 81  # EMR_EXTTEXTOUTW and EMR_STRETCHDIBITS
_WMF_TEXT, _WMF_BITMAP = 0x0A32, 0x0F43  # META_EXTTEXTOUT and META_STRETCHDIB
_GLYPH_INDEXES = 0x10  # an option of a text record, which then has no characters
_HAS_RECTANGLE = 0x06


class Drawn(NamedTuple):
    text: str = ""
    bitmap: bytes = b""  # the largest one in it, as a DIB


class _Run(NamedTuple):
    x: int
    y: int
    width: int  # 0 if it is not known
    text: str


def read_drawn(data: bytes) -> Drawn | None:
    """Return a vector picture's text and largest bitmap, or None if it is not a vector picture."""
    if data[40:44] == b" EMF":
        records = _emf(data)
    elif data.startswith((_PLACEABLE, b"\x01\x00\x09\x00")):
        records = _wmf(data[_PLACEABLE_LENGTH * data.startswith(_PLACEABLE) :])
    else:
        with suppress(etree.XMLSyntaxError):
            return Drawn(svg_text(parse_xml(data))) if b"<svg" in data[:2000] else None
        return None
    found: list[_Run | bytes] = []
    with suppress(struct.error):  # it is cut short
        found.extend(records)
    bitmap = max((item for item in found if isinstance(item, bytes)), key=len, default=b"")
    return Drawn(_lines([item for item in found if isinstance(item, _Run)]), bitmap)


def svg_text(picture: Node) -> str:
    labels = (" ".join(node.itertext()) for node in picture.iter() if name_of(node) == "text")
    return Text("\n".join(labels)).with_spans()[0]


def _lines(runs: list[_Run]) -> str:
    """Join text runs into lines, in drawing order.

    A run that begins where the last one ended continues its word.
    """
    text = Text()
    for _, row in groupby(runs, lambda run: run.y):
        end = None
        for run in row:
            slack = run.width / max(1, len(run.text)) / 4
            text.add(("" if end is not None and abs(run.x - end) <= slack else " ") + run.text)
            end = run.x + run.width
        text.add("\n")
    return text.with_spans()[0]


def _emf(data: bytes) -> Iterator[_Run | bytes]:
    start = 0
    while start < len(data):
        kind, size = struct.unpack_from("<II", data, start)
        record, start = data[start : start + size], start + max(8, size)
        if kind == _EMF_TEXT:
            x, y, count, at, options, widths_at = struct.unpack_from("<iiIII16xI", record, 36)
            if not options & _GLYPH_INDEXES:
                width = sum(struct.unpack_from(f"<{count}i", record, widths_at)) if widths_at else 0
                yield _Run(x, y, width, record[at : at + 2 * count].decode("utf-16-le", "replace"))
        elif kind == _EMF_BITMAP:
            head_at, head_size, bits_at, bits_size = struct.unpack_from("<4I", record, 48)
            yield record[head_at : head_at + head_size] + record[bits_at : bits_at + bits_size]


def _wmf(data: bytes) -> Iterator[_Run | bytes]:
    start = 18
    while start < len(data):
        words, kind = struct.unpack_from("<IH", data, start)
        record, start = data[start : start + 2 * words], start + max(6, 2 * words)
        if kind == _WMF_TEXT:
            y, x, count, options = struct.unpack_from("<hhHH", record, 6)
            at = 22 if options & _HAS_RECTANGLE else 14
            widths = record[at + count + count % 2 :][: 2 * count]
            width = sum(struct.unpack(f"<{len(widths) // 2}h", widths))
            yield _Run(x, y, width, record[at : at + count].decode("cp1252", "replace"))
        elif kind == _WMF_BITMAP:
            yield record[28:]
