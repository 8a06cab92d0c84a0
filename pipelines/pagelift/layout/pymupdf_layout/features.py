"""The graph that the model is fed: a node for each line. A test holds it to PyMuPDF's own, which is slower."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import groupby, islice
from typing import Any

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagelift.geometry.arrays import Array
from pagelift.layout.pymupdf_layout.internals import common_util, fz_features_for_region, pymupdf_util_edge
from pagelift.records.items import TextLine

LinesOnPage = tuple[Sequence[TextLine], pymupdf.TextPage]  # lines, and the text page that holds them

_NEIGHBOURS, _EDGE_TYPE, _EDGE_FEATURES = 20, "SEO", 24
# The model's features begin with a line's share of digits, and then say that it is text, and no picture or rule.
_IS_TEXT = (1, 0, 0, 0, 0)
# A line's wording is told as its first runs of letters, digits, other signs, spaces, and each of these symbols.
_LETTER, _DIGIT, _SIGN, _SPACE, _FIRST_SYMBOL = 10, 11, 12, 13, 14
_SYMBOLS = "•-*+<>()→✓#□■‣◦▪.:※"
_PATTERN_LENGTH = 20


def graph_of(parts: Sequence[LinesOnPage], feature_names: Sequence[str]) -> dict[str, Array]:
    lines = [line for some, _ in parts for line in some]
    boxes = np.array([line.tight_box for line in lines], np.float32)
    edges, edge_features = [(0, 0)], np.zeros((1, _EDGE_FEATURES), np.float32)
    if len(lines) > 1:
        edges = pymupdf_util_edge.build_edge_index(boxes)
        edge_features = pymupdf_util_edge.get_edge_attr(boxes, edges, _EDGE_TYPE)
    measured = tuple(feature_names[1 + len(_IS_TEXT) :])
    features = [_features(line, text_page, measured) for some, text_page in parts for line in some]
    patterns = np.array([_pattern(line.text) for line in lines])
    octal_digits = np.stack(np.divmod(patterns, 8), axis=2).reshape(len(lines), -1)
    return {
        "x": common_util.get_boxes_transform(boxes.tolist()).astype(np.float32),
        "edge_index": np.array(edges, np.int64).reshape(-1, 2).T,
        "edge_attr": edge_features,
        "rf_features": np.array(features, np.float32),
        "text_patterns": (octal_digits / 8).astype(np.float32),
        "k": np.array(min(len(lines), _NEIGHBOURS), np.int64),
        "batch": np.zeros(len(lines), np.int64),
    }


def _features(line: TextLine, text_page: pymupdf.TextPage, names: tuple[str, ...]) -> list[float]:
    measured = fz_features_for_region(text_page, mupdf.FzRect(*line.tight_box), 0)
    kind: Any = type(measured)
    digits = sum(map(str.isdigit, line.text)) / max(1, len(line.text))
    pointer = measured.this  # SWIG reads a field seven times as fast from this as from its wrapper
    return [digits, *_IS_TEXT, *[read(pointer) for read in _readers(kind, names)]]


@cache
def _readers(kind: type, names: tuple[str, ...]) -> list[Callable[[Any], float]]:
    return [getattr(kind, name).fget for name in names]


def _pattern(text: str) -> list[int]:
    """For each run, its class and then the decimal digits of its length."""
    codes: list[int] = []
    for kind, run in islice(groupby(text, _class_of), _PATTERN_LENGTH // 2):
        codes += [kind, *map(int, str(len(list(run))))]
    return (codes + [0] * _PATTERN_LENGTH)[:_PATTERN_LENGTH]


@lru_cache(maxsize=4096)
def _class_of(character: str) -> int:
    if character in _SYMBOLS:
        return _FIRST_SYMBOL + _SYMBOLS.index(character)
    if character.isspace():
        return _SPACE
    if character.isdigit():
        return _DIGIT
    return _LETTER if character.isalnum() else _SIGN
