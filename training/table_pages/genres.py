"""Random tables as statements, papers, journals, reports, invoices and statistical yearbooks have them."""

from __future__ import annotations

from random import Random

from training.table_pages import words
from training.table_pages.bodies import Body
from training.table_pages.design import Column, Design
from training.table_pages.heads import add_head
from training.table_pages.model import Table
from training.table_pages.styles import set_style

# With their shares. A schedule is mostly words, with few rules or none.
GENRES = {
    "statement": 22,
    "paper": 21,
    "journal": 16,
    "report": 20,
    "listing": 7,
    "statistics": 9,
    "schedule": 5,
}
_CHARACTER = 0.53  # ems


def random_table(random: Random, room: float, genre: str | None = None) -> Table:
    """One that fits into `room` ems."""
    genre = genre or random.choices(list(GENRES), list(GENRES.values()))[0]
    while True:
        table = _table(Design(random, genre, room))
        if table.width <= room:
            return table


def _table(design: Design) -> Table:
    design.columns = _columns(design)
    if not design.by(0.06, report=0.15, schedule=0.3, statistics=0.02):
        add_head(design)
    Body(design).add()
    return finished(design)


def finished(design: Design) -> Table:
    """Give the table its style and its columns' widths."""
    table = design.table
    set_style(design)
    table.cells.sort(key=lambda cell: (cell.row, cell.column))
    for index, column in enumerate(design.columns):
        own = (cell for cell in table.cells if cell.column == index and cell.columns == 1)
        parts = [
            part for c in own for part in (c.text.split() if c.wraps else (c.currency + c.text).split("\n"))
        ]
        table.widths.append(max(column.wraps_at, _CHARACTER * max(map(len, parts), default=1)))
    return table


def _columns(design: Design) -> list[Column]:
    random = design.random
    count = random.choice([1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 6, 7, 8, 9, 10, 12])
    align = design.pick(
        statement=["right"],
        paper=["center"] * 4 + ["right", "left"],
        journal=["left", "left", "center", "center", "right", "right"],
        report=["left", "center", "right"],
        listing=["right", "right", "left"],
        statistics=["right", "right", "right", "center"],
        schedule=["left", "center", "right"],
    )
    if design.genre == "statistics":
        count = random.randint(2, 14)
    is_wordy = design.by(0.12, statement=0.1, report=0.55, statistics=0, schedule=1)
    count = min(count, random.randint(1, 5)) if is_wordy else count
    columns = [_text_column(design, 2, count)] if design.has_groups else []
    if design.by(0.15, statement=0.05, listing=0.4, schedule=0.05):
        step = random.choice([1, 1, 1, 5, 32])
        numbers = iter(range(random.choice([1, 1, 1, 1990, 4100]), 10**4))
        form = random.choice(["{}", "{}", "{}.", "S{}", "({})"])
        columns.append(Column(lambda: form.format(next(numbers) * step), random.choice(["left", "center"])))
        labels = _text_column(design, random.choice([2, 5, 9]), count)
        if design.by(0.5):
            columns.append(labels)
    else:
        longest = random.choice([3, 5, 7, 9, 12] if design.genre == "statement" else [1, 2, 2, 2, 3, 4, 8])
        columns.append(_text_column(design, longest, count))
    shared = words.amounts(random) if design.genre == "statement" else words.numbers(random)
    is_uniform = design.by(0.5, statement=0.8, statistics=0.7)
    errors = words.standard_errors(random) if design.by(0.02, statistics=0.3, journal=0.06) else None
    for index in range(count):
        if errors and index % 2:
            columns.append(Column(errors, align))
        elif design.by(0.75 if is_wordy else 0.08, statistics=0.01):
            columns.append(
                _text_column(design, random.choice([1, 2, 3, 6, 12, 30] if is_wordy else [1, 2]), count)
            )
        else:
            columns.append(Column(shared if is_uniform else words.numbers(random), align))
    return columns


def _text_column(design: Design, longest: int, others: int) -> Column:
    most = max(7.0, min(design.room / (1 + others * 0.6), 4.0 * longest))
    wraps_at = design.random.uniform(0.55, 1) * most if longest > 3 or design.by(0.15) else 0
    align = "center" if design.by(0.08, paper=0.3, statement=0, schedule=0.3) else "left"
    if 2 < longest < 8 and design.by(0.1, schedule=0.5):
        wraps_at = 0
    return Column(
        words.texts(design.random, longest), align, max(wraps_at, 6) if wraps_at else 0, is_text=True
    )
