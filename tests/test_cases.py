"""Awkward inputs as people really have them, each with its right answer in cases/expected.json."""

import json
import re
from collections import defaultdict

import pytest
from lxml import etree

from tests.helpers import CASES, rendered, run

EXPECTED = json.loads((CASES.parent / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    name: words for name, want in EXPECTED.items() if (words := want.get("error") or want.get("or_says"))
}
READ = [name for name in EXPECTED if name not in REFUSALS]
CHECKED = {
    "why",
    "args",
    "pages",
    "contains",
    "once",
    "absent",
    "matches",
    "rows",
    "ticked",
    "standing",
}


def squeezed(node):
    return " ".join(node.text_content().split())


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    """The output folder of all cases that can be read, from one run for each set of flags."""
    out, batches = tmp_path_factory.mktemp("cases"), defaultdict(list)
    for name in READ:
        batches[tuple(EXPECTED[name].get("args", ()))].append(CASES / name)
    for flags, files in batches.items():
        run("parse", *files, "-o", out, *flags)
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
    assert want.keys() <= CHECKED
    assert len(list((parsed / name).glob("page-*.json"))) == want["pages"]
    markdown = (parsed / name / "document.md").read_text(encoding="utf-8")
    assert [phrase for phrase in want.get("absent", []) if phrase in markdown] == []
    assert [pattern for pattern in want.get("matches", []) if not re.search(pattern, markdown)] == []
    check_rendered(rendered(markdown), want)


def check_rendered(tree, want):
    for node in tree.iter("td", "th", "br"):
        node.tail = " " + (node.tail or "")
    text, position = squeezed(tree), 0
    for phrase in want.get("contains", []):
        assert phrase in text[position:]
        position = text.index(phrase, position) + len(phrase)
    assert [phrase for phrase in want.get("once", []) if text.count(phrase) != 1] == []
    for label, is_ticked in want.get("ticked", {}).items():
        assert f"{'[x]' if is_ticked else '[ ]'} {label}" in text
    if "rows" in want:
        tables = [[list(map(squeezed, row)) for row in table.iter("tr")] for table in tree.iter("table")]
        assert any(all(row in table for row in want["rows"]) for table in tables)
    etree.strip_elements(tree, "del", "s", with_tail=False)
    assert [phrase for phrase in want.get("standing", []) if phrase not in squeezed(tree)] == []
