"""Whether memory stays level and time grows in proportion: for scans, for many pages, and for a server."""

import argparse
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pymupdf
from PIL import Image

from benchmarks.common.process import PAGELIFT, measure, resident

_SAMPLES = Path(__file__).parent.parent / "samples"


def scans(work: Path, models: Path, source: Path) -> None:
    """Each scan is resized to its own size, from 0.5 to 1.6 times the original, so that few share a shape."""
    files = sorted(source.glob("*.jpg"))
    peaks = []
    for count in (12, 120):
        (folder := work / f"scans-{count}").mkdir()
        for index in range(count):
            image, scale = Image.open(files[index % len(files)]), 0.5 + 1.1 * (index * 0.618 % 1)
            image.resize((round(image.width * scale), round(image.height * scale))).save(
                folder / f"{index}.jpg"
            )
        cost = measure([PAGELIFT, "parse", folder, "-o", folder / "out", "-j", "2", "--models-dir", models])
        peaks.append(cost.memory)
        print(f"{count:5} scans: {cost}, {cost.memory / peaks[0]:.2f}x the first peak", flush=True)


def pages(work: Path, models: Path) -> None:
    """Half of the pages are in one long PDF, and half in files of two pages."""
    for count in (200, 2000):
        (folder := work / f"pages-{count}").mkdir()
        with pymupdf.open() as long, pymupdf.open(_SAMPLES / "report.pdf") as report:
            for index in range(count // 4):
                long.insert_pdf(report, final=False)
                shutil.copy(_SAMPLES / "report.pdf", folder / f"{index}.pdf")
            long.save(folder / "long.pdf")
        print(
            f"{count:5} pages:",
            measure([PAGELIFT, "parse", folder, "-o", folder / "out", "-j", "2", "--models-dir", models]),
            flush=True,
        )


def server(models: Path) -> None:
    """300 requests from 8 clients, to a server with room for 6. A client that is turned away waits as told."""
    scan = (_SAMPLES / "scan.jpg").read_bytes()
    kinds = [
        ((_SAMPLES / "report.pdf").read_bytes(), 200, "Harbour dues"),
        (scan, 200, "Mooring rope"),
        ((_SAMPLES / "chinese.jpg").read_bytes(), 200, "港口渡轮"),
        (scan[:9000], 422, "truncated"),
        (b"<html>Sign in</html>", 422, "HTML"),
    ]
    command: list[str | Path] = [
        PAGELIFT,
        "serve",
        "--port",
        "0",
        "-j",
        "2",
        "--max-queue",
        "4",
        "--models-dir",
        models,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        address = next(
            found[0] for line in process.stderr or () if (found := re.search(r"http://\S+:\d+", line))
        )

        def ask(index: int) -> str:
            content, status, text = kinds[index % len(kinds)]
            reply = httpx.post(f"{address}/parse", files={"file": content}, timeout=120, trust_env=False)
            if reply.status_code == 503:
                time.sleep(int(reply.headers["Retry-After"]))
                return "503"
            return "right" if reply.status_code == status and text in reply.text else "wrong"

        outcomes = Counter[str]()
        try:
            with ThreadPoolExecutor(8) as clients:
                for count, outcome in enumerate(clients.map(ask, range(300)), 1):
                    outcomes[outcome] += 1
                    if count % 50 == 0:
                        print(
                            f"{count:5} requests: {resident(psutil.Process(process.pid)) / 1e6:.0f} MB {dict(outcomes)}"
                        )
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["scans", "pages", "server"])
    parser.add_argument("--scans", type=Path, default=_SAMPLES, help="a folder of JPEG scans")
    parser.add_argument("--models-dir", type=Path, default=Path(".test-models"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if options.what == "scans":
            scans(Path(work), options.models_dir, options.scans)
        elif options.what == "pages":
            pages(Path(work), options.models_dir)
        else:
            server(options.models_dir)


if __name__ == "__main__":
    main()
