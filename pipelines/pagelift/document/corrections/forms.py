"""Carry a correction of a block's text over to the form fields whose values are printed there."""

from __future__ import annotations

from pagelift.geometry.boxes import Box
from pagelift.records.page import Page


def update_fields(page: Page, before: Page) -> None:
    """Update the value of each form field whose printed text was edited.

    A field that the user also edited is left as it is.
    """
    for field in page.fields or ():
        if not field.value or field not in (before.fields or ()):
            continue
        old, new = (_text_at(one, Box(*field.bbox)) for one in (before, page))
        lead, value, rest = old.rpartition(" ".join(field.value.split()))
        if not value or new == old:
            continue
        if new.startswith(lead) and new.endswith(rest):
            field.value = new.removeprefix(lead).removesuffix(rest).strip() or None
        elif value not in new:  # the words around it changed too, so its place in the line is unknown
            field.value = None


def _text_at(page: Page, box: Box) -> str:
    lines = ((line.text, Box(*line.bbox)) for block in page.blocks for line in block.lines)
    there = (text for text, other in lines if box.holds_centre_of(other) or other.holds_centre_of(box))
    return " ".join(" ".join(there).split())
