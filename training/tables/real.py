"""Read the labelled real tables, with each word marked by its cell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pagelift.geometry import rules as drawn_rules
from pagelift.records.items import usual_size
from training.layout.loading import cache_lines, cached
from training.real.validation import held_out
from training.tables.examples import MarkedTable, TrueCell
from training.tables.loading import MarkedPage, with_cell
from training.tables.truth import RealTable, real_tables


def split_by_maker(files: Iterable[Path] | None = None) -> tuple[list[RealTable], list[RealTable]]:
    """Return the tables to train on, and those of the held-out makers."""
    tables, excluded = real_tables(files), held_out()
    training, validation = (
        [one for one in tables if ((one.source.repository, one.source.path) in excluded) == is_held_out]
        for is_held_out in (False, True)
    )
    return training, validation


def marked_tables(
    work: Path, documents: Path, tables: Iterable[RealTable]
) -> Iterator[tuple[RealTable, MarkedTable]]:
    for table in tables:
        for file in cache_lines(work, table.source.file_in(documents), [table.number]).values():
            page = cached(file).page
            if lines := [line for line in page.lines if table.box.holds_centre_of(line.box)]:
                rules = drawn_rules.within(page.rules, table.box.grow(usual_size(lines)))
                yield table, marked(table, MarkedPage(lines, rules))


def marked(table: RealTable, page: MarkedPage) -> MarkedTable:
    spans = table.cells()
    numbers = {span: number for number, span in enumerate(dict.fromkeys(spans.values()), 1)}
    cells = {
        number: TrueCell(
            0,
            top,
            left,
            bottom - top,
            right - left,
            None if table.header_rows is None else top < table.header_rows,
        )
        for (top, left, bottom, right), number in numbers.items()
    }
    lines = [
        replace(line, words=[with_cell(word, numbers[spans[table.slot_of(word.box)]]) for word in line.words])
        for line in page.lines
    ]
    return MarkedTable(page._replace(lines=lines), cells, is_real=True)
