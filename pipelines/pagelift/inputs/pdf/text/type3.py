"""Correct the size, the spaces and the lines of Type 3 fonts whose stated size is not their em.

Old TeX papers and printer drivers have bitmap fonts with a size of one pixel. MuPDF then makes a space from
every kern, and a new line from every space.
"""

from __future__ import annotations

from functools import cache

import numpy as np
import pymupdf

from pagelift.geometry.arrays import Array
from pagelift.inputs.pdf.arrays.groups import changes
from pagelift.inputs.pdf.text.characters import Characters, Rows

_PLAUSIBLE = (0.25, 3.0)  # a font's em, as its widths give it, against its stated size
_USUAL_WIDTH = 0.5  # ems, of a glyph that is not a letter or a digit
# In ems:
_SPACE = 0.15
_GAP_IN_A_LINE = (-0.5, 0.8)
_SAME_LINE = 0.5  # between baselines


def correct_type3_sizes(chars: Characters) -> None:
    """Give these fonts the size that their widths suggest, and find their spaces and lines again."""
    is_corrected = np.zeros(len(chars), bool)
    for index in (index for index, font in enumerate(chars.fonts) if font.has_own_scale):
        is_own = (chars.font == index) & chars.in_level_line & (chars.size > 0)
        scale = _scale(chars, (is_own & ~chars.is_made & ~chars.has_no_width).nonzero()[0])
        if not _PLAUSIBLE[0] < scale < _PLAUSIBLE[1]:
            chars.size[is_own] *= scale
            is_corrected |= is_own
    if is_corrected.any():
        # The pieces of a line each had a span of their own.
        styles = chars.font, chars.size, chars.y, chars.argb, chars.is_painted, chars.is_bold
        chars.span = np.where(is_corrected, changes(*styles), chars.starts_span).cumsum()
        chars.rearrange(_lines(chars, is_corrected))


@cache
def usual_widths() -> Array:
    """Return the width of each ASCII character, in ems."""
    font = pymupdf.Font("tiro")
    return np.array(
        [font.glyph_advance(code) if chr(code).isalnum() else _USUAL_WIDTH for code in range(128)]
    )


def _scale(chars: Characters, rows: Array) -> float:
    widths = (chars.box[2, rows] - chars.box[0, rows]) / chars.size[rows]
    return float(np.median(widths / usual_widths().take(chars.code[rows], mode="clip"))) if len(rows) else 1


def _lines(chars: Characters, is_corrected: Array) -> list[Rows]:
    is_beside = is_corrected | np.roll(is_corrected, 1) | np.roll(is_corrected, -1)
    rows = (~(chars.is_made & is_beside)).nonzero()[0]
    before, after = rows[:-1], rows[1:]
    em = np.maximum(np.maximum(chars.size[before], chars.size[after]), 0.1)
    gaps = (chars.x[after] - chars.box[2, before]) / em
    is_redone = (
        (is_corrected[before] | is_corrected[after])
        & chars.in_level_line[before]
        & chars.in_level_line[after]
    )
    is_near = (_GAP_IN_A_LINE[0] < gaps) & (gaps < _GAP_IN_A_LINE[1])
    is_near &= abs(chars.y[after] - chars.y[before]) < _SAME_LINE * em
    continues = np.where(is_redone, is_near, chars.line[before] == chars.line[after])
    is_spaced = is_redone & (gaps > _SPACE)
    lines = [[int(rows[0])]]
    for row, is_in_line, has_space in zip(
        after.tolist(), continues.tolist(), is_spaced.tolist(), strict=True
    ):
        if is_in_line:
            lines[-1] += [~row, row] if has_space else [row]
        else:
            lines.append([row])
    return lines
