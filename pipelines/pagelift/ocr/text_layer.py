"""Read a page from its text layer, and by OCR only where that is missing or wrong."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import erase
from pagelift.geometry.rules import Rules, shifted, tidy
from pagelift.inference.context import Context
from pagelift.inputs.marks import find_pictures, find_rules, visible_rules
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.highlights import without_highlights
from pagelift.inputs.pdf.text.layer import FULL_PAGE, TextLayer, read_text_layer
from pagelift.inputs.tiles import find_tiles
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.foreign import with_foreign_lines_read
from pagelift.ocr.mending.glyphs import read_glyphs
from pagelift.ocr.overlaps.strikes import with_strikes
from pagelift.ocr.pixels.letters import find_print
from pagelift.ocr.render import MOST_PIXELS
from pagelift.ocr.strays import without_stray_ideographs
from pagelift.records.errors import ModelMissingError
from pagelift.records.items import LEGIBLE_LABEL, TextLine
from pagelift.records.state import EarlierOcr, PageState
from pagelift.records.text.joining import counted
from pagelift.records.text.rows import usual_rotation
from pagelift.records.upright import UprightPage, rotation_matrix, scaling

_LARGEST_PAGE = 2500  # points; a poster is scaled down to this
_SMALLEST_PART = (30, 8)  # points: no line of text fits into less
_FEWEST_OUTLINES = 12
_LETTER_HEIGHTS = (2, 60)  # points, at least and at most, for an outline to be one of text
_WIDEST_WORD = 600  # points
_MOST_OUTLINES = 20_000  # more are taken as one part, since grouping them would take long
_FEWEST_TABLE_LINES = 6  # read by OCR, for rules to be looked for in the pixels
_FRAME_MARGIN = 6  # points around what was read, so that a rule on its edge is seen
_FEW_CHARACTERS = 200  # as are typed onto a scan
_GLANCE_SCALE = 2.0  # pixels to a point at most
_GLANCE_LENGTH = 1600  # pixels along the long side
_COVERED = 0.5  # of a line's box, that lies in another's


def run(page: PageState, context: Context) -> None:
    canvas = page.source.canvas
    if not isinstance(canvas, PdfCanvas) or context.settings.ocr == "always":
        return
    if upright := _read(page, canvas, context):
        page.upright, page.has_text_layer = upright, True


def _read(page: PageState, original: PdfCanvas, context: Context) -> UprightPage | None:
    """Read the page from its text layer. Returns None if it must be read from its pixels as a whole."""
    may_ocr = context.settings.reads_pixels
    scale = min(1.0, _LARGEST_PAGE / max(original.bounds.width, original.bounds.height))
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
    canvas, warnings, unread = layer.canvas, list[str](), list[Box]()
    with context.timed("render"):
        preview = canvas.draw(1) if layer.preview is None else layer.preview
    lines, tiles = layer.lines, find_tiles(canvas.images, preview)
    images = [box for box, _ in canvas.images if box not in tiles]
    parts_read: list[Box] = []
    if may_ocr:
        for part in _unexplained(layer, images):
            found = _read_part(layer, part, context, warnings, unread)
            parts_read += [part] if found else []
            if found is None:
                # Without the models, the lines of a wrong font are kept, since a part of each may be right.
                found = [line for line in layer.garbled if part.holds_centre_of(line.box)]
                fault = "the text layer looks wrong" if found else "text in a picture was not read"
                warnings.append(f"{fault}; `pagelift models pull` gets the OCR models")
            lines = lines + found
        if lost := [
            line
            for line in layer.garbled
            if not any(line.box.touches(other.box) for other in lines[len(layer.lines) :])
        ]:
            warnings.append(
                f"{counted(len(lost), 'line')} in a font with a wrong character map could not be read"
            )
    else:
        lines = lines + layer.garbled + [line for line in layer.hidden if not _covered(line, lines)]
        if layer.garbled:
            warnings.append("the text layer looks wrong, and OCR is off")
    if layer.misread:
        warnings.append(f"the text layer gives a wrong character for {counted(layer.misread, 'glyph')}")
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
        warnings=warnings,
        unread=unread,
        images=images,
        frames=layer.drawings.outlines + images,
        bars=[box for box in layer.drawings.lines if box.width > box.height],
    )


def _with_scanned_rules(
    rules: Rules, canvas: PdfCanvas, lines: Sequence[TextLine], parts_read: Sequence[Box]
) -> Rules:
    """A pasted table's rules are pixels, not vectors."""
    if sum(line.origin == "ocr" for line in lines) < _FEWEST_TABLE_LINES:
        return rules
    area = Box(*map(round, union(parts_read).grow(_FRAME_MARGIN).clip(canvas.bounds)))
    moved = [line.shifted(-area.x0, -area.y0) for line in lines]
    scanned = shifted(find_rules(canvas.draw(_GLANCE_SCALE, area), _GLANCE_SCALE, moved), area.x0, area.y0)
    return tidy([*rules.across, *scanned.across], [*rules.down, *scanned.down])


