"""Put spaces where the page shows them, and nowhere else. MuPDF makes one from every gap of a certain width.

A narrow gap counts as a space only in a font that has no typed spaces on the page. A space that takes no room
is dropped within a ligature, and wherever a page has three or more of them.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Set
from statistics import median

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.inputs.pdf.arrays.codes import CodeTest, are_cjk, are_letters_or_digits
from pagelift.inputs.pdf.arrays.groups import bounds_of, changes, first_best
from pagelift.inputs.pdf.text.characters import SPACE, Characters
from pagelift.records.text.joining import is_cjk
from pagelift.records.text.maths_fonts import is_maths_font

_LONG_WORD = 16  # letters without a space, from which a line is searched for lost spaces
_SHORT_WORDS = 3.5  # characters for each space; with fewer, text may be letter-spaced
_SHORTEST_WORDS = 4  # characters for each restored space
_FEWEST_TRACKED = 3  # gaps between letters
_UNEVENLY_TRACKED = 0.35  # the share of the gaps between letters that are open
_OF_A_TYPED_SPACE = 0.75  # a narrower gap is none
_FEWEST_WITHOUT_ROOM = 3  # spaces on a page
_FEWEST_ON_A_PITCH = 20  # gaps in a font
_ON_A_PITCH = 0.95  # the share of its gaps that are alike
_WIDEST_PITCH = 0.7  # widths of a glyph, from it to the next
_OVERLAPPING_SHARE = 0.1  # of a line's gaps
_WITHOUT_A_GAP = 0.3  # the share of the places where scripts meet
_LIGATURES = ("ff", "fi", "fl", "ft", "ti", "tt", "Th")
_LONE_LETTERS = re.compile(r" \w \w\b|^\w \w ")
_SHORT_PIECES = re.compile(r"(?<!\S)\S{1,2} \S{1,2}(?!\S)| \w \w\b")
_are_signs = CodeTest(lambda character: character >= "\u0700" and not is_cjk(character))
_are_digits_or_spaces = CodeTest(lambda character: character.isdigit() or character.isspace())
_are_latin = CodeTest(lambda character: character.isascii() and character.isalpha())
_are_marks = CodeTest(lambda character: unicodedata.category(character)[0] == "M")
_are_markers = CodeTest(lambda character: unicodedata.category(character) in ("Po", "So"))
# In ems:
_SPACE = 0.17  # a wider gap is a space
_MUPDF_SPACE = 0.15  # from which MuPDF makes one
_TIGHT_SPACE = 0.1  # the narrowest that is restored alone
_NO_ROOM = (-0.15, 0.04)  # a gap in this range is none; text that starts further back is another cell's
_GAP_IN_A_SYLLABLE = 0.6  # that its marks and its reordered vowels may seem to leave
_GAP_BETWEEN_SCRIPTS = 0.45
_TYPED_BETWEEN_SCRIPTS = 0.2  # the same, on a page without automatic gaps
_GAP_BETWEEN_IDEOGRAPHS = 0.28
_AUTOMATIC_GAP = 0.31  # between scripts, at most
_NARROWEST_SPACE = 0.08
_SAME_SPACE = 0.03  # by which a line's spaces may differ
_OPEN_GAP = 0.05
_WIDEST_TRACKING = 0.3  # between all letters of a word; lone letters further apart are closed up as words
_WIDEST_DIGIT_TRACKING = 0.2
_TRACKING_SLACK = 0.13  # by which a gap between letters may be wider than the usual one
_GAP_IN_CODE = 0.2  # beside a sign, which is never a space
_NARROWEST_IN_CODE = 0.35  # a space in a line of monospaced text

_LetterGap = tuple[str, str, float, bool]


def correct_spaces(chars: Characters, typing_fonts: Set[str], mono_fonts: Set[str]) -> None:
    """Add missing spaces and drop false ones.

    `typing_fonts` are those in which the page has real spaces. In them, a narrow gap is only kerning.
    """
    _restore_narrow_spaces(chars, typing_fonts)
    _restore_spaces_in_tight_lines(chars, typing_fonts)
    _drop_false_spaces(chars, typing_fonts, mono_fonts)
    is_ascii = chars.text.isascii()
    if not is_ascii:
        _restore_spaces_after_signs(chars, typing_fonts, mono_fonts)
    _drop_spaces_of_a_wide_pitch(chars, typing_fonts)
    if not is_ascii and are_cjk(chars.code).any():
        widest = _TYPED_BETWEEN_SCRIPTS if _adds_no_gaps_between_scripts(chars) else _GAP_BETWEEN_SCRIPTS
        _drop_spaces_beside_ideographs(chars, widest)
        _restore_spaces_after_ideographs(chars, widest)


def _gaps(chars: Characters, before: Array | slice, after: Array | slice, sized_by: Array | slice) -> Array:
    """Return the gaps between these rows, in ems."""
    return np.asarray((chars.x[after] - chars.box[2, before]) / np.maximum(chars.size[sized_by], 0.1))


def _pairs_in(line: slice) -> tuple[slice, slice]:
    """Return the first rows of each two neighbours, and the second."""
    return slice(line.start, line.stop - 1), slice(line.start + 1, line.stop)


def _drop_false_spaces(chars: Characters, typing_fonts: Set[str], mono_fonts: Set[str]) -> None:
    """Drop the spaces that MuPDF has made from the gaps of letter-spaced text and of listings."""
    is_made = chars.is_made & chars.in_level_line
    if not is_made.any():
        return
    is_typed, is_mono = chars.in_fonts(typing_fonts), chars.in_fonts(mono_fonts)
    is_maths = chars.in_fonts(filter(is_maths_font, chars.font_names))
    line_starts, line_stops = chars.lines
    line_is_code = np.logical_and.reduceat(is_mono, line_starts)
    line_is_prose = ~np.logical_or.reduceat(is_typed | is_mono, line_starts)
    starts, stops = bounds_of(changes(chars.line, chars.font))
    lines, so_far = line_stops.searchsorted(starts, side="right"), is_made.cumsum()
    made = so_far[np.maximum(starts, stops - 2)] - so_far[starts]
    may_be_tracked = is_typed[starts] | (stops - starts < _SHORT_WORDS * made)
    false = list[int]()
    for at in ((made > 0) & (may_be_tracked | line_is_code[lines]) & ~is_maths[starts]).nonzero()[0].tolist():
        run, line = slice(int(starts[at]), int(stops[at])), lines[at]
        # Prose without typed spaces, as TeX sets it, needs no closer look.
        if line_is_prose[line] and not _SHORT_PIECES.search(chars.text[line_starts[line] : line_stops[line]]):
            continue
        size = max(0.1, float(chars.size[run].max()))
        pairs = list(_letter_gaps(chars, run, size)) if may_be_tracked[at] else []
        narrowest = _narrowest_in_tracked_text(pairs, is_typed[run.start])
        if narrowest or line_is_code[line]:
            false += _too_narrow(chars, run, size, narrowest, line_is_code[line])
    for line in chars.lines_with(is_made.nonzero()[0]):
        if _LONE_LETTERS.search(chars.text[line]):
            false += _spaces_in_tracked_words(chars, line.start + (~is_maths[line]).nonzero()[0])
    chars.drop(false)


def _drop_spaces_of_a_wide_pitch(chars: Characters, typing_fonts: Set[str]) -> None:
    """Drop the false spaces in a font whose glyphs are all set equally far apart.

    In a line printer's report, "1 2 3" may be one number.
    """
    made = (chars.is_made & chars.is_inner & chars.in_fonts(typing_fonts)).nonzero()[0]
    if not len(made):
        return
    drawn = (~chars.is_made & chars.in_level_line).nonzero()[0]
    before, after = drawn[:-1], drawn[1:]
    is_pair = (chars.span[before] == chars.span[after]) & ~chars.is_space[before] & ~chars.is_space[after]
    before, after, false = before[is_pair], after[is_pair], list[int]()
    # In widths of the glyph, since full-width ones stand twice as far apart.
    gaps = (chars.x[after] - chars.box[2, before]) / np.maximum(
        chars.box[2, before] - chars.box[0, before], 0.1
    )
    for font in set(chars.font[made].tolist()):
        is_own = chars.font[before] == font
        usual = np.median(gaps[is_own]) if is_own.any() else 0
        is_usual = is_own & (abs(gaps - usual) < _SAME_SPACE)
        if _OPEN_GAP < usual < _WIDEST_PITCH and is_usual.sum() > max(
            _FEWEST_ON_A_PITCH, _ON_A_PITCH * is_own.sum()
        ):
            false += (before[is_usual & (after - before > 1)] + 1).tolist()
    chars.drop(false)


def _too_narrow(chars: Characters, run: slice, size: float, narrowest: float, is_code: bool) -> list[int]:
    """Return the made spaces within a run of one font that stand for too narrow a gap."""
    made = run.start + 1 + chars.is_made[run][1:-1].nonzero()[0]
    gaps = (chars.x[made + 1] - chars.box[2, made - 1]) / size
    # Listings are often set on a grid that is wider than their font, which leaves gaps around each token.
    beside_a_sign = min(_NARROWEST_IN_CODE, max(_GAP_IN_CODE, _OF_A_TYPED_SPACE * gaps.max()))
    return [
        row
        for row, gap in zip(made.tolist(), gaps.tolist(), strict=True)
        if gap < narrowest
        or (is_code and gap < beside_a_sign and not chars.text[row - 1 : row + 2 : 2].isalnum())
    ]


def _spaces_in_tracked_words(chars: Characters, rows: Array) -> Iterator[int]:
    """Yield the spaces in single words whose letters stand evenly apart, with wider gaps around the word."""
    drawn = rows[chars.code[rows] != SPACE]
    gaps, start = _gaps(chars, drawn[:-1], drawn[1:], drawn[1:]).tolist(), 0
    for stop in range(1, len(gaps) + 1):
        if stop < len(gaps) and abs(gaps[stop] - gaps[start]) < _SAME_SPACE:
            continue
        is_even = stop - start > 1 and gaps[start] < _WIDEST_TRACKING
        if is_even and drawn[stop] - drawn[start] > stop - start:
            around = [*gaps[max(0, start - 1) : start], *gaps[stop : stop + 1]]
            is_set_off = around and max(around) > 2 * gaps[start] and min(around) > gaps[start] / 2
            word = rows[(drawn[start] <= rows) & (rows <= drawn[stop])].tolist() if is_set_off else []
            if all(chars.spelling(row).isalpha() or chars.is_made[row] for row in word):
                yield from (row for row in word if chars.is_made[row])
        start = stop


def drop_spaces_without_room(chars: Characters) -> None:
    """Drop spaces that take no room: those within a ligature, at hyphenation points or for kerning.

    Only one or two on a page, outside ligatures, are more likely real spaces that a wide word has run over.
    """
    spaces, (starts, stops) = ((chars.code == SPACE) & chars.is_inner).nonzero()[0], chars.lines
    gaps = _gaps(chars, spaces - 1, spaces + 1, starts[stops.searchsorted(spaces, side="right")])
    closed = spaces[(_NO_ROOM[0] < gaps) & (gaps < _NO_ROOM[1])]
    # Numbers that touch may be those of neighbouring cells.
    closed = closed[
        ~(_are_digits_or_spaces(chars.code[closed - 1]) | _are_digits_or_spaces(chars.code[closed + 1]))
    ]
    found = [
        space
        for line in chars.lines_with(closed)
        for space in _spaces_without_room(chars, line, closed[(line.start < closed) & (closed < line.stop)])
    ]
    chars.drop(
        [row for row, is_in_a_ligature in found if is_in_a_ligature or len(found) >= _FEWEST_WITHOUT_ROOM]
    )


def _spaces_without_room(chars: Characters, line: slice, closed: Array) -> Iterator[tuple[int, bool]]:
    """Yield each of a line's `closed` spaces that takes no room, and whether it follows a ligature."""
    size = max(chars.size[line.start], 0.1)
    # Where a font's widths are too large, letters overlap, and a closed gap is a real space.
    gaps = [gap for _, _, gap, _ in _letter_gaps(chars, line, size)]
    left, _, right, _ = chars.line_box[:, chars.line[line.start]]
    is_squashed = right - left < _NARROWEST_SPACE * size * (line.stop - line.start)
    if is_squashed or sum(gap < _NO_ROOM[0] for gap in gaps) > _OVERLAPPING_SHARE * len(gaps):
        return
    widest = (min(0, median(gaps or [0])) + _NO_ROOM[1]) * size
    for row in closed[chars.x[closed + 1] - chars.box[2, closed - 1] <= widest].tolist():
        ending = "".join(map(chars.spelling, range(max(line.start, row - 2), row)))
        yield row, unicodedata.normalize("NFKC", ending).endswith(_LIGATURES)


