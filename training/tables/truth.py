"""The grids of real tables, as borders and spans. See docs/training.md."""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pagelift.geometry.boxes import Box
from pagelift.tables.ruling import SlotSpan
from training.real.sources import Source

TRUTH = Path(__file__).with_name("labels")  # a file for each round of labelling


class RealTable(NamedTuple):
    """Lengths are in points, on the page as a viewer shows it. A word is in the slot that holds its centre."""

    source: Source
    number: int  # of the page
    box: Box
    xs: list[float]  # the borders between columns
    ys: list[float]  # the borders between rows
    spans: list[SlotSpan]  # the cells that take more than one slot
    header_rows: int | None  # None if only the borders are known

    def slot_of(self, word: Box) -> tuple[int, int]:
        return bisect(self.ys, word.cy), bisect(self.xs, word.cx)

    def cells(self) -> dict[tuple[int, int], SlotSpan]:
        """Return the cell of each slot."""
        cells = {
            (row, column): SlotSpan(row, column, row + 1, column + 1)
            for row in range(len(self.ys) + 1)
            for column in range(len(self.xs) + 1)
        }
        return cells | {
            (row, column): span
            for span in self.spans
            for row in range(span.top, span.bottom)
            for column in range(span.left, span.right)
        }


def real_tables(files: Iterable[Path] | None = None) -> list[RealTable]:
    """Return the labelled tables of these rounds, or of all."""
    return [table for file in sorted(files or TRUTH.glob("*.jsonl")) for table in _read(file)]


def _read(file: Path) -> Iterator[RealTable]:
    for entry in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        for number, box, xs, ys, spans, header_rows in entry["tables"]:
            cells = [SlotSpan(*span) for span in spans]
            yield RealTable(Source.of(entry["source"]), number, Box(*box), xs, ys, cells, header_rows)


def write_round(file: Path, tables: Iterable[RealTable]) -> None:
    """Write a line for each document."""
    lines = []
    for source, own in groupby(sorted(tables, key=lambda table: table[:3]), lambda table: table.source):
        stored = [
            [one.number, *map(_rounded, (one.box, one.xs, one.ys)), one.spans, one.header_rows] for one in own
        ]
        entry = {"source": source.record, "tables": stored}
        lines.append(json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n")
    file.write_text("".join(lines), encoding="utf-8")


def _rounded(lengths: Iterable[float]) -> list[float]:
    return [round(length, 1) for length in lengths]
