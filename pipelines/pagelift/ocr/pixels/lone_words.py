"""Find a large word in capitals that stands alone in a picture, such as a stamp. It may be short or slanted."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import components
from pagelift.geometry.imaging import grey, ink_of, strip_along

_LOWEST_LETTER = 7  # points
_LETTERS = (3, 14)  # in a word, at least and at most
_MOST_BLOTS = 300  # of that size; more are the texture of a photograph
_MOST_WORDS = 2  # more are a drawing's labels
_WIDEST_LETTER = 1.7  # times its height
_LIKE_HEIGHT = 1.25  # times a neighbour's, at most
_STEEPEST = 1.2  # a slope
_SLANTED = 0.07  # a slope
# In heights of a letter:
_WIDEST_GAP = 0.55
_OFF_THE_LINE = 0.17
_MARGIN = 0.2
_CLEAR = 1.0  # before and after the word
_OTHER_LETTERS = (0.5, 1.5)
_STRIP = 32  # pixels high, in which the ink is judged
_TWO_SHADES = 0.8  # of the variance there, that lies between the ink and its ground
_INK_SHARES = (0.1, 0.6)  # of the strip


def lone_words(image: Array, blots: Array, scale: float) -> list[Array]:
    """Return the corners of each word. `blots` are the picture's letter-like ones, and `scale` is pixels per point."""
    _, _, widths, heights, _ = blots.T
    large = blots[(heights >= _LOWEST_LETTER * scale) & (widths <= _WIDEST_LETTER * heights)]
    if not _LETTERS[0] <= len(large) <= _MOST_BLOTS:
        return []
    words = []
    for group in components(range(len(large)), _neighbours(large)):
        quad = _along(large[group]) if _LETTERS[0] <= len(group) <= _LETTERS[1] else None
        if quad is not None and _stands_alone(large[group], blots) and _is_ink_on_a_ground(image, quad):
            words.append(quad)
    return words if len(words) <= _MOST_WORDS else []


def is_slanted(quad: Array) -> bool:
    across, down = quad[1] - quad[0]
    return bool(abs(down) > _SLANTED * across)


def _stands_alone(letters: Array, blots: Array) -> bool:
    """Return whether no other blot of their size is near the letters. If one is, they are part of a longer text."""
    height, (lefts, tops, widths, heights, _) = np.median(letters[:, 3]), blots.T
    start, stop = letters[:, :2].min(axis=0), (letters[:, :2] + letters[:, 2:4]).max(axis=0)
    is_level = (tops < stop[1]) & (tops + heights > start[1])
    is_near = (lefts < stop[0] + _CLEAR * height) & (lefts + widths > start[0] - _CLEAR * height)
    is_alike = (heights > _OTHER_LETTERS[0] * height) & (heights < _OTHER_LETTERS[1] * height)
    return int(np.count_nonzero(is_level & is_near & is_alike)) == len(letters)


def _centres(blots: Array) -> Array:
    return np.asarray(blots[:, :2] + blots[:, 2:4] / 2)


def _neighbours(blots: Array) -> list[tuple[int, int]]:
    """Return the pairs of blots of like height, of which the second follows the first closely."""
    (xs, ys), widths, heights = _centres(blots).T, blots[:, 2], blots[:, 3]
    across, down = xs - xs[:, None], ys - ys[:, None]
    lower, higher = np.minimum.outer(heights, heights), np.maximum.outer(heights, heights)
    is_close = across - np.add.outer(widths, widths) / 2 < _WIDEST_GAP * lower
    follows = is_close & (abs(down) < _STEEPEST * across) & (higher <= _LIKE_HEIGHT * lower)
    return list(zip(*(side.tolist() for side in follows.nonzero()), strict=True))


def _along(letters: Array) -> Array | None:
    """Return the corners around letters that stand on one straight line, or None if they don't."""
    centres, height = _centres(letters), float(np.median(letters[:, 3]))
    slope, offset = np.polyfit(centres[:, 0], centres[:, 1], 1)
    if abs(centres[:, 1] - slope * centres[:, 0] - offset).max() > _OFF_THE_LINE * height:
        return None
    along = np.array([1, slope]) / np.hypot(1, slope)
    down = np.array([-along[1], along[0]]) * (letters[:, 3].max() / 2 + _MARGIN * height)
    left, right = (
        letters[:, 0].min() - _MARGIN * height,
        (letters[:, 0] + letters[:, 2]).max() + _MARGIN * height,
    )
    start, stop = (np.array([x, slope * x + offset]) for x in (left, right))
    return np.array([start - down, stop - down, stop + down, start + down], np.float32)


def _is_ink_on_a_ground(image: Array, quad: Array) -> bool:
    """Return whether the strip has two clear shades, as print has and a photograph's details have not."""
    shades = grey(strip_along(image, quad, _STRIP))
    ink = ink_of(shades).view(np.uint8)
    share = float(ink.mean())
    contrast = cv2.mean(shades, ink)[0] - cv2.mean(shades, 1 - ink)[0]
    return _INK_SHARES[0] < share < _INK_SHARES[1] and share * (
        1 - share
    ) * contrast**2 > _TWO_SHADES * float(shades.var())
