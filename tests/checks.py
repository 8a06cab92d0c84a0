"""Check a document's Markdown against what is expected of it, in the form of cases/expected.json."""

import re

from lxml import etree

from tests.helpers import rendered

CHECKED = {
    *("why", "args", "pages", "contains", "once", "absent", "matches"),
    *("rows", "cells", "tables", "ticked", "standing", "not_items"),
}


def squeezed(node):
    return " ".join(node.text_content().split())


def check_markdown(markdown, want):
    assert want.keys() <= CHECKED
    assert [phrase for phrase in want.get("absent", []) if phrase in markdown] == [], markdown
    assert [pattern for pattern in want.get("matches", []) if not re.search(pattern, markdown)] == [], (
        markdown
    )
    tree = rendered(markdown)
    for node in tree.iter("td", "th", "br"):
        node.tail = " " + (node.tail or "")
    _check_tables(tree, want)
    text, position = squeezed(tree), 0
    for phrase in want.get("contains", []):
        assert phrase in text[position:]
        position = text.index(phrase, position) + len(phrase)
    assert [phrase for phrase in want.get("once", []) if text.count(phrase) != 1] == [], text
    for label, is_ticked in want.get("ticked", {}).items():
        assert f"{'[x]' if is_ticked else '[ ]'} {label}" in text
    items = " ".join(map(squeezed, tree.iter("li")))
    assert [phrase for phrase in want.get("not_items", []) if phrase in items] == []
    etree.strip_elements(tree, "del", "s", with_tail=False)
    assert [phrase for phrase in want.get("standing", []) if phrase not in squeezed(tree)] == []


def _check_tables(tree, want):
    tables = [[list(map(squeezed, row)) for row in table.iter("tr")] for table in tree.iter("table")]
    assert len(tables) >= want.get("tables", 0)
    if "rows" in want:
        assert any(all(row in table for row in want["rows"]) for table in tables), tables
    filled = ["|".join(["", *filter(None, row), ""]) for table in tables for row in table]
    for cells in want.get("cells", []):
        assert any("|".join(["", *cells, ""]) in row for row in filled), (cells, tables)
