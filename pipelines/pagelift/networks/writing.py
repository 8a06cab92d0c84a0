"""Build the script network's input from the image of a line, with a node for each narrow window along it."""

from __future__ import annotations

import cv2
import numpy as np

from pagelift.geometry.arrays import Array
from pagelift.networks.running import Graph

SCRIPTS = (
    *("Latin", "Chinese", "Korean", "Cyrillic", "Greek", "Arabic"),
    *("Devanagari", "Thai", "Tamil", "Telugu", "Hebrew", "Bengali"),
)
_HEIGHT = 24  # pixels
_WINDOW = 12  # pixels
_STEP = 6  # pixels
_MOST_WINDOWS = 80
_PAPER = 70  # a percentile of the shades
_INK = 2  # another
_LEAST_CONTRAST = 20  # shades
_OFFSETS = (-6, -4, -2, -1, 1, 2, 4, 6)  # of a window's neighbours


def strip_graph(shades: Array) -> Graph:
    """Return the graph of sliding windows over `shades`, a horizontal greyscale image of one line."""
    width = max(_WINDOW, round(shades.shape[1] * _HEIGHT / len(shades)))
    small = cv2.resize(shades, (width, _HEIGHT), interpolation=cv2.INTER_AREA).astype(np.float32)
    if small.mean() > np.median(small):  # light print on a dark ground
        small = 255 - small
    paper, darkest = np.percentile(small, (_PAPER, _INK))
    ink = np.clip((paper - small) / max(paper - darkest, _LEAST_CONTRAST), 0, 1)
    windows = np.lib.stride_tricks.sliding_window_view(ink.T, _WINDOW, axis=0)[::_STEP][:_MOST_WINDOWS]
    neighbours = np.arange(len(windows))[:, None] + _OFFSETS
    neighbours[(neighbours < 0) | (neighbours >= len(windows))] = -1
    return Graph(
        windows.reshape(len(windows), -1).astype(np.float32), neighbours, np.zeros((len(windows), 1), int)
    )
