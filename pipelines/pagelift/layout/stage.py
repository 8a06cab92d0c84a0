"""Group the page's remaining lines into blocks, and put all blocks in reading order."""

from __future__ import annotations

from pagelift.inference.context import Context
from pagelift.layout.assemble import assemble
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    regions = [
        region
        for region in page.regions
        if region.kind != "figure" or not any(region.box.holds_centre_of(field.box) for field in page.fields)
    ]
    with context.timed("structure"):
        page.blocks = assemble(page.upright, regions, page.blocks)
