"""Score the outlines of the labelled documents whose makers are held out."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from benchmarks.common.scoring import outline_score
from pagelift.document.finish import finish
from training.outline.documents import EITHER, TITLE, headings_of, true_level
from training.outline.examples import Document


def mean_outline_score(documents: Sequence[Document]) -> float:
    """A block counts by its labelled level; those on which readers would differ are left out."""
    scores = []
    for outlined, pages in (document for document in documents if document[0].labels):
        finished = {page.page: page for page in finish(pages, explain=False)}
        labels = {one: label for one in headings_of(pages) if (label := true_level(one, outlined)) != EITHER}
        blocks = [finished[one.page.number].blocks[one.index] for one in labels]
        truth = [(label, one.text) for one, label in labels.items() if label >= TITLE]
        found = [
            (block.level or 0, one.text)
            for one, block in zip(labels, blocks, strict=True)
            if block.type == "heading"
        ]
        scores += [outline_score(truth, found)] if truth else []
    return fmean(scores)
