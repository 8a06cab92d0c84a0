"""Fit the rates of faults by expectation maximisation, since a fault's cause is only known to be among its suspects."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from itertools import product
from math import ceil, log
from typing import NamedTuple, get_args

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.review.model import BIAS, HIGHEST_LOG_RATE, WARNING_RATE, Model, urgency
from pagelift.review.signals import Fault
from training.confidence.examples import Example
from training.confidence.sets import maker_of

_FOLDS = 10
_STEPS = 25
_RIDGE = 5.0  # on the weights of standardised signals
_USUAL_LOG_RATE = -5.0
_LEAST_SPREAD = 0.1
_SCALES, _POWERS = np.geomspace(0.3, 3, 41), np.linspace(0.5, 1, 11)
_RIGHT_LISTED = 0.1  # the share of right pages that each threshold lists, with those that have findings
_HIGHEST_THRESHOLD = log(2)  # a page whose content is more likely wrong than right is always listed


class Prediction(NamedTuple):
    is_wrong: bool
    confidence: float
    urgency: float  # infinite for a page that has a warning, and so is always listed
    is_listed: bool


def predicted(model: Model, example: Example) -> Prediction:
    rates = model.rates(example.signals)
    confidence = float(np.exp(-sum(rates) - WARNING_RATE * example.warnings))
    own = np.inf if example.warnings else urgency((fault for fault, _ in example.signals), rates)
    return Prediction(example.is_wrong, confidence, own, model.lists(own, example.is_scan))


def fit(usual: Sequence[Example], poor: Sequence[Example]) -> tuple[Model, list[Prediction]]:
    """Return the model, and the cross-validated predictions for `usual` and then `poor`.

    The calibration and the thresholds are chosen on those predictions; the thresholds only on the usual pages.
    """
    examples = [*usual, *poor]
    folds = [zlib.crc32(maker_of(one.name).encode()) % _FOLDS for one in examples]
    models = [
        Model(_weights([one for one, own in zip(examples, folds, strict=True) if own != fold]))
        for fold in range(_FOLDS)
    ]
    held_out = [(models[fold], one) for fold, one in zip(folds, examples, strict=True)]
    scale, power = _calibration(
        np.array([sum(model.rates(one.signals)) for model, one in held_out]), examples
    )
    right = [
        (Model(model.weights, scale, power), one) for model, one in held_out[: len(usual)] if not one.is_wrong
    ]
    digital, scans = (
        _threshold([predicted(model, one).urgency for model, one in right if one.is_scan == is_scan])
        for is_scan in (False, True)
    )
    fitted = Model(_weights(examples), scale, power, digital, scans)
    return fitted, [predicted(fitted._replace(weights=model.weights), one) for model, one in held_out]


def _threshold(right: Sequence[float]) -> float:
    """Return the lowest urgency that only `_RIGHT_LISTED` of these right pages exceed, up to the highest allowed."""
    if not right:
        raise SystemExit(
            "the thresholds take right calibration pages of both kinds: born-digital and scanned"
        )
    limit = min(float(np.quantile(right, 1 - _RIGHT_LISTED, method="higher")), _HIGHEST_THRESHOLD)
    return ceil(1000 * limit) / 1000


def _calibration(rates: Array, examples: Sequence[Example]) -> tuple[float, float]:
    """Return the scale and the power under which the pages' labels are likeliest."""
    is_wrong, warnings = np.array([(one.is_wrong, one.warnings) for one in examples]).T

    def loss(pair: tuple[float, float]) -> float:
        total = pair[0] * rates ** pair[1] + WARNING_RATE * warnings + 1e-3
        return float(np.where(is_wrong, -np.log(-np.expm1(-total)), total).sum())

    scale, power = min(product(_SCALES.tolist(), _POWERS.tolist()), key=loss)
    return round(scale, 3), round(power, 3)


class _Regression:
    """A Poisson regression for one kind of fault. No signal's weight is negative."""

    def __init__(self, fault: Fault, signals: Sequence[tuple[Fault, dict[str, float]]]) -> None:
        self.rows = [row for row, (own, _) in enumerate(signals) if own == fault]
        if not self.rows:
            raise SystemExit(f"no calibration page can have the fault {fault!r}: it takes scans and tables")
        self._names = list(signals[self.rows[0]][1])
        values = np.array([list(signals[row][1].values()) for row in self.rows], float)
        is_flag = np.isin(values, (0, 1)).all(axis=0)
        self._mean = values.mean(axis=0)
        self._spread = np.where(is_flag, 0.5, values.std(axis=0).clip(_LEAST_SPREAD))
        self._inputs = np.column_stack([(values - self._mean) / self._spread, np.ones(len(values))])
        self._weights = np.append(np.zeros(len(self._names)), _USUAL_LOG_RATE)

    def rates(self) -> Array:
        return np.asarray(np.exp((self._inputs @ self._weights).clip(max=HIGHEST_LOG_RATE)))

    def step(self, counts: Array, exposures: Array) -> None:
        """Take one damped Newton step."""
        expected, ridge = exposures * self.rates(), np.append(np.full(len(self._names), _RIDGE), 0.01)
        gradient = self._inputs.T @ (counts - expected) - ridge * self._weights
        curvature = (self._inputs.T * np.maximum(expected, counts / 2)) @ self._inputs + np.diag(ridge)
        free = (self._weights != 0) | (gradient > 0)
        change = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        self._weights[free] += change / max(1, np.abs(change).max())
        self._weights[:-1] = self._weights[:-1].clip(0)

    def weights(self) -> dict[str, float]:
        """Return the weights for signals that are not standardised."""
        own = self._weights[:-1] / self._spread
        values = np.append(own, self._weights[-1] - own @ self._mean).round(4).tolist()
        return dict(zip([*self._names, BIAS], values, strict=True))


def _weights(examples: Sequence[Example]) -> dict[Fault, dict[str, float]]:
    """A right page has no fault in any block. On a wrong page, each fault has at least one cause among its suspects."""
    signals = [signal for one in examples for signal in one.signals]
    starts = np.cumsum([0, *(len(one.signals) for one in examples)])
    # A page's faults often have one cause, so each counts less if there are many.
    faults = [
        (start + np.array(suspects), len(one.suspects) ** -0.5)
        for start, one in zip(starts, examples, strict=False)
        for suspects in one.suspects
    ]
    rows = np.concatenate([suspects for suspects, _ in faults])
    numbers = np.repeat(np.arange(len(faults)), [len(suspects) for suspects, _ in faults])
    shares = np.array([share for _, share in faults])[numbers]
    exposures = np.repeat([not one.is_wrong for one in examples], np.diff(starts))
    exposures = exposures + np.bincount(rows, shares, len(signals))
    regressions = {fault: _Regression(fault, signals) for fault in get_args(Fault)}
    rates = np.zeros(len(signals))
    for _ in range(_STEPS):
        for regression in regressions.values():
            rates[regression.rows] = regression.rates()
        some_cause = -np.expm1(-np.bincount(numbers, rates[rows]))
        counts = np.bincount(rows, shares * rates[rows] / some_cause[numbers], len(signals))
        for regression in regressions.values():
            regression.step(counts[regression.rows], exposures[regression.rows])
    return {fault: regression.weights() for fault, regression in regressions.items()}
