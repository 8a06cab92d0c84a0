"""Give a worker each stage's model when a page first needs it: its own, or the engine process's."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from pagelift.config.backends import BACKENDS
from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.inference.engine import Model
from pagelift.inference.models.store import ModelStore
from pagelift.inference.placement import Placement, Share, on_cpu, place, prefers_cpu
from pagelift.records.errors import ModelMissingError, UnavailableError
from pagelift.system.processes import Pause

log = logging.getLogger(__name__)

# Raises UnavailableError if a model that has just been loaded is not to be trusted.
Check = Callable[[StageName, Model], None]


class Loader:
    """Loads and caches each stage's model.

    `clock_paused` wraps what a page's time limit must not count: loading, and waiting for the engine process.
    """

    def __init__(
        self,
        settings: Settings,
        share: Share | None = None,
        threads: int = 1,
        clock_paused: Pause = nullcontext,
        check: Check | None = None,
    ) -> None:
        self.store, self.threads = ModelStore(settings), threads
        self._settings, self._share = settings, share or Share()
        self.clock_paused, self._check = clock_paused, check
        self._loaded: dict[StageName, Model] = {}
        self._refused: dict[StageName, UnavailableError] = {}
        self._usual: Loader | None = None  # for another language's loader: where its other models come from
        self._by_language: dict[str, Loader] = {}

    def in_language(self, language: str) -> Loader:
        """Return a loader with this language's recogniser and the same other models.

        The engine process has only the run's own recogniser, so with shared engines this one runs on the CPU.
        """
        if language not in self._by_language:
            settings, share = self._settings.model_copy(update={"lang": language}), self._share
            if share.engine_address:
                share = replace(share, gpu=None, engine_address=None)
            other = Loader(settings, share, self.threads, self.clock_paused, self._check)
            other._usual, self._by_language[language] = self, other
        return self._by_language[language]

    def get(self, stage: StageName, download: bool = True) -> Model:
        if self._usual and stage != "rec":
            return self._usual.get(stage, download)
        if stage in self._refused:  # so that a dead hub is asked once, not for every page
            raise self._refused[stage].with_traceback(None)
        if stage not in self._loaded:
            try:
                with self.clock_paused():
                    model = self._load(stage, download)
                    if self._check:
                        self._check(stage, model)
            except UnavailableError as error:
                if download:
                    self._refused[stage] = error
                raise
            self._loaded[stage] = model
        return self._loaded[stage]

    def _load(self, stage: StageName, download: bool) -> Model:
        settings = self._settings
        placement = place(settings, stage, self._share.gpu)
        if self._share.gpu and not placement.gpu and _was_meant_for_gpu(settings.on_gpu(), stage, placement):
            log.warning("%s runs on the CPU: its backend can't use the GPU; see `pagelift doctor`", stage)
        try:
            return self._open(stage, placement, download)
        except UnavailableError as error:
            cpu = on_cpu(settings, stage)
            may_use_cpu = placement.gpu and settings.device == "auto" and cpu.backends
            if isinstance(error, ModelMissingError) or not may_use_cpu:
                raise
            log.warning("the GPU is present but unusable, so %s runs on the CPU. %s", stage, error)
            return self._open(stage, cpu, download)

    def _open(self, stage: StageName, placement: Placement, download: bool) -> Model:
        if placement.planned and self._share.engine_address:
            from pagelift.inference.shared.client import EngineClient  # most runs have no engine process

            return EngineClient(self._share.engine_address, self.clock_paused).load(stage, download)
        from pagelift.inference.opening import Opener  # most born-digital pages need no model

        folder, engine = Opener(self._settings, self._share, self.threads).open(stage, placement, download)
        model = Model(folder, engine, quick=engine.quick)
        run = model.info.record
        if placement.instead_of not in (None, run.backend):
            log.warning(
                "%s stays on %s, because %s rejects the ONNX export of %s",
                stage,
                run.backend,
                placement.instead_of,
                run.model,
            )
        return model


def _was_meant_for_gpu(settings: Settings, stage: StageName, placement: Placement) -> bool:
    has_gpu_mode = placement.backend == "auto" or bool(BACKENDS[placement.backend].gpu)
    return has_gpu_mode and not prefers_cpu(settings, stage)
