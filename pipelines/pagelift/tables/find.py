"""A page's tables, each with its lines and its grid, whichever way it is turned."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mode

from pagelift.geometry import rules as drawn_rules
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import Candidate, Region, TextLine, usual_size
from pagelift.records.text.patterns import is_number
from pagelift.tables.frames import find_frames, whole_extents
from pagelift.tables.grid.cells import Grid, Places, build_grid
from pagelift.tables.phrases import phrases

Labels = Mapping[TextLine, Region]

_FRAME_INSIDE = 0.5  # of a frame's area, for it to be the table's
_RISING = 0.9  # of the steps between a contents page's numbers
_FEWEST_ENTRIES = 4  # on a contents page
_LEAST_FILLED = 0.25  # of the grid; the labels of a map or a diagram fill less
_RULE_REACH = 1.3  # ems from a table to its outer rule
_RULE_OVERLAP = 0.6  # of the wider of the two
_MOST_HEADER_LINES = 4  # above a table that opens its page
_MOST_CONTENTS_COLUMNS = 3  # a number, a title and a page
_TURNED_HEAD_GAP = 1.5  # ems


@dataclass
class FoundTable:
    """A table that was found. All fields but `lines` and `rotation` are as if it were upright."""

    lines: list[TextLine]
    rotation: int
    box: Box
    phrases: list[TextLine]
    rules: Rules
    grid: Grid

    def regrid(self, votes: Sequence[Places]) -> None:
        self.grid = build_grid(self.phrases, self.rules, self.box, votes)

    def candidate(self, labels: Labels) -> Candidate:
        cells = [replace(cell, box=cell.box.rotated_back(-self.rotation)) for cell in self.grid.cells]
        box = self.box.rotated_back(-self.rotation)
        return Candidate(
            "table",
            box,
            self.lines,
            mode(labels.get(line) for line in self.lines),
            cells=cells,
            header_rows=self.grid.header_rows,
            grid_score=self.grid.score,
        )


def find_tables(lines: Sequence[TextLine], rules: Rules, regions: Sequence[Region]) -> list[FoundTable]:
    """`regions` are those that the page model takes for tables."""
    tables: list[FoundTable] = []
    free = list(lines)
    for rotation in (0, 90, 270, 180):
        boxes = [
            one.box.rotated_back(rotation)
            for one in regions
            if one.lines and one.lines[0].rotation == rotation
        ]
        if boxes:
            upright = {line.rotated_back(rotation): line for line in free}
            for table in _upright_tables(list(upright), drawn_rules.rotated_back(rules, rotation), boxes):
                tables.append(
                    replace(table, lines=[upright[line] for line in table.lines], rotation=rotation)
                )
            taken = {line for table in tables for line in table.lines}
            free = [line for line in free if line not in taken]
    return tables


def _upright_tables(lines: Sequence[TextLine], rules: Rules, boxes: Sequence[Box]) -> Iterator[FoundTable]:
    level, free = [line for line in lines if not line.rotation], list(lines)
    em = usual_size(level)
    frames = find_frames(rules, level, em)
    for box in whole_extents(boxes, frames, level, rules):
        turned = [line.box for line in free if line.rotation and _heads_a_column(line.box, box, em)]
        box = _to_its_rules(union([box, *turned]), rules, em)
        inside = [line for line in free if box.holds_centre_of(line.box)]
        pieces = sorted(
            phrases([line for line in inside if not line.rotation], rules.down), key=lambda one: one.box.cy
        )
        if len(pieces) < 2 or len(inside) < 2:
            continue
        pieces += [line for line in inside if line.rotation]
        box = union([box, *(line.box for line in inside)])
        own_rules = drawn_rules.within(rules, box.grow(em))
        grid = build_grid(pieces, own_rules, box)
        opens_page = sum(line.box.cy < box.y0 for line in level) <= _MOST_HEADER_LINES
        if _is_table(grid, box, frames, own_rules, opens_page) and not _is_contents(inside, grid, own_rules):
            own = set(inside)
            free = [line for line in free if line not in own]
            yield FoundTable(inside, 0, box, pieces, own_rules, grid)


def _heads_a_column(turned: Box, table: Box, em: float) -> bool:
    return table.x0 < turned.cx < table.x1 and turned.y0 < table.y0 < turned.y1 + _TURNED_HEAD_GAP * em


def _to_its_rules(box: Box, rules: Rules, em: float) -> Box:
    near = (rule for rule in rules.across if box.y0 - _RULE_REACH * em < rule.y0 < box.y1 + _RULE_REACH * em)
    return union(
        [box, *(rule for rule in near if rule.x_overlap(box) > _RULE_OVERLAP * max(rule.width, box.width))]
    )


def _is_table(grid: Grid, box: Box, frames: Sequence[Box], rules: Rules, opens_page: bool) -> bool:
    is_framed = any(frame.share_in(box) > _FRAME_INSIDE for frame in frames)
    filled = sum(cell.row_span * cell.column_span for cell in grid.cells if cell.lines)
    is_filled = filled >= _LEAST_FILLED * grid.rows * grid.columns
    if grid.rows == 1:  # a row of boxes, as the last one of a table from the page before
        return opens_page and 2 <= grid.columns < len(rules.down) and len(rules.across) >= 2
    return is_framed or (grid.columns >= 2 and is_filled)


def _is_contents(lines: Sequence[TextLine], grid: Grid, rules: Rules) -> bool:
    """Titles with rising page numbers after them, and with leaders or else neither a head nor rules."""
    last = [cell.lines[-1].text for cell in grid.cells if cell.lines and cell.column == grid.columns - 1]
    pages = [int(text) for text in last if text.isdecimal()]
    if len(pages) < max(_FEWEST_ENTRIES, len(last) / 2):
        return False
    titles = [
        cell for cell in grid.cells if cell.column + cell.column_span == grid.columns - 1 and cell.lines
    ]
    are_titles = 2 * sum(not is_number(cell.lines[0].text) for cell in titles) > len(titles)
    has_leaders = 2 * sum("...." in line.text.replace(" ", "") for line in lines) > len(pages)
    is_rising = sum(page <= following for page, following in pairwise(pages)) >= _RISING * (len(pages) - 1)
    is_plain = not (grid.header_rows or rules.across) and grid.columns <= _MOST_CONTENTS_COLUMNS
    return are_titles and is_rising and (has_leaders or is_plain)
