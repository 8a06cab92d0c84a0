"""Features of a table's text beyond those that the page model uses too."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pagelift.geometry.arrays import Array, matrix, ranks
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
_SHAPE = 6  # characters


def kinds_of(pieces: Sequence[TextLine]) -> Array:
    """Return a row of features for each piece."""
    return matrix([_described(piece.text[:_START])[0] for piece in pieces], len(_PATTERNS)).astype(np.float32)


def shapes_of(pieces: Sequence[TextLine]) -> tuple[Array, Array]:
    """Number the pieces' shapes, such as "9.9%" for 12.5%, and their texts."""
    texts = [one.text[:_START] for one in pieces]
    return ranks([_described(text)[1] for text in texts]), ranks(texts)


@lru_cache(maxsize=4096)
def _described(text: str) -> tuple[tuple[bool, ...], str]:
    shape = text
    for pattern, name in _CLASSES:
        shape = pattern.sub(name, shape)
    return tuple([pattern.search(text) is not None for pattern in _PATTERNS]), shape[:_SHAPE]
