"""Build words and lines from a page's corrected characters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from functools import partial
from typing import NamedTuple

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays.codes import CodeTest, are_cjk, as_text
from pagelift.inputs.pdf.arrays.groups import (
    bounds_of,
    boxes_of,
    centres,
    changes,
    edges_of,
    ranges,
    slices,
    touching_pairs,
    unions,
)
from pagelift.inputs.pdf.glyphs.encodings import UNKNOWN, is_picture_font
from pagelift.inputs.pdf.text.characters import Characters
from pagelift.inputs.pdf.text.letter_spacing import without_letter_spacing
from pagelift.inputs.pdf.text.styles import BOLD, CODE, ITALIC, SUBSCRIPT, SUPERSCRIPT, as_style, span_styles
from pagelift.records.items import ASCENT, DESCENT, Glyph, TextLine, Word

# Ligatures, and the radicals and presentation forms that some fonts give in place of plain letters.
_VARIANTS = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc]")
# NFKC leaves the simplified radicals as they are.
_RADICALS = str.maketrans(
    "⺠⺫⺴⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲",
    "民目网虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀",
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_TEX_QUOTES = {"``": "“", "‘‘": "“", "’’": "”"}
_SUPERIOR_RISE = 0.2  # ems from the baseline up to such a digit's foot, at least
_SUPERIOR_HEIGHT = 0.5  # ems, at most
_COLOUR = 0xFFFFFF  # without its alpha

Links = Sequence[tuple[Box, str]]


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]).translate(_RADICALS), text)
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


_are_unprintable = CodeTest(_UNPRINTABLE.match)
_may_change = CodeTest(
    lambda character: not (character.isascii() and character.isprintable()) or character == "`"
)


class _Words(NamedTuple):
    """Per-word arrays, with a row for each word."""

    starts: Array  # rows of the characters
    stops: Array
    styles: Array
    box: Array


def text_lines(chars: Characters, mono_fonts: Set[str], links: Links) -> Iterator[tuple[int, TextLine]]:
    """Yield each line that has words, with its index in the arrays of lines."""
    _drop_doubled_letters(chars)
    if not len(chars):
        return
    styles, mains = span_styles(chars, mono_fonts)
    table = _find_words(chars, styles.repeat(chars.spans[1] - chars.spans[0]))
    words = _words(chars, table, links)
    firsts, ends = bounds_of(changes(chars.line[table.starts]))
    places = chars.lines[1].searchsorted(table.starts[firsts], side="right")  # among the lines
    mains, numbers = mains[places], chars.line[table.starts[firsts]]
    dx, dy = chars.direction[:, numbers]
    rotations = np.where(abs(dx) >= abs(dy), np.where(dx > 0, 0, 180), np.where(dy > 0, 90, 270))
    sizes, boxes, inks = _extents(chars, table.box, firsts, ends, mains)
    is_letter = np.array([len(word.text) == 1 for word in words], bool)
    is_letter[:-1] &= is_letter[1:]
    is_letter[ends - 1] = False
    for number, own, rows, has_letters, rotation, size, box, ink, face in zip(
        numbers.tolist(),
        map(words.__getitem__, slices(firsts, ends)),
        slices(chars.lines[0][places], chars.lines[1][places]),
        np.logical_or.reduceat(is_letter, firsts).tolist(),
        rotations.tolist(),
        sizes.tolist(),
        boxes_of(boxes),
        boxes_of(inks),
        _faces(chars, mains),
        strict=True,
    ):
        joined = without_letter_spacing(own, chars, rows, rotation) if has_letters else own
        if joined[0].text == UNKNOWN and joined[1:2] and joined[1].text[0].isalnum():
            joined = _with_bullet(joined, chars.fonts[chars.font[rows.start]].name)
        yield number, TextLine(joined, box, size, rotation=rotation, ink=ink, face=face)


def _with_bullet(words: list[Word], font: str) -> list[Word]:
    """Make an unknown sign at the start of a line a bullet, unless it may be the first letter of a word."""
    first, second, *rest = words
    if not (second.spaced or is_picture_font(font)):
        return words
    return [first._replace(text="•"), second._replace(spaced=True), *rest]


def _drop_doubled_letters(chars: Characters) -> None:
    """Drop the zero-width second copy that Word writes of each mathematical letter."""
    if (is_astral := chars.code > ord("\uffff")).any():
        chars.drop((is_astral & ~changes(chars.code, chars.span) & chars.has_no_width).nonzero()[0])


def _find_words(chars: Characters, styles: Array) -> _Words:
    """Split the characters into words at spaces and changes of style. `styles` has a row for each."""
    is_first = chars.starts_span | changes(chars.is_space)
    is_superior = _superior_digits(chars, is_first, styles)
    starts, stops = bounds_of(is_first | changes(is_superior))
    is_word = ~np.logical_and.reduceat(chars.is_space | _are_unprintable(chars.code), starts)
    styles = styles[starts] | SUPERSCRIPT * is_superior[starts]
    return _Words(starts[is_word], stops[is_word], styles[is_word], unions(chars.box, starts)[:, is_word])


def _superior_digits(chars: Characters, starts_word: Array, styles: Array) -> Array:
    """Return a mask of the superscript digits that are set at the text's own size and baseline.

    Some fonts have such small, raised glyphs for footnote marks.
    """
    digits = ((chars.code >= ord("0")) & (chars.code <= ord("9"))).nonzero()[0]
    (_, top, _, foot), size = chars.box.take(digits, 1), chars.size[digits]
    is_raised = (chars.y[digits] - foot > _SUPERIOR_RISE * size) & (
        chars.direction[0, chars.line[digits]] == 1
    )
    is_small = (top < foot) & (foot - top < _SUPERIOR_HEIGHT * size)
    found = np.zeros(len(chars), bool)
    for row in digits[is_raised & is_small & (styles[digits] & SUBSCRIPT == 0)][::-1].tolist():
        found[row] = row + 1 == len(chars) or starts_word[row + 1] or found[row + 1]
    return found


def _words(chars: Characters, table: _Words, links: Links) -> list[Word]:
    texts, styles = _texts(chars, table), list(map(as_style, table.styles.tolist()))
    if links:
        link, word = touching_pairs(edges_of([area for area, _ in links]), centres(table.box))
        for at, index in zip(word[::-1].tolist(), link[::-1].tolist(), strict=True):  # the first link stands
            styles[at] = styles[at]._replace(link=links[index][1])
    columns = texts, boxes_of(table.box), _spaced(chars, table).tolist(), styles, _glyphs(chars, table)
    return list(map(partial(tuple.__new__, Word), zip(*columns, strict=True)))


def _texts(chars: Characters, table: _Words) -> list[str]:
    texts = list(map(chars.text.__getitem__, slices(table.starts, table.stops)))
    for at in _words_with(chars.more > 0, table):
        texts[at] = "".join(map(chars.spelling, range(table.starts[at], table.stops[at])))
    for at in _words_with(_may_change(chars.code) | (chars.more > 0), table):
        text = _clean(texts[at])
        texts[at] = text if text.isalnum() or table.styles[at] & CODE else _with_tex_quotes(text)
    return texts


def _words_with(mask: Array, table: _Words) -> list[int]:
    rows = mask.nonzero()[0]
    return list((rows.searchsorted(table.starts) < rows.searchsorted(table.stops)).nonzero()[0].tolist())


def _with_tex_quotes(text: str) -> str:
    for doubled, quote in _TEX_QUOTES.items():
        text = text.replace(doubled, quote)
    return text


def _spaced(chars: Characters, table: _Words) -> Array:
    """Return whether a space comes before each word."""
    starts, line_starts = (
        table.starts,
        chars.lines[0][chars.lines[1].searchsorted(table.starts, side="right")],
    )
    since = np.maximum(np.append(0, table.stops)[:-1], line_starts)
    spaces = chars.is_space.nonzero()[0]
    spaced = spaces.searchsorted(since) < spaces.searchsorted(starts)
    if not chars.text.isascii() and (is_cjk := are_cjk(chars.code)).any():
        # Letter-spaced Chinese gets spaces from the extractor that nobody typed.
        typed = spaces[~chars.is_made[spaces]]
        is_typed = typed.searchsorted(since) < typed.searchsorted(starts)
        spaced &= is_typed | (since == line_starts) | ~(is_cjk[since - 1] & is_cjk[starts])
    return np.asarray(spaced)


def _glyphs(chars: Characters, table: _Words) -> list[tuple[Glyph, ...]]:
    """Return each word's glyphs, which it has only on a page that may have mathematics."""
    if chars.order.max() < 0:
        return [()] * len(table.starts)
    word, rows = ranges(table.starts, table.stops)
    is_kept = (chars.order[rows] >= 0) & ~_are_unprintable(chars.code[rows])
    word, rows = word[is_kept], rows[is_kept]
    texts = list(as_text(chars.code[rows]))
    for at in (_may_change(chars.code[rows]) | (chars.more[rows] > 0)).nonzero()[0].tolist():
        texts[at] = _clean(chars.spelling(rows[at]))
    names, styles = np.array(chars.font_names, object)[chars.font[rows]], table.styles[word]
    columns = (
        chars.y[rows],
        chars.size[rows],
        names,
        styles & BOLD > 0,
        styles & ITALIC > 0,
        chars.order[rows],
    )
    values = zip(
        texts, boxes_of(chars.box.take(rows, 1)), *(column.tolist() for column in columns), strict=True
    )
    glyphs, edges = (
        tuple(map(partial(tuple.__new__, Glyph), values)),
        word.searchsorted(range(len(table.starts) + 1)),
    )
    return list(map(glyphs.__getitem__, slices(edges[:-1], edges[1:])))


