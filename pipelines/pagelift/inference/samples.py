"""Small pictures whose answers are known, on which a model is checked."""

from __future__ import annotations

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box

_SIDE = 640  # pixels
_LEADING = 34  # pixels
_MARGIN = 40  # pixels
TYPE_SIZE = 20  # pixels
LINES = [
    Box(_MARGIN, top, _SIDE - _MARGIN, top + TYPE_SIZE) for top in range(_MARGIN, _SIDE - _MARGIN, _LEADING)
]
STAMP_SIDE = 320  # pixels
STAMP_LETTER = STAMP_SIDE // 7  # pixels: a letter's size, and how far its middle is from the edge
DIGITS = "2759481"  # every recogniser's alphabet has digits
_PROSE = "The morning ferry carried more passengers than before it."


def picture(size: tuple[int, int], type_size: int, texts: dict[tuple[float, float], str]) -> Array:
    from PIL import Image, ImageDraw, ImageFont  # a born-digital page needs no Pillow

    image = Image.new("RGB", size, "white")
    for place, text in texts.items():
        ImageDraw.Draw(image).text(place, text, "black", ImageFont.load_default(type_size))
    return np.asarray(image)


def page() -> Array:
    return picture((_SIDE, _SIDE), TYPE_SIZE, {(line.x0, line.y0): _PROSE for line in LINES})


def digits(text: str = DIGITS) -> Array:
    return picture((176 + 8 * text.count(" "), 48), 36, {(12, 2): text})


def stamp() -> Array:
    """A red ring with letters along its upper half."""
    from PIL import Image, ImageDraw, ImageFont

    image, font = Image.new("RGB", (STAMP_SIDE, STAMP_SIDE), "white"), ImageFont.load_default(STAMP_LETTER)
    ImageDraw.Draw(image).ellipse((8, 8, STAMP_SIDE - 8, STAMP_SIDE - 8), outline="red", width=8)
    for index, letter in enumerate("HARBOURFERRY"):
        mask = Image.new("L", image.size)
        ImageDraw.Draw(mask).text((STAMP_SIDE // 2, STAMP_LETTER), letter, 255, font, anchor="mm")
        image.paste("red", mask=mask.rotate(110 - 20 * index))
    return np.asarray(image)
