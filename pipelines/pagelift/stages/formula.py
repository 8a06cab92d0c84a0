"""Formulas to LaTeX, by PP-FormulaNet."""

from __future__ import annotations

from pagelift.pixels.imaging import Array
from pagelift.stages import paddlex_bridge
from pagelift.stages.loader import Model


def read_formula(model: Model, image: Array) -> str | None:
    return " ".join(str(paddlex_bridge.predict(model, image)["rec_formula"]).split()) or None
