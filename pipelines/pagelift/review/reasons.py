"""Say what to check on a doubtful page, and where."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pagelift.geometry.boxes import Box
from pagelift.records.items import Candidate
from pagelift.records.text.rows import in_order
from pagelift.records.upright import UprightPage
from pagelift.review.signals import Fault, Signals, chance_of

# Doubts about content come first.
_CHECKS: dict[Fault, str] = {
    "reading": "compare {text} {where} with the print: it may be misread",
    "grid": "check the rows and columns of the table {where} that begins {text}",
    "margin": "check that {text} {where} is in the text: it may be left out as a running header or footer",
    "text": "check that the text {text} {where} is complete and in one piece",
    "order": "check the reading order around {text} {where}",
    "heading": "check whether {text} {where} is a heading",
}
_MISSED_TABLE = "check whether {text} {where} belongs in a table"
_LIKELY_TABLE = 0.1  # a probability
_MOST_REASONS = 3
_LEAST_SHARE = 0.3  # of the strongest doubt, for another to be named
_QUOTED = 40  # characters
_THIRDS = ("at the top", "in the middle", "at the bottom")


def reasons_for(
    signals: Sequence[Signals], rates: Sequence[float], page: UprightPage
) -> Iterator[tuple[str, Box]]:
    """Yield the strongest doubts with their places, at most one for a block."""
    least, chosen = _LEAST_SHARE * max(rates), dict[Candidate, Fault]()
    for rate, (block, fault, _) in sorted(zip(rates, signals, strict=True), key=lambda pair: -pair[0]):
        if rate < least or len(chosen) == _MOST_REASONS:
            break
        chosen.setdefault(block, fault)
    for block, fault in sorted(chosen.items(), key=lambda pair: list(_CHECKS).index(pair[1])):
        yield _reason(block, fault, page)


def _reason(block: Candidate, fault: Fault, page: UprightPage) -> tuple[str, Box]:
    check, text, box = _CHECKS[fault], block.text, block.box
    if fault == "reading":
        weakest = min(block.lines, key=lambda line: line.score)
        text, box = weakest.text, weakest.box
    elif block.cells:
        text = " ".join(line.text for cell in block.cells for line in in_order(cell.lines))
    elif fault == "text" and (not block.chances or chance_of(block, "table") > _LIKELY_TABLE):
        check = _MISSED_TABLE
    third = int(len(_THIRDS) * page.on_page(box).cy / page.on_page(page.canvas.bounds).y1)
    return check.format(text=_quoted(text), where=_THIRDS[min(max(third, 0), len(_THIRDS) - 1)]), box


def _quoted(text: str) -> str:
    if len(text) > _QUOTED:
        words, _, _ = text[: _QUOTED + 1].rpartition(" ")
        text = (words if len(words) > _QUOTED / 2 else text[:_QUOTED]) + "…"
    return repr(text)
