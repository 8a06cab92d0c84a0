"""The page with its blocks outlined, labelled and numbered in reading order."""

from __future__ import annotations

import io

from PIL import Image, ImageDraw, ImageFont

from pagelift.records.page import NOWHERE, BlockType, Page, page_stem
from pagelift.writers.views import PageView

COLOURS: dict[BlockType, str] = {
    "heading": "#c2185b",
    "paragraph": "#1565c0",
    "list_item": "#00838f",
    "table": "#2e7d32",
    "figure": "#e65100",
    "caption": "#8d6e00",
    "formula": "#6a1b9a",
    "code": "#37474f",
    "footnote": "#5d4037",
    "header": "#757575",
    "footer": "#757575",
    "seal": "#c62828",
}


def page_files(view: PageView) -> dict[str, bytes]:
    return {f"{page_stem(view.page.page)}-overlay.png": _overlay_png(view.page, view.picture(view.page))}


def _overlay_png(page: Page, jpeg: bytes) -> bytes:
    out = io.BytesIO()
    draw_overlay(page, Image.open(io.BytesIO(jpeg))).save(out, "PNG", compress_level=1)
    return out.getvalue()


def draw_overlay(page: Page, picture: Image.Image) -> Image.Image:
    picture = picture.convert("RGB")
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(13)
    scales = (picture.width / page.width, picture.height / page.height) * 2
    for number, block in enumerate(page.blocks, 1):
        if block.bbox == NOWHERE:
            continue
        colour = COLOURS[block.type]
        for cell in block.cells or ():
            pen.rectangle(
                [side * scale for side, scale in zip(cell.bbox, scales, strict=True)], outline=colour
            )
        x0, y0, x1, y1 = (side * scale for side, scale in zip(block.bbox, scales, strict=True))
        pen.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), fill=f"{colour}14", outline=colour, width=2)
        label = f"{number} {block.type}"
        width = pen.textlength(label, font) + 6
        # In the margin where there is room, so that the label hides no text.
        x, y = (
            (x0 - width - 2, y0 - 2)
            if x0 > width + 2 and x0 < 0.2 * picture.width
            else (max(x0, x1 + 2 - width), max(0, y0 - 17))
        )
        pen.rectangle((x, y, x + width, y + 15), fill=colour)
        pen.text((x + 3, y), label, fill="white", font=font)
    return picture
