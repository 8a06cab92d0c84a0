"""A page as something that can be drawn at any scale, whatever file it came from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.geometry.imaging import rescale, rgb, window


class Canvas(Protocol):
    @property
    def bounds(self) -> Box: ...

    def draw(self, scale: float, part: Box | None = None) -> Array:
        """Render the page or `part` as RGB, at `scale` pixels per unit. The caller must not change the result."""

    def scale_for_ocr(self, dpi: int) -> float:
        """Return the scale at which to render for OCR, in pixels per unit."""


@dataclass(frozen=True)
class ImageCanvas:
    pixels: Array  # RGB or grey
    scale: float = 1.0  # pixels to a unit

    @property
    def bounds(self) -> Box:
        return Box(0, 0, self.pixels.shape[1] / self.scale, self.pixels.shape[0] / self.scale)

    def draw(self, scale: float, part: Box | None = None) -> Array:
        pixels = self.pixels[window(part, self.scale)] if part else self.pixels
        return rgb(rescale(pixels if pixels.size else self.pixels[:1, :1], scale / self.scale))

    def scale_for_ocr(self, dpi: int) -> float:
        return self.scale
