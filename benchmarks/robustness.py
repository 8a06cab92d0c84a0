"""Parse a folder of unlabelled documents, and count internal errors and timeouts. The exit status is 1 if there are any.

Flags for `pagelift parse` go after `--`. Run it again to resume.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pymupdf

from benchmarks.common.process import PAGELIFT
from pagelift.store.report import Report, report_path

# An unexpected exception is reported under its class's name.
_INTERNAL = re.compile(
    r"^\w+(Error|Exception|Iteration|Warning)\w*: |^error: |^Fz\w+: |^out of memory|worker"
)
_TIMEOUT = re.compile(r"timed out after")
_SCAN_DPI = 150
_LONGEST_SCAN = 2500  # pixels


def kind_of(message: str) -> str:
    """An input that is refused with its cause, such as a damaged file, is no fault of ours."""
    return (
        "timeout"
        if _TIMEOUT.search(message)
        else "internal error"
        if _INTERNAL.search(message)
        else "refused"
    )


def write_scans(folder: Path, scans: Path, count: int) -> None:
    """Render the first or second page of PDFs that are drawn at random."""
    scans.mkdir(parents=True, exist_ok=True)
    files, random = sorted(folder.rglob("*.pdf")), Random(0)
    random.shuffle(files)
    for number, file in enumerate(files):
        if len(list(scans.iterdir())) >= count:
            return
        try:
            with pymupdf.open(file) as document:
                page = document[number % min(2, len(document))]
                scale = min(_SCAN_DPI / 72, _LONGEST_SCAN / max(page.rect[2:]))
                page.get_pixmap(matrix=pymupdf.Matrix(scale, scale)).save(
                    scans / f"{number:04}.jpg", jpg_quality=75
                )
        except (pymupdf.FileDataError, ValueError, ZeroDivisionError):  # damaged, locked or empty
            continue


def count_faults(folder: Path, output: Path, flags: list[str]) -> int:
    subprocess.run([PAGELIFT, "parse", folder, "-o", output, *flags], capture_output=True, check=False)
    inputs, kinds = Report.model_validate_json(report_path(output).read_bytes()).inputs, Counter[str]()
    for entry in inputs:
        for error in entry.errors:
            kinds[kind := kind_of(error.message)] += 1
            print(f"{kind}: {entry.path}, page {error.page}: {error.message}")
    unfinished = sum(entry.status == "pending" for entry in inputs)
    print(
        f"{folder}: {len(inputs)} files, {sum(entry.parsed + entry.kept for entry in inputs)} pages, "
        f"{kinds['internal error']} internal errors, {kinds['timeout']} timeouts, "
        f"{kinds['refused']} refused, {unfinished} not reached"
    )
    return kinds["internal error"] + kinds["timeout"] + unfinished


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the output")
    parser.add_argument("--scans", type=int, default=0, help="also parse this many of the pages as scans")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    faults = count_faults(options.folder, options.work / "documents", flags)
    if options.scans:
        write_scans(options.folder, options.work / "scans", options.scans)
        faults += count_faults(options.work / "scans", options.work / "scanned", flags)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
