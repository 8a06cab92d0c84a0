"""Test arrays of code points."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.text.joining import is_cjk

_CODES = sys.maxunicode + 1
_UNKNOWN, _NO, _YES = range(3)


class CodeTest:
    """Applies a test of one character to an array of codes. Each code is tested once, when it is first seen."""

    def __init__(self, test: Callable[[str], object]) -> None:
        self._test, self._answers = test, np.zeros(_CODES, np.uint8)

    def __call__(self, codes: Array) -> Array:
        answers = self._answers[codes]
        if not answers.all():
            for code in set(codes[answers == _UNKNOWN].tolist()):
                self._answers[code] = _YES if self._test(chr(code)) else _NO
            answers = self._answers[codes]
        return np.asarray(answers == _YES)


are_spaces = CodeTest(str.isspace)
are_letters_or_digits = CodeTest(str.isalnum)
are_cjk = CodeTest(is_cjk)


def valid(codes: Array) -> Array:
    return np.where((codes >= 0) & (codes < _CODES), codes, 0xFFFD).astype(np.intp)


def as_text(codes: Array) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def keys_of(fonts: Array, codes: Array) -> Array:
    """Return one number for each pair of a font's index and a code. `from_keys` parts them again."""
    return np.asarray(fonts * _CODES + codes)


def from_keys(keys: Array) -> tuple[list[int], str]:
    return (keys // _CODES).tolist(), as_text(keys % _CODES)


def among(wanted: Mapping[str, Iterable[str]], names: Sequence[str], fonts: Array, codes: Array) -> Array:
    """Return the rows whose character is wanted of their font. `fonts` are indexes into `names`."""
    keys = sorted(at * _CODES + ord(one) for at, name in enumerate(names) for one in wanted.get(name, ()))
    if not keys:
        return np.empty(0, np.intp)
    known, own = np.array(keys), keys_of(fonts, codes)
    return np.flatnonzero(known.take(known.searchsorted(own), mode="clip") == own)
