"""Read the text that a PDF page shows, and the vector marks around it."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inputs.pdf.arrays.groups import centres, edges_of, touching_pairs
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.drawings import Drawings, read_drawings
from pagelift.inputs.pdf.glyphs.actual_text import actual_text_corrections
from pagelift.inputs.pdf.glyphs.commands import record
from pagelift.inputs.pdf.glyphs.doubts import GlyphReader, settled
from pagelift.inputs.pdf.glyphs.fonts import monospaced, survey_fonts
from pagelift.inputs.pdf.glyphs.repair import Source, negations, repair_in_place, repairs
from pagelift.inputs.pdf.glyphs.rewriting import rewrite
from pagelift.inputs.pdf.glyphs.scrambling import scrambled_fonts
from pagelift.inputs.pdf.glyphs.visibility import (
    clipped,
    fonts_of_specks,
    has_text_off_the_page,
    starts_of_cells,
    unseen,
)
from pagelift.inputs.pdf.links import read_links
from pagelift.inputs.pdf.outlined_words import outlined_words
from pagelift.inputs.pdf.text.characters import SPACE, Characters, extract_characters
from pagelift.inputs.pdf.text.compounds import (
    drop_second_codes,
    join_accents,
    join_circles,
    join_negations,
    type_underscores,
)
from pagelift.inputs.pdf.text.fractions import with_fractions
from pagelift.inputs.pdf.text.glyphs import may_have_mathematics
from pagelift.inputs.pdf.text.grids import read_grids
from pagelift.inputs.pdf.text.lines import tidy_lines
from pagelift.inputs.pdf.text.overlaps import (
    join_at_raised_marks,
    mark_cell_starts,
    part_clipped_cells,
    part_stacked_words,
    resolve_overlaps,
)
from pagelift.inputs.pdf.text.right_to_left import put_in_reading_order
from pagelift.inputs.pdf.text.spaces import correct_spaces, drop_spaces_without_room
from pagelift.inputs.pdf.text.strikes import mark_struck
from pagelift.inputs.pdf.text.type3 import correct_type3_sizes
from pagelift.inputs.pdf.text.words import text_lines
from pagelift.records.items import TextLine

FULL_PAGE = 0.7  # of the page's area, for an image to be a scan of it
_SPACED_LINE_ENDS = 0.1  # of the lines; with fewer, the producer drops the space at a line's end
_FEWEST_GARBLED = 3  # characters of a line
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
    # Glyphs within words that are unlike their characters, and were not identified.
    misread: list[Box] = field(default_factory=list)
    has_unseen_text: bool = False
    upright_vertical: bool = False  # most text runs down the page in upright Chinese or Japanese

    @cached_property
    def outlined_words(self) -> list[Box]:
        return outlined_words(self.drawings.clusters, self.lines, self.canvas)

    @property
    def marks(self) -> list[Box]:
        lines = (*self.lines, *self.hidden, *self.garbled)
        return [*(line.box for line in lines), *self.drawings.lines, *self.drawings.outlines]


def read_text_layer(canvas: PdfCanvas, read_glyphs: GlyphReader | None = None) -> TextLayer:
    """Read a page's text layer. `read_glyphs` identifies the glyphs that the PDF does not explain."""
    recording = record(canvas.commands, canvas.matrix)
    corrections = actual_text_corrections(recording)
    if corrections.edits or 0 < len(corrections.set_aside) < len(recording.actual_texts):
        canvas = replace(canvas, text_commands=rewrite(canvas.commands, recording.glyphs, corrections))
    elif corrections.set_aside:
        canvas = replace(canvas, ignores_actual_text=True)
    chars = _characters(canvas)
    fonts = survey_fonts(chars)
    wrong = {name for name, use in fonts.items() if use.is_wrong}
    wrong |= scrambled_fonts(recording.glyphs, {name: fonts[name] for name in fonts.keys() - wrong})
    preview = canvas.draw(1) if recording.texts else None
    cut_off, cut_digits = clipped(recording)
    covered = [] if preview is None else unseen(canvas, recording, chars, preview, cut_digits)
    # Some OCR programs write visible text, and then lay the scan on top of it.
    under_a_scan = 2 * len(covered) > sum(use.counts.total() for use in fonts.values()) and any(
        cover.is_image and cover.after and cover.box.area > FULL_PAGE * canvas.bounds.area
        for cover in recording.covers
    )
    for name in fonts_of_specks(canvas, chars):
        fonts.pop(name, None)
        wrong.discard(name)
    repaired = repairs(recording, {name: use for name, use in fonts.items() if name not in wrong})
    edits = {
        **negations(recording),
        **cut_off,
        **{glyph.id: None for glyph in covered if not under_a_scan},
    }
    were_wrong = wrong
    if read_glyphs and not under_a_scan:
        repaired, wrong = settled(canvas, recording, repaired, fonts, wrong, edits, read_glyphs)
    # A wrong font's characters may have misled MuPDF about its spaces and its direction.
    if edits or wrong != were_wrong or not repair_in_place(chars, repaired):
        changed = {glyph.id: reading for glyph, reading, _ in repaired if reading != glyph.character}
        corrections.edits = {**changed, **corrections.edits, **edits}
        canvas = replace(canvas, text_commands=rewrite(canvas.commands, recording.glyphs, corrections))
        chars = _characters(canvas)
    for glyph, reading, _ in repaired:
        counts = fonts[glyph.font_name].counts
        counts[glyph.character] -= 1
        counts[reading] += 1
    if may_have_mathematics(fonts):
        chars.order = np.where(chars.in_level_line, chars.in_level_line.cumsum() - 1, -1)
    _blank_out(chars, canvas.redactions)
    layer = TextLayer(canvas, read_drawings(canvas, recording.has_paths), preview)
    layer.concealed = [] if under_a_scan else [glyph.box for glyph in covered]
    layer.misread = [
        glyph.box
        for glyph, text, source in repaired
        if source == Source.DOUBTED_MAP and text in fonts[glyph.font_name].within_words and not text.isalpha()
        if glyph.id not in edits
    ]
    typing_fonts = {name for name, use in fonts.items() if use.types_spaces}
    if len(chars):
        cell_starts = starts_of_cells(recording)
        part_clipped_cells(chars, cell_starts)
        _sort_lines(layer, chars, _correct(chars, layer, typing_fonts), wrong)
        mark_cell_starts(layer.lines, cell_starts)
    is_off_the_page = has_text_off_the_page(recording, canvas.bounds)
    layer.has_unseen_text = bool(covered or cut_off or layer.hidden or is_off_the_page)
    if under_a_scan:
        layer.lines, layer.hidden = [], layer.hidden + layer.lines
    layer.lines = tidy_lines(with_fractions(layer.lines, layer.drawings))
    vertical = sum(len(line.text) for line in layer.lines if line.face == "vertical")
    layer.upright_vertical = 2 * vertical > sum(len(line.text) for line in layer.lines)
    return layer


