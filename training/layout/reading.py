"""Read pages as the product does, and find each line's block in their truth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagelift.config.load import load_settings
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.layout import paddle
from pagelift.layout.model.features import PageLines
from pagelift.layout.model.pieces import pieces_of
from pagelift.layout.model.stage import page_lines
from pagelift.ocr import orientation
from pagelift.pipeline import STAGES
from pagelift.records.state import PageState
from training.documents.generate import TrueBlock

NO_BLOCK = -1
# Those that give a page its lines. All pages here are upright.
_READING_STAGES = [stage for stage in STAGES[: STAGES.index(paddle.run)] if stage is not orientation.run]
_SCAN_DPI = 130


class LabelledPage(NamedTuple):
    page: PageLines
    owners: Array  # for each line, the index of its block
    roles: list[str]  # of each block


@cache
def _context(by_ocr: bool) -> Context:
    settings = load_settings({"ocr": "always" if by_ocr else "never", "dpi": _SCAN_DPI, "device": "cpu"})
    return Context(Loader(settings), settings)


def labelled_pages(
    document: Path, truth: Mapping[int, Sequence[TrueBlock]], by_ocr: bool = False
) -> Iterator[LabelledPage]:
    """`truth` has the blocks of each page that is to be read, by its number."""
    context = _context(by_ocr)
    with open_input(document, context.settings.limits) as file:
        for number, blocks in truth.items():
            state = PageState(file.page(number))
            for stage in _READING_STAGES:
                stage(state, context)
            if blocks and (pieces := pieces_of(state.upright)):
                page = page_lines(state.upright, pieces)
                places = [state.upright.on_page(line.box) for line in page.lines]
                yield LabelledPage(page, owners_of(places, blocks), [block.role for block in blocks])


def owners_of(lines: Sequence[Box], blocks: Sequence[TrueBlock]) -> Array:
    """The smallest block around the middle of each line."""
    x, y = np.array([(box.cx, box.cy) for box in lines]).T[:, :, None]
    x0, y0, x1, y1 = np.array([block.box for block in blocks]).T[:, None, :]
    is_around = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
    smallest = np.where(is_around, (x1 - x0) * (y1 - y0), np.inf).argmin(axis=1)
    return np.where(is_around.any(axis=1), smallest, NO_BLOCK)
