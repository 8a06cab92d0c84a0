"""Put spaces where the page shows them, and nowhere else. MuPDF makes one from every gap of a certain width."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import compress, count, groupby, pairwise
from operator import itemgetter
from statistics import median

from pagelift.inputs.pdf.text.raw import RawChar, RawLine, RawSpan, drop_chars, text_of
from pagelift.records.text.joining import is_cjk
from pagelift.records.text.maths_fonts import is_maths_font

_LONG_WORD = 16  # letters without a space, from which a line is searched for lost spaces
_SHORT_WORDS = 3.5  # characters for each space; with fewer, text may be letter-spaced
_SHORTEST_WORDS = 4  # characters for each restored space
_FEWEST_TRACKED = 3  # gaps between letters
_UNEVENLY_TRACKED = 0.35  # the share of the gaps between letters that are open
_OF_A_TYPED_SPACE = 0.75  # a narrower gap is none
_FEWEST_WITHOUT_ROOM = 3  # spaces on a page
_OVERLAPPING_SHARE = 0.1  # of a line's gaps
_LIGATURES = ("ff", "fi", "fl", "ft", "ti", "tt", "Th")
_LONE_LETTERS = re.compile(r" \w \w\b|^\w \w ")
_SHORT_PIECES = re.compile(r"(?<!\S)\S{1,2} \S{1,2}(?!\S)| \w \w\b")
_IS_MADE = itemgetter("synthetic")
# In ems:
_SPACE = 0.17  # a wider gap is a space
_NO_ROOM = (-0.15, 0.04)  # a gap in this range is none; text that starts further back is another cell's
_GAP_IN_A_SYLLABLE = 0.6  # that its marks and its reordered vowels may seem to leave
_GAP_BETWEEN_SCRIPTS = 0.45
_GAP_BETWEEN_IDEOGRAPHS = 0.28
_NARROWEST_SPACE = 0.08
_SAME_SPACE = 0.03  # by which a line's spaces may differ
_OPEN_GAP = 0.05
_WIDEST_TRACKING = 0.3  # between all letters of a word; lone letters further apart are closed up as words
_WIDEST_DIGIT_TRACKING = 0.2
_TRACKING_SLACK = 0.13  # by which a gap between letters may be wider than the usual one
_GAP_IN_CODE = 0.2  # beside a sign, which is never a space
_NARROWEST_IN_CODE = 0.35  # a space in a line of monospaced text


def correct_spaces(line: RawLine, typing_fonts: set[str]) -> None:
    """`typing_fonts` are those in which the page has real spaces. In them, a narrow gap is only kerning."""
    spans = line["spans"]
    texts = list(map(text_of, spans))
    longest = max(range(len(spans)), key=lambda index: len(texts[index]))
    if (
        spans[longest]["font"] not in typing_fonts
        and max(map(len, texts[longest].split()), default=0) >= _LONG_WORD
    ):
        _restore_narrow_spaces(spans)
    text = "".join(texts)
    # Prose without typed spaces, as TeX sets it, needs no closer look.
    is_plain = not any(
        span["font"] in typing_fonts or span["mono"] for span in spans
    ) and not _SHORT_PIECES.search(text)
    if not is_plain and any(any(map(_IS_MADE, span["chars"])) for span in spans):
        _drop_false_spaces(line, text, typing_fonts)
    if text.isascii():
        return
    for span, following in zip(spans, [*spans[1:], None], strict=True):
        _restore_spaces_after_signs(span, following, span["font"] in typing_fonts)
    if any(is_cjk(char["c"]) for span in spans for char in span["chars"][:2]):
        _drop_spaces_beside_ideographs(line)
        _restore_spaces_after_ideographs(line)


def space_at(char: RawChar) -> RawChar:
    return {**char, "c": " ", "synthetic": True}


def _gap(before: RawChar, after: RawChar, span: RawSpan) -> float:
    return (after["origin"][0] - before["bbox"][2]) / max(span["size"], 0.1)


def _drop_false_spaces(line: RawLine, text: str, typing_fonts: set[str]) -> None:
    """Drop the spaces that MuPDF has made from the gaps of letter-spaced text and of listings."""
    spans = line["spans"]
    is_code, false = all(span["mono"] for span in spans), set[int]()
    for font, group in groupby(spans, itemgetter("font")):
        own = list(group)
        chars = [char for span in own for char in span["chars"]]
        made = list(compress(count(1), map(_IS_MADE, chars[1:-1])))
        is_typed = font in typing_fonts
        may_be_tracked = is_typed or len(chars) < _SHORT_WORDS * len(made)
        if not made or not (may_be_tracked or is_code) or is_maths_font(font):
            continue
        size = max(0.1, *(span["size"] for span in own))
        gaps = {at: (chars[at + 1]["origin"][0] - chars[at - 1]["bbox"][2]) / size for at in made}
        narrowest = _narrowest_in_tracked_text(chars, size, is_typed) if may_be_tracked else 0
        # Listings are often set on a grid that is wider than their font, which leaves gaps around each token.
        beside_a_sign = min(_NARROWEST_IN_CODE, max(_GAP_IN_CODE, _OF_A_TYPED_SPACE * max(gaps.values())))
        for at, gap in gaps.items():
            is_beside_a_sign = is_code and not (chars[at - 1]["c"] + chars[at + 1]["c"]).isalnum()
            if gap < narrowest or (is_beside_a_sign and gap < beside_a_sign):
                false.add(id(chars[at]))
    if _LONE_LETTERS.search(text):
        false.update(map(id, _spaces_in_tracked_words(spans)))
    if false:
        drop_chars(line, false)


def _spaces_in_tracked_words(spans: Sequence[RawSpan]) -> Iterator[RawChar]:
    """Yield the spaces in single words whose letters stand evenly apart, with wider gaps around the word."""
    chars = [(char, span) for span in spans if not is_maths_font(span["font"]) for char in span["chars"]]
    drawn = [at for at, (char, _) in enumerate(chars) if char["c"] != " "]
    gaps = [_gap(chars[a][0], *chars[b]) for a, b in pairwise(drawn)]
    start = 0
    for stop in range(1, len(gaps) + 1):
        if stop < len(gaps) and abs(gaps[stop] - gaps[start]) < _SAME_SPACE:
            continue
        word = [char for char, _ in chars[drawn[start] : drawn[stop] + 1]]
        around = [*gaps[max(0, start - 1) : start], *gaps[stop : stop + 1]]
        is_even = stop - start > 1 and gaps[start] < _WIDEST_TRACKING
        is_set_off = around and max(around) > 2 * gaps[start] and min(around) > gaps[start] / 2
        if is_even and is_set_off and all(char["c"].isalpha() or char["synthetic"] for char in word):
            yield from (char for char in word if char["synthetic"])
        start = stop


def drop_spaces_without_room(lines: Sequence[RawLine]) -> None:
    """Typesetters draw such a space within a ligature, at each hyphenation point, or for kerning.

    Only one or two on a page, outside ligatures, are more likely real spaces that a wide word has run over.
    """
    found = [(line, space) for line in lines for space in _spaces_without_room(line)]
    for line, (space, is_in_a_ligature) in found:
        if is_in_a_ligature or len(found) >= _FEWEST_WITHOUT_ROOM:
            drop_chars(line, {id(space)})


def _spaces_without_room(line: RawLine) -> Iterator[tuple[RawChar, bool]]:
    """Yield each one, and whether it follows a ligature."""
    spans = line["spans"]
    chars = spans[0]["chars"] if len(spans) == 1 else [char for span in spans for char in span["chars"]]
    size = max(spans[0]["size"], 0.1)
    low, high = _NO_ROOM[0] * size, _NO_ROOM[1] * size
    closed = [
        at
        for at, char in enumerate(chars[1:-1], 1)
        if char["c"] == " " and low < chars[at + 1]["origin"][0] - chars[at - 1]["bbox"][2] < high
    ]
    if not closed:
        return
    # Where a font's widths are too large, letters overlap, and a closed gap is a real space.
    gaps = [gap for _, _, gap, _ in _letter_gaps(chars, size)]
    is_squashed = line["bbox"][2] - line["bbox"][0] < _NARROWEST_SPACE * size * len(chars)
    if is_squashed or sum(gap < _NO_ROOM[0] for gap in gaps) > _OVERLAPPING_SHARE * len(gaps):
        return
    tightness = min(0, median(gaps or [0])) * size
    for at in closed:
        before, after = chars[at - 1], chars[at + 1]
        if after["origin"][0] - before["bbox"][2] > tightness + high:
            continue
        # Numbers that touch may be those of neighbouring cells.
        if not any(char["c"].isdigit() or char["c"].isspace() for char in (before, after)):
            ending = unicodedata.normalize("NFKC", "".join(char["c"] for char in chars[max(0, at - 2) : at]))
            yield chars[at], ending.endswith(_LIGATURES)


def _letter_gaps(chars: Sequence[RawChar], size: float) -> Iterator[tuple[str, str, float, bool]]:
    """Yield each two neighbouring glyphs, the gap between them, and whether a space was typed in it."""
    before, is_typed = None, False
    for char in chars:
        if char["c"] == " ":
            is_typed |= not char["synthetic"]
            continue
        if before:
            yield before["c"], char["c"], (char["origin"][0] - before["bbox"][2]) / size, is_typed
        before, is_typed = char, False


def _narrowest_in_tracked_text(chars: Sequence[RawChar], size: float, is_typed: bool) -> float:
    """Return the narrowest gap that is a space if the letters stand apart, and 0 if they don't."""
    pairs = list(_letter_gaps(chars, size))
    inner = [gap for a, b, gap, typed in pairs if not typed and a.isalnum() and b.isalnum()]
    if not inner:
        return 0
    if all(a.isdigit() and b.isdigit() for a, b, _, _ in pairs):
        return _WIDEST_DIGIT_TRACKING if max(inner) < _WIDEST_DIGIT_TRACKING else 0
    if len(inner) < _FEWEST_TRACKED:
        return 0
    tracking, narrowest = median(inner), 0.0
    is_of_letters = 2 * sum(a.isalpha() and b.isalpha() for a, b, _, _ in pairs) > len(pairs)
    # Without typed spaces, evenly spaced single letters may be a list.
    is_a_list = not is_typed and min(inner) > _WIDEST_DIGIT_TRACKING
    if _NARROWEST_SPACE < tracking < _WIDEST_TRACKING and is_of_letters and not is_a_list:
        narrowest = tracking + _TRACKING_SLACK
    words = [gap for _, _, gap, typed in pairs if typed and gap > _SPACE]
    is_uneven = sum(gap > _OPEN_GAP for gap in inner) > _UNEVENLY_TRACKED * len(inner)
    if words and is_uneven and tracking < _WIDEST_TRACKING:
        narrowest = max(narrowest, min(_OF_A_TYPED_SPACE * min(words), _WIDEST_TRACKING))
    return narrowest


