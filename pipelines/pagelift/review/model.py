"""The fitted model behind the confidence. `python -m training.confidence` writes its weights.

Each possible fault of a block has a rate, which is log-linear in its signals. Rates add up, and the probability
that a block or a page has no fault is exp(-rate).
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import NamedTuple

from pagelift.review.signals import Fault

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "bias"
HIGHEST_LOG_RATE = 2.0
# The labels don't judge most of what warnings are about, such as single signs, so this rate is not fitted.
WARNING_RATE = 0.36
_HEADING_SHARE = 0.5  # how much a doubt about a heading counts towards the review list


class Model(NamedTuple):
    weights: Mapping[Fault, Mapping[str, float]]
    # Faults come together, so the page's rate is `scale` times the sum of the rates to this `power`.
    scale: float = 1.0
    power: float = 1.0
    # A page is listed above these values of `urgency`. Every line of a scan is in some doubt, so it has its own.
    threshold: float = 0.5
    scan_threshold: float = 0.5

    def lists(self, urgency: float, is_scan: bool) -> bool:
        """Return whether a page's doubts put it on the review list."""
        return urgency > (self.scan_threshold if is_scan else self.threshold)

    def rates(self, signals: Iterable[tuple[Fault, Mapping[str, float]]]) -> list[float]:
        """Return the rate of each possible fault on one page."""
        rates = []
        for fault, values in signals:
            weights = self.weights[fault]
            logit = weights[BIAS] + sum([weights[name] * value for name, value in values.items()])
            rates.append(exp(min(logit, HIGHEST_LOG_RATE)))
        factor = self.scale * (sum(rates) or 1) ** (self.power - 1)
        return [factor * rate for rate in rates]


def urgency(faults: Iterable[Fault], rates: Sequence[float]) -> float:
    """Return the sum of the rates, in which doubts about headings count less than those about content."""
    return sum(
        rate * (_HEADING_SHARE if fault == "heading" else 1)
        for fault, rate in zip(faults, rates, strict=True)
    )


@cache
def fitted_model() -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_bytes()))
