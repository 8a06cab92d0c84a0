"""Read by OCR the parts of a born-digital page that its text layer does not explain."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.imaging import erase, window
from pagelift.inference.context import Context
from pagelift.inputs.pdf.drawings import with_margin
from pagelift.inputs.pdf.text.layer import TextLayer
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.quads import Warnings, moved_bounds
from pagelift.ocr.pixels.letters import find_print, has_strokes
from pagelift.ocr.pixels.lone_words import is_slanted, lone_words
from pagelift.ocr.render import MOST_PIXELS
from pagelift.records.errors import ModelMissingError
from pagelift.records.items import LEGIBLE_LABEL, TextLine

_SMALLEST_PART = (30, 8)  # points: no line of text fits into less
FEWEST_OUTLINES = 12
_LARGE_PART = 40_000  # square points; drawing it costs more than a look at the preview
_COVERED = 0.5  # of a line's box, that lies in another's


def is_covered(line: TextLine, others: Sequence[TextLine]) -> bool:
    return any(line.box.share_in(other.box) > _COVERED for other in others)


def unexplained(layer: TextLayer, images: Sequence[Box]) -> Iterator[Box]:
    """Parts of the page that may show text which the layer lacks: images, outlines and garbled lines."""
    drawings = layer.drawings
    boxes = [union(map(with_margin, own)) for own in drawings.clusters if len(own) >= FEWEST_OUTLINES]
    boxes += map(with_margin, drawings.lettering + layer.outlined_words)
    boxes += [box.grow(1) for box in images]
    boxes += [line.box.grow(line.size) for line in layer.garbled]
    for group in components(boxes, touching(boxes)):
        box = union(group).clip(layer.canvas.bounds)
        if box.width >= _SMALLEST_PART[0] and box.height >= _SMALLEST_PART[1]:
            yield box


def without_text(layer: TextLayer, part: Box, scale: float) -> Array:
    return _with_text_erased(layer.canvas.draw(scale, part), layer, part, scale)


def _with_text_erased(picture: Array, layer: TextLayer, part: Box, scale: float) -> Array:
    image = picture.copy()
    near = (line for line in layer.lines if line.box.touches(part))
    erase(
        image,
        (word.box.grow(1).shift(-part.x0, -part.y0).scale(scale) for line in near for word in line.words),
    )
    return image


def _is_background(layer: TextLayer, part: Box) -> bool:
    """Whether the page's preview shows that a large part, such as a slide's backdrop, has no print of its own."""
    if layer.preview is None or part.area < _LARGE_PART:
        return False
    image = _with_text_erased(layer.preview[window(part)], layer, part, 1)
    return not (has_strokes(image) or lone_words(image, find_print(image).blots, 1))


def _stamped_words(image: Array, blots: Array, part: Box, scale: float) -> list[Array]:
    """Return a picture's lone words. A level one in a small picture is a logo, which is not worth loading OCR for."""
    return [word for word in lone_words(image, blots, scale) if part.area >= _LARGE_PART or is_slanted(word)]


def _read_once(ocr: Ocr, image: Array, words: list[Array], context: Context) -> list[OcrLine]:
    """Run OCR on a picture and cache the result, so that a logo or a letterhead on every page is read once.

    `words` are the corners of all its text, if those are known.
    """
    key = hashlib.sha256(image.data).digest(), image.shape, ocr.least_score
    known = context.pictures_read.get(key)
    with context.using("det"):
        quads = words or [line.quad for line in ocr.find(image)] if known is None else []
    with context.using("rec"):
        ocr_lines: list[OcrLine] = ocr.read(image, quads) if known is None else known
    context.pictures_read[key] = ocr_lines
    return ocr_lines


def read_part(
    layer: TextLayer, part: Box, context: Context, warnings: dict[str, list[Box]], unread: list[Box]
) -> list[TextLine] | None:
    """Read one part of the page by OCR, and add to the page's `warnings`, with their places, and `unread` lines.

    Returns None for a picture with mere labels when the models are not here: labels are not worth a download.
    Also returns None for garbled lines if the models can't be had, so that the rest of the page is kept.
    """
    least_score, is_garbled = 0.0, any(part.holds_centre_of(line.box) for line in layer.garbled)
    scale = min(context.settings.dpi / 72, (MOST_PIXELS / part.area) ** 0.5)
    with context.timed("render"):
        if not is_garbled and _is_background(layer, part):
            return []
        image = without_text(layer, part, scale)
    words: list[Array] = []
    with context.timed("text"):
        if not is_garbled:
            found = find_print(image)
            has_a_word = bool(found.rows) and any(map(part.holds_centre_of, layer.outlined_words))
            if not (
                found.is_worth_reading
                or has_a_word
                or (words := _stamped_words(image, found.blots, part, scale))
            ):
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
    # Most born-digital pages have nothing to read, so this code is loaded for the first that has.
    from pagelift.ocr.mending.foreign import with_foreign_lines_read
    from pagelift.ocr.noise.strays import without_stray_ideographs
    from pagelift.ocr.overlaps.strikes import with_strikes

    ocr_lines = _read_once(ocr, image, words, context)
    to_page = np.array([[1 / scale, 0, part.x0], [0, 1 / scale, part.y0]])
    if not least_score:  # it is a scan of text
        own: Warnings = {}
        with context.using("rec"):
            ocr_lines = with_foreign_lines_read(image, with_strikes(image, ocr_lines, ocr), context, own)
        for warning, quads in own.items():
            warnings.setdefault(warning, []).extend(moved_bounds(quad, to_page) for quad in quads)
        unread += ocr.unread(ocr_lines, to_page)
    lines = ocr.lines(ocr_lines, to_page)
    return without_stray_ideographs(
        [line for line in lines if not is_covered(line, layer.lines)], layer.lines
    )