def _drop_spaces_beside_ideographs(line: RawLine) -> None:
    """Word processors leave a small gap between Chinese and Latin characters, which nobody typed."""
    chars = [(char, span) for span in line["spans"] for char in span["chars"]]
    for (before, _), (space, span), (after, _) in zip(chars, chars[1:], chars[2:], strict=False):
        is_beside = space["synthetic"] and (is_cjk(before["c"]) or is_cjk(after["c"]))
        is_after_a_marker = before["c"] == "." or (
            before is chars[0][0] and unicodedata.category(before["c"][0]) in ("Po", "So")
        )
        if (
            is_beside
            and not is_after_a_marker
            and _gap(before, after, span) < _GAP_BETWEEN_SCRIPTS
            and len(span["chars"]) > 1
        ):
            span["chars"] = [char for char in span["chars"] if char is not space]


def _restore_spaces_after_ideographs(line: RawLine) -> None:
    """PowerPoint leaves a gap for a typed space, as between two names, and MuPDF makes none after an ideograph."""
    pairs = list(pairwise((char, span) for span in line["spans"] for char in span["chars"]))
    gaps = [_gap(before, after, span) for (before, _), (after, span) in pairs]
    if not gaps or median(gaps) > _OPEN_GAP:  # the characters are spread out to fill a width
        return
    for ((before, _), (after, span)), gap in zip(pairs, gaps, strict=True):
        narrowest = _GAP_BETWEEN_IDEOGRAPHS if is_cjk(after["c"]) else _GAP_BETWEEN_SCRIPTS
        if gap > narrowest and is_cjk(before["c"]) and (before["c"] + after["c"]).isalnum():
            _insert_space(span, after, is_made=False)


