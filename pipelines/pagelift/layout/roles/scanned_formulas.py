"""Displayed formulas on a scan, which OCR reads as scraps of text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pagelift.geometry.boxes import Box, components, runs, touching, union
from pagelift.records.items import Candidate, TextLine
from pagelift.records.text import signs
from pagelift.records.text.rows import in_order

_WORD = re.compile(r"[^\W\d_]{4,}|[\u3400-\u9fff]{2,}")
_SIGN = re.compile(
    rf"[{re.escape(''.join([*signs.RELATIONS, *signs.LARGE_OPERATORS]))}√]|\w ?[+×] ?\w|[a-zA-Zα-ω]\([a-zα-ω]"
)
_MOST_WORDS = 0.5  # of a formula's characters
_PROSE_WIDTH, _INDENTED, _CENTRED = 12, 1.9, 2.0  # ems
_REACH_ACROSS, _REACH_DOWN = 1.0, 0.25  # ems from one scrap of a formula to the next
_WIDEST_GAP = 4.0  # ems within a formula
_NUMBER = re.compile(r"\([\w.]{1,6}\)")
_BLOCKS_AROUND = 3  # the nearest blocks of prose, which show a column's edges
_TEXT = ("paragraph", "heading", "list_item", "caption", "formula", "footnote")


def with_scanned_formulas(candidates: Sequence[Candidate], em: float) -> list[Candidate]:
    """Scraps with signs and few words, set in from the prose around them, are joined into a formula."""
    candidates = [part for candidate in candidates for part in _in_columns(candidate, em)]
    scanned = [
        one
        for one in candidates
        if one.label in _TEXT and one.lines and one.lines[0].origin == "ocr" and not one.listed
    ]
    scraps = [one for one in scanned if _share_of_words(one.text) < _MOST_WORDS]
    prose = [one.box for one in scanned if one not in scraps and one.box.width > _PROSE_WIDTH * em]
    result = list(candidates)
    reaches = [one.box.grow(_REACH_ACROSS * em, _REACH_DOWN * em) for one in scraps]
    for group in components(scraps, touching(reaches)):
        box, lines = union(one.box for one in group), in_order([line for one in group for line in one.lines])
        has_signs = any(one.label == "formula" or _SIGN.search(one.text) for one in group)
        if has_signs and _is_displayed(box, prose, em):
            result = [one for one in result if one not in group]
            result.append(Candidate("formula", box, lines, group[0].region))
    return result


def _in_columns(block: Candidate, em: float) -> list[Candidate]:
    """The page model may join two formulas that stand level in two columns. An equation keeps its number."""
    if block.label != "formula" or not block.lines or block.lines[0].origin != "ocr":
        return [block]
    parts: list[list[TextLine]] = []
    for lines in runs(block.lines, lambda line: (line.box.x0, line.box.x1), _WIDEST_GAP * em):
        if parts and any(all(_NUMBER.fullmatch(line.text) for line in some) for some in (lines, parts[-1])):
            parts[-1] += lines
        else:
            parts.append(lines)
    if len(parts) == 1:
        return [block]
    return [replace(block, box=union(line.box for line in lines), lines=in_order(lines)) for lines in parts]


def _share_of_words(text: str) -> float:
    in_words = sum(len(word) for word in _WORD.findall(text) if word not in signs.FUNCTIONS)
    return in_words / len(text.replace(" ", ""))


def _is_displayed(box: Box, prose: Sequence[Box], em: float) -> bool:
    in_column = (other for other in prose if other.x_overlap(box) > 0)
    around = sorted(in_column, key=lambda other: -other.y_overlap(box))[:_BLOCKS_AROUND]
    if not around:
        return False
    column = union(around)
    indent, is_centred = box.x0 - column.x0, abs(box.cx - column.cx) < _CENTRED * em
    return indent > _INDENTED * em or (is_centred and indent > em / 2)
