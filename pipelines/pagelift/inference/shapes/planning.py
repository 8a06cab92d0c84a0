"""The short, fixed list of shapes that a model runs at on a GPU.

cuDNN plans every convolution anew for each shape that it meets, which takes a tenth of a second at best.
So the shapes are chosen once, from the range and the memory ceiling, and inputs are fitted to them.
"""

from __future__ import annotations

from pagelift.config.settings import STRIDE
from pagelift.config.stages import StageModel
from pagelift.config.values import Shape, ShapeRange
from pagelift.inference.shapes.sizes import allowed_sizes, round_up

FRAME = 8  # a recogniser gives one answer for this many columns
# Line widths, as multiples of the range's optimal width. With the default of 640, cells and labels take
# the first two, and lines of prose the others. With more than five, every batch became slower.
_WIDTHS = (0.25, 0.5, 1, 1.5, 2)
# A small batch takes a GPU almost as long as a large one, so a batch holds this many optimal ones.
_BATCH_FACTOR = 2
# Bytes that a run needs for each pixel of its input. The recogniser's go mostly to its 18,710 classes.
_BYTES_PER_PIXEL = {"map": 400, "frames": 700}
# The share of the memory ceiling that one run may take. The rest is for weights, and for blocks that
# other shapes have left in the runtime's pool.
_RUN_SHARE = 1 / 3
_LEAST_TILE_SIDE = 3 * STRIDE


def plan_shapes(
    kind: StageModel, bounds: ShapeRange, memory: int | None, batch_pixels: int
) -> tuple[Shape, ...]:
    """A model's shapes, the smallest first. `memory` is the ceiling for all models, in bytes."""
    if kind.answer == "tensors":
        return _whole_pictures(kind, bounds)
    most_pixels = memory * _RUN_SHARE / _BYTES_PER_PIXEL[kind.answer] if memory else float("inf")
    if kind.answer == "map":
        return _tiles(kind, bounds, most_pixels)
    return _line_batches(bounds, min(most_pixels, batch_pixels))


def _whole_pictures(kind: StageModel, bounds: ShapeRange) -> tuple[Shape, ...]:
    batch, (_, channels, height, width) = bounds.min[0], bounds.opt
    if not kind.any_side_up:
        return ((batch, channels, height, width),)
    heights, widths = (allowed_sizes(bounds.min[axis], bounds.max[axis], STRIDE) for axis in (2, 3))
    sizes = {
        (round_up(down, heights), round_up(across, widths))
        for down, across in ((height, width), (width, height))
    }
    return tuple((batch, channels, down, across) for down, across in sorted(sizes))


def _tiles(kind: StageModel, bounds: ShapeRange, most_pixels: float) -> tuple[Shape, ...]:
    _, channels, height, width = bounds.opt
    shrink = min(1.0, (most_pixels / (height * width)) ** 0.5)

    def side(axis: int, scale: float) -> int:
        low = min(max(bounds.min[axis], _LEAST_TILE_SIDE), bounds.max[axis])
        sizes = allowed_sizes(low, bounds.max[axis], STRIDE)
        return round_up(int(bounds.opt[axis] * scale) // STRIDE * STRIDE, sizes)

    scales = (shrink / 2, shrink) if kind.has_small_shape else (shrink,)
    return tuple(sorted({(bounds.min[0], channels, side(2, scale), side(3, scale)) for scale in scales}))


def _line_batches(bounds: ShapeRange, most_pixels: float) -> tuple[Shape, ...]:
    usual_lines, channels, height, usual_width = bounds.opt
    # A range whose optimal width is tiny would cut every line into letters.
    usual_width = max(usual_width, 4 * height)
    columns = int(min(_BATCH_FACTOR * usual_lines * usual_width, most_pixels / height))
    widest = min(bounds.max[3], max(columns, bounds.min[3], 2 * height))
    sizes = allowed_sizes(bounds.min[3], widest, FRAME)
    most_lines = min(bounds.max[0], _BATCH_FACTOR * usual_lines)
    return tuple(
        (max(bounds.min[0], min(most_lines, columns // width)), channels, height, width)
        for width in sorted({round_up(round(share * usual_width), sizes) for share in _WIDTHS})
    )
