"""Write the formulas among a PDF's own text as LaTeX, from their glyphs."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from pagelift.geometry.boxes import Box, union
from pagelift.inference.context import Context
from pagelift.layout.labels import label_lines
from pagelift.maths.find import NOT_LINEAR, find_mathematics, fonts_of_signs
from pagelift.records.items import GridCell, TextLine
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    for region in page.regions:
        if region.kind == "formula" and region.lines and not any(map(_may_be_a_formula, region.lines)):
            region.kind = "paragraph"
    taken = {line for block in page.blocks for line in block.lines}
    labels = label_lines(upright.lines, page.regions)
    lines = [line for line in upright.lines if line not in taken and line.words[-1].glyphs]
    with context.timed("structure"):
        sign_fonts = fonts_of_signs(upright.lines)
        for cell in (cell for block in page.blocks for cell in block.cells or ()):
            _write_in_cell(cell, upright.bars, sign_fonts)
    if not lines:
        return
    with context.timed("structure"):
        found = find_mathematics(lines, upright.bars, labels, sign_fonts)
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


def _write_in_cell(cell: GridCell, bars: Sequence[Box], sign_fonts: set[str]) -> None:
    """A cell gets LaTeX only if it needs more than raised and lowered text, which spreadsheets can show too."""
    words = [word for line in cell.lines for word in line.words]
    # A word that was cut at a rule no longer matches its glyphs.
    if not words or any("".join(glyph.text for glyph in word.glyphs) != word.text for word in words):
        return
    if any(word.style.italic or word.style.superscript or not word.text.isascii() for word in words):
        text = union(word.box for word in words).grow(cell.lines[0].size / 2)
        own_bars = [
            bar for bar in bars if text.x0 < bar.x0 and bar.x1 < text.x1 and text.holds_centre_of(bar)
        ]
        lines = list(find_mathematics(cell.lines, own_bars, None, sign_fonts).lines)
        if any(NOT_LINEAR.search(word.style.latex or "") for line in lines for word in line.words):
            cell.lines = lines


def _may_be_a_formula(line: TextLine) -> bool:
    """A PDF's own text is none without a mathematical sign or font, whatever the layout model says."""
    has_sign = any(unicodedata.category(character) == "Sm" for character in line.text)
    return line.origin == "ocr" or has_sign or bool(line.words[-1].glyphs)
