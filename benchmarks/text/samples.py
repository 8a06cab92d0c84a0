"""Choose the lines to check in each document, and cache their crops and OCR readings.

The lines come from MuPDF's plain extraction, so the sample stays the same when our text layer changes.
"""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from PIL import Image
from pydantic import BaseModel

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import erase, grey
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.drawings import read_drawings
from pagelift.ocr.pixels.letters import find_print
from pagelift.ocr.rec import recognise

NO_FONT = "(outlines)"
# The keys of the documents whose lines have been looked at, or that have a page in a validation set.
_STUDIED = frozenset(Path(__file__).with_name("studied.txt").read_text("utf-8").split())
_LINES_OF_A_FONT = 5
_MOST_FONTS = 5  # on a page
_SHORTEST_LINE = 3  # characters
_SAME_LINE = (0.3, 0.1)  # ems along and across, by which the pieces of one line are grown to touch
_CROP_HEIGHT = 48  # pixels
_LONGEST_CROP = 100  # times its height
_PRINT_SCALE = 2  # pixels to a point, at which print without text is looked for
_LARGEST_PAGE = 2e6  # square points, for that search
_FEWEST_CURVES = 4


class Document(NamedTuple):
    name: str  # owner/repository/path
    file: Path

    @property
    def key(self) -> str:
        return hashlib.sha256(self.name.encode()).hexdigest()[:8]

    @property
    def part(self) -> str:
        """Faults are studied in the `seen` part, and only counted in the `fresh` one."""
        return "seen" if self.key in _STUDIED else "fresh"


class Line(BaseModel):
    box: Box
    font: str
    plain: str  # MuPDF's own text
    is_sampled: bool = False
    reading: str | None = None  # by OCR, once it has been needed
    score: float = 0


class Sample(BaseModel):
    """One page of a document."""

    page: int
    producer: str
    lines: list[Line]


def pool_documents(pool: Path, folder: Path) -> list[Document]:
    names = (
        f"{repository}/{path}"
        for repository, entry in json.loads(pool.read_bytes()).items()
        for path in entry["paths"]
        if path.lower().endswith(".pdf")
    )
    return sorted((Document(name, folder / name) for name in names), key=lambda document: document.key)


def draw_sample(document: Document, pdf: pymupdf.Document, seed: str) -> Sample:
    """Choose a page at random, and a few lines in each of its fonts."""
    random = Random(document.key + seed)
    number = random.randint(1, pdf.page_count)
    canvas = PdfCanvas.of(pdf, number)
    lines = _plain_lines(canvas)
    lines += _print_without_text(canvas, lines) if lines else []
    by_font = defaultdict(list)
    for line in lines:
        if line.font == NO_FONT or len("".join(line.plain.split())) >= _SHORTEST_LINE:
            by_font[line.font].append(line)
    for own in random.sample(list(by_font.values()), min(_MOST_FONTS, len(by_font))):
        for line in random.sample(own, min(_LINES_OF_A_FONT, len(own))):
            line.is_sampled = True
    return Sample(page=number, producer=(pdf.metadata or {}).get("producer") or "", lines=lines)


def _plain_lines(canvas: PdfCanvas) -> list[Line]:
    """Return the level, painted lines. Pieces that share a baseline and nearly touch are one line."""
    pieces = [
        spans
        for block in canvas.text_page().extractDICT()["blocks"]
        for line in block.get("lines", ())
        if line["dir"][0] > 0.999 and (spans := [span for span in line["spans"] if span["alpha"]])
        if any(span["text"].strip() for span in spans)
    ]
    lines = []
    for group in components(pieces, touching([_baseline(spans) for spans in pieces])):
        group.sort(key=lambda spans: spans[0]["bbox"][0])
        spans = [span for piece in group for span in piece if span["text"].strip()]
        main = max(spans, key=lambda span: len(span["text"]))
        ink = union(span["bbox"] for span in spans)
        size, baseline = min(main["size"], 3 * ink.height), main["origin"][1]
        box = union([ink, (ink.x0, baseline - 0.7 * size, ink.x1, baseline + 0.15 * size)])
        if box.area and box.width < _LONGEST_CROP * box.height and box.share_in(canvas.bounds) > 0.9:
            plain = " ".join("".join(span["text"] for span in piece) for piece in group)
            lines.append(Line(box=box, font=_printable(main["font"]), plain=_printable(plain)))
    return lines


def _printable(text: str) -> str:
    return "".join("\ufffd" if "\ud800" <= character <= "\udfff" else character for character in text)


def _baseline(spans: Sequence[dict[str, Any]]) -> Box:
    main, extent = max(spans, key=lambda span: len(span["text"])), union(span["bbox"] for span in spans)
    along, across = (share * main["size"] for share in _SAME_LINE)
    return Box(extent.x0, main["origin"][1], extent.x1, main["origin"][1]).grow(along, across)


def _print_without_text(canvas: PdfCanvas, lines: Sequence[Line]) -> Iterator[Line]:
    """Yield the rows of letters that are left when text and pictures are erased."""
    if canvas.bounds.area > _LARGEST_PAGE or len(read_drawings(canvas).curves) < _FEWEST_CURVES:
        return
    image = canvas.draw(_PRINT_SCALE).copy()
    known = [*(line.box for line in lines), *(box for box, _ in canvas.images)]
    erase(image, (box.grow(1).scale(_PRINT_SCALE) for box in known))
    for row in find_print(image).rows:
        yield Line(box=row.scale(1 / _PRINT_SCALE), font=NO_FONT, plain="")


def crop_file(work: Path, document: Document, index: int) -> Path:
    return work / "crops" / f"{document.key}-{index}.png"


def read_lines(lines: dict[Path, Line], canvas: PdfCanvas, context: Context) -> None:
    """Give each line its OCR reading, and save its crop in the file that is its key."""
    crops = []
    for file, line in lines.items():
        area = line.box.grow(0.2 * line.box.height, 0.12 * line.box.height)
        crops.append(canvas.draw(_CROP_HEIGHT / area.height, area))
        Image.fromarray(grey(np.array(crops[-1]))).save(file, compress_level=1)
    with context.using("rec") as model:
        readings = recognise(model, context.settings.stages.rec, crops)
    for line, reading in zip(lines.values(), readings, strict=True):
        line.reading, line.score = reading.text, reading.score
