"""Lines that lie on top of each other: text that is drawn twice, and pieces that fill each other's gaps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import components
from pagelift.inputs.pdf.arrays.groups import edges_of, touching_pairs
from pagelift.inputs.pdf.text.characters import NO_WIDTH, Characters, Rows
from pagelift.inputs.pdf.text.right_to_left import has_right_to_left
from pagelift.records.items import TextLine

_SHARED_THICKNESS = 0.6  # of the thinner line, for two lines to lie on each other
_COPIED_SHARE = 0.25  # of the shortest line's characters; fewer are different texts that cross
_SHIFT_ALONG = 0.5  # of a glyph's width, by which its copy may be shifted on the same baseline
_COLLISION = 0.4  # of a glyph's width, that the next one may cover
_SAME_DIRECTION = 0.01  # radians
_DISPLAY_TYPE = 18  # points
_FEWEST_STACKED = 3  # characters
# In ems:
_STACKED = 0.55  # between two baselines; an exponent is raised less
_MARK = 0.8  # the greatest size and rise of a raised mark
_SHADOW = 0.2  # by which a copy may be shifted
_SPACE = 0.15
_WIDEST_GAP = 1.0  # within one line
_DOUBLED_LETTERS = re.compile(r"\s*(\S)\1+\s*(?!\1)(\S)\2")


def resolve_overlaps(chars: Characters) -> None:
    """Keep one copy of shadowed text, and merge lines that interleave."""
    starts, stops = (side.tolist() for side in chars.lines)
    pairs, matches = _overlapping(chars), map(partial(_DOUBLED_LETTERS.match, chars.text), starts, stops)
    doubled = {index for index, match in enumerate(matches) if match}
    if not pairs and not doubled:
        return
    lines, result = chars.line_rows(), dict[int, Rows]()
    for group in components(range(len(lines)), pairs):
        own = [lines[index] for index in group]
        result.update(
            zip(group, _resolved(chars, own) if group[1:] or group[0] in doubled else own, strict=False)
        )
    if (resolved := [result[index] for index in sorted(result)]) != lines:
        chars.rearrange(resolved)


def part_stacked_words(chars: Characters) -> None:
    """Split lines of large type where the baseline jumps.

    MuPDF joins a title's smaller words to the line below them, if they end where that begins.
    """
    starts, stops = chars.spans
    is_large = (chars.size[starts] >= _DISPLAY_TYPE) & (stops - starts >= _FEWEST_STACKED)
    rows = starts[1:][is_large[:-1] & is_large[1:]]
    if not len(rows):
        return
    is_apart = abs(chars.y[rows] - chars.y[rows - 1]) > _STACKED * np.maximum(
        chars.size[rows], chars.size[rows - 1]
    )
    chars.part_lines(rows[is_apart & chars.in_level_line[rows] & ~chars.starts_line[rows]])


def join_at_raised_marks(chars: Characters) -> None:
    """Join the two parts of a line that MuPDF has broken before a small, high mark, as in "Name™ and more"."""
    starts, stops = (side[1:] for side in chars.lines)
    size, baseline = chars.size[starts - 1], chars.y[starts - 1]
    gap, rise = chars.x[starts] - chars.box[2, starts - 1], baseline - chars.y[starts]
    is_a_mark = (
        (chars.size[starts] < _MARK * size) & (rise > 0) & (rise < _MARK * size) & (abs(gap) < _SPACE * size)
    )
    returns = (chars.y[stops - 1] == baseline) & chars.in_level_line[starts] & chars.in_level_line[starts - 1]
    # A formula's lines are put together later, from its glyphs.
    if len(joints := starts[is_a_mark & returns & (chars.order[starts] < 0)]):
        chars.break_lines_at(np.setdiff1d(starts, joints))


def part_clipped_cells(chars: Characters, origins: Array) -> None:
    """Split lines at these points, where a clip parts one cell's text from the next cell's."""
    if origins.size:
        near = np.concatenate([origins - NO_WIDTH, origins + NO_WIDTH])
        _, rows = touching_pairs(near, np.array([chars.x, chars.y, chars.x, chars.y]))
        chars.part_lines(rows[~(chars.starts_line | chars.is_space | chars.has_no_width)[rows]])


def mark_cell_starts(lines: Sequence[TextLine], origins: Array) -> None:
    """Mark the lines that start at these points, so that a table keeps a space before them."""
    if origins.size and lines:
        starts = edges_of([line.box._replace(x1=line.box.x0).grow(_SPACE * line.size, 0) for line in lines])
        for index in touching_pairs(starts, np.concatenate([origins, origins]))[0].tolist():
            lines[index].starts_cell = True


def _overlapping(chars: Characters) -> list[tuple[int, int]]:
    """Return the pairs of lines that lie on each other, by their places among the lines."""
    starts, stops = chars.lines
    (x0, y0, x1, y1), direction = (
        chars.line_box[:, chars.line[starts]],
        chars.direction[:, chars.line[starts]],
    )
    # Only the middle of each line is compared, or most lines would touch their neighbours.
    middles = np.array([x0, (2 * y0 + y1) / 3, x1, (y0 + 2 * y1) / 3])
    a, b = touching_pairs(middles, middles)
    a, b = a[a < b], b[a < b]
    if not len(a):
        return []
    shared = np.minimum(y1[a], y1[b]) - np.maximum(y0[a], y0[b])
    overlap = (
        (shared >= _SHARED_THICKNESS * np.minimum((y1 - y0)[a], (y1 - y0)[b]))
        & (np.minimum(x1[a], x1[b]) > np.maximum(x0[a], x0[b]))
        & (np.hypot(*(direction[:, a] - direction[:, b])) < _SAME_DIRECTION)
        & (chars.is_painted[starts[a]] == chars.is_painted[starts[b]])
    )
    sizes = chars.size.round()
    return [
        (first, second)
        for first, second in zip(a[overlap].tolist(), b[overlap].tolist(), strict=True)
        if set(sizes[starts[first] : stops[first]].tolist())
        & set(sizes[starts[second] : stops[second]].tolist())
    ]


def _letters(chars: Characters, line: Rows) -> Rows:
    text = chars.text
    return [row for row in line if not text[row].isspace()]


def _resolved(chars: Characters, lines: list[Rows]) -> list[Rows]:
    copies, letters = _copies(chars, lines), [_letters(chars, line) for line in lines]
    shortest = min(map(len, letters))
    if len(copies) < max(min(2, shortest), _COPIED_SHARE * shortest):
        copies = set()
    is_maths = bool(letters[0]) and chars.order[letters[0][0]] >= 0
    originals = [line for line, own in zip(lines, letters, strict=True) if not copies.issuperset(own)]
    kept = [[row for row in line if row not in copies] for line in originals]
    if not kept[1:]:
        return kept
    are_level = all(chars.in_level_line[line[0]] for line in kept)
    if (
        are_level
        and (copies or (not is_maths and _interleave(chars, kept)))
        and (merged := _merged(chars, kept))
    ):
        return [merged]
    # If the remainders don't fit together, these are different texts with a word in common.
    return originals


def _interleave(chars: Characters, lines: Sequence[Rows]) -> bool:
    """Whether a line has another's glyphs between its own, unlike a cell that runs over into the next."""
    order = sorted((x, at) for at, line in enumerate(lines) for x in chars.x[_letters(chars, line)].tolist())
    return sum(a != b for (_, a), (_, b) in pairwise(order)) >= len(lines)


