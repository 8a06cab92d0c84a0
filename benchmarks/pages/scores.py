"""Score a set of pages. Its folder holds NAME.pdf or NAME.jpg, and NAME.txt with the truth for one of its pages."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.pages.faults import FAULTS, faults_of
from benchmarks.pages.loading import read_output, read_truth
from pagelift.records.page import page_stem

_QUOTED = 110  # characters


class PageScore(NamedTuple):
    faults: list[tuple[str, str]]  # each with its kind and the text that it concerns
    has_warning: bool = False


def score_set(corpus: Path, output: Path) -> dict[str, PageScore]:
    """`output` is pagelift's output folder, or has another parser's NAME.md for the scored page alone."""
    scores = {}
    for truth in sorted(corpus.glob("*.txt")):
        number, blocks = read_truth(truth.read_text(encoding="utf-8"))
        file = next(output.glob(f"{truth.stem}.*/{page_stem(number)}.md"), output / f"{truth.stem}.md")
        markdown = file.read_text(encoding="utf-8") if file.exists() else ""
        record = json.loads(stored.read_bytes()) if (stored := file.with_suffix(".json")).exists() else {}
        scores[truth.stem] = PageScore(faults_of(blocks, read_output(markdown)), bool(record.get("warnings")))
    return scores


def fault_lines(scores: Mapping[str, PageScore]) -> list[str]:
    return [
        f"{name}  {kind}: {text[:_QUOTED]}" for name, page in scores.items() for kind, text in page.faults
    ]


def summary(scores: Mapping[str, PageScore]) -> str:
    wrong = [page for page in scores.values() if page.faults]
    right = [page for page in scores.values() if not page.faults]
    kinds = Counter(kind for page in wrong for kind in {kind for kind, _ in page.faults})
    return (
        f"{len(right)} of {len(scores)} right ({len(right) / len(scores):.0%}); "
        f"warned: {sum(page.has_warning for page in wrong)} of {len(wrong)} wrong, "
        f"{sum(page.has_warning for page in right)} right; "
        + ", ".join(f"{kind} {kinds[kind]}" for kind in FAULTS)
    )
