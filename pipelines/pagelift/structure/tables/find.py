"""Decide where the tables are, from grids of rules and the layout model's regions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from pagelift.core.geometry import Box, components, touching, union
from pagelift.core.items import Candidate, Region, Rules, TextLine, usual_size
from pagelift.core.rows import into_rows
from pagelift.core.rules import grids
from pagelift.structure.figures import CAPTION, TABLE_CAPTION
from pagelift.structure.tables.grid import Grid, build_grid

Labels = Mapping[TextLine, Region]

_MOST = 0.5  # of a table's area, lines or rows
_FRAME_INSIDE, _TABLE_INSIDE = 0.7, 0.75  # shares of a frame's area in a table, and of a table's in its frame
_GAPPED_ROWS = 0.4  # the share of unframed rows with gaps that makes them the rest of a table
_SAME_EDGE, _INNER_RULE = 6, 8  # points
_CAPTION_GAP, _JOINING_GAP = 4, 0.3  # ems
_RULE_OVERLAP = 0.6  # of a table's width, for a rule to be its own
_SHORTEST_NOTE = 40  # characters, in a title or notes inside a frame
# Shares of the cells that must hold text: in the model's table, in a lattice, and in one that it calls a figure.
_FILLED, _FILLED_LATTICE, _FILLED_FIGURE = 0.25, 0.4, 0.75
_REGULAR = 0.7  # of a lattice's columns that are ruled, and of its cells that don't span
_RISING = 0.9  # of the steps between a contents page's numbers
_PROSE_CELL, _MARKER_CELL, _ITEM_CELL = 32, 3, 40  # characters in a line


def find_tables(lines: Sequence[TextLine], rules: Rules, labels: Labels) -> list[tuple[Candidate, Grid]]:
    free, tables = list(lines), list[tuple[Candidate, Grid]]()
    proposed = _proposed(lines, rules, labels)

    def take(box: Box, ruled: bool) -> None:
        inside = [line for line in free if box.holds_centre_of(line.box)]
        if len(inside) < 2 or any(
            box.share_in(candidate.box) > _MOST or candidate.box.share_in(box) > _MOST
            for candidate, _ in tables
        ):
            return
        box = union([box, *(line.box for line in inside)])
        grid = build_grid(inside, rules, box)
        if grid and _is_table(grid, inside, labels, ruled):
            tables.append((Candidate("table", box, inside, labels.get(inside[0]), cells=grid.cells), grid))
            taken = set(inside)
            free[:] = [line for line in free if line not in taken]

    frames = sorted(grids(rules), key=lambda box: box.area)
    for box in frames:
        box = _without_title_and_notes(box, free, rules, labels)
        if not any(_is_part(box, wider, frames, lines) for wider in proposed):
            take(box, ruled=True)
    for box in proposed:
        take(box, ruled=False)
    for box in frames:
        take(_without_title_and_notes(box, free, rules, labels), ruled=True)
    for box in _captioned(free, rules):
        take(box, ruled=False)
    return tables


def _is_part(frame: Box, table: Box, frames: Sequence[Box], lines: Sequence[TextLine]) -> bool:
    """Rules may frame only a part of a table, such as its header, or all but that."""
    if frame.share_in(table) <= _FRAME_INSIDE:
        return False
    inside = (line for line in lines if table.holds_centre_of(line.box))
    unframed = [line for line in inside if not any(other.holds_centre_of(line.box) for other in frames)]
    gaps = [sum(b.box.x0 - a.box.x1 > a.size for a, b in pairwise(row.lines)) for row in into_rows(unframed)]
    least = 1 if table.share_in(frame.grow(_SAME_EDGE)) < _TABLE_INSIDE else 2
    return sum(count >= least for count in gaps) > _GAPPED_ROWS * len(gaps)


def _captioned(lines: Sequence[TextLine], rules: Rules) -> Iterator[Box]:
    """Below a caption that says "Table", whatever stands between rules of one length."""
    for caption in (line for line in lines if TABLE_CAPTION.match(line.text)):
        below = sorted(r for r in rules.across if r.y0 > caption.box.y1 and r.x_overlap(caption.box) > 0)
        top = min(below, key=lambda rule: rule.y0, default=None)
        if top and top.y0 - caption.box.y1 < _CAPTION_GAP * caption.size:
            later = (line.box.y0 for line in lines if line.box.y0 > top.y0 and CAPTION.match(line.text))
            end = min(later, default=float("inf"))
            yield union(
                r for r in below if abs(r.x0 - top.x0) + abs(r.x1 - top.x1) < _SAME_EDGE and r.y0 <= end
            )


def _share(lines: Sequence[TextLine], labels: Labels, kind: str) -> float:
    return sum(line in labels and labels[line].kind == kind for line in lines) / max(len(lines), 1)


def _proposed(lines: Sequence[TextLine], rules: Rules, labels: Labels) -> list[Box]:
    """The model's tables, with the parts of one joined, and stretched to the rules around them."""
    em = usual_size(lines)
    members: dict[Region, list[Box]] = {}
    for line in lines:
        if line in labels and labels[line].kind == "table":
            members.setdefault(labels[line], []).append(line.box)
    boxes = [union(boxes) for boxes in members.values()]
    boxes = [
        union(group) for group in components(boxes, touching([box.grow(_JOINING_GAP * em) for box in boxes]))
    ]
    stretched = []
    for box in boxes:
        near = [
            rule
            for rule in rules.across
            if box.y0 - em < rule.y0 < box.y1 + em
            and rule.x_overlap(box) > _RULE_OVERLAP * max(rule.width, box.width)
        ]
        stretched.append(union([box, *near]))
    return stretched


