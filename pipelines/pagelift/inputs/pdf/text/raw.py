"""The lines, spans and characters that MuPDF extracts."""

from __future__ import annotations

from collections.abc import Container
from operator import itemgetter
from typing import NotRequired, TypedDict

from pymupdf import mupdf

from pagelift.inputs.pdf.canvas import PdfCanvas

Edges = tuple[float, float, float, float]
NO_WIDTH = 0.01  # points
_PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_CHARACTER = itemgetter("c")


class RawChar(TypedDict):
    c: str
    origin: tuple[float, float]
    bbox: Edges  # as wide as its advance, and as tall as its ink
    synthetic: bool  # a space that MuPDF made from a gap
    order: NotRequired[int]  # ours, on a page that may have mathematics


class RawSpan(TypedDict):
    chars: list[RawChar]
    font: str
    size: float
    origin: tuple[float, float]
    bbox: Edges
    flags: int
    char_flags: int
    color: int
    alpha: int
    # Ours:
    mono: NotRequired[bool]
    struck: NotRequired[bool]


class RawLine(TypedDict):
    spans: list[RawSpan]
    dir: tuple[float, float]
    wmode: int
    bbox: Edges


def raw_lines(canvas: PdfCanvas) -> list[RawLine]:
    return [
        line for block in canvas.text_page().extractRAWDICT()["blocks"] for line in block.get("lines", ())
    ]


def is_level(line: RawLine) -> bool:
    return line["dir"][0] > 0 and abs(line["dir"][1]) < 0.02 and not line["wmode"]


def is_painted(span: RawSpan) -> bool:
    return bool(span["alpha"] and span["char_flags"] & _PAINTED)


def has_no_width(char: RawChar) -> bool:
    return char["bbox"][2] - char["bbox"][0] < NO_WIDTH


def drop_chars(line: RawLine, ids: Container[int]) -> None:
    """Remove the characters with these ids, and the spans that have no others."""
    for span in line["spans"]:
        span["chars"] = [char for char in span["chars"] if id(char) not in ids]
    line["spans"][:] = [span for span in line["spans"] if span["chars"]]


def text_of(span: RawSpan) -> str:
    return "".join(map(_CHARACTER, span["chars"]))
