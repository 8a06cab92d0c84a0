"""Check a shape range against a graph, and fit sizes into it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pagelift.config.values import ShapeRange, show_shape
from pagelift.core.errors import ConfigError

# A graph's inputs by name; None stands for a free dimension.
Signature = Mapping[str, tuple[int | None, ...]]
Bounds = tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Wanted:
    """A range for the image input. One that the user did not choose yields to the graph's fixed sizes."""

    stage: str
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

    def for_every_input(self, signature: Signature) -> dict[str, Bounds]:
        """Published ranges leave inputs out. The others hold one row per image, so they follow its batch."""
        image = self.on(signature)

        def bound(dims: tuple[int | None, ...], shape: tuple[int, ...]) -> tuple[int, ...]:
            if len(dims) == 4:
                return shape
            return tuple(fixed or (shape[0] if axis == 0 else 2) for axis, fixed in enumerate(dims))

        return {
            name: (bound(dims, image.min), bound(dims, image.opt), bound(dims, image.max))
            for name, dims in signature.items()
        }


def allowed_sizes(low: int, best: int, high: int, step: int, few: bool) -> list[int]:
    """The lengths that one side may take: each multiple of `step`, or for a GPU just a few.

    A GPU runtime plans and allocates anew for every shape it meets, so there the sizes double.
    """
    sizes = list(range(-(-low // step) * step, high + 1, step)) or [high]
    if not few:
        return sizes
    targets = (best // 4, best // 2, best, best * 2, high)
    return sorted({round_up(target, sizes) for target in targets})


def round_up(length: int, sizes: list[int]) -> int:
    """The smallest of `sizes` that holds `length`, or else the largest."""
    return next((size for size in sizes if size >= length), sizes[-1])


@dataclass(frozen=True)
class Tile:
    """Along one side: the model sees `size` pixels from `start`, and `keep` of its answer is used."""

    start: int
    size: int
    keep: range


def tiles(length: int, sizes: list[int], overlap: int) -> list[Tile]:
    """Cover `length` with as few equal tiles as will do. The last may reach past the end."""
    if length <= sizes[-1]:
        return [Tile(0, round_up(length, sizes), range(length))]
    overlap = min(overlap, sizes[-1] // 2)
    count = -(-(length - overlap) // (sizes[-1] - overlap))
    size = round_up(-(-(length - overlap) // count) + overlap, sizes)
    starts = [index * (length - size) // (count - 1) for index in range(count)]
    seams = [0, *((starts[i] + size + starts[i + 1]) // 2 for i in range(count - 1)), length]
    return [Tile(start, size, range(seams[i], seams[i + 1])) for i, start in enumerate(starts)]
