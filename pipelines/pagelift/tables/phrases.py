"""Cut lines into phrases, each of which belongs to one cell if it is in a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.records.items import TextLine, Word
from pagelift.records.text.joining import is_cjk, is_right_to_left
from pagelift.records.text.patterns import is_number

# Gaps in ems from which two words may be in different cells.
_GAP = 0.45
_GAP_IF_JUSTIFIED = 0.8
_GAP_ON_SCANS = 0.7
_GAP_IN_MONOSPACE = 0.95
_WIDER = 1.4  # than the line's narrowest space
_SPACE = 0.15  # ems
_UPRIGHT_RULE_SLACK = 0.3  # ems
_CURRENCY_REACH = 14  # ems to the text that such a sign belongs to
_BULLET_REACH = 2.5  # ems
_SUFFIX_REACH = 1.0  # ems
_LETTER_TO_DOT = 1.6  # a letter's width against a leader dot's
_CUT_SLACK = 1.5  # widths of a character
_AMOUNT = re.compile(r"[-−$(]*\d([\d.,]*\d)?[%)]*")
_DECIMAL = re.compile(r"\d+[.·]\d+")
_THOUSANDS = re.compile(r"[-−$(]*\d{1,3} \d{3}([.,]\d+)?[%)]*")
_LEADER = re.compile(r"[.·…_]{4,}$|^[-=_]{8,}$")
_ABBREVIATION = re.compile(r"(?:\w\.\w|^(?i:inc|ltd|co|corp|etc|no|st|jr|sr|dept|avg|approx))\.$")
_CURRENCIES = ("$", "€", "£", "¥", "₹")
_BULLETS = tuple("•·▪◦‣⁃∙►➢➤")
_SUFFIXES = (")", "%", ")%", "%)")


def phrases(lines: Sequence[TextLine], upright_rules: Sequence[Box]) -> dict[TextLine, list[TextLine]]:
    """Each level phrase, with the lines that it was made from."""
    has_leaders = any(". . ." in line.text or "......" in line.text for line in lines)
    parts = [
        (part, line)
        for line in lines
        for part in _parts(line, _upright_rules_at(line.box, upright_rules), has_leaders)
    ]
    groups = components(parts, _pairs([part for part, _ in parts], upright_rules))
    return {_joined([part for part, _ in group]): [line for _, line in group] for group in groups}


def _upright_rules_at(box: Box, upright_rules: Sequence[Box]) -> list[float]:
    middle = box.cy
    return [
        upright_rule.x0
        for upright_rule in upright_rules
        if box.x0 < upright_rule.x0 < box.x1 and upright_rule.y0 < middle < upright_rule.y1
    ]


def _parts(line: TextLine, upright_rules: Sequence[float], has_leaders: bool) -> list[TextLine]:
    words = _cut_at(upright_rules, _without_leaders(line.words, has_leaders), line)
    gaps = [max(b.box.x0 - a.box.x1, a.box.x0 - b.box.x1) / line.size for a, b in pairwise(words)]
    spaces = [gap for gap in gaps if gap > _SPACE]
    least = min(max(_GAP, _WIDER * min(spaces)), _GAP_IF_JUSTIFIED) if len(spaces) > 2 else _GAP
    groups = [words[:1]] if words else []
    for (before, word), gap in zip(pairwise(words), gaps, strict=True):
        if _are_apart(before, word, gap - least + _GAP if line.origin == "pdf" else gap, line, upright_rules):
            groups.append([])
        groups[-1].append(word)
    if groups == [line.words]:
        return [line]
    extents = (union(word.box for word in group) for group in groups)
    return [
        replace(line, words=group, box=line.box._replace(x0=extent.x0, x1=extent.x1))
        for group, extent in zip(groups, extents, strict=True)
    ]


def _are_apart(left: Word, right: Word, gap: float, line: TextLine, upright_rules: Sequence[float]) -> bool:
    if upright_rules:
        low, high = sorted((left.box, right.box))
        if any(
            low.x1 - _UPRIGHT_RULE_SLACK * line.size <= x <= high.x0 + _UPRIGHT_RULE_SLACK * line.size
            for x in upright_rules
        ):
            return True
    # Wide numbers may leave a mere space between columns. If they share a cell after all, they meet again.
    if (
        right.spaced
        and left.text[-1] in "0123456789)%—"
        and (_AMOUNT.fullmatch(left.text) or left.text == "—")
    ):
        is_next = right.text[0] in _CURRENCIES or (_AMOUNT.fullmatch(right.text) and right.text[0] != "(")
        if is_next and not _THOUSANDS.fullmatch(f"{left.text} {right.text}"):
            return True
    return gap > (_GAP_IN_MONOSPACE if left.style.code else _GAP if line.origin == "pdf" else _GAP_ON_SCANS)


def _pairs(parts: Sequence[TextLine], upright_rules: Sequence[Box]) -> list[tuple[int, int]]:
    """Parts of different lines that are one phrase, and signs with the text that they belong to."""
    reaches = [
        Box(
            part.box.x0,
            part.box.cy - part.size / 5,
            part.box.x1 + _reach(part) * part.size,
            part.box.cy + part.size / 5,
        )
        for part in parts
    ]
    following: dict[int, int] = {}
    for pair in touching(reaches):
        left, right = sorted(pair, key=lambda index: parts[index].box.x0)
        if left not in following or parts[right].box.x0 < parts[following[left]].box.x0:
            following[left] = right
    return [
        (left, right)
        for left, right in following.items()
        if _belong_together(parts[left], parts[right], upright_rules)
    ]


def _reach(part: TextLine) -> float:
    if part.text in _CURRENCIES:
        return _CURRENCY_REACH
    return _BULLET_REACH if part.text in _BULLETS else _SUFFIX_REACH


def _belong_together(left: TextLine, right: TextLine, upright_rules: Sequence[Box]) -> bool:
    gap = (right.box.x0 - left.box.x1) / left.size
    between = Box(left.box.cx, left.box.y0, right.box.cx, left.box.y1)
    if is_right_to_left(left.text + right.text) or _upright_rules_at(between, upright_rules):
        return False
    if left.origin == "ocr" and _DECIMAL.fullmatch(left.text) and _DECIMAL.fullmatch(right.text):
        return False  # however near they stand
    if left.text in _CURRENCIES:
        return is_number(right.words[0].text)
    if left.text in _BULLETS:
        return right.text[0].isalpha()
    if right.text in _SUFFIXES:
        return left.text[-1].isdigit() or left.text[-1] in ")—"
    return gap < _GAP and not _are_apart(
        left.words[-1], right.words[0]._replace(spaced=gap > _SPACE), gap, left, ()
    )


def _joined(parts: list[TextLine]) -> TextLine:
    if len(parts) == 1:
        return parts[0]
    parts.sort(key=lambda part: part.box.x0)
    words = list(parts[0].words)
    for before, part in pairwise(parts):
        is_spaced = part.box.x0 - before.box.x1 > _SPACE * part.size and part.text not in _SUFFIXES
        words += [part.words[0]._replace(spaced=is_spaced), *part.words[1:]]
    main = max(parts, key=lambda part: (round(part.size), len(part.text)))
    return replace(
        main, words=words, box=main.box._replace(x0=parts[0].box.x0, x1=max(part.box.x1 for part in parts))
    )


def _cut_at(upright_rules: Sequence[float], words: list[Word], line: TextLine) -> list[Word]:
    """Two cells that touch the rule between them may be read as one word."""
    for x in upright_rules:
        for index, word in enumerate(words):
            if word.box.x0 < x < word.box.x1 and (at := _cut_place(word, x, is_exact=line.origin == "pdf")):
                left = word._replace(text=word.text[:at], box=word.box._replace(x1=x))
                right = word._replace(text=word.text[at:], box=word.box._replace(x0=x))
                words = [*words[:index], left, right, *words[index + 1 :]]
                break
    return words


def _cut_place(word: Word, x: float, is_exact: bool) -> int:
    """The index at which a rule at `x` cuts the word, or 0 if it does not.

    A PDF's own word is cut only between a number and a letter, since text may overflow its cell.
    """
    ends = [0, *accumulate(2 if is_cjk(character) else 1 for character in word.text)]
    target = (x - word.box.x0) / word.box.width * ends[-1]
    places = [
        at
        for at in range(len(ends))
        if not is_exact or word.text[at - 1 : at].isalpha() != word.text[at : at + 1].isalpha()
    ]
    at = min(places, key=lambda place: abs(ends[place] - target), default=0)
    return at if at < len(word.text) and abs(ends[at] - target) <= _CUT_SLACK else 0


def _without_leaders(words: list[Word], has_leaders: bool) -> list[Word]:
    """Rows of dots or dashes guide the eye, as rules do, and would bridge the gaps between columns."""
    if not any(word.text[-1] in ".·…_-=" for word in words):
        return words
    kept = []
    for word, following in zip(words, [*words[1:], None], strict=True):
        is_dot = has_leaders and not word.text.strip(".") and (word.spaced or word is words[0])
        text = "" if is_dot else _LEADER.sub("", word.text)
        if has_leaders and following and following.text == "." and not _ABBREVIATION.search(text):
            text = text.rstrip(".")  # the first of the spaced dots touches the label
        if text == word.text:
            kept.append(word)
        elif text:
            right = word.box.x0 + word.box.width * min(1, _LETTER_TO_DOT * len(text) / len(word.text))
            kept.append(word._replace(text=text, box=word.box._replace(x1=right)))
    return kept
