"""Merge the preset, the YAML, the environment and flags, in that order, into Settings."""

from __future__ import annotations

import difflib
import logging
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pagelift.config.settings import Settings
from pagelift.config.stages import STAGE_MODELS
from pagelift.config.values import parse_size
from pagelift.records.errors import ConfigError

log = logging.getLogger(__name__)

_PRESETS = Path(__file__).parent.parent / "presets"
_ENVIRONMENT = {"PAGELIFT_MODELS_DIR": "models_dir", "PAGELIFT_CACHE_DIR": "cache_dir"}


class Layer(NamedTuple):
    """Some settings, and where they came from, for error messages."""

    source: str
    tree: Mapping[Any, Any]

    @classmethod
    def of(cls, source: str, dotted_key: str, value: Any) -> Layer:
        for key in reversed(dotted_key.split(".")):
            value = {key: value}
        return cls(source, value)


Config = str | os.PathLike[str] | Mapping[str, Any] | None


def load_settings(config: Config = None, flags: Sequence[Layer] = ()) -> Settings:
    layers = [_preset("default"), *_config_layers(config, flags)]
    environment = [
        Layer.of(name, key, os.environ[name]) for name, key in _ENVIRONMENT.items() if os.getenv(name)
    ]
    tree: dict[Any, Any] = {}
    for layer in layers:
        tree = merge(tree, _with_full_paths(layer))
    for layer in (*environment, *flags):
        tree = merge(_overruled(tree, layer), _with_full_paths(layer))
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise ConfigError(_explain(error.errors(), [*layers, *environment, *flags])) from None


@cache
def default_settings() -> Settings:
    return Settings.model_validate(_preset("default").tree)


def dump_settings(settings: Settings) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        """Writes mappings as blocks, and lists on one line."""

    Dumper.add_representer(
        list, lambda out, items: out.represent_sequence("tag:yaml.org,2002:seq", items, True)
    )
    Dumper.add_representer(str, lambda out, text: out.represent_str(_from_file_name(text)))
    return yaml.dump(settings.model_dump(mode="json"), Dumper=Dumper, sort_keys=False, allow_unicode=True)


