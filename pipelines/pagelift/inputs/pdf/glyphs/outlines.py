"""Identify a glyph or an icon by comparing its shape with the glyphs of MuPDF's built-in fonts."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import pymupdf
from pymupdf import _mupdf, mupdf

from pagelift.geometry.arrays import Array
from pagelift.inputs.pdf.annotations import grey_paint
from pagelift.inputs.pdf.arrays.structs import Raw, has_own_scale
from pagelift.inputs.pdf.canvas import pixmap_on
from pagelift.inputs.pdf.glyphs.commands import DrawnGlyph
from pagelift.records.text.joining import is_cjk

_FONTS = ("tiro", "helv", "tiit", "hebo")
_EM = 64  # pixels, as a glyph is drawn
_SIDE = 20  # pixels of the square in which shapes are compared
_LARGEST_AREA = (-4 * _EM, -4 * _EM, 6 * _EM, 4 * _EM)  # that is drawn of a glyph, around its origin
_ADVANCES = (0.15, 2.0)  # of a Type 3 glyph, if its units are ems
_BLUR = 1.1  # pixels of that square, so that the weight of strokes matters little
_THIN = 0.1  # ems that are added to both sides of a shape, for the same reason
_PROPORTION_COST = 0.3  # likeness, for each unit of difference
_HEIGHT_COST = 0.5  # the same
_SIZE_COST = 0.15  # the same
_FILL_SLACK = 0.25  # as between a light and a bold face


class Shape(NamedTuple):
    pixels: Array  # of length 1
    proportion: float | None  # the logarithm of width over height; None if it may be stretched
    fill: float  # the share of its box that is ink
    # Unknown for an icon, and in a Type 3 font with units of its own:
    middle: float | None = None  # ems above the baseline
    size: float | None = None  # the logarithm of its longer side in ems


def shape_of(ink: Array, em: float, baseline: float | None = None) -> Shape | None:
    """Return the shape descriptor of a bitmap, or None if it is blank.

    `ink` is 255 where there is ink, and `em` and `baseline` are in its pixels.
    """
    x, y, width, height = cv2.boundingRect((ink > 100).view(np.uint8))
    if not width:
        return None
    pad = round(_THIN * em / 2)
    own = ink[y : y + height, x : x + width].astype(np.float32)
    padded = cv2.copyMakeBorder(own, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    pixels = cv2.GaussianBlur(cv2.resize(padded, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), (0, 0), _BLUR)
    pixels = pixels.ravel() - pixels.mean()
    pixels /= max(float(np.linalg.norm(pixels)), 1e-6)
    proportion = math.log(padded.shape[1] / padded.shape[0])
    fill = float(ink.sum()) / 255 / (width * height)
    if baseline is None:
        return Shape(pixels, proportion, fill)
    return Shape(pixels, proportion, fill, (baseline - y - height / 2) / em, math.log(max(padded.shape) / em))


def glyph_shape(glyph: DrawnGlyph) -> Shape | None:
    """Return the shape of a glyph, the right way up, or None if it has no ink."""
    return _shape_in_font(glyph.font, [glyph.number_in_font], glyph.is_mirrored)


def _shape_in_font(font: Raw, indexes: Iterable[int], is_mirrored: bool = False) -> Shape | None:
    """Return the shape of one glyph, or of several side by side."""
    text, em = mupdf.FzText(), float(_EM)
    place = mupdf.ll_fz_make_matrix(1, 0, 0, 1 if is_mirrored else -1, 0, 0)
    for index in indexes:
        mupdf.ll_fz_show_glyph(text.m_internal, font, place, index, 0, 0, 0, 0, 0)
        place.e += mupdf.ll_fz_advance_glyph(font, index, 0)
    has_other_units = has_own_scale(font) and not _ADVANCES[0] < place.e < _ADVANCES[1]
    if has_other_units:  # its units may be anything
        extent = mupdf.ll_fz_bound_glyph(font, index, mupdf.fz_identity)
        em /= max(extent.x1 - extent.x0, extent.y1 - extent.y0, 1e-6)
    matrix = mupdf.FzMatrix(em, 0, 0, em, 0, 0)
    bounds = mupdf.ll_fz_bound_text(text.m_internal, None, matrix.internal())
    area = mupdf.fz_intersect_irect(mupdf.fz_round_rect(mupdf.FzRect(bounds)), mupdf.FzIrect(*_LARGEST_AREA))
    if mupdf.fz_is_empty_irect(area):
        return None
    ink = np.zeros((area.y1 - area.y0, area.x1 - area.x0), np.uint8)
    pixmap = pixmap_on(ink, area)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
    with grey_paint(1.0) as white:
        _mupdf.ll_fz_fill_text(device.m_internal, text.m_internal, matrix.internal(), *white)
    mupdf.fz_close_device(device)
    return shape_of(ink, _EM, None if has_other_units else -area.y0)


@cache
def _font(name: str) -> pymupdf.Font:
    return pymupdf.Font(name)


@cache
def _examples(sign: str) -> list[Shape]:
    shapes = []
    for name in ("cjk",) if is_cjk(sign[0]) else (*_FONTS, "symb", "zadb"):
        indexes = [_font(name).has_glyph(ord(character)) for character in sign]
        if all(indexes) and (shape := _shape_in_font(_font(name).this.m_internal, indexes)):
            shapes.append(shape)
    return shapes


@cache
def _gallery(signs: tuple[str, ...]) -> tuple[list[str], Array, Array]:
    """Return the sign, the pixels and the four measures of each example of these signs."""
    examples = [(sign, shape) for sign in sorted(signs, reverse=True) for shape in _examples(sign)]
    measures = np.array([shape[1:] for _, shape in examples], float).reshape(-1, 4).T
    return [sign for sign, _ in examples], np.array([shape.pixels for _, shape in examples]), measures


def likeness(shape: Shape, sign: str) -> float | None:
    """Return a shape's similarity to a sign, from near 0 to 1, or None if no built-in font has the sign."""
    return best_match(shape, [sign])[0] if _examples(sign) else None


def best_match(shape: Shape, signs: Iterable[str]) -> tuple[float, str]:
    names, pixels, (proportions, fills, middles, sizes) = _gallery(tuple(signs))
    if not names:
        return 0.0, ""
    scores = pixels @ shape.pixels - np.maximum(0, abs(shape.fill - fills) - _FILL_SLACK)
    if shape.proportion is not None:
        scores -= _PROPORTION_COST * abs(shape.proportion - proportions)
    if shape.middle is not None and shape.size is not None:
        scores -= _HEIGHT_COST * abs(shape.middle - middles) + _SIZE_COST * abs(shape.size - sizes)
    return float(scores.max()), names[scores.argmax()]
