"""Add an image to a PDF as a page, losslessly."""

from __future__ import annotations

import io
import struct

import pymupdf
from PIL import ExifTags, Image, TiffImagePlugin

from pagelift.geometry.canvas import ImageCanvas
from pagelift.inputs.base import InputFile
from pagelift.writers.searchable.jpeg import without_metadata
from pagelift.writers.searchable.objects import add_object, draw_last

_USUAL_DPI = 200  # for an image that states none
_LEAST_DPI = 50  # no scanner would state less
_LONGEST_SIDE = 14_400  # points; the most that readers allow
_COLOUR_SPACES = {"L": "/DeviceGray", "RGB": "/DeviceRGB"}
# For each of Exif's orientations, the matrix that shows the stored picture upright in the unit square.
_ORIENTATIONS = {
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}
_UNCHANGED = "1 0 0 1 0 0"


def add_page(document: pymupdf.Document, file: InputFile, number: int) -> None:
    """Add a page that is a picture to the end of a PDF."""
    source = file.page(number)
    assert isinstance(source.canvas, ImageCanvas)
    shown, aspect = Image.fromarray(source.canvas.pixels), source.pixel_aspect
    stored = file.stored_picture() or shown
    turn = _UNCHANGED
    if stored.format in ("JPEG", "MPO") and stored.mode in _COLOUR_SPACES:
        xref = _add_image(document, stored, "/Filter/DCTDecode", without_metadata(file.path.read_bytes()))
        turn = _ORIENTATIONS.get(stored.getexif().get(ExifTags.Base.Orientation, 1), _UNCHANGED)
    elif stored.mode == "1":
        xref = _add_fax(document, shown.convert("1"))
    else:
        xref = _add_png(document, shown)
    dpi = float((stored.info.get("dpi") or (0,))[0])
    width, height = shown.width, shown.height * aspect
    scale = min(72 / (dpi if dpi >= _LEAST_DPI else _USUAL_DPI), _LONGEST_SIDE / max(width, height))
    page = document.new_page(width=width * scale, height=height * scale)
    commands = f"q {page.rect.width:.4f} 0 0 {page.rect.height:.4f} 0 0 cm {turn} cm /Scan Do Q"
    draw_last(page, commands, "XObject", "Scan", xref)


def _add_image(document: pymupdf.Document, image: Image.Image, compression: str, data: bytes) -> int:
    keys = (
        f"/Type/XObject/Subtype/Image/Width {image.width}/Height {image.height}"
        f"/ColorSpace{_COLOUR_SPACES.get(image.mode, '/DeviceGray')}/BitsPerComponent {1 if image.mode == '1' else 8}"
    )
    return add_object(document, keys + compression, data)


def _add_fax(document: pymupdf.Document, image: Image.Image) -> int:
    """Add a bilevel image with CCITT Group 4 compression, and return its xref.

    Pillow writes Group 4 only into a TIFF, so the data is taken from that file's single strip.
    """
    file = io.BytesIO()
    image.save(file, "TIFF", compression="group4", strip_size=image.width * image.height)
    tags = TiffImagePlugin.TiffImageFile(io.BytesIO(file.getvalue())).tag_v2
    (start,), (length,) = tags[TiffImagePlugin.STRIPOFFSETS], tags[TiffImagePlugin.STRIPBYTECOUNTS]
    compression = (
        f"/Filter/CCITTFaxDecode/DecodeParms<</K -1/BlackIs1 true/Columns {image.width}/Rows {image.height}>>"
    )
    return _add_image(document, image, compression, file.getvalue()[start : start + length])


def _add_png(document: pymupdf.Document, image: Image.Image) -> int:
    """Add an image with Flate compression, reusing a PNG's compressed rows, and return its xref."""
    file, rows = io.BytesIO(), []
    image.save(file, "PNG")
    file.seek(8)  # past the signature
    while header := file.read(8):
        length, kind = struct.unpack(">I4s", header)
        content = file.read(length + 4)[:length]  # a checksum follows it
        if kind == b"IDAT":
            rows.append(content)
    compression = (
        f"/Filter/FlateDecode/DecodeParms<</Predictor 15/Colors {len(image.mode)}/Columns {image.width}>>"
    )
    return _add_image(document, image, compression, b"".join(rows))
