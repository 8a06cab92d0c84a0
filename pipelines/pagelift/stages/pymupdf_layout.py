"""The layout model inside PyMuPDF: a graph network that labels lines and links them into regions.

`page.get_layout()` would extract the text again and open sessions with a thread per core, so its
parts are called here instead. They are not a public API, and only this module touches them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf
import yaml
from pymupdf import mupdf

from pagelift.config.catalog import PYMUPDF
from pagelift.core.arrays import Array
from pagelift.core.geometry import Box, components, union
from pagelift.core.imaging import grey, resize
from pagelift.core.items import Region, Rules, TextLine
from pagelift.core.page import BlockType, StageRun
from pagelift.core.state import PageState
from pagelift.core.text import is_cjk
from pagelift.inference.backends.ort import InferenceSession, cpu_session
from pagelift.inference.graphs.cpu import small_feature_maps
from pagelift.inference.graphs.editing import edited
from pagelift.sources.pdf import LAYOUT_FLAGS
from pagelift.stages.context import Context

# Importing the package loads all its models, unless a layout function is already set.
_theirs, pymupdf._get_layout = pymupdf._get_layout, pymupdf._get_layout or print
from pymupdf.features import fz_features_for_region  # noqa: E402
from pymupdf.layout import pymupdf_util_base, roi_pooling  # noqa: E402
from pymupdf.layout.onnx.BoxRFDGNN import get_nn_input_from_datadict  # noqa: E402

pymupdf._get_layout = _theirs

RECORD = StageRun(model=PYMUPDF, backend="onnxruntime", device="cpu", precision="fp32")
_FOLDER = Path(pymupdf_util_base.__file__).parent / "resources" / "onnx"
_KINDS: dict[str, BlockType] = {
    "text": "paragraph",
    "title": "heading",
    "picture": "figure",
    "table": "table",
    "list-item": "list_item",
    "page-header": "header",
    "page-footer": "footer",
    "section-header": "heading",
    "footnote": "footnote",
    "caption": "caption",
    "formula": "formula",
}
_BLACK = mupdf.new_floats(1)
_LINKED = 0.55
_NEIGHBOURS = 20
# The model's time grows with the square of the lines. Past this many, geometry alone groups them.
_MOST_LINES = 4000
# Looking at the picture takes several times as long as the rest, so it is kept for pages on which the
# text alone leaves some region's class less certain than this.
_SURE = 0.6
# Doubt within one of these groups is no reason to look. Lists are known by their markers, and tables and formulas
# are decided by other means.
_ALIKE = (("text", "list-item", "table", "formula"), ("title", "section-header"))
_TRUST_IN_SIGHT = 0.7
_SIDE = 300  # of the picture


def run(page: PageState, context: Context) -> None:
    """Runs wherever Paddle's layout model did not."""
    read = page.read
    if not context.settings.stages.layout.enabled or "layout" in context.ran or not read.lines:
        return
    if len(read.lines) > _MOST_LINES:
        read.warnings.append(f"layout was skipped, since the page has more than {_MOST_LINES:,} lines")
        return
    with context.timed("load"):
        network = load(context.loader.threads)
    with context.timed("layout"):
        parts = []
        if own := [line for line in read.lines if line.origin == "pdf"]:
            parts.append((own, read.text_page))
        if by_ocr := [line for line in read.lines if line.origin == "ocr"]:
            parts.append((by_ocr, typeset(by_ocr, read.rules, read.canvas.bounds)))
        page.regions = network.regions(parts, read.preview)
    context.ran["layout"] = RECORD


class _Network:
    def __init__(self, name: str, threads: int) -> None:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self.config = yaml.load((_FOLDER / f"{name}.yaml").read_bytes(), loader)
        self._session = cpu_session(_FOLDER / f"{name}.onnx", threads)

    def __call__(self, feed: dict[str, Array]) -> list[Array]:
        """For each line the probability of each class, and for each link that of holding."""
        outputs = self._session.run(None, {node.name: feed[node.name] for node in self._session.get_inputs()})
        powers = [np.exp(logits - logits.max(axis=1, keepdims=True)) for logits in outputs]
        return [power / power.sum(axis=1, keepdims=True) for power in powers]


