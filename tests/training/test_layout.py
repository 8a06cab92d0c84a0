"""Whole generated pages: the product's floor on them, and training the page model."""

import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from benchmarks.blocks import Counts, count_page, count_set
from tests.helpers import ROOT, run
from tests.records import block, page
from training.documents.corpus import write_corpus
from training.layout.evaluate import evaluate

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
    scores = sum(count_set(corpus, tmp_path).values(), Counts()).scores()
    # The pages differ a little with the fonts that a machine has.
    assert scores["role"] > 0.74
    assert scores["block"] > 0.8
    assert scores["order"] > 0.72


@needs_chromium
@pytest.mark.xdist_group("generated pages")
@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")
def test_the_page_model_learns_from_a_few_pages(corpus, tmp_path):
    command = [sys.executable, "-m", "training.layout", tmp_path, "--seeds", "2", "5", "--pages", "25"]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    scores = evaluate(tmp_path / "page.npz", corpus)
    assert scores["heading"] > 0.5
