"""Apply each heuristic to the page's blocks, in turn."""

from __future__ import annotations

from collections.abc import Callable

from pagelift.inference.context import Context
from pagelift.layout.heuristics import fields, figures, headings, lists, receipts
from pagelift.records.items import Candidate
from pagelift.records.state import PageState

Heuristic = Callable[[list[Candidate], PageState], list[Candidate]]
HEURISTICS: dict[str, Heuristic] = {
    "receipts": receipts.with_receipt_in_rows,
    "whole figures": figures.with_figures_whole,
    "lost photographs": figures.with_lost_photographs,
    "stacked fields": fields.with_stacked_fields_joined,
    "minus signs": lists.without_false_bullets,
    "chapter numbers": headings.with_numbers_joined,
}


def run(page: PageState, context: Context) -> None:
    if not context.settings.stages.layout.enabled:
        return
    with context.timed("structure"):
        for heuristic in HEURISTICS.values():
            page.blocks = heuristic(page.blocks, page)