def merge(base: Mapping[Any, Any], over: Mapping[Any, Any]) -> dict[Any, Any]:
    merged = dict(base)
    for key, value in over.items():
        if isinstance(base.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            value = merge(base[key], value or {})  # a section whose lines are all commented out is None
        merged[key] = value
    return merged


def suggest(word: str, names: Iterable[str]) -> str:
    names = list(names)
    nearest = (
        difflib.get_close_matches(word.lower(), names, n=1, cutoff=0.8)
        or [name for name in names if word.lower().startswith(name)]  # det, for "detection"
        or difflib.get_close_matches(word.lower(), names, n=1, cutoff=0.5)
    )
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"


@cache
def _preset(name: str) -> Layer:
    import yaml  # workers are given their settings, and most never read a file of them

    text = (_PRESETS / f"{name}.yaml").read_text(encoding="utf-8")
    return Layer(f"preset {name}", yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def _config_layers(config: Config, flags: Sequence[Layer]) -> list[Layer]:
    presets = sorted(file.stem for file in _PRESETS.glob("*.yaml"))
    if config is None:
        return []
    if isinstance(config, str) and config in presets:
        return [_preset(config)]
    from pagelift.config import paddlex_yaml
    from pagelift.config.yaml_file import read_yaml

    if isinstance(config, Mapping):
        source, tree = "config", config
    elif Path(config).exists():
        source, tree = os.fspath(config), read_yaml(Path(config), _yaml_size(flags))
    else:
        raise ConfigError(f"{config}: no such file or preset; the presets are {' and '.join(presets)}")
    if paddlex_yaml.is_paddlex(tree):
        devices = [flag.tree["device"] for flag in flags if "device" in flag.tree]
        tree, ignored = paddlex_yaml.translate(tree, source, devices[-1] if devices else None)
        if ignored:
            log.warning("%s: these PaddleX keys have no effect here: %s", source, ", ".join(ignored))
    return [Layer(source, tree)]


def _yaml_size(flags: Sequence[Layer]) -> int:
    layer = _last_with(("limits", "yaml_size"), [_preset("default"), *flags])
    try:
        return parse_size(layer.tree["limits"]["yaml_size"])
    except ValueError as error:
        raise ConfigError(f"{layer.source}: limits.yaml_size: {error}") from None


def _stage_sections(tree: Mapping[Any, Any]) -> dict[Any, Mapping[Any, Any]]:
    """Return the sections of the stages whose models run locally: all but `vlm`."""
    stages = tree.get("stages")
    if not isinstance(stages, Mapping):
        return {}
    return {
        name: section for name, section in stages.items() if isinstance(section, Mapping) and name != "vlm"
    }


def _overruled(tree: dict[Any, Any], flag: Layer) -> dict[Any, Any]:
    """Make a flag's backend or precision override the YAML's more specific ones.

    It overrides those for a GPU and, if it names no stage, each stage's own.
    """
    for name, section in _stage_sections(tree).items():
        changes = {}
        for key in ("backend", "precision"):
            if key in flag.tree and section.get(key, "auto") != "auto":
                changes[key] = flag.tree[key]
            if key in flag.tree or key in _stage_sections(flag.tree).get(name, {}):
                changes[f"gpu_{key}"] = None
        tree = merge(tree, {"stages": {name: changes}})
    return tree


def _with_full_paths(layer: Layer) -> dict[Any, Any]:
    tree = dict(layer.tree)
    for key in ("models_dir", "cache_dir"):
        if isinstance(tree.get(key), str | os.PathLike):
            tree[key] = str(_full_path(os.fspath(tree[key]), layer.source, key))
    for name, section in _stage_sections(tree).items():
        model = section.get("model")
        if isinstance(model, str | os.PathLike) and model not in ("", "auto"):
            folder = _full_path(os.fspath(model), layer.source, f"stages.{name}.model")
            if re.search(r"[/\\]", os.fspath(model)) or os.path.isfile(folder / "inference.yml"):  # noqa: PTH113
                tree = merge(tree, {"stages": {name: {"model": str(folder)}}})
    return tree


def _as_file_name(text: str) -> str:
    """Convert text to a file name. Under an ASCII locale, non-ASCII characters are encoded as UTF-8."""
    is_ascii_locale = sys.getfilesystemencoding() == "ascii"
    return os.fsdecode(text.encode(errors="surrogateescape")) if is_ascii_locale else text


def _from_file_name(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _full_path(text: str, source: str, key: str) -> Path:
    """Return a setting's path as an absolute one.

    A path in a YAML file is relative to that file, unless it exists only in the working folder.
    """
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\\\", text):
        raise ConfigError(f"{source}: {key}: {text} is a Windows path, and this is not Windows")
    text = _as_file_name(text)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if path.is_absolute() or not os.path.isfile(source):  # noqa: PTH113
        return path.resolve()
    path = Path(PureWindowsPath(path).as_posix())  # the file may have been written on Windows
    beside_the_file = Path(source).parent / path
    return (path if path.exists() and not beside_the_file.exists() else beside_the_file).resolve()


def _last_with(keys: Sequence[Any], layers: Sequence[Layer]) -> Layer:
    """Return the layer that defines the longest prefix of `keys`, and the last one if several do."""

    def depth(layer: Layer) -> int:
        value: Any = layer.tree
        for count, key in enumerate(keys):
            if not isinstance(value, Mapping):  # a plain value stands for all keys below it
                return len(keys)
            if key not in value:
                return count
            value = value[key]
        return len(keys)

    deepest = max(map(depth, layers))
    return [layer for layer in layers if depth(layer) == deepest][-1]


def _explain(errors: list[ErrorDetails], layers: Sequence[Layer]) -> str:
    lines: dict[str, str] = {}
    for error in errors:
        # Pydantic puts the names of a union's members into the path.
        keys = [key for key in error["loc"] if not re.search(r"\[|^constrained-", str(key))]
        name, problem = ".".join(map(str, keys)), error["msg"].removeprefix("Value error, ")
        if error["type"] in ("extra_forbidden", "invalid_key"):
            problem = f"unknown key; {suggest(str(keys[-1]), _keys_at(keys[:-1]))}"
        elif error["type"] == "literal_error":
            choices = re.findall(r"'(.+?)'", str(error["ctx"]["expected"]))
            problem = f"{error['input']!r} is not valid; {suggest(str(error['input']), choices)}"
        elif error["type"] == "model_type":
            problem = f"expected keys such as {', '.join(_keys_at(keys)[:3])}, not {error['input']!r}"
        elif error["type"] not in ("value_error", "missing"):
            problem = f"{problem[0].lower()}{problem[1:]}, not {error['input']!r}"
        source = _last_with(keys, layers[1:] or layers).source
        key = "" if source == f"--{name.replace('_', '-')}" else name  # the flag already names it
        lines.setdefault(name, ": ".join(filter(None, (source, key, problem))))
    return "\n".join(lines.values())


def _keys_at(path: Sequence[Any]) -> list[str]:
    section: Any = default_settings().model_dump()
    for key in path:
        section = section.get(key) or dict.fromkeys(("min", "opt", "max"))
    return list(section) if isinstance(section, dict) else list(STAGE_MODELS)
