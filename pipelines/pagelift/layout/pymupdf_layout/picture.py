"""What the model's picture network sees in each line's box."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.geometry.imaging import grey, resize
from pagelift.inference.backends.ort import InferenceSession
from pagelift.layout.pymupdf_layout.internals import roi_pooling

_SIDE = 300  # of the picture


def image_features(extractor: InferenceSession, preview: Array, boxes: Sequence[Sequence[float]]) -> Array:
    """What the picture network sees in each box: its maps' mean and maximum, and a summary of its logits."""
    shades = resize(grey(preview), _SIDE, _SIDE).astype(np.float32)
    shades = (shades - shades.min()) / max(float(np.ptp(shades)), 1.0)
    logits, *maps = extractor.run(None, {"input": shades[None, None]})
    height, width = preview.shape[:2]
    corners = roi_pooling._grid_coords_vec(np.array(boxes, float), _SIDE, _SIDE, width, height)
    pooled = []
    for x0, y0, x1, y1 in zip(*corners, strict=True):
        patch = np.concatenate([_enlarged(level[0], slice(y0, y1 + 1), slice(x0, x1 + 1)) for level in maps])
        pooled.append(np.concatenate([patch.mean(axis=1), patch.max(axis=1)]))
    summary = [
        _summary(logits[0, :, y0 : y1 + 1, x0 : x1 + 1]) for x0, y0, x1, y1 in zip(*corners, strict=True)
    ]
    return np.concatenate([pooled, summary], axis=1)


def _summary(logits: Array) -> Array:
    """For one box: each class's mean, lowest and highest probability, then the mean entropy and margin."""
    powers = np.exp(logits - logits.max(axis=0)).reshape(len(logits), -1)
    shares = powers / powers.sum(axis=0)
    entropy = -(shares * np.log(shares + 1e-12)).sum(axis=0).mean()
    best = shares.max(axis=0)
    margin = (best - np.where(shares < best, shares, 0).max(axis=0)).mean()
    by_class = shares.mean(axis=1), shares.min(axis=1), shares.max(axis=1)
    return np.concatenate([*by_class, [entropy, margin]], dtype=np.float32)


def _enlarged(level: Array, rows: slice, columns: slice) -> Array:
    """One window of a square map as it would be at full size, with a row for each channel."""
    weights = _interpolation(level.shape[1])
    down, across = weights[rows], weights[columns]
    ys, xs = (
        slice(used[0], used[-1] + 1) for used in (np.flatnonzero(w.any(axis=0)) for w in (down, across))
    )
    tall = down[:, ys] @ level[:, ys, xs]
    window: Array = tall.reshape(-1, tall.shape[2]) @ across[:, xs].T
    return window.reshape(len(level), -1)


@cache
def _interpolation(side: int) -> Array:
    return resize(np.eye(side, dtype=np.float32), side, _SIDE)
