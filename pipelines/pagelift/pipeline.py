"""The way of one page: read it, find its regions and tables, and build its record."""

from __future__ import annotations

from dataclasses import dataclass

from pagelift.core.arrays import Array
from pagelift.core.canvas import Canvas, ImageCanvas
from pagelift.core.geometry import Box
from pagelift.core.imaging import rotate_back
from pagelift.core.items import Candidate
from pagelift.core.page import BBox, Page
from pagelift.core.state import PageState
from pagelift.core.upright import UprightPage
from pagelift.sources.document import Document
from pagelift.stages import (
    formula,
    layout,
    ocr,
    orientation,
    pymupdf_layout,
    render,
    seal,
    structure,
    table,
    text_layer,
    unwarp,
)
from pagelift.stages.context import Context
from pagelift.structure.blocks import to_blocks

STAGES = (
    text_layer.run,
    render.run,
    orientation.run,
    unwarp.run,
    ocr.run,
    layout.run,
    pymupdf_layout.run,
    seal.run,
    table.run,
    structure.run,
    formula.run,
)
_FIGURE_SCALE, _FORMULA_SCALE = 2.0, 3.0  # pixels to a point


@dataclass
class Parsed:
    """A page's record, with the means to picture it."""

    page: Page
    shown: Canvas  # what the record's boxes refer to
    _sheet: UprightPage
    _candidates: list[Candidate]

    def picture_of(self, block: int, scale: float = _FIGURE_SCALE) -> Array:
        """One block, upright."""
        sheet = self._sheet
        scale = min(scale, sheet.canvas.scale) if isinstance(sheet.canvas, ImageCanvas) else scale
        return rotate_back(
            sheet.canvas.draw(scale, self._candidates[block].box.grow(2)), 270 * sheet.vertical
        )


def parse_page(document: Document, number: int, name: str, models: Context) -> Parsed:
    with models.timed("render"):
        source = document.page(number)
    state = PageState(source, outline=document.outline)
    for stage in STAGES:
        stage(state, models)
    sheet, candidates = state.read, state.blocks
    bounds = source.canvas.bounds

    def place(box: Box) -> BBox:
        x0, y0, x1, y1 = (min(max(0.0, side), bounds[2 + i % 2]) for i, side in enumerate(sheet.on_page(box)))
        return round(x0, 2), round(y0, 2), round(x1, 2), round(y1, 2)

    with models.timed("structure"):
        page = Page(
            source=name,
            page=number,
            width=round(bounds.width, 2),
            height=round(bounds.height, 2),
            unit=source.unit,
            rotation=sheet.rotation,
            frame="page" if state.unwarped is None else "unwarped",
            blocks=to_blocks(candidates, place),
            stages=dict(sorted(models.ran.items())),
            warnings=sheet.warnings,
        )
    flat = state.unwarped
    return Parsed(
        page,
        source.canvas if flat is None else ImageCanvas(flat, flat.shape[1] / bounds.width),
        sheet,
        candidates,
    )
