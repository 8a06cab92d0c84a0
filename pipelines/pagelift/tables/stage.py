"""Fill each table with its cells. Where it is asked for, SLANet reads the table's picture and votes on the borders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pagelift.geometry.canvas import Canvas
from pagelift.inference.context import Context
from pagelift.layout.loose import loose_blocks, without_lines
from pagelift.records.items import Candidate, TextLine, usual_size
from pagelift.records.state import PageState
from pagelift.records.text.rows import in_order
from pagelift.tables.dashes import find_dash
from pagelift.tables.pictures import add_pictures

if TYPE_CHECKING:
    from pagelift.tables.find import FoundTable

_IN_TABLE = 0.6  # of a picture's area, for it to be a cell's


def run(page: PageState, context: Context) -> None:
    settings, upright = context.settings.stages.table, page.upright
    decoded = [block for block in page.blocks if block.kind == "table"]
    if not (settings.enabled and decoded):
        return
    with context.timed("structure"):
        from pagelift.tables import find, slanet  # most pages need none of their modules

        tables = find.find_tables(_free_lines(page), upright.rules, decoded)
        # The networks know no vertical writing, whose columns look like rows.
        tables = [table for table in tables if table.rules.down or not upright.vertical]
    for table in tables:
        needs_model = not upright.from_text_layer and not table.rules.down
        if settings.paddle_named or (
            needs_model and context.is_available("table", "tables are read without SLANet")
        ):
            with context.using("table") as model:
                table.regrid([slanet.read_table(model, upright.canvas, table)])
        with context.timed("structure"):
            if not table.rotation and all(line.origin == "ocr" for line in table.lines):
                _add_dashes(table, upright.canvas)
            add_pictures(_fill(page, table, decoded).cells or (), upright, page.fields)
    page.blocks = [
        one
        for block in page.blocks
        for one in ([block] if block.kind != "table" or block.cells else _without_grid(block))
    ]


def _without_grid(block: Candidate) -> list[Candidate]:
    """Convert a table block that got no grid into a figure or paragraphs, whichever the page model rates higher."""
    if block.chances.get("figure", 0) > block.chances.get("paragraph", 0):
        return [replace(block, kind="figure", lines=in_order(block.lines))]
    return loose_blocks(block.lines)


def _free_lines(page: PageState) -> list[TextLine]:
    """Return the lines that may be in a table: all but the headings that PDF tags declare."""
    kept = {line for block in page.blocks if block.declared_by == "tag" for line in block.lines}
    return [line for line in page.upright.lines if line not in kept]


def _fill(page: PageState, table: FoundTable, decoded: Sequence[Candidate]) -> Candidate:
    """Return the table's block. Its frame may have added lines and pictures to those that the decoder gave it."""
    parts = [block for block in decoded if block.box.touches(table.box.rotated_back(-table.rotation))]
    table.fill(block := replace(max(parts or decoded, key=lambda one: one.box.area)))
    others = without_lines(page.blocks, table.lines)
    page.blocks = [one for one in others if one.lines or one.box.share_in(block.box) < _IN_TABLE] + [block]
    for caption in (one for one in others if one.caption_of in parts):
        caption.caption_of = block
    return block


def _add_dashes(table: FoundTable, canvas: Canvas) -> None:
    """Detect missed dashes in the cells that OCR left empty, or in which it read a single character."""
    em = usual_size(table.phrases)
    for cell in table.grid.cells:
        text = "".join(line.text for line in cell.lines)
        if len(text) <= 1 and text not in ("-", "–", "—", "−") and (dash := find_dash(canvas, cell.box, em)):
            cell.lines = [dash]