def _length(lines: Sequence[TextLine]) -> int:
    return sum(len(line.text) for line in lines)


def _covered(line: TextLine, others: Sequence[TextLine]) -> bool:
    return any(line.box.share_in(other.box) > _COVERED for other in others)


def _is_trusted(layer: TextLayer) -> bool:
    canvas = layer.canvas
    if not layer.lines:
        return not (
            layer.garbled or layer.drawings.curves or canvas.images or len(layer.drawings) > _FEWEST_OUTLINES
        )
    if _length(layer.garbled) > _length(layer.lines):
        return False
    if sum(box.area for box, _ in canvas.images) < FULL_PAGE * canvas.bounds.area:
        return True
    if _length(layer.hidden) > _length(layer.lines):
        return False
    # A scan with a stamp or a page number typed onto it may still need rotating and deskewing.
    if _length(layer.lines) < _FEW_CHARACTERS:
        image = _without_text(
            layer, canvas.bounds, min(_GLANCE_SCALE, _GLANCE_LENGTH / max(canvas.bounds[2:]))
        )
        return not any(
            find_print(view).is_scanned_text for view in (image, np.ascontiguousarray(np.rot90(image)))
        )
    return True


def _unexplained(layer: TextLayer, images: Sequence[Box]) -> Iterator[Box]:
    """Parts of the page that may show text which the layer lacks: images, outlines and garbled lines."""
    small = [
        box.grow(box.height, 4)
        for box in layer.drawings.curves
        if _LETTER_HEIGHTS[0] < box.height < _LETTER_HEIGHTS[1] and box.width < _WIDEST_WORD
    ]
    groups = components(small, touching(small)) if len(small) < _MOST_OUTLINES else [small]
    boxes = [union(group) for group in groups if len(group) >= _FEWEST_OUTLINES]
    boxes += [box.grow(box.height, 4) for box in layer.drawings.lettering if box.height < _LETTER_HEIGHTS[1]]
    boxes += [box.grow(1) for box in images]
    boxes += [line.box.grow(line.size) for line in layer.garbled]
    for group in components(boxes, touching(boxes)):
        box = union(group).clip(layer.canvas.bounds)
        if box.width >= _SMALLEST_PART[0] and box.height >= _SMALLEST_PART[1]:
            yield box


def _without_text(layer: TextLayer, part: Box, scale: float) -> Array:
    image = layer.canvas.draw(scale, part).copy()
    near = (line for line in layer.lines if line.box.touches(part))
    erase(
        image,
        (word.box.grow(1).shift(-part.x0, -part.y0).scale(scale) for line in near for word in line.words),
    )
    return image


def _read_once(ocr: Ocr, image: Array, context: Context) -> list[OcrLine]:
    """A logo or a letterhead that stands on every page is read only on the first."""
    key = hashlib.sha256(image.data).digest(), image.shape, ocr.least_score
    known = context.pictures_read.get(key)
    with context.using("det"):
        quads = [line.quad for line in ocr.find(image)] if known is None else []
    with context.using("rec"):
        ocr_lines: list[OcrLine] = ocr.read(image, quads) if known is None else known
    context.pictures_read[key] = ocr_lines
    return ocr_lines


def _read_part(
    layer: TextLayer, part: Box, context: Context, warnings: list[str], unread: list[Box]
) -> list[TextLine] | None:
    """Read one part of the page by OCR, and add to the page's `warnings` and `unread` lines.

    Returns None for a picture with mere labels when the models are not here: labels are not worth a download.
    Also returns None for garbled lines if the models can't be had, so that the rest of the page is kept.
    """
    scale = min(context.settings.dpi / 72, (MOST_PIXELS / part.area) ** 0.5)
    with context.timed("render"):
        image = _without_text(layer, part, scale)
    least_score, is_garbled = 0.0, any(part.holds_centre_of(line.box) for line in layer.garbled)
    with context.timed("text"):
        if not is_garbled:
            found = find_print(image)
            if not found.is_worth_reading:
                return []
            if not found.is_scanned_text:
                least_score = LEGIBLE_LABEL
                if not context.at_hand("det", "rec"):
                    return None
    try:
        ocr = Ocr.load(context, least_score)
    except ModelMissingError:
        if not is_garbled or context.at_hand("det", "rec"):
            raise
        return None
    ocr_lines = _read_once(ocr, image, context)
    to_page = np.array([[1 / scale, 0, part.x0], [0, 1 / scale, part.y0]])
    if not least_score:  # it is a scan of text
        with context.using("rec"):
            ocr_lines = with_foreign_lines_read(image, with_strikes(image, ocr_lines, ocr), context, warnings)
        unread += ocr.unread(ocr_lines, to_page)
    lines = ocr.lines(ocr_lines, to_page)
    return without_stray_ideographs([line for line in lines if not _covered(line, layer.lines)], layer.lines)
