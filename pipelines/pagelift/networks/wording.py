"""Phrases as arrays: where each stands, and what kind of text it is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log
from zlib import crc32

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.items import TextLine, usual_size
from pagelift.records.text.patterns import CAPTION, is_number

_LONG = 40  # characters; of a longer phrase, only the two ends are matched
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"^(19|20)\d\d$",  # a year
        r"(19|20)\d\d\W*$",  # the end of a date
        r"^\d{1,3}$",
        r"\d[.,]\d",
        r"^[$€£¥]",
        r"%",
        r"^[(\[]",
        r"[)\]]$",
        r"^[^)]*\([^)]*$",  # a bracket stays open
        r"^[^(]*\)",  # one that opened earlier is closed
        r"[.!?。]$",
        r"[:：]$",
        r"[,;，、]$",
        r"\w[-/]$|[±&+–]$",
        r"^[-–—−]+$",
        r"^[•·▪◦‣⁃∙►➢➤●■]|^[-–] \w",
        r"^\(?(\d{1,2}|[a-zA-Z]|[ivx]+)[.)]$|^\[\d+\]$|^\d+(\.\d+)+\.?$",  # an item's number
        r"[=<>≤≥±]",
        r"(?i)\b(of|and|in|for|to|the|from|on|with|by|or|at|as|per|a|de|des|du|et|und|der|für|von|y|e)$",
    )
]
_END = 16  # characters at each of those ends
_WORDS_END = 40  # characters at each end of a line, in which its words are sought
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|^\S")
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
        wording = np.hstack(
            [np.array([wording_of(line.text) for line in lines]), np.clip(styles, -_MOST_STYLE, _MOST_STYLE)]
        )
        boxes = np.array([line.box for line in lines])
        first_word = np.array([line.words[0].box.width for line in lines])
        return cls(lines, em, boxes / em, first_word / em, wording.astype(np.float32))


@lru_cache(maxsize=4096)
def wording_of(text: str) -> tuple[float, ...]:
    letters, digits = sum(map(str.isalpha, text)), sum(map(str.isdigit, text))
    ends = text if len(text) < _LONG else f"{text[:_END]} {text[-_END:]}"
    return (
        log(len(text)) / 2,
        log(1 + text.count(" ")) / 2,
        letters / len(text),
        digits / len(text),
        len(text) < _LONG and is_number(text),
        text[0].islower(),
        text[0].isupper(),
        text[0].isdigit(),
        text.isupper(),
        bool(CAPTION.match(text)),
        *(bool(pattern.search(ends)) for pattern in _PATTERNS),
    )


def hashed_words(text: str) -> list[int]:
    """Return the hashes of a line's first, second and last word. Each ideograph is a word, and all digits are alike."""
    first, last = (
        _WORD.findall(_DIGIT.sub("0", part.casefold())) for part in (text[:_WORDS_END], text[-_WORDS_END:])
    )
    return [crc32(word.encode(errors="replace")) for word in (*[*first, "", ""][:2], *["", *last][-1:])]


def squashed(lengths: Array) -> Array:
    """Lengths in ems, with fine steps near zero and coarse ones far from it."""
    result: Array = np.arcsinh(2 * np.clip(lengths, -_LONGEST_LENGTH, _LONGEST_LENGTH)) / 2
    return result


def closeness(lengths: Array) -> Array:
    """1 for a length of zero, and nearly 0 from an em on."""
    result: Array = np.exp(-_FALL_OFF * np.abs(lengths))
    return result
