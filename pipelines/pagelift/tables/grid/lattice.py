"""Build a table's finest grid: a row for each line of text, and a column at each gap or aligned space."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.rules import Rules
from pagelift.networks.wording import Phrases
from pagelift.records.items import TextLine, usual_size
from pagelift.tables.grid.kinds import Kinds
from pagelift.tables.phrases import cuts_at_borders, spaces_of

_SAME_LINE = 0.4  # ems between the middles of phrases on one line
_SHORTEST_UPRIGHT_RULE = 0.8  # ems
_RULE_SLACK = 0.3  # ems from a rule to a gap that it serves
_NARROWEST_CHANNEL = 0.2  # ems
_CUT_COST = 0.7  # of a phrase that a border cuts, against each gap that it runs through
_MOST_CUTS = 4  # for each such gap
_OVERHANG = 0.25  # ems by which a phrase may pass a border without reaching into the next column
_ALIGNED = {"pdf": 0.05, "ocr": 0.2, "vlm": 0.2}  # ems by which the edges of aligned words may differ
_AMOUNT = re.compile(r"[-−$€£(]*\d([\d.,]*\d)?[%)]*|—")
_OF_PIECES = ("_cuts", "pieces", "kinds", "sources", "boxes", "lines", "middles")


@dataclass(frozen=True)
class Lattice:
    """A table's phrases and rules, with the candidate borders of its rows and columns. Lengths are in ems."""

    phrases: Sequence[TextLine]  # line by line, from the left
    phrase_lines: Array  # the line of each phrase, from the top
    em: float
    across: Array  # rules, as x0, y0, x1, y1
    down: Array
    rows: Array  # the row of each line
    xs: Array  # the borders between columns

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.rows[-1]) + 1, len(self.xs) + 1

    @cached_property
    def _cuts(self) -> list[list[int]]:
        """For each phrase, the words before which a border cuts it."""
        xs = self.xs * self.em
        firsts, ends = xs.searchsorted(matrix([phrase.box for phrase in self.phrases]).T[::2]).tolist()
        return [
            cuts_at_borders(phrase, xs[first:end].tolist()) if first < end else []
            for phrase, first, end in zip(self.phrases, firsts, ends, strict=True)
        ]

    @cached_property
    def pieces(self) -> Phrases:
        """The phrases, cut at each space that a border runs through."""
        cut = map(TextLine.cut_before, self.phrases, self._cuts)
        return Phrases.of([piece for pieces in cut for piece in pieces])

    @cached_property
    def kinds(self) -> Kinds:
        return Kinds.of(self.pieces.lines)

    @cached_property
    def sources(self) -> Array:
        """The phrase of each piece."""
        return np.repeat(np.arange(len(self.phrases)), [len(cuts) + 1 for cuts in self._cuts])

    @cached_property
    def boxes(self) -> Array:
        """The box of each piece."""
        result: Array = self.pieces.boxes * (self.pieces.em / self.em)
        return result

    @cached_property
    def lines(self) -> Array:
        """The line of each piece."""
        result: Array = self.phrase_lines[self.sources]
        return result

    @cached_property
    def middles(self) -> Array:
        """The y of each line's middle."""
        heights = [phrase.box.cy / self.em for phrase in self.phrases]
        result: Array = np.bincount(self.phrase_lines, heights) / np.bincount(self.phrase_lines)
        return result

    @cached_property
    def columns(self) -> tuple[Array, Array]:
        """The first and the last column that each piece reaches into."""
        x0, _, x1, _ = self.boxes.T
        slack = np.minimum(_OVERHANG, (x1 - x0) / 2)
        return np.searchsorted(self.xs, x0 + slack), np.searchsorted(self.xs, x1 - slack)

    def keeping(self, starts_row: Array, keeps_border: Array) -> Lattice:
        """The lattice with only these borders. `starts_row` has an answer for each line but the first."""
        rows, xs = np.concatenate([[0], np.cumsum(starts_row)]).astype(int), self.xs[keeps_border]
        kept = replace(self, rows=rows, xs=xs)
        # Fewer borders make only some of the same cuts. If they make all, the pieces need no new features.
        if keeps_border.all() or not any(self._cuts) or self._cuts == kept._cuts:
            vars(kept).update({name: getattr(self, name) for name in _OF_PIECES})
        return kept


