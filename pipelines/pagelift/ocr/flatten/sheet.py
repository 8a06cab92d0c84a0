"""Find the sheet in a photograph, paint over the desk around it, and even out its light."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, rescale, resize

_SIDE = 320  # pixels along the picture, at which the sizes below hold
_PRINT = 7  # pixels; anything dark that is thinner is print
_RIM = 2  # pixels of the sheet's edge, which may be in shadow
_LEAST_CONTRAST = 30  # shades between the sheet and the desk
_ON_SHEET = 0.95  # of the print
_LEAST_DESK = 0.05  # of the picture
_RECTANGLE = 0.98  # of its bounds; a panel on a designed page fills them so well, and a sheet does not
_SURROUNDED = 0.8  # of the picture's edge that shows the desk, for there to be no doubt of a photograph
_DEEPEST_SHADOW = 0.7  # of the light that is expected there
_NARROWEST_SHADOW = 15  # pixels; what is narrower is a table's shaded row
_ROUNDS = 4  # of fitting a smooth surface to the bare paper
_STRIDE = 7  # pixels, of which one is used for that
_FAINT_PULL = 0.001  # towards that surface, which decides where no bare paper is near
_MOST_GAIN = 3.0
_PAPER = 245  # the shade that it is given


class Sheet(NamedTuple):
    outline: Array  # in the picture's pixels
    lies_on_a_desk: bool  # which shows nearly all around it


def find_sheet(image: Array, quads: Sequence[Array]) -> Sheet | None:
    """The light part that holds the print. None if there is little else, or if print stands outside it too."""
    scale = _SIDE / max(image.shape[:2])
    shades = cv2.morphologyEx(
        grey(rescale(image, scale)), cv2.MORPH_CLOSE, np.ones((_PRINT, _PRINT), np.uint8)
    )
    _, light = cv2.threshold(shades, 0, 1, cv2.THRESH_OTSU)
    if (
        light.all()
        or not light.any()
        or shades[light > 0].mean() - shades[light == 0].mean() < _LEAST_CONTRAST
    ):
        return None
    printed = np.zeros_like(light)
    for quad in quads:
        cv2.fillConvexPoly(printed, np.round(quad * scale).astype(np.int32), 1)
    parts = cv2.connectedComponents(
        cv2.morphologyEx(light, cv2.MORPH_OPEN, np.ones((_PRINT, _PRINT), np.uint8))
    )[1]
    with_print = np.isin(parts, parts[printed > 0]) & (parts > 0)
    if not with_print.any():
        return None
    # A dark picture may reach the sheet's edge, so its outline is drawn tight around all of it.
    hull = cv2.convexHull(cv2.findNonZero(with_print.view(np.uint8)))
    inside = cv2.fillConvexPoly(np.zeros_like(light), hull, 1)
    if inside[printed > 0].mean() < _ON_SHEET or inside.mean() > 1 - _LEAST_DESK:
        return None
    _, _, width, height = cv2.boundingRect(hull)
    edge = np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])
    lies_on_a_desk = 1 - edge.mean() > _SURROUNDED and inside.sum() < _RECTANGLE * width * height
    return Sheet((hull[:, 0] + 0.5) / scale, bool(lies_on_a_desk))


def as_if_scanned(image: Array, outline: Array | None, quads: Sequence[Array]) -> Array:
    """With even light, and with bare paper in place of whatever lies outside the outline and holds no line."""
    scale = _SIDE / max(image.shape[:2])
    small = np.atleast_3d(cv2.dilate(rescale(image, scale), np.ones((3, 3), np.uint8)))
    inside = np.ones(small.shape[:2], np.uint8)
    if outline is not None:
        inside = cv2.fillPoly(np.zeros_like(inside), [np.round(outline * scale).astype(np.int32)], 1)
        inside = cv2.erode(inside, np.ones((2 * _RIM + 1, 2 * _RIM + 1), np.uint8))
        for quad in quads:
            cv2.fillConvexPoly(inside, np.round(quad * scale).astype(np.int32), 1)
    light = np.clip(_light_on(small, inside > 0), _PAPER / _MOST_GAIN, 255).astype(np.uint8)
    height, width = image.shape[:2]
    even: Array = cv2.divide(image, resize(light, width, height).reshape(image.shape), scale=_PAPER)
    even[cv2.resize(inside, (width, height), interpolation=cv2.INTER_NEAREST) == 0] = _PAPER
    return even


def _light_on(small: Array, inside: Array) -> Array:
    """The paper's colour around each place. Where that is far darker than the sheet's, it is a picture and no shadow."""
    ys, xs = np.indices(inside.shape) / max(inside.shape) * 2 - 1
    terms = np.stack([np.ones_like(xs), xs, ys, xs * xs, xs * ys, ys * ys], axis=-1)
    is_paper = inside
    for _ in range(_ROUNDS):
        overall = terms @ np.linalg.lstsq(terms[is_paper][::_STRIDE], small[is_paper][::_STRIDE])[0]
        is_paper = inside & (small.sum(axis=2) > _DEEPEST_SHADOW * overall.sum(axis=2))
    closed = cv2.morphologyEx(
        small, cv2.MORPH_CLOSE, np.ones((_NARROWEST_SHADOW, _NARROWEST_SHADOW), np.uint8)
    )
    weights = is_paper[..., None] + np.float32(_FAINT_PULL)
    known = np.where(is_paper[..., None], np.atleast_3d(closed), overall).astype(np.float32)
    total, share = (
        np.atleast_3d(cv2.GaussianBlur(one, (0, 0), _PRINT / 2)) for one in (known * weights, weights)
    )
    light: Array = total / share
    return light