def _characters(canvas: PdfCanvas) -> Characters:
    chars = extract_characters(canvas)
    correct_type3_sizes(chars)
    return chars


def _blank_out(chars: Characters, redactions: Sequence[Box]) -> None:
    """Replace the characters in redaction areas by spaces.

    Painting over them does not remove invisible text, so they are found by position.
    """
    if redactions:
        _, rows = touching_pairs(edges_of(redactions), centres(chars.box))
        chars.make_spaces(rows[~chars.is_made[rows]], is_made=False)


def _correct(chars: Characters, layer: TextLayer, typing_fonts: Set[str]) -> set[str]:
    """Correct accents, spaces and order, and take the strokes that strike text out from the drawings.

    Returns the monospaced fonts.
    """
    resolve_overlaps(chars)
    part_stacked_words(chars)
    join_at_raised_marks(chars)
    join_negations(chars)
    mono_fonts = monospaced(chars) | read_grids(chars)
    join_accents(chars)
    drop_second_codes(chars)
    type_underscores(chars, layer.drawings.lines, mono_fonts)
    correct_spaces(chars, typing_fonts, mono_fonts)
    join_circles(chars)
    drop_spaces_without_room(chars)
    mark_struck(chars, layer.drawings, layer.canvas)
    put_in_reading_order(chars)
    return mono_fonts


def _sort_lines(layer: TextLayer, chars: Characters, mono_fonts: Set[str], wrong_fonts: Set[str]) -> None:
    links, page = read_links(layer.canvas, chars, layer.concealed, layer.preview), layer.canvas.bounds
    starts, stops = chars.lines
    places = {number: place for place, number in enumerate(chars.line[starts].tolist())}
    ends_in_a_space = ((chars.code == SPACE) & ~chars.is_made)[stops - 1].tolist()
    keeps_line_ends = sum(ends_in_a_space) > _SPACED_LINE_ENDS * len(starts)
    garbled = np.add.reduceat(chars.is_painted & chars.in_fonts(wrong_fonts), starts).tolist()
    is_painted, paints = np.logical_or.reduceat(chars.is_painted, starts), chars.argb[starts].tolist()
    is_slanted = (abs(chars.direction).min(axis=0) > _SLANT).tolist()
    chars.drop((is_painted.repeat(stops - starts) & ~chars.is_painted).nonzero()[0])
    for number, line in text_lines(chars, mono_fonts, links):
        place = places[number]
        if not page.holds_centre_of(line.box):
            continue
        if keeps_line_ends:
            line.line_end = " " if ends_in_a_space[place] else ""
        if not is_painted[place]:
            layer.hidden.append(line)
        elif _is_watermark(line.size, is_slanted[number], paints[place], page):
            layer.watermarks.append(line)
        elif garbled[place] and garbled[place] >= min(_FEWEST_GARBLED, len(line.text)):
            layer.garbled.append(line)
        else:
            layer.lines.append(line)


def _is_watermark(size: float, is_slanted: bool, argb: int, page: Box) -> bool:
    """Return whether a line is a watermark: slanted and large or faint, or very large and translucent.

    Slanted chart labels are small and dark.
    """
    alpha, *colour = argb.to_bytes(4)
    is_faint = alpha < _FAINT
    if not (is_slanted or is_faint):
        return False
    side, is_pale = min(page.width, page.height), all(_PALE[0] < channel < _PALE[1] for channel in colour)
    return (is_slanted and (size > _LARGE * side or is_faint or is_pale)) or size > _VERY_LARGE * side
