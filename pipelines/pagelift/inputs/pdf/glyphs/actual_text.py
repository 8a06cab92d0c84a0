"""Decide where a PDF's ActualText stands for its glyphs.

It is needed for scripts whose glyphs are drawn in another order than they are spelt. But producers also use it for
the names of icons, or leave it blank. And MuPDF spreads it over the glyphs one by one,
which doubles letters and adds spaces.

Legible glyphs are kept if it is blank, is a control character or a private code, names an icon, or is far
longer or shorter than they are.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from pagelift.geometry.boxes import union
from pagelift.inputs.pdf.arrays.groups import ranges
from pagelift.inputs.pdf.glyphs.commands import ActualText, DrawnGlyph, Recording
from pagelift.inputs.pdf.glyphs.fonts import MEANINGLESS
from pagelift.inputs.pdf.glyphs.rewriting import Corrections
from pagelift.records.text.joining import is_right_to_left

_FILLERS = re.compile(r"[\s.·…_\xad-]")  # spaces, leaders and hyphens, which it rightly leaves out
_REORDERED = re.compile("[\u0900-\u109f\u1780-\u17ff]")  # the scripts of India and South-East Asia
_NO_SIGN = (
    "\u200b"  # it carries a width, which MuPDF would not give to a combining mark, and is dropped later
)
_ICON_FONT = re.compile("awesome|icons", re.IGNORECASE)
_COMMAND = re.compile(r"\\[A-Za-z]{2,}")
_LONGEST_CLUSTER = 12  # glyphs, of one syllable or ligature
_LONGEST_SIGN = 2  # glyphs; so few may stand for a whole word
_LETTER_GAP = 0.12  # ems; letters that are further apart are spaced out
_MOST_CHANGE = 2  # times as many characters as are drawn, or as few


def actual_text_corrections(recording: Recording) -> Corrections:
    corrections, last_taken = Corrections(), ""
    for actual, glyphs in _with_their_glyphs(recording):
        if not glyphs or is_right_to_left(actual.text):
            continue
        drawn = "".join(glyph.character + glyph.further for glyph in glyphs)
        if len(glyphs) == 1 and (_COMMAND.match(actual.text) or _ICON_FONT.search(glyphs[0].font_name)):
            corrections.set_aside.add(actual.number)
            corrections.edits[glyphs[0].id] = " " if _ICON_FONT.search(glyphs[0].font_name) else drawn
        elif _is_spelt_glyph_by_glyph(glyphs, actual.text):
            corrections.set_aside.add(actual.number)
            _spell(glyphs, actual.text, corrections)
        elif not _REORDERED.search(actual.text) and _glyphs_say_enough(drawn, actual.text, last_taken):
            corrections.set_aside.add(actual.number)
        else:
            last_taken = _letters(actual.text) or last_taken
            if _is_one_cluster(glyphs, actual.text):
                corrections.set_aside.add(actual.number)
                _draw_as_one(glyphs, actual.text, corrections)
    return corrections


def _with_their_glyphs(recording: Recording) -> Iterator[tuple[ActualText, list[DrawnGlyph]]]:
    if not (texts := recording.actual_texts):
        return
    glyphs = recording.glyphs
    commands = [(actual.commands.start, actual.commands.stop) for actual in texts]
    owners, ids = ranges(*glyphs.command.searchsorted(commands).T)
    owners, drawn = owners[glyphs.is_drawn[ids]], glyphs.at(ids[glyphs.is_drawn[ids]])
    for actual, (start, stop) in zip(
        texts, pairwise(owners.searchsorted(range(len(texts) + 1))), strict=True
    ):
        yield actual, drawn[start:stop]


def _letters(text: str) -> str:
    return _FILLERS.sub("", unicodedata.normalize("NFKC", text))


def _glyphs_say_enough(drawn: str, actual: str, last_taken: str) -> bool:
    """Return whether to keep the glyphs' own text instead of the ActualText.

    That is so if the two agree, or if the glyphs are legible and the ActualText can't be a spelling of them.
    """
    if "".join(drawn.split()) == "".join(actual.split()):
        return True
    if actual.strip() and not MEANINGLESS.sub("", actual).strip():
        return True  # a symbol's private code, or InDesign's control character for a page number
    shown, said = _letters(drawn), _letters(actual)
    if not shown or MEANINGLESS.search(drawn):
        return False
    if not said:  # the text before, such as a drop cap's, may have stood for these glyphs too
        return not last_taken.endswith(shown)
    is_as_long = len(shown) / _MOST_CHANGE <= len(said) <= _MOST_CHANGE * len(shown)
    return len(shown) > _LONGEST_SIGN and not is_as_long


def _is_spelt_glyph_by_glyph(glyphs: Sequence[DrawnGlyph], text: str) -> bool:
    """Whether the text differs from the glyphs only in its case and its spaces."""
    drawn, said = (
        "".join(glyph.character for glyph in glyphs if glyph.character.strip()),
        "".join(text.split()),
    )
    return len(drawn) == len(said) > _LONGEST_SIGN and drawn.lower() == said.lower()


def _spell(glyphs: Sequence[DrawnGlyph], text: str, corrections: Corrections) -> None:
    """Give each glyph its letter. If the letters are spaced out, widen them to close the gaps within each word."""
    letters = [glyph for glyph in glyphs if glyph.character.strip()]
    for glyph, letter in zip(letters, "".join(text.split()), strict=True):
        if letter != glyph.character:
            corrections.edits[glyph.id] = letter
    starts = set(accumulate(map(len, text.split())))
    inner = [pair for at, pair in enumerate(pairwise(letters), 1) if at not in starts]
    apart = [(a, b) for a, b in inner if _is_beside(a, b) and b.box.x0 - a.box.x1 > _LETTER_GAP * a.size]
    if 2 * len(apart) > len(inner):
        for before, after in apart:
            corrections.edits.setdefault(before.id, before.character)
            corrections.advances[before.id] = (after.matrix[4] - before.matrix[4]) / before.matrix[0]
            corrections.edits |= {glyph.id: None for glyph in glyphs if before.id < glyph.id < after.id}


def _is_beside(before: DrawnGlyph, after: DrawnGlyph) -> bool:
    is_level = before.matrix[0] > abs(before.matrix[1])
    return is_level and abs(after.matrix[5] - before.matrix[5]) < _LETTER_GAP * before.size


def _is_one_cluster(glyphs: Sequence[DrawnGlyph], text: str) -> bool:
    first = glyphs[0]
    is_level = first.matrix[0] > abs(first.matrix[1])
    is_on_one_line = all(abs(glyph.box.y1 - first.box.y1) < first.size for glyph in glyphs)
    return is_level and is_on_one_line and len(glyphs) <= _LONGEST_CLUSTER and len(text.split()) == 1


def _draw_as_one(glyphs: Sequence[DrawnGlyph], text: str, corrections: Corrections) -> None:
    """Give the first glyph the whole text and the width of all the glyphs, like a ligature."""
    first, *others = glyphs
    text = _NO_SIGN + text if unicodedata.category(text[0]) == "Mn" else text
    corrections.edits |= {first.id: text, **dict.fromkeys(glyph.id for glyph in others)}
    corrections.advances[first.id] = (union(glyph.box for glyph in glyphs).x1 - first.box.x0) / first.matrix[
        0
    ]
