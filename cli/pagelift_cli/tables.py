"""Plain tables on standard output."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift_cli.display import harmless


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Never wrapped or cut, so that paths and commands can be copied."""
    cells = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