def _letter_gaps(chars: Characters, run: slice, size: float) -> Iterator[_LetterGap]:
    """Give each two neighbouring glyphs, the gap between them, and whether a space was typed in it."""
    is_space = chars.code[run] == SPACE
    drawn, letters = (~is_space).nonzero()[0], chars.text[run].replace(" ", "")
    gaps = (chars.x[run][drawn[1:]] - chars.box[2, run][drawn[:-1]]) / size
    typed = (is_space & ~chars.is_made[run]).cumsum()[drawn]
    return zip(letters, letters[1:], gaps.tolist(), (typed[1:] > typed[:-1]).tolist(), strict=False)


def _narrowest_in_tracked_text(pairs: list[_LetterGap], is_typed: bool) -> float:
    """Return the narrowest gap that is a space if the letters stand apart, and 0 if they don't."""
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


def _adds_no_gaps_between_scripts(chars: Characters) -> bool:
    """Return whether a gap between an ideograph and a Latin letter stands for a typed space on this page.

    Word processors add a quarter em wherever the scripts meet. In slides they often touch, and a typed space is
    stored after a letter, but is only a gap after an ideograph.
    """
    drawn = (~chars.is_space & chars.in_level_line).nonzero()[0]
    codes = chars.code[drawn]
    is_latin, is_ideograph = _are_latin(codes), are_cjk(codes) & are_letters_or_digits(codes)
    is_joint = (is_latin[:-1] & is_ideograph[1:]) | (is_ideograph[:-1] & is_latin[1:])
    is_joint &= chars.line[drawn[:-1]] == chars.line[drawn[1:]]
    before, after = drawn[:-1][is_joint], drawn[1:][is_joint]
    is_typed = (chars.is_space & ~chars.is_made)[before + 1]
    touches, follows_a_letter = _gaps(chars, before, after, after) < _NARROWEST_SPACE, is_latin[:-1][is_joint]
    is_always_typed = follows_a_letter.any() and (is_typed | touches)[follows_a_letter].all()
    return bool(is_always_typed or touches.sum() > _WITHOUT_A_GAP * len(before))