def _copies(chars: Characters, lines: Sequence[Rows]) -> set[int]:
    """Return the rows that repeat another in nearly the same place. The longest line stays whole, or else the top one."""
    places: dict[tuple[str, int], list[tuple[float, float]]] = defaultdict(list)
    copies = set[int]()
    for line in sorted(lines, key=len)[::-1]:
        is_copy, is_level, rows = (
            False,
            chars.in_level_line[line[0]],
            np.array(_letters(chars, line), np.intp),
        )
        columns = (
            rows,
            chars.x[rows],
            chars.y[rows],
            chars.size[rows],
            chars.box[2, rows] - chars.box[0, rows],
        )
        for row, x, y, size, width in zip(*(column.tolist() for column in columns), strict=True):
            if not (is_level and width < NO_WIDTH):  # else it shares the fate of its ligature
                reach, same = _SHADOW * size, places[chars.text[row], round(size)]
                along = min(reach, _SHIFT_ALONG * width) if is_level else reach
                is_copy = any(
                    abs(y - y0) < reach and abs(x - x0) < (along if y == y0 else reach) for x0, y0 in same
                )
                same.append((x, y))
            if is_copy:
                copies.add(row)
    return copies


def _merged(chars: Characters, lines: Sequence[Rows]) -> Rows | None:
    """Return the lines as one, or None unless their glyphs fit together on one baseline."""
    lefts, _, rights, _ = chars.box
    glyphs: list[Rows] = []  # each with the further letters of its ligature
    for row in (row for line in lines for row in _letters(chars, line)):
        if glyphs and rights[row] - lefts[row] < NO_WIDTH:
            glyphs[-1].append(row)
        else:
            glyphs.append([row])
    size, baselines = chars.size[glyphs[0][0]], chars.y[[line[0] for line in lines]]
    if np.ptp(baselines) > _SHADOW * size or has_right_to_left(
        "".join(chars.text[row] for row, *_ in glyphs)
    ):
        return None
    typed = [row for line in lines for row in line if chars.text[row] == " " and not chars.is_made[row]]
    glyphs.sort(key=lambda glyph: lefts[glyph[0]])
    merged = list(glyphs[0])
    for (before, *_), (after, *further) in pairwise(glyphs):
        gap = lefts[after] - rights[before]
        if not -_COLLISION * (rights[before] - lefts[before]) < gap < _WIDEST_GAP * size:
            return None
        shift = abs(chars.y[after] - chars.y[before])  # if they are of different copies
        if gap > _SPACE * size + shift:
            merged.append(next((row for row in typed if lefts[before] < chars.x[row] < lefts[after]), ~after))
        merged += [after, *further]
    return merged
