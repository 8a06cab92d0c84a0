"""Fit the confidence on the calibration pages, write its weights, and report on other pages.

    python -m training.confidence WORK --real DOCUMENTS

Run it again to resume, or after a change to a network or to the signals. After a change to how pages are read,
delete WORK/confidence first.
"""

from __future__ import annotations

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from pagelift.review.model import WEIGHTS_FILE
from training.confidence.examples import Example, example_of
from training.confidence.fitting import fit, predicted
from training.confidence.report import calibration_table, curve_table, listed_table
from training.confidence.sets import by_validation_makers, degraded, inputs_in, written


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path, help="a folder for the pages, their lines and their signals")
    parser.add_argument(
        "--real", type=Path, help="the folder into which the documents were gathered; for the first run"
    )
    parser.add_argument("--corpora", nargs="+", type=Path, default=[], help="other sets to report on")
    parser.add_argument("--into", type=Path, default=WEIGHTS_FILE, help="by default, the shipped weights")
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    options = parser.parse_args()
    if empty := [corpus for corpus in options.corpora if not inputs_in(corpus)]:
        parser.error(f"{empty[0]} has no PDF or JPEG with a truth file")
    if not (options.real or inputs_in(options.work / "calibration")):
        parser.error(f"{options.work} has no calibration pages yet; give --real")
    return options


def main() -> None:
    options = _options()
    work = options.work
    with ProcessPoolExecutor(options.workers) as pool:

        def examples(files: list[Path]) -> list[Example]:
            return list(pool.map(partial(example_of, work / "confidence"), files))

        digital, scans = written(work, "calibration", options.real)
        usual = examples(digital + scans[::2])
        poor = examples([degraded(scan, work / "calibration-poor") for scan in scans[1::2]])
        model, held_out = fit(usual, poor)
        options.into.write_text(json.dumps(model._asdict(), indent=2) + "\n", encoding="utf-8")
        print(f"Wrote {options.into}.", flush=True)
        sets = {"calibration": held_out[: len(usual)], "calibration-poor": held_out[len(usual) :]}
        shared = by_validation_makers()
        unseen, _ = fit(*([one for one in some if one.name not in shared] for some in (usual, poor)))
        without_makers = {}
        for files in filter(None, written(work, "validation", options.real)):
            name, own = files[0].parent.name, examples(files)
            sets[name] = [predicted(model, one) for one in own]
            without_makers[f"{name}, fitted without its makers"] = [predicted(unseen, one) for one in own]
        for files in map(inputs_in, options.corpora):
            sets[files[0].parent.name] = [predicted(model, one) for one in examples(files)]
    print(
        "The calibration sets are scored by cross-validation.",
        listed_table(sets | without_makers),
        "Right pages, with their mean confidence:",
        calibration_table(sets),
        "Wrong pages and right pages below a confidence:",
        curve_table(sets),
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
