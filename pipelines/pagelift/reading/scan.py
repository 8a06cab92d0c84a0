"""Read a page from its pixels: set it upright, flatten it, read it, and level it."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from pagelift.core.arrays import Array
from pagelift.core.geometry import weighted_median
from pagelift.pixels.imaging import grey, grey_if_colourless, paper_colour, rescale, resize, turn_back
from pagelift.pixels.marks import find_pictures, find_rules
from pagelift.reading.models import PageModels
from pagelift.reading.sheet import Sheet, scaling, turning
from pagelift.sources.canvas import ImageCanvas
from pagelift.sources.document import SourcePage
from pagelift.sources.pdf import PdfCanvas
from pagelift.stages.ocr import Seen, is_tall
from pagelift.stages.orientation import likely_turns
from pagelift.stages.unwarp import unwarp
from pagelift.structure.text import mostly_cjk

# A page is drawn with at most this many pixels: an A0 sheet at 160 dpi.
MOST_PIXELS = 40e6
_LONGEST_SIDE = 32000  # OpenCV's limit
_LEAST_SIDE = 1400  # for a PDF page, however small it claims to be
_LEGIBLE = 0.85  # text that is the right way up is read with a higher score than this
_LEAST_CONTRAST = 16  # shades of grey; a page with less is blank
_PROBE_LINES = 5
_LEAST_SKEW = 0.15  # degrees
_BODY_SIZES = (8.0, 13.0)  # the sheet is scaled so that its text is as large as on paper, in points


def read_scan(page: SourcePage, models: PageModels) -> Sheet:
    bounds, stages = page.canvas.bounds, models.settings.stages
    with models.timed("render"):
        image = _draw(page, models.settings.dpi)
    to_image = scaling(image.shape[1] / bounds.width, image.shape[0] / bounds.height)
    turn, seen, unwarped = 0, list[Seen](), None
    if models.settings.reads_pixels and _has_marks(image):
        models.ocr()  # first, so that a missing model is one error and not several warnings
        turns = [0]
        if stages.orientation.enabled and models.can_have("orientation", "pages are taken to be upright"):
            with models.using("orientation") as model:
                turns = likely_turns(model, image)
        if stages.unwarp.enabled:
            with models.using("unwarp") as model:
                image = unwarped = turn_back(unwarp(model, turn_back(image, turns[0])), -turns[0] % 360)
        image = grey_if_colourless(image)
        turn, seen = _read_upright(image, turns, models)
    vertical = _is_vertical_writing(seen)
    to_upright = turning(turn, image.shape[1], image.shape[0])
    image = turn_back(image, turn)
    level = turning(90 * vertical, image.shape[1], image.shape[0])
    image = turn_back(image, 90 * vertical)
    with models.timed("render"):
        image, level = _level(image, level, seen, 90 * vertical)
        shrink = scaling(1 / _pixels_per_point(image, seen))
        canvas = ImageCanvas(image, 1 / shrink[0, 0])
        preview = canvas.draw(1)
    lines = models.ocr().lines(seen, (shrink @ level)[:2]) if seen else []
    for line in lines:
        line.turn = (line.turn - 90 * vertical) % 360
    with models.timed("structure"):
        detail = min(canvas.scale, 2.0)
        shades = rescale(grey(image), detail / canvas.scale)
        rules, pictures = find_rules(shades, detail, lines), find_pictures(preview, lines, [])
    to_page = np.linalg.inv(shrink @ level @ to_upright @ to_image)
    turn = (turn + 90 * vertical) % 360
    return Sheet(canvas, preview, to_page, lines, rules, pictures, turn, vertical, unwarped=unwarped)


def _has_marks(image: Array) -> bool:
    """A few rows nearly always settle it."""
    return bool(np.ptp(grey(image[::16].copy())) > _LEAST_CONTRAST or np.ptp(grey(image)) > _LEAST_CONTRAST)


def _draw(page: SourcePage, dpi: int) -> Array:
    canvas, scale = page.canvas, 1.0
    bounds = canvas.bounds
    if isinstance(canvas, PdfCanvas):
        scale = max(dpi / 72, _LEAST_SIDE / max(bounds.width, bounds.height))
        # Some scanners make a page one point for each pixel. Drawing that larger adds nothing.
        for box, pixels in canvas.images:
            if box.area > 0.9 * bounds.area and pixels > 2e6 and len(canvas.images) == 1:
                scale = min(scale, (pixels / box.area) ** 0.5)
    scale = min(scale, (MOST_PIXELS / bounds.area) ** 0.5, _LONGEST_SIDE / max(bounds.width, bounds.height))
    image, aspect = canvas.draw(scale), page.pixel_aspect
    return resize(image, round(image.shape[1] * max(1, 1 / aspect)), round(image.shape[0] * max(1, aspect)))


def _read_upright(image: Array, turns: Sequence[int], models: PageModels) -> tuple[int, list[Seen]]:
    """The classifier errs on sparse pages, so its answer stands only if the text then reads well."""
    ocr = models.ocr()

    def find(turn: int) -> tuple[Array, list[Array]]:
        upright = turn_back(image, turn)
        with models.using("det"):
            return upright, ocr.find(upright)

    def read(upright: Array, quads: Sequence[Array]) -> list[Seen]:
        with models.using("rec"):
            return ocr.read(upright, quads)

    best = turns[0]
    seen = read(*find(best))
    top = _legibility(seen)
    if (
        len(turns) == 1
        or (top >= _LEGIBLE and (best == 0 or not _is_doubtful_turn(seen)))
        or not (seen or best)
    ):
        return best, seen
    for turn in sorted(turns[1:], key=bool):  # upright is by far the likeliest
        upright, quads = find(turn)
        longest = sorted(quads, key=lambda quad: -np.ptp(quad, axis=0).max())[:_PROBE_LINES]
        if (score := _legibility(read(upright, longest))) > top + (0.1 if turn else -0.03):
            best, top, seen = turn, score, read(upright, quads)
        if top >= _LEGIBLE:
            break
    return best, seen


def _is_doubtful_turn(seen: Sequence[Seen]) -> bool:
    """Vertical writing reads as well on its side, and a few words prove little."""
    text = "".join(line.reading.text for line in seen)
    return len(text) < 40 or mostly_cjk(text)


def _legibility(seen: Sequence[Seen]) -> float:
    """The mean score by length, with lines that run up or down counted as unread, unless they should."""
    fitting = (line for line in seen if line.turn == 0 or (line.turn == 90 and mostly_cjk(line.reading.text)))
    total = sum(line.length for line in seen)
    return sum(line.reading.score * line.length for line in fitting) / total if total else 0.0


def _is_vertical_writing(seen: Sequence[Seen]) -> bool:
    downwards = (line for line in seen if line.turn == 90 and mostly_cjk(line.reading.text))
    return 2 * sum(line.length for line in downwards) > sum(line.length for line in seen)


def _level(image: Array, matrix: Array, seen: Sequence[Seen], turn: int) -> tuple[Array, Array]:
    """Undo the scanner's skew, so that rows and rules are level."""
    slopes = []
    for line in seen:
        dx, dy = matrix[:2, :2] @ (line.quad[1] - line.quad[0])
        if line.turn == turn and line.length > 5 * line.thickness and not is_tall(line.quad):
            slopes.append((math.degrees(math.atan2(dy, dx)), line.length))
    if abs(angle := weighted_median(slopes, default=0.0)) < _LEAST_SKEW:
        return image, matrix
    height, width = image.shape[:2]
    rotation = cv2.getRotationMatrix2D((0, 0), angle, 1)
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)]) @ rotation[:, :2].T
    rotation[:, 2] = -corners.min(axis=0)
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return cv2.warpAffine(image, rotation, size, borderValue=paper_colour(image)), np.vstack(
        [rotation, (0, 0, 1)]
    ) @ matrix


def _pixels_per_point(image: Array, seen: Sequence[Seen]) -> float:
    on_a_page = min(image.shape[:2]) / 600
    body = weighted_median(
        ((line.type.size * line.thickness, len(line.reading.text)) for line in seen), 10 * on_a_page
    )
    scale = min(max(on_a_page, body / _BODY_SIZES[1]), body / _BODY_SIZES[0])
    return float(
        max(
            scale,
            (image.shape[0] * image.shape[1] / MOST_PIXELS) ** 0.5,
            max(image.shape[:2]) / _LONGEST_SIDE,
        )
    )
