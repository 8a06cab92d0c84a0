"""Settle what a PDF's unidentified glyphs are, by OCR of a few runs of text that hold them.

Each glyph is read until its reading is certain, up to three times, and that reading then stands wherever the page
draws it. Other pages read their own, so that a page's text does not depend on which pages were parsed before it.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise

from pagelift.geometry.boxes import Box, union
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.commands import DrawnGlyph, GlyphKey
from pagelift.inputs.pdf.text.type3 import usual_widths
from pagelift.ocr.rec import Reading, line_height, recognise
from pagelift.records.text.joining import is_cjk

_VOTES = 3  # readings of each glyph, at most
_CERTAIN = 0.98  # a score, with which one reading is enough
_LOOK_ALIKE = frozenset("Il1|O0oCcSsUuVvWwXxZz")  # only their neighbours tell these apart
_MOST_RUNS = 150  # that are read on a page
_LONGEST_RUN = 12  # glyphs, and the rest of a word
_MOST_LETTERS = 3  # of a ligature
_SURE_RUN = 0.9  # a score
_SURE_GLYPH = 0.7  # a score
_MOST_MISREAD = 0.2  # of a run's other glyphs; with more, the recogniser may lack its script
_SEVERAL_LETTERS = re.compile(r"[A-Za-z][a-z]+|\.\.\.")
# In ems:
_WIDEST_GAP = 1.0  # within a run
_WORD_GAP = 0.15
_OFF_THE_LINE = 0.5
_ABOVE, _BELOW, _BESIDE = 0.95, 0.3, 0.15  # the picture of a run, around its baseline
_FULL_WIDTH = 0.75
# The costs of an alignment, where 1 is a character that was read an em away from its glyph:
_SKIPPED = 1.0
_MISREAD = 0.7
_FURTHER_LETTER = 0.3


def read_glyphs(
    context: Context, canvas: PdfCanvas, glyphs: Sequence[tuple[DrawnGlyph, str]], doubts: Set[GlyphKey]
) -> dict[GlyphKey, str]:
    """Return what OCR reads for those of the `doubts` that it is sure of. `glyphs` are in drawing order."""
    known = {glyph.key: text for glyph, text in glyphs if glyph.key not in doubts}
    runs = list(_runs([glyph for glyph, text in glyphs if not text.isspace()]))
    unread = {index: held for index, run in enumerate(runs) if (held := _joined_glyphs(run) & doubts)}
    if not unread or not context.at_hand("rec"):
        return {}
    votes: dict[GlyphKey, Counter[str]] = defaultdict(Counter)
    asked, settled, allowance = Counter[GlyphKey](), set[GlyphKey](), _MOST_RUNS
    for wanted in range(1, _VOTES + 1):
        chosen = _covering(unread, {key for key in doubts - settled if asked[key] < wanted})[:allowance]
        allowance -= len(chosen)
        asked.update(key for index in chosen for key in unread.pop(index))
        for glyph, text, is_certain in _read(context, canvas, [runs[index] for index in chosen], known):
            own = votes[glyph.key]
            own[text] += 1
            if len(own) > 1:
                settled.discard(glyph.key)
            elif own[text] > 1 or is_certain:
                settled.add(glyph.key)
    winners = {key: own.most_common(1)[0] for key, own in votes.items()}
    return {key: text for key, (text, count) in winners.items() if 2 * count > votes[key].total()}


def _read(
    context: Context, canvas: PdfCanvas, runs: Sequence[list[DrawnGlyph]], known: Mapping[GlyphKey, str]
) -> Iterator[tuple[DrawnGlyph, str, bool]]:
    """Yield each unknown glyph of these runs that was read well, its text, and whether one reading is enough."""
    areas = [union(map(_area, run)).clip(canvas.bounds) for run in runs]
    with context.using("rec") as model:
        strips = [canvas.draw(line_height(model) / area.height, area) for area in areas]
        readings = recognise(model.quickest(), context.settings.stages.rec, strips)
    for run, area, reading in zip(runs, areas, readings, strict=True):
        yield from _votes(run, area, reading, known)


def _em(glyph: DrawnGlyph) -> float:
    """Return a glyph's font size. A Type 3 font may state any size, so its glyphs are measured."""
    if not glyph.has_own_scale:
        return max(glyph.size, 0.1)
    ink = glyph.ink_box
    return max(glyph.size, 1.2 * max(ink.width, ink.height), 0.1)


def _area(glyph: DrawnGlyph) -> Box:
    em, baseline = _em(glyph), glyph.matrix[5]
    box = union([glyph.box, glyph.ink_box]) if glyph.has_own_scale else glyph.box
    return Box(box.x0 - _BESIDE * em, baseline - _ABOVE * em, box.x1 + _BESIDE * em, baseline + _BELOW * em)


def _gap(before: DrawnGlyph, after: DrawnGlyph) -> float:
    return (after.box.x0 - before.box.x1) / max(_em(before), _em(after))


