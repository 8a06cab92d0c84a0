"""What the current networks make of a page, as the starting point for its labels."""

from __future__ import annotations

from math import sqrt
from typing import NamedTuple

from pagelift.geometry.boxes import Box
from pagelift.layout.model.answers import regions_of
from pagelift.layout.model.stage import add_panels, answers_for
from pagelift.layout.order import reading_order
from pagelift.layout.roles.figures import decide_captions, find_figures
from pagelift.records.items import Candidate, Region, TextLine, usual_size
from pagelift.records.text.rows import in_order
from training.layout.reading import ReadPage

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
    regions = regions_of(read.page.lines, answers_for(read.page))
    doubts = [(1 - one.score * one.extent_score) / (1 + (one.kind in _MINOR)) for one in regions]
    return sum(doubts) / sqrt(len(doubts) + 3)


def proposal(read: ReadPage) -> list[Proposed]:
    """Return the blocks in reading order, and then the pictures that belong to none."""
    page = read.page
    regions = regions_of(page.lines, answers_for(page))
    add_panels(regions, page)
    labels = {line: region for region in regions for line in region.lines or ()}
    tables = [region.box for region in regions if region.kind == "table"]
    figures = find_figures(page.lines, page.pictures, regions, labels, tables)
    taken = {line for figure in figures for line in figure.lines}
    blocks = figures + [
        Candidate(region.kind, region.box, lines if region.value else in_order(lines), region)
        for region in regions
        if (lines := [line for line in region.lines or () if line not in taken])
    ]
    decide_captions(blocks)
    blocks = reading_order(blocks, usual_size(page.lines), page.rules)
    places, free = (
        dict(zip(page.lines, read.places, strict=True)),
        dict(zip(page.pictures, read.picture_places, strict=True)),
    )

    def parts(lines: list[TextLine]) -> list[Part]:
        return [Part(line.text, places[line]) for line in lines]

    groups: list[tuple[Candidate, str, list[Part]]] = []
    for block in blocks:
        if block.region and (value := block.region.value):
            groups += [
                (block, "label", parts([line for line in block.lines if line not in value])),
                (block, "value", parts(value)),
            ]
            continue
        inside = [box for box in free if block in figures and box.share_in(block.box.grow(1)) == 1]
        groups.append(
            (
                block,
                _role(block.region),
                [Part(PICTURE, free.pop(box)) for box in inside] + parts(block.lines),
            )
        )
    groups = [group for group in groups if group[2]]
    indexes: dict[Candidate | None, int] = {block: at for at, (block, _, _) in enumerate(groups)}
    proposed = [Proposed(role, own, indexes.get(block.caption_of)) for block, role, own in groups]
    return proposed + [Proposed("decoration", [Part(PICTURE, place)]) for place in free.values()]


def _role(region: Region | None) -> str:
    return region.role if region else "figure"
