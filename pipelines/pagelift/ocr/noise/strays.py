"""Remove the false ideographs that a recogniser for Chinese makes of stars, dashes, smudges and drawings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.records.items import TextLine

_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_WORD = re.compile("([\u3040-\u9fff])(?!\\1)[\u3040-\u9fff]")  # two different characters
_LIKE_A_SIGN = "一二三十口米"  # dashes, a plus, a check box and an asterisk are read as these with any score
_UNIT = "(?<=\\d)[十百千万萬億亿兆円元年月日]"  # after a number, whose value it changes
_STRAY = re.compile(f"(?!{_UNIT}){_IDEOGRAPH.pattern}")
_SURE_WORD = 0.9  # the score of a line with such a word, for the page to have Chinese or Japanese
_SURE_CHARACTER = 0.97  # and that of a line with a single character
_SURE_ALONE = 0.997  # and that of the page's only one, if it stands alone, as arrows and icons do
_FEWEST_LETTERS = 60  # of other scripts, for the page to be in one of those
_MOST_STRAYS = 0.1  # against those letters


def without_stray_ideographs(lines: list[TextLine], others: Sequence[TextLine] = ()) -> list[TextLine]:
    """Drop doubtful ideographs if the page is in another script. `others` are the rest of the page's lines."""
    if not any(_IDEOGRAPH.search(line.text) for line in lines):
        return lines
    page = [*lines, *others]
    text = "".join(line.text for line in page)
    ideographs = len(_IDEOGRAPH.findall(text))
    letters = sum(map(str.isalpha, text)) - ideographs
    has_words = any(line.score >= _SURE_WORD and _WORD.search(line.text) for line in page)
    sure = {sign for line in page for sign in _sure_ideographs(line)}
    if has_words or len(sure) > 1 or letters < _FEWEST_LETTERS or ideographs > _MOST_STRAYS * letters:
        return lines
    return [kept for line in lines for kept in _without_ideographs(line)]


def _sure_ideographs(line: TextLine) -> set[str]:
    found = _IDEOGRAPH.findall(line.text) if line.score >= _SURE_CHARACTER else []
    return set(found).difference(_LIKE_A_SIGN)


def _without_ideographs(line: TextLine) -> list[TextLine]:
    is_doubtful_sign = len(line.text) == 1 and line.score < _SURE_ALONE
    if (_sure_ideographs(line) and not is_doubtful_sign) or (
        line.score >= _SURE_CHARACTER and len(line.words) > 2
    ):
        return [line]
    words = (word._replace(text=_STRAY.sub("", word.text)) for word in line.words)
    return line.keeping([word for word in words if word.text])
