"""Parse a set of documents with the command, and score it by the kind of truth that it has."""

from __future__ import annotations

import tempfile
from pathlib import Path

from benchmarks import blocks
from benchmarks.accuracy import summary
from benchmarks.common import scoring
from benchmarks.common.process import PAGELIFT, measure
from benchmarks.pages import scores as pages


def score_corpus(corpus: Path) -> str:
    has_pages, has_markdown = (any(corpus.glob(f"*.{suffix}")) for suffix in ("txt", "md"))
    is_whole = has_markdown and "outline" in scoring.measures_of(corpus)
    with tempfile.TemporaryDirectory() as out:
        measure(
            [PAGELIFT, "parse", corpus, "-o", out, *([] if has_pages or is_whole else ["--keep-headers"])]
        )
        if has_pages:
            return pages.summary(pages.score_set(corpus, Path(out)))
        if has_markdown:
            return summary(list(scoring.score_set(corpus, Path(out)).values()))
        return blocks.summary(list(blocks.count_set(corpus, Path(out)).values()))
