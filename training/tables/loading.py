"""Read generated pages as the product does, with each word marked by its cell, and wear them as scans are worn."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pymupdf

from pagelift.geometry.boxes import Box, runs, union
from pagelift.geometry.rules import Rules
from pagelift.inputs.marks import visible_rules
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.records.items import Style, TextLine, Word
from training.table_pages.model import number_of


class MarkedPage(NamedTuple):
    lines: list[TextLine]
    rules: Rules


def cell_number(line: TextLine) -> int:
    """A word's cell travels in its link, which no table code looks at."""
    return int(max(line.words, key=lambda word: len(word.text)).style.link or 0)


def cached_pages(document: Path) -> list[MarkedPage]:
    """Read a generated document once, and keep its pages beside it."""
    if not (file := document.with_suffix(".pickle")).exists():
        draft = file.with_suffix(".draft")
        # These pages hide no text, and looking for it would take most of the time.
        with patch("pagelift.inputs.pdf.text.layer.unseen", lambda *_: []):
            draft.write_bytes(pickle.dumps(list(_read_pages(document))))
        draft.replace(file)
    pages: list[MarkedPage] = pickle.loads(file.read_bytes())
    return pages


def _read_pages(path: Path) -> Iterator[MarkedPage]:
    with pymupdf.open(path) as document:
        for number in range(1, len(document) + 1):
            canvas = PdfCanvas.of(document, number)
            layer = read_text_layer(canvas)
            if layer.preview is None:
                continue
            extracted = (
                line for block in canvas.text_page().extractDICT()["blocks"] for line in block["lines"]
            )
            spans = [span for line in extracted for span in line["spans"] if number_of(span["color"])]
            boxes = np.array([span["bbox"] for span in spans]).reshape(-1, 4)
            numbers = [number_of(span["color"]) for span in spans]
            lines = [
                replace(line, words=[_marked(word, boxes, numbers) for word in line.words], drawn=place)
                for place, line in enumerate(layer.lines)
            ]
            yield MarkedPage(lines, visible_rules(layer.drawings.lines, layer.drawings.fills, layer.preview))


def _marked(word: Word, boxes: np.ndarray, numbers: list[int]) -> Word:
    x, y = word.box.cx, word.box.cy
    found = np.flatnonzero(
        (boxes[:, 0] <= x) & (x <= boxes[:, 2]) & (boxes[:, 1] - 0.1 <= y) & (y <= boxes[:, 3] + 0.1)
    )
    return with_cell(word, numbers[found[0]] if len(found) else 0)


def with_cell(word: Word, number: int) -> Word:
    return Word(word.text, word.box, word.spaced, word.style._replace(link=str(number)))


def as_if_scanned(page: MarkedPage, random: Random) -> MarkedPage:
    """With the faults of OCR: rough boxes and sizes, lost dashes, doubtful weight, and broken rules."""
    roughness, loss = random.uniform(0.3, 1.5), random.choice([0, 0.3, 0.8])
    lines = []
    for line in page.lines:
        if len(line.text) == 1 and random.random() < (loss / 8 if line.text.isalnum() else loss):
            continue
        size = line.size * random.lognormvariate(0, 0.07 * roughness)
        is_bold = random.random() < (0.6 if line.bold else 0.04)
        foot = line.box.y1 + random.gauss(0, 0.05 * roughness) * size
        words = []
        for word in line.words:
            x0, x1 = (
                x + random.gauss(inwards, 0.06 * roughness) * size
                for x, inwards in ((word.box.x0, 0.05), (word.box.x1, -0.05))
            )
            box = Box(x0, foot - 1.02 * size, max(x1, x0 + 1), foot)
            words.append(Word(word.text, box, word.spaced, Style(bold=is_bold, link=word.style.link)))
        lines.append(TextLine(words, union(word.box for word in words), size, "ocr"))
    across, down = (
        [rule for rule in some if max(rule.width, rule.height) > 14 and random.random() > 0.04 * roughness]
        for some in (page.rules.across, page.rules.down)
    )
    return MarkedPage(lines, Rules(across, down))


def without_case(page: MarkedPage) -> MarkedPage:
    """As in scripts that have no capitals."""
    lines = [
        replace(
            line, words=[word._replace(text=re.sub("[A-Za-z]{1,2}", "字", word.text)) for word in line.words]
        )
        for line in page.lines
    ]
    return page._replace(lines=lines)


def redrawn(page: MarkedPage, random: Random) -> MarkedPage:
    """As drawn line by line, column by column, or in an order that is not known."""
    way = random.choice(["lines", "lines", "lines", "columns", "unknown", "unknown"])
    if way == "unknown":
        return page._replace(lines=[replace(line, drawn=None) for line in page.lines])
    if way == "lines":
        groups = runs(page.lines, lambda line: (line.box.cy, line.box.cy + line.size / 3))
        ordered = [line for group in groups for line in sorted(group, key=lambda line: line.box.x0)]
    else:
        groups = runs(page.lines, lambda line: (line.box.x0, line.box.cx))
        ordered = [line for group in groups for line in sorted(group, key=lambda line: line.box.cy)]
    return page._replace(lines=[replace(line, drawn=place) for place, line in enumerate(ordered)])
