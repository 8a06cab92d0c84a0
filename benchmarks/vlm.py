"""What a second reading sends, and what it gains. docs/models.md says how to start the model."""

import argparse
import contextlib
import shutil
import tempfile
from pathlib import Path
from statistics import fmean

import pymupdf

from benchmarks.common.process import PAGELIFT, measure
from benchmarks.common.scoring import score_set
from pagelift.config.load import load_settings
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.find import find_inputs
from pagelift.inputs.kinds import open_input
from pagelift.ocr.vlm.doubts import find_doubts
from pagelift.pipeline import extract_page

_DPI = 200
_PAGES = 8


def share_sent(corpus: Path) -> str:
    """No server is needed for this."""
    settings = load_settings()
    loader, blocks, sent, requests = Loader(settings), 0, 0, 0
    for item in find_inputs([str(corpus)], settings.limits).inputs:
        with contextlib.closing(open_input(Path(item.path), settings.limits)) as document:
            for number in range(1, document.page_count + 1):
                state = extract_page(document, number, item.name, Context(loader, settings))[1]
                doubts = find_doubts(state, everything=False)
                blocks, requests = blocks + len(state.blocks), requests + len(doubts)
                sent += len({doubt.block for doubt in doubts if doubt.block})
    return f"{sent} of {blocks} blocks ({sent / blocks:.1%}), in {requests} requests"


def score_as_scans(corpus: Path, url: str, pages: int) -> float:
    with tempfile.TemporaryDirectory() as name:
        scans, out = Path(name, "scans"), Path(name, "out")
        scans.mkdir()
        shutil.copy(corpus / "measures", scans)
        for file in sorted(corpus.glob("*.pdf"))[:pages]:
            shutil.copy(file.with_suffix(".md"), scans)
            with pymupdf.open(file) as document:
                document[0].get_pixmap(dpi=_DPI, colorspace="gray").save(scans / f"{file.stem}.png")
        measure([PAGELIFT, "parse", scans, "-o", out, "--keep-headers", "--vlm", url])
        return fmean(scores["overall"] for scores in score_set(scans, out).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sent", nargs="+", type=Path, default=[], help="folders in which to count what would be sent"
    )
    parser.add_argument(
        "--as-scans", type=Path, help="a corpus of PDFs, whose first pages are scored as scans"
    )
    parser.add_argument("--pages", type=int, default=_PAGES)
    parser.add_argument("--vlm", default="", metavar="URL")
    options = parser.parse_args()
    for corpus in options.sent:
        print(f"{corpus.name}: {share_sent(corpus)}", flush=True)
    if options.as_scans:
        print(
            f"{options.as_scans.name} as scans: {score_as_scans(options.as_scans, options.vlm, options.pages):.3f}"
        )


if __name__ == "__main__":
    main()
