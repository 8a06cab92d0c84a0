"""Split lines wherever a block boundary may fall inside them, and rejoin the pieces that end up in one block."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pagelift.layout.columns import cut_at_gutters, find_gutters
from pagelift.records.items import Candidate, TextLine, Word
from pagelift.records.upright import UprightPage

_WIDE_GAP = 1.3  # ems; more than two spaces of a typewriter
_LONGEST_LABEL = 6  # words
_LONGEST_LEAD = 16  # words
_STOP = re.compile(r"[:：].|\. ")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_GLUED_LABEL = re.compile(r"(\D*[^\W\d]{2}[.)]?[:：])(?![/\\:])(.+)")


def pieces_of(upright: UprightPage) -> dict[TextLine, TextLine]:
    """Split horizontal lines at gutters, wide gaps and labels, and map each piece to its source line."""
    gutters = find_gutters(upright.lines, upright.rules.down, upright.pictures)
    return {
        piece: line
        for line in upright.lines
        if not line.rotation
        for part in cut_at_gutters(line, gutters)
        for phrase in _cut_at_wide_gaps(part)
        for piece in _cut_after_lead(phrase)
    }


def _cut_at_wide_gaps(line: TextLine) -> list[TextLine]:
    if len(line.words) == 1:
        return [line]
    widest = _WIDE_GAP * line.size
    starts = [
        at
        for at, (before, box) in enumerate(pairwise([word.box for word in line.words]), 1)
        if box.x0 - before.x1 > widest or before.x0 - box.x1 > widest
    ]
    return line.cut_before(starts)


def _cut_after_lead(line: TextLine) -> list[TextLine]:
    """Cut off what may be a label or a run-in heading: the words up to a colon, or to the end of bold or italic type."""
    if not _STOP.search(line.text):
        return [line]
    words = line.words
    if ":" in line.text or "：" in line.text:
        words = [part for word in words[:_LONGEST_LEAD] for part in _unglued(word)] + words[_LONGEST_LEAD:]
    elif not any(word.style.bold or word.style.italic for word in words[:_LONGEST_LEAD]):
        return [line]
    for at, (word, following) in enumerate(pairwise(words[: _LONGEST_LEAD + 1]), 1):
        is_label = at <= _LONGEST_LABEL and word.text.endswith((":", "："))
        is_heading = word.text.endswith(".") and following.spaced and _ends_emphasis(words[:at], following)
        if (is_label or is_heading) and any(_LETTERS.search(one.text) for one in words[:at]):
            return [*line.keeping(words[:at]), *line.keeping(words[at:])]
    return [line]


def _ends_emphasis(lead: Sequence[Word], following: Word) -> bool:
    styles = [word.style for word in lead if _LETTERS.search(word.text)]
    return (all(style.bold for style in styles) and not following.style.bold) or (
        all(style.italic for style in styles) and not following.style.italic
    )


def _unglued(word: Word) -> list[Word]:
    """Split a word that is a label with its value, as in "Date:4.3.2031"."""
    if not (match := (":" in word.text or "：" in word.text) and _GLUED_LABEL.fullmatch(word.text)):
        return [word]
    x = word.box.x0 + word.box.width * len(match[1]) / len(word.text)
    return [
        word._replace(text=match[1], box=word.box._replace(x1=x), glyphs=word.glyphs[: len(match[1])]),
        word._replace(
            text=match[2], box=word.box._replace(x0=x), spaced=False, glyphs=word.glyphs[len(match[1]) :]
        ),
    ]


def mend(
    lines: Sequence[TextLine], blocks: Sequence[Candidate], sources: Mapping[TextLine, TextLine]
) -> list[TextLine]:
    """Rejoin each split line whose pieces are all in one block. Update the blocks, and return the page's lines."""
    owners: dict[TextLine, tuple[Candidate, bool]] = {}
    for block in blocks:
        own, value = block.lines, block.value or ()
        # A label of several rows is read before its value, so the two can't share a line.
        owners |= {piece: (block, piece in value and len(own) > len(value) + 1) for piece in own}
    parts: dict[TextLine, list[TextLine]] = {}
    for piece, line in sources.items():
        parts.setdefault(line, []).append(piece)
    for line, pieces in parts.items():
        if len(pieces) == 1 or len({owners[piece] for piece in pieces}) == 1:
            parts[line] = [line]

    def mended(pieces: Sequence[TextLine]) -> list[TextLine]:
        return list(dict.fromkeys(one if one in parts[sources[one]] else sources[one] for one in pieces))

    for block in blocks:
        block.lines, block.value = mended(block.lines), block.value and mended(block.value)
    return [part for line in lines for part in parts.get(line, [line])]
