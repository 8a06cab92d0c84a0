"""Join lines into text: spaces, hyphens, scripts and styles."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from pagelift.core.items import Style, TextLine, Word

# Scripts written without spaces: Han, kana, and their punctuation and full-width forms. Not Hangul.
_CJK = re.compile("[\u2e80-\u30ff\u31f0-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SOFT_HYPHEN = "\xad"
_HYPHENS = "-\u2010\u2011"  # some fonts map their one hyphen to the no-break one
_PLAIN_HYPHEN = str.maketrans(dict.fromkeys(_HYPHENS, "-"))
# First parts that keep their hyphen far more often than they begin a longer word.
_HYPHENATED = frozenset(
    ("well", "self", "non", "cross", "half", "quasi", "high", "low", "long", "short", "full")
)
_SUFFIXES = frozenset(
    ("ing", "ings", "er", "ers", "est", "ly", "ness", "ed", "ish", "less", "lighted", "light")
)
# After these a hyphen is suspended, as in "pre- and post-war".
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder"))


def is_cjk(character: str) -> bool:
    return not character.isascii() and bool(_CJK.match(character))


def mostly_cjk(text: str) -> bool:
    return len(_CJK.findall(text)) * 2 > len(text.replace(" ", ""))


def is_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def vocabulary(texts: Iterable[str]) -> set[str]:
    """The words, hyphenated ones too, that stand whole within a line."""
    words: set[str] = set()
    broken = False
    for text in texts:
        found = _WORD.findall(text.lower())
        ends_broken = text.endswith((*_HYPHENS, _SOFT_HYPHEN))
        words.update(found[broken : len(found) - ends_broken])
        broken = ends_broken
    return words


def joint(before: str, after: str, known: Collection[str] = ()) -> tuple[int, str]:
    """How two lines meet: the characters to drop from the first one's end, and what to put between."""
    if not before or not after:
        return 0, ""
    if before.endswith(_SOFT_HYPHEN):
        return 1, ""
    if is_cjk(before[-1]) or is_cjk(after[0]):
        return 0, ""
    if before[-1] in _HYPHENS and before[-2:-1].isalnum():
        head, tail = re.search(r"[\w-]*$", before[-60:-1].translate(_PLAIN_HYPHEN)), _WORD.match(after)
        if not (head and tail and head[0][-1].isalpha()):
            return 0, ""
        if tail[0] in _CONJUNCTIONS and (head[0] + tail[0]).lower() not in known:
            return 0, " "
        return int(_is_one_word(head[0], tail[0], known)), ""
    in_address = before[-1] in "/_=" and "://" in before.rpartition(" ")[2] and "/" in after.partition(" ")[0]
    return 0, "" if in_address or (before[-1] in "–—" and before[-2:-1].isalnum()) else " "


def _is_one_word(head: str, tail: str, known: Collection[str]) -> bool:
    """Whether the hyphen is the typesetter's. The page's own spelling decides where it can."""
    first, second = head.lower(), tail.lower()
    if f"{first}-{second}" in known:
        return False
    if first + second in known:
        return True
    if tail[0].isupper() or "-" in head or len(head) == 1:
        return False
    if second in _SUFFIXES:
        return True
    both_words = len(first) > 3 and len(second) > 3 and first in known and second in known
    return not (
        both_words or first in _HYPHENATED or (head.isupper() and "-" not in tail) or second == "based"
    )


def flow(lines: Sequence[TextLine], known: Collection[str] = ()) -> list[tuple[str, Style]]:
    """Lines in reading order as one text, in pieces of one style each."""
    pieces: list[tuple[str, Style]] = []
    previous: TextLine | None = None
    for line in lines:
        for index, word in enumerate(line.words):
            gap = " " * word.spaced if index else ""
            if previous and not index:
                drop, gap = _between(previous, line, known)
                if drop:
                    pieces[-1] = pieces[-1][0][:-drop], pieces[-1][1]
            if gap:
                pieces.append((gap, _shared(pieces[-1][1], word)))
            pieces.append((word.text, word.style))
        previous = line
    return [(text.replace(_SOFT_HYPHEN, ""), style) for text, style in pieces]


def _between(previous: TextLine, line: TextLine, known: Collection[str]) -> tuple[int, str]:
    a, b = previous.box.rotated_back(line.rotation), line.box.rotated_back(line.rotation)
    if a.y_overlap(b) < 0.5 * min(a.height, b.height):
        return joint(previous.text, line.text, known)
    gap = -a.x_overlap(b) / line.size
    close = 1.0 if is_cjk(previous.text[-1]) and is_cjk(line.text[0]) else 0.12
    return 0, "" if line.origin == "pdf" and -0.5 < gap < close else " "


def _shared(style: Style, word: Word) -> Style:
    other = word.style
    link = style.link if style.link == other.link else None
    return Style(style.bold & other.bold, style.italic & other.italic, style.code & other.code, False, link)


def is_bullet(marker: str) -> bool:
    return not any(character.isalnum() for character in marker)
