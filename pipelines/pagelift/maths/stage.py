"""Write the formulas among a PDF's own text as LaTeX, from their glyphs."""

from __future__ import annotations

import unicodedata

from pagelift.inference.context import Context
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        kinds = {line: block.kind for block in page.blocks if not block.cells for line in block.lines}
        lines = [line for line in upright.lines if line in kinds and line.words[-1].glyphs]
        for block in (block for block in page.blocks if block.kind == "formula"):
            # Where a page has mathematics, the glyphs say what is a formula. The rest is the prose around it.
            if any(line.origin == "pdf" for line in block.lines) and (lines or not _has_a_sign(block.text)):
                block.kind = "paragraph"
        if any(word.glyphs for line in upright.lines for word in line.words):
            from pagelift.maths.placing import place_formulas  # most pages need none of its modules

            place_formulas(page, lines, kinds)


def _has_a_sign(text: str) -> bool:
    return any(unicodedata.category(character) == "Sm" for character in text)