def _restore_spaces_after_signs(span: RawSpan, following: RawSpan | None, is_typed: bool) -> None:
    """MuPDF makes no space after a sign or a letter of the scripts that follow Arabic in Unicode."""
    chars = span["chars"] + (following["chars"][:1] if following else [])
    for index, (before, after) in reversed(list(enumerate(pairwise(chars), 1))):
        if before["c"] < "\u0700" or is_cjk(before["c"]) or after["c"].isspace():
            continue
        is_in_a_word = is_typed and before["c"] < "\u2000"
        is_mark = unicodedata.category(after["c"][0])[0] == "M"
        gap = after["bbox"][0] - before["bbox"][2]
        if gap > (_GAP_IN_A_SYLLABLE if is_in_a_word else _SPACE) * span["size"] and not is_mark:
            span["chars"].insert(index, space_at(after))


def _restore_narrow_spaces(spans: Sequence[RawSpan]) -> None:
    """In a tightly justified line, the gaps between words are too narrow for MuPDF, but all alike."""
    pairs = list(pairwise((char, span) for span in spans for char in span["chars"]))
    gaps = [
        0 if "_" in (before["c"], after["c"]) or is_cjk(before["c"]) else _gap(before, after, span)
        for (before, span), (after, _) in pairs
    ]
    wide = [gap for gap in gaps if gap > _NARROWEST_SPACE]
    if len(wide) < 2 or len(wide) > len(gaps) / 3:  # with more, the letters are spaced out
        return
    usual = median(wide)
    if sum(abs(gap - usual) < _SAME_SPACE for gap in wide) < 2:
        return
    lost = []
    for ((before, own), (after, span)), gap in zip(pairs, gaps, strict=True):
        # A change of font may leave a gap of its own, as after an italic letter.
        is_wide = gap > max(_NARROWEST_SPACE / 2, usual - 2 * _SAME_SPACE)
        is_space = is_wide if own is span else abs(gap - usual) < _SAME_SPACE
        if is_space and not (before["c"].isspace() or after["c"].isspace()):
            lost.append((before, after, span, gap))
    # Letters that were placed on whole pixels have such gaps too, but more of them, and wider spaces.
    spaces = [
        _gap(a, b, span) for ((a, _), (space, span)), (_, (b, _)) in pairwise(pairs) if space["c"] == " "
    ]
    are_alike = all(abs(gap - usual) < _SAME_SPACE for *_, gap in lost)
    are_too_many = len(lost) > len(gaps) / _SHORTEST_WORDS and not are_alike
    for before, after, span, _ in lost:
        if before["c"] == "," or not (are_too_many or min(spaces, default=0) > 2 * usual):
            _insert_space(span, after)


def _insert_space(span: RawSpan, before: RawChar, is_made: bool = True) -> None:
    at = next(index for index, char in enumerate(span["chars"]) if char is before)
    span["chars"].insert(at, {**space_at(before), "synthetic": is_made})
