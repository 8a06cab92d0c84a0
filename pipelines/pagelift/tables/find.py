"""A page's tables, each with its lines and its grid, whichever way it is turned."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pagelift.geometry import rules as drawn_rules
from pagelift.geometry.boxes import Box, union
from pagelift.geometry.rules import Rules
from pagelift.records.items import Candidate, Region, TextLine, usual_size
from pagelift.tables.extent.decide import find_extents
from pagelift.tables.extent.frames import find_frames
from pagelift.tables.grid.cells import Grid, Places, build_grid
from pagelift.tables.phrases import is_number, phrases

Labels = Mapping[TextLine, Region]

_FRAME_INSIDE = 0.5  # of a frame's area, for it to be the table's
_RISING = 0.9  # of the steps between a contents page's numbers
_FEWEST_ENTRIES = 4  # on a contents page
_LEAST_FILLED = 0.25  # of the grid; the labels of a map or a diagram fill less
_FEWEST_TURNED = 8  # lines, for a table on its side
_RULE_REACH = 1.3  # ems from a table to its outer rule
_RULE_OVERLAP = 0.6  # of the wider of the two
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
            labels.get(self.lines[0]),
            cells=cells,
            header_rows=self.grid.header_rows,
        )


def find_tables(
    lines: Sequence[TextLine], rules: Rules, labels: Labels, tagged: Sequence[Box] = ()
) -> list[FoundTable]:
    """`tagged` are the tables that the PDF declares."""
    tables: list[FoundTable] = []
    free = list(lines)
    for rotation in (0, 90, 270, 180):
        if sum(line.rotation == rotation for line in free) >= (_FEWEST_TURNED if rotation else 2):
            upright = {_rotated_back(line, rotation): line for line in free}
            own_labels = {line: labels[original] for line, original in upright.items() if original in labels}
            boxes = [box.rotated_back(rotation) for box in tagged]
            for table in _upright_tables(
                list(upright), drawn_rules.rotated_back(rules, rotation), own_labels, boxes
            ):
                tables.append(
                    replace(table, lines=[upright[line] for line in table.lines], rotation=rotation)
                )
            taken = {line for table in tables for line in table.lines}
            free = [line for line in free if line not in taken]
    return tables


def _rotated_back(line: TextLine, rotation: int) -> TextLine:
    if not rotation:
        return line
    words = [word._replace(box=word.box.rotated_back(rotation)) for word in line.words]
    return replace(
        line, words=words, box=line.box.rotated_back(rotation), rotation=(line.rotation - rotation) % 360
    )


def _upright_tables(
    lines: Sequence[TextLine], rules: Rules, labels: Labels, tagged: Sequence[Box]
) -> Iterator[FoundTable]:
    sources = phrases([line for line in lines if not line.rotation], rules.down)
    ordered = sorted(sources, key=lambda phrase: phrase.box.cy)
    if len(ordered) < 2:
        return
    em = usual_size(ordered)
    frames = find_frames(rules, ordered, em)
    if not frames and not _has_rows(ordered):
        return
    kinds = [region.kind if (region := labels.get(sources[phrase][0])) else None for phrase in ordered]
    free = list(lines)
    for box in find_extents(ordered, kinds, rules, frames, tagged):
        turned = [line.box for line in free if line.rotation and _heads_a_column(line.box, box, em)]
        box = _to_its_rules(union([box, *turned]), rules, em)
        inside = [line for line in free if box.holds_centre_of(line.box)]
        own = set(inside)
        pieces = [phrase for phrase in ordered if own.issuperset(sources[phrase])]
        if len(pieces) < 2 or len({line for phrase in pieces for line in sources[phrase]}) < 2:
            continue
        # A phrase that is made of lines from both sides of the table's edge is cut again.
        if any(0 < len(own.intersection(some)) < len(set(some)) for some in sources.values()):
            pieces = list(phrases([line for line in inside if not line.rotation], rules.down))
        pieces += [line for line in inside if line.rotation]
        box = union([box, *(line.box for line in inside)])
        own_rules = drawn_rules.within(rules, box.grow(em))
        grid = build_grid(pieces, own_rules, box)
        if _is_table(grid, box, frames) and not _is_contents(inside, grid, own_rules):
            free = [line for line in free if line not in own]
            yield FoundTable(inside, 0, box, pieces, own_rules, grid)


def _has_rows(ordered: Sequence[TextLine]) -> bool:
    """A page of one column has no phrases side by side, and need not be shown to the network."""
    boxes = [phrase.box for phrase in ordered]
    return any(first.y_overlap(second) > 0 > first.x_overlap(second) for first, second in pairwise(boxes))


def _heads_a_column(turned: Box, table: Box, em: float) -> bool:
    return table.x0 < turned.cx < table.x1 and turned.y0 < table.y0 < turned.y1 + _TURNED_HEAD_GAP * em


def _to_its_rules(box: Box, rules: Rules, em: float) -> Box:
    near = (rule for rule in rules.across if box.y0 - _RULE_REACH * em < rule.y0 < box.y1 + _RULE_REACH * em)
    return union(
        [box, *(rule for rule in near if rule.x_overlap(box) > _RULE_OVERLAP * max(rule.width, box.width))]
    )


def _is_table(grid: Grid, box: Box, frames: Sequence[Box]) -> bool:
    is_framed = any(frame.share_in(box) > _FRAME_INSIDE for frame in frames)
    filled = sum(cell.row_span * cell.column_span for cell in grid.cells if cell.lines)
    is_filled = filled >= _LEAST_FILLED * grid.rows * grid.columns
    return grid.rows >= 2 and (is_framed or (grid.columns >= 2 and is_filled))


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
