"""Run a recogniser's last layer on a short list of its 18,710 classes where that is enough.

Most classes are ideographs, and most lines have none. So the list has all other classes, and a sample of the
ideographs, called scouts. All classes are scored only where a scout comes near the best class.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.records.text.joining import is_cjk

# Scouts are the ideographs with the highest bias, which are the most common, and one in so many of the rest.
_COMMON_SCOUTS = 300  # ideographs
_SCOUT_STEP = 64  # ideographs from one scout to the next
# Of 2,545 frames that showed an ideograph, all but 8 had a scout this near. Of those of Latin print, 0.3% had.
_NEAR = 6e-6  # times the best class's score
_MATTERS = 0.007  # the same, for an ideograph to be worth listing
SHORT_LINE = 24  # frames; one missed frame could be all of it, so all classes are scored
_LINES_AT_ONCE = 8  # short ones; the time goes into fetching the weights, which then serves them all


Layer = Callable[[Array], Array]  # from each frame's features to its scores, which add up to 1


class Head:
    def __init__(
        self, weights: Array, bias: Array, alphabet: Sequence[str], as_layer: Callable[[Array, Array], Layer]
    ) -> None:
        self._is_ideograph = np.array([sign.isalpha() and is_cjk(sign) for sign in alphabet])
        others, ideographs = np.flatnonzero(~self._is_ideograph), np.flatnonzero(self._is_ideograph)
        common = ideographs[np.argsort(-bias[ideographs], kind="stable")[:_COMMON_SCOUTS]]
        self._listed = np.concatenate([others, np.union1d(common, ideographs[::_SCOUT_STEP])])
        self._first_scout = len(others)
        self.all_scores = as_layer(weights, bias)  # what the whole graph would give
        self._listed_scores = as_layer(weights[:, self._listed], bias[self._listed])

    def all_scores_of_each(self, lines: Sequence[Array]) -> Iterator[Array]:
        """Yield the scores of all classes for each short line, computed in batches."""
        for start in range(0, len(lines), _LINES_AT_ONCE):
            some = lines[start : start + _LINES_AT_ONCE]
            ends = np.cumsum([len(features) for features in some])
            yield from np.split(self.all_scores(np.vstack(some)), ends[:-1])

    def scores(self, features: Array) -> tuple[Array, Array | None]:
        """Return a long line's scores for each frame, and the class of each column, or None if all were scored."""
        if self._first_scout < len(self._listed):
            scores = self._listed_scores(features)
            best = scores[:, : self._first_scout].max(axis=1)
            scout = scores[:, self._first_scout :].max(axis=1)
            if not self._has_ideographs(features, best, scout):
                return scores, self._listed
        return self.all_scores(features), None

    def _has_ideographs(self, features: Array, best: Array, scout: Array) -> bool:
        if (scout > _MATTERS * best).any():
            return True
        near = scout > _NEAR * best
        if not near.any():
            return False
        scores = self.all_scores(features[near])
        ideograph, other = (scores[:, kind].max(axis=1) for kind in (self._is_ideograph, ~self._is_ideograph))
        return bool((ideograph > _MATTERS * other).any())
