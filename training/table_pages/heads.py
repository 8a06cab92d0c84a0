"""The head of a generated table."""

from __future__ import annotations

from collections.abc import Callable

from training.table_pages import words
from training.table_pages.design import Design
from training.table_pages.model import Cell


def _title(design: Design, longest: int) -> str:
    text = words.label(design.random, design.random.randint(1, longest), design.case)
    return text + words.sometimes(design.random, f" {words.unit(design.random)}", 0.15)


def add_head(design: Design) -> None:
    random, count, cells = design.random, len(design.columns), design.table.cells
    first = min(design.stubs, count - 1)
    levels = (
        _head_groups(design, first, count)
        if design.by(0.35, statement=0.6, listing=0.05, statistics=0.7, schedule=0.05)
        else []
    )
    valign = design.pick(
        statement=["bottom"],
        paper=["middle", "middle", "bottom", "top"],
        journal=["top", "top", "bottom", "middle"],
        report=["top", "middle", "bottom"],
        listing=["top", "bottom"],
        statistics=["bottom", "bottom", "middle"],
        schedule=["top", "bottom"],
    )
    centred, is_ruled = (
        design.by(0.5, statement=0.8, journal=0.3),
        design.by(0.7, statement=0.9, statistics=0.9),
    )
    span_align = "left" if design.columns[-1].align == "left" and not centred and design.by(0.7) else "center"
    covered_to = [0] * count
    for row, groups in enumerate(levels):
        for start, end in groups:
            text = _title(design, design.random.choice([2, 3, 3, 7]))
            if design.by(0.08, statistics=0.25):
                text = random.choice([str(random.randint(1990, 2030)), words.short_date(random)])
            if design.genre == "statement" and design.by(0.6):
                period = random.choice(["Year Ended ", "Three Months Ended\n", "As of ", ""])
                text = period + words.date(random)
                text = text.rpartition(" ")[0] if design.by(0.5) else text
            cell = Cell(
                row,
                start,
                text,
                columns=end - start,
                align=span_align,
                valign="bottom",
                wraps=design.by(0.6),
            )
            cell.rules_below = int(is_ruled and not design.is_lattice)
            cells.append(cell)
            covered_to[start:end] = [row + 1] * (end - start)
    design.group_starts = [start for start, _ in levels[0]] if levels else []
    leaf, last = _leaf_titles(design), len(levels)
    has_corner = design.by(0.75, statement=0.45)
    is_underlined = design.by(0.03, statement=0.7, schedule=0.25) and not design.is_lattice
    # A head that stands on the last line of several may be a cell of its own, under empty ones.
    spans_down = valign != "bottom" or design.by(0.4, statement=1, statistics=1, report=0.8)
    for index, column in enumerate(design.columns):
        top = covered_to[index] if spans_down else last
        cells += [Cell(row, index) for row in range(covered_to[index], top)]
        text = leaf() if index >= first else _title(design, 3)
        if index < first and not has_corner:
            text = ""
        align = "center" if centred and (index >= first or design.by(0.2)) else column.align
        cell = Cell(
            top, index, text, rows=last + 1 - top, align=align, valign=valign, wraps=design.genre != "paper"
        )
        cell.rules_below = int(is_underlined and bool(text))
        cells.append(cell)
    design.table.header_rows = last + 1
    _units(design, first, count)
    is_bold = design.by(0.6, statement=0.8)
    for cell in cells:
        cell.bold = is_bold


def _head_groups(design: Design, first: int, count: int) -> list[list[tuple[int, int]]]:
    """For each level of spanning heads, the columns that each covers."""
    size = design.random.choice([2, 2, 2, 3, 3, 4, 5, count - first])
    start, groups = first + design.by(0.2), []
    is_even = design.by(0.7)
    while count - start >= 2 and size >= 2:
        end = min(count, start + (size if is_even else design.random.randint(2, 4)))
        groups.append((start, end))
        start = end + design.by(0.1)
    if groups and groups[0][1] - groups[0][0] > 2 and design.by(0.1, statistics=0.3):
        return [
            groups,
            [(start + 1, end) for start, end in groups if end - start > 2],
        ]  # a total, and its parts
    if len(groups) > 1 and design.by(0.22):
        pairs = [(a[0], b[1]) for a, b in zip(groups[::2], groups[1::2], strict=False)]
        return [pairs if len(groups) in (4, 6) else [(groups[0][0], groups[-1][1])], groups]
    return [groups] if groups else []


def _leaf_titles(design: Design) -> Callable[[], str]:
    random, longest = design.random, design.random.choice([1, 1, 1, 2, 2, 2, 3, 4, 5, 9])
    years, numbers = iter(range(random.randint(2005, 2030), 0, -1)), iter(range(1, 99))

    def broken() -> str:
        return "".join(
            one + random.choice(" \n\n") for one in _title(design, min(3, longest)).split()
        ).strip()

    if design.by(0.08, statement=0.45, statistics=0.3):
        form = random.choice(["{}", "{}", "{}", "{}–09", "FY {}"])
        return lambda: form.format(next(years))
    if design.by(0.01, statement=0.25):
        return lambda: words.date(random).replace(", ", ",\n")
    if design.by(0.08):
        form = random.choice(["{}", "({})", "Q{}", "k = {}", "@{}", "{}0%"])
        return lambda: form.format(next(numbers))
    if design.by(0.05, paper=0.3):
        return lambda: words.name(random)
    if design.by(0.06):
        return lambda: (
            f"{_title(design, 2)}{random.choice(['', ':'])}\n{random.choice([words.date(random), words.unit(random)])}"
        )
    if design.by(0.2):
        return broken
    return lambda: _title(design, min(longest, 2) if design.genre == "paper" else longest)


def _units(design: Design, first: int, count: int) -> None:
    """A further row of the head that gives the units, for all columns or for each."""
    table, row = design.table, design.table.header_rows
    if not design.by(0.03, statement=0.2, statistics=0.15):
        return
    if design.genre == "statement" or design.by(0.5):
        text = design.random.choice(
            ["(in millions)", "(In thousands, except per share)", "(Unaudited)", "(%)"]
        )
        table.cells.append(Cell(row, first, text, columns=count - first, align="center", wraps=True))
    else:
        table.cells += [
            Cell(row, c, _title(design, 1), align=design.columns[c].align) for c in range(first, count)
        ]
        for cell in table.cells:
            cell.rules_below = int(cell.row == row - 1 and cell.column >= first)
    for cell in [cell for cell in table.cells if cell.column < first and cell.row + cell.rows == row]:
        if cell.text:
            table.cells.append(Cell(row, cell.column))
        else:
            cell.rows += 1
    table.header_rows += 1
