"""Record what a VLM could read on this page, and send it if a server is configured."""

from __future__ import annotations

from pagelift.inference.context import Context
from pagelift.ocr.vlm.doubts import find_doubts
from pagelift.records.state import PageState


def run(page: PageState, context: Context) -> None:
    settings = context.settings.stages.vlm
    doubts = {"doubtful": find_doubts(page, everything=False), "all": find_doubts(page, everything=True)}
    page.vlm_could_read = [choice for choice, own in doubts.items() if own]
    if settings.url and doubts[settings.read]:
        from pagelift.ocr.vlm.sending import read_again  # its libraries are imported only when needed

        read_again(page, doubts[settings.read], context)
