"""Read a whole page by OCR, the right way up."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pagelift.config.alphabets import letters_lacking
from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey_if_colourless, rotate_back
from pagelift.inference.context import Context
from pagelift.ocr import earlier_layer
from pagelift.ocr.det import FoundLine
from pagelift.ocr.flatten.page import flattened
from pagelift.ocr.languages import foreign_writing, is_vietnamese, letters_read, turn_to
from pagelift.ocr.lines import Ocr, OcrLine
from pagelift.ocr.mending.dense import with_dense_columns_read
from pagelift.ocr.mending.foreign import with_foreign_lines_read
from pagelift.ocr.mending.initials import with_drop_caps
from pagelift.ocr.mending.missed_print import with_missed_print
from pagelift.ocr.mending.quads import Warnings, corners_of
from pagelift.ocr.mending.ruled_numbers import with_numbers_in_their_cells
from pagelift.ocr.mending.stacks import with_stacks_parted
from pagelift.ocr.overlaps.coloured_ink import Mark, lift_coloured_ink
from pagelift.ocr.overlaps.combs import with_combs_read
from pagelift.ocr.overlaps.grey_ink import lift_grey_ink
from pagelift.ocr.overlaps.show_through import without_show_through
from pagelift.ocr.overlaps.strikes import with_strikes
from pagelift.ocr.straighten.deskew import Scan, set_upright
from pagelift.records.state import PageState
from pagelift.records.text.joining import counted, mostly_cjk
from pagelift.records.upright import rotation_matrix, scaling

_LEGIBLE = 0.85  # text that is the right way up is read with a higher score than this
_PROBE_LINES = 5
# How much better another rotation must read to be taken. Upright is by far the likeliest.
_GAIN_TO_ROTATE = 0.1  # in score
_GAIN_TO_STAY_UPRIGHT = -0.03  # in score
_FEW_CHARACTERS = 40


def run(page: PageState, context: Context) -> None:
    if page.image is None:
        return
    scan = _read(page, context) if page.needs_ocr else Scan(0, [])
    # A flattened page no longer matches the layer.
    layer = page.earlier_ocr if page.needs_ocr and page.unwarped is None else None
    if layer and earlier_layer.is_better(layer, scan.lines, context.loader.get("rec").folder.alphabet):
        if scan.rotation != layer.rotation:
            scan = Scan(*_read_upright(page.image, [layer.rotation], context))
        page.upright = set_upright(page, scan._replace(warnings={}), context)
        earlier_layer.take_over(layer, page.upright)
    else:
        page.upright = set_upright(page, scan, context)


def _read(page: PageState, context: Context) -> Scan:
    """Flatten the page's picture, and read it in its orientation and its language."""
    assert page.image is not None
    page.image = grey_if_colourless(page.image)
    found = _flatten(page, page.image, context)
    image = page.image
    rotation, lines = _read_upright(image, page.rotations, context, found)
    with context.using("rec"):
        front = without_show_through(rotate_back(image, rotation), lines, Ocr.load(context))
    warnings: Warnings = {}
    if front is not None:
        warnings["faint print that shows through from the back was left out"] = []
        image = rotate_back(front, -rotation % 360)
        rotation, lines = _read_upright(image, page.rotations, context)
    lacks: list[str] = []  # what is said of the page's script
    if not context.settings.lang and context.settings.stages.rec.model == "auto":
        rotation, lines = _in_its_language(image, page.rotations, rotation, lines, context, lacks)
    warnings |= {lack: [] for lack in lacks}
    upright = rotate_back(image, rotation)
    with context.using("rec"):
        cleaned, lines, marks = _mended(upright, lines, context, warnings)
        if not lacks:
            lines = with_foreign_lines_read(cleaned, lines, context, warnings)
    return Scan(rotation, lines, None if cleaned is upright and front is None else cleaned, marks, warnings)


def _mended(
    image: Array, lines: list[OcrLine], context: Context, warnings: Warnings
) -> tuple[Array, list[OcrLine], list[Mark]]:
    """Run the passes that correct a first OCR result. Return the cleaned picture, the lines and the ink marks."""
    ocr = Ocr.load(context)
    image, marks = lift_coloured_ink(image, lines, ocr)
    image, grey_marks, black_stamp = lift_grey_ink(image, lines, ocr)
    marks += grey_marks
    if marks:
        _, lines = _read_upright(image, [0], context)
    stamps = [corners_of(mark.box) for mark in marks if mark.is_stamp]
    if black_stamp:
        warning = "a black stamp covers some print, which may be missing or misread"
        warnings[warning] = [corners_of(black_stamp), *stamps]
    elif stamps:
        warnings["a stamp covers some print, which may be misread"] = stamps
    for mend in (with_stacks_parted, with_numbers_in_their_cells, with_dense_columns_read, with_drop_caps):
        lines = mend(image, lines, ocr)
    image, lines = with_combs_read(image, with_strikes(image, lines, ocr), ocr)
    lines, recovered = with_missed_print(image, lines, context)
    if recovered:
        warning = f"{counted(len(recovered), 'faint or blurred line')} could be read only on a second try"
        warnings[warning] = recovered
    return image, lines + [line for mark in marks if not mark.is_stamp for line in mark.lines], marks


