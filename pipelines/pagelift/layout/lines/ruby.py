"""Separate ruby (phonetic annotations over Japanese and Chinese words) from the text that it would interrupt."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pagelift.records.items import TextLine

_KANA = re.compile("[\u3041-\u30ff\u3105-\u312fˊˇˋ˙ ]+")  # kana, or bopomofo with its tones
_PINYIN = re.compile("[a-z ]*[āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ][a-zāáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ ]*")
_LARGEST = 0.7  # against the size of the word below
_WIDEST_GAP = 0.45  # ems of that word


def without_ruby(lines: Sequence[TextLine]) -> tuple[list[TextLine], list[TextLine]]:
    """Return the lines that are not ruby, and the ruby lines."""
    small = [
        line
        for line in lines
        if not line.text.isascii() and (_KANA.fullmatch(line.text) or _PINYIN.fullmatch(line.text))
    ]
    bases = [
        line for line in (lines if small else ()) if any("\u3400" <= sign <= "\u9fff" for sign in line.text)
    ]
    ruby = [line for line in small if any(_stands_over(line, base) for base in bases)]
    return [line for line in lines if line not in ruby], ruby


def _stands_over(reading: TextLine, base: TextLine) -> bool:
    small, large = (line.box.rotated_back(base.rotation) for line in (reading, base))
    return (
        reading.size < _LARGEST * base.size
        and small.x_overlap(large) > small.width / 2
        and small.cy < large.y0 + large.height / 4
        and large.y0 - small.y1 < _WIDEST_GAP * base.size
    )
