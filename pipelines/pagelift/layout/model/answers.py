"""What the page model answers for each line and picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pagelift.geometry.arrays import Array, clipped
from pagelift.layout.model.features import PageLines, line_graph
from pagelift.layout.model.graph import ABOVE, BELOW, RIGHT
from pagelift.layout.model.pictures import PICTURE
from pagelift.networks.running import predict
from pagelift.records.page import BlockType

# Each role, with the type of block that it makes.
ROLES: dict[str, BlockType] = {
    "paragraph": "paragraph",
    "lines": "paragraph",  # whose lines end on purpose, as in an address
    "entry": "paragraph",  # in a table of contents
    "heading": "heading",
    "title": "heading",
    "list_item": "list_item",
    "table": "table",
    "figure": "figure",
    "caption": "caption",
    "formula": "formula",
    "code": "code",
    "footnote": "footnote",
    "header": "header",
    "footer": "footer",
    # These four stand out as headings do:
    "byline": "paragraph",  # a document's authors, date or version
    "signature": "paragraph",
    "logo": "figure",
    "credit": "caption",  # a figure's or a table's source
    # A label and its value make one block.
    "label": "paragraph",
    "value": "paragraph",
}
KINDS = np.array(list(ROLES.values()))
LINKS = (RIGHT, ABOVE, BELOW, PICTURE)
MOST_SURE = 7.0  # log odds that one answer can have, so that other evidence can outweigh it


@dataclass
class Answers:
    """Log odds, with a row for each line and then for each picture."""

    roles: Array
    links: Array  # that each of `others` is in the same block
    others: Array  # indexes of rows; -1 where there is none
    is_decoration: Array  # for a picture: that it is a background, a frame or an icon
    describes_below: Array  # for a caption's line: that its figure or table is below it

    @classmethod
    def of(cls, page: PageLines) -> Answers:
        graph = line_graph(page)
        logits = predict("page", graph)
        roles, rest = logits[:, : len(ROLES)], clipped(logits[:, len(ROLES) :], -MOST_SURE, MOST_SURE)
        roles = np.maximum(roles - roles.max(axis=1, keepdims=True), -MOST_SURE)
        return cls(roles, rest[:, : len(LINKS)], graph.neighbours[:, LINKS], *rest.T[len(LINKS) :])

    def favour(self, rows: Array, kinds: Sequence[BlockType], odds: float) -> None:
        self.roles[rows] += odds * np.isin(KINDS, kinds)

    def chances(self) -> Array:
        """Return the probability of each role."""
        chances: Array = np.exp(self.roles)
        chances /= chances.sum(axis=1, keepdims=True)
        return chances