def _in_its_language(
    image: Array,
    rotations: Sequence[int],
    rotation: int,
    lines: list[OcrLine],
    context: Context,
    warnings: list[str],
) -> tuple[int, list[OcrLine]]:
    """Read the page again if another recogniser has its script. If there is none, say so."""
    with context.timed("rec"):
        writing = foreign_writing(rotate_back(image, rotation), lines)
    if not writing:
        if is_vietnamese(lines) and (
            lacking := letters_lacking("vi", context.loader.get("rec").folder.alphabet)
        ):
            warnings.append(
                f"the page seems to be in Vietnamese, and the recogniser drops or replaces {len(lacking)} of its letters"
            )
        return rotation, lines
    usual = context.loader
    if cause := turn_to(writing, context):
        warnings.append(f"the page seems to be in {writing.name} script, {cause}")
        return rotation, lines
    other_rotation, other = _read_upright(image, rotations, context)
    if _legibility(other) > _legibility(lines) or letters_read(other) > letters_read(lines):
        return other_rotation, other
    context.loader = usual
    return rotation, lines


def _flatten(page: PageState, image: Array, context: Context) -> list[FoundLine]:
    """Detect the page's lines, and flatten its picture if they are bent.

    The lines are returned for the picture in its likeliest rotation.
    """
    ocr, rotation = Ocr.load(context), page.rotations[0]
    upright = rotate_back(image, rotation)
    with context.using("det"):
        found = ocr.find(upright)
    if page.unwarped is not None or page.earlier_ocr:
        return found
    with context.timed("render"):
        if not (flat := flattened(upright, found)):
            return found
        (height, width), bounds, back = image.shape[:2], page.source.canvas.bounds, -rotation % 360
        to_image = np.linalg.inv(rotation_matrix(rotation, width, height))
        page.image = rotate_back(flat.image, back)
        page.warp = flat.warp.rotated_back(back).then(
            scaling(bounds.width / width, bounds.height / height) @ to_image
        )
    with context.using("det"):
        return ocr.find(flat.image)


def _read_upright(
    image: Array, rotations: Sequence[int], context: Context, found: Sequence[FoundLine] | None = None
) -> tuple[int, list[OcrLine]]:
    """Read the page in the rotation that reads best, and return that rotation and the lines.

    The orientation classifier errs on sparse pages, so its answer is accepted only if the text then reads
    well. `found` are the lines for the first of the rotations, if they are known.
    """
    ocr = Ocr.load(context)

    def find(rotation: int) -> tuple[Array, list[Array]]:
        upright = rotate_back(image, rotation)
        with context.using("det"):
            lines = found if found is not None and rotation == rotations[0] else ocr.find(upright)
        return upright, [line.quad for line in lines]

    def read(upright: Array, quads: Sequence[Array]) -> list[OcrLine]:
        with context.using("rec"):
            return ocr.read(upright, quads)

    best = rotations[0]
    ocr_lines = read(*find(best))
    top = _legibility(ocr_lines)
    if (
        len(rotations) == 1
        or (top >= _LEGIBLE and (best == 0 or not _is_doubtful_rotation(ocr_lines)))
        or not (ocr_lines or best)
    ):
        return best, ocr_lines
    for rotation in sorted(rotations[1:], key=lambda rotation: rotation != 0):  # upright first
        upright, quads = find(rotation)
        longest = sorted(quads, key=lambda quad: -np.ptp(quad, axis=0).max())[:_PROBE_LINES]
        gain = _GAIN_TO_ROTATE if rotation else _GAIN_TO_STAY_UPRIGHT
        if (score := _legibility(read(upright, longest))) > top + gain:
            best, top, ocr_lines = rotation, score, read(upright, quads)
        if top >= _LEGIBLE:
            break
    return best, ocr_lines


def _is_doubtful_rotation(ocr_lines: Sequence[OcrLine]) -> bool:
    """Return whether good scores may not confirm the rotation: the text is short, or CJK, which reads on its side."""
    text = "".join(line.reading.text for line in ocr_lines)
    return len(text) < _FEW_CHARACTERS or mostly_cjk(text)


def _legibility(ocr_lines: Sequence[OcrLine]) -> float:
    """Return the mean score, weighted by line length. Vertical lines score 0, except for downward CJK text."""
    fitting = (
        line
        for line in ocr_lines
        if line.rotation == 0 or (line.rotation == 90 and mostly_cjk(line.reading.text))
    )
    total = sum(line.length for line in ocr_lines)
    return sum(line.reading.score * line.length for line in fitting) / total if total else 0.0
