"""Turn the pipeline flags into layers of settings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pagelift.config.load import Layer, suggest
from pagelift.config.stages import STAGE_MODELS
from pagelift.config.yaml_file import parse_yaml
from pagelift.records.errors import ConfigError

_FOR_ALL_STAGES = ("backend", "precision")


def flag_layers(
    per_stage: Mapping[str, Sequence[str]], plain: Mapping[str, object], assignments: Sequence[str]
) -> list[Layer]:
    """Return the flags as layers of settings, the general ones first.

    `per_stage` maps a key to its [STAGE=]VALUE flags, and `plain` a dotted key to a value or None.
    """
    general = [
        Layer.of(f"--{key.rpartition('.')[2].replace('_', '-')}", key, value)
        for key, value in plain.items()
        if value is not None
    ]
    specific = []
    for key, texts in per_stage.items():
        for text in texts:
            stage, equals, value = text.partition("=")
            if not equals and key in _FOR_ALL_STAGES:
                general.append(Layer.of(f"--{key}", key, text))
            elif not equals:
                raise ConfigError(f"--{key} {text}: name the stage, as in --{key} det={text}")
            elif stage not in STAGE_MODELS:
                raise ConfigError(f"--{key} {text}: unknown stage {stage!r}; {suggest(stage, STAGE_MODELS)}")
            else:
                specific.append(Layer.of(f"--{key}", f"stages.{stage}.{key}", value))
    for text in assignments:
        key, equals, value = text.partition("=")
        if not equals or not key:
            raise ConfigError(f"--set {text}: expected KEY=VALUE, such as stages.table.enabled=false")
        layer = Layer.of("--set", key, parse_yaml(value, f"--set {key}"))
        (general if key in _FOR_ALL_STAGES else specific).append(layer)
    return general + specific
