"""What the current networks make of a page, as the starting point for its labels."""

from __future__ import annotations

from math import sqrt
from typing import NamedTuple

from pagelift.geometry.boxes import Box
from pagelift.layout.model.answers import Answers
from pagelift.layout.model.decoder import decode
from pagelift.layout.order import reading_order
from pagelift.records.items import Candidate, TextLine, usual_size
from training.layout.loading import ReadPage

PICTURE = "[picture]"
_MINOR = ("header", "footer", "figure")  # a doubt about these counts half


class Part(NamedTuple):
    """A line or a picture."""

    text: str
    box: Box  # on the page as a viewer shows it


class Proposed(NamedTuple):
    role: str
    parts: list[Part]
    describes: int | None = None  # for a caption, the index of its figure or table


def doubt_of(read: ReadPage) -> float:
    """Return the expected number of wrong blocks, scaled so that dense pages don't always come first."""
    blocks = decode(read.page, Answers.of(read.page))
    doubts = [(1 - one.chances[one.kind] * one.extent_score) / (1 + (one.kind in _MINOR)) for one in blocks]
    return sum(doubts) / sqrt(len(doubts) + 3)


def proposal(read: ReadPage) -> list[Proposed]:
    """Return the blocks in reading order, and then the pictures that belong to none."""
    page = read.page
    blocks = reading_order(decode(page, Answers.of(page)), usual_size(page.lines), page.rules)
    places, free = (
        dict(zip(page.lines, read.places, strict=True)),
        dict(zip(page.pictures, read.picture_places, strict=True)),
    )

    def parts(lines: list[TextLine]) -> list[Part]:
        return [Part(line.text, places[line]) for line in lines]

    groups: list[tuple[Candidate, str, list[Part]]] = []
    for block in blocks:
        if value := block.value:
            groups += [
                (block, "label", parts([line for line in block.lines if line not in value])),
                (block, "value", parts(value)),
            ]
            continue
        inside = [box for box in free if block.kind == "figure" and box.share_in(block.box.grow(1)) == 1]
        groups.append(
            (
                block,
                block.role,
                [Part(PICTURE, free.pop(box)) for box in inside] + parts(block.lines),
            )
        )
    groups = [group for group in groups if group[2]]
    indexes: dict[Candidate | None, int] = {block: at for at, (block, _, _) in enumerate(groups)}
    proposed = [Proposed(role, own, indexes.get(block.caption_of)) for block, role, own in groups]
    return proposed + [Proposed("decoration", [Part(PICTURE, place)]) for place in free.values()]
