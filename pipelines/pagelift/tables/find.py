"""Find a page's tables in any rotation, each with its lines and its grid."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pagelift.geometry import rules as drawn_rules
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import Candidate, TextLine, usual_size
from pagelift.tables.frames import find_frames, whole_extents
from pagelift.tables.grid.cells import Grid, Places, build_grid
from pagelift.tables.phrases import phrases

_FRAME_INSIDE = 0.5  # of a frame's area, for it to be the table's
_LEAST_FILLED = 0.25  # of the grid; the labels of a map or a diagram fill less
_RULE_REACH = 1.3  # ems from a table to its outer rule
_RULE_OVERLAP = 0.6  # of the wider of the two
_MOST_HEADER_LINES = 4  # above a table that opens its page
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

    def fill(self, block: Candidate) -> None:
        block.box, block.lines = self.box.rotated_back(-self.rotation), self.lines
        block.cells = [
            replace(cell, box=cell.box.rotated_back(-self.rotation)) if self.rotation else cell
            for cell in self.grid.cells
        ]
        block.header_rows, block.grid_score = self.grid.header_rows, self.grid.score
        block.border_doubts = self.grid.doubts


def find_tables(lines: Sequence[TextLine], rules: Rules, blocks: Sequence[Candidate]) -> list[FoundTable]:
    """Return the page's tables with their grids. `blocks` are those that the page model classified as tables."""
    tables: list[FoundTable] = []
    free = list(lines)
    for rotation in (0, 90, 270, 180):
        boxes = [
            one.box.rotated_back(rotation)
            for one in blocks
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
        if _is_table(grid, box, frames, own_rules, opens_page):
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
