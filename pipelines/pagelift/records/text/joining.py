"""Join lines into text: spaces, hyphens, scripts and styles."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import groupby
from operator import attrgetter

from pagelift.records.items import PLAIN, Style, TextLine, plain_text
from pagelift.records.text.addresses import address_goes_on
from pagelift.records.text.spelling import HYPHENS, UNDECIDED_HYPHEN, WORD

# Wide ranges take milliseconds to compile, so this is left to `re` to compile when it is first needed.
# Scripts written without spaces: Han, kana, and their punctuation and full-width forms. Not Hangul.
_CJK = "[\u2e80-\u30ff\u31f0-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uff9f\U00020000-\U0003ffff]"
_KOREAN_ENDING = re.compile(
    r"(?:[을를는의에며]|으로|에서|에게|에는|부터|까지|으며|으므로|[습합됩입]?니다|다(?=\.)|하여|하고|하는|된다|한다)(?!\w)"
)
_MAY_RUN_LEFT = re.compile("[\u0590-\u08ff\u200f\ufb1d-\ufeff\U00010800-\U0001efff]")
_SOFT_HYPHEN = "\xad"
_WIDEST_SPREAD = 5.0  # ems between single ideographs, as when a word is spread over a cell
# After these a hyphen is suspended, as in "pre- and post-war".
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder"))


def is_cjk(character: str) -> bool:
    return character >= "\u2e80" and bool(re.match(_CJK, character))


def mostly_cjk(text: str) -> bool:
    return sum(map(is_cjk, text)) * 2 > len(text.replace(" ", ""))


def _is_unspaced(character: str) -> bool:
    """Return whether it is Thai, Lao, Tibetan, Burmese or Khmer."""
    return "\u0e00" <= character <= "\u109f" or "\u1780" <= character <= "\u17ff"


def _is_hangul(character: str) -> bool:
    return "\uac00" <= character <= "\ud7a3"


def is_right_to_left(text: str) -> bool:
    if text.isascii() or not _MAY_RUN_LEFT.search(text):
        return False
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def joint(before: str, after: str, link: str | None = None) -> tuple[int, str]:
    """Return how to join two lines: the number of characters to drop from the first, and the separator.

    A hyphen between two letters is replaced by UNDECIDED_HYPHEN. `link` is where the first line's end leads.
    """
    if not before or not after:
        return 0, ""
    if is_cjk(before[-1]) or is_cjk(after[0]):
        return 0, ""
    if not before[-1].isascii() and _breaks_inside_words(before, after):
        return 0, ""
    if before[-1] == _SOFT_HYPHEN and not before[-2:-1].isalnum():
        return 1, ""
    if before[-1] in HYPHENS + _SOFT_HYPHEN and before[-2:-1].isalnum():
        tail = WORD.match(after)
        if not (tail and before[-2].isalpha()) or "/" in before.rpartition(" ")[2].partition(".")[2]:
            return 1, "-"  # in a number, a code or an address
        if before[-1] == _SOFT_HYPHEN:
            return 1, ""
        return (0, " ") if tail[0] in _CONJUNCTIONS else (1, UNDECIDED_HYPHEN)
    after_a_dash = before[-1] in "–—" and before[-2:-1].isalnum()
    return 0, "" if after_a_dash or address_goes_on(before, after, link) else " "


def _breaks_inside_words(before: str, after: str) -> bool:
    """Return whether a line break in Thai-like or Korean text should be joined without a space.

    Thai has no spaces between words. Korean has, but a line may end anywhere, and no word starts with a
    grammatical ending.
    """
    if _is_unspaced(before[-1]):
        return _is_unspaced(after[0])
    return bool(_is_hangul(before[-1]) and _KOREAN_ENDING.match(after))


def flow(lines: Sequence[TextLine], after_a_break: Container[TextLine] = ()) -> list[tuple[str, Style]]:
    """Join lines in reading order into one text, and return it as pieces of one style each."""
    pieces: list[tuple[str, Style]] = []
    previous: TextLine | None = None
    for line in lines:
        for index, (style, run) in enumerate(groupby(line.words, attrgetter("style"))):
            words = list(run)
            text = line.text if len(words) == len(line.words) else plain_text(words)
            gap = " " * words[0].spaced if index else ""
            if previous and not index:
                drop, gap = (0, "\n") if line in after_a_break else _between(previous, line)
                if drop and not previous.text.endswith(_SOFT_HYPHEN):
                    pieces[-1] = pieces[-1][0][:-drop], pieces[-1][1]
            if gap:
                pieces.append((gap, _shared(pieces[-1][1], style)))
            pieces.append((text.replace(_SOFT_HYPHEN, ""), style))
        previous = line
    return pieces


def _between(previous: TextLine, line: TextLine) -> tuple[int, str]:
    a, b = previous.box.rotated_back(line.rotation), line.box.rotated_back(line.rotation)
    if a.y_overlap(b) < 0.5 * min(a.height, b.height):
        ends = previous.text[-1], line.text[0]
        if previous.line_end is not None and all(_is_unspaced(end) or _is_hangul(end) for end in ends):
            return 0, previous.line_end
        return joint(previous.text, line.text, previous.words[-1].style.link)
    gap = -a.x_overlap(b) / line.size
    close = 0.12
    if is_cjk(previous.text[-1]) and is_cjk(line.text[0]):
        close = _WIDEST_SPREAD if len(previous.text) == len(line.text) == 1 else 1.0
    return 0, "" if line.origin == "pdf" and -0.5 < gap < close else " "


def _shared(first: Style, second: Style) -> Style:
    """The style of the space between two words."""
    if first == second:
        return first
    return Style._make(
        own if own == other else plain for own, other, plain in zip(first, second, PLAIN, strict=True)
    )


def is_bullet(marker: str) -> bool:
    """Return whether a list marker is a bullet rather than a number. Word's hollow bullet is the letter o."""
    return marker.strip() == "o" or not any(character.isalnum() for character in marker)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def starts_in_lower_case(text: str) -> bool:
    """Return whether the text starts in lower case, after any opening quote, and so continues a sentence."""
    return text.lstrip("'\"‘“„«")[:1].islower()


def ends_a_sentence(text: str) -> bool:
    return text.endswith(tuple('.!?:。！？：”"।'))
