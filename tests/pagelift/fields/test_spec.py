"""Reading a fields file."""

import re

import pytest

from pagelift.fields.spec import load_spec
from pagelift.records.errors import ConfigError


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("", 1, "it is empty"),
        ("# orders\nfeilds:\n  a: {labels: [A]}", 2, "did you mean 'fields'"),
        ("fields:\n  a:\n    label: [A]", 3, "did you mean 'labels'"),
        ("fields:\n  a:\n    labels: [A]\n    type: currency", 4, "use one of: text, number, money, date"),
        ("fields:\n  a: {labels: [A]}\n  b: {type: date}", 3, "b has no labels"),
        ("fields:\n  a: {labels: [A]}\n  a: {labels: [B]}", 3, "a"),
        ("fields:\n  source: {labels: [A]}", 2, "can't be called 'source'"),
        ("fields:\n  a:\n    labels: A, B", 3, "square brackets"),
        ("fields:\n  a:\n    labels: [Order #, Order]", 3, "in quotes"),
        ("fields:\n  a:\n    labels: [A]\n    pattern: '('", 4, "not a regular expression"),
        ("fields:\n  a:\n    labels: [A]\n    plus: [B]", 4, "needs the type money or number"),
        ("fields:\n\ta: {labels: [A]}", 2, ""),
        ("fields:\n  - a", 2, "a field on each line"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(tmp_path, text, line, problem):
    (path := tmp_path / "orders.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"orders\.yaml, line {line}\b.*{re.escape(problem)}"):
        load_spec(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_stay_text_as_they_were_typed(tmp_path, encoding):
    (path := tmp_path / "a.yaml").write_text("fields:\r\n  a: {labels: [No, 010, Größe, 'Ref:']}", encoding)
    labels = load_spec(path).fields[0].labels
    assert all(map(labels.match_whole, ("No.", "010", "GRÖSSE", "Ref")))
    assert not labels.match_whole("False")


def test_an_unknown_name_lists_the_built_in_files():
    with pytest.raises(ConfigError, match=r"invoices: no such fields file.*invoice$"):
        load_spec("invoices")
