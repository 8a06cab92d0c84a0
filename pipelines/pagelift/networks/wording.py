"""Compute position and text features of phrases, for the networks."""

from __future__ import annotations

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import log
from zlib import crc32

import numpy as np

from pagelift.geometry.arrays import Array, clipped, matrix
from pagelift.records.items import TextLine, usual_size
from pagelift.records.text.patterns import CAPTION, is_number

_LONG = 40  # characters; of a longer phrase, only the two ends are matched
_YEAR = re.compile(r"(?:19|20)\d\d\W*$")  # alone, or at the end of a date
_DECIMAL = re.compile(r"\d[.,]\d")
_OPEN_END = re.compile(r"\w[-/]$|[±&+–]$")
_BULLET = re.compile(r"[•·▪◦‣⁃∙►➢➤●■]|[-–] \w")
_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-zA-Z]|[ivx]+)[.)]|\[\d+\]|\d+(?:\.\d+)+\.?")
_RELATION = re.compile(r"[=<>≤≥±]")
_LINKING_WORD = re.compile(
    r"(?i)\b(?:of|and|in|for|to|the|from|on|with|by|or|at|as|per|a|de|des|du|et|und|der|für|von|y|e)$"
)
_LETTERS, _DIGITS = string.ascii_letters.encode(), string.digits.encode()
_WORDING = 29  # features of a text
_END = 16  # characters at each of those ends
_WORDS_END = 40  # characters at each end of a line, in which its words are sought
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_MOST_STYLE = 2  # the largest value of a feature of style
_LONGEST_LENGTH = 60  # ems; longer ones are all alike
_FALL_OFF = 3  # of closeness, for each em


@dataclass(frozen=True)
class Phrases:
    lines: Sequence[TextLine]
    em: float
    boxes: Array  # x0, y0, x1, y1, in ems
    first_word: Array  # its width, in ems
    wording: Array  # a row of features for each

    @classmethod
    def of(cls, lines: Sequence[TextLine]) -> Phrases:
        em = usual_size(lines)
        styles = [
            (
                line.bold,
                line.words[-1].style.italic,
                line.words[0].style.code,
                line.origin == "ocr",
                2 * log(line.size / em),
            )
            for line in lines
        ]
        wording = np.concatenate(
            [
                matrix([wording_of(line.text) for line in lines], _WORDING),
                clipped(matrix(styles, len(styles[0])), -_MOST_STYLE, _MOST_STYLE),
            ],
            axis=1,
            dtype=np.float32,
        )
        first_word = np.array([line.words[0].box.width for line in lines])
        return cls(lines, em, matrix([line.box for line in lines]) / em, first_word / em, wording)


@lru_cache(maxsize=4096)
def wording_of(text: str) -> tuple[float, ...]:
    length, first, last = len(text), text[0], text[-1]
    ends = text if length < _LONG else f"{text[:_END]} {text[-_END:]}"
    if text.isascii():
        raw = text.encode()
        letters, digits = (
            length - len(raw.translate(None, _LETTERS)),
            length - len(raw.translate(None, _DIGITS)),
        )
    else:
        letters, digits = len([*filter(str.isalpha, text)]), len([*filter(str.isdigit, text)])
    has_year = digits > 0 and _YEAR.search(ends) is not None
    return (
        log(length) / 2,
        log(1 + text.count(" ")) / 2,
        letters / length,
        digits / length,
        length < _LONG and is_number(text),
        first.islower(),
        first.isupper(),
        first.isdigit(),
        text.isupper(),
        CAPTION.match(text) is not None,
        has_year and length == 4,
        has_year,
        length <= 3 and text.isdecimal(),
        digits > 0 and _DECIMAL.search(ends) is not None,
        first in "$€£¥",
        "%" in ends,
        first in "([",
        last in ")]",
        "(" in ends and ")" not in ends,  # a bracket stays open
        ")" in ends.partition("(")[0],  # one that opened earlier is closed
        last in ".!?。",
        last in ":：",
        last in ",;，、",
        _OPEN_END.search(text[-2:]) is not None,
        not ends.strip("-–—−"),
        _BULLET.match(text) is not None,
        _ITEM_NUMBER.fullmatch(ends) is not None,
        _RELATION.search(ends) is not None,
        _LINKING_WORD.search(text, length - 4) is not None,
    )


def hashed_words(text: str) -> list[int]:
    """Return the hashes of a line's first, second and last word. Each ideograph is a word, and all digits are alike."""
    start, end = text[:_WORDS_END].casefold(), text[-_WORDS_END:].casefold()
    words = start.split(" ", 2)[:2]
    if not (start.isascii() and words[0].isalnum() and words[-1].isalnum()):
        words = [match[0] for match in islice(_WORD.finditer(start), 2)]
        if start[:1].strip() and not _WORD.match(start):  # a sign at the very start counts as a word
            words.insert(0, start[0])
    first, second = (*words, "", "")[:2]
    backwards = _WORD.search(end[::-1])
    return [_hash(first), _hash(second), _hash(backwards[0][::-1] if backwards else end[:1].strip())]


@lru_cache(maxsize=16384)
def _hash(word: str) -> int:
    return crc32(_DIGIT.sub("0", word).encode(errors="replace"))


def squashed(lengths: Array) -> Array:
    """Compress lengths in ems with arcsinh, which keeps fine steps near zero and coarse ones far from it."""
    result: Array = np.arcsinh(2 * clipped(lengths, -_LONGEST_LENGTH, _LONGEST_LENGTH)) / 2
    return result


def closeness(lengths: Array) -> Array:
    """Map lengths to a score that is 1 at zero and decays exponentially to nearly 0 at one em."""
    result: Array = np.exp(-_FALL_OFF * np.abs(lengths))
    return result
