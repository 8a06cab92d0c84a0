"""Features of a table's text beyond those that the page model uses too."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array, ranks
from pagelift.records.items import TextLine

_START = 24  # characters of a text that are matched
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"^\d{1,4}[./-]\d\d?[./-]|^\d\d/\d\d$|^\d\d? [A-Z][a-z]{2}\b|^[A-Z][a-z]{2,8}\.? \d\d?\b",  # a date
        r"\d?:\d\d",  # a time
        r"^\W*\d[\d,. ]*[.,]\d\d\b\D{0,5}$",  # an amount of money
        r"(?i)total|summe|gesamt|[合小]计|[合小]計",
        r"^\d{3,4}$",  # a group of digits, as in an account's number
        r"^\S*(?:[A-Z]\S*\d|\d\S*[A-Z])\S*$",  # a code
        r"^[^\W\d]{1,3}\.?$",  # a unit or an abbreviation
        r"^[-–±+×/&=]( |$)",  # it goes on from the text before it
    )
]
_CLASSES = ((re.compile(r"[^\W\d]+(?: [^\W\d]+)*"), "a"), (re.compile(r"\d+(?:[, ]\d{3})*"), "9"))
_DIGITS = str.maketrans("012345678", "9" * 9)
_SHAPE = 6  # characters


class Kinds(NamedTuple):
    features: Array  # a row for each piece
    shapes: Array  # a number for each piece's shape, such as "9.9%" for 12.5%
    texts: Array  # and one for its text

    @classmethod
    def of(cls, pieces: Sequence[TextLine]) -> Kinds:
        texts = [piece.text[:_START] for piece in pieces]
        # No pattern tells one digit from another, so a column of numbers has few texts to match.
        described = [_described(text.translate(_DIGITS)) for text in texts]
        features = np.frombuffer(b"".join([matches for matches, _ in described]), bool)
        return cls(features.reshape(len(texts), -1), ranks([shape for _, shape in described]), ranks(texts))


@lru_cache(maxsize=4096)
def _described(text: str) -> tuple[bytes, str]:
    shape = text
    for pattern, name in _CLASSES:
        shape = pattern.sub(name, shape)
    return bytes([pattern.search(text) is not None for pattern in _PATTERNS]), shape[:_SHAPE]
