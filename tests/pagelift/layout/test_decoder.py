from collections import Counter
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagelift.config.load import load_settings
from pagelift.geometry.boxes import Box
from pagelift.geometry.canvas import ImageCanvas
from pagelift.geometry.rules import Rules
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.layout import order
from pagelift.layout.blocks import to_blocks
from pagelift.layout.columns import find_gutters
from pagelift.layout.model import stage as page_model
from pagelift.pipeline import STAGES
from pagelift.records.items import Region
from pagelift.records.page import BlockType
from pagelift.records.state import PageState, SourcePage
from pagelift.records.upright import UprightPage
from tests.helpers import PROSE, line

FULL = "the crew added a second gangway to the boat"


def blocks_of(lines, regions, rules, pictures):
    paper, settings = np.full((1500, 1200, 3), 255, np.uint8), load_settings({"ocr": "never"})
    state = PageState(SourcePage(1, ImageCanvas(paper), "pt"), regions=regions)
    state.upright = UprightPage(
        state.source.canvas, paper, np.eye(3), lines, rules, pictures, from_text_layer=True
    )
    for stage in STAGES[STAGES.index(page_model.run) : STAGES.index(order.run) + 1]:
        stage(state, Context(Loader(settings), settings))
    return to_blocks(state.blocks, tuple)


xs, ys = st.integers(0, 28).map(lambda n: 20 * n), st.integers(0, 60).map(lambda n: 12 * n)
boxes = st.builds(lambda x, y, w, h: Box(x, y, x + w + 5, y + h + 5), xs, ys, xs, ys)
texts = st.sampled_from(
    [
        FULL,
        "•",
        "1.",
        "12",
        "7",
        "1,5 20",
        "Table 1. Boats",
        "Harbour",
        "渡轮报告",
        "Boats ..... 4",
        "שלום",
        "re-",
        "-",
    ]
)
lines = st.builds(
    line, texts, xs, ys, st.sampled_from([6, 10, 10, 24]), bold=st.booleans(), code=st.booleans()
)
regions = st.builds(
    Region,
    st.sampled_from([*get_args(BlockType), "table", "table"]),
    boxes,
    st.just(0.7),
    st.none() | st.integers(0, 9),
)


@settings(max_examples=150)
@given(
    st.lists(lines, max_size=40),
    st.lists(regions, max_size=6),
    st.lists(boxes, max_size=5),
    st.lists(boxes, max_size=2),
)
def test_every_word_stands_in_exactly_one_block(lines, regions, frames, pictures):
    rules = Rules(
        [Box(b.x0, y, b.x1, y) for b in frames for y in (b.y0, b.y1)],
        [Box(x, b.y0, x, b.y1) for b in frames for x in (b.x0, b.x1)],
    )
    blocks = blocks_of(lines, regions, rules, pictures)
    assert Counter(word for block in blocks for one in block.lines for word in one.text.split()) == Counter(
        word for one in lines for word in one.text.split()
    )
    assert Counter(filter(str.isalpha, "".join(block.text for block in blocks))) == Counter(
        filter(str.isalpha, "".join(one.text for one in lines))
    )


@pytest.mark.parametrize(("x", "is_a_gutter"), [(180, False), (300, True)])
def test_an_upright_rule_is_a_gutter_only_between_lines_and_not_through_them(x, is_a_gutter):
    """The first is like a chart's bar, whose clipped part reaches into the text below."""
    texts = PROSE[:44].strip(), PROSE[:60].strip()
    lines = [line(texts[row % 2], left, 100 + 12 * row, size=8) for row in range(16) for left in (72, 310)]
    wall = Box(x, 90, x, 300)
    assert (wall in find_gutters(lines, [wall], [])) == is_a_gutter
