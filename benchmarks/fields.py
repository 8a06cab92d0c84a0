"""Score the CSV of `pagelift extract` against a set's truth.csv.

    python -m benchmarks.fields SET FOUND.csv [--faults]

truth.csv has `source` and a column for each field. An empty value in it is not judged.
"""

from __future__ import annotations

import argparse
import csv
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

_AMOUNTS = ("total", "tax")  # compared as numbers; other fields by their letters and digits
_NAMES = ("advertiser", "seller")  # may differ by a tenth


class Verdict(NamedTuple):
    kind: str  # right, wrong or empty
    source: str
    field: str
    found: str
    wanted: str


def agrees(field: str, wanted: str, found: str) -> bool:
    if field in _AMOUNTS:
        return bool(re.fullmatch(r"-?\d+(\.\d+)?", found)) and Decimal(found) == Decimal(wanted)
    wanted, found = (re.sub(r"[^\w$¥]|_", "", text).casefold() for text in (wanted, found))
    return fuzz.ratio(wanted, found) >= (90 if field in _NAMES else 100)


def judge(truth: Path, output: Path) -> Iterator[Verdict]:
    found = _rows(output)
    for source, row in _rows(truth).items():
        for field, wanted in row.items():
            if field != "source" and wanted:
                value = found.get(source, {}).get(field) or ""
                kind = "empty" if not value else "right" if agrees(field, wanted, value) else "wrong"
                yield Verdict(kind, source, field, value, wanted)


def summary(verdicts: list[Verdict]) -> str:
    counts = Counter(verdict.kind for verdict in verdicts)
    shares = (f"{kind} {counts[kind] / len(verdicts):.0%}" for kind in ("right", "wrong", "empty"))
    return f"{len(verdicts)} values: {', '.join(shares)}"


def _rows(file: Path) -> dict[str, dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return {Path(row["source"]).name: row for row in csv.DictReader(stream)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", type=Path)
    parser.add_argument("found", type=Path)
    parser.add_argument("--faults", action="store_true", help="list the values that are not right")
    args = parser.parse_args()
    verdicts = list(judge(args.set / "truth.csv", args.found))
    for kind, source, field, found, wanted in verdicts if args.faults else ():
        if kind != "right":
            print(f"{kind} {source} {field}: {found!r}, for {wanted!r}")
    for field in dict.fromkeys(verdict.field for verdict in verdicts):
        print(f"{field}, {summary([verdict for verdict in verdicts if verdict.field == field])}")
    print(summary(verdicts))


if __name__ == "__main__":
    main()
