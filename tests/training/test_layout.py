"""Whole generated pages: the product's floor on them, alone and with regions from another model."""

import shutil

import pymupdf
import pytest

from benchmarks.blocks import Counts, count_page, count_set
from pagelift.config.load import load_settings
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.kinds import open_input
from pagelift.layout import paddle
from pagelift.layout.model.answers import ROLES
from pagelift.pipeline import STAGES, extract_page
from pagelift.records.items import Region
from tests.helpers import run
from tests.records import block, page
from training.whole_pages.corpus import true_boxes, write_corpus
from training.whole_pages.generate import true_blocks, write_document

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_corpus(folder, seed=2000, pages=20)
    return folder


def test_a_wrong_role_a_merge_and_a_swap_each_lower_their_own_score():
    def scores(*blocks):
        truth = [
            {"role": role, "words": [(0.5, y / 800)]}
            for role, y in (("heading", 50), ("text", 150), ("text", 250))
        ]
        given = page(*(block(kind, "", bbox=(0, top, 600, bottom)) for kind, top, bottom in blocks))
        return [name for name, score in count_page(truth, given).scores().items() if score < 1][1:]

    title, first, second = ("heading", 0, 100), ("paragraph", 100, 200), ("paragraph", 200, 300)
    assert scores(title, first, second) == []
    assert scores(("paragraph", 0, 100), first, second) == ["role", "heading", "text"]
    assert scores(title, ("paragraph", 100, 300)) == ["block"]
    assert scores(title, second, first) == ["order"]


@needs_chromium
@pytest.mark.xdist_group("generated pages")
def test_the_product_keeps_its_floor_for_roles_blocks_and_order(corpus, tmp_path):
    run("parse", corpus, "-o", tmp_path, "--ocr", "never")
    counts = sum(count_set(corpus, tmp_path).values(), Counts())
    scores = counts.scores()
    # The pages differ a little with the fonts that a machine has.
    assert min(scores[role] for role in ("heading", "text", "list", "table")) > 0.9
    # These pages have hardly a word in a figure, so one stray word would make that role's score 0.
    assert counts.given["figure"] - counts.right["figure"] <= 5
    assert scores["block"] > 0.9
    assert scores["order"] > 0.9


@needs_chromium
def test_regions_from_the_truth_in_the_place_of_paddles_give_the_truth(tmp_path):
    """Paddle's models know no list items, and their regions have an order."""
    source = write_document(tmp_path, pages=12, seed=2001)
    context = Context(Loader(load_settings({"ocr": "never"})), load_settings({"ocr": "never"}))
    counts = Counts()
    with open_input(source, context.settings.limits) as file, pymupdf.open(source) as document:
        for number, truth in enumerate(true_blocks(source), 1):
            kinds = ["paragraph" if one.role == "list_item" else ROLES[one.role] for one in truth]
            regions = [
                Region(kind, one.box.grow(1), 0.9, at)
                for at, (kind, one) in enumerate(zip(kinds, truth, strict=True))
            ]

            def from_the_truth(state, _context, regions=regions):
                state.regions += regions

            stages = [from_the_truth if stage is paddle.run else stage for stage in STAGES]
            extracted, _ = extract_page(file, number, "a", context, stages)
            counts += count_page(true_boxes(truth, document[number - 1]), extracted.page)
    scores = counts.scores()
    assert min(scores["heading"], scores["order"]) > 0.98
    assert scores["block"] > 0.95
