"""Find a page's form fields and check boxes, whether they are declared, typed, drawn or scanned."""

from __future__ import annotations

from collections.abc import Sequence
from string import ascii_letters

from pagelift.forms.blanks import with_blanks
from pagelift.forms.box_grids import boxes_in_cells
from pagelift.forms.check_boxes import SIDES, is_box_sized, is_swatch, read_box, touched_sides
from pagelift.forms.fields import READ_AS_A_BOX, glyph_boxes, with_fields, without_read_boxes
from pagelift.forms.widgets import read_fields
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.records.items import Field, TextLine, Word, usual_size
from pagelift.records.state import PageState
from pagelift.records.text.joining import is_cjk
from pagelift.records.upright import UprightPage

_FRAME_SLACK = 2  # points around a field
_PIXELS = 40  # across a box, as it is read
_LABEL_GAP = 3  # ems from a box to a word
_LEGEND_REACH = 15  # ems from a box to a swatch that makes it part of a legend
_SEVERAL_BOXES = 2  # widths of a box, for a word of box signs to span more than one
_MOST_FRAMES = 400  # more are a pattern
_TICKS = ("x", "X", "v", "V")


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        fields = read_fields(upright.canvas, upright) if isinstance(upright.canvas, PdfCanvas) else []
        drawn, in_cells = _drawn_boxes(upright, fields)
        lines, typed = glyph_boxes(without_read_boxes(upright.lines, drawn))
        for field in typed + drawn:
            if not any(other.box.touches(field.box) and other.checked is not None for other in fields):
                fields.append(field)
        if fields:
            upright.lines, page.fields = with_fields(lines, fields, in_cells), fields
            upright.unread = [
                box for box in upright.unread if not any(f.box.holds_centre_of(box) for f in drawn)
            ]
            upright.rules = Rules(
                *(
                    [rule for rule in some if not _frames_a_field(rule, fields)]
                    for some in (upright.rules.across, upright.rules.down)
                )
            )
            # A picture that holds a field is only the form's frames and tints.
            upright.pictures = [
                box for box in upright.pictures if not any(box.holds_centre_of(f.box) for f in fields)
            ]
        upright.lines, upright.rules = with_blanks(upright.lines, upright.rules, fields)


def _frames_a_field(rule: Box, fields: Sequence[Field]) -> bool:
    return any(rule.grow(0.1).share_in(field.box.grow(_FRAME_SLACK)) > 0.99 for field in fields)


def _drawn_boxes(upright: UprightPage, declared: Sequence[Field]) -> tuple[list[Field], set[Field]]:
    """Return the check boxes, and those of them that have no word beside them but stand in a table."""
    if not upright.frames:
        return [], set()
    em = usual_size(upright.lines)
    frames = _free_frames(upright, declared, em)
    apart = {box for box in frames if not _is_beside_a_word(box, upright, em)}
    heads = boxes_in_cells(frames, upright.lines, em) if apart else {}
    found = _read_boxes([box for box in frames if box in heads or box not in apart], apart, upright, em)
    # Icons stand in a table's columns too. They are rarely square, and never empty.
    has_empty = not all(field.checked for field in found)
    heads = boxes_in_cells([field.box for field in found], upright.lines, em) if heads and has_empty else {}
    in_cells = {field for field in found if field.box in apart and field.box in heads}
    for field in in_cells:
        field.label = heads[field.box]
    return [field for field in found if field in in_cells or field.box not in apart], in_cells


def _free_frames(upright: UprightPage, declared: Sequence[Field], em: float) -> list[Box]:
    """Return the frames of a check box's size that are no part of a field or a word."""
    sized = [box for box in upright.frames if is_box_sized(box, em)]
    if len(sized) > _MOST_FRAMES:
        return []
    return [
        box
        for box in map(union, components(sized, touching(sized)))
        if is_box_sized(box, em)
        and not any(field.box.touches(box) for field in declared)
        and not _is_part_of_a_word(box, upright, em)
    ]


