"""Find the number that a sign belongs to: a currency, a percent sign, a bracket or a trailing minus."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from pagelift.records.items import TextLine, Word
from pagelift.records.text.patterns import is_number
from pagelift.tables import numerals

CURRENCY = re.compile(numerals.CURRENCY)
REACH = 14  # ems from a currency sign to its number, in a wide column
_OPENING = re.compile(r"[$€£]?\(|\([$€£]")
_CLOSING = re.compile(r"\)|%|\) ?%|% ?\)")
_CREDIT = re.compile(r"[-−–+]|CR|DR")
_MONEY = re.compile(r".*\d[.,]\d\d(?: ?\S{1,3})?")
_DECIMAL_COMMA = re.compile(r",\d\d$")
_BLANK = re.compile(r"_{3,}")  # for an amount to be filled in
_GLUED = re.compile(r"([-−(]?\d[\d.,]*[)%]*)([$£¥₹])")
_UNIT = re.compile(rf"\(?(?:%|T?(?:{numerals.CURRENCY}) ?(?:['’]?000s?|[kKmM]|[mb]n|million)?)\)?")
_NEAR = 1.0  # ems
_FARTHEST_SUFFIX = 3.0  # ems


def is_tied(before: str, after: str) -> bool:
    """Return whether two neighbouring words of a phrase are a number and its sign, which no border may separate."""
    if CURRENCY.fullmatch(before) or _OPENING.fullmatch(before):
        return is_number(after) or bool(_BLANK.fullmatch(after))
    return before[-1] in "0123456789)_" and bool(_CLOSING.fullmatch(after) or CURRENCY.fullmatch(after))


def is_credit(before: str, after: str) -> bool:
    """Return whether two words may be an amount and its trailing sign."""
    return bool(_CREDIT.fullmatch(after) and _MONEY.fullmatch(before))


def is_blank_amount(before: str, word: str, after: str) -> bool:
    """Return whether a word is a blank for an amount, as in "$____" or "____ %". The others are its neighbours, or empty."""
    sign = word.rstrip("_")
    if not _BLANK.fullmatch(word, len(sign)) or is_number(after):
        return False
    return bool(
        CURRENCY.fullmatch(sign or before) or (not sign and (after == "%" or CURRENCY.fullmatch(after)))
    )


def is_closing(text: str) -> bool:
    """Return whether the text is a closing bracket or a percent sign."""
    return bool(_CLOSING.fullmatch(text))


def is_unit(text: str) -> bool:
    """Return whether the text only names the unit of a column of amounts, as "%", "$'000" or "£m" does."""
    return bool(_UNIT.fullmatch(text))


def glued_currencies(lines: Sequence[TextLine]) -> dict[Word, list[Word]]:
    """Return the two parts of each word in which an amount touches the next amount's currency: "(815)$ 4,858".

    A table that usually writes its currency in this way means it to follow the amount.
    """
    glued = {
        word: match
        for line in lines
        for word, after in pairwise(line.words)
        if (match := _GLUED.fullmatch(word.text)) and is_number(after.text)
    }
    texts = [word.text for line in lines for word in line.words] if glued else []
    lead = Counter(text[0] for text in texts)
    lead.subtract(text[-1] for text in texts if _GLUED.fullmatch(text))
    parts = {}
    for word, match in glued.items():
        if lead[match[2]] > 0:
            x = word.box.x1 - word.box.width / len(word.text)
            parts[word] = [
                word._replace(text=match[1], box=word.box._replace(x1=x), glyphs=word.glyphs[:-1]),
                word._replace(
                    text=match[2], box=word.box._replace(x0=x), spaced=True, glyphs=word.glyphs[-1:]
                ),
            ]
    return parts


def signs_with_numbers(
    parts: Sequence[TextLine], following: Mapping[int, int], is_ruled_off: Callable[[int, int], bool]
) -> dict[int, bool]:
    """Return for each part whether it goes with the next one in its line, where one of the two is a lone sign."""
    spans = np.array([(part.box.x0, part.box.x1) for part in parts if not _is_sign(part.text)]).reshape(-1, 2)
    trailing = _trailing_currencies(parts, following)

    def has_a_column(sign: TextLine, number: TextLine) -> bool:
        """Whether other text, such as a head, stands above or below the sign and not the number."""
        overlaps = [(spans[:, 0] < one.box.x1) & (one.box.x0 < spans[:, 1]) for one in (sign, number)]
        return bool((overlaps[0] & ~overlaps[1]).any())

    answers = {}
    for at, other in following.items():
        left, right = parts[at], parts[other]
        gap = _gap(left, right)
        if left.text in trailing:
            answers[at] = False
        elif CURRENCY.fullmatch(left.text) or _OPENING.fullmatch(left.text):
            if _starts_with_number(right):
                may_be_a_column = is_ruled_off(at, other) or (left.text.isalpha() and gap > _NEAR)
                answers[at] = not (may_be_a_column and has_a_column(left, right))
        elif CURRENCY.fullmatch(right.text) and right.text not in trailing:
            if _ends_with_number(left):
                answers[at] = False
        elif (right.text in trailing or is_closing(right.text)) and _ends_with_number(left):
            is_near = gap < _NEAR and not is_ruled_off(at, other)
            answers[at] = is_near or (gap < _FARTHEST_SUFFIX and not has_a_column(right, left))
        elif is_credit(left.text, right.text):
            # A dash may as well stand for "none" in the next column.
            reach = _FARTHEST_SUFFIX if right.text.isalpha() else _NEAR * (1 + left.words[-1].style.code / 2)
            if gap < reach and not is_ruled_off(at, other) and not has_a_column(right, left):
                answers[at] = True
    return answers


def _is_sign(text: str) -> bool:
    return len(text) <= 3 and any(sign.fullmatch(text) for sign in (CURRENCY, _OPENING, _CLOSING, _CREDIT))


def _gap(left: TextLine, right: TextLine) -> float:
    return (right.box.x0 - left.box.x1) / left.size


def _starts_with_number(part: TextLine) -> bool:
    first = part.words[0].text
    return is_number(first) or bool(_OPENING.fullmatch(first) or _BLANK.fullmatch(first))


def _ends_with_number(part: TextLine) -> bool:
    return part.text[-1] in "0123456789)—_" or part.text == "%"


def _trailing_currencies(parts: Sequence[TextLine], following: Mapping[int, int]) -> set[str]:
    """Return the currencies that this table writes after their amounts."""
    preceding, votes = {right: left for left, right in following.items()}, Counter[str]()
    for at, sign in enumerate(parts):
        if not CURRENCY.fullmatch(sign.text):
            continue
        left, right = (parts[side[at]] if at in side else None for side in (preceding, following))
        before = _gap(left, sign) if left and left.text[-1].isdigit() else np.inf
        after = _gap(sign, right) if right and _starts_with_number(right) else np.inf
        # A filing sets a dollar sign at its cell's left edge, which is often nearer to the amount before it.
        may_trail = sign.text[-1] not in "$£¥₹" or (left and _DECIMAL_COMMA.search(left.text))
        if before < _FARTHEST_SUFFIX and (after == np.inf or (may_trail and before <= after)):
            votes[sign.text] += 1
        elif after < np.inf:
            votes[sign.text] -= 1
    return {sign for sign, count in votes.items() if count > 0}