def _drop_spaces_beside_ideographs(chars: Characters, widest: float) -> None:
    """Drop the spaces made from the small gap that word processors put between CJK and Latin characters."""
    spaces = (chars.is_made & chars.is_inner).nonzero()[0]
    before, after = chars.code[spaces - 1], chars.code[spaces + 1]
    is_after_a_marker = (before == ord(".")) | (chars.starts_line[spaces - 1] & _are_markers(before))
    are_letters = are_letters_or_digits(before) & are_letters_or_digits(after)
    is_narrow = _gaps(chars, spaces - 1, spaces + 1, spaces) < np.where(
        are_letters, widest, _GAP_BETWEEN_SCRIPTS
    )
    is_a_span = chars.starts_span[spaces] & chars.starts_span[spaces + 1]
    chars.drop(spaces[(are_cjk(before) | are_cjk(after)) & is_narrow & ~is_after_a_marker & ~is_a_span])


def _restore_spaces_after_ideographs(chars: Characters, widest: float) -> None:
    """Add a space at each wide gap after an ideograph, where MuPDF makes none.

    PowerPoint leaves only a gap for a typed space, as between two names.
    """
    rows = (chars.in_level_line & ~chars.starts_line).nonzero()[0]
    before, after = chars.code[rows - 1], chars.code[rows]
    gaps, space = _gaps(chars, rows - 1, rows, rows), _typed_space_widths(chars)[chars.font[rows]]
    # A word processor's own gap between scripts is a quarter em, so only a wider space can be told from it.
    is_as_typed = (space > _AUTOMATIC_GAP) & (abs(gaps - space) < _SAME_SPACE)
    is_wide = gaps > np.where(are_cjk(after), _GAP_BETWEEN_IDEOGRAPHS, widest)
    are_letters = are_cjk(before) & are_letters_or_digits(before) & are_letters_or_digits(after)
    rows = rows[are_letters & (is_wide | is_as_typed)]
    for line in chars.lines_with(rows):
        firsts, seconds = _pairs_in(line)
        if median(_gaps(chars, firsts, seconds, seconds).tolist()) > _OPEN_GAP:  # spread out to fill a width
            rows = rows[(rows < line.start) | (rows >= line.stop)]
    chars.add_spaces(rows, is_made=False)