def _runs(glyphs: Sequence[DrawnGlyph]) -> Iterator[list[DrawnGlyph]]:
    """Yield the glyphs that follow each other on a level line. A long run is cut between two words."""
    run: list[DrawnGlyph] = []
    for glyph in glyphs:
        if glyph.matrix[0] <= 10 * abs(glyph.matrix[1]):
            continue
        if run:
            gap, rise = _gap(run[-1], glyph), abs(glyph.matrix[5] - run[-1].matrix[5]) / _em(run[-1])
            is_full = len(run) >= _LONGEST_RUN * (1 if gap > _WORD_GAP else 2)
            if is_full or abs(gap) > _WIDEST_GAP or rise > _OFF_THE_LINE:
                yield run
                run = []
        run.append(glyph)
    if run:
        yield run


def _joined_glyphs(run: Sequence[DrawnGlyph]) -> set[GlyphKey]:
    """Return the glyphs that have a close neighbour. One that stands alone is likely an icon, and is not read."""
    return {glyph.key for pair in pairwise(run) if _gap(*pair) < _WORD_GAP for glyph in pair}


def _covering(held: Mapping[int, Set[GlyphKey]], wanted: set[GlyphKey]) -> list[int]:
    """Choose few runs that together hold the wanted glyphs, by always taking the one that adds the most."""
    chosen = []
    while gains := {index: gain for index, own in held.items() if (gain := len(own & wanted))}:
        chosen.append(max(gains, key=gains.__getitem__))
        wanted, held = wanted - held[chosen[-1]], {index: held[index] for index in gains}
    return chosen


def _votes(
    run: Sequence[DrawnGlyph], area: Box, reading: Reading, known: Mapping[GlyphKey, str]
) -> Iterator[tuple[DrawnGlyph, str, bool]]:
    read = [at for at, character in enumerate(reading.characters) if not character.isspace()]
    characters = [reading.characters[at] for at in read]
    places = [area.x0 + reading.centres[at] * area.width for at in read]
    parts = _aligned(run, characters, places, known) if reading.score >= _SURE_RUN else []
    texts = ["".join(characters[part]) for part in parts]
    misread = sum(
        not text or (glyph.key in known and text.isalpha() and _differ(text, known[glyph.key]))
        for glyph, text in zip(run, texts, strict=False)
    )
    if misread > _MOST_MISREAD * len(run):
        return
    # In a run with a ligature, one of its letters may have been given to a neighbour.
    is_one_to_one = all(len(text) == 1 for text in texts)
    for glyph, text, part in zip(run, texts, parts, strict=False):
        score = min((reading.scores[at] for at in read[part]), default=0)
        if (
            score >= _SURE_GLYPH
            and glyph.key not in known
            and (len(text) == 1 or _SEVERAL_LETTERS.fullmatch(text))
        ):
            is_narrow = is_cjk(text) and glyph.box.width < _FULL_WIDTH * _em(glyph)
            is_certain = is_one_to_one and score >= _CERTAIN and text not in _LOOK_ALIKE
            yield glyph, unicodedata.normalize("NFKC", text) if is_narrow else text, is_certain


def _differ(read: str, known: str) -> bool:
    return unicodedata.normalize("NFKC", read).lower() != unicodedata.normalize("NFKC", known).lower()


def _ligature_cost(text: str, width: float) -> float:
    """Return the cost of giving this text to one glyph, which is `width` ems wide.

    The recogniser may place a ligature's outer letter within its neighbour, so the widths must fit too.
    """
    usual = sum(usual_widths()[ord(letter)] for letter in text) if text[1:] and text.isascii() else width
    return _FURTHER_LETTER * (len(text) - 1) + abs(float(usual) - width)


def _aligned(
    run: Sequence[DrawnGlyph],
    characters: Sequence[str],
    places: Sequence[float],
    known: Mapping[GlyphKey, str],
) -> list[slice]:
    """Give each glyph its characters, in order, at the least cost. Return nothing if there are too many."""
    best: dict[int, tuple[float, list[slice]]] = {0: (0, [])}  # by the number of characters used
    for glyph in run:
        em, own, following = _em(glyph), known.get(glyph.key), dict[int, tuple[float, list[slice]]]()
        width = glyph.box.width / em
        for start, (so_far, parts) in best.items():
            for stop in range(start, min(start + _MOST_LETTERS, len(characters)) + 1):
                text = "".join(characters[start:stop])
                cost = sum(max(0, glyph.box.x0 - x, x - glyph.box.x1) for x in places[start:stop]) / em
                if own is None or _differ(text, own):
                    cost += _ligature_cost(text, width) + _MISREAD * bool(own) if text else _SKIPPED
                if so_far + cost < following.get(stop, (math.inf,))[0]:
                    following[stop] = so_far + cost, [*parts, slice(start, stop)]
        # Alignments that are far behind the best can't catch up.
        least = min(cost for cost, _ in following.values())
        best = {used: entry for used, entry in following.items() if entry[0] < least + 3 * _SKIPPED}
    return best.get(len(characters), (0, []))[1]
