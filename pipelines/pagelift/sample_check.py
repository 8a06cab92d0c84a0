"""Refuse a model that misreads a small built-in sample.

In reduced precision or on TensorRT a model can go wrong without an error: in fp16, PP-OCRv6's detector
finds no text. So before any page, such a model is shown a picture whose answer is known. The checks ask
only for what any sound model of the kind would give.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pagelift.config.load import default_settings
from pagelift.config.settings import StageName
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import grey
from pagelift.inference.engine import Model
from pagelift.layout import paddle as layout
from pagelift.maths import model as formula
from pagelift.ocr import det, orientation, rec, unwarp
from pagelift.records.errors import UnavailableError
from pagelift.tables import stage as table

_SIDE, _TYPE_SIZE, _LEADING, _MARGIN = 640, 20, 34, 40  # pixels
_LINES = [
    Box(_MARGIN, top, _SIDE - _MARGIN, top + _TYPE_SIZE) for top in range(_MARGIN, _SIDE - _MARGIN, _LEADING)
]
_STAMP = 320  # pixels across
_PROSE = "The morning ferry carried more passengers than before it."
_DIGITS = "2759481"  # every recogniser's alphabet has digits
_SPACED_DIGITS = "27   59   481"
_TEXT_PROBABILITY = 0.3
_LEAST_CONTRAST = 64  # shades of grey


def check_on_sample(stage: StageName, model: Model) -> None:
    if model.info.classes:
        _check_dictionary(model, model.info.classes)
    run = model.info.record
    if run.precision == "fp32" and run.backend != "tensorrt":
        return
    passes, fault = _CHECKS[stage]
    if not passes(model):
        fix = f"--backend {stage}=onnxruntime" if run.precision == "fp32" else f"--precision {stage}=fp32"
        raise UnavailableError(
            f"{stage}: {run.model} on {run.backend} in {run.precision} {fault} in a built-in sample, "
            f"so its answers can't be trusted. Use {fix}"
        )


def _check_dictionary(model: Model, classes: int) -> None:
    """With another model's dictionary, a recogniser gives gibberish at a high score."""
    described = len(model.folder.alphabet)
    if classes == described:
        return
    # One class fewer is right for a model without a space, and wrong for a dictionary with a line too many.
    # That line shifts the digits, or else the space reads as the dictionary's last character.
    if classes == described - 1 and _reads_digits(model, _SPACED_DIGITS):
        return
    raise model.folder.mismatch("character_dict", described, classes)


def _picture(size: tuple[int, int], type_size: int, texts: dict[tuple[float, float], str]) -> Array:
    image = Image.new("RGB", size, "white")
    for place, text in texts.items():
        ImageDraw.Draw(image).text(place, text, "black", ImageFont.load_default(type_size))
    return np.asarray(image)


def _page() -> Array:
    return _picture((_SIDE, _SIDE), _TYPE_SIZE, {(line.x0, line.y0): _PROSE for line in _LINES})


def _digits(text: str = _DIGITS) -> Array:
    return _picture((176 + 8 * text.count(" "), 48), 36, {(12, 2): text})


def _finds_lines(model: Model) -> bool:
    found = det.detect(model, default_settings().stages.det, _page(), 1)
    return len(_LINES) <= len(found) < 3 * len(_LINES)


def _stamp() -> Array:
    """A red ring with letters along its upper half."""
    image, font = Image.new("RGB", (_STAMP, _STAMP), "white"), ImageFont.load_default(_STAMP // 7)
    ImageDraw.Draw(image).ellipse((8, 8, _STAMP - 8, _STAMP - 8), outline="red", width=8)
    for index, letter in enumerate("HARBOURFERRY"):
        mask = Image.new("L", image.size)
        ImageDraw.Draw(mask).text((_STAMP // 2, _STAMP // 7), letter, 255, font, anchor="mm")
        image.paste("red", mask=mask.rotate(110 - 20 * index))
    return np.asarray(image)


def _finds_curved_text(model: Model) -> bool:
    probability, middle = det.text_map(model, _stamp(), whole=True), _STAMP // 2
    return bool(probability[_STAMP // 7, middle] > _TEXT_PROBABILITY > probability[middle, middle])


def _reads_digits(model: Model, text: str = _DIGITS) -> bool:
    (reading,) = rec.recognise(model, default_settings().stages.rec, [_digits(text)])
    return reading.text.replace(" ", "") == _DIGITS


def _finds_a_region(model: Model) -> bool:
    settings = default_settings().stages.layout.model_copy(update={"threshold": 0.2})
    regions = layout.find_regions(model, settings, _page(), 1)
    return any(region.box.holds_centre_of(line) for region in regions for line in _LINES)


def _sees_upright(model: Model) -> bool:
    upside_down = np.ascontiguousarray(_page()[::-1, ::-1])
    return [orientation.likely_rotations(model, image)[0] for image in (_page(), upside_down)] == [0, 180]


def _finds_rows(model: Model) -> bool:
    rows, columns = 4, 3
    cells = {(20.0 + 150 * c, 15.0 + 40 * r): _DIGITS for r in range(rows) for c in range(columns)}
    tokens, _ = table.predict(model, _picture((440, 170), _TYPE_SIZE, cells))
    return tokens.count("<tr>") == rows


def _keeps_the_print(model: Model) -> bool:
    return bool(np.ptp(grey(unwarp.unwarp(model, _page()))) > _LEAST_CONTRAST)


def _reads_a_formula(model: Model) -> bool:
    return _DIGITS[:3] in (formula.read_formula(model, _digits()) or "").replace(" ", "")


_CHECKS: dict[StageName, tuple[Callable[[Model], bool], str]] = {
    "layout": (_finds_a_region, "finds no region"),
    "orientation": (_sees_upright, "misjudges which way is up"),
    "unwarp": (_keeps_the_print, "loses the print"),
    "det": (_finds_lines, "does not find the lines"),
    "rec": (_reads_digits, "misreads the digits"),
    "table": (_finds_rows, "miscounts the rows"),
    "seal": (_finds_curved_text, "does not find the curved text"),
    "formula": (_reads_a_formula, "misreads the digits"),
}
