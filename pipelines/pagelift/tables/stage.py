"""Find the page's tables. Where it is asked for, SLANet reads each from its picture and votes on the borders."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.forms.boxes import box_regions, is_boxed_form
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.canvas import Canvas
from pagelift.inference.context import Context
from pagelift.layout.roles.paragraphs import label_lines
from pagelift.records.items import Region, usual_size
from pagelift.records.state import PageState
from pagelift.tables import slanet
from pagelift.tables.dashes import find_dash
from pagelift.tables.find import FoundTable, find_tables

_DENSE = 0.18  # of a picture's area under text; a chart's labels take far less


def run(page: PageState, context: Context) -> None:
    settings, upright = context.settings.stages.table, page.upright
    if not settings.enabled:
        return
    with context.timed("structure"):
        labels = label_lines(upright.lines, page.regions)
        # A tag says for certain that a heading stands outside any table.
        lines = [line for line in upright.lines if line not in labels or labels[line].declared_by != "tag"]
        regions = {region: _as_told(region, upright.pictures) for region in page.regions}
        told = {line: regions[region] for line, region in labels.items()}
        tables = find_tables(lines, upright.rules, told, page.tagged_tables)
        # The networks know no vertical writing, whose columns look like rows.
        tables = [table for table in tables if table.rules.down or not upright.vertical]
    for table in tables:
        if not table.rotation and is_boxed_form(table.box, table.lines, table.rules, page.fields):
            page.regions += box_regions(table.box, table.lines, table.rules)
            continue
        needs_model = not upright.from_text_layer and not table.rules.down
        if settings.paddle_named or (
            needs_model and context.is_available("table", "tables are read without SLANet")
        ):
            with context.using("table") as model:
                table.regrid([slanet.read_table(model, upright.canvas, table)])
        if not table.rotation and all(line.origin == "ocr" for line in table.lines):
            with context.timed("structure"):
                _add_dashes(table, upright.canvas)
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
