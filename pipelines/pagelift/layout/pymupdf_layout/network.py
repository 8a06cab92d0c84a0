"""Run the model's two graph networks, and group the lines by their answers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import yaml

from pagelift.geometry.arrays import Array
from pagelift.geometry.boxes import components, union
from pagelift.inference.backends.ort import InferenceSession, cpu_session
from pagelift.inference.graphs.editing import edited
from pagelift.layout.pymupdf_layout.edits import scatter_whole_rows, small_feature_maps, weigh_nodes_once
from pagelift.layout.pymupdf_layout.features import LinesOnPage, graph_of
from pagelift.layout.pymupdf_layout.internals import FOLDER
from pagelift.layout.pymupdf_layout.picture import image_features
from pagelift.layout.roles.figures import CAPTION
from pagelift.records.items import Region, TextLine, usual_size
from pagelift.records.page import BlockType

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
_LINKED = 0.55
# A region is a heading only if more than this share of its votes say so: they are often split many ways.
_HEADING = 0.5
_HEADINGS = ("title", "section-header")
# Looking at the picture takes several times as long as the rest, and changes little but headings. So it is kept for
# pages with a short region that stands out, has this share of votes for a heading, and is yet not taken for one.
_MAYBE_HEADING, _HEADING_LINES = 0.18, 3
_MISTAKEN_FOR = ("paragraph", "caption", "list_item", "table")  # what a missed heading may be called
_LARGER = 1.05  # than most of the page's text, for a line to stand out
_LARGE_TABLE = 50  # lines
_TRUST_IN_SIGHT = 0.7


class _Network:
    def __init__(self, name: str, threads: int) -> None:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self.config = yaml.load((FOLDER / f"{name}.yaml").read_bytes(), loader)
        self._session = cpu_session(
            edited(FOLDER / f"{name}.onnx", [weigh_nodes_once, scatter_whole_rows]), threads
        )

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
        extractor = cpu_session(edited(FOLDER / "feature_imf1.onnx", [small_feature_maps]), self._threads)
        return extractor, _Network("layout_rf2.4.1+imf1", self._threads)

    def regions(self, parts: Sequence[LinesOnPage], preview: Array) -> list[Region]:
        lines = [line for some, _ in parts for line in some]
        feed = graph_of(parts, self._by_text.config["data"]["rf_names"])
        classes, links = self._by_text(feed)
        regions, is_doubtful = self._grouped(lines, feed, classes, links)
        if not is_doubtful:
            return regions
        extractor, network = self._by_sight
        boxes = [line.tight_box for line in lines]
        seen = network({**feed, "image_features": image_features(extractor, preview, boxes)})
        classes, links = (
            _TRUST_IN_SIGHT * new + (1 - _TRUST_IN_SIGHT) * old
            for new, old in zip(seen, (classes, links), strict=True)
        )
        return self._grouped(lines, feed, classes, links)[0]

    def _grouped(
        self, lines: Sequence[TextLine], feed: dict[str, Array], classes: Array, links: Array
    ) -> tuple[list[Region], bool]:
        """The regions, and whether any is doubtful enough to look at the picture."""
        pairs = feed["edge_index"].T[links[:, 1] > _LINKED].tolist() if len(links) else []
        names = self._by_text.config["data"]["class_list"]
        is_heading = np.isin(names, _HEADINGS)
        regions, is_doubtful = [], False
        for group in components(range(len(lines)), pairs):
            members = [lines[index] for index in group]
            weights = np.array([len(line.text) ** 0.5 for line in members])
            votes = weights @ classes[group] / weights.sum()
            for_heading = float(votes[is_heading].sum())
            best = int((votes * (is_heading == (for_heading > _HEADING))).argmax())
            name, box = names[best], union(line.box for line in members)
            regions.append(
                Region(_KINDS[name], box, float(votes[best]), title=name == "title", lines=members)
            )
            if for_heading > _MAYBE_HEADING and _KINDS[name] in _MISTAKEN_FOR:
                is_doubtful |= _looks_like_a_heading(members, lines)
            # By their text alone, the narrow columns of a scanned newspaper are like a large table.
            is_large_scan = len(members) > _LARGE_TABLE and members[0].origin == "ocr"
            is_doubtful |= is_large_scan and name == "table"
        return regions, is_doubtful


def _looks_like_a_heading(members: Sequence[TextLine], page: Sequence[TextLine]) -> bool:
    first = members[0]
    if len(members) > _HEADING_LINES or not any(map(str.isalpha, first.text)):
        return False
    if first.origin == "ocr":  # only the picture tells how it is set
        return True
    stands_out = first.bold or first.text.isupper() or first.size > _LARGER * usual_size(page)
    return stands_out and not CAPTION.match(first.text)


@cache
def load(threads: int) -> PymupdfLayout:
    return PymupdfLayout(threads)
