"""A few numbers that change whenever the networks' features do. They are taken of one made-up page."""

from __future__ import annotations

import re

import numpy as np

from pagelift.document.outline.contents import Contents
from pagelift.document.outline.headings import possible_headings
from pagelift.document.outline.relations import Habits, relations_graph
from pagelift.document.outline.types import describe, headings_graph
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import window
from pagelift.geometry.rules import Rules
from pagelift.layout.model.cuts import ACROSS, DOWN, Blocks, cut_graph
from pagelift.layout.model.features import line_graph
from pagelift.layout.model.stage import page_lines
from pagelift.networks.running import Graph
from pagelift.networks.writing import strip_graph
from pagelift.records.extracted import Evidence, ExtractedPage
from pagelift.records.items import Candidate, Style, TextLine, Word
from pagelift.records.page import Block, Page
from pagelift.tables.grid.lattice import finest_lattice
from pagelift.tables.grid.slot_graph import slot_graph
from pagelift.tables.phrases import phrases

TOLERANCE = 1e-3  # by which the numbers may differ from one machine to another
_SIZE = 10  # points
_LEADING = 13  # points
_LETTER_WIDTH = 5  # points
_PAPER = Box(0, 0, 500, 200)
_PICTURE = Box(390, 20, 480, 90)
_BETWEEN_DIGITS = Box(112, 91, 112, 101)  # "1 2" is one phrase in the table, and two lines on the page
_STRIP = (np.arange(48 * 240).reshape(48, 240) % 251).astype(np.uint8)  # slanting stripes
_MODULUS = 1009  # keeps the hashes of words small
_PROJECTIONS = 3  # numbers for each array of a graph
# Each character has the same width, so the spaces place the words.
_PAGE = """\
Table 2: Fares by route, in thousands of
                     Year ended
Route                2030     May 2031 | Note
1  North quay ....  $ 1,204     (265)  | 12.5 %
2  South quay and      980       —     | [3]
   the islands (by      12     3.4±0.2 | a)
   night)               13     x = 5   | ÉTÉ
• Freight, mail;     1 2   3     -7    | 渡轮
TOTAL                2,209     (272)   | re-
The morning ferry carried more passengers this spring than in any season."""


def sample_graphs() -> dict[str, Graph]:
    """A graph for each network. The two for tables share their features."""
    rows = _PAGE.splitlines()
    right, inner = _LETTER_WIDTH * len(rows[3]), _LETTER_WIDTH * rows[3].index("|")
    across = [Box(0, _LEADING * row - 1, right, _LEADING * row - 1) for row in (1, 3, 8, 9)]
    rules = Rules(across, [Box(inner, _LEADING, inner, _LEADING * 9)])
    lines = [_line(text.replace("|", " "), row) for row, text in enumerate(rows)]
    found = sorted(phrases(lines, rules.down), key=lambda phrase: phrase.box.cy)
    in_table = [phrase for phrase in found if _LEADING < phrase.box.cy < _LEADING * 9]
    found = sorted(phrases(lines, [*rules.down, _BETWEEN_DIGITS]), key=lambda phrase: phrase.box.cy)
    slots = slot_graph(finest_lattice(in_table, rules))
    return {
        "page": _page_graph(found, rules),
        "order": _cut_graph(found, rules),
        **_outline_graphs(lines),
        "borders": slots,
        "spans": slots,
        "script": strip_graph(_STRIP),
    }


def _page_graph(lines: list[TextLine], rules: Rules) -> Graph:
    preview = np.full((int(_PAPER.y1), int(_PAPER.x1), 3), 255, np.uint8)
    preview[window(_PICTURE)] = (40, 90, 160)
    for number, line in enumerate(lines):
        preview[window(line.box.grow(0, -3))] = 5 * number
    return line_graph(page_lines(preview, lines, rules, [_PICTURE], _PAPER))


def _cut_graph(lines: list[TextLine], rules: Rules) -> Graph:
    candidates = [Candidate("heading" if line.bold else "paragraph", line.box, [line]) for line in lines]
    blocks = Blocks.of([*candidates, Candidate("figure", _PICTURE, [])], rules, _SIZE)
    return cut_graph(blocks, {axis: blocks.bands(axis) for axis in (DOWN, ACROSS)})[0]


def _outline_graphs(lines: list[TextLine]) -> dict[str, Graph]:
    blocks = [
        Block(type="heading", text=f"{at % 3 + 1}. {one.text}", bbox=one.box) for at, one in enumerate(lines)
    ]
    evidence = [
        Evidence(size=9 + at % 2, bold=one.bold, top=at / 20, heading_chance=0.7)
        for at, one in enumerate(lines)
    ]
    record = Page(source="", page=2, width=_PAPER.width, height=_PAPER.height, unit="pt", blocks=blocks)
    window = possible_headings(ExtractedPage(page=record, evidence=evidence), Contents())
    return {
        "headings": headings_graph(window, list(map(describe, window))),
        "levels": relations_graph(window[:3], window[3], Habits(window)),
    }


def fingerprint() -> dict[str, list[float]]:
    return {
        name: [value for array in graph if array is not None for value in _projected(array)]
        for name, graph in sample_graphs().items()
    }


def _projected(array: np.ndarray) -> list[float]:
    """Sums with a different weight for each entry, so that a change of order shows too."""
    places = np.arange(1, array.size + 1)
    return [
        round(float(np.sin(places * step) @ np.fmod(array.ravel(), _MODULUS)), 4)
        for step in range(1, _PROJECTIONS + 1)
    ]


def _line(text: str, row: int) -> TextLine:
    top, style = _LEADING * row, Style(bold=row in (2, 8), italic=row == 0)
    boxes = {
        word: Box(_LETTER_WIDTH * word.start(), top, _LETTER_WIDTH * word.end(), top + _SIZE)
        for word in re.finditer(r"\S+", text)
    }
    words = [Word(word[0], box, True, style) for word, box in boxes.items()]
    return TextLine(
        words,
        union(boxes.values()),
        _SIZE,
        "ocr" if row == 6 else "pdf",
        drawn=None if row == 6 else (3 * row) % 10,
    )
