"""Put lines with Hebrew or Arabic in the order in which they are read.

A PDF may store such text in either order, and MuPDF turns only the letters round, not the numbers among
them. So the order is worked out afresh from where the glyphs stand.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from pagelift.geometry.boxes import Box, components, runs, touching, union
from pagelift.inputs.pdf.text.raw import NO_WIDTH, RawChar, RawLine, RawSpan, is_level, text_of
from pagelift.inputs.pdf.text.spaces import space_at
from pagelift.records.text.joining import is_right_to_left

_LETTER = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u07ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SPACE = 0.13  # ems between two glyphs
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
    """With its marks and the further letters of a ligature, in the order in which they are read."""

    chars: list[RawChar]
    span: RawSpan

    @property
    def box(self) -> Box:
        return union(Box(*char["bbox"]) for char in self.chars)


def has_right_to_left(text: str) -> bool:
    return bool(_LETTER.search(text))


def in_reading_order(lines: list[RawLine]) -> list[RawLine]:
    has_letters = [any(has_right_to_left(text_of(span)) for span in line["spans"]) for line in lines]
    page_is_backwards = is_right_to_left("".join(text_of(span) for line in lines for span in line["spans"]))
    result: list[RawLine] = []
    for group in components(range(len(lines)), _neighbours(lines)):
        if not any(has_letters[index] and is_level(lines[index]) for index in group):
            result += [lines[index] for index in group]
            continue
        glyphs = [glyph for index in group for span in lines[index]["spans"] for glyph in _glyphs(span)]
        size = max((glyph.span["size"] for glyph in glyphs), default=0)
        for part in runs(glyphs, lambda glyph: (glyph.box.x0, glyph.box.x1), _NEW_LINE * size):
            ordered = _reordered(_with_hebrew_decoded(_with_spaces(part)), page_is_backwards)
            result.append(_line(ordered, lines[group[0]]))
    return result


def _neighbours(lines: Sequence[RawLine]) -> list[tuple[int, int]]:
    """MuPDF may start a new line wherever the direction changes."""
    boxes = []
    for line in lines:
        span, (left, _, right, _) = line["spans"][0], line["bbox"]
        baseline = span["origin"][1]
        boxes.append(
            Box(left, baseline, right, baseline).grow(_NEW_LINE * span["size"] / 2, 0.1 * span["size"])
        )
    return [(a, b) for a, b in touching(boxes) if is_level(lines[a]) and is_level(lines[b])]


def _glyphs(span: RawSpan) -> list[_Glyph]:
    glyphs: list[_Glyph] = []
    waiting: list[RawChar] = []  # with no width, and before the glyph that they belong to
    for char in span["chars"]:
        left, _, right, _ = char["bbox"]
        if char["synthetic"]:
            continue
        if right - left > NO_WIDTH and not unicodedata.combining(char["c"][0]):
            # MuPDF has turned the letters of a ligature round, with the rest of the line.
            glyphs.append(_Glyph([char, *reversed(waiting)], span))
            waiting = []
        elif glyphs and _belongs_to(char, glyphs[-1].box):
            glyphs[-1].chars.append(char)
        else:
            waiting.append(char)
    if waiting:
        glyphs.append(_Glyph(waiting, span))
    for glyph in glyphs:
        glyph.chars.sort(key=lambda char: bool(unicodedata.combining(char["c"][0])))
        if _ALEF_LAM.fullmatch("".join(char["c"] for char in glyph.chars)):
            glyph.chars[:2] = glyph.chars[1::-1]
    return glyphs


def _belongs_to(char: RawChar, glyph: Box) -> bool:
    """A mark stands over its glyph, and the further letters of a ligature at its right edge."""
    middle = (char["bbox"][0] + char["bbox"][2]) / 2
    if has_right_to_left(char["c"]) and not unicodedata.combining(char["c"][0]):
        return abs(middle - glyph.x1) < abs(middle - glyph.x0)
    return glyph.x0 - 0.01 <= middle <= glyph.x1 + 0.01


def _with_hebrew_decoded(glyphs: list[_Glyph]) -> list[_Glyph]:
    """A map may leave a Hebrew letter at its code in Windows-1255, so that nun reads as "ð"."""
    text = "".join(glyph.chars[0]["c"][0] for glyph in glyphs)
    for match in _UNDECODED_HEBREW.finditer(text):
        for glyph in glyphs[match.start() : match.end()]:
            glyph.chars[0]["c"] = glyph.chars[0]["c"][0].encode("latin-1").decode("cp1255")
    return glyphs


def _with_spaces(glyphs: list[_Glyph]) -> list[_Glyph]:
    glyphs = sorted(glyphs, key=lambda glyph: glyph.box.cx)
    spaced = glyphs[:1]
    for before, after in pairwise(glyphs):
        if after.box.x0 - before.box.x1 > _SPACE * after.span["size"]:
            spaced.append(_Glyph([space_at(after.chars[0])], after.span))
        spaced.append(after)
    return spaced


def _reordered(glyphs: list[_Glyph], page_is_backwards: bool) -> list[_Glyph]:
    """From left to right as they stand, to the order of reading."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(g.chars[0]["c"][0]), "N") for g in glyphs)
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
    text = "".join(glyph.chars[0]["c"][0] for glyph in reversed(glyphs))
    reversed_brackets = re.findall(r"(?<!\S)[)\]}]\w|\w[(\[{](?!\w)", text)
    proper_brackets = re.findall(r"(?<!\S)[(\[{]\w|\w[)\]}](?!\w)", text)
    if len(reversed_brackets) > len(proper_brackets):
        for index, glyph in enumerate(glyphs):
            if index not in forwards:
                glyph.chars[0]["c"] = glyph.chars[0]["c"].translate(_MIRRORED)
    return glyphs[::-1]


def _line(glyphs: list[_Glyph], like: RawLine) -> RawLine:
    spans: list[RawSpan] = []
    for _, group in groupby(glyphs, lambda glyph: id(glyph.span)):
        members = list(group)
        spans.append({**members[0].span, "chars": [char for glyph in members for char in glyph.chars]})
    return {**like, "spans": spans, "bbox": union(glyph.box for glyph in glyphs)}
