"""Parse a few hundred scans on the GPU and on the CPU, and print the results side by side.

Flags after `--` go to the GPU's run. Without a GPU, `--device cpu` measures shared engines on the CPU.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common.process import PAGELIFT, measure
from pagelift.inference.devices import usable_cores

_INTERVAL_MS = 250  # between looks at the GPU
_WARM_SHARE = 0.15  # of the pages; the rate is taken after these, and before as many are left


@contextlib.contextmanager
def _watching_gpu() -> Iterator[list[tuple[float, int, int]]]:
    """Samples of the time, the first card's memory in use in MB, and how busy it is in percent."""
    samples: list[tuple[float, int, int]] = []
    if not shutil.which("nvidia-smi"):
        yield samples
        return
    query = ["--id=0", "--query-gpu=memory.used,utilization.gpu", "--format=csv,noheader,nounits"]
    with subprocess.Popen(["nvidia-smi", *query, f"--loop-ms={_INTERVAL_MS}"], stdout=subprocess.PIPE) as smi:

        def collect() -> None:
            for line in smi.stdout or ():
                memory, busy = map(int, line.split(b","))
                samples.append((time.time(), memory, busy))

        collector = threading.Thread(target=collect)
        collector.start()
        try:
            yield samples
        finally:
            smi.terminate()
            collector.join()


def _run(scans: list[Path], count: int, flags: list[str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as work:
        folder, out = Path(work, "scans"), Path(work, "out")
        folder.mkdir()
        for index, scan in enumerate(islice(cycle(scans), count)):
            (folder / f"{index}{scan.suffix}").symlink_to(scan.resolve())
        with _watching_gpu() as samples:
            start = time.time()
            cost = measure([PAGELIFT, "parse", folder, "-o", out, *flags])
        done = sorted(file.stat().st_mtime for file in out.glob("*/page-*.json"))
        report = json.loads((out / "report.json").read_bytes())
    first, last = int(_WARM_SHARE * len(done)), int((1 - _WARM_SHARE) * len(done))
    figures = {
        "pages": str(len(done)),
        "pages/s once running": f"{(last - first) / (done[last] - done[first]):.1f}",
        "pages/s overall": f"{len(done) / cost.wall:.1f}",
        "first page after": f"{done[0] - start:.1f} s",
        "CPU time a page": f"{cost.cpu / len(done):.2f} s",
        "host memory": f"{cost.memory / 1e9:.1f} GB",
    }
    for stage, engine in report.get("engines", {}).items():
        figures[f"{stage}: ready after"] = f"{engine['ready_seconds']:.1f} s"
        figures[f"{stage}: batches"] = (
            f"{engine['runs']} of {1e3 * engine['seconds'] / max(1, engine['runs']):.1f} ms"
        )
    if rec := report.get("engines", {}).get("rec"):
        figures["rec: batches are full to"] = f"{rec['fill']:.0%}"
    if running := [sample for sample in samples if done[first] <= sample[0] <= done[last]]:
        figures["GPU memory, early and peak"] = f"{running[0][1]} and {max(s[1] for s in samples)} MB"
        figures["GPU busy"] = f"{sum(s[2] for s in running) / len(running):.0f}%"
    for stage, seconds in sorted(report["stage_seconds"].items()):
        figures[f"a page's time in {stage}"] = f"{1e3 * seconds / len(done):.0f} ms"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder of JPEG scans, which are repeated as needed")
    parser.add_argument("--pages", type=int, default=400)
    parser.add_argument(
        "--cpu-pages", type=int, default=6 * usable_cores(), help="0 leaves the CPU's run out"
    )
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--models-dir", default=os.environ.get("PAGELIFT_MODELS_DIR", ".test-models"))
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    scans, models = sorted(options.scans.glob("*.jpg")), ["--models-dir", options.models_dir]
    shared = ["--device", options.device, "--set", "shared_engines=true", *sys.argv[split + 1 :]]
    columns = {f"{options.device}, shared engines": _run(scans, options.pages, [*models, *shared])}
    if options.cpu_pages:
        columns["cpu"] = _run(scans, options.cpu_pages, [*models, "--device", "cpu"])
    print(f"{'':30}", *(f"{title:24}" for title in columns))
    for name in dict.fromkeys(name for figures in columns.values() for name in figures):
        print(f"{name:30}", *(f"{figures.get(name, ''):24}" for figures in columns.values()))


if __name__ == "__main__":
    main()
