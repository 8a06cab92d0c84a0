"""Read a page from its text layer, and by OCR only where that is missing or wrong."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from pagelift.geometry.boxes import Box, union
from pagelift.geometry.imaging import rotate_back
from pagelift.geometry.rules import Rules, shifted, tidy
from pagelift.inference.context import Context
from pagelift.inputs.marks import find_pictures, find_rules, visible_rules
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.highlights import without_highlights
from pagelift.inputs.pdf.text.layer import FULL_PAGE, TextLayer, read_text_layer
from pagelift.inputs.tiles import find_tiles
from pagelift.ocr.mending.glyphs import read_glyphs
from pagelift.ocr.parts import FEWEST_OUTLINES, is_covered, read_part, unexplained, without_text
from pagelift.ocr.pixels.letters import find_print
from pagelift.records.items import TextLine
from pagelift.records.page import UNREAD_PICTURES
from pagelift.records.state import EarlierOcr, PageState
from pagelift.records.text.joining import counted
from pagelift.records.text.rows import usual_rotation
from pagelift.records.upright import UprightPage, rotation_matrix, scaling

_FEWEST_TABLE_LINES = 6  # read by OCR, for rules to be looked for in the pixels
_FRAME_MARGIN = 6  # points around what was read, so that a rule on its edge is seen
_FEW_CHARACTERS = 200  # as are typed onto a scan
_GLANCE_SCALE = 2.0  # pixels to a point at most
_GLANCE_LENGTH = 1600  # pixels along the long side
_NEEDS_MODELS = "the text layer looks wrong; `pagelift models pull` gets the OCR models"


def run(page: PageState, context: Context) -> None:
    canvas = page.source.canvas
    if not isinstance(canvas, PdfCanvas) or context.settings.ocr == "always":
        return
    if upright := _read(page, canvas, context):
        page.upright, page.has_text_layer = upright, True


def _read(page: PageState, original: PdfCanvas, context: Context) -> UprightPage | None:
    """Read the page from its text layer. Returns None if it must be read from its pixels as a whole."""
    may_ocr = context.settings.reads_pixels
    scale = original.working_scale
    reader = partial(read_glyphs, context) if may_ocr else None
    with context.timed("text"):
        layer = read_text_layer(original if scale == 1 else original.transformed(0, scale), reader)
        vertical = layer.upright_vertical
        if rotation := usual_rotation(layer.lines + layer.garbled or layer.hidden):
            layer = read_text_layer(original.transformed(rotation, scale), reader)
        to_page = np.linalg.inv(
            scaling(scale) @ rotation_matrix(rotation, original.bounds.width, original.bounds.height)
        )
        if may_ocr and not _is_trusted(layer):
            page.earlier_ocr = EarlierOcr(layer.hidden, rotation, to_page) if layer.hidden else None
            return None
    canvas, warnings, unread = layer.canvas, dict[str, list[Box]](), list[Box]()
    with context.timed("render"):
        preview = canvas.draw(1) if layer.preview is None else layer.preview
    lines, tiles = layer.lines, find_tiles(canvas.images, preview)
    images = [box for box, _ in canvas.images if box not in tiles]
    parts_read: list[Box] = []
    if may_ocr:
        for part in unexplained(layer, images):
            found = read_part(layer, part, context, warnings, unread)
            parts_read += [part] if found else []
            if found is None:
                # Without the models, the lines of a wrong font are kept, since a part of each may be right.
                found = [line for line in layer.garbled if part.holds_centre_of(line.box)]
                if found:
                    warnings.setdefault(_NEEDS_MODELS, []).extend(line.box for line in found)
                else:
                    page.notices.append(UNREAD_PICTURES)
            lines = lines + found
        if lost := [
            line.box
            for line in layer.garbled
            if not any(line.box.touches(other.box) for other in lines[len(layer.lines) :])
        ]:
            warning = f"{counted(len(lost), 'line')} in a font with a wrong character map could not be read"
            warnings[warning] = lost
    else:
        lines = lines + layer.garbled + [line for line in layer.hidden if not is_covered(line, lines)]
        if layer.garbled:
            warnings["the text layer looks wrong, and OCR is off"] = [line.box for line in layer.garbled]
    if layer.misread:
        warning = f"the text layer gives a wrong character for {counted(len(layer.misread), 'glyph')}"
        warnings[warning] = layer.misread
    page.places |= warnings
    with context.timed("structure"):
        fills = without_highlights(layer.drawings.fills, lines)
        rules = visible_rules(layer.drawings.lines, fills, preview)
        drawn = images or layer.drawings
        pictures = find_pictures(preview, lines + layer.watermarks, images) if drawn else []
        pictures = [
            box
            for box in pictures
            if box in images or not any(box.share_in(tile.grow(1)) == 1 for tile in tiles)
        ]
        rules = _with_scanned_rules(rules, canvas, lines, parts_read)
    return UprightPage(
        canvas,
        preview,
        to_page,
        lines,
        rules,
        pictures,
        turned_by=rotation,
        vertical=vertical,
        watermarks=layer.watermarks,
        from_text_layer=True,
        marks=layer.marks,
        concealed=layer.concealed,
        has_unseen_text=layer.has_unseen_text,
        warnings=list(warnings),
        unread=unread,
        images=images,
        frames=layer.drawings.outlines + images,
        bars=[box for box in layer.drawings.lines if box.width > box.height],
    )


def _with_scanned_rules(
    rules: Rules, canvas: PdfCanvas, lines: Sequence[TextLine], parts_read: Sequence[Box]
) -> Rules:
    """Add the rules found in the pixels of the parts that OCR read. A pasted table has no vector rules."""
    if sum(line.origin == "ocr" for line in lines) < _FEWEST_TABLE_LINES:
        return rules
    area = Box(*map(round, union(parts_read).grow(_FRAME_MARGIN).clip(canvas.bounds)))
    moved = [line.shifted(-area.x0, -area.y0) for line in lines]
    scanned = shifted(find_rules(canvas.draw(_GLANCE_SCALE, area), _GLANCE_SCALE, moved), area.x0, area.y0)
    return tidy([*rules.across, *scanned.across], [*rules.down, *scanned.down])


def _length(lines: Sequence[TextLine]) -> int:
    return sum(len(line.text) for line in lines)


def _is_trusted(layer: TextLayer) -> bool:
    canvas = layer.canvas
    if not layer.lines:
        return not (
            layer.garbled or layer.drawings.curves or canvas.images or len(layer.drawings) > FEWEST_OUTLINES
        )
    if _length(layer.garbled) > _length(layer.lines):
        return False
    if sum(box.area for box, _ in canvas.images) < FULL_PAGE * canvas.bounds.area:
        return True
    if _length(layer.hidden) > _length(layer.lines):
        return False
    # A scan with a stamp or a page number typed onto it may still need rotating and deskewing.
    if _length(layer.lines) < _FEW_CHARACTERS:
        image = without_text(
            layer, canvas.bounds, min(_GLANCE_SCALE, _GLANCE_LENGTH / max(canvas.bounds[2:]))
        )
        return not any(find_print(rotate_back(image, turn)).is_scanned_text for turn in (0, 90))
    return True
