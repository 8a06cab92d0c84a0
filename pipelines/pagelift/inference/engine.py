"""The interface through which a stage runs its model, in this process or in the engine process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pagelift.config.values import Shape, ShapeRange
from pagelift.geometry.arrays import Array
from pagelift.inference.backends.base import CacheState
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.shapes.planning import FRAME
from pagelift.inference.shapes.sizes import allowed_sizes, round_up
from pagelift.records.page import StageRun


class Frames(NamedTuple):
    """A recogniser's answer for one line: an entry for every few columns."""

    classes: Array  # the best of each frame
    scores: Array
    width: float  # of a frame, in pixels
    # The runner-up and its score, where the best is in doubt. Planned engines don't give these.
    rivals: Sequence[tuple[int, float]] = ()
    last_class: Array | None = None  # each frame's score for that, which is the space; nor do they give this


@dataclass(frozen=True)
class EngineInfo:
    record: StageRun
    state: CacheState
    range: ShapeRange
    shapes: tuple[Shape, ...]  # the planned ones, the smallest first; none where any size in range will do
    classes: int | None = None  # how many a recogniser's graph tells apart
    gives_warp: bool = False  # an unwarping graph answers with its grid, not with the flat picture

    def shape_for(self, picture: Array) -> Shape:
        """Return the batch shape for a channels-first picture. It depends on that picture alone."""
        channels, height, width = picture.shape
        for shape in self.shapes:
            if shape[2] == height and shape[3] >= width:
                return shape
        widths = allowed_sizes(self.range.min[3], self.range.max[3], FRAME)
        return self.range.min[0], channels, height, max(width, round_up(width, widths))


class Engine(Protocol):
    info: EngineInfo

    def __call__(self, x: Sequence[Array]) -> list[Array]:
        """Run the graph on tensors in the order of their inputs' names, as PaddleX's predictors call it."""

    def text_maps(self, tiles: Sequence[Array]) -> list[Array]:
        """Each pixel's probability of being text. A tile is 8-bit BGR planes of a size that the engine takes."""

    def frames(self, lines: Sequence[Array]) -> list[Frames]:
        """Read lines, each 8-bit BGR planes. The engine pads and batches them."""


@dataclass
class Model:
    folder: ModelFolder
    engine: Engine
    predictor: Any = None  # PaddleX's, for the stages that use one
    quick: Engine | None = None  # a recogniser's engine for first readings, if it has a faster one

    @property
    def info(self) -> EngineInfo:
        return self.engine.info

    def quickest(self) -> Model:
        return Model(self.folder, self.quick or self.engine)
