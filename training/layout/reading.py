"""Read pages as the product does, and find each line's block in their truth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pagelift
from pagelift.config.load import load_settings
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.layout.lines import stage as lines_stage
from pagelift.ocr import text_layer
from pagelift.records.items import TextLine
from pagelift.records.state import PageState
from training.documents.generate import TrueBlock
from training.layout.model.features import PageLines
from training.layout.model.stage import page_lines

NO_BLOCK = -1


class LabelledPage(NamedTuple):
    page: PageLines
    owners: Array  # for each line, the index of its block
    roles: list[str]  # of each block


@cache
def _context() -> Context:
    settings = load_settings({"ocr": "never", "device": "cpu"})
    return Context(Loader(settings), settings)


def labelled_pages(document: Path, truth: Sequence[Sequence[TrueBlock]]) -> Iterator[LabelledPage]:
    """`truth` has the blocks of each page."""
    context = _context()
    with open_input(document, context.settings.limits) as file:
        for number, blocks in enumerate(truth, 1):
            state = PageState(file.page(number))
            text_layer.run(state, context)
            lines_stage.run(state, context)
            if blocks and not state.upright.turned_by and (page := page_lines(state.upright)):
                yield LabelledPage(page, _owners(page.lines, blocks), [block.role for block in blocks])


def parsed_blocks(folder: Path) -> list[list[TrueBlock]]:
    """The blocks that pagelift gave a real document, as its truth. They are model-labelled, and noisy."""
    pages = pagelift.load(folder).pages
    truth: list[list[TrueBlock]] = [[] for _ in range(max((page.page for page in pages), default=0))]
    for page in pages:
        first = next((block for block in page.blocks if block.type == "heading"), None)
        title = first if page.page == 1 and first and first.level == 1 else None
        truth[page.page - 1] = [
            TrueBlock("title" if block is title else block.type, [Box(*line.bbox) for line in block.lines])
            for block in page.blocks
            if block.lines
        ]
    return truth


def _owners(lines: Sequence[TextLine], blocks: Sequence[TrueBlock]) -> Array:
    """The block whose text covers most of each line."""
    numbers = np.array([index for index, block in enumerate(blocks) for _ in block.boxes], int)
    u0, v0, u1, v1 = np.array([box for block in blocks for box in block.boxes]).reshape(-1, 4).T[:, None, :]
    x0, y0, x1, y1 = np.array([line.box for line in lines]).T[:, :, None]
    shared = (np.minimum(x1, u1) - np.maximum(x0, u0)).clip(0) * (
        np.minimum(y1, v1) - np.maximum(y0, v0)
    ).clip(0)
    by_block = shared @ (numbers[:, None] == np.arange(len(blocks)))
    return np.where(by_block.max(axis=1) > 0, by_block.argmax(axis=1), NO_BLOCK)
