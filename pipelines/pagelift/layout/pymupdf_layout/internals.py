"""The parts of PyMuPDF's layout package that we call. They are not a public API, and only this module imports them."""

from __future__ import annotations

from pathlib import Path

import pymupdf

# Importing the package loads all its models, unless a layout function is already set.
_theirs, pymupdf._get_layout = pymupdf._get_layout, pymupdf._get_layout or print
from pymupdf.features import fz_features_for_region  # noqa: E402
from pymupdf.layout import common_util, pymupdf_util_edge, roi_pooling  # noqa: E402

pymupdf._get_layout = _theirs

__all__ = ["FOLDER", "common_util", "fz_features_for_region", "pymupdf_util_edge", "roi_pooling"]
FOLDER = Path(common_util.__file__).parent / "resources" / "onnx"
