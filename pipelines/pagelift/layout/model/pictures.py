"""Add a node for each picture to a page's graph, so that the page model can tell figures from decoration."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pagelift.geometry.arrays import Array, matrix
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import window
from pagelift.geometry.rules import Rules
from pagelift.networks.running import Graph
from pagelift.networks.wording import Phrases, squashed

PICTURE = 8  # the place of the nearest picture among a node's neighbours
LOOKS = 6  # numbers that describe a picture's pixels
_SAMPLES = 48  # pixels along each side of a picture, roughly
_SHADE_STEP = 16
_WHITE = 255
_REACH = 5.0  # ems from a node to its nearest picture
_FAR = 60.0  # ems; it stands for "none"
_FEATURES = LOOKS + 21


def looks_of(preview: Array, pictures: Sequence[Box]) -> Array:
    """Return each picture's detail, flatness, variety of shades, contrast, saturation and darkness."""
    looks = np.zeros((len(pictures), LOOKS), np.float32)
    for row, box in zip(looks, pictures, strict=True):
        pixels = preview[window(box)]
        pixels = pixels[:: 1 + len(pixels) // _SAMPLES, :: 1 + pixels.shape[1] // _SAMPLES]
        if min(pixels.shape[:2]) > 1:
            planes = pixels.transpose(2, 0, 1).astype(float, "C")
            shades = planes.mean(axis=0)
            shares = np.bincount((shades / _SHADE_STEP).astype(int).ravel()) / shades.size
            row[:] = (
                2 * min((np.abs(np.diff(shades, axis=axis)) > _SHADE_STEP).mean() for axis in (0, 1)),
                shares.max(),
                -shares @ np.log(shares + 1e-9) / 2,
                3 * shades.std() / _WHITE,
                3 * np.ptp(planes, axis=0).mean() / _WHITE,
                1 - shades.mean() / _WHITE,
            )
    return looks


def with_pictures(
    graph: Graph, phrases: Phrases, pictures: Sequence[Box], looks: Array, rules: Rules, page: Box
) -> Graph:
    """Put the pictures' nodes after those of the lines. Each node gains its nearest picture as a neighbour,
    and a picture makes a group with the lines in it."""
    assert graph.words is not None
    count, total = len(phrases.lines), len(phrases.lines) + len(pictures)
    features, groups = _padded(graph.features, total, _FEATURES + 1, 0), _padded(graph.groups, total, 1, 0)
    neighbours, words = _padded(graph.neighbours, total, 1, -1), _padded(graph.words, total, 0, -1)
    if pictures:
        boxes, own = matrix(pictures) / phrases.em, np.arange(count, total)
        gaps = _gaps(np.vstack([phrases.boxes, boxes]), boxes)
        is_inside = _centres_in(phrases.boxes, boxes)
        areas = np.prod(np.abs(boxes[:, 2:] - boxes[:, :2]), axis=1)
        # Of the pictures that a line is in, the smallest counts as the nearest.
        distances = gaps.max(axis=0).clip(0)
        distances[:count] = np.where(is_inside, -1 / (1 + areas), distances[:count])
        distances[own, own - count] = _FAR
        nearest, distance = distances.argmin(axis=1) + count, distances.min(axis=1)
        neighbours[:, PICTURE] = np.where(distance < _REACH, nearest, -1)
        groups[:count, -1], groups[count:] = np.where(distance < 0, nearest, 0)[:count], own[:, None]
        neighbours[count:, :PICTURE], around = _lines_around(phrases, gaps[:, :count], is_inside)
        columns = [
            *_sizes_and_places(boxes, np.array(page) / phrases.em),
            *_contents(phrases, is_inside, areas),
            *(
                np.log1p(_centres_in(matrix(some) / phrases.em, boxes).sum(axis=0)) / 2
                for some in (rules.across, rules.down)
            ),
            *squashed(around),
            *looks.T,
        ]
        features[count:, -_FEATURES - 1 : -1] = np.array(columns).T
        features[:, -1] = np.exp(-distance.clip(0) / 2)
    return Graph(features, neighbours, groups, words)


def _padded(values: Array, rows: int, more_columns: int, filler: int) -> Array:
    padded = np.full((rows, values.shape[1] + more_columns), filler, values.dtype)
    padded[: len(values), : values.shape[1]] = values
    return padded


def _gaps(boxes: Array, pictures: Array) -> Array:
    """Return how far each box lies left of, right of, above and below each picture."""
    x0, y0, x1, y1 = boxes.T[:, :, None]
    u0, v0, u1, v1 = pictures.T[:, None, :]
    return np.array([u0 - x1, x0 - u1, v0 - y1, y0 - v1])


def _centres_in(boxes: Array, pictures: Array) -> Array:
    (x, y), (u0, v0, u1, v1) = (boxes[:, :2] + boxes[:, 2:]).T[:, :, None] / 2, pictures.T
    return np.asarray((u0 < x) & (x < u1) & (v0 < y) & (y < v1))


def _lines_around(phrases: Phrases, gaps: Array, is_inside: Array) -> tuple[Array, Array]:
    """Return each picture's nearest line on each side and four of the lines in it; and the gaps to the former."""
    in_line = gaps[2:].max(axis=0) < 0, gaps[:2].max(axis=0) < 0
    sides = [
        np.where(in_line[side // 2] & ~is_inside & (gap > -1), gap, _FAR) for side, gap in enumerate(gaps)
    ]
    x0, y0, x1, y1 = phrases.boxes.T
    inner = [np.where(is_inside, key[:, None] - key.max(), _FAR) for key in (y0, -y0, x0 - x1, y0 - y1)]
    costs = np.array(sides + inner)
    return np.where(costs.min(axis=1) < _FAR, costs.argmin(axis=1), -1).T, costs[:4].min(axis=1)


def _sizes_and_places(boxes: Array, page: Array) -> list[Array]:
    sizes, page_size = np.abs(boxes[:, 2:] - boxes[:, :2]), page[2:] - page[:2]
    return [
        np.ones(len(boxes)),
        np.full(len(boxes), np.log(len(boxes)) / 2),
        *squashed(sizes.T),
        *(sizes / page_size).T,
        np.log((sizes[:, 0] + 0.1) / (sizes[:, 1] + 0.1)) / 2,
        *np.sqrt(np.abs(boxes - page) / np.tile(page_size, 2)).T,
    ]


def _contents(phrases: Phrases, is_inside: Array, areas: Array) -> list[Array]:
    covered = np.prod(phrases.boxes[:, 2:] - phrases.boxes[:, :2], axis=1) @ is_inside
    lengths, counts = np.array([len(line.text) for line in phrases.lines]), is_inside.sum(axis=0)
    return [
        np.log1p(counts) / 2,
        2 * np.sqrt((covered / (areas + 0.1)).clip(0, 1)),
        np.log1p(lengths @ is_inside / counts.clip(1)) / 2,
        lengths @ is_inside / lengths.sum(),
    ]
