"""Draw a table with its proposed grid, and list its lines, for a labeller to correct. LABELLING.md says how."""

from __future__ import annotations

import pickle
from bisect import bisect
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFont, ImageOps

from pagelift.geometry.boxes import Box
from training.tables.drafts import LETTERS, Draft, middle_of

_SIDE = 1300  # pixels along the picture's longer side, at most
_LARGEST_SCALE = 2.2
_CONTEXT = 14  # points of the page around the table
_MARGIN = 22  # pixels, for the numbers and letters
_QUOTED = 30  # characters of a cell's line
_BORDER = (255, 0, 0, 110)


def write_sheet(documents: Path, folder: Path, name: str, draft: Draft) -> None:
    """Write NAME.png and NAME.txt for the labeller, and NAME.pickle to apply the corrections to."""
    _picture(documents, draft).save(folder / f"{name}.png", compress_level=1)
    (folder / f"{name}.txt").write_text(f"== {name}\n{listing(draft)}\n", encoding="utf-8")
    (folder / f"{name}.pickle").write_bytes(pickle.dumps(draft))


def read_sheet(file: Path) -> Draft:
    draft: Draft = pickle.loads(file.read_bytes())
    return draft


def _picture(documents: Path, draft: Draft) -> Image.Image:
    with pymupdf.open(draft.source.file_in(documents)) as document:
        page = document[draft.number - 1]
        area = draft.box.grow(_CONTEXT).clip(Box(*page.rect))
        scale = min(_LARGEST_SCALE, _SIDE / max(area.width, area.height))
        image = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area).pil_image()
    image = ImageOps.expand(image, (_MARGIN, _MARGIN, 0, 0), "white")
    pen, font, table = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(13), draft.table()
    xs, ys = (
        (np.array([low, *inner, high]) - origin) * scale + _MARGIN
        for low, inner, high, origin in (
            (table.box.x0, table.xs, table.box.x1, area.x0),
            (table.box.y0, table.ys, table.box.y1, area.y0),
        )
    )
    for span in set(table.cells().values()):
        pen.rectangle((xs[span.left], ys[span.top], xs[span.right], ys[span.bottom]), outline=_BORDER)
    for letter, (left, right) in zip(LETTERS, pairwise(xs), strict=False):
        pen.text(((left + right) / 2, _MARGIN / 2), letter, "blue", font, anchor="mm")
    for number, line in enumerate(draft.lines, 1):
        place = _MARGIN - 2, (middle_of(line) - area.y0) * scale + _MARGIN
        pen.text(place, str(number), "blue", font, anchor="rm")
    return image


def listing(draft: Draft) -> str:
    """Return each line with its text by columns. A plus marks a line that goes on with the row above."""
    table, rows = draft.table(), []
    cells, starts = table.cells(), np.flatnonzero(draft.starts_row).tolist()
    for at, line in enumerate(draft.lines):
        texts = []
        places = [(cells[bisect(starts, at) - 1, table.slot_of(word.box)[1]], word.text) for word in line]
        for cell, own in groupby(places, lambda place: place[0]):
            text = " ".join(word for _, word in own)
            name = LETTERS[cell.left] + (f"-{LETTERS[cell.right - 1]}" if cell.right - cell.left > 1 else "")
            texts.append(f"{name}:{text if len(text) <= _QUOTED else text[: _QUOTED - 10] + '…' + text[-9:]}")
        rows.append(f"{at + 1}{'' if draft.starts_row[at] else '+'} {' | '.join(texts)}")
    ends = [*starts[1:], len(draft.lines)]
    tall = [
        f"{LETTERS[span.left]}{starts[span.top] + 1}-{LETTERS[span.right - 1]}{ends[span.bottom - 1]}"
        for span in table.spans
        if span.bottom - span.top > 1
    ]
    return "\n".join([*rows, f"head {draft.header_lines}", *([f"span {' '.join(tall)}"] if tall else [])])
