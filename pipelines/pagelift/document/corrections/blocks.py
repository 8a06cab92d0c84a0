"""Make an edited page consistent, by comparing its blocks with those that it had before the edit."""

from __future__ import annotations

from collections.abc import Sequence

from pagelift.document.corrections.forms import update_fields
from pagelift.document.corrections.tables import update_table
from pagelift.document.corrections.texts import lines_with, spans_after
from pagelift.document.finish import USUAL_LEVEL, take_in_marker
from pagelift.records.cells import with_images
from pagelift.records.errors import InputError
from pagelift.records.page import NOWHERE, Block, Page
from pagelift.records.spans import note_marks

_DEEPEST_LEVELS = {"heading": 6, "list_item": 20}
_CAPTIONED = ("figure", "table")
_PICTURED = ("figure", "formula", "seal")


def corrected(edit: Page, before: Page) -> Page:
    """Return the edited page with its derived values updated. Raises InputError, which names the field."""
    if edit.page != before.page:
        raise InputError(f"page: it must stay {before.page}")
    if min(edit.width, edit.height) <= 0:
        raise InputError("width, height: they must be more than 0")
    page, sources = edit.model_copy(deep=True), _sources(edit.blocks, before.blocks)
    images = {owner.image for owner in with_images(before.blocks)}
    for at, (block, source) in enumerate(zip(page.blocks, sources, strict=True)):
        field, old = f"blocks[{at}]", None if source is None else before.blocks[source]
        if unknown := [owner.image for owner in with_images([block]) if owner.image not in images]:
            raise InputError(f"{field}.image: {unknown[0]!r} is not one of this page's pictures")
        if block != old:
            _update_text(block, old, field)
            _update_type(block, old, field)
    _update_captions(page.blocks, before.blocks, sources)
    _drop_broken_notes(page.blocks, before.blocks)
    update_fields(page, before)
    page.checked = page.checked is not False
    return page


def _sources(blocks: Sequence[Block], before: Sequence[Block]) -> list[int | None]:
    """For each block, return the index of the one that it was before the edit, or None if it is new."""
    words = [set(old.text.split()) for old in before]
    sources: list[int | None] = []
    for block in blocks:
        # Words and styles are compared only if the block has no position.
        is_placed = block.bbox != NOWHERE and bool(block.lines)
        own = set() if is_placed else set(block.text.split())
        likeness = [
            (
                block.bbox == old.bbox != NOWHERE,
                bool(block.image and block.image == old.image),
                bool(block.lines and block.lines == old.lines),
                block.text == old.text and block.type == old.type,
                len(own & theirs) / max(1, len(own | theirs)),
                bool(not is_placed and block.spans and block.spans == old.spans),
            )
            for old, theirs in zip(before, words, strict=True)
        ]
        alike = [((*signs, at not in sources), at) for at, signs in enumerate(likeness) if any(signs)]
        sources.append(max(alike, key=lambda entry: entry[0])[1] if alike else None)
    return sources


def _update_text(block: Block, old: Block | None, field: str) -> None:
    is_same = old and (block.text, block.marker, block.cells) == (old.text, old.marker, old.cells)
    if old and is_same and not {line.text for line in block.lines} <= {line.text for line in old.lines}:
        where = "cells" if block.cells else "text"
        raise InputError(f"{field}.lines: they only record what was read; edit the words in `{where}`")
    if block.type == "table":
        update_table(block, old, field)
        return
    if block.cells and not (old and old.cells):
        raise InputError(f'{field}.cells: only a block of the type "table" has cells')
    if block.cells and old and block.cells != old.cells:
        update_table(block, old, field)
    block.spans = spans_after(block, old, field)
    if old and (block.text, block.marker) != (old.text, old.marker):
        block.lines = block.lines and lines_with(f"{block.marker or ''} {block.text}", old.lines)
        if (
            block.text != old.text and block.latex == old.latex
        ):  # the formats would show it in place of the text
            block.latex = None


def _update_type(block: Block, old: Block | None, field: str) -> None:
    """Drop the fields that the block's type does not have, and fill in those that it needs."""
    is_retyped = bool(old and old.type != block.type)
    if deepest := _DEEPEST_LEVELS.get(block.type):
        if block.level is None or (is_retyped and old and block.level == old.level and block.level > deepest):
            block.level = USUAL_LEVEL if block.type == "heading" else 1
        if not 1 <= block.level <= deepest:
            raise InputError(f"{field}.level: give 1 to {deepest}")
    elif block.level is not None and not is_retyped:
        raise InputError(
            f'{field}.level: only a "heading" or a "list_item" has one; change `type`, or remove it'
        )
    else:
        block.level = None
    if block.type != "list_item":
        take_in_marker(block)
    if block.type != "table":
        block.cells = block.header_rows = block.continues = None
    if is_retyped:
        block.image = block.image if block.type in _PICTURED else None
        block.latex = block.latex if block.type == "formula" else None
        block.note = block.note if block.type == "footnote" else None
        block.shown = block.shown if block.type in ("header", "footer") else None
        block.caption_of = block.caption_of if block.type == "caption" else None


def _update_captions(blocks: Sequence[Block], before: Sequence[Block], sources: Sequence[int | None]) -> None:
    """Update each caption's index of its figure or table.

    An unchanged index follows its target to its new position. An edited one must point to a figure or a
    table, or InputError is raised.
    """
    places = {sources[at]: at for at in reversed(range(len(blocks))) if blocks[at].type in _CAPTIONED}
    for at, (block, source) in enumerate(zip(blocks, sources, strict=True)):
        if (index := block.caption_of) is None:
            continue
        if source is not None and index == before[source].caption_of:
            block.caption_of = places.get(index)
        elif not 0 <= index < len(blocks) or blocks[index].type not in _CAPTIONED or index == at:
            raise InputError(
                f"blocks[{at}].caption_of: give the index of a figure or a table, counted from 0"
            )


def _drop_broken_notes(blocks: Sequence[Block], before: Sequence[Block]) -> None:
    """Unlink the marks whose footnote is gone, and the footnotes whose marks are gone."""
    gone = {old.note for old in before} - {block.note for block in blocks}
    marks = [mark for block in blocks for mark in note_marks(block)]
    unmarked = {mark.note for old in before for mark in note_marks(old)} - {mark.note for mark in marks}
    for mark in marks:
        mark.note = None if mark.note in gone else mark.note
    for block in blocks:
        block.note = None if block.note in unmarked else block.note
