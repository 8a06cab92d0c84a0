"""Count the pages of an output folder that a reader would call right."""

import argparse
from pathlib import Path

from benchmarks.pages.scores import fault_lines, score_set, summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, help="a folder with NAME.pdf or NAME.jpg, and the truth in NAME.txt"
    )
    parser.add_argument("output", type=Path, help="pagelift's output folder, or a folder of NAME.md")
    parser.add_argument("--faults", action="store_true", help="list each page's faults")
    options = parser.parse_args()
    if not (scores := score_set(options.corpus, options.output)):
        parser.error(f"no truth files in {options.corpus}")
    print(*(fault_lines(scores) if options.faults else ()), summary(scores), sep="\n")


if __name__ == "__main__":
    main()
