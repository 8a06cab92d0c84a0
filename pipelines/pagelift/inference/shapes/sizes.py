"""Check a shape range against a graph, and fit sizes into it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pagelift.config.stages import StageName
from pagelift.config.values import ShapeRange, show_shape
from pagelift.records.errors import ConfigError

# A graph's inputs by name; None stands for a free dimension.
Signature = Mapping[str, tuple[int | None, ...]]


@dataclass(frozen=True)
class WantedRange:
    """A range for the image input. One that the user did not choose yields to the graph's fixed sizes."""

    stage: StageName
    range: ShapeRange
    chosen: bool

    def on(self, signature: Signature) -> ShapeRange:
        images = [dims for dims in signature.values() if len(dims) == 4]
        if len(images) != 1:
            raise ValueError(f"the graph has {len(images)} image inputs, not one")
        shapes = [list(self.range.min), list(self.range.opt), list(self.range.max)]
        for axis, fixed in enumerate(images[0]):
            if fixed is None:
                continue
            if self.chosen and not shapes[0][axis] <= fixed <= shapes[2][axis]:
                raise ConfigError(
                    f"stages.{self.stage}.shape: the model takes {show_shape(images[0])}, "
                    f"which is outside the range {self.range}"
                )
            for shape in shapes:
                shape[axis] = fixed
        return ShapeRange.model_validate(dict(zip(("min", "opt", "max"), shapes, strict=True)))


def input_shapes(signature: Signature, image: tuple[int, ...]) -> dict[str, tuple[int, ...]]:
    """Every input's shape, given the image's. The others hold a row for each image, such as its size."""
    return {
        name: image if len(dims) == 4 else (dims[0] or image[0], *(side or 2 for side in dims[1:]))
        for name, dims in signature.items()
    }


def allowed_sizes(low: int, high: int, step: int) -> Sequence[int]:
    """The lengths that one side may take: each multiple of `step` from `low` to `high`."""
    return range(-(-low // step) * step, high + 1, step) or [high]


def round_up(length: int, sizes: Sequence[int]) -> int:
    """The smallest of `sizes` that holds `length`, or else the largest."""
    return sizes[min(bisect_left(sizes, length), len(sizes) - 1)]


@dataclass(frozen=True)
class Tile:
    """Along one side: the model sees `size` pixels from `start`, and `keep` of its answer is used."""

    start: int
    size: int
    keep: range


def tiles(length: int, sizes: Sequence[int], overlap: int) -> list[Tile]:
    """Cover `length` with as few equal tiles as will do. The last may reach past the end."""
    if length <= sizes[-1]:
        return [Tile(0, round_up(length, sizes), range(length))]
    overlap = min(overlap, sizes[-1] // 2)
    count = -(-(length - overlap) // (sizes[-1] - overlap))
    size = round_up(-(-(length - overlap) // count) + overlap, sizes)
    starts = [index * (length - size) // (count - 1) for index in range(count)]
    seams = [0, *((starts[i] + size + starts[i + 1]) // 2 for i in range(count - 1)), length]
    return [Tile(start, size, range(seams[i], seams[i + 1])) for i, start in enumerate(starts)]
