"""Pages as a reply in PaddleX's protocol."""

from __future__ import annotations

import base64
import io
import uuid
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from PIL import Image

from pagelift.config.settings import Settings
from pagelift.document.joins.blocks import reads_on, shown_blocks
from pagelift.records.cells import with_images
from pagelift.records.page import Block, Page
from pagelift.runtime.tasks import Done
from pagelift.serve.paddlex_blocks import CLASSES, block_content, markdown_of
from pagelift.serve.paddlex_options import AppliedOptions
from pagelift.serve.paddlex_request import LayoutRequest
from pagelift.writers.overlay import draw_overlay

_PDF_ZOOM = 2  # PaddleX's boxes are in pixels of a PDF page drawn at twice its size


def failure(status: int, message: str) -> dict[str, Any]:
    return {"logId": str(uuid.uuid4()), "errorCode": status, "errorMsg": message}


def success(pages: Sequence[Done], asked: LayoutRequest, applied: AppliedOptions) -> dict[str, Any]:
    bodies = [shown_blocks(done.page, keep_headers=False) for done in pages]
    breaks = [True, *(not (a and b and reads_on(a[-1], b[0])) for a, b in pairwise(bodies)), True]
    results = [
        {
            "prunedResult": _pruned(done.page, asked, applied.settings),
            "markdown": {**_markdown(done, asked, applied.settings), "isStart": starts, "isEnd": ends},
            "outputImages": _output_images(done, asked),
        }
        for done, (starts, ends) in zip(pages, pairwise(breaks), strict=True)
    ]
    return {
        "logId": asked.logId or str(uuid.uuid4()),
        "errorCode": 0,
        "errorMsg": "Success",
        "result": {
            "layoutParsingResults": results,
            "dataInfo": _data_info([done.page for done in pages]),
            "notApplied": applied.not_applied,
        },
    }


def _markdown(done: Done, asked: LayoutRequest, settings: Settings) -> dict[str, Any]:
    blocks = _markdown_blocks(done.page, asked, settings)
    figures = {name: _base64(done.figures[name]) for owner in with_images(blocks) if (name := owner.image)}
    return {
        "text": markdown_of(blocks, html_figures=asked.prettifyMarkdown is not False),
        "images": figures if asked.returnMarkdownImages else None,
    }


def _markdown_blocks(page: Page, asked: LayoutRequest, settings: Settings) -> Sequence[Block]:
    if (ignored := asked.markdownIgnoreLabels) is None:
        kept = [block for block in page.blocks if settings.output.keep_headers or not block.is_left_out]
    else:
        kept = [block for block in page.blocks if CLASSES[block.type] not in ignored]
    kept = [block.model_copy(update={"caption_of": None}) for block in kept]  # the index would no longer fit
    if asked.mergeLayoutBlocks is False:
        return kept
    return shown_blocks(page.model_copy(update={"blocks": kept}), keep_headers=True)


def _output_images(done: Done, asked: LayoutRequest) -> dict[str, str] | None:
    if not done.picture:
        return None
    overlay, out = draw_overlay(done.page, Image.open(io.BytesIO(done.picture))), io.BytesIO()
    if asked.visualize:  # programs that ask for it rely on a PNG
        overlay.save(out, "PNG", compress_level=1)
    else:  # as PaddleX's is, and far smaller for clients that never look at it
        overlay.save(out, "JPEG")
    return {"layout_det_res": _base64(out.getvalue())}


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _zoom(page: Page) -> int:
    return _PDF_ZOOM if page.unit == "pt" else 1


def _size(page: Page) -> dict[str, int]:
    return {"width": round(page.width * _zoom(page)), "height": round(page.height * _zoom(page))}


def _data_info(pages: Sequence[Page]) -> dict[str, Any]:
    if pages[0].unit == "px" and len(pages) == 1:
        return {"type": "image", **_size(pages[0])}
    return {
        "type": "pdf" if pages[0].unit == "pt" else "tiff",
        "numPages": len(pages),
        "pages": list(map(_size, pages)),
    }


def _pruned(page: Page, asked: LayoutRequest, settings: Settings) -> dict[str, Any]:
    stages = settings.stages
    blocks = [
        {
            "block_label": CLASSES[block.type],
            "block_content": block_content(block, formatted=bool(asked.formatBlockContent)),
            "block_bbox": [round(side * _zoom(page)) for side in block.bbox],
            "block_id": index,
            "block_order": index + 1,
        }
        for index, block in enumerate(page.blocks)
    ]
    switches = {
        "use_doc_preprocessor": stages.orientation.enabled or stages.unwarp.enabled,
        "use_seal_recognition": stages.seal.enabled,
        "use_table_recognition": stages.table.enabled,
        "use_formula_recognition": stages.formula.enabled,
        "format_block_content": bool(asked.formatBlockContent),
    }
    return {**_size(page), "model_settings": switches, "parsing_res_list": blocks}