class PymupdfLayout:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._by_text = _Network("layout_rf2.4.1", threads)

    @cached_property
    def _by_sight(self) -> tuple[InferenceSession, _Network]:
        return cpu_session(
            edited(_FOLDER / "feature_imf1.onnx", [small_feature_maps]), self._threads
        ), _Network("layout_rf2.4.1+imf1", self._threads)

    def regions(
        self, parts: Sequence[tuple[Sequence[TextLine], pymupdf.TextPage]], preview: Array
    ) -> list[Region]:
        """`parts` are lines, each lot with the MuPDF text page that holds it."""
        lines = [line for some, _ in parts for line in some]
        data: dict[str, Any] = {
            "bboxes": [list(line.ink or line.box) for line in lines],
            "text": [line.text for line in lines],
            "custom_features": [_features(line, text_page) for some, text_page in parts for line in some],
            "image": preview,
        }
        feed = _feed(data, self._by_text.config)
        classes, links = self._by_text(feed)
        regions, least_certainty = self._grouped(lines, feed, classes, links)
        if least_certainty >= _SURE:
            return regions
        extractor, network = self._by_sight
        seen = network({**feed, "image_features": image_features(extractor, preview, data["bboxes"])})
        classes, links = (
            _TRUST_IN_SIGHT * new + (1 - _TRUST_IN_SIGHT) * old
            for new, old in zip(seen, (classes, links), strict=True)
        )
        return self._grouped(lines, feed, classes, links)[0]

    def _grouped(
        self, lines: Sequence[TextLine], feed: dict[str, Array], classes: Array, links: Array
    ) -> tuple[list[Region], float]:
        """The regions, and how certain the class of the most doubtful one is."""
        pairs = feed["edge_index"].T[links[:, 1] > _LINKED].tolist() if len(links) else []
        names = self._by_text.config["data"]["class_list"]
        regions, certainties = [], []
        for group in components(range(len(lines)), pairs):
            members = [lines[index] for index in group]
            votes = np.average(classes[group], axis=0, weights=[len(line.text) ** 0.5 for line in members])
            name, box = names[int(votes.argmax())], union(line.box for line in members)
            regions.append(
                Region(_KINDS[name], box, float(votes.max()), title=name == "title", lines=members)
            )
            alike = next((group for group in _ALIKE if name in group), (name,))
            certainties.append(sum(float(votes[names.index(other)]) for other in alike))
        return regions, min(certainties)


@cache
def load(threads: int) -> PymupdfLayout:
    return PymupdfLayout(threads)


def _features(line: TextLine, text_page: pymupdf.TextPage) -> dict[str, Any]:
    features: dict[str, Any] = pymupdf_util_base.make_custom_feature("text", line.text)
    measured = fz_features_for_region(text_page, mupdf.FzRect(*(line.ink or line.box)), 0)
    kind: Any = type(measured)
    return features | {name: read(measured) for name, read in _feature_readers(kind)}


@cache
def _feature_readers(kind: type) -> list[tuple[str, Callable[[Any], Any]]]:
    names = (
        name for name in dir(kind) if name[0] != "_" and name not in ("this", "thisown", "last_char_rect")
    )
    return [(name, getattr(kind, name).fget) for name in names]


def _feed(data: dict[str, Any], config: dict[str, Any]) -> dict[str, Array]:
    x, edges, edge_features, _, _, features, patterns, _, _ = get_nn_input_from_datadict(data, config)
    return {
        "x": x,
        "edge_index": edges.reshape(2, -1),
        "edge_attr": edge_features,
        "rf_features": features,
        "text_patterns": patterns,
        "k": np.array(min(len(x), _NEIGHBOURS), np.int64),
        "batch": np.zeros(len(x), np.int64),
    }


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


@cache
def _latin_font(bold: bool) -> tuple[mupdf.FzFont, list[tuple[int, float]]]:
    """Times, and for each of the first 256 characters its glyph and advance."""
    font = pymupdf.Font("tibo" if bold else "tiro").this
    return font, [
        (glyph, font.fz_advance_glyph(glyph, 0)) for glyph in map(font.fz_encode_character, range(256))
    ]


def _in_latin(character: str) -> str:
    """Letters that take up about as much room."""
    if character < "\u0100":
        return character
    return "hn" if is_cjk(character) else "n"


def typeset(lines: Sequence[TextLine], rules: Rules, page: Box) -> pymupdf.TextPage:
    """A text page with OCR lines set where they were read, for the model to take its features from."""
    text_page = mupdf.FzStextPage(mupdf.FzRect(*page))
    device = mupdf.fz_new_stext_device(text_page, mupdf.FzStextOptions(LAYOUT_FLAGS))
    paint = (mupdf.FzMatrix(), mupdf.fz_device_gray(), [0.0], 1.0, mupdf.FzColorParams())
    for line in lines:
        (font, glyphs), size, text = _latin_font(line.bold), round(line.size), mupdf.FzText()
        raw_text, raw_font = text.m_internal, font.m_internal
        # A font's matrix sets its size by its area, so width is matched by spacing the letters instead.
        for word in line.words:
            letters = word.text if word.text.isascii() else "".join(map(_in_latin, word.text))
            stretch = word.box.width / max(sum(glyphs[ord(letter)][1] for letter in letters), 0.1)
            x, baseline = word.box.x0, line.box.y1 - 0.22 * line.size
            matrix = mupdf.ll_fz_make_matrix(size, 0, 0, -size, x, baseline)
            for code in map(ord, letters + " "):
                glyph, advance = glyphs[code]
                mupdf.ll_fz_show_glyph(raw_text, raw_font, matrix, glyph, code, 0, 0, 0, 0)
                matrix.e = x = x + stretch * advance
        mupdf.fz_fill_text(device, text, *paint)
    for rule in (*rules.across, *rules.down):
        path = mupdf.FzPath()
        mupdf.fz_rectto(path, *rule.grow(0.3))
        mupdf.fz_fill_path(device, path, 0, *paint[:2], _BLACK, *paint[3:])
    mupdf.fz_close_device(device)
    return pymupdf.TextPage(text_page)
