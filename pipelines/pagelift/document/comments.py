"""Reviewers' comments as paragraphs of the text, each after the block that it marks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.document import DocumentBlock, Part
from pagelift.records.page import NOWHERE, Annotation, Page

_SIDEWAYS = 10  # a distance across the page counts this many times less than one down it


class Comments:
    """Holds a page's comments until their blocks are written, which may be after a join with the next page."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Part, DocumentBlock]] = []  # the place of the marked block, and the comment
        self._hosts: dict[str, str] = {}  # for each comment without a position, its block's id

    def add(self, page: Page, blocks: Sequence[DocumentBlock]) -> None:
        for index, annotation in enumerate(page.annotations or ()):
            own = Part(page=page.page, bbox=annotation.bbox)
            places = (part for block in blocks for part in block.boxes)
            host = min(places, key=lambda part: _distance(Box(*part.bbox), Box(*own.bbox)), default=own)
            if annotation.bbox == NOWHERE:  # the block with its quote, or else the end of the page
                quoting = (block for block in blocks if annotation.quote and annotation.quote in block.text)
                host = own
                self._hosts[f"p{page.page}-c{index}"] = next((block.id for block in quoting), "")
            text, name = _worded(annotation), f"p{page.page}-c{index}"
            self._waiting.append(
                (host, DocumentBlock(type="paragraph", bbox=own.bbox, text=text, id=name, boxes=[own]))
            )

    def among(self, blocks: Iterable[DocumentBlock]) -> Iterator[DocumentBlock]:
        for block in blocks:
            places = {(part.page, part.bbox) for part in block.boxes}
            yield from self._take([entry for entry in self._waiting if entry[0].page < block.boxes[0].page])
            yield block
            yield from self._take(
                [
                    (host, comment)
                    for host, comment in self._waiting
                    if (host.page, host.bbox) in places and self._hosts.get(comment.id, block.id) == block.id
                ]
            )

    def rest(self) -> list[DocumentBlock]:
        return self._take(self._waiting)

    def _take(self, due: list[tuple[Part, DocumentBlock]]) -> list[DocumentBlock]:
        self._waiting = [entry for entry in self._waiting if entry not in due]
        return [comment for _, comment in due]


def _distance(block: Box, mark: Box) -> float:
    """Return the distance from an annotation to a block.

    Horizontal distance counts less, because a margin note belongs to the block level with it.
    """
    return max(0, -block.y_overlap(mark.centre)) + max(0, -block.x_overlap(mark.centre)) / _SIDEWAYS


def _worded(annotation: Annotation) -> str:
    by = f" by {annotation.author}" if annotation.author else ""
    on = f" on “{annotation.quote}”" if annotation.quote else ""
    said = f": {annotation.text}" if annotation.text else ""
    return f"[{annotation.type.capitalize()}{by}{on}{said}]"
