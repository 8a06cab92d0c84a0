"""Check a VLM's reply against the amount of ink and against confident OCR, to catch invented text."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import median

from pagelift.ocr.vlm.client import Reply
from pagelift.ocr.vlm.crops import Crop
from pagelift.ocr.vlm.inline import has_mathematics
from pagelift.ocr.vlm.replies import RefusedError
from pagelift.records.items import TextLine
from pagelift.records.text.numbering import comparable

_LOOP = re.compile(r"(.{1,80}?)\1{7,}", re.DOTALL)
_SHORTEST_LOOP = 80  # characters
_SHORTEST = 0.4  # of the characters that the ink suggests
_LONGEST = 1.8
_SPARE = 6  # characters
_SURE_LINE = 0.95  # a score
_FAIR_LINE = 0.8  # a score; most words of such a line are right
_KEPT_SHARE = 0.5  # of those words
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(r"[^\W\d_]{3,}")
# Among mathematics, OCR takes letters and signs for digits, and runs letters together that are no word.
_FREE_NUMBER = re.compile(r"(?<!\w)\d{2,}(?!\w)")
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Z]?[a-z]{4,}(?=[.,;:]?(?!\S))")


def check_whole(reply: Reply, lines: Sequence[TextLine]) -> None:
    ours = comparable("".join(line.text for line in lines))
    for loop in _LOOP.finditer(reply.text):
        unit = comparable(re.sub(r"<\w+>|\\[a-z]+", "", loop[1]))  # a table's empty cells do repeat
        if len(loop[0]) >= _SHORTEST_LOOP and unit and unit * 3 not in ours:
            raise RefusedError("repeats itself")
    if not reply.is_whole:
        raise RefusedError("was cut off")


def check_length(text: str, crop: Crop, lines: Sequence[TextLine]) -> None:
    length = len("".join(text.split()))
    estimates = [crop.marks, crop.letters, sum(len(word.text) for line in lines for word in line.words)]
    if length > _LONGEST * max(estimates) + _SPARE:
        raise RefusedError("is far too long for the ink")
    if length < max(1, _SHORTEST * median(estimates)):
        raise RefusedError("is far too short for the ink")


def check_agreement(text: str, lines: Sequence[TextLine], has_formulas: bool) -> None:
    """Raise RefusedError if the reply drops words or numbers that OCR read with a high score.

    In a formula only the digits are compared, since OCR does not read which of them belong together.
    """
    text = unicodedata.normalize("NFKC", text)
    words, numbers, digits, fair = Counter[str](), Counter[str](), Counter[str](), list[str]()
    for line in lines:
        ours = unicodedata.normalize("NFKC", line.text)
        if line.score < _SURE_LINE:
            fair += _PLAIN_WORD.findall(ours) if line.score >= _FAIR_LINE else []
        elif has_formulas or has_mathematics(ours):
            words.update(_PLAIN_WORD.findall(ours))
            digits.update("".join(_FREE_NUMBER.findall(ours)))
        else:
            words.update(_WORD.findall(ours))
            numbers.update(_NUMBER.findall(ours))
    squeezed = comparable(text)
    lost = [word for word, count in words.items() if squeezed.count(comparable(word)) < count]
    lost += numbers - Counter(_NUMBER.findall(text))
    lost += digits - Counter(text)
    lost_fair = [word for word in fair if comparable(word) not in squeezed]
    if len(lost_fair) > max(1, (1 - _KEPT_SHARE) * len(fair)):
        lost += lost_fair
    if lost:
        raise RefusedError(f"drops or changes {lost[0]!r}")
