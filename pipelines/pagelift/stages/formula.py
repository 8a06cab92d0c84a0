"""Formulas to LaTeX, by PP-FormulaNet."""

from __future__ import annotations

from pagelift.core.arrays import Array
from pagelift.inference.engine import Model
from pagelift.stages import paddlex_bridge


def read_formula(model: Model, image: Array) -> str | None:
    return " ".join(str(paddlex_bridge.predict(model, image)["rec_formula"]).split()) or None
