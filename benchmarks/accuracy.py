"""Parse corpus folders and score them. Each holds inputs with their truth beside them: NAME.pdf, NAME.md.

Flags that this script does not know go to `pagelift parse`, after `--`.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.common.process import PAGELIFT, measure
from benchmarks.common.scoring import MEASURES, measures_of, score_set


def summary(documents: list[dict[str, float]]) -> str:
    values = {
        name: [scores[name] for scores in documents if name in scores] for name in ("overall", *MEASURES)
    }
    return "  ".join(f"{name} {fmean(scores):.4f}" for name, scores in values.items() if scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument(
        "--worst", type=int, default=0, help="list the N lowest documents that are not held out"
    )
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    for corpus in options.corpora:
        with tempfile.TemporaryDirectory() as out:
            headers = [] if "outline" in measures_of(corpus) else ["--keep-headers"]
            measure([PAGELIFT, "parse", corpus, "-o", out, *headers, *sys.argv[split + 1 :]])
            scores = score_set(corpus, Path(out))
        held_out = list(scores)[2::3]
        tuning = [name for name in scores if name not in held_out]
        for part, names in (("all", list(scores)), ("tuning", tuning), ("held out", held_out)):
            print(
                f"{corpus.name}, {part} ({len(names)}): {summary([scores[name] for name in names])}",
                flush=True,
            )
        for name in sorted(tuning, key=lambda name: scores[name]["overall"])[: options.worst]:
            print(f"  {name}: {summary([scores[name]])}")


if __name__ == "__main__":
    main()
