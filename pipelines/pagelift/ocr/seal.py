"""Find stamps, and read their curved and straight text."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.config.settings import Stages
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import Canvas
from pagelift.inference import paddlex_bridge, samples
from pagelift.inference.context import Context
from pagelift.inference.engine import Model
from pagelift.ocr.det import text_map
from pagelift.ocr.pixels.stamps import find_stamps
from pagelift.ocr.rec import recognise
from pagelift.records.items import Candidate, TextLine, Word
from pagelift.records.state import PageState

_SAME_STAMP = 0.5  # of a box's area
_INSIDE = 0.8  # of a box's area
_SURE_SCORE = 0.9
_USUAL_SIDE = 736  # pixels across a stamp, as the official detectors take it
_TEXT_PROBABILITY = 0.3  # from which a pixel of the sample counts as text
_MARGIN = 0.04  # of a stamp's width
# For a model whose description gives none:
_THRESHOLD = 0.2  # a pixel's probability of being text
_BOX_THRESHOLD = 0.6  # a line's mean probability
_UNCLIP_RATIO = 0.5


def run(page: PageState, context: Context) -> None:
    if not context.settings.stages.seal.enabled:
        return
    upright, labelled = page.upright, [region.box for region in page.regions if region.kind == "seal"]
    # A stamp that was lifted off the print is a block already, and is not in the preview.
    lifted = [block for block in page.blocks if block.kind == "seal"]
    found = find_stamps(upright.preview) + [block.box for block in lifted]
    inked = [box for box in found if all(box.share_in(b) < _SAME_STAMP for b in labelled)]
    for box in labelled + inked:
        with context.using("rec") as recogniser, context.using("seal") as detector:
            lines = _read_seal(detector, recogniser, context.settings.stages, upright.canvas, box)
        if lines:
            letters = set("".join(line.text for line in lines))
            same = [block for block in lifted if block.box.share_in(box) >= _SAME_STAMP]
            if not same:
                upright.lines = [line for line in upright.lines if not _is_stamp_ink(line, box, letters)]
            page.blocks = [block for block in page.blocks if block not in same] + [
                Candidate("seal", box, lines)
            ]


def _is_stamp_ink(line: TextLine, stamp: Box, letters: set[str]) -> bool:
    """Whether the ordinary detector made this line of the stamp's own ink, and not of text under it."""
    if line.origin == "pdf" or line.box.share_in(stamp) < _INSIDE:
        return False
    return line.score <= _SURE_SCORE or letters >= set(line.text)


def _read_seal(
    detector: Model, recogniser: Model, settings: Stages, canvas: Canvas, box: Box
) -> list[TextLine]:
    box = box.grow(_MARGIN * box.width).clip(canvas.bounds)
    # The detector knows stamps of one size. In a smaller range it finds nothing, so there the stamp is tiled.
    side = detector.folder.step("DetResizeForTest").get("resize_long", _USUAL_SIDE)
    scale = (side - 2) / max(box.width, box.height)
    image = canvas.draw(scale, box)
    post, own = detector.folder.config["PostProcess"], settings.seal
    polygons = paddlex_bridge.polygons(
        text_map(detector, image, whole=True),
        post.get("thresh", _THRESHOLD) if own.threshold is None else own.threshold,
        post.get("box_thresh", _BOX_THRESHOLD) if own.box_threshold is None else own.box_threshold,
        own.unclip_ratio or post.get("unclip_ratio", _UNCLIP_RATIO),
    )
    polygons.sort(key=lambda polygon: polygon[:, 1].min())
    strips: list[Array] = [paddlex_bridge.straighten(image, polygon) for polygon in polygons]
    lines = []
    for polygon, reading in zip(polygons, recognise(recogniser, settings.rec, strips), strict=True):
        if reading.text.strip() and reading.score >= settings.rec.threshold:
            x, y, width, height = cv2.boundingRect(polygon.astype(np.int32))
            place = Box(x, y, x + width, y + height).scale(1 / scale).shift(box.x0, box.y0)
            lines.append(
                TextLine([Word(reading.text.strip(), place)], place, box.height / 8, "ocr", reading.score)
            )
    return lines


def sample_fault(model: Model) -> str | None:
    probability, middle = text_map(model, samples.stamp(), whole=True), samples.STAMP_SIDE // 2
    is_found = probability[samples.STAMP_LETTER, middle] > _TEXT_PROBABILITY > probability[middle, middle]
    return None if is_found else "does not find the curved text"
