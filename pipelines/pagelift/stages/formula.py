"""Read by PP-FormulaNet the displayed formulas whose LaTeX is not known from their glyphs."""

from __future__ import annotations

from pagelift.core.arrays import Array
from pagelift.core.state import PageState
from pagelift.inference.engine import Model
from pagelift.stages import paddlex_bridge
from pagelift.stages.context import Context

_SCALE, _MARGIN = 3.0, 2  # pixels to a point, and points around the formula


def run(page: PageState, context: Context) -> None:
    if not context.settings.stages.formula.enabled:
        return
    for block in page.blocks:
        if block.kind == "formula" and not block.latex:
            with context.using("formula") as model:
                block.latex = read_formula(model, page.read.canvas.draw(_SCALE, block.box.grow(_MARGIN)))


def read_formula(model: Model, image: Array) -> str | None:
    return " ".join(str(paddlex_bridge.predict(model, image)["rec_formula"]).split()) or None
