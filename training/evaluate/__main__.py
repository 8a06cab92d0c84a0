"""Score the shipped weights on the validation pages and on other sets, and measure what each heuristic gains."""

from __future__ import annotations

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.pages.scores import PageScore, fault_lines, summary
from training.evaluate.ablation import ALL_HEURISTICS, scores_of
from training.evaluate.corpora import score_corpus
from training.evaluate.heuristics import HEURISTICS
from training.evaluate.outlines import mean_outline_score
from training.outline.schedule import documents_of
from training.real.validation import write_sets

_SETS = {"validation": "*.pdf", "validation-scanned": "*.jpg"}


def _gain(heuristic: str, scores: dict[str, dict[str, PageScore]]) -> str:
    """Describe the pages that are right only with the heuristic, and those that are right only without it."""
    mended, broken = (
        [name for name, page in scores.items() if page[wrong].faults and not page[right].faults]
        for right, wrong in ((ALL_HEURISTICS, heuristic), (heuristic, ALL_HEURISTICS))
    )
    faults = sum(len(page[heuristic].faults) - len(page[ALL_HEURISTICS].faults) for page in scores.values())
    return f"  {heuristic}: {len(mended) - len(broken):+} pages, {faults:+} fewer faults; mends {mended}, breaks {broken}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the validation pages")
    parser.add_argument(
        "--real", type=Path, required=True, help="the folder into which the documents were gathered"
    )
    parser.add_argument("--sets", nargs="*", choices=list(_SETS), default=list(_SETS))
    parser.add_argument(
        "--heuristics",
        nargs="*",
        choices=list(HEURISTICS),
        help="switch off each of these, or of all, in turn",
    )
    parser.add_argument("--faults", action="store_true", help="list the faults of the validation pages")
    parser.add_argument("--outlines", action="store_true", help="score the held-out documents' outlines too")
    parser.add_argument("--corpora", nargs="+", type=Path, default=[], help="other sets with their truth")
    options = parser.parse_args()
    heuristics = [] if options.heuristics is None else options.heuristics or list(HEURISTICS)
    if not (done := options.work / "validation.done").exists():
        write_sets(options.real, *(options.work / name for name in _SETS))
        done.touch()
    for name in options.sets:
        files = sorted((options.work / name).glob(_SETS[name]))
        with ProcessPoolExecutor() as pool:
            found = pool.map(partial(scores_of, heuristics=heuristics), files)
            scores = {file.stem: page for file, page in zip(files, found, strict=True)}
        usual = {page: own[ALL_HEURISTICS] for page, own in scores.items()}
        lines = [*(fault_lines(usual) if options.faults else ()), f"{name}: {summary(usual)}"]
        print(*lines, *(_gain(heuristic, scores) for heuristic in heuristics), sep="\n", flush=True)
    if options.outlines:
        with ProcessPoolExecutor() as pool:
            documents = documents_of(options.work, options.real, pool)[1]
        print(f"outlines: {mean_outline_score(documents):.3f}", flush=True)
    for corpus in options.corpora:
        print(f"{corpus.name}: {score_corpus(corpus)}", flush=True)


if __name__ == "__main__":
    main()
