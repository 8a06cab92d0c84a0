"""The signals from which each kind of fault in a block is predicted.

A higher value always means more doubt. After a change here, run `python -m training.confidence`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import log, log1p
from statistics import fmean
from typing import Literal, NamedTuple

from pagelift.geometry.rules import Rules
from pagelift.records.extracted import MARGIN
from pagelift.records.items import Candidate, GridCell, TextLine, body_size
from pagelift.records.page import BlockType
from pagelift.records.state import PageState

Fault = Literal["grid", "reading", "text", "margin", "order", "heading"]
# To take one of these for another changes little in any format.
_PLAIN_TEXT: tuple[BlockType, ...] = ("paragraph", "list_item", "caption", "footnote", "header", "footer")
_RUNNING = ("header", "footer")
_PICTURES = ("figure", "formula", "seal")
_LEAST_DOUBT = 0.003  # the networks' probabilities say nothing below this
_LONGEST_HEADING = 200  # characters
_SHORT_TEXT = 10  # characters
_RULE_REACH = 10  # points around a table
_SENTENCE_ENDS = (".", "。", "?", ",")
_DIGIT_AMONG_LETTERS = re.compile(r"[A-Z]\d|\d[A-Za-z]")  # where OCR confuses O with 0, and I with 1


class Signals(NamedTuple):
    block: Candidate
    fault: Fault
    values: dict[str, float]


def signals_of(page: PageState) -> Iterator[Signals]:
    """Yield the signals for each fault that each block can have."""
    blocks = [block for block in page.blocks if block.lines]
    if not blocks:
        return
    size, height = body_size(blocks), page.upright.canvas.bounds.height
    type_doubts = list(map(_type_doubt, blocks))
    doubt = fmean(1 - (1 - own) * block.extent_score for own, block in zip(type_doubts, blocks, strict=True))
    on_page = {"doubt on the page": _scaled(doubt)}
    labels = {"labels on the page": log1p(sum(block.role == "label" for block in blocks))}
    is_first, scan = page.source.number == 1, {"scan": not page.upright.from_text_layer}
    context = {
        "first page": is_first,
        "no heading on the page": not any(block.kind == "heading" for block in blocks),
    }
    scores = [line.score for block in blocks if block.kind not in _PICTURES for line in block.lines]
    legibility = {"lines on the page": _scaled(1 - fmean(scores or [1]))}
    for before, block, after, type_doubt in zip(
        [None, *blocks], blocks, [*blocks[1:], None], type_doubts, strict=False
    ):
        text, scanned = block.text, [line for line in block.lines if line.origin != "pdf"]
        extent, length = {"extent": _scaled(1 - block.extent_score)}, {"length": log1p(len(text))}
        in_text = {"in the text": float(block.kind not in _RUNNING + _PICTURES)}
        type_ = {"type": _scaled(type_doubt)}
        if scanned:
            yield Signals(block, "reading", _reading(scanned) | in_text | legibility)
        if before:
            yield Signals(block, "order", _order(before, block) | extent | length | in_text | scan)
        if block.cells:
            yield Signals(block, "grid", _grid(block, block.cells, page.upright.rules) | type_ | scan)
            continue
        values = _text(block) | type_ | extent | length | in_text
        yield Signals(block, "text", values | labels | on_page | scan)
        if len(text) <= _LONGEST_HEADING or block.kind == "heading":
            untagged = {"untagged": page.tagged and not block.declared_by}
            yield Signals(
                block, "heading", _heading(block, after, size) | untagged | context | on_page | scan
            )
        is_at_edge = block.box.y1 < MARGIN * height or block.box.y0 > (1 - MARGIN) * height
        if block.kind in _RUNNING or (is_at_edge and block.kind not in _PICTURES):
            yield Signals(block, "margin", _margin(block) | length | labels | {"later page": not is_first})


def _scaled(doubt: float) -> float:
    return log(max(doubt, 0) + _LEAST_DOUBT)


def chance_of(block: Candidate, *kinds: BlockType) -> float:
    """Return the page model's own probability that the block has one of these types, before Paddle's votes."""
    if not (chances := (block.overruled[0] if block.overruled else block).chances):
        return 0.5 * (block.kind in kinds)
    return sum([chances[kind] for kind in kinds if kind in chances])


def _type_doubt(block: Candidate) -> float:
    return 1 - chance_of(block, *(_PLAIN_TEXT if block.kind in _PLAIN_TEXT else [block.kind]))


def _reading(lines: Sequence[TextLine]) -> dict[str, float]:
    text = " ".join([line.text for line in lines])
    misread = sum([(1 - line.score) * len(line.text) for line in lines])  # the expected number of characters
    return {
        "misread characters": _scaled(misread / _SHORT_TEXT),
        "misread share": _scaled(misread / max(len(text), 1)),
        "letters outside ASCII": log1p(sum([one.isalpha() and not one.isascii() for one in text])),
        "digits among letters": log1p(len(_DIGIT_AMONG_LETTERS.findall(text))),
    }


def _order(before: Candidate, block: Candidate) -> dict[str, float]:
    return {
        "order": _scaled(1 - block.order_score),
        "other column": block.box.x_overlap(before.box) < 0,
    }


def _grid(block: Candidate, cells: Sequence[GridCell], rules: Rules) -> dict[str, float]:
    filled, head = [cell for cell in cells if cell.lines], block.header_rows or 0
    frame = block.box.grow(_RULE_REACH)
    return {
        "borders": _scaled(block.border_doubts.borders),
        "slots": _scaled(block.border_doubts.slots),
        "spans": log1p(sum(cell.row >= head and cell.row_span * cell.column_span > 1 for cell in filled)),
        "wrapped head": fmean([len(cell.lines) > 1 for cell in filled if cell.row < head] or [0]),
        "few rows": -log(max(cell.row + cell.row_span for cell in cells)),
        "no column rules": sum(map(frame.holds_centre_of, rules.down)) < 2,
        "weakest line": _scaled(1 - min(line.score for line in block.lines)),
    }


def _text(block: Candidate) -> dict[str, float]:
    return {
        "table": _scaled(chance_of(block, "table")),
        "left over": not block.chances,  # as from a table that had no grid
    }


def _margin(block: Candidate) -> dict[str, float]:
    """Return the signals that content near the edge may be wrongly left out as a running header or footer."""
    return {
        "label or address": block.role in ("label", "lines"),
        "heading": block.kind == "heading",
    }


def _heading(block: Candidate, after: Candidate | None, body: float) -> dict[str, float]:
    chance, is_heading = chance_of(block, "heading"), block.kind == "heading"
    larger = log(max(block.size, 1) / max(body, 1))
    return {
        "type": _scaled(1 - chance if is_heading else chance),
        "heading": is_heading,
        "outside a figure": block.kind != "figure",
        "large text": 0 if is_heading else max(0, larger),
        "bold text": block.lines[0].bold and not is_heading,
        "ends like a sentence": is_heading and block.text.endswith(_SENTENCE_ENDS),
        "no text follows": is_heading and (not after or after.kind in ("heading", "figure", "footer")),
        "taken for a header": block.kind == "header",
    }
