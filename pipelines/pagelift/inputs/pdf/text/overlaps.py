"""Lines that lie on top of each other: text that is drawn twice, and pieces that fill each other's gaps."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import groupby, pairwise

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.inputs.pdf.text.raw import (
    RawChar,
    RawLine,
    RawSpan,
    drop_chars,
    has_no_width,
    is_level,
    is_painted,
)
from pagelift.inputs.pdf.text.right_to_left import has_right_to_left
from pagelift.inputs.pdf.text.spaces import space_at

_SHARED_THICKNESS = 0.6  # of the thinner line, for two lines to lie on each other
_COPIED_SHARE = 0.25  # of the shortest line's characters; fewer are different texts that cross
_SHIFT_ALONG = 0.5  # of a glyph's width, by which its copy may be shifted on the same baseline
_COLLISION = 0.4  # of a glyph's width, that the next one may cover
# In ems:
_SHADOW = 0.2  # by which a copy may be shifted
_SPACE = 0.15
_WIDEST_GAP = 1.0  # within one line
_DOUBLED_LETTERS = re.compile(r"\s*(\S)\1+\s*(?!\1)(\S)\2")

_Placed = tuple[RawChar, RawSpan]


def without_overlaps(lines: list[RawLine], texts: Sequence[str]) -> list[RawLine]:
    """Keep one copy of shadowed text, and merge lines that interleave. `texts` are those of the lines."""
    # Only the middle of each line is compared, or most lines would touch their neighbours.
    middles = [
        Box(x0, (2 * y0 + y1) / 3, x1, (y0 + 2 * y1) / 3)
        for x0, y0, x1, y1 in (line["bbox"] for line in lines)
    ]
    pairs = [(a, b) for a, b in touching(middles) if _overlap(lines[a], lines[b])]
    doubled = {index for index, text in enumerate(texts) if _DOUBLED_LETTERS.match(text)}
    if not pairs and not doubled:
        return lines
    result: dict[int, RawLine] = {}
    for group in components(range(len(lines)), pairs):
        own = [lines[index] for index in group]
        result.update(zip(group, _resolved(own) if group[1:] or group[0] in doubled else own, strict=False))
    return [result[index] for index in sorted(result)]


def _overlap(first: RawLine, second: RawLine) -> bool:
    a, b = Box(*first["bbox"]), Box(*second["bbox"])
    if a.y_overlap(b) < _SHARED_THICKNESS * min(a.height, b.height) or a.x_overlap(b) <= 0:
        return False
    one, other = first["spans"][0], second["spans"][0]
    return (
        math.dist(first["dir"], second["dir"]) < 0.01
        and is_painted(one) == is_painted(other)
        and not _sizes(first).isdisjoint(_sizes(second))
    )


def _sizes(line: RawLine) -> set[int]:
    return {round(span["size"]) for span in line["spans"]}


def _letters(line: RawLine) -> Iterator[_Placed]:
    return ((char, span) for span in line["spans"] for char in span["chars"] if not char["c"].isspace())


def _resolved(lines: list[RawLine]) -> list[RawLine]:
    copies = _copies(lines)
    shortest = min(sum(1 for _ in _letters(line)) for line in lines)
    if len(copies) < max(min(2, shortest), _COPIED_SHARE * shortest):
        copies = set()
    is_maths = any("order" in char for char, _ in _letters(lines[0]))
    originals = deepcopy(lines) if copies and lines[1:] else lines
    for line in lines if copies else ():
        drop_chars(line, copies)
    kept = [line for line in lines if any(_letters(line))]
    may_be_one = kept[1:] and all(map(is_level, kept)) and (copies or (not is_maths and _interleave(kept)))
    if may_be_one and (merged := _merged(kept)):
        return [merged]
    # What is left of several lines and does not fit together is different texts with a word in common.
    return (
        [original for original, line in zip(originals, lines, strict=True) if any(_letters(line))]
        if kept[1:]
        else kept
    )


def _interleave(lines: Sequence[RawLine]) -> bool:
    """Whether a line has another's glyphs between its own, unlike a cell that runs over into the next."""
    order = sorted((char["origin"][0], at) for at, line in enumerate(lines) for char, _ in _letters(line))
    return sum(a != b for (_, a), (_, b) in pairwise(order)) >= len(lines)


def _copies(lines: Iterable[RawLine]) -> set[int]:
    """Return the ids of the characters that repeat another in nearly the same place. The longest line stays whole."""
    places: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    copies = set[int]()
    for line in sorted(lines, key=lambda line: -sum(len(span["chars"]) for span in line["spans"])):
        is_copy = False
        for char, span in _letters(line):
            if not (is_level(line) and has_no_width(char)):  # else it shares the fate of its ligature
                (x, y), reach = char["origin"], _SHADOW * span["size"]
                width = char["bbox"][2] - char["bbox"][0]
                along = min(reach, _SHIFT_ALONG * width) if is_level(line) else reach
                same = places[char["c"], round(span["size"])]
                is_copy = any(
                    abs(y - y0) < reach and abs(x - x0) < (along if y == y0 else reach) for x0, y0 in same
                )
                same.append((x, y))
            if is_copy:
                copies.add(id(char))
    return copies


def _merged(lines: Sequence[RawLine]) -> RawLine | None:
    """Return the lines as one, or None unless their glyphs fit together on one baseline."""
    glyphs: list[list[_Placed]] = []  # each with the further letters of its ligature
    for char, span in (placed for line in lines for placed in _letters(line)):
        if glyphs and has_no_width(char):
            glyphs[-1].append((char, span))
        else:
            glyphs.append([(char, span)])
    size, baselines = glyphs[0][0][1]["size"], [line["spans"][0]["origin"][1] for line in lines]
    text = "".join(glyph[0][0]["c"] for glyph in glyphs)
    if max(baselines) - min(baselines) > _SHADOW * size or has_right_to_left(text):
        return None
    typed = [
        char["origin"][0]
        for line in lines
        for span in line["spans"]
        for char in span["chars"]
        if char["c"] == " " and not char["synthetic"]
    ]
    glyphs.sort(key=lambda glyph: glyph[0][0]["bbox"][0])
    placed = list(glyphs[0])
    for before, after in pairwise(glyphs):
        (left, _, right, _), (char, span) = before[0][0]["bbox"], after[0]
        gap = char["bbox"][0] - right
        if not -_COLLISION * (right - left) < gap < _WIDEST_GAP * size:
            return None
        shift = abs(char["origin"][1] - before[0][0]["origin"][1])  # if they are of different copies
        if gap > _SPACE * size + shift:
            is_typed = any(left < x < char["bbox"][0] for x in typed)
            placed.append(({**space_at(char), "synthetic": not is_typed}, span))
        placed += after
    spans: list[RawSpan] = []
    for _, group in groupby(placed, lambda one: id(one[1])):
        members = list(group)
        spans.append({**members[0][1], "chars": [char for char, _ in members]})
    return {**lines[0], "spans": spans, "bbox": union(char["bbox"] for char, _ in placed)}