def _without_title_and_notes(box: Box, lines: Sequence[TextLine], rules: Rules, labels: Labels) -> Box:
    """A frame often holds a table's title and notes as well, in bands that no column rule enters."""
    inner = [
        r for r in rules.down if box.x0 + _INNER_RULE < r.x0 < box.x1 - _INNER_RULE and box.holds_centre_of(r)
    ]
    if not inner:
        return box
    top, bottom = max(box.y0, min(r.y0 for r in inner)), min(box.y1, max(r.y1 for r in inner))
    for band, trimmed in ((box._replace(y1=top), {"y0": top}), (box._replace(y0=bottom), {"y1": bottom})):
        inside = [line for line in lines if band.holds_centre_of(line.box)]
        if (
            inside
            and _share(inside, labels, "table") < _MOST
            and sum(len(line.text) for line in inside) > _SHORTEST_NOTE
        ):
            box = box._replace(**trimmed)
    return box


def _is_table(grid: Grid, lines: Sequence[TextLine], labels: Labels, ruled: bool) -> bool:
    if grid.rows < 2 or grid.columns < 2:
        return False
    by_row: dict[int, int] = {}
    for cell in grid.cells:
        by_row[cell.row] = by_row.get(cell.row, 0) + bool(cell.lines)
    if not any(count > 1 for count in by_row.values()):
        return False
    called_table = _share(lines, labels, "table") > _MOST
    lattice = grid.ruled_rows >= 2 and grid.ruled_columns >= 2
    if not lattice and (_is_contents(lines) or _is_prose(grid)):
        return False
    if called_table or not ruled:
        return grid.filled > _FILLED or lattice
    # Where the model saw no table, it takes a real lattice. A chart's axes and bars make one too, but
    # they leave most cells empty or cut across the text.
    regular = grid.ruled_rows >= _MOST * grid.rows and grid.ruled_columns >= _REGULAR * grid.columns
    plain = sum(cell.row_span == cell.column_span == 1 for cell in grid.cells) > _REGULAR * len(grid.cells)
    least = _FILLED_FIGURE if _share(lines, labels, "figure") > _MOST else _FILLED_LATTICE
    return lattice and regular and plain and grid.filled >= least


def _is_contents(lines: Sequence[TextLine]) -> bool:
    """Titles, each with one page number after it, and the numbers rising."""
    rows = into_rows(lines)
    entries = (re.fullmatch(r"(.*[^\W\d_]{2}.*?)[ .·…]+(\d{1,4})", row.text) for row in rows)
    pages = [
        int(entry[2]) for entry in entries if entry and not re.search(r" [\d.,%]+ *$", entry[1].rstrip(". "))
    ]
    rising = sum(a <= b for a, b in pairwise(pages))
    return len(pages) >= max(3, _MOST * len(rows)) and rising >= _RISING * (len(pages) - 1)


def _is_prose(grid: Grid) -> bool:
    """Columns of running text, or a list with its numbers set apart."""
    if grid.ruled_rows > 2:
        return False
    widths: dict[int, list[int]] = {}
    for cell in grid.cells:
        widths.setdefault(cell.column, []).extend(len(line.text) for line in cell.lines)
    usual = [sorted(lengths)[len(lengths) // 2] for _, lengths in sorted(widths.items()) if lengths]
    return min(usual) > _PROSE_CELL or (
        len(usual) == 2 and usual[0] <= _MARKER_CELL and usual[1] > _ITEM_CELL
    )
