"""Awkward inputs as people really have them, each with its right answer in cases/expected.json."""

import json
import re

import pytest
from lxml import etree

from tests.helpers import CASES, rendered, run

EXPECTED = json.loads((CASES.parent / "expected.json").read_text(encoding="utf-8"))
CHECKED = {
    "why",
    "args",
    "pages",
    "error",
    "or_says",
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


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name, tmp_path):
    want = EXPECTED[name]
    assert want.keys() <= CHECKED
    refusal = want.get("error") or want.get("or_says")
    done = run("parse", CASES / name, "-o", tmp_path, *want.get("args", []), status=int(bool(refusal)))
    if refusal:
        assert name in done.stderr
        assert any(word in done.stderr.replace(name, "").lower() for word in refusal)
        return
    assert len(list((tmp_path / name).glob("page-*.json"))) == want["pages"]
    markdown = (tmp_path / name / "document.md").read_text(encoding="utf-8")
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
