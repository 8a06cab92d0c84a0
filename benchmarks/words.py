"""Compare the words that pagelift reads from PDFs' text layers with those that Poppler's pdftotext reads.

Poppler is no truth, but where the two differ, one of them is wrong. This finds the repairs that do harm.

    python -m benchmarks.words CORPUS [--parsed OUT] [--show N]
"""

from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.common.process import PAGELIFT, measure
from pagelift import Page

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0eff])"  # with the marks on letters
# Numbers and the single letters of formulas are left out, since the two set raised text in different ways.
_WORD = re.compile(rf"{_LETTER}(?:_?{_LETTER}){{2,}}")
_LATEX = re.compile(r"[!-~]*[\\{^][!-~]*")
_HYPHEN = re.compile(r"[-‐\xad]\n?")  # Poppler drops each one at the end of a line
_IDEOGRAPH = re.compile(r"[\u2e80-\u9fff]")


class Comparison(NamedTuple):
    place: str
    ours: Counter[str]
    poppler: Counter[str]


def words_of(text: str) -> Counter[str]:
    """Each ideograph is a word of its own."""
    plain = _HYPHEN.sub("", _LATEX.sub(" ", unicodedata.normalize("NFKC", text)))
    return Counter(_WORD.findall(_IDEOGRAPH.sub(" ", plain)) + _IDEOGRAPH.findall(plain))


def compare(corpus: Path, output: Path) -> Iterator[Comparison]:
    for source in sorted(corpus.glob("*.pdf")):
        read = subprocess.run(["pdftotext", "-cropbox", source, "-"], capture_output=True, check=False)
        for number, text in enumerate(read.stdout.decode(errors="replace").split("\f")[:-1], 1):
            result = output / source.name / f"page-{number:04}.json"
            blocks = Page.model_validate_json(result.read_bytes()).blocks if result.exists() else []
            ours = words_of("\n".join(block.text for block in blocks))
            yield Comparison(f"{source.name}, page {number}", ours, words_of(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--parsed", type=Path, help="the output of `pagelift parse CORPUS --ocr never`")
    parser.add_argument("--show", type=int, default=0, help="list N of the differences, drawn with a seed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        if not options.parsed:
            measure([PAGELIFT, "parse", options.corpus, "-o", out, "--ocr", "never"])
        pages = list(compare(options.corpus, options.parsed or Path(out)))
    only_ours = [(page, word) for page in pages for word in (page.ours - page.poppler).elements()]
    only_poppler = sum((page.poppler - page.ours).total() for page in pages)
    total = sum(page.ours.total() for page in pages)
    print(f"{total} words on {len(pages)} pages: {len(only_ours)} only ours, {only_poppler} only Poppler's")
    for page, word in Random(0).sample(only_ours, min(options.show, len(only_ours))):
        near = get_close_matches(word, list(page.poppler - page.ours), cutoff=0.3)
        print(f"{page.place}: {word!r}, where Poppler has {near}")


if __name__ == "__main__":
    main()