def finest_lattice(phrases: Sequence[TextLine], rules: Rules) -> Lattice:
    (ordered, lines), em = in_lines(phrases), usual_size(phrases)
    across, down = (matrix(some) / em for some in (rules.across, rules.down))
    down = down[down[:, 3] - down[:, 1] > _SHORTEST_UPRIGHT_RULE]
    cut = _cut_at_likely_borders(ordered, em)
    boxes = matrix([piece.box for pieces in cut for piece in pieces]) / em
    xs = _column_borders(boxes, np.repeat(lines, [len(pieces) for pieces in cut]), down)
    return Lattice(ordered, lines, em, across, down, np.arange(lines[-1] + 1), xs)


def _cut_at_likely_borders(phrases: Sequence[TextLine], em: float) -> list[list[TextLine]]:
    """Cut each phrase between two amounts, and where a word's edge lines up with more words than cross it."""
    spaces = [(index, at) for index, phrase in enumerate(phrases) for at in spaces_of(phrase)]
    if not spaces:
        return [[phrase] for phrase in phrases]
    pairs = [phrases[index].words[at - 1 : at + 1] for index, at in spaces]
    starts, ends = np.sort(matrix([word.box for one in phrases for word in one.words]).T[::2])
    lefts, rights = np.array([(before.box.x1, after.box.x0) for before, after in pairs]).T
    slack, middles = _ALIGNED[phrases[0].origin] * em, (lefts + rights) / 2
    others = [
        np.searchsorted(edges, own + slack) - np.searchsorted(edges, own - slack) - 1
        for edges, own in ((ends, lefts), (starts, rights))
    ]
    crossing = np.searchsorted(starts, middles) - np.searchsorted(ends, middles)
    cuts: list[list[int]] = [[] for _ in phrases]
    for (index, at), pair, is_aligned in zip(spaces, pairs, np.maximum(*others) > crossing, strict=True):
        if is_aligned or all(_AMOUNT.fullmatch(word.text) for word in pair):
            cuts[index].append(at)
    return [phrase.cut_before(own) for phrase, own in zip(phrases, cuts, strict=True)]


def in_lines(phrases: Sequence[TextLine]) -> tuple[list[TextLine], Array]:
    lines: list[list[TextLine]] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.box.cy):
        if lines and phrase.box.cy - lines[-1][0].box.cy < _SAME_LINE * max(phrase.size, lines[-1][0].size):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    ordered = [phrase for line in lines for phrase in sorted(line, key=lambda phrase: phrase.box.x0)]
    return ordered, np.repeat(np.arange(len(lines)), [len(line) for line in lines])


def _column_borders(boxes: Array, lines: Array, upright_rules: Array) -> Array:
    """Return the x of each candidate column border.

    Vertical rules and clear channels come first. Then borders are added greedily for the gaps that none of
    those runs through.
    """
    spans, middles = boxes[:, [0, 2]], np.sort(boxes[:, [0, 2]].mean(axis=1))
    gaps = np.column_stack([spans[:-1, 1], spans[1:, 0]])[lines[:-1] == lines[1:]]
    gaps, marks = gaps[gaps[:, 0] < gaps[:, 1]], np.unique(spans)
    places, widths = (marks[:-1] + marks[1:]) / 2, np.diff(marks)

    def covering(intervals: Array) -> Array:
        begun, ended = (np.searchsorted(np.sort(intervals[:, side]), places) for side in (0, 1))
        return np.asarray(begun - ended)

    cuts = covering(spans)
    # Of the borders with no text between them, the longest rule is kept.
    borders: dict[int, float] = {}
    longest_first = upright_rules[np.argsort(upright_rules[:, 1] - upright_rules[:, 3]), 0]
    for x in (*longest_first, *places[(cuts == 0) & (widths > _NARROWEST_CHANNEL)]):
        borders.setdefault(int(np.searchsorted(middles, x)), x)
    for x in borders.values():
        gaps = gaps[(gaps[:, 0] - _RULE_SLACK > x) | (gaps[:, 1] + _RULE_SLACK < x)]
    while len(gaps):
        served = covering(gaps)
        merit = np.where(
            (served > 0) & (cuts <= _MOST_CUTS * served),
            served - _CUT_COST * cuts + widths / (widths + 1) / 2,
            -np.inf,
        )
        if merit.max() == -np.inf:
            break
        x = places[merit.argmax()]
        borders.setdefault(int(np.searchsorted(middles, x)), x)
        gaps = gaps[(gaps[:, 0] > x) | (gaps[:, 1] < x)]
    return np.sort([x for before, x in borders.items() if 0 < before < len(middles)])
