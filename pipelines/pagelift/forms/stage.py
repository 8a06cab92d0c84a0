"""Find a page's form fields and check boxes, whether they are declared, typed, drawn or scanned."""

from __future__ import annotations

from collections.abc import Sequence
from string import ascii_letters

from pagelift.forms.blanks import with_blanks
from pagelift.forms.check_boxes import SIDES, is_box_sized, is_swatch, read_box, touched_sides
from pagelift.forms.fields import glyph_boxes, with_fields
from pagelift.forms.widgets import read_fields
from pagelift.geometry.boxes import Box, components, touching, union
from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.records.items import Field, TextLine, usual_size
from pagelift.records.state import PageState
from pagelift.records.text.joining import is_cjk
from pagelift.records.upright import UprightPage

_FRAME_SLACK = 2  # points around a field
_PIXELS = 40  # across a box, as it is read
_LABEL_GAP = 3  # ems from a box to a word
_LEGEND_REACH = 15  # ems from a box to a swatch that makes it part of a legend
_MOST_FRAMES = 400  # more are a pattern
_TICKS = ("x", "X", "v", "V")
_READ_AS_A_BOX = "口囗□回区凶冈"  # Chinese characters that OCR gives for one


def run(page: PageState, context: Context) -> None:
    upright = page.upright
    with context.timed("structure"):
        fields = read_fields(upright.canvas, upright) if isinstance(upright.canvas, PdfCanvas) else []
        drawn = _drawn_boxes(upright, fields)
        lines, typed = glyph_boxes(upright.lines)
        for field in typed + drawn:
            if not any(other.box.touches(field.box) and other.checked is not None for other in fields):
                fields.append(field)
        if fields:
            upright.lines, page.fields = with_fields(lines, fields), fields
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


def _drawn_boxes(upright: UprightPage, declared: Sequence[Field]) -> list[Field]:
    if not upright.frames:
        return []
    em = usual_size(upright.lines)
    sized = [box for box in upright.frames if is_box_sized(box, em)]
    if len(sized) > _MOST_FRAMES:
        return []
    frames = [union(group) for group in components(sized, touching(sized))]
    found, swatches, rings = [], [], []
    for box in frames:
        if (
            not is_box_sized(box, em)
            or any(f.box.touches(box) for f in declared)
            or not _is_in_text(box, upright, em)
        ):
            continue
        if touched_sides(upright.preview, box) > (1 if upright.from_text_layer else 0) or _is_wired(
            box, upright
        ):
            continue
        picture = upright.canvas.draw(_PIXELS / box.width, box)
        if is_swatch(picture):
            swatches.append(box)
        elif (checked := read_box(picture)) is not None:
            found.append(Field(box, checked=checked))
        elif (checked := read_box(picture, is_round=True)) is not None:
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


def _is_in_text(box: Box, upright: UprightPage, em: float) -> bool:
    """Return whether the box stands beside a word, and is neither a letter nor a frame around one."""
    reach = box.grow(_LABEL_GAP * em, -box.height / 3)
    near = [(line, word) for line in upright.lines if line.box.touches(reach) for word in line.words]
    for line, word in near:
        # Among a PDF's own text, OCR reads the words that are drawn as paths, and this path is a letter.
        is_letter = upright.from_text_layer and word.text[0] in ascii_letters and word.text not in _TICKS
        if word.box.x_overlap(box) > box.width / 4 and (
            is_letter or not _is_a_mark(line, word.text, word.box, box)
        ):
            return False
    return any(
        word.box.touches(reach) and sum(map(str.isalpha, word.text)) > (not is_cjk(word.text[0]))
        for _, word in near
    )


def _is_a_mark(line: TextLine, text: str, place: Box, box: Box) -> bool:
    if line.origin == "pdf":
        return len(text) == 1 and (text in "xX" or not text.isalnum())
    starts_the_word = place.x0 > box.x0 - box.width / 2
    return (
        starts_the_word
        and box.height >= SIDES[0] * line.size  # or it is the bowl of a large letter
        and (not is_cjk(text[0]) or text[0] in _READ_AS_A_BOX)
        and (len(text) == 1 or place.x1 > box.x1)
    )
