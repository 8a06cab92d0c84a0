"""A labelled page as an example: its blocks' signals, and which of them may explain each of its faults."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from benchmarks.pages.faults import faults_of
from benchmarks.pages.loading import letters, read_output, read_truth, words
from pagelift.review.signals import Fault, Signals, signals_of
from pagelift.writers.markdown import page_markdown
from training.confidence.parsing import parsed

# For each fault that benchmarks.pages reports, the faults of the model that can cause it.
_CAUSES: dict[str, tuple[Fault, ...]] = {
    "lost": ("grid", "text", "reading", "margin"),
    "torn": ("grid", "text", "reading", "margin"),
    "table": ("grid", "text", "reading"),
    "boxed": ("grid",),
    "order": ("order", "grid"),
    "missed": ("heading", "grid"),
    "invented": ("heading",),
}
# A block is a suspect if it has this share of the words that the best match has.
_MATCH = 0.8
_MATCH_OF_SEVERAL = 0.4  # for the faults that involve several blocks


class Example(NamedTuple):
    name: str
    signals: list[tuple[Fault, dict[str, float]]]
    is_wrong: bool
    suspects: list[tuple[int, ...]]  # for each fault, indexes of `signals`
    warnings: int  # other than the model's own
    is_scan: bool


def example_of(cache: Path, document: Path) -> Example:
    number, blocks = read_truth(document.with_suffix(".txt").read_text(encoding="utf-8"))
    with parsed(document, number, cache / document.parent.name) as (page, state):
        signals = list(signals_of(state))
    faults = faults_of(blocks, read_output(page_markdown(page, keep_headers=False)))
    suspects = sorted({found for kind, text in faults if (found := suspects_of(kind, text, signals))})
    values = [(one.fault, one.values) for one in signals]
    is_scan = not state.upright.from_text_layer
    return Example(document.stem, values, bool(faults), suspects, len(page.warnings), is_scan)


def suspects_of(kind: str, text: str, signals: list[Signals]) -> tuple[int, ...]:
    """Return the indexes of the signals that may explain a fault: those of the blocks that hold its words."""
    wanted = words(text.replace(" comes before ", " ").rpartition("% of ")[2])
    texts = {block: letters(block.text) for block in {one.block for one in signals}}
    matches = {block: sum(len(word) ** 2 for word in wanted if word in own) for block, own in texts.items()}
    least = max(matches.values(), default=0) * (_MATCH_OF_SEVERAL if kind in ("order", "table") else _MATCH)
    return tuple(
        at for at, one in enumerate(signals) if one.fault in _CAUSES[kind] and matches[one.block] >= least
    )
