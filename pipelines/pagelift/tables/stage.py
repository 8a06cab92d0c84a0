"""Find the page's tables. Where it is asked for, SLANet reads each from its picture and votes on the borders."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from pagelift.forms.boxes import box_regions, is_boxed_form
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.imaging import normalise, rescale, rotate_back
from pagelift.inference.context import Context
from pagelift.inference.engine import Model
from pagelift.layout.roles.paragraphs import label_lines
from pagelift.records.items import GridCell, Region, usual_size
from pagelift.records.state import PageState
from pagelift.tables.dashes import find_dash
from pagelift.tables.find import FoundTable, find_tables
from pagelift.tables.grid.cells import Places

# The model stops after 500 tokens, a token for each plain cell and two for each row. Larger tables
# are shown to it in bands of rows, with room to spare for spans.
_MOST_TOKENS, _BAND_TOKENS = 500, 380
_MOST_ROWS = 30  # more are too small to tell apart in its 488 pixels
_SCALE = 2
_DENSE = 0.18  # of a picture's area under text; a chart's labels take far less


def run(page: PageState, context: Context) -> None:
    settings, read = context.settings.stages.table, page.read
    if not settings.enabled:
        return
    with context.timed("structure"):
        labels = label_lines(read.lines, page.regions)
        # A tag says for certain that a heading stands outside any table.
        lines = [line for line in read.lines if line not in labels or labels[line].declared_by != "tag"]
        regions = {region: _as_told(region, read.pictures) for region in page.regions}
        told = {line: regions[region] for line, region in labels.items()}
        tables = find_tables(lines, read.rules, told, page.tagged_tables)
        # The networks know no vertical writing, whose columns look like rows.
        tables = [table for table in tables if table.rules.down or not read.vertical]
    for table in tables:
        if not table.rotation and is_boxed_form(table.box, table.lines, table.rules, page.fields):
            page.regions += box_regions(table.box, table.lines, table.rules)
            continue
        needs_model = not read.from_text_layer and not table.rules.down
        if settings.paddle_named or (
            needs_model and context.is_available("table", "tables are read without SLANet")
        ):
            with context.using("table") as model:
                table.regrid([read_table(model, read.canvas, table)])
        if not table.rotation and all(line.origin == "ocr" for line in table.lines):
            with context.timed("structure"):
                _add_dashes(table, read.canvas)
        page.blocks.append(table.candidate(labels))


def _add_dashes(table: FoundTable, canvas: Canvas) -> None:
    """Look into each cell that OCR left empty, or in which it read a single sign."""
    em = usual_size(table.phrases)
    for cell in table.grid.cells:
        text = "".join(line.text for line in cell.lines)
        if len(text) <= 1 and text not in ("-", "–", "—", "−") and (dash := find_dash(canvas, cell.box, em)):
            cell.lines = [dash]


def _as_told(region: Region, pictures: Sequence[Box]) -> Region:
    """Where nothing is drawn, or text is dense, the layout model's "figure" says no more than any other label."""
    if region.kind != "figure":
        return region
    drawn = [box for box in pictures if box.touches(region.box)]
    typed = (line for line in region.lines or () if line.origin == "pdf")  # OCR finds large scraps in any map
    is_dense = sum(line.box.area for line in typed) > _DENSE * union([region.box, *drawn]).area
    return region if drawn and not is_dense else Region("paragraph", region.box)


def read_table(model: Model, canvas: Canvas, table: FoundTable) -> Places:
    """The row and column in which the model sees each of the table's phrases."""
    edges = sorted({cell.box.y0 for cell in table.grid.cells} | {table.box.y1})
    step = max(1, min(_MOST_ROWS, _BAND_TOKENS // (table.grid.columns + 2)))
    count = -(-(len(edges) - 1) // step)
    pending = list(pairwise(round(i * (len(edges) - 1) / count) for i in range(count + 1)))
    places: Places = {}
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
        for phrase in table.phrases:
            if cells and edges[first] <= phrase.box.cy <= edges[last]:
                cell = _cell_of(phrase.box, cells)
                places[phrase] = cell.row, cell.column
        rows_above = max((cell.row + cell.row_span for cell in cells), default=rows_above)
    return places


def predict(model: Model, image: Array) -> tuple[list[str], list[Box]]:
    """A table's HTML tokens, and the box of each cell."""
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
    """The one that holds most of the box, or else the nearest."""
    return max(
        cells,
        key=lambda c: (round(box.share_in(c.box), 1), -abs(c.box.cx - box.cx) - 3 * abs(c.box.cy - box.cy)),
    )
