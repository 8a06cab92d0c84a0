"""Run pagelift and each peer as whole processes, in turn, on the same files, and print the ratios."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.common.process import PAGELIFT, Cost, measure

Command = Callable[[str], Sequence[str | Path]]  # of an output folder


def _cost(command: Command) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return measure(command(out))


def _compare(title: str, ours: Command, theirs: Command, rounds: int) -> None:
    """Print the pair of runs with the median ratio. They take turns, since a shared machine's speed drifts."""
    pairs = []
    for number in range(1, rounds + 1):
        own, peer = _cost(ours), _cost(theirs)
        pairs.append((own, peer))
        print(f"{title}, pair {number} of {rounds}: {own.wall:.2f} s and {peer.wall:.2f} s", file=sys.stderr)
    pairs.sort(key=lambda pair: pair[1].wall / pair[0].wall)
    own, peer = pairs[rounds // 2]
    ratios = f"wall {peer.wall / own.wall:.2f}x, CPU {peer.cpu / own.cpu:.2f}x, memory {peer.memory / own.memory:.2f}x"
    print(f"{title}\n  pagelift {own}\n  peer     {peer}\n  peer / pagelift: {ratios}")
    print("  wall, every pair:", *(f"{b.wall / a.wall:.2f}x" for a, b in pairs), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=Path, required=True, help="a folder of JPEG scans")
    parser.add_argument("--pdfs", type=Path, required=True, help="a folder of born-digital PDFs")
    parser.add_argument("--peers", type=Path, required=True, help="the Python of the peers' environment")
    parser.add_argument("--models-dir", type=Path, default=Path(".test-models"))
    parser.add_argument("--only", help="run only the comparisons whose title has this text")
    options = parser.parse_args()
    scans, pdfs = sorted(options.scans.glob("*.jpg")), sorted(options.pdfs.glob("*.pdf"))

    def ours(files: list[Path], *flags: str) -> Command:
        return lambda out: [PAGELIFT, "parse", *files, "-o", out, "--models-dir", options.models_dir, *flags]

    def peer(name: str, files: list[Path]) -> Command:
        return lambda out: [
            options.peers,
            Path(__file__).with_name("peers.py"),
            name,
            options.models_dir,
            out,
            *files,
        ]

    comparisons: list[tuple[str, Command, Command, int]] = [
        ("scans, PaddleX", ours(scans), peer("paddlex", scans), 3),
        ("PDFs, PaddleX", ours(pdfs), peer("paddlex", pdfs), 1),
        ("PDFs without OCR, pymupdf4llm", ours(pdfs, "--ocr", "never"), peer("pymupdf4llm", pdfs), 21),
        ("PDFs without OCR, pdf-inspector", ours(pdfs, "--ocr", "never"), peer("pdf-inspector", pdfs), 1),
        ("one scan from a cold start, PaddleX", ours(scans[:1]), peer("paddlex", scans[:1]), 5),
        (
            "--help, import typer and rich",
            lambda _: [PAGELIFT, "--help"],
            lambda _: [sys.executable, "-c", "import typer, rich"],
            15,
        ),
    ]
    for comparison in comparisons:
        if (options.only or "") in comparison[0]:
            _compare(*comparison)


if __name__ == "__main__":
    main()
