"""Awkward inputs as people really have them, each with its right answer in cases/expected.json."""

import json
from collections import defaultdict

import pytest

from tests.checks import check_markdown
from tests.helpers import CASES, run
from tests.office import WITHOUT_LIBREOFFICE

EXPECTED = json.loads((CASES.parent / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    name: words for name, want in EXPECTED.items() if (words := want.get("error") or want.get("or_says"))
}
READ = [name for name in EXPECTED if name not in REFUSALS]


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """The output folder of all cases that can be read, from one run for each set of flags."""
    out, batches = tmp_path_factory.mktemp("cases"), defaultdict(list)
    for name in READ:
        batches[tuple(EXPECTED[name].get("args", ()))].append(CASES / name)
    for flags, files in batches.items():
        run("parse", *files, "-o", out, *flags, env=WITHOUT_LIBREOFFICE)
    return out


@pytest.mark.parametrize("name", REFUSALS)
def test_a_case_that_is_refused(name, tmp_path):
    said = run("parse", CASES / name, "-o", tmp_path, status=1).stderr
    assert name in said
    assert any(word in said.replace(name, "").lower() for word in REFUSALS[name])


@pytest.mark.xdist_group("cases")  # or each of pytest's processes would parse them all
@pytest.mark.parametrize("name", READ)
def test_a_case_that_is_read(name, parsed):
    want = EXPECTED[name]
    assert len(list((parsed / name).glob("page-*.json"))) == want["pages"]
    check_markdown((parsed / name / "document.md").read_text(encoding="utf-8"), want)
