"""Read the text that a PDF page shows, and the vector marks around it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.drawings import Drawings, read_drawings
from pagelift.inputs.pdf.glyphs.actual_text import actual_text_corrections
from pagelift.inputs.pdf.glyphs.commands import record, rewrite
from pagelift.inputs.pdf.glyphs.doubts import GlyphReader, settled
from pagelift.inputs.pdf.glyphs.encodings import NEGATION
from pagelift.inputs.pdf.glyphs.fonts import monospaced, survey_fonts
from pagelift.inputs.pdf.glyphs.repair import Source, negations, repair_in_place, repairs
from pagelift.inputs.pdf.glyphs.visibility import clipped, unseen
from pagelift.inputs.pdf.links import read_links
from pagelift.inputs.pdf.text.characters import (
    ACCENTS,
    CIRCLE,
    SECOND_CODE,
    drop_second_codes,
    join_accents,
    join_circles,
    join_negations,
    type_underscores,
)
from pagelift.inputs.pdf.text.fractions import with_fractions
from pagelift.inputs.pdf.text.glyphs import may_have_mathematics
from pagelift.inputs.pdf.text.lines import tidy_lines
from pagelift.inputs.pdf.text.overlaps import without_overlaps
from pagelift.inputs.pdf.text.raw import RawLine, RawSpan, is_level, is_painted, raw_lines, text_of
from pagelift.inputs.pdf.text.right_to_left import has_right_to_left, in_reading_order
from pagelift.inputs.pdf.text.spaces import correct_spaces, drop_spaces_without_room
from pagelift.inputs.pdf.text.strikes import mark_struck
from pagelift.inputs.pdf.text.words import text_line
from pagelift.records.items import TextLine

FULL_PAGE = 0.7  # of the page's area, for an image to be a scan of it
_SPACED_LINE_ENDS = 0.1  # of the lines; with fewer, the producer drops the space at a line's end
_LONGEST_UNDERSCORE = 12  # points
_MOST_UNDERSCORES = 300  # more short rules are the dashes of a drawing
# Of a watermark:
_SLANT = 0.15  # the sine of its angle
_LARGE = 0.04  # its size against the page's shorter side
_VERY_LARGE = 0.07  # the same
_FAINT = 180  # its alpha, out of 255
_PALE = (150, 245)  # the range of each channel of its colour


@dataclass
class TextLayer:
    canvas: PdfCanvas
    drawings: Drawings
    preview: Array | None = None  # one pixel to a point; only a page with painted text is drawn
    lines: list[TextLine] = field(default_factory=list)
    hidden: list[TextLine] = field(default_factory=list)  # as OCR programs lay under a scan
    garbled: list[TextLine] = field(default_factory=list)  # in a font whose character map is wrong
    watermarks: list[TextLine] = field(default_factory=list)
    concealed: list[Box] = field(default_factory=list)  # glyphs that were left out, since they don't show
    misread: int = 0  # glyphs within words that are unlike their characters, and were not identified
    has_unseen_text: bool = False
    upright_vertical: bool = False  # most text runs down the page in upright Chinese or Japanese

    @property
    def marks(self) -> list[Box]:
        lines = (*self.lines, *self.hidden, *self.garbled)
        return [*(line.box for line in lines), *self.drawings.lines, *self.drawings.outlines]


def read_text_layer(canvas: PdfCanvas, read_glyphs: GlyphReader | None = None) -> TextLayer:
    """`read_glyphs` is asked about the glyphs that the PDF itself does not explain."""
    recording = record(canvas.commands, canvas.matrix)
    corrections = actual_text_corrections(recording)
    if corrections.edits or 0 < len(corrections.set_aside) < len(recording.actual_texts):
        canvas = replace(canvas, text_commands=rewrite(canvas.commands, corrections))
    elif corrections.set_aside:
        canvas = replace(canvas, ignores_actual_text=True)
    raws = raw_lines(canvas)
    fonts = survey_fonts([{**raw, "spans": _painted(raw)} for raw in raws])
    wrong = {name for name, use in fonts.items() if use.is_wrong}
    preview = canvas.draw(1) if recording.texts else None
    covered = [] if preview is None else unseen(canvas, recording, raws, preview)
    # Some OCR programs write visible text, and then lay the scan on top of it.
    under_a_scan = 2 * len(covered) > sum(use.counts.total() for use in fonts.values()) and any(
        cover.is_image and cover.after and cover.box.area > FULL_PAGE * canvas.bounds.area
        for cover in recording.covers
    )
    repaired = repairs(recording, {name: use for name, use in fonts.items() if name not in wrong})
    cut_off = clipped(recording)
    edits = {
        **negations(recording),
        **cut_off,
        **{glyph.id: None for glyph in covered if not under_a_scan},
    }
    were_wrong = wrong
    if read_glyphs and not under_a_scan:
        repaired, wrong = settled(canvas, recording, repaired, fonts, wrong, edits, read_glyphs)
    # A wrong font's characters may have misled MuPDF about its spaces and its direction.
    if edits or wrong != were_wrong or not repair_in_place(raws, repaired):
        changed = {glyph.id: reading for glyph, reading, _ in repaired if reading != glyph.character}
        corrections.edits = {**changed, **corrections.edits, **edits}
        canvas = replace(canvas, text_commands=rewrite(canvas.commands, corrections))
        raws = raw_lines(canvas)
    for glyph, reading, _ in repaired:
        counts = fonts[glyph.font_name].counts
        counts[glyph.character] -= 1
        counts[reading] += 1
    if may_have_mathematics(fonts):
        chars = (char for raw in raws if is_level(raw) for span in raw["spans"] for char in span["chars"])
        for order, char in enumerate(chars):
            char["order"] = order
    _blank_out(raws, canvas.redactions)
    layer = TextLayer(canvas, read_drawings(canvas, recording.has_paths), preview)
    layer.concealed = [] if under_a_scan else [glyph.box for glyph in covered]
    layer.misread = sum(
        source == Source.DOUBTED_MAP and text in fonts[glyph.font_name].within_words and not text.isalpha()
        for glyph, text, source in repaired
        if glyph.id not in edits
    )
    typing_fonts = {name for name, use in fonts.items() if use.types_spaces}
    _sort_lines(layer, _corrected(raws, layer, typing_fonts), wrong)
    is_off_the_page = any(not command.box.touches(canvas.bounds) for command in recording.texts)
    layer.has_unseen_text = bool(covered or cut_off or layer.hidden or is_off_the_page)
    if under_a_scan:
        layer.lines, layer.hidden = [], layer.hidden + layer.lines
    layer.lines = tidy_lines(with_fractions(layer.lines, layer.drawings))
    vertical = sum(len(line.text) for line in layer.lines if line.face == "vertical")
    layer.upright_vertical = 2 * vertical > sum(len(line.text) for line in layer.lines)
    return layer


def _blank_out(raws: list[RawLine], redactions: Sequence[Box]) -> None:
    """Invisible text is not hidden by what is painted over it, so it is taken out by its place."""
    for box in redactions:
        for char in (char for raw in raws for span in raw["spans"] for char in span["chars"]):
            if box.holds_centre_of(Box(*char["bbox"])):
                char["c"] = " "


def _painted(raw: RawLine) -> list[RawSpan]:
    return [span for span in raw["spans"] if is_painted(span)]


def _corrected(raws: list[RawLine], layer: TextLayer, typing_fonts: set[str]) -> list[RawLine]:
    """Correct accents, spaces and order, and take the strokes that strike text out from the drawings."""
    # One look at the page's text spares most pages most of the corrections.
    texts = ["".join(map(text_of, raw["spans"])) for raw in raws]
    text, raws = "".join(texts), without_overlaps(raws, texts)
    has_second_codes = not text.isascii() and bool(SECOND_CODE.search(text))
    has_circles = CIRCLE in text
    has_accents = any(accent in text for accent in ACCENTS)
    if NEGATION in text:
        join_negations(raws)
    raws = [raw for raw in raws if raw["spans"]]
    mono = monospaced(raws)
    short_bars = [box for box in layer.drawings.lines if box.height < box.width < _LONGEST_UNDERSCORE]
    short_bars = short_bars if len(short_bars) <= _MOST_UNDERSCORES else []
    for raw in raws:
        for span in raw["spans"]:
            span["mono"] = span["font"] in mono
            # The space after a raised mark may be raised too, and says nothing of the text that follows.
            span["origin"] = next((c["origin"] for c in span["chars"] if c["c"] != " "), span["origin"])
        if is_level(raw):
            if has_accents:
                join_accents(raw)
            if has_second_codes:
                drop_second_codes(raw)
            type_underscores(raw, short_bars)
            correct_spaces(raw, typing_fonts)
            if has_circles:
                join_circles(raw)
    drop_spaces_without_room([raw for raw in raws if is_level(raw)])
    mark_struck(raws, layer.drawings, layer.canvas)
    return in_reading_order(raws) if has_right_to_left(text) else raws


def _sort_lines(layer: TextLayer, raws: list[RawLine], wrong_fonts: set[str]) -> None:
    links, page = read_links(layer.canvas, layer.concealed, layer.preview), layer.canvas.bounds
    keeps_line_ends = sum(map(_ends_in_a_space, raws)) > _SPACED_LINE_ENDS * len(raws)
    for raw in raws:
        painted = _painted(raw)
        line = text_line(raw, painted or raw["spans"], links)
        if line is None or not page.holds_centre_of(line.box):
            continue
        if keeps_line_ends:
            line.line_end = " " if _ends_in_a_space(raw) else ""
        garbled = sum(len(span["chars"]) for span in painted if span["font"] in wrong_fonts)
        if not painted:
            layer.hidden.append(line)
        elif _is_watermark(raw, line, page):
            layer.watermarks.append(line)
        elif garbled >= min(3, len(line.text)):
            layer.garbled.append(line)
        else:
            layer.lines.append(line)


def _ends_in_a_space(raw: RawLine) -> bool:
    return any(char["c"] == " " and not char["synthetic"] for char in raw["spans"][-1]["chars"][-1:])


def _is_watermark(raw: RawLine, line: TextLine, page: Box) -> bool:
    """Slanted or very large, and either see-through or pale. Slanted chart labels are small and dark."""
    span = raw["spans"][0]
    size, side = line.size, min(page.width, page.height)
    slanted = min(map(abs, raw["dir"])) > _SLANT
    faint = span["alpha"] < _FAINT
    pale = all(_PALE[0] < channel < _PALE[1] for channel in span["color"].to_bytes(4)[1:])
    return (slanted and (size > _LARGE * side or faint or pale)) or (faint and size > _VERY_LARGE * side)
