"""The samples give the output in golden/. After a change that is meant, copy the new files there."""

import json

import pytest

from tests.helpers import ROOT, SAMPLES, run

GOLDEN = ROOT / "tests" / "golden"
BOX_SLACK = {"pt": 1, "px": 6}


def outline(page):
    return [
        {key: block.get(key) for key in ("type", "level", "text", "marker", "spans", "caption_of")}
        for block in page["blocks"]
    ]


@pytest.mark.quick  # so that the quick tests run the whole pipeline too
@pytest.mark.parametrize("name", ["report.pdf", "scan.jpg", "chinese.jpg"])
def test_sample(name, tmp_path):
    run("parse", SAMPLES / name, "-o", tmp_path, "--device", "cpu")
    assert (tmp_path / name / "document.md").read_bytes() == (GOLDEN / name / "document.md").read_bytes()
    files = (sorted(folder.glob("page-*.json")) for folder in (tmp_path / name, GOLDEN / name))
    for pair in zip(*files, strict=True):
        page, golden = (json.loads(file.read_bytes()) for file in pair)
        assert outline(page) == outline(golden)
        for block, expected in zip(page["blocks"], golden["blocks"], strict=True):
            assert block["bbox"] == pytest.approx(expected["bbox"], abs=BOX_SLACK[page["unit"]])
