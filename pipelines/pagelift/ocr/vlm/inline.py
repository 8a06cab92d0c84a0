"""Find inline formulas in OCR text. A VLM reads one far better by itself than in its paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pagelift.records.items import TextLine, Word, plain_text
from pagelift.records.text.signs import FUNCTIONS

_LETTER = "a-zß-öø-žа-я"
_PROSE = re.compile(
    rf"[(“\"']?(?:[A-ZÀ-ÞА-Я{_LETTER}][{_LETTER}]*['’-]?[{_LETTER}]{{2,}}-?|[A-Z]?[a-z]{{1,2}}-)[.,;:!?)”\"']*"
    r"|.*[\u3040-\u9fff].*"
)
_SHORT_WORD = re.compile(
    r"(?i:a[mnst]|[bhmw]e|[bm]y|[dgnst]o|i[fnst]|o[fnr]|u[ps]|[dl][aeu]|e[lnst]|un|zu)[.,;:]?"
)
_SIGN = re.compile(
    r"[=≡≈≅∼≠≤≥<>∈∉⊂⊆∪∩∧∨∀∃⊥∑∏∫√∂∇→←↦⇒±×⊗⊕∘∞^_|α-ωΑ-Ω²³ℝℂℕℤ]"
    r"|\w ?\+ ?\w|[a-zA-Z][(\[{]\S|\b[a-zA-Z]\d|[(\[{⟨〈]\w{1,2}[,;/]"
)
_OPERATORS = "=≡≈≠≤≥<>∈⊂⊆+×→"
_SAME_ROW = 0.9  # ems from the middle of a row of prose to that of a fraction's part


def has_mathematics(text: str) -> bool:
    return bool(_SIGN.search(text))


def inline_formulas(lines: Sequence[TextLine]) -> Iterator[list[Word]]:
    """Yield the OCR words of each inline formula, from left to right."""
    for row in _rows(lines):
        operands = _beside_operators(row)
        for is_prose, run in groupby(
            row, {word: _is_prose(word) and word not in operands for word in row}.get
        ):
            words = list(run)
            while len(words) > 1 and _is_a_short_word(words[-1]) and not _SIGN.fullmatch(words[-2].text[-1]):
                del words[-1]
            while len(words) > 1 and _is_a_short_word(words[0]) and words[1].text[0].isalnum():
                del words[0]
            if not is_prose and has_mathematics(plain_text(words)):
                yield words


def _beside_operators(row: Sequence[Word]) -> set[Word]:
    """Return the words beside an operator. A letter with its index looks like a word, as "Rst" in "Rst = 1"."""
    operands = set()
    for before, after in pairwise(row):
        if before.text[-1] in _OPERATORS:
            operands.add(after)
        if after.text[0] in _OPERATORS and before.text[-1].isalpha():
            operands.add(before)
    return operands


def _is_prose(word: Word) -> bool:
    return bool(_PROSE.fullmatch(word.text)) and word.text not in FUNCTIONS


def _is_a_short_word(word: Word) -> bool:
    return bool(_SHORT_WORD.fullmatch(word.text))


def _rows(lines: Sequence[TextLine]) -> list[list[Word]]:
    """Group the words into rows. A fraction's parts, which OCR finds as lines, join the nearest row of prose."""
    rows: dict[float, list[Word]] = {}
    for line in sorted(lines, key=lambda line: -sum(map(_is_prose, line.words))):
        nearest = min(rows, key=lambda middle: abs(middle - line.box.cy), default=line.box.cy)
        is_near = abs(nearest - line.box.cy) < _SAME_ROW * line.size
        rows.setdefault(nearest if is_near else line.box.cy, []).extend(line.words)
    return [sorted(rows[middle], key=lambda word: word.box.cx) for middle in sorted(rows)]
