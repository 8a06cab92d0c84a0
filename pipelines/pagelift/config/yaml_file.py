"""Read YAML files, tolerating editors' quirks and explaining mistakes."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import yaml

from pagelift.config.values import show_size
from pagelift.records.errors import ConfigError

# Aliases let a small file stand for a huge tree; no real pipeline comes near this many values.
_MAX_VALUES = 100_000
_MAX_DEPTH = 50  # levels of nesting
# Text pasted from a web page is indented with no-break spaces, which YAML takes for part of a key.
# Editors leave tabs at the ends of lines, and DOS a Ctrl-Z at the end of the file.
_STRAY_SPACE = re.compile(r"(?m)^[ \xa0]+|(?<=:)\xa0|[ \t]+(?=\r?$)|\x1a\Z")
_BACKSLASHES = "a backslash in double quotes starts an escape: put a Windows path in single quotes"


class _Loader(yaml.SafeLoader):
    """A YAML loader that rejects duplicate keys, and accidental escapes in double-quoted strings."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            if key.value in seen:
                problem = f"duplicate key {key.value!r}, first given on line {seen[key.value]}"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen[key.value] = key.start_mark.line + 1
        return node

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        node = super().compose_scalar_node(anchor)
        if node.style == '"' and re.search(r"[\x00-\x1f\x85\u2028\u2029]", node.value):
            raise yaml.MarkedYAMLError(problem=_BACKSLASHES, problem_mark=node.start_mark)
        return node


def read_yaml(path: Path, size_limit: int) -> dict[Any, Any]:
    tree = parse_yaml(read_yaml_text(path, size_limit), str(path))
    if tree is not None and not isinstance(tree, dict):
        raise ConfigError(f"{path}: expected lines of `key: value`, with a space after each colon")
    return tree or {}


def read_yaml_text(path: Path, size_limit: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(size_limit + 1)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    if len(data) > size_limit:
        raise ConfigError(
            f"{path}: larger than {show_size(size_limit)}; raise it with --set limits.yaml_size="
        )
    return _decode(data, path)


def parse_yaml(text: str, source: str) -> Any:
    try:
        documents = [tree for tree in yaml.load_all(text, _Loader) if tree is not None]
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        line = "".join(text.splitlines()[number : number + 1])
        raise ConfigError(f"{source}, line {number + 1}: {_explain(error, line)}") from error
    except RecursionError as error:
        raise ConfigError(f"{source}: nested too deeply") from error
    except (yaml.YAMLError, ValueError) as error:
        raise ConfigError(f"{source}: not YAML: {str(error).splitlines()[0]}") from error
    if len(documents) > 1:
        raise ConfigError(f"{source}: holds {len(documents)} YAML documents; keep one")
    _check_expansion(documents, source)
    return documents[0] if documents else None


def _decode(data: bytes, path: Path) -> str:
    try:
        text = data.decode(json.detect_encoding(data))  # YAML tells its encodings as JSON does
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise ConfigError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error
    return _STRAY_SPACE.sub(lambda match: " " * len(match[0]), text)


def _explain(error: yaml.MarkedYAMLError, line: str) -> str:
    problem = error.problem or "not YAML"
    if "\\t" in problem and "\t" in line:
        return "YAML does not allow a tab here; use spaces"
    if "double-quoted" in (error.context or "") and "escape" in problem:
        return _BACKSLASHES
    return problem


def _check_expansion(tree: Any, source: str) -> None:
    pending = [(tree, 0)]
    for _ in range(_MAX_VALUES):
        if not pending:
            return
        value, depth = pending.pop()
        if depth > _MAX_DEPTH:
            break
        if isinstance(value, dict):
            pending += [(child, depth + 1) for child in value.values()]
        elif isinstance(value, list):
            pending += [(child, depth + 1) for child in value]
    raise ConfigError(f"{source}: too deeply nested, or its aliases expand to too many values")
