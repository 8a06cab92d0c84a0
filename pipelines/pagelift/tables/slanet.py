"""Run SLANet on a table's image, to vote on its borders."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.imaging import normalise, rescale, rotate_back
from pagelift.inference import samples
from pagelift.inference.engine import Model
from pagelift.records.items import GridCell
from pagelift.tables.find import FoundTable
from pagelift.tables.grid.cells import Places, Slot

# The model stops after 500 tokens, a token for each plain cell and two for each row. Larger tables
# are shown to it in bands of rows, with room to spare for spans.
_MOST_TOKENS = 500
_BAND_TOKENS = 380
_MOST_ROWS = 30  # more are too small to tell apart in its 488 pixels
_SCALE = 2  # pixels to a point


def read_table(model: Model, canvas: Canvas, table: FoundTable) -> Places:
    """Run SLANet on a table, and return a function that maps a box to its predicted row and column."""
    edges = sorted({cell.box.y0 for cell in table.grid.cells} | {table.box.y1})
    step = max(1, min(_MOST_ROWS, _BAND_TOKENS // (table.grid.columns + 2)))
    count = -(-(len(edges) - 1) // step)
    pending = list(pairwise(round(i * (len(edges) - 1) / count) for i in range(count + 1)))
    bands: list[tuple[float, float, list[GridCell]]] = []
    rows_above = 0
    while pending:
        first, last = pending.pop(0)
        band = Box(table.box.x0 - 3, edges[first] - 1, table.box.x1 + 3, edges[last] + 1)
        area = band.rotated_back(-table.rotation).clip(canvas.bounds)
        tokens, frames = predict(model, rotate_back(canvas.draw(_SCALE, area), table.rotation))
        if len(tokens) >= _MOST_TOKENS - 1 and last - first > 1:
            pending[:0] = [(first, (first + last) // 2), ((first + last) // 2, last)]
            continue
        origin = area.rotated_back(table.rotation)
        frames = [frame.scale(1 / _SCALE).shift(origin.x0, origin.y0) for frame in frames]
        cells = cells_from_tokens(tokens, frames, rows_above)
        bands += [(edges[first], edges[last], cells)] if cells else []
        rows_above = max((cell.row + cell.row_span for cell in cells), default=rows_above)

    def place_of(box: Box) -> Slot:
        cell = next((_cell_of(box, own) for top, bottom, own in bands if top <= box.cy <= bottom), None)
        return (cell.row, cell.column) if cell else (-1, -1)

    return place_of


def predict(model: Model, image: Array) -> tuple[list[str], list[Box]]:
    """Run the model, and return the table's HTML tokens and the box of each cell."""
    folder, side, (height, width) = model.folder, model.info.range.opt[2], image.shape[:2]
    small, norm = rescale(image, side / max(height, width)), folder.step("NormalizeImage")
    batch = np.zeros((1, 3, side, side), np.float32)
    batch[..., : small.shape[0], : small.shape[1]] = normalise(
        small[:, :, ::-1], norm.get("mean"), norm.get("std")
    )
    corners, scores = model.engine([batch])
    names = list(folder.config["PostProcess"]["character_dict"])
    if folder.step("TableLabelEncode").get("merge_no_span_structure"):
        if "<td></td>" not in names:
            names.append("<td></td>")
        names = [name for name in names if name != "<td>"]
    names = ["", *names, "end"]
    if len(names) != scores.shape[-1]:
        raise folder.mismatch("character_dict", len(names), scores.shape[-1])
    tokens = list(
        takewhile(lambda token: token != "end", (names[index] for index in scores[0].argmax(axis=1)))
    )
    # The first SLANet gives shares of the picture, and its successors of the padded square.
    size = (width, height) if folder.name == "SLANet" else (max(height, width),) * 2
    cells = (
        corners[0, at].reshape(-1, 2) * size for at, token in enumerate(tokens) if token.startswith("<td")
    )
    return tokens, [Box(*cell.min(axis=0).tolist(), *cell.max(axis=0).tolist()) for cell in cells]


def cells_from_tokens(tokens: Sequence[str], boxes: Sequence[Box], first_row: int) -> list[GridCell]:
    """Lay HTML tokens out as a browser would."""
    rows = "".join(tokens).split("<tr>")[1:]
    cells, covered, frames = [], set[tuple[int, int]](), iter(boxes)
    for row, text in enumerate(rows):
        column = 0
        for attributes, box in zip(re.findall(r"<td([^<]*)", text), frames, strict=False):
            spans = {name: int(count) for name, count in re.findall(r'(row|col)span="(\d+)"', attributes)}
            while (row, column) in covered:
                column += 1
            down, across = min(spans.get("row", 1), len(rows) - row), spans.get("col", 1)
            across = next((step for step in range(across) if (row, column + step) in covered), across)
            covered |= {(row + r, column + c) for r in range(down) for c in range(across)}
            cells.append(GridCell(first_row + row, column, down, across, box))
    return cells


def _cell_of(box: Box, cells: Sequence[GridCell]) -> GridCell:
    """Return the cell that holds most of the box, or else the nearest."""
    return max(
        cells,
        key=lambda c: (round(box.share_in(c.box), 1), -abs(c.box.cx - box.cx) - 3 * abs(c.box.cy - box.cy)),
    )


def sample_fault(model: Model) -> str | None:
    rows, columns = 4, 3
    cells = {(20.0 + 150 * c, 15.0 + 40 * r): samples.DIGITS for r in range(rows) for c in range(columns)}
    tokens, _ = predict(model, samples.picture((440, 170), samples.TYPE_SIZE, cells))
    return None if tokens.count("<tr>") == rows else "miscounts the rows"
