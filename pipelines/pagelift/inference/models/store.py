"""Find a stage's model on this machine, or get it."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from pagelift.config import catalog
from pagelift.config.settings import Settings, StageName
from pagelift.core.errors import HubUnreachableError, ModelMissingError, UnavailableError
from pagelift.inference.models.folder import CONFIG_FILE, ModelFolder, WeightsFormat


def _on_the_hub(name: str) -> tuple[WeightsFormat, ...]:
    return ("onnx", "pir") if catalog.has_onnx_repository(name) else ("pir",)


class ModelStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._downloads = settings.cache / "models"

    @property
    def roots(self) -> list[Path]:
        if self._settings.models_dir:
            return [self._settings.models_dir]
        paddlex = Path(os.environ.get("PADDLE_PDX_CACHE_HOME") or Path.home() / ".paddlex")
        return [self._downloads, paddlex / "official_models"]

    def wanted(self, stage: StageName) -> tuple[str, ...]:
        """The names, or the one folder, that would do for a stage, the best first."""
        settings = self._settings
        if (model := settings.stages[stage].model) != "auto":
            return (model,)
        names = catalog.recognisers_for(settings.lang) if stage == "rec" else catalog.RANKING[stage]
        if stage == "layout" and not settings.stages.layout.paddle_named:
            names = catalog.STRONG_LAYOUT
        # Where the default can be downloaded, results should not depend on what else lies in a cache.
        return names if settings.models_dir or settings.offline else names[:1]

    def folders(self, name: str) -> list[ModelFolder]:
        """The complete folders on this machine for one name or path."""
        places = [root / f"{name}{suffix}" for root in self.roots for suffix in ("_onnx", "")]
        folders = map(ModelFolder, [Path(name)] if Path(name).is_absolute() else places)
        return [folder for folder in folders if folder.formats]

    def at_hand(self, stage: StageName) -> list[ModelFolder]:
        return [folder for name in self.wanted(stage) for folder in self.folders(name)]

    def was_at_hand(self, stage: StageName, moment: float) -> bool:
        """A download is moved into place when it is complete, which sets its folder's time of change."""
        return any(
            folder.path.parent != self._downloads or folder.path.stat().st_ctime <= moment
            for folder in self.at_hand(stage)
        )

    def likely_formats(self, stage: StageName) -> set[WeightsFormat]:
        """The formats of the stage's model: those on this machine, or else those that a download could bring."""
        if folders := self.at_hand(stage):
            return {kind for folder in folders if folder.name == folders[0].name for kind in folder.formats}
        return set() if self._settings.models_dir else set(_on_the_hub(self.wanted(stage)[0]))

    def everything(self) -> list[ModelFolder]:
        folders = (ModelFolder(path) for root in self.roots for path in sorted(root.glob("[!.]*")))
        return [folder for folder in folders if folder.formats]

    def get(
        self,
        stage: StageName,
        formats: Sequence[WeightsFormat],
        download: bool = True,
        name: str | None = None,
    ) -> list[ModelFolder]:
        """Folders with the stage's best model, or the one named, in one of `formats`; downloaded if need be."""
        names = (name,) if name else self.wanted(stage)
        for candidate in names:
            if usable := [folder for folder in self.folders(candidate) if set(folder.formats) & set(formats)]:
                return usable
        found = [folder for candidate in names for folder in self.folders(candidate)]
        if found and (self._settings.models_dir or Path(names[0]).is_absolute()):
            raise UnavailableError(
                f"{stage}: {found[0].path} has {' and '.join(found[0].formats)} weights, but backend "
                f"{self._settings.backend_of(stage)} here needs {' or '.join(formats)}. "
                f"Add those, or choose another --backend {stage}=NAME or --model {stage}=NAME"
            )
        if not download:
            raise self._missing(names[0], "it has not been downloaded")
        return [self.fetch(names[0], formats)]

    def fetch(self, name: str, formats: Sequence[WeightsFormat]) -> ModelFolder:
        """Download a model in the first of `formats` that the hub has."""
        if Path(name).is_absolute():
            cause = f"it lacks {CONFIG_FILE} or the weights" if Path(name).is_dir() else "no such folder"
            raise ModelMissingError(f"{name} is not a model folder: {cause}")
        if folder := self._settings.models_dir:
            raise self._missing(
                name, f"it is not in {folder}{'' if folder.is_dir() else ', which does not exist'}"
            )
        if self._settings.offline:
            raise self._missing(name, "it is not in the cache, and --offline forbids downloads")
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise self._missing(name, "that is neither a model's name nor a folder")
        kind = next((kind for kind in formats if kind in _on_the_hub(name)), None)
        if kind is None:
            raise self._missing(
                name, "the hub has it only in Paddle's format, which needs the `paddle` extra"
            )
        from pagelift.inference.models import hub

        try:
            return hub.download(name, kind, self._downloads)
        except hub.DownloadError as error:
            kind_of_error = HubUnreachableError if isinstance(error, hub.NoAnswerError) else ModelMissingError
            raise self._missing(name, str(error), kind_of_error) from error

    @staticmethod
    def _missing(
        name: str, cause: str, kind: type[ModelMissingError] = ModelMissingError
    ) -> ModelMissingError:
        known = [*(name for names in catalog.RANKING.values() for name in names), *catalog.SCRIPT_MODELS]
        nearest = [] if name in known else difflib.get_close_matches(name, known, n=1, cutoff=0.8)
        return kind(
            f"model {name} is unavailable: {cause}",
            "".join(f"Did you mean {other}? " for other in nearest)
            + "Run `pagelift models pull` where huggingface.co can be reached, set HF_ENDPOINT to a mirror, "
            "or give --models-dir a folder that holds it",
        )
