"""From one extracted line's characters to its words and their styles."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import median

import pymupdf
from pymupdf import mupdf

from pagelift.geometry.boxes import Box, union
from pagelift.inputs.pdf.text.raw import RawChar, RawLine, RawSpan, has_no_width, is_level, text_of
from pagelift.records.items import ASCENT, DESCENT, Glyph, Style, TextLine, Word
from pagelift.records.text.joining import is_cjk
from pagelift.records.text.scripts import script_style

_BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,]medi\b|cmbx|sfbx|\.BI?$", re.IGNORECASE)
# Ghostscript, and publishers' typesetting systems, leave the slant out of a font's description.
_ITALIC_NAME = re.compile(r"(?i:[-,].*(ital|obli)|italic|oblique|^(cm|sf)(bx)?(ti|sl)\d)|[-a-z]It$|\.B?I$")
# In these, Latin letters are all half as wide as an ideograph, without being code.
_HAN_FONT = re.compile(r"sim(sun|hei)|song|kai|ming|mincho|ms.?gothic|[^ -~]", re.IGNORECASE)
# Ligatures, and the radicals and presentation forms that some fonts give in place of plain letters.
_VARIANTS = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_TEX_QUOTES = {"``": "“", "‘‘": "“", "’’": "”"}
_FEWEST_SPACED_LETTERS = 4
_LONGEST_SCRIPT = 12  # characters that are raised or lowered
_EXPONENT = re.compile(r"[-−–+]?\d{1,3} ?")
_EXPONENT_RISE = (0.25, 0.7)  # ems
_SUPERIOR_RISE = 0.2  # ems from the baseline up to such a digit's foot, at least
_SUPERIOR_HEIGHT = 0.5  # ems, at most
_WIDEST_LETTER_GAP = 0.5  # ems between spaced-out letters
_WORD_GAP = 0.15  # ems more than that, between words
_WIDEST_SPREAD = 2.2  # ems between the ideographs of one word

_CHARACTER = itemgetter("c")
_EDGES = itemgetter("bbox")

Links = Sequence[tuple[Box, str]]


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _VARIANTS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


def text_line(raw: RawLine, spans: list[RawSpan], links: Links) -> TextLine | None:
    if not spans:
        return None
    dx, dy = raw["dir"]
    rotation = (0 if dx > 0 else 180) if abs(dx) >= abs(dy) else (90 if dy > 0 else 270)
    main = _main_span(spans)
    words = _without_letter_spacing(list(_words(spans, main, raw["dir"], links)), spans, rotation)
    if not words:
        return None
    if words[0].text == "\ufffd" and words[1:2] and words[1].spaced and words[1].text[0].isalnum():
        words[0] = words[0]._replace(text="•")  # a bullet from a font of symbols with no character map
    ink = union(word.box for word in words)
    size, box = max(main["size"], 0.1), ink
    if is_level(raw):
        tall = median(word.box.height for word in words)  # one symbol's box may be absurd
        size = tall if size < 0.25 * tall else size  # a Type 3 font may state any size
        baseline = main["origin"][1]
        box = Box(ink.x0, baseline - ASCENT * size, ink.x1, baseline + DESCENT * size)
        box = box if box.y_overlap(ink) > 0.4 * tall else ink
        ink = ink.clip(box.grow(0, 0.5 * size))
    face = "vertical" if raw["wmode"] else f"{main['font']} {main['color']:x}"
    return TextLine(words, box, size, rotation=rotation, ink=ink, face=face)


def _main_span(spans: Sequence[RawSpan]) -> RawSpan:
    """The longest span that is not raised or lowered beside a longer or a larger one, as in "Vmax"."""
    if len(spans) == 1:
        return spans[0]
    longest = max(spans, key=lambda span: len(span["chars"]))
    larger = (span for span in spans if any(char["c"].isalnum() for char in span["chars"]))
    base = max(larger, key=lambda span: span["size"], default=longest)
    is_script = any(script_style(longest["size"], base["size"], base["origin"][1] - longest["origin"][1]))
    return (
        base
        if is_script and len(longest["chars"]) <= _LONGEST_SCRIPT and base["size"] < 2 * longest["size"]
        else longest
    )


def _words(
    spans: list[RawSpan], main: RawSpan, direction: tuple[float, float], links: Links
) -> Iterator[Word]:
    spaced, last, base = False, "", main
    for span in spans:
        # A mark is raised or lowered against the text before it, which may itself be off the line.
        style = _style(span, base if abs(base["size"] - main["size"]) < 0.1 else main, direction)
        if last.isalnum() and not spaced and _is_full_size_exponent(span, base, direction):
            style = style._replace(superscript=True)
        if not (style.superscript or style.subscript):
            base = span
        if len(span["chars"]) == 1 and span["chars"][0]["synthetic"]:  # MuPDF makes a span of each wide gap
            spaced = True
            continue
        for run, space in _between_spaces(span["chars"]):
            may_end_in_a_mark = run and direction[0] == 1 and "0" <= run[-1]["c"] <= "9"
            parts = _with_superior_figures(run, style, span["size"]) if may_end_in_a_mark else [(run, style)]
            for chars, own in parts:
                if not (text := _clean("".join(map(_CHARACTER, chars)))):
                    continue
                box = union(map(_EDGES, chars))
                if not style.code and not text.isalnum():
                    text = _with_tex_quotes(text)
                if links and (link := next((uri for area, uri in links if area.holds_centre_of(box)), None)):
                    own = own._replace(link=link)
                # Letter-spaced Chinese gets spaces from the extractor that nobody typed.
                spaced = spaced and not (last and is_cjk(last) and is_cjk(text[0]))
                glyphs = tuple(_glyphs(chars, span, own)) if "order" in chars[0] else ()
                yield Word(text, box, spaced, own, glyphs)
                spaced, last = False, text[-1]
            if space:
                spaced, last = True, last if space["synthetic"] else ""


def _is_full_size_exponent(span: RawSpan, base: RawSpan, direction: tuple[float, float]) -> bool:
    """Typewriters and some programs raise a number without making it smaller."""
    rise = (base["origin"][1] - span["origin"][1]) / max(base["size"], 0.1)
    is_raised = direction[0] == 1 and _EXPONENT_RISE[0] < rise < _EXPONENT_RISE[1]
    return is_raised and span["size"] <= base["size"] and bool(_EXPONENT.fullmatch(text_of(span)))


def _between_spaces(chars: list[RawChar]) -> Iterator[tuple[list[RawChar], RawChar | None]]:
    """Each run of characters, with the space that ends it."""
    run: list[RawChar] = []
    for char in chars:
        character = char["c"]
        if character.isspace():
            yield run, char
            run = []
        # Word writes each mathematical letter twice, the second time with no width.
        elif not (character > "\uffff" and run and character == run[-1]["c"] and has_no_width(char)):
            run.append(char)
    yield run, None


def _with_superior_figures(
    run: list[RawChar], style: Style, size: float
) -> list[tuple[list[RawChar], Style]]:
    """Fine fonts have small, raised digits for a footnote's mark, which are set at the text's own size and baseline."""
    start = len(run)
    while start and "0" <= (char := run[start - 1])["c"] <= "9":
        _, top, _, foot = char["bbox"]
        if not (
            char["origin"][1] - foot > _SUPERIOR_RISE * size and 0 < foot - top < _SUPERIOR_HEIGHT * size
        ):
            break
        start -= 1
    if start == len(run) or style.subscript:
        return [(run, style)]
    return [(run[:start], style), (run[start:], style._replace(superscript=True))]


def _glyphs(chars: Sequence[RawChar], span: RawSpan, style: Style) -> Iterator[Glyph]:
    for char in chars:
        if text := _clean(char["c"]):
            place = Box(*char["bbox"]), char["origin"][1], span["size"]
            yield Glyph(text, *place, span["font"], style.bold, style.italic, char["order"])


def _with_tex_quotes(text: str) -> str:
    for doubled, quote in _TEX_QUOTES.items():
        text = text.replace(doubled, quote)
    return text


def _without_letter_spacing(words: list[Word], spans: list[RawSpan], rotation: int) -> list[Word]:
    """The extractor puts a space after each letter of a spaced-out word. Only the wider gaps are real."""
    if _is_spread_out(words, spans[0]["size"], rotation):
        return [words[0], *(word._replace(spaced=False) for word in words[1:])]
    if len(words) < 3 or not any(len(a.text) == len(b.text) == 1 for a, b in pairwise(words)):
        return words
    typed = [
        Box(*char["bbox"]).rotated_back(rotation).x0
        for span in spans
        for char in span["chars"]
        if char["c"] == " " and not char["synthetic"]
    ]
    result: list[Word] = []
    for are_letters, group in groupby(words, _is_lone_letter):
        run = list(group)
        is_long = len(run) >= _FEWEST_SPACED_LETTERS or len(run) == len(words)
        result += _closed_up(run, typed, spans[0]["size"], rotation) if are_letters and is_long else run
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


def _closed_up(letters: list[Word], typed_spaces: Sequence[float], size: float, rotation: int) -> list[Word]:
    boxes = [letter.box.rotated_back(rotation) for letter in letters]
    gaps = [after.x0 - before.x1 for before, after in pairwise(boxes)]
    usual = median(gaps)
    breaks = [gap > usual + _WORD_GAP * size for gap in gaps]
    typed = sum(boxes[0].x0 < x < boxes[-1].x0 for x in typed_spaces)
    # Letters with a space typed after each are a list, such as "A B C D", unless wider gaps make words of them.
    if not 0 < usual < _WIDEST_LETTER_GAP * size or (2 * typed > len(gaps) and not any(breaks)):
        return letters
    return [
        letters[0],
        *(
            word._replace(spaced=word.spaced and spaced)
            for word, spaced in zip(letters[1:], breaks, strict=True)
        ),
    ]


@lru_cache(maxsize=1024)
def _is_named(pattern: re.Pattern[str], font: str) -> bool:
    return bool(pattern.search(font))


def _style(span: RawSpan, main: RawSpan, direction: tuple[float, float]) -> Style:
    flags, font = span["flags"], span["font"]
    across, down = (span["origin"][axis] - main["origin"][axis] for axis in (0, 1))
    raised, lowered = script_style(span["size"], main["size"], across * direction[1] - down * direction[0])
    return Style(
        bold=bool(
            flags & pymupdf.TEXT_FONT_BOLD
            or span["char_flags"] & mupdf.FZ_STEXT_BOLD
            or _is_named(_BOLD_NAME, font)
        ),
        italic=bool(flags & pymupdf.TEXT_FONT_ITALIC or _is_named(_ITALIC_NAME, font)),
        code=span.get("mono", False)
        and not any(is_cjk(char["c"]) for char in span["chars"][:40])
        and not _is_named(_HAN_FONT, font),
        superscript=raised,
        subscript=lowered,
        strikethrough=span.get("struck", False),
    )
