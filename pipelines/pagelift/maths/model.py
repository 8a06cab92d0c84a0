"""Run PP-FormulaNet on the displayed formulas whose LaTeX is not known from their glyphs."""

from __future__ import annotations

import cv2

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import paper_colour, rescale
from pagelift.inference import paddlex_bridge, samples
from pagelift.inference.context import Context
from pagelift.inference.engine import EngineInfo, Model
from pagelift.inference.shapes.sizes import allowed_sizes, round_up
from pagelift.records.state import PageState

_SCALE = 3.0  # pixels to a point
_MARGIN = 2  # points around the formula
_PATCH = 16  # LaTeX_OCR_rec takes sides that are multiples of this


def run(page: PageState, context: Context) -> None:
    if not context.settings.stages.formula.enabled:
        return
    for block in page.blocks:
        if block.kind == "formula" and not block.latex:
            with context.using("formula") as model:
                block.latex = read_formula(model, page.upright.canvas.draw(_SCALE, block.box.grow(_MARGIN)))


def read_formula(model: Model, image: Array) -> str | None:
    if model.folder.step("MinMaxResize"):
        image = _fitted(model.info, image)
    return " ".join(str(paddlex_bridge.predict(model, image)["rec_formula"]).split()) or None


def _fitted(info: EngineInfo, image: Array) -> Array:
    """Scale down and pad an image to a size that the engine accepts, for a model with a variable input size."""
    low, high = (info.shapes[0], info.shapes[0]) if info.shapes else (info.range.min, info.range.max)
    image = rescale(image, min(1, high[2] / image.shape[0], high[3] / image.shape[1]))
    below, right = (
        round_up(side, allowed_sizes(least, most, _PATCH)) - side
        for side, least, most in zip(image.shape[:2], low[2:], high[2:], strict=True)
    )
    padded: Array = cv2.copyMakeBorder(
        image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=paper_colour(image)
    )
    return padded


def sample_fault(model: Model) -> str | None:
    latex = (read_formula(model, samples.digits()) or "").replace(" ", "")
    return None if samples.DIGITS[:3] in latex else "misreads the digits"
