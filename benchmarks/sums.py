"""Measure the arithmetic check: how many wrong digits it finds, and how often it warns of a table as it is.

python -m benchmarks.sums OUT...

Each OUT is an output folder with the JSON of born-digital pages, whose digits are taken to be right.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from pathlib import Path
from random import Random

from pagelift.records.cells import as_rows
from pagelift.records.page import Page
from pagelift.tables.sums.amounts import Slot
from pagelift.tables.sums.checks import checks_of

Table = tuple[list[list[str]], int]  # its rows, and how many are its head
_TRIALS = 3  # in each table


def measure(tables: Iterable[Table]) -> str:
    """An amount counts as covered if it is in a relation that holds in the table as it is."""
    random, count, alarms, found = Random(0), 0, 0, list[bool]()
    for rows, header_rows in tables:
        checks = checks_of(rows, header_rows)
        broken = [check for check in checks if not check.holds]
        count, alarms = count + 1, alarms + bool(broken)
        covered = sorted({slot for check in checks if check.holds for slot in check.slots})
        for slot in random.choices(covered, k=_TRIALS) if covered else ():
            changed = checks_of(with_a_wrong_digit(rows, slot, random), header_rows)
            found.append(
                any(slot in check.slots for check in changed if not check.holds and check not in broken)
            )
    return (
        f"{count} tables, {len(found) // _TRIALS} with arithmetic. Warnings on {alarms} ({alarms / max(count, 1):.1%}). "
        f"Found {sum(found)} of {len(found)} wrong digits ({sum(found) / max(len(found), 1):.1%})."
    )


def with_a_wrong_digit(rows: list[list[str]], slot: Slot, random: Random) -> list[list[str]]:
    """Return a copy in which one of the cell's digits, chosen at random, is another."""
    copy, (row, column) = [list(one) for one in rows], slot
    text = rows[row][column]
    at = random.choice([at for at, character in enumerate(text) if character in "0123456789"])
    copy[row][column] = text[:at] + random.choice("0123456789".replace(text[at], "")) + text[at + 1 :]
    return copy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    files = sorted(file for folder in parser.parse_args().folders for file in folder.rglob("page-*.json"))
    blocks = (block for file in files for block in Page.model_validate_json(file.read_bytes()).blocks)
    print(measure((as_rows(block.cells), block.header_rows or 0) for block in blocks if block.cells))


if __name__ == "__main__":
    main()
