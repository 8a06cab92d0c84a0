"""Find a stage's model on this machine, or get it."""

from __future__ import annotations

import difflib
import os
import re
from pathlib import Path

from pagelift.config import catalog
from pagelift.config.backends import WeightsFormat
from pagelift.config.settings import Settings
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.inference.backends.choose import formats_of
from pagelift.inference.models.failures import FailedDownload, RunFailures
from pagelift.inference.models.folder import CONFIG_FILE, ModelFolder
from pagelift.inference.placement import Placement
from pagelift.records.errors import HubUnreachableError, ModelMissingError, UnavailableError
from pagelift.system.files import file_lock

PULL_ADVICE = (
    "Run `pagelift models pull` where huggingface.co can be reached, set HF_ENDPOINT to a mirror, "
    "or give --models-dir a folder that holds it"
)


def _on_the_hub(name: str) -> tuple[WeightsFormat, ...]:
    return ("onnx", "pir") if catalog.has_onnx_repository(name) else ("pir",)


def _nearest_name(name: str) -> str:
    known = [*(name for model in STAGE_MODELS.values() for name in model.official), *catalog.SCRIPT_MODELS]
    nearest = [] if name in known else difflib.get_close_matches(name, known, n=1, cutoff=0.8)
    return f"Did you mean {nearest[0]}? " if nearest else ""


def _onnx_model(stage: StageName) -> str:
    """The end of a sentence that offers the stage's default model, if the hub has that as ONNX."""
    default = STAGE_MODELS[stage].official[0]
    return (
        f", or a model that the hub has as ONNX: --model {stage}={default}"
        if catalog.has_onnx_repository(default)
        else ""
    )


class ModelStore:
    def __init__(self, settings: Settings, run_id: str | None = None) -> None:
        """Create a store. Those with the same `run_id` share their list of failed downloads, across processes."""
        self._settings = settings
        self._downloads = settings.cache / "models"
        self._failures = RunFailures(self._downloads, run_id)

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
        names = catalog.recognisers_for(settings.lang) if stage == "rec" else STAGE_MODELS[stage].official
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
        """Return whether a stage's model was on this machine at `moment`.

        A download is moved into place when it is complete, which sets its folder's time of change. On
        Windows, that time is the folder's creation, when the download began.
        """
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
        self, stage: StageName, placement: Placement, download: bool = True, name: str | None = None
    ) -> list[ModelFolder]:
        """Folders with the stage's best model, or the one named, that can run there; downloaded if need be."""
        names, formats = (name,) if name else self.wanted(stage), formats_of(placement.backends)
        self._raise_if_failed(names[0])  # even if another program has downloaded it since
        for candidate in names:
            if usable := [folder for folder in self.folders(candidate) if set(folder.formats) & set(formats)]:
                return usable
        found = [folder for candidate in names for folder in self.folders(candidate)]
        if found and (self._settings.models_dir or Path(names[0]).is_absolute()):
            raise UnavailableError(
                f"{stage}: {found[0].path} has {' and '.join(found[0].formats)} weights, but backend "
                f"{placement.backend} here needs {' or '.join(formats)}. "
                f"Add those, or choose another backend: {placement.way_to_read(stage, found[0].formats)}"
            )
        if not download:
            raise self._missing(names[0], "it has not been downloaded")
        return [self._fetch(stage, names[0], placement)]

    def check_folder(self, path: str) -> None:
        """Raises unless a model's folder, as the user gave it, is complete."""
        if not self.folders(path):
            cause = f"it lacks {CONFIG_FILE} or the weights" if Path(path).is_dir() else "no such folder"
            raise ModelMissingError(f"{path} is not a model folder: {cause}")

    def _fetch(self, stage: StageName, name: str, placement: Placement) -> ModelFolder:
        """Download a model in the first format that the hub has and the backends read."""
        if Path(name).is_absolute():
            self.check_folder(name)
        if folder := self._settings.models_dir:
            raise self._missing(
                name, f"it is not in {folder}{'' if folder.is_dir() else ', which does not exist'}"
            )
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise self._missing(name, "that is neither a model's name nor a folder")
        kind = next((kind for kind in formats_of(placement.backends) if kind in _on_the_hub(name)), None)
        if kind is None:
            raise ModelMissingError(
                f"model {name} is unavailable: the hub has it only in Paddle's format, "
                f"which {' or '.join(placement.backends)} can't read",
                f"{_nearest_name(name)}Use {placement.way_to_read(stage, _on_the_hub(name))}{_onnx_model(stage)}",
            )
        if self._settings.offline:
            raise self._missing(name, "it is not in the cache, and --offline forbids downloads")
        try:
            return self._download(name, kind)
        except OSError as error:
            cause = f"{self._downloads} can't be written ({error.strerror}); choose another --cache-dir"
            raise self._missing(name, cause) from error

    def _download(self, name: str, kind: WeightsFormat) -> ModelFolder:
        """Download a model under a lock, or raise if that has already failed in this run.

        Processes that waited take the first one's outcome, so all of a run's pages get the same model.
        """
        from pagelift.inference.models import hub

        self._downloads.mkdir(parents=True, exist_ok=True)
        with file_lock(self._downloads / f".{hub.repository_of(name, kind)}.lock"):
            self._raise_if_failed(name)
            # A hub that stayed silent through all retries gets one try for each further model.
            retry = not any(failure.unreachable for failure in self._failures.read().values())
            try:
                return hub.download(name, kind, self._downloads, retry)
            except hub.DownloadError as error:
                failure = FailedDownload(str(error), unreachable=isinstance(error, hub.NoAnswerError))
                self._failures.add(name, failure)
                raise self._failed(name, failure) from error

    def _raise_if_failed(self, name: str) -> None:
        if failure := self._failures.read().get(name):
            raise self._failed(name, failure)

    def _failed(self, name: str, failure: FailedDownload) -> ModelMissingError:
        return self._missing(
            name, failure.cause, HubUnreachableError if failure.unreachable else ModelMissingError
        )

    @staticmethod
    def _missing(
        name: str, cause: str, kind: type[ModelMissingError] = ModelMissingError
    ) -> ModelMissingError:
        return kind(f"model {name} is unavailable: {cause}", _nearest_name(name) + PULL_ADVICE)
