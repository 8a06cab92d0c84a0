"""A model folder as PaddleX lays it out: inference.yml beside weights in one or more formats."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pagelift.config.backends import WeightsFormat
from pagelift.records.errors import UnavailableError, brief

# "pir" is Paddle 3's format, "pdmodel" Paddle 2's.
CONFIG_FILE = "inference.yml"
REVISION_FILE = "revision.txt"  # ours: the commit that a download came from
FILES: dict[WeightsFormat, tuple[str, ...]] = {
    "onnx": ("inference.onnx",),
    "pir": ("inference.json", "inference.pdiparams"),
    "pdmodel": ("inference.pdmodel", "inference.pdiparams"),
}


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def formats(self) -> list[WeightsFormat]:
        """Empty unless this is a complete model folder."""
        if not (self.path / CONFIG_FILE).is_file():
            return []
        return [kind for kind in FILES if all(file.is_file() for file in self.files(kind))]

    def files(self, kind: WeightsFormat) -> tuple[Path, ...]:
        return tuple(self.path / name for name in FILES[kind])

    @cached_property
    def config(self) -> dict[str, Any]:
        import yaml  # a worker that loads no model needs none

        file = self.path / CONFIG_FILE
        try:
            config = yaml.load(file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except (OSError, yaml.YAMLError) as error:
            raise UnavailableError(f"{file} can't be read: {brief(error)}") from error
        if not isinstance(config, dict):
            raise UnavailableError(f"{file} is not a PaddleX model description")
        return config

    @property
    def name(self) -> str:
        return str(
            (self.config.get("Global") or {}).get("model_name") or self.path.name.removesuffix("_onnx")
        )

    @property
    def revision(self) -> str | None:
        try:
            return (self.path / REVISION_FILE).read_text("ascii").strip()
        except (OSError, ValueError):
            return None

    @cached_property
    def alphabet(self) -> list[str]:
        """A recogniser's character for each class. Class 0 is the blank between characters."""
        return ["", *map(str, self.config["PostProcess"].get("character_dict") or ()), " "]

    @cached_property
    def characters(self) -> frozenset[str]:
        return frozenset(self.alphabet)

    def mismatch(self, key: str, described: int, classes: int) -> UnavailableError:
        """The error for a list in the description that does not fit the graph's classes."""
        return UnavailableError(
            f"{self.path / CONFIG_FILE}: {key} makes {described} classes, but the model's graph has {classes}, "
            "so its answers would be wrong",
            f"Use the {CONFIG_FILE} that was exported with these weights",
        )

    def step(self, name: str) -> dict[str, Any]:
        """The arguments of one pre-processing step, or {} if the model has no such step."""
        for step in (self.config.get("PreProcess") or {}).get("transform_ops", []):
            if name in step:
                return step[name] or {}
        return next((step for step in self.config.get("Preprocess", []) if step.get("type") == name), {})
