"""Open a stage's model in this process, on the first backend that takes it."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from pagelift.config import catalog
from pagelift.config.backends import BACKENDS, BackendName, Precision, WeightsFormat
from pagelift.config.settings import Settings
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.config.values import show_size
from pagelift.geometry.arrays import IMAGENET_DEVIATION, IMAGENET_MEAN
from pagelift.inference.backends.base import Normalisation, SessionSpec, is_out_of_memory
from pagelift.inference.backends.choose import open_session
from pagelift.inference.devices import cpu_is_fast_in_int8
from pagelift.inference.graphs.cpu import can_take_lower_lines
from pagelift.inference.local import LocalEngine
from pagelift.inference.models.folder import ModelFolder
from pagelift.inference.models.store import ModelStore
from pagelift.inference.placement import Placement, Share, place
from pagelift.inference.probing import probed
from pagelift.inference.shapes.ranges import exported_line_height, wanted_range
from pagelift.records.errors import ConfigError, UnavailableError, brief

log = logging.getLogger(__name__)

_WEIGHTS_SHARE = 1 / 3  # of the memory ceiling, at most, for one model


def out_of_memory_advice(stage: StageName) -> str:
    return f"allow more --gpu-memory, free the card's memory, or lower OPT in --shape {stage}=MIN:OPT:MAX"


@dataclass(frozen=True)
class Opener:
    settings: Settings
    share: Share
    threads: int

    def open(self, stage: StageName, placement: Placement, download: bool) -> tuple[ModelFolder, LocalEngine]:
        """Open a stage's model on the first backend that loads it. A planned engine is warmed up on each shape."""
        backends = placement.backends
        folders = ModelStore(self.settings, self.share.run_id).get(stage, placement, download)
        attempts = [
            (backend, folder, weights)
            for backend in backends
            for weights in BACKENDS[backend].formats
            for folder in folders
            if weights in folder.formats
        ]
        failures: list[tuple[BackendName, str]] = []
        for backend, folder, weights in attempts:
            try:
                spec = self._spec(stage, placement, backend, folder, weights)
                _check_room_for_weights(spec)
                engine = LocalEngine(open_session(backend, spec), spec)
                if placement.planned:
                    engine.warm()
                engine.info = probed(engine, spec)
                if engine.quick:
                    engine.quick.info = engine.info
            except (ConfigError, UnavailableError):
                raise
            except Exception as error:  # each runtime has its own
                log.debug("%s on %s", folder.name, backend, exc_info=True)
                if placement.planned and is_out_of_memory(error):
                    advice = out_of_memory_advice(stage)
                    raise UnavailableError(f"{stage}: {folder.name} ran out of memory; {advice}") from error
                failures.append((backend, f"{backend} can't load {folder.files(weights)[0]}: {brief(error)}"))
                continue
            if passed_over := [cause for failed, cause in failures if failed != backend]:
                log.warning("%s runs on %s, because %s", stage, backend, passed_over[0])
            return folder, engine
        other = placement.way_to_read(stage, [kind for folder in folders for kind in folder.formats])
        fix = f"Use {other}, or get" if other else "Get"
        raise UnavailableError(f"{stage}: {failures[0][1]}. {fix} the model again if it is damaged")

    def _spec(
        self,
        stage: StageName,
        placement: Placement,
        backend: BackendName,
        folder: ModelFolder,
        weights: WeightsFormat,
    ) -> SessionSpec:
        settings, rec = self.settings, self.settings.stages.rec
        lower_lines = (
            stage == "rec"
            and rec.narrow
            and rec.shape.min[2] < exported_line_height(folder)
            and not placement.planned
            and weights == "onnx"
            and can_take_lower_lines(folder.name, folder.files(weights)[0])
        )
        return SessionSpec(
            model=folder.name,
            files=folder.files(weights),
            revision=folder.revision,
            shape=wanted_range(settings, stage, folder, lower_lines),
            cache=settings.cache,
            gpu=placement.gpu,
            precision=self._precision(stage, placement, backend),
            threads=self.threads,
            planned=placement.planned,
            memory=self._memory_for_each_runtime() if placement.planned else None,
            batch_pixels=rec.batch_pixels,
            normalisation=_normalisation(folder) if STAGE_MODELS[stage].answer == "map" else Normalisation(),
            cudnn_search=settings.cudnn_search,
            delete_passes=settings.stages[stage].delete_passes,
            free_height=lower_lines,
            alphabet=tuple(folder.alphabet) if lower_lines else (),
            int8_first=lower_lines and not settings.names_precision(stage) and cpu_is_fast_in_int8(),
        )

    def _precision(self, stage: StageName, placement: Placement, backend: BackendName) -> Precision:
        """Return the precision for a stage. On ONNX Runtime, the run's fp16 applies only where it is known to work."""
        inherited = placement.precision == "fp16" and not self.settings.stages[stage].on_gpu().precision
        if inherited and backend == "onnxruntime" and not STAGE_MODELS[stage].sound_in_fp16:
            log.warning(
                "%s stays in fp32, since it is not known to be sound in fp16; --precision %s=fp16 tries it",
                stage,
                stage,
            )
            return "fp32"
        return placement.precision

    def _memory_for_each_runtime(self) -> int | None:
        """Return one runtime's share of the GPU memory limit, or None if there is no limit.

        Paddle and ONNX Runtime each keep a pool of their own, so where both are needed they split it.
        """
        settings = self.settings
        if not settings.gpu_memory:
            return None
        uses_paddle: set[bool] = set()
        for stage in settings.stages_in_use():
            placement = place(settings, stage, self.share.gpu)
            if placement.planned and settings.stages[stage].model != catalog.PAGE_MODEL:
                offered = ModelStore(settings).likely_formats(stage)
                able = [name for name in placement.backends if offered & set(BACKENDS[name].formats)]
                uses_paddle.update(name == "paddle" for name in able[:1])
        return settings.gpu_memory // self.share.gpu_users // max(1, len(uses_paddle))


def _check_room_for_weights(spec: SessionSpec) -> None:
    """Raise if a model's weights take too much of the memory limit.

    ONNX Runtime allocates weights without checking its limit, and no longer enforces a limit that is
    exceeded.
    """
    size = sum(file.stat().st_size for file in spec.files)
    if spec.memory and size > _WEIGHTS_SHARE * spec.memory:
        raise UnavailableError(
            f"{spec.shape.stage}: the weights of {spec.model} take {show_size(size)}, which leaves too little "
            f"of {show_size(spec.memory)} to run it; allow more --gpu-memory"
        )


def _normalisation(folder: ModelFolder) -> Normalisation:
    step = folder.step("NormalizeImage")
    means, deviations = step.get("mean") or IMAGENET_MEAN, step.get("std") or IMAGENET_DEVIATION
    return Normalisation(
        scale=tuple(1 / 255 / deviation for deviation in deviations),
        shift=tuple(-mean / deviation for mean, deviation in zip(means, deviations, strict=True)),
    )
