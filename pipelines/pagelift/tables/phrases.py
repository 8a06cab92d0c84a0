"""Cut lines into phrases at wide gaps and at rules. Where cells are set close, a phrase may span several."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.records.items import TextLine, Word
from pagelift.records.text.joining import is_cjk, is_right_to_left
from pagelift.tables import signs

# Gaps in ems from which two words may be in different cells.
_GAP = 0.45
_GAP_IF_JUSTIFIED = 0.8
_GAP_ON_SCANS = 0.7
_GAP_IN_MONOSPACE = 0.95
_WIDER = 1.4  # than the line's narrowest space
_SPACE = 0.15  # ems
_UPRIGHT_RULE_SLACK = 0.3  # ems
_REACH = 3.0  # ems within which a part's neighbour is sought
_LONGEST_SIGN = 3  # characters
_BULLET_REACH = 2.5  # ems
_SPACE_SLACK = 0.3  # ems from a border to the space at which it cuts a phrase
_LETTER_TO_DOT = 1.6  # a letter's width against a leader dot's
_CUT_SLACK = 1.5  # widths of a character
_DECIMAL = re.compile(r"\d+[.·]\d+")
_LEADER = re.compile(r"[.·…_]{4,}$|^[-=_]{8,}$")
_ABBREVIATION = re.compile(r"(?:\w\.\w|^(?i:inc|ltd|co|corp|etc|no|st|jr|sr|dept|avg|approx))\.$")
_BULLETS = tuple("•·▪◦‣⁃∙►➢➤")


def phrases(lines: Sequence[TextLine], upright_rules: Sequence[Box]) -> dict[TextLine, list[TextLine]]:
    """Split and join horizontal lines into phrases, and map each phrase to the lines that it was made from."""
    has_leaders = any(". . ." in line.text or "......" in line.text for line in lines)
    glued = signs.glued_currencies(lines)
    parts = [
        (part, line)
        for line in lines
        for part in _parts(_unglued(line, glued), _upright_rules_at(line.box, upright_rules), has_leaders)
    ]
    groups = components(parts, _pairs([part for part, _ in parts], upright_rules))
    return {_joined([part for part, _ in group]): [line for _, line in group] for group in groups}


def _unglued(line: TextLine, glued: Mapping[Word, list[Word]]) -> TextLine:
    if not glued:
        return line
    return replace(line, words=[part for word in line.words for part in glued.get(word, [word])])


def _upright_rules_at(box: Box, upright_rules: Sequence[Box]) -> list[float]:
    middle = box.cy
    return [
        upright_rule.x0
        for upright_rule in upright_rules
        if box.x0 < upright_rule.x0 < box.x1 and upright_rule.y0 < middle < upright_rule.y1
    ]


def _parts(line: TextLine, upright_rules: Sequence[float], has_leaders: bool) -> list[TextLine]:
    words = _cut_at(upright_rules, _without_leaders(line.words, has_leaders), line)
    if len(words) == 1 and words == line.words:
        return [line]
    gaps = [max(b.box.x0 - a.box.x1, a.box.x0 - b.box.x1) / line.size for a, b in pairwise(words)]
    spaces = [gap for gap in gaps if gap > _SPACE]
    least = min(max(_GAP, _WIDER * min(spaces)), _GAP_IF_JUSTIFIED) if len(spaces) > 2 else _GAP
    groups = [words[:1]] if words else []
    # A currency sign after an amount may be that amount's or the next one's, which the whole table shows.
    in_doubt = {
        at
        for at, (before, word) in enumerate(pairwise(words))
        if word.spaced and before.text[-1] in "0123456789)%—" and signs.CURRENCY.fullmatch(word.text)
    }
    for at, ((before, word), gap) in enumerate(zip(pairwise(words), gaps, strict=True)):
        gap += _GAP - least if line.origin == "pdf" else 0
        if at in in_doubt or at - 1 in in_doubt or _are_apart(before, word, gap, line, upright_rules):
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
    return gap > (_GAP_IN_MONOSPACE if left.style.code else _GAP if line.origin == "pdf" else _GAP_ON_SCANS)


def _pairs(parts: Sequence[TextLine], upright_rules: Sequence[Box]) -> list[tuple[int, int]]:
    """Return the index pairs of parts to join: adjacent parts of one phrase, and signs with their numbers."""
    reaches = [
        Box(
            part.box.x0,
            part.box.cy - part.size / 5,
            part.box.x1 + (signs.REACH if len(part.text) <= _LONGEST_SIGN else _REACH) * part.size,
            part.box.cy + part.size / 5,
        )
        for part in parts
    ]
    following: dict[int, int] = {}
    for pair in touching(reaches):
        left, right = sorted(pair, key=lambda index: parts[index].box.x0)
        if left not in following or parts[right].box.x0 < parts[following[left]].box.x0:
            following[left] = right

    def is_ruled_off(left: int, right: int) -> bool:
        box = parts[left].box
        return bool(_upright_rules_at(Box(box.cx, box.y0, parts[right].box.cx, box.y1), upright_rules))

    with_signs = signs.signs_with_numbers(parts, following, is_ruled_off)
    return [
        (left, right)
        for left, right in following.items()
        if (
            with_signs[left]
            if left in with_signs
            else _belong_together(parts[left], parts[right]) and not is_ruled_off(left, right)
        )
        and not is_right_to_left(parts[left].text + parts[right].text)
    ]


def _belong_together(left: TextLine, right: TextLine) -> bool:
    gap = (right.box.x0 - left.box.x1) / left.size
    if left.text in _BULLETS:
        return gap < _BULLET_REACH and right.text[0].isalpha()
    if left.origin == "ocr" and _DECIMAL.fullmatch(left.text) and _DECIMAL.fullmatch(right.text):
        return False  # however near they stand
    return gap < _GAP


def _joined(parts: list[TextLine]) -> TextLine:
    if len(parts) == 1:
        return parts[0]
    parts.sort(key=lambda part: part.box.x0)
    words = list(parts[0].words)
    for before, part in pairwise(parts):
        is_spaced = part.box.x0 - before.box.x1 > _SPACE * part.size and not signs.is_closing(part.text)
        is_spaced = is_spaced or part.starts_cell or _runs_into(before, part)
        words += [part.words[0]._replace(spaced=is_spaced), *part.words[1:]]
    main = max(parts, key=lambda part: (round(part.size), len(part.text)))
    return replace(
        main, words=words, box=main.box._replace(x0=parts[0].box.x0, x1=max(part.box.x1 for part in parts))
    )


def _runs_into(left: TextLine, right: TextLine) -> bool:
    """Whether a PDF's text overflows into the next cell's. An accent or an index may overlap its own word."""
    are_alike = left.origin == right.origin == "pdf" and left.size == right.size
    are_words = min(len(left.text), len(right.text)) > 1
    return are_alike and are_words and left.box.x1 - right.box.x0 > _SPACE * right.size


def spaces_of(phrase: TextLine) -> list[int]:
    """Return the index of each word before which a border may cut the phrase."""
    if len(phrase.words) == 1 or phrase.rotation:
        return []
    # A trailing sign beyond a wide gap is in the phrase only because no column stands there.
    amount, last = phrase.words[-2:]
    has_credit = last.box.x0 - amount.box.x1 > _GAP * phrase.size and not last.style.code
    has_credit = has_credit and signs.is_credit(amount.text, last.text)
    return [
        at
        for at, (before, word) in enumerate(pairwise(phrase.words[:-1] if has_credit else phrase.words), 1)
        if word.spaced and before.box.x0 < word.box.x0 and not signs.is_tied(before.text, word.text)
    ]


def cuts_at_borders(phrase: TextLine, borders: Sequence[float]) -> list[int]:
    """Return the index of the word after each space that one of these borders runs through, or just misses."""
    words, spaces, starts = phrase.words, spaces_of(phrase), set()
    for x in borders if spaces else ():
        miss, at = min((max(words[at - 1].box.x1 - x, x - words[at].box.x0), at) for at in spaces)
        if miss < _SPACE_SLACK * phrase.size:
            starts.add(at)
    return sorted(starts)


def _cut_at(upright_rules: Sequence[float], words: list[Word], line: TextLine) -> list[Word]:
    """Split the words that a vertical rule crosses. Two cells that touch their rule may be read as one word."""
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
    """Remove leaders (rows of dots or dashes), which would bridge the gaps between columns."""
    if not any(word.text[-1] in ".·…_-=" for word in words):
        return words
    kept = []
    texts = ["", *(word.text for word in words), ""]
    for before, word, after in zip(texts, words, texts[2:], strict=False):
        is_dot = has_leaders and not word.text.strip(".") and (word.spaced or word is words[0])
        text = "" if is_dot else _LEADER.sub("", word.text)
        if has_leaders and after == "." and not _ABBREVIATION.search(text):
            text = text.rstrip(".")  # the first of the spaced dots touches the label
        if text == word.text or signs.is_blank_amount(before, word.text, after):
            kept.append(word)
        elif text:
            right = word.box.x0 + word.box.width * min(1, _LETTER_TO_DOT * len(text) / len(word.text))
            kept.append(word._replace(text=text, box=word.box._replace(x1=right)))
    return kept
