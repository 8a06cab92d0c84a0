"""Build the page model's input graph, with a node for each line and picture. Most features are relative."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from pagelift.geometry.arrays import Array, clipped, interleaved, matrix, ranks
from pagelift.geometry.boxes import Box
from pagelift.geometry.rules import Rules, grids
from pagelift.layout.model.graph import ABOVE, BELOW, LEFT, RIGHT, page_graph
from pagelift.layout.model.pictures import with_pictures
from pagelift.layout.model.surroundings import Surroundings
from pagelift.networks.running import Graph
from pagelift.networks.wording import Phrases, closeness, hashed_words, squashed
from pagelift.records.items import TextLine
from pagelift.records.text.joining import is_bullet, is_cjk
from pagelift.records.text.markers import marker_of
from pagelift.records.text.numbering import PAGE_NUMBER, numbering_of

_FAR = 60.0  # ems; it stands for "none"
_SIZE_GAIN = 4  # it makes small differences in size count
_COLOUR_GAIN = 3  # the same for colour
_LEADING_GAIN = 3  # the same for the space between lines
_MARK_GAIN = 2  # the same for marks around a line
_EDGE_GAIN = 12  # closeness to the page's edge falls off over this share of it, inverted
_LEAST_INK = 0.02  # the share of full contrast that a line is taken to have
_COLUMN_STEPS = 3  # lines up and down, among which the edges of a line's column are sought
_WIDEST_LEADING = 1.6  # ems between two lines of one column
_USUAL_LEADING = 0.35  # a quantile of those spaces
_LONG_WORD = 4  # letters; a title leaves shorter words small
_USUAL_WORD = 10  # letters, by which a word's length is scaled
_SIZE_STEP = 0.02  # the share by which the sizes of two styles differ
_SIZE_STEP_ON_SCANS = 0.25
_USUAL_LINE_COUNT = 40
_LARGEST_FEATURE = 4
# A pattern that is searched for starts with a literal or a set of them, which is many times faster.
_LEADERS = re.compile(r"\. ?\. ?\. ?\.")
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)+\.?\s+\w")
_NUMBER_AND_WORD = re.compile(r"\d+\s+[^\W\d]")
_LAST_NUMBER = re.compile(r"\s\d{1,4}$")
_LABEL_AND_VALUE = re.compile(r"[^:：]{2,40}+[:：]\s*\S")
_INNER_STOP = re.compile(r"[.!?。]\s*\w")
_MAIL_ADDRESS = re.compile(r"@(?<=\w@)\w")
_CODE = re.compile(r"\{|\}|;|_|\((?<=\w\()")
_MATHEMATICS = re.compile(r"[∑∫√∂≈≡∈→α-ω\U0001d400-\U0001d7ff]")
_EQUATION_NUMBER = re.compile(r"\(\d{1,3}(?:\.\d+)?[a-z]?\)")
_ITEM_LETTER = re.compile(r"[a-zA-Z][.)]\s|\([a-zA-Z]\)")


@dataclass(frozen=True)
class PageLines:
    """The inputs from which a page's features are computed."""

    lines: Sequence[TextLine]  # the level ones, from top to bottom
    surroundings: Surroundings
    rules: Rules
    pictures: Sequence[Box]
    bounds: Box
    looks: Array  # a row for each picture


def line_graph(page: PageLines) -> Graph:
    phrases = Phrases.of(page.lines)
    graph = page_graph(phrases, page.rules)
    lengths = np.array([len(line.text) for line in page.lines], float)
    type_ = _Type(page, lengths, phrases.em)
    wording = [_wording(line) for line in page.lines]
    columns = [
        *type_.against_the_page(),
        *type_.against(graph.neighbours.T[[ABOVE, BELOW, LEFT, RIGHT]]),
        *_in_its_column(phrases, graph.neighbours, type_.sizes),
        *_on_the_page(phrases.boxes * phrases.em, page.bounds, phrases.em),
        *_beside(phrases, page.pictures, graph.neighbours),
        *_beside(phrases, grids(page.rules), graph.neighbours),
        *_in_its_panel(phrases, page, graph.neighbours, lengths),
        *_MARK_GAIN * np.sqrt(page.surroundings.marks.T),
        *(np.log(np.bincount(groups)[groups]) / 2 for groups in graph.groups.T),
        *_drawing_order(page.lines, graph.neighbours),
    ]
    own = np.concatenate(
        [matrix(wording, len(wording[0])), np.array(columns, np.float32).T], axis=1, dtype=np.float32
    )
    own = clipped(own, -_LARGEST_FEATURE, _LARGEST_FEATURE)
    groups = np.column_stack([graph.groups, ranks(page.surroundings.panels.tolist()), type_.styles])
    words = np.array([hashed_words(line.text) for line in page.lines])
    of_lines = Graph(np.hstack([graph.features, own]), graph.neighbours, groups, words)
    return with_pictures(of_lines, phrases, page.pictures, page.looks, page.rules, page.bounds)


