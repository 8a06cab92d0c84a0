"""Read what earlier releases stored. tests/stored/ has a folder from each.

A field that was added later needs no code here if its default is right for older files.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pagelift.geometry.boxes import Box
from pagelift.records.cells import with_images
from pagelift.records.extracted import ExtractedPage, OcrWord
from pagelift.records.items import ASCENT, DESCENT
from pagelift.records.page import Line, Page, page_stem
from pagelift.records.text.numbering import comparable
from pagelift.store.manifest import Manifest
from pagelift.store.page_file import naming_file, page_from_json
from pagelift.store.report import unfinished_inputs

RECORD = ".record"  # release 0.1 kept a page's record under this suffix, if JSON was not asked for
_NO_CHECKSUM = 0  # which it gave to whole-document files
_DELAY = 2.0  # seconds after its last manifest within which it wrote those
_DELAY_FOR_EACH_PAGE = 0.01  # seconds


class FirstRelease:
    """Reads a document as release 0.1 stored it: mostly just the output files, with no extraction."""

    def __init__(self, folder: Path, state: Path) -> None:
        self._folder, self._state = folder, state
        self._finished_at: float | None = None

    def page(self, number: int, manifest: Manifest) -> ExtractedPage:
        """Read a stored page. It has no evidence, so finishing leaves its types and levels as they are."""
        visible = self._folder / f"{page_stem(number)}.json"
        record = visible if "json" in manifest.formats else self._state / f"{number}{RECORD}"
        with naming_file(record):
            return ExtractedPage(page=page_from_json(record.read_bytes()))

    def figure(self, name: str) -> Path:
        return self._folder / name

    def before_writing(self) -> None:
        """Cache the manifests' modification times before they are overwritten."""
        self._when_finished()

    def is_unedited(self, name: str, manifest: Manifest) -> bool:
        """Return whether a file that release 0.1 wrote without a checksum is unmodified, by its date."""
        if manifest.files.get(name) != _NO_CHECKSUM:
            return False
        return (self._folder / name).stat().st_mtime <= self._when_finished()

    def _when_finished(self) -> float:
        if self._finished_at is None:
            dates = [file.stat().st_mtime for file in self._state.glob("*.receipt")]
            self._finished_at = max(dates, default=0) + _DELAY + _DELAY_FOR_EACH_PAGE * len(dates)
        return self._finished_at


def without_stale_values(edited: Page) -> Page:
    """Return an edited release 0.1 page with its stale spans, levels and caption links repaired.

    That release kept no copy to compare an edit with, so changes are inferred from the lines and boxes.
    """
    page = edited.model_copy(deep=True)
    captioned = {
        at: Box(*block.bbox) for at, block in enumerate(page.blocks) if block.type in ("figure", "table")
    }
    for block in page.blocks:
        if comparable(f"{block.marker or ''}{block.text}") != comparable(
            "".join(line.text for line in block.lines)
        ):
            block.spans = None
        if block.type not in ("heading", "list_item"):
            block.level = None
        if block.caption_of is not None:
            box = Box(*block.bbox)
            gaps = {
                at: math.hypot(o.cx - box.cx, max(o.y0 - box.y1, box.y0 - o.y1))
                for at, o in captioned.items()
            }
            block.caption_of = min(gaps, key=gaps.__getitem__, default=None)
    return page


def pictures_of(edited: Page) -> Page:
    """Return what is known of a release 0.1 page before its edit: the blocks that have saved pictures."""
    return edited.model_copy(update={"blocks": [block for block in edited.blocks if with_images([block])]})


def words_of_lines(lines: Iterable[Line], rotation: int) -> list[OcrWord]:
    """Estimate word positions from line boxes, assuming that all characters have the same width.

    Release 0.1 stored no word positions.
    """
    return [word for line in lines for word in _spread(line, rotation)]


def _spread(line: Line, rotation: int) -> Iterator[OcrWord]:
    box = Box(*line.bbox).rotated_back(rotation)
    size, step = box.height / (ASCENT + DESCENT), box.width / max(1, len(line.text))
    baseline = box.y1 - DESCENT * size
    for word in re.finditer(r"\S+", line.text):
        start, end = (Box(x, baseline, x, baseline) for x in (box.x0 + step * at for at in word.span()))
        start, end = start.rotated_back(-rotation % 360), end.rotated_back(-rotation % 360)
        yield OcrWord(f"{word[0]} ", start.x0, start.y0, end.x0, end.y0, size)


def pages_asked(root: Path, name: str, document: Manifest) -> list[int]:
    """Infer the selected pages of a document that release 0.2 left unfinished.

    That release did not record the selection, so it is taken from the report.
    """
    unfinished = [] if document.written_with else unfinished_inputs(root)
    if any((entry.source, entry.pages) == (name, document.page_count) for entry in unfinished):
        return list(range(1, document.page_count + 1))
    return []
