"""Put lines with Hebrew or Arabic in the order in which they are read.

A PDF may store such text in either order, and MuPDF turns only the letters round, not the numbers among
them. So the order is worked out afresh from where the glyphs stand.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from pagelift.geometry.boxes import components, runs
from pagelift.inputs.pdf.arrays.groups import touching_pairs
from pagelift.inputs.pdf.text.characters import NO_WIDTH, Characters, Rows
from pagelift.records.text.joining import is_right_to_left

_LETTER = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u07ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SPACE = 0.13  # ems between two glyphs
_OFF_THE_LINE = 0.1  # ems that a baseline reaches up and down, to meet another
_NEW_LINE = 1.0  # ems between two glyphs
# Each glyph is a letter of Unicode's bidirectional classes: left to right, right to left, digit,
# separator within a number, unit beside a number, or neutral.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "U"}
_NUMBER = "U*D(?:S?D)*U*"
_LEFT_TO_RIGHT_RUN = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*(?:L|{_NUMBER}))?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[^L]*R)?")
# No font has a ligature of alef and then lam, so such a map lists its letters from left to right.
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644[\u064b-\u0652]*")
_UNDECODED_HEBREW = re.compile(
    "(?<=[\u05d0-\u05ea])[à-ú]+(?![A-Za-z])|(?<![A-Za-z])[à-ú]+(?=[\u05d0-\u05ea])"
)
_MIRRORED = str.maketrans("()[]{}", ")(][}{")


class _Glyph(NamedTuple):
    """A glyph with its marks and the further letters of its ligature, in reading order."""

    rows: Rows
    letter: str  # the first of them
    x0: float
    x1: float
    size: float


def has_right_to_left(text: str) -> bool:
    return bool(_LETTER.search(text))


def put_in_reading_order(chars: Characters) -> None:
    if not has_right_to_left(text := chars.text):
        return
    lines, page_is_backwards, result = chars.line_rows(), is_right_to_left(text), list[Rows]()
    for group in components(lines, _neighbours(chars)):
        is_level = chars.in_level_line[group[0][0]]
        if not (is_level and any(has_right_to_left(text[line[0] : line[-1] + 1]) for line in group)):
            result += group
            continue
        spans = (span for line in group for _, span in groupby(line, chars.span.__getitem__))
        glyphs = [glyph for span in spans for glyph in _glyphs(chars, text, span)]
        size = max((glyph.size for glyph in glyphs), default=0)
        for part in runs(glyphs, lambda glyph: (glyph.x0, glyph.x1), _NEW_LINE * size):
            ordered = _reordered(_with_hebrew_decoded(_with_spaces(part)), page_is_backwards)
            result.append([row for glyph in ordered for row in glyph.rows])
            for (row, *_), letter, *_ in ordered:
                if row >= 0 and letter != text[row]:
                    chars.spell(row, letter)
    chars.rearrange(result)


def _neighbours(chars: Characters) -> Iterator[tuple[int, int]]:
    """Yield the pairs of adjacent lines on one baseline, which MuPDF may split at a change of direction."""
    starts, _ = chars.lines
    baseline, size = chars.y[chars.span_origins()[chars.spans[0].searchsorted(starts)]], chars.size[starts]
    (left, _, right, _), is_level = chars.line_box[:, chars.line[starts]], chars.in_level_line[starts]
    reach = _NEW_LINE * size / 2
    boxes = np.array(
        [left - reach, baseline - _OFF_THE_LINE * size, right + reach, baseline + _OFF_THE_LINE * size]
    )
    a, b = touching_pairs(boxes, boxes)
    return zip(a[is_level[a] & is_level[b]].tolist(), b[is_level[a] & is_level[b]].tolist(), strict=True)


def _glyphs(chars: Characters, text: str, span: Iterable[int]) -> Iterator[_Glyph]:
    lefts, _, rights, _ = chars.box
    glyphs: list[Rows] = []
    waiting: Rows = []  # with no width, and before the glyph that they belong to

    def extent(rows: Rows) -> tuple[float, float]:
        return min(map(lefts.item, rows)), max(map(rights.item, rows))

    for row in span:
        if chars.is_made[row]:
            continue
        if rights[row] - lefts[row] > NO_WIDTH and not unicodedata.combining(text[row]):
            # MuPDF has turned the letters of a ligature round, with the rest of the line.
            glyphs.append([row, *reversed(waiting)])
            waiting = []
        elif glyphs and _belongs_to(text[row], (lefts[row] + rights[row]) / 2, *extent(glyphs[-1])):
            glyphs[-1].append(row)
        else:
            waiting.append(row)
    for rows in filter(None, [*glyphs, waiting]):
        rows.sort(key=lambda row: bool(unicodedata.combining(text[row])))
        if rows[1:] and _ALEF_LAM.fullmatch("".join(text[row] for row in rows)):
            rows[:2] = rows[1::-1]
        yield _Glyph(rows, text[rows[0]], *extent(rows), chars.size.item(rows[0]))


def _belongs_to(character: str, middle: float, left: float, right: float) -> bool:
    """Return whether a mark or a ligature's further letter belongs to the glyph from `left` to `right`.

    A mark is over its glyph, and the further letters are at its right edge.
    """
    if has_right_to_left(character) and not unicodedata.combining(character):
        return abs(middle - right) < abs(middle - left)
    return left - NO_WIDTH <= middle <= right + NO_WIDTH


def _with_hebrew_decoded(glyphs: list[_Glyph]) -> list[_Glyph]:
    """Decode the Hebrew letters that a map left at their Windows-1255 codes, such as "ð" for nun."""
    for match in _UNDECODED_HEBREW.finditer("".join(glyph.letter for glyph in glyphs)):
        for at, letter in enumerate(match[0].encode("latin-1").decode("cp1255"), match.start()):
            glyphs[at] = glyphs[at]._replace(letter=letter)
    return glyphs


def _with_spaces(glyphs: list[_Glyph]) -> list[_Glyph]:
    glyphs = sorted(glyphs, key=lambda glyph: glyph.x0 + glyph.x1)
    spaced = glyphs[:1]
    for before, after in pairwise(glyphs):
        if after.x0 - before.x1 > _SPACE * after.size:
            spaced.append(after._replace(rows=[~after.rows[0]], letter=" "))
        spaced.append(after)
    return spaced


def _reordered(glyphs: list[_Glyph], page_is_backwards: bool) -> list[_Glyph]:
    """Convert a line's glyphs from visual order (left to right) to logical order."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(g.letter), "N") for g in glyphs)
    letters = re.sub("[^LR]", "", classes)
    is_enclosed = letters[:1] == letters[-1:] == "L"
    if "R" in letters and ((page_is_backwards and not is_enclosed) or 2 * letters.count("R") > len(letters)):
        return _backwards(glyphs, classes)
    for run in _RIGHT_TO_LEFT_RUN.finditer(classes):
        glyphs[run.start() : run.end()] = _backwards(glyphs[run.start() : run.end()], run[0])
    return glyphs


def _backwards(glyphs: list[_Glyph], classes: str) -> list[_Glyph]:
    forwards = set[int]()
    for run in _LEFT_TO_RIGHT_RUN.finditer(classes):
        glyphs[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
        forwards.update(range(*run.span()))
    # Some producers map a bracket by its look, and others by its meaning. One opens after a space.
    text = "".join(glyph.letter for glyph in reversed(glyphs))
    reversed_brackets = re.findall(r"(?<!\S)[)\]}]\w|\w[(\[{](?!\w)", text)
    proper_brackets = re.findall(r"(?<!\S)[(\[{]\w|\w[)\]}](?!\w)", text)
    if len(reversed_brackets) > len(proper_brackets):
        for index, glyph in enumerate(glyphs):
            if index not in forwards:
                glyphs[index] = glyph._replace(letter=glyph.letter.translate(_MIRRORED))
    return glyphs[::-1]
