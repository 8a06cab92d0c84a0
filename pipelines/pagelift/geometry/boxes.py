"""Boxes and intervals. The y axis points down."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")
_NO_TIE = 0.499  # from the nearest whole number
_new = tuple.__new__  # a named tuple's own constructor is a Python function, and takes twice as long


class Box(NamedTuple):
    """An axis-aligned rectangle.

    The most used methods use plain comparisons, which take half the time of `min` and `max`.
    """

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        x0, y0, x1, y1 = self
        return (x1 - x0) * (y1 - y0) if x1 > x0 and y1 > y0 else 0.0

    @property
    def cx(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def cy(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def centre(self) -> Box:
        return Box(self.cx, self.cy, self.cx, self.cy)

    @property
    def mirrored(self) -> Box:
        """The box with x and y exchanged, so that code for rows also works for columns."""
        x0, y0, x1, y1 = self
        return _new(Box, (y0, x0, y1, x1))

    def clip(self, other: Box) -> Box:
        (x0, y0, x1, y1), (u0, v0, u1, v1) = self, other
        sides = u0 if u0 > x0 else x0, v0 if v0 > y0 else y0, u1 if u1 < x1 else x1, v1 if v1 < y1 else y1
        return _new(Box, sides)

    def around(self, other: Box) -> Box:
        """The union of two boxes."""
        (x0, y0, x1, y1), (u0, v0, u1, v1) = self, other
        sides = u0 if u0 < x0 else x0, v0 if v0 < y0 else y0, u1 if u1 > x1 else x1, v1 if v1 > y1 else y1
        return _new(Box, sides)

    def grow(self, dx: float, dy: float | None = None) -> Box:
        dy = dx if dy is None else dy
        return _new(Box, (self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy))

    def scale(self, factor: float) -> Box:
        return Box(self.x0 * factor, self.y0 * factor, self.x1 * factor, self.y1 * factor)

    def shift(self, dx: float, dy: float) -> Box:
        return Box(self.x0 + dx, self.y0 + dy, self.x1 + dx, self.y1 + dy)

    def x_overlap(self, other: Box) -> float:
        """Return the length of the horizontal overlap, which is negative where there is a gap."""
        x0, x1, u0, u1 = self.x0, self.x1, other.x0, other.x1
        return (u1 if u1 < x1 else x1) - (u0 if u0 > x0 else x0)

    def y_overlap(self, other: Box) -> float:
        y0, y1, v0, v1 = self.y0, self.y1, other.y0, other.y1
        return (v1 if v1 < y1 else y1) - (v0 if v0 > y0 else y0)

    def touches(self, other: Box) -> bool:
        return self.x0 <= other.x1 and other.x0 <= self.x1 and self.y0 <= other.y1 and other.y0 <= self.y1

    def holds_centre_of(self, other: Box) -> bool:
        return (
            self.y0 <= (other.y0 + other.y1) / 2 <= self.y1
            and self.x0 <= (other.x0 + other.x1) / 2 <= self.x1
        )

    def share_in(self, other: Box) -> float:
        """Return the fraction of this box's area that lies in the other."""
        area = self.area
        return self.clip(other).area / area if area else float(other.holds_centre_of(self))

    def rotated_back(self, rotation: int) -> Box:
        """Rotate the box anticlockwise about the origin, which sets text upright that was turned by `rotation`."""
        if not rotation:
            return self
        box, turns = self, rotation % 360 // 90
        while turns:
            box, turns = Box(box.y0, -box.x1, box.y1, -box.x0), turns - 1
        return box


def union(boxes: Iterable[tuple[float, float, float, float]]) -> Box:
    """Return the bounding box of the boxes.

    This runs for every word, so it uses plain comparisons, which take half the time of `min` and `max`.
    """
    (left, top, right, bottom), *others = boxes
    for x0, y0, x1, y1 in others:
        if x0 < left:
            left = x0
        if y0 < top:
            top = y0
        if x1 > right:
            right = x1
        if y1 > bottom:
            bottom = y1
    return _new(Box, (left, top, right, bottom))


def rounded_within(box: Box, width: float, height: float) -> tuple[float, float, float, float]:
    """Clip a box to a page, and round its sides to hundredths."""
    x0, y0, x1, y1 = box
    return _rounded(x0, width), _rounded(y0, height), _rounded(x1, width), _rounded(y1, height)


def _rounded(side: float, most: float) -> float:
    side = most if side > most else side if side > 0 else 0.0
    nearest = round(hundredths := 100 * side)
    # Rounding to a number of places is slow, and gives another result only near a tie.
    return nearest / 100 if abs(hundredths - nearest) < _NO_TIE else round(side, 2)


def runs(items: Iterable[_T], extent: Callable[[_T], tuple[float, float]], gap: float = 0) -> list[list[_T]]:
    """Group items along one axis, starting a new group after each empty stretch longer than `gap`."""
    groups: list[list[_T]] = []
    reach = float("-inf")
    for (low, high), item in sorted([(extent(item), item) for item in items], key=itemgetter(0)):
        if low - reach > gap:
            groups.append([])
        groups[-1].append(item)
        if high > reach:
            reach = high
    return groups


def components(items: Sequence[_T], pairs: Iterable[tuple[int, int]]) -> list[list[_T]]:
    """Return the connected components of items linked by pairs of indexes, in the order of their first items."""
    parent = list(range(len(items)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    for first, second in pairs:
        first, second = root(first), root(second)
        if first < second:
            parent[second] = first
        else:
            parent[first] = second
    groups: dict[int, list[_T]] = {}
    for index, item in enumerate(items):
        groups.setdefault(root(index), []).append(item)
    return list(groups.values())


def touching(boxes: Sequence[Box]) -> Iterable[tuple[int, int]]:
    """The pairs of indexes whose boxes touch."""
    order = sorted(range(len(boxes)), key=lambda index: boxes[index].y0)
    ordered = [tuple(boxes[index]) for index in order]
    for place, (x0, _, x1, y1) in enumerate(ordered):
        for later in range(place + 1, len(order)):
            u0, v0, u1, _ = ordered[later]
            if v0 > y1:
                break
            if x0 <= u1 and u0 <= x1:
                yield order[place], order[later]


def weighted_median(pairs: Iterable[tuple[float, float]], default: float) -> float:
    weights: dict[float, float] = {}
    for value, weight in pairs:
        weights[value] = weights.get(value, 0) + weight
    ordered, remaining = sorted(weights.items()), sum(weights.values()) / 2
    for value, weight in ordered:
        remaining -= weight
        if remaining <= 0:
            return value
    return default
