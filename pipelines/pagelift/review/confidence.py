"""How likely each block, and the page, is to need no correction. It comes from the networks' odds and OCR's scores."""

from __future__ import annotations

from math import prod, sqrt

from pagelift.inference.context import Context
from pagelift.records.items import Candidate
from pagelift.records.page import BlockType
from pagelift.records.state import PageState

LIKELY_WRONG = 0.5  # a page with a lower confidence gets a warning
# To take one of these for another changes little in any format.
_PLAIN_TEXT: tuple[BlockType, ...] = ("paragraph", "list_item", "caption", "footnote", "header", "footer")
_NAMES = {"list_item": "list item", "code": "listing"}
_SURE_READING = 0.95  # a line's score, from which it is taken to be right
_WITH_A_WARNING = 0.7  # the chance that what a warning is about needs no correction
_DISPUTED = 0.7  # the chance that Paddle's model is right where it overrules our networks; not measured
# How much a doubt about a block counts for its page. A wrong heading or table harms most.
_WEIGHTS: dict[BlockType, float] = {"heading": 1.0, "table": 1.0, "header": 0.1, "footer": 0.1, "figure": 0.3}
_USUAL_WEIGHT = 0.4
_USUAL_BLOCKS = 10  # on a page
_SUREST_HEADING = 0.95  # the page model is surer of headings than real documents bear out
_QUOTED = 40  # characters


def run(page: PageState, context: Context) -> None:
    costs = {}
    for block in page.blocks:
        chances = _chances(block)
        block.confidence, block.doubt = prod(chances.values()), min(chances, key=chances.__getitem__)
        costs[block] = block.confidence ** _weight(block)
    warnings = page.upright.warnings
    # Faults come together, so the doubts on a page of many blocks add up to less than their sum.
    independence = sqrt(_USUAL_BLOCKS / max(len(costs), _USUAL_BLOCKS))
    page.confidence = prod(costs.values()) ** independence * _WITH_A_WARNING ** len(set(warnings))
    if page.confidence < LIKELY_WRONG and not warnings:
        worst = min(costs, key=costs.__getitem__)
        warnings.append(
            f"the page is likely to need correction: {doubt_about(worst.kind, worst.text, worst.doubt)}"
        )


def doubt_about(kind: BlockType, text: str, doubt: str) -> str:
    return " ".join(filter(None, ["the", _NAMES.get(kind, kind), text and repr(text[:_QUOTED]), doubt]))


def _chances(block: Candidate) -> dict[str, float]:
    """For each thing that may be wrong with a block, the chance that it is not."""
    order = block.order_score * (_DISPUTED if block.reordered else 1.0)
    chances = {"may be out of order": order, "may have wrong rows or columns": block.grid_score}
    if block.chances and block.lines:
        chances |= _model_chances(block)
        if block.overruled:  # the votes have made its own chances high, so the page model's doubts are added
            doubts = (chance for own in block.overruled for chance in _model_chances(own).values())
            chances["is one on which the layout models disagree"] = _DISPUTED * prod(doubts)
    if block.kind != "figure":
        chances["may be misread"] = prod(min(1.0, line.score / _SURE_READING) for line in block.lines)
    return chances


def _model_chances(block: Candidate) -> dict[str, float]:
    """The chances that a block is of its type, and that it has the right lines."""
    kind = block.kind
    alike = _PLAIN_TEXT if kind in _PLAIN_TEXT else (kind,)
    others = {other: chance for other, chance in block.chances.items() if other not in alike}
    rival = max(others, key=others.__getitem__)
    surest = _SUREST_HEADING if kind == "heading" else 1.0
    return {
        f"may be a {_NAMES.get(rival, rival)}": surest * max(0.0, 1 - sum(others.values())),
        "may be cut or joined wrongly": block.extent_score,
    }


def _weight(block: Candidate) -> float:
    rivals = block.chances
    doubted = max((kind for kind in rivals if kind != block.kind), key=rivals.__getitem__, default=block.kind)
    overruled = [own.kind for own in block.overruled]
    return max(_WEIGHTS.get(kind, _USUAL_WEIGHT) for kind in (block.kind, doubted, *overruled))
