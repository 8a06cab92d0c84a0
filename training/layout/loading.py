"""Read pages as the product does, keep their lines on disk, and find each line's block in their truth."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from pagelift.config.load import load_settings
from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import Box
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.base import InputFile
from pagelift.inputs.kinds import open_input
from pagelift.layout.model.features import PageLines
from pagelift.layout.model.pieces import pieces_of
from pagelift.layout.model.stage import page_lines
from pagelift.ocr.straighten import orientation
from pagelift.pipeline import LINES
from pagelift.records.state import PageState
from training.whole_pages.generate import Picture, TrueBlock

Ocr = Literal["never", "auto", "always"]  # as the setting
NO_BLOCK = -1
DECORATION = -2
# Those that give a page its lines. All pages here are upright.
_LINE_STAGES = [stage for stage in LINES if stage is not orientation.run]
_SCAN_DPI = 140
_SAME_PICTURE = 0.8  # of the area of each
_LARGEST_ICON = 28  # points
_MOST_LINES = 600  # on a page; more are a large table or a map, and teach little


class ReadPage(NamedTuple):
    page: PageLines
    places: list[Box]  # of its lines, on the page as a viewer shows it
    picture_places: list[Box]


class TruePage(NamedTuple):
    page: PageLines
    owners: Array  # for each line, the index of its block
    roles: list[str]  # of each block
    picture_owners: Array  # for each picture, the index of its block, or DECORATION
    sides: Sequence[int]  # for each block: 1 if it is a caption above its subject, 0 if below, or else -1


@cache
def _context(ocr: Ocr) -> Context:
    settings = load_settings({"ocr": ocr, "device": "cpu"} | ({"dpi": _SCAN_DPI} if ocr == "always" else {}))
    return Context(Loader(settings), settings)


def cache_lines(work: Path, document: Path, numbers: Iterable[int], ocr: Ocr = "never") -> dict[int, Path]:
    """Read each page that the cache lacks. Return the files of those that have a usable number of lines."""
    folder = work / "pages" / hashlib.sha256(bytes(document.resolve())).hexdigest()[:20]
    files = {number: folder / f"{number}-{ocr}.pickle" for number in numbers}
    if unread := {number: file for number, file in files.items() if not file.exists()}:
        folder.mkdir(parents=True, exist_ok=True)
        with open_input(document, _context(ocr).settings.limits) as source:
            for number, file in unread.items():
                draft, page = file.with_suffix(".draft"), _read(source, number, _context(ocr))
                draft.write_bytes(pickle.dumps(page) if page else b"")
                draft.replace(file)
    return {number: file for number, file in files.items() if file.stat().st_size}


def cached(file: Path) -> ReadPage:
    page: ReadPage = pickle.loads(file.read_bytes())
    return page


def _read(source: InputFile, number: int, context: Context) -> ReadPage | None:
    state = PageState(source.page(number))
    for stage in _LINE_STAGES:
        stage(state, context)
    if not 0 < len(pieces := pieces_of(state.upright)) <= _MOST_LINES:
        return None
    without_glyphs = (
        replace(line, words=[word._replace(glyphs=()) for word in line.words]) for line in pieces
    )
    upright, on_page = state.upright, state.upright.on_page
    page = page_lines(upright.preview, without_glyphs, upright.rules, upright.pictures, upright.canvas.bounds)
    return ReadPage(page, [on_page(line.box) for line in page.lines], list(map(on_page, page.pictures)))


def with_truth(read: ReadPage, blocks: Sequence[TrueBlock], pictures: Sequence[Picture] = ()) -> TruePage:
    owners = owners_of(read.places, blocks)
    of_pictures = [_owner_of_picture(box, blocks, pictures) for box in read.picture_places]
    sides = [
        -1
        if one.link is None or not one.role.startswith(("caption", "credit"))
        else int(blocks[one.link].box.cy > one.box.cy)
        for one in blocks
    ]
    return TruePage(read.page, owners, [block.role for block in blocks], np.array(of_pictures, int), sides)


def _owner_of_picture(box: Box, blocks: Sequence[TrueBlock], pictures: Sequence[Picture]) -> int:
    """A picture without a label of its own is judged by the blocks that it touches, where those leave no doubt."""

    def is_figure(block: TrueBlock) -> bool:
        return block.role.startswith(("figure", "logo"))

    for picture in pictures:
        if min(box.share_in(picture.box), picture.box.share_in(box)) > _SAME_PICTURE:
            return (
                picture.block
                if picture.block is not None and is_figure(blocks[picture.block])
                else DECORATION
            )
    for at, block in enumerate(blocks):
        if box.share_in(block.box.grow(2)) > _SAME_PICTURE and (is_figure(block) or block.role == "table"):
            return at if is_figure(block) else DECORATION
    held = [block for block in blocks if box.holds_centre_of(block.box)]
    is_backdrop = held and not any("figure" in block.role for block in held)
    return DECORATION if is_backdrop or max(box.width, box.height) < _LARGEST_ICON else NO_BLOCK


def owners_of(lines: Sequence[Box], blocks: Sequence[TrueBlock]) -> Array:
    """Return the index of the smallest block around the middle of each line."""
    x, y = np.array([(box.cx, box.cy) for box in lines]).T[:, :, None]
    x0, y0, x1, y1 = np.array([block.box for block in blocks]).T[:, None, :]
    is_around = (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
    smallest = np.where(is_around, (x1 - x0) * (y1 - y0), np.inf).argmin(axis=1)
    return np.where(is_around.any(axis=1), smallest, NO_BLOCK)


def joined_owners(page: TruePage) -> Array:
    """Return each line's block, where a value counts as a part of the label that comes before it."""
    is_value = [at > 0 and page.roles[at - 1 : at + 1] == ["label", "value"] for at in range(len(page.roles))]
    result: Array = page.owners - np.array([*is_value, False])[page.owners]
    return result