def _drawing_order(lines: Sequence[TextLine], neighbours: Array) -> list[Array]:
    """Return features for the distance in PDF drawing order from each line to its neighbours.

    The lines of a block are usually drawn consecutively.
    """
    drawn = np.array([np.nan if line.drawn is None else line.drawn for line in lines])
    others = neighbours.T[[LEFT, RIGHT, ABOVE, BELOW]]
    steps = np.where(others >= 0, drawn[others] - drawn, np.nan)
    lengths = np.where(np.isnan(steps), 0, squashed(steps)) / 2
    return [~np.isnan(drawn), *interleaved([steps == 0, np.abs(steps) == 1, lengths])]


def _wording(line: TextLine) -> tuple[float, ...]:
    text, words = line.text, line.words
    length = bold = italic = code = long_words = capitalised = numbers = 0
    widest_gap, right = -inf if len(words) > 1 else 0.0, inf
    for word in words:
        letters, box, style = word.text, word.box, word.style
        length += (count := len(letters))
        if style.bold:
            bold += count
        if style.italic:
            italic += count
        if style.code:
            code += count
        if count >= _LONG_WORD:
            long_words += 1
            capitalised += letters[0].isupper()
        if letters[-1].isdigit():
            numbers += 1
        if (gap := box.x0 - right) > widest_gap:
            widest_gap = gap
        right = box.x1
    marker, first, last, opening = marker_of(text + " x").strip(), text[0], text[-1], words[0].style
    return (
        bool(marker),
        bool(marker) and is_bullet(marker),
        marker == text,
        not first.isalnum() and len(words[0].text) == 1,
        numbering_of(text) is not None,
        PAGE_NUMBER.fullmatch(text) is not None,
        is_cjk(text[len(text) // 2]),
        capitalised / (long_words + 1),
        length / len(words) / _USUAL_WORD,
        bold / length,
        italic / length,
        code / length,
        opening.bold,
        words[-1].style.bold,
        opening.superscript,
        opening.italic,
        min(widest_gap / line.size, 1),
        numbers / len(words),
        _LEADERS.search(text) is not None,
        _SECTION_NUMBER.match(text) is not None,
        _NUMBER_AND_WORD.match(text) is not None,
        _LAST_NUMBER.search(text[-5:]) is not None,
        _LABEL_AND_VALUE.match(text) is not None,
        _INNER_STOP.search(text) is not None,
        first in '"“„«‘',
        "://" in text or "www." in text or _MAIL_ADDRESS.search(text) is not None,
        _CODE.search(text) is not None,
        not text.isascii() and _MATHEMATICS.search(text) is not None,
        _EQUATION_NUMBER.fullmatch(text) is not None,
        last in "?？",
        "|" in text or "©" in text,
        first in "*∗†‡",  # a note's mark
        _ITEM_LETTER.match(text) is not None,
        "____" in text or text.startswith(("[x]", "[ ]", "☐", "☑", "☒")),  # as in a form
        last in "-\xad‐",
    )


class _Type:
    """Each line's size, face, weight and colour."""

    def __init__(self, page: PageLines, lengths: Array, em: float) -> None:
        self._lengths = lengths
        self.sizes = np.array([line.size for line in page.lines]) / em
        self._bold = np.array([line.bold for line in page.lines], float)
        self._capitals = np.array([line.text.isupper() for line in page.lines], float)
        faces = [line.face.rpartition(" ") for line in page.lines]
        self._has_face = np.array([bool(line.face) for line in page.lines])
        self._fonts = ranks([font for font, _, _ in faces])
        self._inks = ranks([ink for _, _, ink in faces])
        # OCR's sizes are rough, so there a style spans more of them.
        steps = np.where(self._has_face, _SIZE_STEP, _SIZE_STEP_ON_SCANS)
        looks = (self._fonts, self._inks, self._bold, self._capitals, np.round(np.log(self.sizes) / steps))
        self.styles = ranks(list(zip(*(look.tolist() for look in looks), strict=True)))
        self._backgrounds = page.surroundings.colours[:, :3]
        change = self._backgrounds - page.surroundings.colours[:, 3:]
        strength = np.maximum(np.abs(change).mean(axis=1), _LEAST_INK)
        self._is_reversed = change.mean(axis=1) < 0
        self._weights = np.log(strength)
        self._hues = (change - change.mean(axis=1, keepdims=True)) / strength[:, None]

    def against_the_page(self) -> list[Array]:
        shares = self._lengths / self._lengths.sum()
        sizes = np.round(self.sizes, 2)
        order = np.argsort(sizes, kind="stable")
        smaller = np.concatenate([[0], shares[order].cumsum()])[np.searchsorted(sizes[order], sizes)]
        return [
            np.arcsinh(_SIZE_GAIN * np.log(self.sizes)),
            np.log(self.sizes / self.sizes.max()),
            smaller,
            np.sqrt(np.bincount(self.styles, shares)[self.styles]),
            np.bincount(self._fonts, shares)[self._fonts] * self._has_face,
            np.bincount(self._inks, shares)[self._inks] * self._has_face,
            self._bold - shares @ self._bold,
            _COLOUR_GAIN * (self._weights - shares @ self._weights),
            np.abs(self._hues).sum(axis=1),
            np.abs(self._hues - shares @ self._hues).sum(axis=1),
            self._is_reversed,
            _COLOUR_GAIN * (1 - self._backgrounds.mean(axis=1)),
            _COLOUR_GAIN * np.ptp(self._backgrounds, axis=1),
        ]

    def against(self, others: Array) -> Array:
        """Return features that compare each line's type with its neighbours'. `others` has a row for each direction."""
        larger = np.log(self.sizes / self.sizes[others])
        values = [
            np.arcsinh(_SIZE_GAIN * larger),
            closeness(_SIZE_GAIN * larger),
            (self._fonts != self._fonts[others]) & self._has_face,
            (self._inks != self._inks[others]) & self._has_face,
            self._bold - self._bold[others],
            self._capitals - self._capitals[others],
            _COLOUR_GAIN * (self._weights - self._weights[others]),
            np.abs(self._hues - self._hues[others]).sum(axis=2),
            np.sqrt(np.abs(self._backgrounds - self._backgrounds[others]).sum(axis=2)),
        ]
        return interleaved([value * (others >= 0) for value in values])


def _in_its_column(phrases: Phrases, neighbours: Array, sizes: Array) -> list[Array]:
    """Return features for leading, indentation and the room left at a line's end, in the line's own ems."""
    (x0, y0, x1, y1), own = phrases.boxes.T, np.arange(len(sizes))
    above, below = neighbours[:, ABOVE], neighbours[:, BELOW]
    gap_above = np.where(above >= 0, (y0 - y1[above]) / np.minimum(sizes, sizes[above]), _FAR)
    gap_below = np.where(below >= 0, (y0[below] - y1) / np.minimum(sizes, sizes[below]), _FAR)
    near = np.sort(gap_above[gap_above < _WIDEST_LEADING])
    usual = np.interp(_USUAL_LEADING * (len(near) - 1), np.arange(len(near)), near) if len(near) else 0
    left, right = x0, x1
    for links, gaps in ((above, gap_above), (below, gap_below)):
        step, reached = np.where(gaps < _WIDEST_LEADING, links, own), own
        for _ in range(_COLUMN_STEPS):
            reached = step[reached]
            left, right = np.minimum(left, x0[reached]), np.maximum(right, x1[reached])
    room = right - x1
    second_word = (
        np.array([line.words[min(1, len(line.words) - 1)].box.x0 for line in phrases.lines]) / phrases.em
    )
    fine = [gap_above, gap_below, gap_above - usual, gap_below - usual, gap_above - gap_below]
    fine += [gap_above - gap_above[above], gap_below - gap_below[below]]
    coarse = (
        x0 - left,
        room,
        right - left,
        room - phrases.first_word[below],
        room[above] - phrases.first_word,
    )
    return [
        *squashed(_LEADING_GAIN * np.array(fine)),
        *squashed(np.array(coarse) / sizes),
        (x1 - x0) / np.maximum(right - left, sizes),
        closeness(x0 - second_word[above]) * (above >= 0),  # it hangs under the text after a marker
        closeness(second_word - x0[below]) * (below >= 0),
        closeness(second_word - second_word[above]) * (above >= 0),
    ]


def _on_the_page(boxes: Array, page: Box, em: float) -> list[Array]:
    x0, y0, x1, y1 = (boxes - (page.x0, page.y0, page.x0, page.y0)).T
    to_edges = x0 / page.width, 1 - x1 / page.width, y0 / page.height, 1 - y1 / page.height
    to_other_text = x0 - x0.min(), x1.max() - x1, y0 - y0.min(), y1.max() - y1
    return [
        *to_edges,
        *(np.exp(-_EDGE_GAIN * np.abs(share)) for share in to_edges[2:]),
        *squashed(np.array(to_other_text) / em),
        closeness((x0 + x1 - x0.min() - x1.max()) / 2 / em / 2),
        np.full(len(boxes), np.log(page.height / em / _FAR)),
        np.full(len(boxes), np.log(page.width / page.height)),
        np.full(len(boxes), np.log(len(boxes) / _USUAL_LINE_COUNT) / 2),
    ]


def _in_its_panel(phrases: Phrases, page: PageLines, neighbours: Array, lengths: Array) -> list[Array]:
    """Return features for the size of each line's panel, its position in it, and which neighbours share it."""
    around = page.surroundings
    panels, (u0, v0, u1, v1) = around.panels, around.panel_boxes.T / phrases.em
    x0, y0, x1, y1 = phrases.boxes.T
    values = [
        *squashed(np.array([x0 - u0, y0 - v0, u1 - x1, v1 - y1])),
        closeness((x0 + x1 - u0 - u1) / 2),
        (u1 - u0) * phrases.em / page.bounds.width,
        (v1 - v0) * phrases.em / page.bounds.height,
        around.panel_fill,
        np.log(np.bincount(panels)[panels]) / 2,
        np.bincount(panels, lengths)[panels] / lengths.sum(),
    ]
    is_plain = panels > 0
    others = neighbours.T[[LEFT, RIGHT, ABOVE, BELOW]]
    return [is_plain, *np.array(values) * is_plain, *(panels != panels[others]) & (others >= 0)]


def _beside(phrases: Phrases, shapes: Sequence[Box], neighbours: Array) -> list[Array]:
    """Return features for whether each line is inside one of `shapes`, and its distances to the nearest ones."""
    x0, y0, x1, y1 = phrases.boxes.T
    u0, v0, u1, v1 = np.concatenate([matrix(shapes) / phrases.em, [[-_FAR * _FAR] * 4]]).T[:, :, None]
    across, down = np.maximum(u0 - x1, x0 - u1), np.maximum(v0 - y1, y0 - v1)
    distances, x, y, width, height = np.maximum(across, down), (x0 + x1) / 2, (y0 + y1) / 2, u1 - u0, v1 - v0
    nearest = distances.argmin(axis=0)
    is_inside = (u0 < x) & (x < u1) & (v0 < y) & (y < v1)
    stacked = (np.where((across < 0) & (gap > -1), gap, _FAR).min(axis=0) for gap in (y0 - v1, v0 - y1))
    # The smallest one that it is in, or -1.
    own = np.where(is_inside.any(axis=0), np.where(is_inside, width * height, np.inf).argmin(axis=0), -1)
    others = neighbours.T[[RIGHT, ABOVE, BELOW]]
    return [
        own >= 0,
        *(own != own[others]) & (others >= 0),
        np.log1p(np.bincount(own + 1)[own + 1]) * (own >= 0) / 2,
        *squashed(np.array([distances.min(axis=0), *stacked, width[nearest, 0], height[nearest, 0]])),
    ]
