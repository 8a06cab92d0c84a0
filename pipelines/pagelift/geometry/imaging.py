"""Basic operations on RGB arrays."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from pagelift.geometry.arrays import IMAGENET_DEVIATION, IMAGENET_MEAN, Array
from pagelift.geometry.boxes import Box

_LARGE_PICTURE = 1e6  # pixels
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def resize(image: Array, width: int, height: int) -> Array:
    if image.shape[:2] == (height, width):
        return image
    if (
        image.shape[0] * image.shape[1] > _LARGE_PICTURE
        and image.shape[0] >= 2 * height
        and image.shape[1] >= 2 * width
    ):
        return _reduce(image, width, height)
    shrinks = width * height < 0.5 * image.shape[0] * image.shape[1]
    result: Array = cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
    return result


def _reduce(image: Array, width: int, height: int) -> Array:
    """Downscale an image by halving it repeatedly, and interpolating the rest.

    OpenCV averages areas many times faster by exact halves.
    """
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    result: Array = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    return result


def rescale(image: Array, scale: float) -> Array:
    return resize(image, max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))


def normalise(image: Array, mean: Sequence[float] | None, deviation: Sequence[float] | None) -> Array:
    """Normalise an image to a float32 batch of one, channels first. The default statistics are ImageNet's."""
    batch = np.empty((1, 3, *image.shape[:2]), np.float32)
    mean, deviation = mean or IMAGENET_MEAN, deviation or IMAGENET_DEVIATION
    for channel in range(3):
        np.multiply(image[:, :, channel], np.float32(1 / 255 / deviation[channel]), out=batch[0, channel])
        batch[0, channel] -= np.float32(mean[channel] / deviation[channel])
    return batch


def bgr_planes(image: Array) -> Array:
    """Convert an RGB or grey image to BGR with channels first, as Paddle's text models take it."""
    return np.stack(cv2.split(image)[::-1] if image.ndim == 3 else [image] * 3)


def grey(image: Array) -> Array:
    result: Array = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    return result


def rgb(image: Array) -> Array:
    result: Array = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if image.ndim == 2 else image
    return result


def grey_if_colourless(image: Array) -> Array:
    """Convert an image to one channel if it has no colour, as most scans don't. That is a third of the work."""
    red, green, blue = cv2.split(np.ascontiguousarray(image[::4, ::4]))
    return grey(image) if np.array_equal(red, green) and np.array_equal(green, blue) else image


def ink_of(strip: Array) -> Array:
    """Return the ink mask of a strip of text, whether it is dark on light or light on dark."""
    _, dark = cv2.threshold(grey(strip), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    dark_rim = (np.count_nonzero(dark[0]) + np.count_nonzero(dark[-1])) / (2 * dark.shape[1])
    ink: Array = dark == (dark_rim + np.count_nonzero(dark) / dark.size < 1)
    return ink


def paper_colour(image: Array) -> list[int]:
    """Return the median of each channel. NumPy's stable sort of bytes is a radix sort, and takes linear time."""
    step = max(1, min(image.shape[:2]) // 64)
    sample = image[::step, ::step]
    planes = np.sort(sample.reshape(len(sample) * sample.shape[1], -1).T, kind="stable")
    lower, upper = planes[:, (planes.shape[1] - 1) // 2].tolist(), planes[:, planes.shape[1] // 2].tolist()
    return [(low + high) // 2 for low, high in zip(lower, upper, strict=True)]


def median_shade(shades: Array, mask: Array | None = None) -> float:
    """The median of 8-bit values, from their histogram, which is faster than sorting them."""
    counts = cv2.calcHist([shades], [0], mask, [256], [0, 256]).ravel().cumsum(dtype=np.float64)
    middle = counts.searchsorted([(counts[-1] + 1) // 2, counts[-1] // 2 + 1])
    return float(middle[0] + middle[1]) / 2


def window(box: Box, scale: float = 1) -> tuple[slice, slice]:
    """Return the row and column slices of a box's pixels."""
    x0, y0, x1, y1 = box
    return (
        slice(int(y0 * scale) if y0 > 0 else 0, math.ceil(y1 * scale) if y1 > 0 else 0),
        slice(int(x0 * scale) if x0 > 0 else 0, math.ceil(x1 * scale) if x1 > 0 else 0),
    )


def erase(image: Array, boxes: Iterable[Box]) -> None:
    """Paint over each box in the colour of its background."""
    pixel = image.itemsize * math.prod(image.shape[2:])  # bytes
    for box in boxes:
        if (part := image[window(box)]).size:
            # Nearly always, the rows above and below the text are of one colour.
            top = part[0].tobytes()
            if not (len(part) > 2 and top == part[-1].tobytes() and top[pixel:] == top[:-pixel]):
                corner = np.array(part[0, 0], float, ndmin=1)
                alike = cv2.inRange(part, corner, corner)
                part[0] = part[0, 0] if 2 * cv2.countNonZero(alike) > alike.size else paper_colour(part)
            part[1:] = part[0]  # far quicker than a pixel at a time


def rotate_back(image: Array, rotation: int) -> Array:
    """Rotate an image anticlockwise by a multiple of 90 degrees. OpenCV does that 20 times as fast as NumPy."""
    result: Array = cv2.rotate(image, _TURNS[rotation % 360]) if rotation % 360 else image
    return result


def strip_along(image: Array, quad: Array, height: int) -> Array:
    """Crop the rotated rectangle `quad` from the image, as a horizontal strip about `height` pixels high."""
    corners = quad.tolist()
    length, thickness = (max(1.0, math.dist(corners[i], corners[0])) for i in (1, 3))
    # Warping samples points, so large text is cut at its own size and left to `resize` to average down.
    scale = height / thickness if thickness < 1.5 * height else 1.0
    size = max(1, round(length * scale)), max(1, round(thickness * scale))
    # OpenCV can't warp from a picture of more than 32767 pixels a side.
    low = np.clip(np.floor(quad.min(axis=0)).astype(int) - 2, 0, np.array(image.shape[1::-1]) - 1)
    high = np.maximum(np.ceil(quad.max(axis=0)).astype(int) + 2, low + 1)
    source = np.float32(quad[[0, 1, 3]] - low - 0.5)
    matrix = cv2.getAffineTransform(source, np.array([(0, 0), (size[0], 0), (0, size[1])], np.float32) - 0.5)
    part = image[low[1] : high[1], low[0] : high[0]]
    strip: Array = cv2.warpAffine(part, matrix, size, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return strip
