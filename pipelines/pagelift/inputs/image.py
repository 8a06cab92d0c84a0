"""Image files, as a viewer shows them."""

from __future__ import annotations

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps
from pillow_heif import register_heif_opener

from pagelift.config.settings import Limits
from pagelift.geometry.arrays import Array
from pagelift.geometry.canvas import ImageCanvas
from pagelift.inputs.base import InputFile
from pagelift.records.errors import InputError, LimitError, brief
from pagelift.records.state import SourcePage
from pagelift.system.files import must_not_stay_open

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "AVIF", "HEIF", "JPEG2000")
_ANIMATED = ("GIF", "WEBP", "PNG", "AVIF", "HEIF")
_SUBFILE_TYPE = 254  # a TIFF tag
_THUMBNAIL_OR_MASK = 0b101  # its bits
Image.MAX_IMAGE_PIXELS = None  # limits.pixels takes its place
register_heif_opener(thumbnails=False)


class ImageFile(InputFile):
    def __init__(self, path: Path, limits: Limits, password: str | None = None) -> None:
        super().__init__(path, limits, password)
        try:
            with warnings.catch_warnings(action="ignore"):
                source = io.BytesIO(path.read_bytes()) if must_not_stay_open(path) else path
                self._image = Image.open(source, formats=FORMATS)
        except Exception as error:  # Pillow's decoders raise all kinds
            raise InputError("the image is damaged or truncated") from error
        self._frames = self._tiff_pages() if self._image.format == "TIFF" else self._animation_frames()
        self.page_count = len(self._frames)

    def stored_picture(self) -> Image.Image:
        return self._image

    def page(self, number: int) -> SourcePage:
        pixels, aspect = self._pixels(number)
        return SourcePage(number, ImageCanvas(pixels), "px", aspect)

    def close(self) -> None:
        self._image.close()

    def _animation_frames(self) -> list[int]:
        if self._image.format not in _ANIMATED:  # a JPEG's further pictures are previews and depth maps
            return [0]
        try:
            return list(range(getattr(self._image, "n_frames", 1)))
        except Exception:  # cut short here: that page fails by name, and the others are read
            return list(range(self._image.tell() + 2))

    def _tiff_pages(self) -> list[int]:
        pages: list[int] = []
        for frame in range(1_000_000):
            try:
                with warnings.catch_warnings(action="ignore"):
                    self._image.seek(frame)
            except EOFError:
                break
            except Exception:
                return [*pages, frame]  # cut short here: that page fails by name, and the others are read
            if not self._image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                pages.append(frame)
        return pages or [0]

    def _pixels(self, number: int) -> tuple[Array, float]:
        """Return a page's RGB or grey pixels, and their aspect ratio (height to width)."""
        image = self._image
        try:
            with warnings.catch_warnings(action="ignore"):
                image.seek(self._frames[number - 1])
                if image.width * image.height > self.limits.pixels:
                    raise LimitError(
                        f"{image.width}x{image.height} is more than the limit of {self.limits.pixels:,} pixels; "
                        "raise it with --set limits.pixels="
                    )
                aspect = _pixel_aspect(image)
                orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
                sideways = orientation in (5, 6, 7, 8)
                upright = ImageOps.exif_transpose(image) if orientation != 1 else image  # it always copies
                return pixels_of(upright), 1 / aspect if sideways else aspect
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(f"the image is damaged or truncated ({brief(error, 80)})") from error


def _pixel_aspect(image: Image.Image) -> float:
    across, down = (float(value) for value in image.info.get("dpi") or image.info.get("aspect") or (1, 1))
    ratio = across / down if across > 0 and down > 0 else 1.0
    return ratio if 0.2 < ratio < 5 and abs(ratio - 1) > 0.05 else 1.0


def pixels_of(image: Image.Image) -> Array:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        levels = np.nan_to_num(np.asarray(image, np.float32))
        low, high = float(levels.min()), float(levels.max())
        levels = (levels - low) * (255 / (high - low)) if high > low else np.full_like(levels, 255)
        image = Image.fromarray(levels.astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        shade, alpha = np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))
        # White text on a transparent background was made for a dark page.
        seen = shade[alpha > 127]
        light_ink = 0 < seen.size < 0.3 * alpha.size and np.percentile(seen, 5) > 180
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black" if light_ink else "white"), image)
    if image.mode in ("1", "L"):  # most scans, which take a third of the memory this way
        return np.asarray(image if image.mode == "L" else image.convert("L"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