def _typed_space_widths(chars: Characters) -> Array:
    """Return the width of a typed space in each font, in ems, or 0 if the page has none in it."""
    rows, widths = ((chars.code == SPACE) & ~chars.is_made).nonzero()[0], np.zeros(len(chars.fonts))
    widths[chars.font[rows]] = (chars.box[2, rows] - chars.box[0, rows]) / np.maximum(chars.size[rows], 0.1)
    return widths


def _restore_spaces_after_signs(chars: Characters, typing_fonts: Set[str], mono_fonts: Set[str]) -> None:
    """Add a space at each wide gap after a symbol, or a letter of a script after Arabic in Unicode.

    MuPDF makes none there.
    """
    is_followed = ~(chars.starts_line | chars.is_space)[1:] & chars.in_level_line[1:]
    rows = (_are_signs(chars.code[:-1]) & is_followed).nonzero()[0]
    is_in_a_word = chars.in_fonts(typing_fonts)[rows] & (chars.code[rows] < ord("\u2000"))
    usual = np.where(chars.in_fonts(mono_fonts)[rows], _NARROWEST_IN_CODE, _SPACE)
    narrowest = np.where(is_in_a_word, _GAP_IN_A_SYLLABLE, usual) * chars.size[rows]
    is_wide = chars.box[0, rows + 1] - chars.box[2, rows] > narrowest
    chars.add_spaces(rows[is_wide & ~_are_marks(chars.code[rows + 1])], after=True)


