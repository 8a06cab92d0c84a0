"""Augment a parsed document: as a scan, with the page model's mistakes, or with other styles for its headings."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import Any

from pagelift.document.outline.headings import Heading
from pagelift.records.extracted import ExtractedPage
from pagelift.records.text.numbering import without_numbering
from training.outline.documents import RUNNING, Outlined, headings_of, true_level

_AS_SCANS = 0.15  # of the documents
_SIZE_NOISE = 0.06  # of OCR's sizes
_HEADERS_MISTAKEN = 0.25  # of the documents, whose running headers are all taken for headings
_RESTYLED = 0.45  # of the documents
_UNNUMBERED = 0.6  # of those
_IN_ONE_STYLE = 0.25  # of the documents whose headings nearly all have numbers
_NUMBERED = 0.8  # that share of the headings
# The usual steps down within one size: font, bold and italic.
_EMPHASES = (
    ("Bold", True, False),
    ("BoldItalic", True, True),
    ("Medium", False, False),
    ("Italic", False, True),
)
_LEVELS = 7
_Changes = tuple[dict[str, Any], dict[str, Any]]  # to a block, and to its evidence


def worn(pages: list[ExtractedPage], outlined: Outlined, random: Random) -> list[ExtractedPage]:
    if random.random() < _HEADERS_MISTAKEN:
        mistake = {"type": "heading"}, {"heading_chance": random.uniform(0.5, 0.99)}
        pages = _changed(
            pages, {one: mistake for one in headings_of(pages) if true_level(one, outlined) == RUNNING}
        )
    if random.random() < _AS_SCANS:
        changes: dict[Heading, _Changes] = {}
        for one in headings_of(pages):
            lines = [line.model_copy(update={"origin": "ocr"}) for line in one.block.lines]
            size = one.size * random.lognormvariate(0, _SIZE_NOISE)
            changes[one] = {"lines": lines}, {"size": size, "face": "", "italic": False}
        pages = _changed(pages, changes)
    return pages


def restyled(
    pages: list[ExtractedPage], levels: Mapping[Heading, int], random: Random
) -> list[ExtractedPage]:
    """Give each level a style that is smaller or plainer than the one above, or leave only the numbers to go by."""
    if (
        sum(bool(one.numbering) for one in levels) > _NUMBERED * len(levels)
        and random.random() < _IN_ONE_STYLE
    ):
        same = {
            "face": "",
            "italic": False,
            "bold": random.random() < 0.5,
            "left": 0,
            "size": pages[0].body_size,
        }
        return _changed(pages, dict.fromkeys(levels, ({}, same)))
    if random.random() > _RESTYLED:
        return pages
    styles, size, emphasis = [], random.uniform(1.3, 2.6) * pages[0].body_size, 0
    for _ in range(_LEVELS):
        font, bold, italic = _EMPHASES[emphasis]
        styles.append(
            {"size": size, "face": f"{font}{random.randrange(2)} 0", "bold": bold, "italic": italic}
        )
        if emphasis + 1 < len(_EMPHASES) and random.random() < 0.5:
            emphasis = random.randrange(emphasis + 1, len(_EMPHASES))
        else:
            size, emphasis = (
                size * random.uniform(0.7, 0.93),
                random.choice([0, 0, emphasis, random.randrange(3)]),
            )
    keeps_numbers = random.random() > _UNNUMBERED
    changes: dict[Heading, _Changes] = {}
    for one, level in levels.items():
        text = one.text if keeps_numbers else without_numbering(one.text) or one.text
        changes[one] = (
            {"text": text.title() if one.capitals else text, "marker": None},
            styles[min(level, _LEVELS - 1)],
        )
    return _changed(pages, changes)


def _changed(pages: list[ExtractedPage], changes: Mapping[Heading, _Changes]) -> list[ExtractedPage]:
    copies = {
        page.number: page.model_copy(
            update={
                "page": page.page.model_copy(update={"blocks": list(page.page.blocks)}),
                "evidence": list(page.evidence or ()),
            }
        )
        for page in pages
    }
    for heading, (of_block, of_evidence) in changes.items():
        copy = copies[heading.page.number]
        assert copy.evidence
        copy.page.blocks[heading.index] = heading.block.model_copy(update=of_block)
        copy.evidence[heading.index] = heading.evidence.model_copy(update=of_evidence)
    return list(copies.values())
