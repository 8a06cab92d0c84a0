"""Load each stage's model when a page first needs it, on the backend and device that were asked for."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from pagelift.config.load import default_settings
from pagelift.config.settings import Backend, Settings, StageName
from pagelift.config.values import ShapeRange, show_shape
from pagelift.core.errors import ConfigError, ModelMissingError, UnavailableError, brief
from pagelift.inference.backends import runtimes
from pagelift.inference.backends.base import Request
from pagelift.inference.graphs import can_take_lower_lines
from pagelift.inference.models.folder import Format, ModelFolder
from pagelift.inference.models.store import ModelStore
from pagelift.inference.placement import Seat, runs_on_gpu
from pagelift.inference.runner import Runner, open_engine
from pagelift.inference.shapes import Wanted

log = logging.getLogger(__name__)

# For models with one input size: the pre-processing step that sets it, and its key.
_FIXED_SIZE = {
    "layout": ("Resize", "target_size"),
    "orientation": ("CropImage", "size"),
    "table": ("PaddingTableImage", "size"),
    "formula": ("UniMERNetImgDecode", "input_size"),
}
_DECODERS = {"det": "DBPostProcess", "seal": "DBPostProcess", "rec": "CTCLabelDecode"}


@dataclass
class Model:
    folder: ModelFolder
    runner: Runner
    predictor: Any = None  # PaddleX's, for the stages that use one


class Loader:
    """`patient` wraps work that a page's time limit must not count: downloads and engine builds."""

    def __init__(
        self,
        settings: Settings,
        seat: Seat | None = None,
        threads: int = 1,
        patient: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.store = ModelStore(settings)
        self.threads = threads
        self._settings, self._seat, self._patient = settings, seat or Seat(), patient
        self._loaded: dict[StageName, Model] = {}
        self._refused: dict[StageName, UnavailableError] = {}

    def get(self, stage: StageName, download: bool = True) -> Model:
        if stage in self._refused:  # so that a dead hub is asked once, not for every page
            raise self._refused[stage].with_traceback(None)
        if stage not in self._loaded:
            try:
                with self._patient():
                    self._loaded[stage] = self._load(stage, download)
            except UnavailableError as error:
                if download:
                    self._refused[stage] = error
                raise
        return self._loaded[stage]

    def _load(self, stage: StageName, download: bool) -> Model:
        settings, gpu = self._settings, self._seat.gpu
        if runs_on_gpu(settings, stage, gpu is not None):
            try:
                return self._load_on(stage, True, download)
            except UnavailableError as error:
                cpu_would_do = runtimes.candidates(
                    settings.backend_of(stage), False, settings.precision_of(stage)
                )
                if settings.device != "auto" or isinstance(error, ModelMissingError) or not cpu_would_do:
                    raise
                log.warning("the GPU is present but unusable, so %s runs on the CPU. %s", stage, error)
        elif gpu and settings.backend_of(stage) != "openvino":
            log.warning("%s runs on the CPU: its backend can't use the GPU; see `pagelift doctor`", stage)
        return self._load_on(stage, False, download)

    def _load_on(self, stage: StageName, on_gpu: bool, download: bool) -> Model:
        settings = self._settings
        backends = runtimes.candidates(settings.backend_of(stage), on_gpu, settings.precision_of(stage))
        folders = self.store.get(stage, runtimes.formats_of(backends), download)
        attempts = [
            (backend, folder, kind)
            for backend in backends
            for kind in runtimes.FORMATS[backend]
            for folder in folders
            if kind in folder.formats
        ]
        failures: list[tuple[Backend, str]] = []
        for backend, folder, kind in attempts:
            request = self._request(stage, folder, kind, on_gpu)
            try:
                runner = Runner(open_engine(backend, request), request)
            except (ConfigError, UnavailableError):
                raise
            except Exception as error:  # each runtime has its own
                log.debug("%s on %s", folder.name, backend, exc_info=True)
                failures.append((backend, f"{backend} can't load {request.files[0]}: {brief(error)}"))
                continue
            if passed_over := [cause for failed, cause in failures if failed != backend]:
                log.warning("%s runs on %s, because %s", stage, backend, passed_over[0])
            return Model(folder, runner)
        raise UnavailableError(
            f"{stage}: {failures[0][1]}. Choose another --backend {stage}=NAME, or get the model again if it is damaged"
        )

    def _request(self, stage: StageName, folder: ModelFolder, kind: Format, on_gpu: bool) -> Request:
        settings, seat = self._settings, self._seat
        rec = settings.stages.rec
        lower_lines = stage == "rec" and rec.narrow and rec.shape.min[2] < rec.shape.opt[2] and not on_gpu
        return Request(
            model=folder.name,
            files=folder.files(kind),
            free_height=lower_lines and kind == "onnx" and can_take_lower_lines(folder.name),
            shape=self._shape(stage, folder),
            cache=settings.cache,
            gpu=seat.gpu if on_gpu else None,
            precision=settings.precision_of(stage),
            threads=self.threads,
            gpu_memory=settings.gpu_memory and settings.gpu_memory // seat.sharers,
            cudnn_search=settings.cudnn_search,
            delete_passes=settings.stages[stage].delete_passes,
        )

    def _shape(self, stage: StageName, folder: ModelFolder) -> Wanted:
        given = self._settings.stages[stage].shape
        wrong_kind = UnavailableError(f"{folder.path} is not a model for the {stage} stage")
        if stage not in _FIXED_SIZE:
            assert given
            if (
                stage in _DECODERS
                and (folder.config.get("PostProcess") or {}).get("name") != _DECODERS[stage]
            ):
                raise wrong_kind
            return Wanted(stage, given, chosen=given != default_settings().stages[stage].shape)
        step, key = _FIXED_SIZE[stage]
        if not (size := folder.step(step).get(key)):
            raise wrong_kind
        height, width = (size, size) if isinstance(size, int) else size
        fixed = (1, 1 if stage == "formula" else 3, height, width)
        if given and not all(a <= side <= b for a, side, b in zip(given.min, fixed, given.max, strict=True)):
            raise ConfigError(
                f"stages.{stage}.shape: {folder.name} takes {show_shape(fixed)}, outside {given}"
            )
        return Wanted(stage, given or ShapeRange(min=fixed, opt=fixed, max=fixed), chosen=given is not None)