def _restore_narrow_spaces(chars: Characters, typing_fonts: Set[str]) -> None:
    """Add the spaces lost in tightly justified lines, whose word gaps are equal but too narrow for MuPDF."""
    starts, stops = bounds_of(chars.starts_span | changes(chars.is_space))
    words = starts[stops - starts >= _LONG_WORD]
    words = words[(chars.in_level_line & ~chars.is_space & ~chars.in_fonts(typing_fonts))[words]]
    if not len(words):
        return
    starts, stops = chars.spans
    longest = starts[first_best(stops - starts, starts.searchsorted(chars.lines[0]))]
    words = words[np.isin(chars.span[words], chars.span[longest])]
    chars.add_spaces([row for line in chars.lines_with(words) for row in _after_lost_spaces(chars, line)])


def _restore_spaces_in_tight_lines(chars: Characters, typing_fonts: Set[str]) -> None:
    """Add a space at a gap that is just too narrow for MuPDF, if the line is set tightly enough for it to be one.

    Such a line's letters overlap, or its other spaces are hardly wider.
    """
    gaps = _gaps(chars, slice(-1), slice(1, None), slice(1, None))
    rows = ((gaps > _TIGHT_SPACE) & (gaps < _SPACE) & ~chars.starts_span[1:]).nonzero()[0] + 1
    rows = rows[_are_latin(chars.code[rows - 1]) & _are_latin(chars.code[rows]) & chars.in_level_line[rows]]
    if not len(rows):
        return
    rows = rows[~chars.in_fonts([*typing_fonts, *filter(is_maths_font, chars.font_names)])[rows]]
    lost = list[int]()
    for line in chars.lines_with(rows):
        own = np.array([gap for _, _, gap, _ in _letter_gaps(chars, line, max(chars.size[line.start], 0.1))])
        tracking, spaces = np.median(own), own[own > _MUPDF_SPACE]
        is_even = not ((own > tracking + _OPEN_GAP) & (own < _TIGHT_SPACE)).any()
        narrowest = np.median(spaces) - 2 * _SAME_SPACE if len(spaces) else _MUPDF_SPACE + 2 * tracking
        if is_even and tracking < _NO_ROOM[1]:
            lost += rows[(line.start <= rows) & (rows < line.stop) & (gaps[rows - 1] > narrowest)].tolist()
    chars.add_spaces(lost)


def _after_lost_spaces(chars: Characters, line: slice) -> list[int]:
    """Return the rows of a line before which a narrow space was lost."""
    firsts, seconds = _pairs_in(line)
    before, after, gaps = chars.code[firsts], chars.code[seconds], _gaps(chars, firsts, seconds, firsts)
    gaps[(before == ord("_")) | (after == ord("_")) | are_cjk(before)] = 0
    wide = gaps[gaps > _NARROWEST_SPACE].tolist()
    if len(wide) < 2 or len(wide) > len(gaps) / 3:  # with more, the letters are spaced out
        return []
    usual = median(wide)
    if sum(abs(gap - usual) < _SAME_SPACE for gap in wide) < 2:
        return []
    is_usual, is_wide = (
        abs(gaps - usual) < _SAME_SPACE,
        gaps > max(_NARROWEST_SPACE / 2, usual - 2 * _SAME_SPACE),
    )
    # A change of font may leave a gap of its own, as after an italic letter.
    is_lost = np.where(chars.starts_span[seconds], is_usual, is_wide)
    is_lost &= ~(chars.is_space[firsts] | chars.is_space[seconds])
    # Letters that were placed on whole pixels have such gaps too, but more of them, and wider spaces.
    spaces = seconds.start + (after[:-1] == SPACE).nonzero()[0]
    narrowest = min(_gaps(chars, spaces - 1, spaces + 1, spaces).tolist(), default=0)
    are_too_many = is_lost.sum() > len(gaps) / _SHORTEST_WORDS and not is_usual[is_lost].all()
    if are_too_many or narrowest > 2 * usual:
        is_lost &= before == ord(",")
    return list(seconds.start + is_lost.nonzero()[0])
