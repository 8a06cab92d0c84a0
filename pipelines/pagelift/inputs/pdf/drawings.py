"""A PDF page's vector paths, sorted into straight shapes and the rest."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pagelift.geometry.boxes import Box, components, touching
from pagelift.geometry.rules import sides
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.paths import DrawnPath, for_each_path

_STRAIGHT = 0.6  # points by which a rule's ends may differ
_THIN = 3.0  # points across a line
_SMALLEST_DOT = 1.5  # points
_LOWEST_LETTER = 2  # points
_LARGEST_LETTER = 60  # points
_TALLEST_NARROW_LETTER = 12  # points
_WIDEST_WORD = 600  # points
_MOST_CURVES = 20_000  # more are taken as one cluster, since grouping them would take long
_LETTERING_PARTS = 150  # strokes, as a dozen letters have
_LETTERING_LENGTH = 6  # times its height
_RECTANGLE_PARTS = 5  # the most strokes in which a filled rectangle is drawn


@dataclass
class Drawings:
    lines: list[Box] = field(default_factory=list)  # level or upright ones, which may be rules
    fills: list[Box] = field(default_factory=list)  # rectangles, whose edges may serve as rules
    curves: list[Box] = field(default_factory=list)  # the extent of every other path
    outlines: list[Box] = field(default_factory=list)  # the extent of every path that is no line
    lettering: list[Box] = field(default_factory=list)  # curves that may each be a whole line of text

    @cached_property
    def clusters(self) -> list[list[Box]]:
        """The curves that are of a letter's or a word's size, in groups of neighbours."""
        small = [
            box
            for box in self.curves
            if _LOWEST_LETTER < box.height < _LARGEST_LETTER and box.width < _WIDEST_WORD
        ]
        return (
            components(small, touching(list(map(with_margin, small))))
            if len(small) < _MOST_CURVES
            else [small]
        )

    def __len__(self) -> int:
        return len(self.lines) + len(self.fills) + len(self.curves)


def with_margin(lettering: Box) -> Box:
    """Return the box with room for a word space on each side, and for accents."""
    return lettering.grow(lettering.height, 4)


def read_drawings(canvas: PdfCanvas, has_paths: bool = True) -> Drawings:
    """Return a page's vector paths, classified by shape. They are not looked for if `has_paths` is False."""
    reader = _Reader(canvas)
    if has_paths:
        # One path at a time takes half as long as a list of them all.
        for_each_path(canvas.page, canvas.commands, reader.take)
        reader.close()
    return reader.found


class _Reader:
    def __init__(self, canvas: PdfCanvas) -> None:
        # Ghostscript and dvips draw a rule, or a fraction's bar, as one stretched pixel.
        self.found = Drawings(lines=[box for box, pixels in canvas.images if pixels == 1 and _is_thin(box)])
        self._matrix, self._bounds = tuple(canvas.page.rotation_matrix * canvas.matrix), canvas.bounds
        self._last: DrawnPath | None = None

    def take(self, path: DrawnPath) -> None:
        """Classify the previous path, or merge it with this one.

        A shape with an outline comes twice: filled ("f"), and then stroked ("s").
        """
        last = self._last
        if last and (last["type"], path["type"]) == ("f", "s") and last["items"] == path["items"]:
            path["type"] = "fs"
        elif last:
            self._sort(last)
        self._last = path

    def close(self) -> None:
        if self._last:
            self._sort(self._last)

    def _placed(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        a, b, c, d, e, f = self._matrix
        x0, y0, x1, y1 = a * x0 + c * y0 + e, b * x0 + d * y0 + f, a * x1 + c * y1 + e, b * x1 + d * y1 + f
        if x0 <= x1 and y0 <= y1:
            return Box(x0, y0, x1, y1)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def _sort(self, path: DrawnPath) -> None:
        found, whole, items = self.found, self._placed(*path["rect"]), path["items"]
        if not items or not whole.touches(self._bounds):
            return
        if min(whole.width, whole.height) > _SMALLEST_DOT:
            scale = abs(self._matrix[0] + self._matrix[1])
            found.outlines.append(whole.grow((path.get("width") or 0) / 2 * scale))
        is_free_form, filled = items[0][0] != "re", path["type"] == "f"
        if is_free_form and _is_thin(whole):  # as most paths are, so their parts are not looked at
            is_short = _THIN < whole.height < _TALLEST_NARROW_LETTER and whole.width > 1
            is_a_letter = filled and is_short and not all(map(_straight, items))
            (found.curves if is_a_letter else found.lines).append(whole)
            return
        is_plain = all(map(_straight, items))
        parts: Iterable[Box] = (self._placed(*edges) for edges in map(_straight, items) if edges)
        if is_free_form and is_plain and filled and len(items) <= _RECTANGLE_PARTS:
            parts = [whole]
        elif not is_plain or (filled and is_free_form):
            found.curves.append(whole)
            is_a_line = whole.height < min(_LARGEST_LETTER, whole.width / _LETTERING_LENGTH)
            if filled and len(items) >= _LETTERING_PARTS and is_a_line:
                found.lettering.append(whole)
            # A frame with round corners still has its sides.
            parts = parts if max(whole.width, whole.height) > _LARGEST_LETTER else []
        for part in parts:
            if _is_thin(part):
                found.lines.append(part)
            elif filled:
                found.fills.append(part)
            else:
                found.lines += sides(part)


def _is_thin(box: Box) -> bool:
    return min(box.width, box.height) <= _THIN


def _straight(item: tuple[Any, ...]) -> tuple[float, ...] | None:
    if item[0] == "re":
        return tuple(item[1])
    if item[0] == "c":
        return None
    xs, ys = zip(*(item[1] if item[0] == "qu" else item[1:]), strict=True)
    x0, y0, x1, y1 = min(xs), min(ys), max(xs), max(ys)
    upright_quad = item[0] == "qu" and all(min(x - x0, x1 - x) < _STRAIGHT for x in xs)
    level = upright_quad or min(x1 - x0, y1 - y0) < _STRAIGHT
    return (x0, y0, x1, y1) if level else None
