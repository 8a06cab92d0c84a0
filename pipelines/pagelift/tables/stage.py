"""Find the page's tables. Where it is asked for, SLANet reads each from its picture and votes on the borders."""

from __future__ import annotations

from pagelift.forms.boxes import box_regions, is_boxed_form
from pagelift.geometry.canvas import Canvas
from pagelift.geometry.rules import grids
from pagelift.inference.context import Context
from pagelift.layout.labels import label_lines
from pagelift.records.items import usual_size
from pagelift.records.state import PageState
from pagelift.tables import slanet
from pagelift.tables.dashes import find_dash
from pagelift.tables.find import FoundTable, find_tables
from pagelift.tables.pictures import add_pictures


def run(page: PageState, context: Context) -> None:
    settings, upright = context.settings.stages.table, page.upright
    if not settings.enabled:
        return
    with context.timed("structure"):
        labels = label_lines(upright.lines, page.regions)
        # A tag says for certain that a heading stands outside any table. So do a form's entries.
        outside = {line for line, one in labels.items() if one.declared_by == "tag" or one.form}
        lines = [line for line in upright.lines if line not in outside]
        for area in grids(upright.rules) if page.fields else ():
            inside = [line for line in lines if area.holds_centre_of(line.box)]
            if is_boxed_form(area, inside, upright.rules, page.fields):
                page.regions += box_regions(area, inside, upright.rules)
                lines = [line for line in lines if line not in inside]
        tables = find_tables(lines, upright.rules, [one for one in page.regions if one.kind == "table"])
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
        page.blocks.append(candidate := table.candidate(labels))
        with context.timed("structure"):
            add_pictures(candidate.cells or (), upright, page.fields)


def _add_dashes(table: FoundTable, canvas: Canvas) -> None:
    """Look into each cell that OCR left empty, or in which it read a single sign."""
    em = usual_size(table.phrases)
    for cell in table.grid.cells:
        text = "".join(line.text for line in cell.lines)
        if len(text) <= 1 and text not in ("-", "–", "—", "−") and (dash := find_dash(canvas, cell.box, em)):
            cell.lines = [dash]