def _extents(
    chars: Characters, words: Array, firsts: Array, ends: Array, mains: Array
) -> tuple[Array, Array, Array]:
    """Return the size, the box and the ink's box of each line, from the boxes of its words."""
    ink, is_level = unions(words, firsts), chars.in_level_line[mains]
    heights = words[3] - words[1]
    heights = heights[np.lexsort((heights, firsts.repeat(ends - firsts)))]
    # The median, since one symbol's box may be absurd.
    tall = (heights[(firsts + ends - 1) // 2] + heights[(firsts + ends) // 2]) / 2
    size, baseline = np.maximum(chars.size[mains], 0.1), chars.y[mains]
    size = np.where(is_level & (size < 0.25 * tall), tall, size)  # a Type 3 font may state any size
    box = np.array([ink[0], baseline - ASCENT * size, ink[2], baseline + DESCENT * size])
    box = np.where(
        is_level & (np.minimum(box[3], ink[3]) - np.maximum(box[1], ink[1]) > 0.4 * tall), box, ink
    )
    ink[1], ink[3] = np.maximum(ink[1], box[1] - 0.5 * size), np.minimum(ink[3], box[3] + 0.5 * size)
    return size, box, ink


def _faces(chars: Characters, rows: Array) -> list[str]:
    columns = chars.font[rows], chars.argb[rows] & _COLOUR, chars.is_vertical[chars.line[rows]]
    return [
        "vertical" if is_vertical else f"{chars.fonts[font].name} {colour:x}"
        for font, colour, is_vertical in zip(*(column.tolist() for column in columns), strict=True)
    ]
