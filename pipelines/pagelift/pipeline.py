"""The way of one page: read it, find its regions and tables, and build its record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pagelift.config.catalog import PYMUPDF
from pagelift.core.arrays import Array
from pagelift.core.geometry import Box
from pagelift.core.page import BBox, Page
from pagelift.pixels.imaging import turn_back
from pagelift.pixels.stamps import find_stamps
from pagelift.reading.digital import read_digital
from pagelift.reading.models import PageModels
from pagelift.reading.scan import read_scan
from pagelift.reading.sheet import Sheet
from pagelift.sources.canvas import Canvas, ImageCanvas
from pagelift.sources.document import Document, SourcePage
from pagelift.sources.pdf import PdfCanvas
from pagelift.stages import pymupdf_layout
from pagelift.stages.formula import read_formula
from pagelift.stages.layout import find_regions
from pagelift.stages.seal import read_seal
from pagelift.stages.table import read_table
from pagelift.structure.assemble import assemble
from pagelift.structure.blocks import to_blocks
from pagelift.structure.items import Draft, Region
from pagelift.structure.paragraphs import label_lines
from pagelift.structure.rows import usual_turn
from pagelift.structure.tables.find import find_tables

_LAYOUT_SIDE = 1200  # pixels; the models take 800 or fewer
_FIGURE_SCALE, _FORMULA_SCALE = 2.0, 3.0  # pixels to a point


@dataclass
class Parsed:
    """A page's record, with the means to picture it."""

    page: Page
    shown: Canvas  # what the record's boxes refer to
    _sheet: Sheet
    _drafts: list[Draft]

    def picture_of(self, block: int, scale: float = _FIGURE_SCALE) -> Array:
        """One block, upright."""
        sheet = self._sheet
        scale = min(scale, sheet.canvas.scale) if isinstance(sheet.canvas, ImageCanvas) else scale
        return turn_back(sheet.canvas.draw(scale, self._drafts[block].box.grow(2)), 270 * sheet.vertical)


def parse_page(document: Document, number: int, name: str, models: PageModels) -> Parsed:
    with models.timed("render"):
        source = document.page(number)
    sheet = _read(source, models)
    regions = _regions(sheet, models)
    settled = _seals(sheet, regions, models) if models.settings.stages.seal.enabled else []
    with models.timed("structure"):
        settled += _tables(sheet, regions, models) if models.settings.stages.table.enabled else []
        drafts = assemble(
            sheet.lines, regions, sheet.pictures, settled, sheet.canvas.bounds, document.outline, number
        )
        drafts += [Draft("footer", line.box, [line]) for line in sheet.watermarks]
    for draft in drafts if models.settings.stages.formula.enabled else ():
        if draft.kind == "formula":
            with models.using("formula") as model:
                draft.latex = read_formula(model, sheet.canvas.draw(_FORMULA_SCALE, draft.box.grow(2)))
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
            frame="page" if sheet.unwarped is None else "unwarped",
            blocks=to_blocks(drafts, place),
            stages=dict(sorted(models.ran.items())),
            warnings=sheet.warnings,
        )
    flat = sheet.unwarped
    return Parsed(
        page,
        source.canvas if flat is None else ImageCanvas(flat, flat.shape[1] / bounds.width),
        sheet,
        drafts,
    )


def _read(source: SourcePage, models: PageModels) -> Sheet:
    sheet = None
    if isinstance(source.canvas, PdfCanvas) and models.settings.ocr != "always":
        sheet = read_digital(source.canvas, models)
    sheet = sheet or read_scan(source, models)
    if not models.settings.reads_pixels and not sheet.lines and sheet.preview.min() < sheet.preview.max():
        sheet.warnings.append("the page has no text layer, and OCR is off")
    return sheet


def _regions(sheet: Sheet, models: PageModels) -> list[Region]:
    settings = models.settings.stages.layout
    if not settings.enabled or not (sheet.lines or sheet.pictures):
        return []
    scanned = sheet.text_page is None and models.settings.reads_pixels and settings.model != PYMUPDF
    if settings.paddle_named or (
        scanned and models.can_have("layout", "PyMuPDF's layout model is used instead")
    ):
        scale = _LAYOUT_SIDE / max(sheet.canvas.bounds[2:])
        with models.using("layout") as model:
            return find_regions(model, settings, sheet.canvas.draw(scale), scale)
    if not sheet.lines:
        return []
    with models.timed("load"):
        network = pymupdf_layout.load(models.loader.threads)
    with models.timed("layout"):
        own = [line for line in sheet.lines if line.origin == "pdf"]
        read = [line for line in sheet.lines if line.origin == "ocr"]
        parts = [(own, sheet.text_page)] if own else []
        parts += [(read, pymupdf_layout.typeset(read, sheet.rules, sheet.canvas.bounds))] if read else []
        models.ran["layout"] = pymupdf_layout.RECORD
        return network.regions(parts, sheet.preview)


def _tables(sheet: Sheet, regions: Sequence[Region], models: PageModels) -> list[Draft]:
    drafts = []
    for draft, grid in find_tables(sheet.lines, sheet.rules, label_lines(sheet.lines, regions)):
        ruled = grid.ruled_rows > 2 or grid.ruled_columns > 1
        needs_model = sheet.text_page is None and not ruled
        if models.settings.stages.table.paddle_named or (
            needs_model and models.can_have("table", "tables are read from their alignment alone")
        ):
            with models.using("table") as model:
                draft.cells = read_table(model, sheet.canvas, grid, usual_turn(draft.lines)) or draft.cells
        drafts.append(draft)
    return drafts


def _seals(sheet: Sheet, regions: Sequence[Region], models: PageModels) -> list[Draft]:
    labelled = [region.box for region in regions if region.kind == "seal"]
    boxes = labelled + [
        box for box in find_stamps(sheet.preview) if all(box.share_in(b) < 0.5 for b in labelled)
    ]
    drafts = []
    for box in boxes:
        with models.using("rec") as recogniser, models.using("seal") as detector:
            lines = read_seal(detector, recogniser, models.settings.stages, sheet.canvas, box)
        if lines:
            # What the ordinary detector made of the same ink gives way; text under the stamp stays.
            letters = set("".join(line.text for line in lines))
            sheet.lines = [
                line
                for line in sheet.lines
                if line.origin == "pdf"
                or line.box.share_in(box) < 0.8
                or (line.score > 0.9 and not letters >= set(line.text))
            ]
            drafts.append(Draft("seal", box, lines))
    return drafts
