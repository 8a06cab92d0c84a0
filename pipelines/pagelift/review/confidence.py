"""Give each block and the page a confidence, and put a doubtful page on the review list."""

from __future__ import annotations

from math import exp

from pagelift.inference.context import Context
from pagelift.records.state import PageState
from pagelift.review.model import WARNING_RATE, fitted_model, urgency
from pagelift.review.reasons import reasons_for
from pagelift.review.signals import signals_of

_DISPUTED_RATE = 0.05  # for a block that Paddle's layout model has changed or moved; not fitted


def run(page: PageState, context: Context) -> None:
    model, signals = fitted_model(), list(signals_of(page))
    rates = model.rates((one.fault, one.values) for one in signals)
    for index, (block, fault, _) in enumerate(signals):
        if block.reordered if fault == "order" else block.overruled and fault in ("text", "grid"):
            rates[index] += _DISPUTED_RATE
        block.confidence *= exp(-rates[index])
    page.confidence = exp(-sum(rates) - WARNING_RATE * len(set(page.upright.warnings)))
    if model.lists(urgency((one.fault for one in signals), rates), is_scan=not page.upright.from_text_layer):
        for reason, place in reasons_for(signals, rates, page.upright):
            page.warn(reason, [place])
