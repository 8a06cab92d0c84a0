"""Find a page's faults with all heuristics, and then without each. The page is read only once."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from functools import cache
from pathlib import Path

from benchmarks.pages.faults import faults_of
from benchmarks.pages.loading import read_output, read_truth
from benchmarks.pages.scores import PageScore
from pagelift.config.load import load_settings
from pagelift.document.finish import finish
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.pipeline import LINES, STAGES, extract_page
from pagelift.records.state import PageState
from pagelift.writers.markdown import page_markdown
from training.evaluate.heuristics import switched_off

ALL_HEURISTICS = ""


@cache
def _context(reads_pixels: bool) -> Context:
    settings = load_settings({"device": "cpu"} | ({} if reads_pixels else {"ocr": "never"}))
    return Context(Loader(settings), settings)


def scores_of(document: Path, heuristics: Sequence[str]) -> dict[str, PageScore]:
    """Return the score under ALL_HEURISTICS, and under the name of each heuristic when it is off."""
    truth, context = document.with_suffix(".txt").read_text(encoding="utf-8"), _context(True)
    number, scores = read_truth(truth)[0], {}
    with open_input(document, context.settings.limits) as file:
        # The other pages only show what repeats, so their pictures need not be read.
        others = {
            n: extract_page(file, n, "", _context(False))[0]
            for n in range(1, file.page_count + 1)
            if n != number
        }
        read = PageState(file.page(number))
        for stage in LINES:
            stage(read, context)
        words = (word for line in read.upright.lines for word in line.words)
        shared = {
            id(one): one
            for one in (read.source, read.upright.canvas, read.upright.preview, read.image, *words)
        }

        def restore(state: PageState, _: Context) -> None:
            vars(state).update(vars(deepcopy(read, dict(shared))))

        for heuristic in (ALL_HEURISTICS, *heuristics):
            with switched_off(heuristic) if heuristic else nullcontext():
                pages = others | {
                    number: extract_page(file, number, "", context, (restore, *STAGES[len(LINES) :]))[0]
                }
                page = list(finish(pages[n] for n in sorted(pages)))[number - 1]
            faults = faults_of(read_truth(truth)[1], read_output(page_markdown(page, keep_headers=False)))
            scores[heuristic] = PageScore(faults, bool(page.warnings))
    return scores
