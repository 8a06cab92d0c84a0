"""The files that one parsed page becomes."""

from __future__ import annotations

import io
from collections.abc import Collection

import cv2
from PIL import Image

from pagelift.batch.names import JSON_COPY, PICTURE, page_stem
from pagelift.batch.tasks import Format
from pagelift.core.arrays import Array
from pagelift.pipeline import Parsed
from pagelift.writers.markdown import page_markdown
from pagelift.writers.overlay import draw_overlay
from pagelift.writers.tables import as_csv

_PICTURE_SIDE = 1400  # pixels along a page's long side, unless it is a strip


def page_files(parsed: Parsed, formats: Collection[Format], keep_headers: bool) -> dict[str, bytes]:
    """By path within the document's folder. This also names the saved pictures in the record."""
    page, stem = parsed.page, page_stem(parsed.page.page)
    files: dict[str, bytes] = {}
    if "json" in formats or "md" in formats:
        for index, block in enumerate(page.blocks):
            if block.type in ("figure", "formula", "seal"):
                block.image = f"figures/{stem}-{len(files) + 1}.png"
                files[block.image] = _png(parsed.picture_of(index))
    if "md" in formats:
        files[f"{stem}.md"] = page_markdown(page, keep_headers).encode()
    if "csv" in formats:
        for number, cells in enumerate((block.cells for block in page.blocks if block.cells), 1):
            files[f"tables/{stem}-{number}.csv"] = as_csv(cells)
    if "overlay" in formats or "html" in formats:
        short, long = sorted((page.width, page.height))
        picture = Image.fromarray(
            parsed.shown.draw(min(max(_PICTURE_SIDE / long, 500 / short), 16000 / long))
        )
        if "overlay" in formats:
            files[f"{stem}-overlay.png"] = _encoded(draw_overlay(page, picture), "PNG")
        if "html" in formats:
            files[PICTURE] = _encoded(picture, "JPEG")
    if formats:
        files[f"{stem}.json" if "json" in formats else JSON_COPY] = page.model_dump_json().encode() + b"\n"
    return files


def _png(image: Array) -> bytes:
    # OpenCV's default is a fast setting; Pillow's took longer than parsing the page.
    return bytes(cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1])


def _encoded(picture: Image.Image, kind: str) -> bytes:
    out = io.BytesIO()
    picture.save(out, kind)
    return out.getvalue()
