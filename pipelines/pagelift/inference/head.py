"""A recogniser's last layer, which scores 18,710 classes for each frame. Most are ideographs, and most lines have none.

So a short list of classes is scored first: all the others, and a sample of the ideographs as scouts. Only where
a scout comes near the best class are all classes scored.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.text.joining import is_cjk

# Scouts are the ideographs with the highest bias, which are the most common, and one in so many of the rest.
_COMMON_SCOUTS = 300  # ideographs
_SCOUT_STEP = 64  # ideographs from one scout to the next
# In logits. Of 2,545 frames that showed an ideograph, all but 8 had a scout this near. Of those of Latin print, 0.3% had.
_NEAR = 12.0
_MATTERS = 5.0  # an ideograph further below the best class has less than a hundredth of its score
SHORT_LINE = 24  # frames; one missed frame could be all of it, so all classes are scored
_LINES_AT_ONCE = 8  # short ones; the time goes into fetching the weights, which then serves them all


class Head:
    def __init__(self, weights: Array, bias: Array, alphabet: Sequence[str]) -> None:
        self._weights, self._bias = np.ascontiguousarray(weights.T), bias  # a row for each class
        self._is_ideograph = np.array([sign.isalpha() and is_cjk(sign) for sign in alphabet])
        others, ideographs = np.flatnonzero(~self._is_ideograph), np.flatnonzero(self._is_ideograph)
        common = ideographs[np.argsort(-bias[ideographs], kind="stable")[:_COMMON_SCOUTS]]
        self._listed = np.concatenate([others, np.union1d(common, ideographs[::_SCOUT_STEP])])
        self._first_scout = len(others)
        self._short = np.ascontiguousarray(weights[:, self._listed]), bias[self._listed]

    def all_scores(self, features: Array) -> Array:
        """What the whole graph would give."""
        return _softmax(self._logits(features))

    def all_scores_of_each(self, lines: Sequence[Array]) -> Iterator[Array]:
        """For short lines."""
        for start in range(0, len(lines), _LINES_AT_ONCE):
            some = lines[start : start + _LINES_AT_ONCE]
            ends = np.cumsum([len(features) for features in some])
            yield from np.split(self.all_scores(np.vstack(some)), ends[:-1])

    def scores(self, features: Array) -> tuple[Array, Array | None]:
        """For one long line: each frame's scores, and the class of each column unless all classes have one."""
        if self._first_scout < len(self._listed):
            logits = features @ self._short[0] + self._short[1]
            best = logits[:, : self._first_scout].max(axis=1)
            scout = logits[:, self._first_scout :].max(axis=1)
            if not self._has_ideographs(features, best, scout):
                return _softmax(logits), self._listed
        return self.all_scores(features), None

    def _has_ideographs(self, features: Array, best: Array, scout: Array) -> bool:
        if (scout > best - _MATTERS).any():
            return True
        near = scout > best - _NEAR
        if not near.any():
            return False
        closest = self._logits(features[near])[:, self._is_ideograph].max(axis=1)
        return bool((closest > best[near] - _MATTERS).any())

    def _logits(self, features: Array) -> Array:
        # With few frames, the product is far faster this way round.
        by_class = self._weights @ features.swapaxes(-1, -2)
        logits: Array = np.add(by_class.swapaxes(-1, -2), self._bias, order="C")
        return logits


def _softmax(logits: Array) -> Array:
    """In place."""
    logits -= logits.max(axis=-1, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=-1, keepdims=True)
    return logits
