"""Put the formulas that are found among a page's glyphs into its blocks and cells."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pagelift.geometry.boxes import Box, union
from pagelift.maths.find import NOT_LINEAR, Mathematics, find_mathematics, fonts_of_signs
from pagelift.records.items import GridCell, TextLine
from pagelift.records.page import BlockType
from pagelift.records.state import PageState
from pagelift.records.text.rows import in_order


def place_formulas(page: PageState, lines: Sequence[TextLine], kinds: Mapping[TextLine, BlockType]) -> None:
    """Find the formulas in the page's cells and in `lines`, and update its blocks.

    `lines` are those outside tables that have glyphs, and `kinds` has the page model's type for each.
    """
    upright = page.upright
    sign_fonts = fonts_of_signs(upright.lines)
    for cell in (cell for block in page.blocks for cell in block.cells or ()):
        _write_in_cell(cell, upright.bars, sign_fonts)
    if lines:
        _rewrite(page, set(lines), find_mathematics(lines, upright.bars, kinds, sign_fonts))


def _rewrite(page: PageState, parsed: set[TextLine], found: Mathematics) -> None:
    """Replace the parsed lines with their new form, and add the displayed formulas."""
    blocks = []
    for block in page.blocks:
        if not parsed.isdisjoint(own := set(block.lines)):
            rewritten = [line for line, source in found.lines.items() if source in own]
            block.lines = in_order([line for line in block.lines if line not in parsed] + rewritten)
            block.value = None
            if block.kind != "figure":
                if not block.lines:
                    continue
                block.box = union(line.box for line in block.lines)
        if block.lines or not any(block.box.share_in(one.box.grow(3)) > 0.9 for one in found.displays):
            blocks.append(block)
    page.upright.lines = [line for line in page.upright.lines if line not in parsed] + list(found.lines)
    page.blocks, page.unexplained_formulas = blocks + found.displays, found.unexplained


def _write_in_cell(cell: GridCell, bars: Sequence[Box], sign_fonts: set[str]) -> None:
    """Convert a cell's formulas to LaTeX if they need more than superscripts and subscripts.

    Simpler ones stay as text, which spreadsheets can show too.
    """
    words = [word for line in cell.lines for word in line.words]
    if not any(word.style.italic or word.style.superscript or not word.text.isascii() for word in words):
        return
    # A word that was cut at a rule no longer matches its glyphs.
    if all("".join(glyph.text for glyph in word.glyphs) == word.text for word in words):
        text = union(word.box for word in words).grow(cell.lines[0].size / 2)
        own_bars = [
            bar for bar in bars if text.x0 < bar.x0 and bar.x1 < text.x1 and text.holds_centre_of(bar)
        ]
        lines = list(find_mathematics(cell.lines, own_bars, None, sign_fonts).lines)
        if any(NOT_LINEAR.search(word.style.latex or "") for line in lines for word in line.words):
            cell.lines = lines
