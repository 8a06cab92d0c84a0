"""Read a listing that LaTeX has set in a proportional font, on a grid of columns.

A token of n characters is n columns wide, with equal gaps before, between and after its glyphs. So the gaps differ from
word to word, unlike those of letter-spaced text, and the widest pass for spaces.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.inputs.pdf.arrays.codes import are_letters_or_digits
from pagelift.inputs.pdf.arrays.groups import bounds_of, changes, slices
from pagelift.inputs.pdf.text.characters import Characters, Rows

_FEWEST_WORDS = 4  # on a page, each with another gap between its letters
_WORD = re.compile(r"[^\W\d_]{4}")
_ON_THE_GRID = 0.4  # the share of the evenly spread words that have the same column width
_WIDEST_SPACE = 3  # columns between two pieces of a row
# In ems:
_SAME = 0.004
_LETTER_GAPS = (0.012, 0.3)  # at least and at most
_COLUMNS = (0.5, 0.7)  # the same
_NEXT_ROW = 2.6  # from one baseline to the next, with an empty line between


def read_grids(chars: Characters) -> set[str]:
    """Correct the spaces of listings set on a grid, give them their own fonts, and return those names."""
    columns = {line: column for words, column in _grids(chars) for line in _listed_lines(chars, words)}
    if not columns:
        return set()
    lines: list[tuple[Rows, float]] = []  # each with its column's width, or 0
    for at, line in enumerate(chars.line_rows()):
        column = columns.get(at, 0)
        own = [row for row in line if not (column and chars.is_made[row])]
        if column and lines and lines[-1][1] == column and _continues(chars, lines[-1][0], own, column):
            lines[-1][0].extend(own)
        elif own:
            lines.append((own, column))
    chars.rearrange([_spaced(chars, own, column) if column else own for own, column in lines])
    rows = np.array([column > 0 for _, column in lines])[chars.line]
    faces, chars.font[rows] = np.unique(chars.font[rows], return_inverse=True)
    chars.font[rows] += len(chars.fonts)
    chars.order[rows] = -1  # no mathematics
    chars.fonts += [
        font._replace(name=f"{font.name} on a grid") for font in map(chars.fonts.__getitem__, faces)
    ]
    return set(chars.font_names[-len(faces) :])


def _grids(chars: Characters) -> Iterator[tuple[Array, float]]:
    """For each size, yield the first rows of the words that are spread over whole columns, and a column's width."""
    drawn = (~chars.is_made).nonzero()[0]
    left, right, size = chars.x[drawn], chars.box[2, drawn], np.maximum(chars.size[drawn], 0.1)
    gaps, is_letter = (left[1:] - right[:-1]) / size[1:], are_letters_or_digits(chars.code[drawn])
    is_open = (_LETTER_GAPS[0] < gaps) & (gaps < _LETTER_GAPS[1]) & is_letter[1:] & is_letter[:-1]
    is_even = is_open[1:] & is_open[:-1] & (abs(gaps[1:] - gaps[:-1]) < _SAME)
    if is_even.sum() < _FEWEST_WORDS:
        return
    starts, stops = bounds_of(changes(is_even))
    firsts, lasts = starts[is_even[starts]], stops[is_even[starts]] + 1
    columns = ((right[lasts] - left[firsts]) / size[firsts] + 2 * gaps[firsts]) / (lasts - firsts + 1)
    sizes = size[firsts].round(1)
    for one in set(sizes.tolist()):
        own = np.sort(columns[sizes == one])
        column = float(own[(own.searchsorted(own + _SAME) - own.searchsorted(own - _SAME)).argmax()])
        words = firsts[(sizes == one) & (abs(columns - column) < _SAME)]
        is_varied = len(set((gaps[words] // _LETTER_GAPS[0]).tolist())) >= _FEWEST_WORDS
        if is_varied and _COLUMNS[0] < column < _COLUMNS[1] and len(words) > _ON_THE_GRID * len(own):
            yield drawn[words], column


def _listed_lines(chars: Characters, words: Array) -> list[int]:
    """Return the lines of the listings: those on a row with such a word, and those nearby that hold no prose."""
    starts, stops = chars.lines
    size = chars.size[words[0]]
    like = ((abs(chars.size[starts] / size - 1) < _SAME) & chars.in_level_line[starts]).nonzero()[0]
    starts, stops = starts[like], stops[like]
    steps = abs(np.diff(chars.y[starts], prepend=-np.inf)) / size
    row, has_word = (steps > 0.5).cumsum(), words.searchsorted(starts) < words.searchsorted(stops)
    is_prose = np.array([bool(_WORD.search(chars.text[line])) for line in slices(starts, stops)], bool)
    is_code = np.isin(row, row[has_word]) | ~np.isin(row, row[is_prose])
    block = (changes(is_code) | (steps > _NEXT_ROW)).cumsum()
    return list(like[is_code & np.isin(block, block[has_word])].tolist())


def _continues(chars: Characters, before: Rows, after: Rows, column: float) -> bool:
    """Return whether `after` continues `before` on the same row.

    A number that starts a row stays apart, since it may be a line number.
    """
    if not after:
        return False
    size, gap = chars.size[after[0]], chars.x[after[0]] - chars.box[2, before[-1]]
    is_beside = (
        abs(chars.y[after[0]] - chars.y[before[0]]) < size / 2 and 0 < gap < _WIDEST_SPACE * column * size
    )
    return is_beside and not "".join(map(chars.spelling, before)).isdigit()


def _spaced(chars: Characters, line: Rows, column: float) -> Rows:
    """Put a space wherever two glyphs stand further apart than their tokens' gaps explain."""
    size, is_letter = chars.size[line[0]], are_letters_or_digits(chars.code[line])
    left, right = chars.x[line] / size, chars.box[2, line] / size
    gaps, alone = left[1:] - right[:-1], (column - (right - left)) / 2
    is_inner = (is_letter[1:] == is_letter[:-1]) & (gaps < _LETTER_GAPS[1])
    behind = np.where(np.append(False, is_inner), np.append(0, gaps), alone)
    ahead = np.where(np.append(is_inner, False), np.append(gaps, 0), alone)
    is_spaced = np.append(False, ~is_inner & (gaps - behind[:-1] - ahead[1:] > column / 2))
    return [one for row, spaced in zip(line, is_spaced, strict=True) for one in (~row, row)[not spaced :]]
