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
_DESK_SPREAD = 4  # times the desk's usual difference from its own colour, for a colour to be unlike it
_LEAST_GRAIN = 10  # shades that this comes to at least
_MOST_GRAIN = 30  # and at most
_PICTURE_SHARE = 0.6  # of what a picture adds to the sheet's outline
_RECTANGLE = 0.98  # of its bounds; a panel on a designed page fills them so well, and a sheet does not
_SURROUNDED = 0.8  # of the picture's edge that shows the desk, for there to be no doubt of a photograph
_DEEPEST_SHADOW = 0.7  # of the light that is expected there
_BARE_PAPER = 90  # a percentile of the sheet's shades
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
    """Find the sheet of paper as the light region that holds the print.

    Return None if it fills nearly all of the picture, or if there is print outside it too.
    """
    scale = _SIDE / max(image.shape[:2])
    small = rescale(image, scale)
    shades = cv2.morphologyEx(grey(small), cv2.MORPH_CLOSE, np.ones((_PRINT, _PRINT), np.uint8))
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
    sheet = with_print | _pictures_at_edge(small, _filled(with_print))
    hull, inside = _hull(sheet), _filled(sheet)
    if inside[printed > 0].mean() < _ON_SHEET or inside.mean() > 1 - _LEAST_DESK:
        return None
    _, _, width, height = cv2.boundingRect(hull)
    edge = np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]])
    lies_on_a_desk = 1 - edge.mean() > _SURROUNDED and inside.sum() < _RECTANGLE * width * height
    return Sheet((hull[:, 0] + 0.5) / scale, bool(lies_on_a_desk))


def _hull(mask: Array) -> Array:
    hull: Array = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    return hull


def _filled(mask: Array) -> Array:
    """Return the mask with its convex hull filled."""
    filled: Array = cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), _hull(mask), 1)
    return filled > 0


def _pictures_at_edge(small: Array, paper: Array) -> Array:
    """Return a mask of the dark pictures that lie between the light paper and the sheet's edge.

    Such a picture is unlike the desk, and fills what it adds to the outline. A hand or a pen sticks out instead.
    """
    kernel, pictures = np.ones((_PRINT, _PRINT), np.uint8), np.zeros_like(paper)
    border = ~pictures
    border[_PRINT:-_PRINT, _PRINT:-_PRINT] = False
    outside = cv2.dilate(paper.view(np.uint8), kernel) == 0
    if not (desk := border & outside).any():
        return pictures
    colours = np.atleast_3d(cv2.medianBlur(small, _PRINT))
    differences = np.abs(colours - _surface(colours, desk)).max(axis=2)
    # The less of the border is dark, the plainer that part must be to count as a desk.
    grain = min(_DESK_SPREAD * np.median(differences[desk]), _MOST_GRAIN * outside[border].mean() ** 2)
    is_unlike = outside & (differences > max(grain, _LEAST_GRAIN))
    unlike = cv2.morphologyEx(is_unlike.view(np.uint8), cv2.MORPH_OPEN, kernel)
    count, labels = cv2.connectedComponents(cv2.dilate(unlike, kernel, iterations=2))
    for part in (labels == label for label in range(1, count)):
        picture = part & (unlike > 0)
        added = _filled(picture | paper) & ~paper
        if (part & paper).any() and part[added].sum() > _PICTURE_SHARE * added.sum():
            pictures |= picture
    return pictures


def as_if_scanned(image: Array, outline: Array | None, quads: Sequence[Array]) -> Array:
    """Even out the lighting, and paint in the paper's colour whatever is outside both the outline and the lines."""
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
    """Estimate the illumination as the paper's colour around each pixel.

    An area that is far darker than the rest of the sheet is taken for a picture, not a shadow.
    """
    shades = small.sum(axis=2)
    is_paper = inside & (2 * shades >= np.percentile(shades[inside], _BARE_PAPER))
    for _ in range(_ROUNDS):
        overall = _surface(small, is_paper)
        is_paper = inside & (shades > _DEEPEST_SHADOW * overall.sum(axis=2))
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


def _surface(colours: Array, known: Array) -> Array:
    """Fit a quadratic surface to the colours where `known` is set, and return it for every pixel."""
    ys, xs = np.indices(known.shape) / max(known.shape) * 2 - 1
    terms = np.stack([np.ones_like(xs), xs, ys, xs * xs, xs * ys, ys * ys], axis=-1)
    surface: Array = terms @ np.linalg.lstsq(terms[known][::_STRIDE], colours[known][::_STRIDE])[0]
    return surface
