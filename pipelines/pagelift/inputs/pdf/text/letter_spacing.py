"""Close up words whose letters stand so far apart that each was extracted as a word."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from pagelift.inputs.pdf.arrays.groups import boxes_of
from pagelift.inputs.pdf.text.characters import SPACE, Characters
from pagelift.records.items import Word
from pagelift.records.text.joining import is_cjk

_FEWEST_SPACED_LETTERS = 4
_FEWEST_KINDS = 5  # different letters
_VOWEL_SHARE = 0.25
_WIDEST_LETTER_GAP = 0.5  # ems between spaced-out letters
_WIDEST_IN_A_WORD = 0.8  # the same, if they look like a word in capitals
_WORD_GAP = 0.15  # ems more than that, between words
_WIDEST_SPREAD = 2.2  # ems between the ideographs of one word


def without_letter_spacing(words: list[Word], chars: Characters, line: slice, rotation: int) -> list[Word]:
    """Remove the spaces that extraction puts between the letters of a letter-spaced word.

    Only the wider gaps are real spaces.
    """
    size = chars.size.item(line.start)
    if _is_spread_out(words, size, rotation):
        return [words[0], *(word._replace(spaced=False) for word in words[1:])]
    if len(words) < 3:
        return words
    result: list[Word] = []
    for are_letters, group in groupby(words, _is_lone_letter):
        run = list(group)
        if are_letters and (len(run) >= _FEWEST_SPACED_LETTERS or len(run) == len(words)):
            typed = boxes_of(chars.box[:, line][:, (chars.code[line] == SPACE) & ~chars.is_made[line]])
            run = _closed_up(run, [box.rotated_back(rotation).x0 for box in typed], size, rotation)
        result += run
    return result


def _is_spread_out(words: Sequence[Word], size: float, rotation: int) -> bool:
    """Whether the line is one Chinese or Japanese word, with spaces typed in it to fill a cell or a title."""
    if not all(len(word.text) == 1 and is_cjk(word.text) and word.text.isalpha() for word in words):
        return False
    gaps = [-a.box.rotated_back(rotation).x_overlap(b.box.rotated_back(rotation)) for a, b in pairwise(words)]
    return bool(gaps) and max(gaps) < min(_WIDEST_SPREAD * size, min(gaps) + _WORD_GAP * size)


def _is_lone_letter(word: Word) -> bool:
    """Whether a word may be one letter of a spaced-out word. An italic one is a variable instead."""
    is_letter = word.text[0].isalpha() or word.text in ("?", "!")
    return is_letter and not any(map(str.isalnum, word.text[1:])) and not word.style.italic


def _spells_a_word(letters: str) -> bool:
    """Return whether capitals look like a word, unlike column headers such as "ABCDE" or "MTWTF"."""
    is_varied = len(set(letters)) >= _FEWEST_KINDS and list(letters) != sorted(letters)
    return is_varied and letters.isupper() and sum(map(letters.count, "AEIOU")) >= _VOWEL_SHARE * len(letters)


def _closed_up(letters: list[Word], typed_spaces: Sequence[float], size: float, rotation: int) -> list[Word]:
    boxes = [letter.box.rotated_back(rotation) for letter in letters]
    gaps = [after.x0 - before.x1 for before, after in pairwise(boxes)]
    usual = median(gaps)
    breaks = [gap > usual + _WORD_GAP * size for gap in gaps]
    typed = sum(boxes[0].x0 < x < boxes[-1].x0 for x in typed_spaces)
    # Letters with a space typed after each are a list, such as "A B C D", unless wider gaps make words of them.
    is_a_word = not typed and _spells_a_word("".join(letter.text for letter in letters))
    if not 0 < usual < (_WIDEST_IN_A_WORD if is_a_word else _WIDEST_LETTER_GAP) * size or (
        2 * typed > len(gaps) and not any(breaks)
    ):
        return letters
    return [
        letters[0],
        *(
            word._replace(spaced=word.spaced and spaced)
            for word, spaced in zip(letters[1:], breaks, strict=True)
        ),
    ]
