"""Draw a page with its proposed blocks, and list them, for a labeller to correct. LABELLING.md says how."""

from __future__ import annotations

import json
from pathlib import Path

import pymupdf
from PIL import ImageDraw, ImageFont

from pagelift.geometry.boxes import Box, union
from training.layout.loading import cached
from training.real.picking import Picked
from training.real.proposals import Part, Proposed, proposal
from training.real.sources import Source

_SIDE = 1250  # pixels along the picture's longer side
_QUOTED = 26  # characters of a line
_QUOTED_IN_BULK = 12  # the same, in a table or a figure
_COLOURS = {
    "heading": "red",
    "title": "red",
    "table": "green",
    "figure": "darkorange",
    "label": "purple",
    "value": "purple",
}


def write_sheet(documents: Path, folder: Path, name: str, page: Picked) -> None:
    """Write NAME.png and NAME.txt for the labeller, and NAME.json to apply the corrections to."""
    blocks = proposal(cached(page.lines))
    with pymupdf.open(page.source.file_in(documents)) as document:
        shown = document[page.number - 1]
        scale = _SIDE / max(shown.rect[2:])
        image = shown.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).pil_image()
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(13)
    for number, block in enumerate(blocks, 1):
        box, colour = (
            union(part.box for part in block.parts).scale(scale).grow(1),
            _COLOURS.get(block.role, "blue"),
        )
        pen.rectangle(box, outline=colour)
        place = max(box.x0 - 2, 8 * len(str(number))), box.y0
        pen.text(place, str(number), colour, font, anchor="ra", stroke_width=2, stroke_fill="white")
    image.save(folder / f"{name}.png", compress_level=1)
    (folder / f"{name}.txt").write_text(f"== {name}\n{listing(blocks)}\n", encoding="utf-8")
    record = {"source": page.source.record, "number": page.number, "blocks": blocks}
    (folder / f"{name}.json").write_text(json.dumps(record))


def read_sheet(file: Path) -> tuple[Source, int, list[Proposed]]:
    record = json.loads(file.read_text())
    blocks = [
        Proposed(role, [Part(text, Box(*box)) for text, box in parts], describes)
        for role, parts, describes in record["blocks"]
    ]
    return Source.of(record["source"]), record["number"], blocks


def listing(blocks: list[Proposed]) -> str:
    """Return a line for each block, with its numbered parts. A slash marks a new row."""
    rows, count = [], 0
    for number, block in enumerate(blocks, 1):
        row = f"B{number} {block.role}" + ("" if block.describes is None else f" > B{block.describes + 1}")
        length = _QUOTED_IN_BULK if block.role in ("table", "figure") else _QUOTED
        for before, part in zip([block.parts[0], *block.parts], block.parts, strict=False):
            count += 1
            row += f"{' /' if part.box.cy > before.box.y1 else ''} {count}:{part.text[:length].strip()}"
        rows.append(row)
    return "\n".join(rows)
