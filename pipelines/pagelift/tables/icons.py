"""Convert to characters the ticks, crosses and other icons that stand in columns beside rows of text."""

from __future__ import annotations

from pagelift.geometry.boxes import union
from pagelift.inference.context import Context
from pagelift.inputs.pdf.text.lines import with_marks_attached
from pagelift.records.items import usual_size
from pagelift.records.state import PageState
from pagelift.tables.icon_shapes import find_icons, is_icon_sized

_READ_AS_LETTERS = tuple("VvXx√×")  # what OCR makes of a tick or a cross


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    if not upright.lines or (upright.from_text_layer and len(upright.frames) < 2):
        return
    with context.timed("structure"):
        em = usual_size(upright.lines)
        shapes = [box for box in upright.frames if is_icon_sized(box, em)]
        if upright.from_text_layer and len(shapes) < 2:
            return
        area = union(shapes).grow(em) if upright.from_text_layer else upright.canvas.bounds
        taken = [field.box for field in page.fields]
        text = [line for line in upright.lines if line.origin == "pdf" or line.text not in _READ_AS_LETTERS]
        if text and (icons := find_icons(upright.canvas, upright.preview, area, text, upright.rules, taken)):
            kept = [
                line
                for line in upright.lines
                if line in text or not any(line.box.touches(icon.box) for icon in icons)
            ]
            upright.lines = with_marks_attached(kept + icons)
            rows = union(icon.box for icon in icons).grow(em)
            upright.pictures = [box for box in upright.pictures if box.share_in(rows) < 1]
