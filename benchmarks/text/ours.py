"""What our text layer gives for each of a sample's lines."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from benchmarks.text.samples import Line
from pagelift import text_layer
from pagelift.inference.context import Context
from pagelift.inputs.pdf.canvas import PdfCanvas
from pagelift.inputs.pdf.text.layer import read_text_layer
from pagelift.ocr.mending.glyphs import read_glyphs
from pagelift.ocr.parts import unexplained


def our_texts(canvas: PdfCanvas, lines: Sequence[Line], context: Context) -> list[str | None]:
    """Return the words that stand in each line's box, or None for a line that is left to OCR."""
    layer = read_text_layer(canvas, partial(read_glyphs, context))
    ours = sorted(layer.lines + layer.watermarks, key=lambda line: line.box.x0)
    words = [(word, word.spaced or not at) for line in ours for at, word in enumerate(line.words)]
    x, y = np.array([(word.box.cx, word.box.cy) for word, _ in words]).reshape(-1, 2).T
    is_scan = not text_layer._is_trusted(layer)
    parts = list(unexplained(layer, []))
    texts: list[str | None] = []
    for line in lines:
        x0, y0, x1, y1 = line.box
        inside = (words[at] for at in np.flatnonzero((x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)))
        text = "".join(" " * spaced + word.text for word, spaced in inside).strip()
        is_garbled = any(line.box.holds_centre_of(other.box) for other in layer.garbled)
        is_in_a_part = not text and any(part.holds_centre_of(line.box) for part in parts)
        texts.append(None if is_scan or is_garbled or is_in_a_part else text)
    return texts
