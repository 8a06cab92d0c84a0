"""The style of each span of extracted characters."""

from __future__ import annotations

import re
from collections.abc import Set
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.inputs.pdf.arrays.codes import are_cjk, are_letters_or_digits
from pagelift.inputs.pdf.arrays.groups import bounds_of, first_best, slices
from pagelift.inputs.pdf.text.characters import Characters, Font
from pagelift.records.items import Style
from pagelift.records.text.scripts import script_style

_BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,]medi\b|cmbx|sfbx|\.BI?$", re.IGNORECASE)
# Ghostscript, and publishers' typesetting systems, leave the slant out of a font's description.
_ITALIC_NAME = re.compile(r"(?i:[-,].*(ital|obli)|italic|oblique|^(cm|sf)(bx)?(ti|sl)\d)|[-a-z]It$|\.B?I$")
# In these, Latin letters are all half as wide as an ideograph, without being code.
_HAN_FONT = re.compile(r"sim(sun|hei)|song|kai|ming|mincho|ms.?gothic|[^ -~]", re.IGNORECASE)
_LONGEST_SCRIPT = 12  # characters that are raised or lowered
_EXPONENT = re.compile(r"[-−–+]?\d{1,3} ?")
_EXPONENT_RISE = (0.25, 0.7)  # ems
_SAME_SIZE = 0.1  # points

# A style is a number with a bit for each of the first fields of `Style`.
BOLD, ITALIC, CODE, SUPERSCRIPT, SUBSCRIPT, STRIKETHROUGH = _BITS = [1 << bit for bit in range(6)]


class _Span(NamedTuple):
    start: int
    stop: int
    size: float
    x: float
    y: float


@cache
def as_style(bits: int) -> Style:
    bold, italic, code, superscript, subscript, strikethrough = (bool(bits & bit) for bit in _BITS)
    return Style(bold, italic, code, superscript, subscript, strikethrough)


def span_styles(chars: Characters, mono_fonts: Set[str]) -> tuple[Array, Array]:
    """Return each span's style, and for each line the row that gives its size, its font and its baseline."""
    (starts, stops), origins = chars.spans, chars.span_origins()
    of_fonts = np.array([_font_style(font, font.name in mono_fonts) for font in chars.fonts], np.intp)
    styles = (
        of_fonts[chars.font[starts]] | BOLD * chars.is_bold[starts] | STRIKETHROUGH * chars.is_struck[starts]
    )
    styles[np.logical_or.reduceat(are_cjk(chars.code), starts)] &= ~CODE
    firsts, ends = bounds_of(chars.starts_line[starts])
    mains = first_best(stops - starts, firsts)
    size, y = chars.size[starts], chars.y[origins]
    is_uneven = np.logical_or.reduceat(
        (y != y[firsts].repeat(ends - firsts)) | ~chars.in_level_line[starts], firsts
    )
    is_uneven |= chars.direction[1, chars.line[starts[firsts]]] != 0
    if len(uneven := (is_uneven & (ends - firsts > 1)).nonzero()[0]):
        columns = starts, stops, size, chars.x[origins], y
        spans = list(map(_Span._make, zip(*(column.tolist() for column in columns), strict=True)))
        has_letters = np.logical_or.reduceat(are_letters_or_digits(chars.code), starts).tolist()
        for at, line in zip(uneven.tolist(), slices(firsts[uneven], ends[uneven]), strict=True):
            with_letters = (number for number in range(line.start, line.stop) if has_letters[number])
            largest = max(with_letters, key=lambda number: spans[number].size, default=mains[at])
            mains[at] = largest if _is_script_of(spans[mains[at]], spans[largest]) else mains[at]
            styles[line] |= _scripts(chars, spans[line], spans[mains[at]])
    return styles, origins[mains]


@lru_cache(maxsize=1024)
def _font_style(font: Font, is_mono: bool) -> int:
    is_bold = font.is_bold or _BOLD_NAME.search(font.name)
    is_italic = font.is_italic or _ITALIC_NAME.search(font.name)
    return (
        BOLD * bool(is_bold) | ITALIC * bool(is_italic) | CODE * (is_mono and not _HAN_FONT.search(font.name))
    )


def _is_script_of(longest: _Span, largest: _Span) -> bool:
    """Whether a line's longest span is raised or lowered beside its largest, as in "Vmax"."""
    return (
        any(script_style(longest.size, largest.size, largest.y - longest.y))
        and longest.stop - longest.start <= _LONGEST_SCRIPT
        and largest.size < 2 * longest.size
    )


def _scripts(chars: Characters, spans: list[_Span], main: _Span) -> list[int]:
    """Return the bits that say which of a line's spans are raised or lowered."""
    (dx, dy), base, found = chars.direction[:, chars.line[main.start]].tolist(), main, list[int]()
    for span in spans:
        # A mark is raised or lowered against the text before it, which may itself be off the line.
        other = base if abs(base.size - main.size) < _SAME_SIZE else main
        raised, lowered = script_style(
            span.size, other.size, (span.x - other.x) * dy - (span.y - other.y) * dx
        )
        raised = raised or (dx == 1 and bool(found) and _is_full_size_exponent(chars.text, span, base))
        base = base if raised or lowered else span
        found.append(SUPERSCRIPT * raised | SUBSCRIPT * lowered)
    return found


def _is_full_size_exponent(text: str, span: _Span, base: _Span) -> bool:
    """Return whether a span is a number that is raised but not smaller, as typewriters set exponents."""
    return (
        _EXPONENT_RISE[0] < (base.y - span.y) / max(base.size, 0.1) < _EXPONENT_RISE[1]
        and span.size <= base.size
        and text[span.start - 1].isalnum()
        and bool(_EXPONENT.fullmatch(text, span.start, span.stop))
    )