def _read_boxes(frames: Sequence[Box], apart: set[Box], upright: UprightPage, em: float) -> list[Field]:
    """Return a field for each frame that looks like a check box or a radio button. Those `apart` must be square."""
    found, swatches, rings = [], [], []
    for box in frames:
        if touched_sides(upright.preview, box) > (1 if upright.from_text_layer else 0) or _is_wired(
            box, upright
        ):
            continue
        picture = upright.canvas.draw(_PIXELS / box.width, box)
        if is_swatch(picture):
            swatches.append(box)
        elif (checked := read_box(picture)) is not None:
            found.append(Field(box, checked=checked))
        elif box not in apart and (checked := read_box(picture, is_round=True)) is not None:
            rings.append(Field(box, checked=checked))
    # Rings are bullets or a chart's points, unless one of several is chosen.
    found += rings if len({ring.checked for ring in rings}) == 2 else []
    if all(field.checked for field in found):
        # With no empty box to go by, a frame may well be part of a listing.
        found = [field for field in found if not _is_a_boxed_letter(field.box, upright.lines, em)]
    return [
        f for f in found if not any(f.box.grow(_LEGEND_REACH * em).touches(swatch) for swatch in swatches)
    ]


def _is_wired(box: Box, upright: UprightPage) -> bool:
    """Return whether a line or an arrow leaves the middle of the box's top, bottom or side, as in a diagram."""
    marks = (*upright.marks, *upright.rules.across, *upright.rules.down)
    near = filter(box.grow(_FRAME_SLACK).touches, marks)
    return any(
        max(frame.cx - wire.x0, wire.x1 - frame.cx) < frame.width / 4
        and max(frame.y0 - wire.y0, wire.y1 - frame.y1) > frame.height / 2
        for mark in near
        for wire, frame in ((mark, box), (mark.mirrored, box.mirrored))
    )


def _is_a_boxed_letter(box: Box, lines: Sequence[TextLine], em: float) -> bool:
    """Return whether the box frames an x that is a variable: italic, monospaced, or following other words."""
    words = [word for line in lines if line.box.touches(box.grow(em, 0)) for word in line.words]
    letters = [word for word in words if word.text == "x" and box.holds_centre_of(word.box)]
    follows_words = any(
        0 < box.cx - word.box.x1 < box.width / 2 + em for word in words if word not in letters
    )
    return any(letter.style.code or letter.style.italic or follows_words for letter in letters)


def _words_near(box: Box, upright: UprightPage, em: float) -> list[tuple[TextLine, Word]]:
    reach = box.grow(_LABEL_GAP * em, -box.height / 3)
    level = (line for line in upright.lines if line.box.touches(reach))
    return [(line, word) for line in level for word in line.words if word.box.touches(reach)]


def _is_part_of_a_word(box: Box, upright: UprightPage, em: float) -> bool:
    """Return whether the box is a letter, or a frame around one."""
    for line, word in _words_near(box, upright, em):
        # Among a PDF's own text, OCR reads the words that are drawn as paths, and this path is a letter.
        is_letter = upright.from_text_layer and word.text[0] in ascii_letters and word.text not in _TICKS
        if word.box.x_overlap(box) > box.width / 4 and (
            is_letter or not _is_a_mark(line, word.text, word.box, box)
        ):
            return True
    return False


def _is_beside_a_word(box: Box, upright: UprightPage, em: float) -> bool:
    return any(
        sum(map(str.isalpha, word.text.strip(READ_AS_A_BOX))) > (not is_cjk(word.text[0]))
        for _, word in _words_near(box, upright, em)
    )


def _is_a_mark(line: TextLine, text: str, place: Box, box: Box) -> bool:
    if line.origin == "pdf":
        return len(text) == 1 and (text in "xX" or not text.isalnum())
    if not text.strip(READ_AS_A_BOX) and place.width > _SEVERAL_BOXES * box.width:
        return True
    starts_the_word = place.x0 > box.x0 - box.width / 2
    return (
        starts_the_word
        and box.height >= SIDES[0] * line.size  # or it is the bowl of a large letter
        and (not is_cjk(text[0]) or text[0] in READ_AS_A_BOX)
        and (len(text) == 1 or place.x1 > box.x1)
    )
