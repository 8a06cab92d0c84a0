"""Write the formulas among a PDF's own text as LaTeX, from their glyphs."""

from __future__ import annotations

import unicodedata

from pagelift.inference.context import Context
from pagelift.layout.labels import label_lines
from pagelift.maths.find import find_mathematics
from pagelift.records.items import TextLine
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    for region in page.regions:
        if region.kind == "formula" and region.lines and not any(map(_may_be_a_formula, region.lines)):
            region.kind = "paragraph"
    taken = {line for block in page.blocks for line in block.lines}
    labels = label_lines(upright.lines, page.regions)
    lines = [line for line in upright.lines if line not in taken and line.words[-1].glyphs]
    if not lines:
        return
    with context.timed("structure"):
        found = find_mathematics(lines, upright.bars, labels)
        parsed = set(lines)
        for region in page.regions:
            if region.lines is not None:
                own = set(region.lines)
                region.lines = [line for line in region.lines if line not in parsed] + [
                    line for line, source in found.lines.items() if source in own
                ]
            # What is left of a formula's region is the prose around the formula.
            if region.kind == "formula" and any(line.origin == "pdf" for line in region.lines or lines):
                region.kind = "paragraph"
        upright.lines = [line for line in upright.lines if line not in parsed] + list(found.lines)
        upright.pictures = [
            box
            for box in upright.pictures
            if not any(box.share_in(one.box.grow(3)) > 0.9 for one in found.displays)
        ]
        page.blocks += found.displays
        page.unexplained_formulas = found.unexplained


def _may_be_a_formula(line: TextLine) -> bool:
    """A PDF's own text is none without a mathematical sign or font, whatever the layout model says."""
    has_sign = any(unicodedata.category(character) == "Sm" for character in line.text)
    return line.origin == "ocr" or has_sign or bool(line.words[-1].glyphs)
