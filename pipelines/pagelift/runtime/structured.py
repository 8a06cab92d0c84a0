"""Extract a page of a structured file. No model runs, unless one of its pictures holds text."""

from __future__ import annotations

import re

from pagelift.inference.context import Context
from pagelift.inputs.structured.file import ContentPage, StructuredFile
from pagelift.records.cells import table_text
from pagelift.records.extracted import ExtractedPage
from pagelift.records.page import NOWHERE, Block, FormField, Line, Page
from pagelift.runtime.embedded import EmbeddedPictures
from pagelift.runtime.tasks import Done

_CHECK_BOX = re.compile(r"(?<!\S)\[([x ])\](?!\S)")


def extract_structured(
    document: StructuredFile, number: int, name: str, context: Context, saves_figures: bool
) -> Done:
    """Extract one page. It has no evidence, so finishing keeps the types and levels from the file."""
    with context.timed("text"):
        content = document.content(number)
    pictures = EmbeddedPictures(document, number, context, saves_figures)
    blocks = [new for block in content.blocks for new in pictures.filled_in(_with_lines(block))]
    _link_captions(blocks)
    page = Page(
        source=name,
        page=number,
        label=content.label,
        width=round(content.size[0], 2),
        height=round(content.size[1], 2),
        unit="pt",
        origin="file",
        blocks=blocks,
        fields=[*content.fields, *_check_boxes(content)] or None,
        annotations=content.annotations or None,
        stages=dict(sorted(context.ran.items())),
        confidence=min((block.confidence for block in blocks if block.confidence is not None), default=1),
        warnings=list(dict.fromkeys([*content.warnings, *pictures.warnings])),
        notices=list(dict.fromkeys(pictures.notices)) or None,
    )
    return Done(
        ExtractedPage(page=page, page_count=document.page_count, metadata=document.metadata),
        pictures.files,
        None,
        dict(context.seconds),
        frozenset(context.lacked),
        sorted(pictures.vlm_could_read),
        pictures.missed_vlm,
    )


def _with_lines(block: Block) -> Block:
    text = table_text(block.cells) if block.cells else f"{block.marker or ''} {block.text}"
    lines = [
        Line(text=line.strip(), bbox=block.bbox, origin="file", score=1)
        for line in text.split("\n")
        if line.strip()
    ]
    return block.model_copy(update={"lines": lines})


def _link_captions(blocks: list[Block]) -> None:
    """Link each caption to an adjacent figure or table, preferring a figure above or a table below."""
    taken: set[int] = set()
    for index, block in enumerate(blocks):
        if block.type == "caption":
            places = (
                (index - 1, "figure"),
                (index + 1, "table"),
                (index - 1, "table"),
                (index + 1, "figure"),
            )
            free = (
                at
                for at, kind in places
                if 0 <= at < len(blocks) and blocks[at].type == kind and at not in taken
            )
            if (described := next(free, None)) is not None:
                block.caption_of = described
                taken.add(described)


def _check_boxes(content: ContentPage) -> list[FormField]:
    """Return the check boxes in a page's text. A box's label follows it, unless the line ends with a box."""
    fields = []
    for block in content.blocks:
        for line in block.text.split("\n") if block.type != "code" and "]" in block.text else ():
            parts = [part.strip() for part in _CHECK_BOX.split(line)]
            labels = parts[2::2] if parts[-1] else parts[:-1:2]
            fields += [
                FormField(label=label, checked=state == "x", bbox=NOWHERE)
                for state, label in zip(parts[1::2], labels, strict=True)
            ]
    return fields
