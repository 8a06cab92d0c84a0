"""Name the kind of difference between a line's text and its OCR reading."""

from __future__ import annotations

import re
import unicodedata
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

_SURE = 0.9  # an OCR score; below it, a difference is more likely OCR's fault
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# The default recogniser reads none of these: Cyrillic to Myanmar, Hangul, and the Arabic presentation forms.
_OTHER_SCRIPT = re.compile("[\u0400-\u11ff\uac00-\ud7af\ufb1d-\ufdff\ufe70-\ufefc]")
_ALIKE = str.maketrans("i1|0‘’`′“”„–—−‐‑、。", "lllo'''''''-----,.")
_LEADER = re.compile(r"(?:[._·-] ?){2,}")
_PUNCTUATION = frozenset(",.;:()%?!&/")


def _folded(text: str) -> str:
    """Remove the differences that OCR can't judge: case, accents, leaders and characters that look alike."""
    text = unicodedata.normalize("NFKD", text.replace("´", "'")).casefold().translate(_ALIKE)
    return _LEADER.sub(" ", "".join(c for c in text if not unicodedata.combining(c)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _joints(text: str, between: str) -> set[int]:
    """Return the number of letters before each place where two letters or digits have `between` between them."""
    parts = re.split(rf"(?<=[^\W_]){between}(?=[^\W_])", text)
    return set(accumulate(len(_letters(part)) for part in parts[:-1]))


def kind_of(text: str, reading: str, score: float) -> str | None:
    """Return None if the two agree, or if OCR can't judge the line."""
    if _UNMAPPED.search(text):
        return "unmapped"
    ours, read = _folded(text), _folded(reading)
    if not reading.strip():
        return "text without print" if _letters(ours) and not _OTHER_SCRIPT.search(text) else None
    if score < _SURE or (_OTHER_SCRIPT.search(text) and len(_letters(read)) < len(_letters(ours))):
        return None
    if _letters(ours) != _letters(read):
        return "letters" if ours.strip() else "print without text"
    if _joints(ours, " +") & _joints(read, ""):
        return "extra space"
    if _joints(ours, "") & _joints(read, " +"):
        return "lost space"
    lost = any(read.count(mark) > ours.count(mark) for mark in _PUNCTUATION)
    return "punctuation" if lost else None


def distance(text: str, reading: str) -> int:
    return int(Levenshtein.distance(*(" ".join(_folded(one).split()) for one in (text, reading))))
