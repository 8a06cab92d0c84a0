"""Awkward inputs as people really have them, each with its right answer in cases/expected.json."""

import json

import pytest

from tests.helpers import CASES, rendered, run

EXPECTED = json.loads((CASES.parent / "expected.json").read_text(encoding="utf-8"))


def squeezed(node):
    return " ".join(node.text_content().split())


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name, tmp_path):
    want = EXPECTED[name]
    done = run("parse", CASES / name, "-o", tmp_path, *want.get("args", []), status=int("error" in want))
    if "error" in want:
        assert name in done.stderr
        assert any(word in done.stderr.lower() for word in want["error"])
        return
    assert len(list((tmp_path / name).glob("page-*.json"))) == want["pages"]
    markdown = (tmp_path / name / "document.md").read_text(encoding="utf-8")
    tree = rendered(markdown)
    for node in tree.iter("td", "th", "br"):
        node.tail = " " + (node.tail or "")
    text, position = squeezed(tree), 0
    for phrase in want.get("contains", []):
        assert phrase in text[position:]
        position = text.index(phrase, position) + len(phrase)
    assert [phrase for phrase in want.get("once", []) if text.count(phrase) != 1] == []
    assert [phrase for phrase in want.get("absent", []) if phrase in markdown] == []
    if "rows" in want:
        tables = [[list(map(squeezed, row)) for row in table.iter("tr")] for table in tree.iter("table")]
        assert any(all(row in table for row in want["rows"]) for table in tables)
