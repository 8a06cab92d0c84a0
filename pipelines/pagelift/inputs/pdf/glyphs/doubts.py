"""Decide which glyphs to ask OCR about, once their encodings, names and outlines have been tried.

OCR's reading replaces only the character, so the text keeps its styles and positions. If that does not settle
a font that is wrong as a whole, as in "Ïðèâåò", its lines are later read like a scan.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence, Set

from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.glyphs.commands import DrawnGlyph, GlyphId, GlyphKey, Recording
from pagelift.inputs.pdf.glyphs.encodings import UNKNOWN, is_picture_font
from pagelift.inputs.pdf.glyphs.fonts import FontUse
from pagelift.inputs.pdf.glyphs.outlines import glyph_shape
from pagelift.inputs.pdf.glyphs.repair import Repair, Source, guessed
from pagelift.records.text.maths_fonts import is_maths_font

# Takes all the glyphs with their texts, and the doubtful ones. Returns the texts of those that it could read.
GlyphReader = Callable[[PdfCanvas, Sequence[tuple[DrawnGlyph, str]], Set[GlyphKey]], Mapping[GlyphKey, str]]

# Of a wrong font's glyphs on the page. With more, its lines are left to OCR as a whole.
_MOST_GUESSED = 0.05  # that only their outlines explain
_MOST_UNKNOWN = 0.01  # that nothing does
_FEWEST_SIGNS = 3  # different glyphs; a font with fewer may be one of text, whatever they look like


def settled(
    canvas: PdfCanvas,
    recording: Recording,
    repaired: Sequence[Repair],
    fonts: Mapping[str, FontUse],
    wrong_fonts: Set[str],
    hidden: Container[GlyphId],
    read: GlyphReader,
) -> tuple[list[Repair], set[str]]:
    """Return the repairs with OCR's readings, and the fonts that are still wrong as a whole."""
    doubts = _doubts(repaired)
    # Where most of a page is scrambled, so are its rarer fonts, though they show too few glyphs to prove it.
    lengths = {name: use.counts.total() for name, use in fonts.items()}
    is_mostly_wrong = 2 * sum(lengths[name] for name in wrong_fonts) > sum(lengths.values())
    is_scrambled = is_mostly_wrong and not all(_is_unmapped(fonts[name]) for name in wrong_fonts)
    if is_scrambled or not (doubts or wrong_fonts):
        return list(repaired), set(wrong_fonts)
    glyphs = recording.glyphs.at(recording.glyphs.is_drawn.nonzero()[0])
    of_wrong_fonts = _by_outline([glyph for glyph in glyphs if glyph.font_name in wrong_fonts])
    texts = {repair.glyph.key: repair.text for repair in (*repaired, *of_wrong_fonts)}
    doubts |= {repair.glyph.key for repair in of_wrong_fonts if repair.source == Source.GUESS}
    with_texts = [
        (glyph, texts.get(glyph.key, glyph.character + glyph.further))
        for glyph in glyphs
        if glyph.id not in hidden
    ]
    answers = read(canvas, with_texts, doubts)
    own = [_answered(repair, answers.get(repair.glyph.key)) for repair in (*repaired, *of_wrong_fonts)]
    still_wrong = {
        font
        for font in wrong_fonts
        if not _is_settled([repair for repair in own if repair.glyph.font_name == font], hidden)
    }
    if is_mostly_wrong and still_wrong:
        still_wrong = set(wrong_fonts)
    return [repair for repair in own if repair.glyph.font_name not in still_wrong], still_wrong


def _is_settled(font: Sequence[Repair], hidden: Container[GlyphId]) -> bool:
    """Return whether few enough of a font's glyphs are guessed or unknown for its text to be used.

    Clipped glyphs count as guessed: where transparency was flattened, the rest of their line is not text.
    """
    guesses = [
        text for glyph, text, source in font if source == Source.GUESS or (glyph.id in hidden and text != " ")
    ]
    return len(guesses) <= _MOST_GUESSED * len(font) and guesses.count(UNKNOWN) <= _MOST_UNKNOWN * len(font)


def _is_unmapped(use: FontUse) -> bool:
    return 2 * use.counts[UNKNOWN] > use.counts.total()


def _doubts(repaired: Sequence[Repair]) -> set[GlyphKey]:
    """Return the glyphs to ask OCR about.

    Outline matching is better than OCR for symbols and worse for letters, so symbol fonts are left out.
    """
    by_font: dict[str, dict[GlyphKey, str]] = defaultdict(dict)
    for glyph, text, source in repaired:
        if source == Source.GUESS and not (
            is_maths_font(glyph.font_name) or is_picture_font(glyph.font_name)
        ):
            by_font[glyph.font_name][glyph.key] = text
    doubts = {glyph.key for glyph, _, source in repaired if source == Source.DOUBTED_MAP}
    for own in by_font.values():
        letters = {key for key, text in own.items() if text == UNKNOWN or (text.isascii() and text.isalnum())}
        doubts |= set(own) if len(own) >= _FEWEST_SIGNS and 2 * len(letters) >= len(own) else letters
    return doubts


def _by_outline(glyphs: Sequence[DrawnGlyph]) -> list[Repair]:
    """Identify glyphs by their outlines, ignoring their character map."""
    readings = {}
    for key, glyph in {glyph.key: glyph for glyph in glyphs}.items():
        shape = glyph_shape(glyph)
        readings[key] = (guessed(shape, glyph.font_name), Source.GUESS) if shape else (" ", Source.FACT)
    return [Repair(glyph, *readings[glyph.key]) for glyph in glyphs]


def _answered(repair: Repair, answer: str | None) -> Repair:
    if not answer:
        return repair
    # OCR confuses single letters and digits with each other more often than a map does.
    is_a_likely_slip = repair.text.isalnum() and answer.isalnum() and len(answer) == 1
    keeps_its_map = repair.source == Source.DOUBTED_MAP and is_a_likely_slip
    return Repair(repair.glyph, repair.text if keeps_its_map else answer, Source.FACT)
