"""The CPU time of whole commands on heavy pages, and of a run that has nothing left to do."""

import argparse
import tempfile
from pathlib import Path

import pymupdf

from benchmarks.common.process import PAGELIFT, measure
from tools.heavy_pages import KINDS, write_heavy_page

_LIGHT_PAGE = Path(__file__).parent.parent / "samples" / "report.pdf"
_ROUNDS = 3  # of which the median counts
_FILES = 3000  # in the folder that is resumed


def _cpu_seconds(file: Path, out: Path) -> float:
    """The median of a few runs."""
    command: list[str | Path] = [
        PAGELIFT,
        "parse",
        file,
        "-o",
        out,
        "--pages",
        "1",
        "--ocr",
        "never",
        "--force",
    ]
    return sorted(measure(command).cpu for _ in range(_ROUNDS))[_ROUNDS // 2]


def heavy(work: Path) -> None:
    light = _cpu_seconds(_LIGHT_PAGE, work / "out")
    print(f"A light page takes {light:.2f} s of CPU time")
    for kind in KINDS:
        files = (write_heavy_page(kind, work / f"{kind}-{share}.pdf", share) for share in (0.1, 1))
        tenth, whole = (_cpu_seconds(file, work / "out") for file in files)
        print(
            f"{kind:12}{whole:5.2f} s: {whole / light:.1f}x a light page, {whole / tenth:.1f}x a tenth of itself"
        )


def resume(work: Path) -> None:
    (folder := work / "files").mkdir()
    for number in range(_FILES):
        with pymupdf.open() as document:
            document.new_page().insert_text((72, 300), f"This is the text of file {number}.")
            document.save(folder / f"{number}.pdf")
    first, again = (
        measure([PAGELIFT, "parse", folder, "-o", work / "out", "--ocr", "never"]) for _ in range(2)
    )
    print(
        f"{_FILES} files: {first}\nagain:      {again}, {again.cpu / first.cpu:.1%} of the first run's CPU time"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["heavy", "resume"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        (heavy if options.what == "heavy" else resume)(Path(work))


if __name__ == "__main__":
    main()
