"""Read a fields file. Each mistake is reported with its line."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import yaml

from pagelift.config.yaml_file import parse_yaml, read_yaml_text
from pagelift.fields.labels import Labels, key_of
from pagelift.records.errors import ConfigError

BUILT_IN = {"invoice": Path(__file__).with_name("invoice.yaml")}
TYPES = ("text", "number", "money", "date")
_COLUMN_KEYS = ("labels", "type", "except")
_FIELD_KEYS = (*_COLUMN_KEYS, "pattern", "multiline", "unlabelled", "letterhead", "aliases", "plus", "minus")
_LARGEST_FILE = 1_000_000  # bytes
_NULL = "tag:yaml.org,2002:null"


@dataclass(frozen=True)
class Field:
    """A value to find, or a column of the items. docs/extract.md describes each key."""

    name: str
    type: str
    labels: Labels
    excluded: Labels
    pattern: re.Pattern[str] | None
    unlabelled: list[re.Pattern[str]]
    multiline: bool
    letterhead: list[re.Pattern[str]]
    aliases: dict[str, str]
    plus: Labels
    minus: Labels

    @property
    def is_numeric(self) -> bool:
        return self.type in ("number", "money")


@dataclass(frozen=True)
class Spec:
    """A fields file."""

    fields: list[Field]
    columns: list[Field]
    not_items: Labels


FieldsSource = str | os.PathLike[str] | Mapping[str, Any] | Spec


def load_spec(source: FieldsSource) -> Spec:
    """Read a built-in file by its name, a file by its path, or a mapping with the same content."""
    if isinstance(source, Spec):
        return source
    if isinstance(source, Mapping):
        return _Reader("fields").read(yaml.safe_dump(dict(source), sort_keys=False, allow_unicode=True))
    if isinstance(source, str) and source in BUILT_IN:
        return _built_in(source)
    path = Path(source)
    if not path.exists():
        raise ConfigError(f"{path}: no such fields file; give a YAML file, or one of: {', '.join(BUILT_IN)}")
    return _Reader(str(path)).read(read_yaml_text(path, _LARGEST_FILE))


@cache
def _built_in(name: str) -> Spec:
    return load_spec(BUILT_IN[name])


class _Reader:
    """Parses a fields file from YAML nodes, which keep line numbers and leave a label like `No` as text."""

    def __init__(self, source: str) -> None:
        self._source = source

    def read(self, text: str) -> Spec:
        for number, line in enumerate(text.splitlines(), 1):
            if re.search(r"\[[^\]'\"#]* #(?: ?,|[^\]]*\])", line.partition("# [")[0]):
                raise ConfigError(
                    f"{self._source}, line {number}: # starts a comment; put the label in quotes, as in 'Order #'"
                )
        parse_yaml(text, self._source)
        root = next((node for node in yaml.compose_all(text, yaml.SafeLoader) if node.tag != _NULL), None)
        if root is None:
            raise ConfigError(f"{self._source}, line 1: it is empty; begin with `fields:`")
        top = self._mapping(
            root, "`fields:`, with a field on each line below", ("fields", "items", "not_items")
        )
        fields, columns = (
            self._fields(top.get("fields"), _FIELD_KEYS),
            self._fields(top.get("items"), _COLUMN_KEYS),
        )
        if not fields and not columns:
            self._fail(root, "no field is named; add one, such as `total: {labels: [Total], type: money}`")
        return Spec(fields, columns, self._labels(top.get("not_items")))

    def _fields(self, node: yaml.Node | None, keys: Collection[str]) -> list[Field]:
        entries = self._mapping(node, "a field on each line, such as `total: {labels: [Total]}`")
        return [self._field(name, entry, keys) for name, entry in entries.items()]

    def _field(self, name: str, node: yaml.Node, keys: Collection[str]) -> Field:
        if name in ("source", ""):
            self._fail(
                node, f"a field can't be called {name!r}; the first column, `source`, names the document"
            )
        entry = self._mapping(node, f"`{name}: {{labels: [...]}}`", keys)
        kind = self._text(entry["type"]) if "type" in entry else "text"
        if kind not in TYPES:
            self._fail(entry["type"], f"unknown type {kind!r}{_choices(kind, TYPES)}")
        labels = self._labels(entry.get("labels"))
        if not labels.group_count:
            self._fail(node, f"{name} has no labels; give some, as in `{name}: {{labels: [Total, Sum]}}`")
        for key in entry.keys() & (("plus", "minus") if kind in ("text", "date") else ()):
            self._fail(entry[key], f"`{key}` needs the type money or number")
        for key in entry.keys() & (() if kind == "text" else ("pattern", "multiline", "aliases")):
            self._fail(entry[key], f"`{key}` needs the type text")
        aliases = self._mapping(entry.get("aliases"), "`printed text: value` pairs")
        return Field(
            name,
            kind,
            labels,
            excluded=self._labels(entry.get("except")),
            pattern=self._pattern(entry["pattern"]) if "pattern" in entry else None,
            unlabelled=[self._pattern(item) for item in self._list(entry.get("unlabelled"))],
            multiline=self._flag(entry.get("multiline")),
            letterhead=[self._pattern(item) for item in self._list(entry.get("letterhead"))],
            aliases={printed: self._text(value) for printed, value in aliases.items()},
            plus=self._labels(entry.get("plus")),
            minus=self._labels(entry.get("minus")),
        )

    def _labels(self, node: yaml.Node | None) -> Labels:
        return Labels([self._group(item) for item in self._list(node)])

    def _group(self, node: yaml.Node) -> list[str]:
        if isinstance(node, yaml.SequenceNode):
            return [label for item in node.value for label in self._group(item)]
        if isinstance(node, yaml.MappingNode) and len(node.value) == 1 and node.value[0][1].tag == _NULL:
            node = node.value[0][0]  # a label that was typed with its colon
        if not key_of(label := self._text(node)):
            self._fail(node, f"the label {label!r} has no letter or digit")
        return [label]

    def _pattern(self, node: yaml.Node) -> re.Pattern[str]:
        try:
            return re.compile(self._text(node))
        except re.error as error:
            self._fail(node, f"not a regular expression: {error}")

    def _flag(self, node: yaml.Node | None) -> bool:
        text = self._text(node).lower() if node else "false"
        if node and text not in yaml.SafeLoader.bool_values:
            self._fail(node, f"expected true or false, not {text!r}")
        return yaml.SafeLoader.bool_values[text]

    def _list(self, node: yaml.Node | None) -> list[yaml.Node]:
        if isinstance(node, yaml.SequenceNode):
            return list(node.value)
        if isinstance(node, yaml.ScalarNode) and not node.style and "," in node.value:
            self._fail(node, "put a list in square brackets, as in `[Total, Sum]`, or one text in quotes")
        return [] if node is None or node.tag == _NULL else [node]

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            self._fail(node, "expected text; put it in quotes if it has a colon or a bracket")
        return str(node.value)

    def _mapping(
        self, node: yaml.Node | None, expected: str, keys: Collection[str] = ()
    ) -> dict[str, yaml.Node]:
        if node is None or node.tag == _NULL:
            return {}
        if not isinstance(node, yaml.MappingNode):
            self._fail(node, f"expected {expected}")
        for key, _ in node.value:
            if keys and (name := self._text(key)) not in keys:
                self._fail(key, f"unknown key {name!r}{_choices(name, keys)}")
        return {self._text(key): value for key, value in node.value}

    def _fail(self, node: yaml.Node, problem: str) -> NoReturn:
        raise ConfigError(f"{self._source}, line {node.start_mark.line + 1}: {problem}")


def _choices(given: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(given.lower(), known, n=1)
    return f"; did you mean {close[0]!r}?" if close else f"; use one of: {', '.join(known)}"
