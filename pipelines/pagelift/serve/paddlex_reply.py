"""Pages as a reply in PaddleX's protocol."""

from __future__ import annotations

import base64
import uuid
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pagelift.batch.tasks import Done
from pagelift.config.settings import Settings
from pagelift.core.page import Block, Page
from pagelift.document.joining import reads_on, shown_blocks
from pagelift.serve.paddlex_request import LayoutRequest
from pagelift.writers.cells import html_rows
from pagelift.writers.markdown import page_markdown
from pagelift.writers.overlay import overlay_png

_PDF_ZOOM = 2  # PaddleX's boxes are in pixels of a PDF page drawn at twice its size
_LABELS = {
    "heading": "paragraph_title",
    "paragraph": "text",
    "list_item": "text",
    "figure": "image",
    "caption": "figure_title",
    "code": "algorithm",
}


def failure(status: int, message: str) -> dict[str, Any]:
    return {"logId": str(uuid.uuid4()), "errorCode": status, "errorMsg": message}


def success(pages: Sequence[Done], asked: LayoutRequest, settings: Settings) -> dict[str, Any]:
    bodies = [shown_blocks(done.page, keep_headers=False) for done in pages]
    breaks = [True, *(not (a and b and reads_on(a[-1], b[0])) for a, b in pairwise(bodies)), True]
    results = []
    for done, (starts, ends) in zip(pages, pairwise(breaks), strict=True):
        figures = {name: base64.b64encode(data).decode() for name, data in done.figures.items()}
        overlay = (
            base64.b64encode(overlay_png(done.page, done.picture)).decode()
            if asked.visualize and done.picture
            else None
        )
        markdown = {
            "text": page_markdown(done.page, settings.output.keep_headers),
            "isStart": starts,
            "isEnd": ends,
        }
        results.append(
            {
                "prunedResult": _pruned(done.page, settings),
                "markdown": {**markdown, "images": figures if asked.returnMarkdownImages else None},
                "outputImages": overlay and {"layout_det_res": overlay},
            }
        )
    return {
        "logId": asked.logId or str(uuid.uuid4()),
        "errorCode": 0,
        "errorMsg": "Success",
        "result": {"layoutParsingResults": results, "dataInfo": _data_info([done.page for done in pages])},
    }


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


def _pruned(page: Page, settings: Settings) -> dict[str, Any]:
    stages = settings.stages
    blocks = [
        {
            "block_label": _LABELS.get(block.type, block.type),
            "block_content": _content(block),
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
    }
    return {**_size(page), "model_settings": switches, "parsing_res_list": blocks}


def _content(block: Block) -> str:
    if block.cells:
        return f"<html><body><table>{''.join(html_rows(block.cells, header_rows=None))}</table></body></html>"
    return block.latex or " ".join(filter(None, (block.marker, block.text)))
