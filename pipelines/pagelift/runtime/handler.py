"""Carry out a worker's tasks."""

from __future__ import annotations

import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import cv2

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.stages import STAGE_MODELS
from pagelift.config.values import show_shape
from pagelift.document.margins.running import REACH
from pagelift.geometry.boxes import Box
from pagelift.inference import paddlex_bridge
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inputs.base import InputFile
from pagelift.inputs.pdf.canvas import free_memory
from pagelift.inputs.size import check_size, check_unchanged, stamp_of
from pagelift.inputs.structured.file import StructuredFile
from pagelift.layout.model import stage as page_model
from pagelift.pipeline import extract_page
from pagelift.records.errors import InputError, UnavailableError
from pagelift.runtime.documents import Documents
from pagelift.runtime.pictures import area_picture, page_picture, save_figures, shown_canvas
from pagelift.runtime.tasks import (
    Count,
    Done,
    Draw,
    DrawArea,
    ExtendSearchable,
    Extract,
    Open,
    Opened,
    Prepare,
    Prepared,
    Setup,
    Task,
)
from pagelift.sample_check import check_on_sample
from pagelift.system.files import sha256_of
from pagelift.system.processes import Pause


class Handler:
    def __init__(self, setup: Setup, clock_paused: Pause) -> None:
        self._setup, self._clock_paused = setup, clock_paused
        self._loaders: dict[int, Loader] = {}
        self._documents = Documents(setup, clock_paused)

    def __call__(
        self, task: Task
    ) -> Opened | Done | Prepared | bytes | tuple[bytes, Box] | list[int] | list[str]:
        if isinstance(task, Open):
            return self._open(task)
        if isinstance(task, Prepare):
            return self._prepare(task)
        if isinstance(task, Count):
            return [self._documents.page_count(file) if file else 0 for file in task.files]
        try:
            if isinstance(task, ExtendSearchable):
                return self._extend_searchable(task)
            document = self._documents.of(task)
            if isinstance(task, Draw):
                return page_picture(document.page(task.number).canvas)
            if isinstance(task, DrawArea):
                return area_picture(document.page(task.number).canvas, task.area)
            return self._extract(task, document)
        finally:
            free_memory()
            # A file that changes under a page may make it fail in any way, or give a wrong answer.
            check_unchanged(Path(task.file.path), task.stamp)

    def _loader(self, threads: int) -> Loader:
        if threads not in self._loaders:
            cv2.setNumThreads(threads)
            settings, share = self._setup.settings, self._setup.share
            self._loaders = {threads: Loader(settings, share, threads, self._clock_paused, check_on_sample)}
        return self._loaders[threads]

    def _open(self, task: Open) -> Opened:
        path, limits = Path(task.path), self._setup.settings.limits
        check_size(path, limits)
        try:
            opened = Opened(sha256_of(path), stamp_of(path))
        except OSError as error:
            raise InputError(f"can't be read: {error.strerror}") from error
        try:
            document = self._documents.examine(task)
        except (InputError, UnavailableError) as error:
            return replace(opened, error=error)
        return replace(
            opened,
            page_count=document.page_count,
            needs_password=document.needs_password,
            is_structured=isinstance(document, StructuredFile),
        )

    def _extend_searchable(self, task: ExtendSearchable) -> list[str]:
        from pagelift.writers.searchable.steps import (  # its libraries are imported only when needed
            cautions,
            extend,
        )

        with self._documents.open(task.file) as source:
            if isinstance(source, StructuredFile):
                with self._documents.libreoffice() if source.is_printed_by_libreoffice else nullcontext():
                    source.print_to(Path(task.target))
                return []
            extend(Path(task.target), source, task.numbers, task.texts)
            return cautions(source) if task.numbers.start == 1 else []

    def _extract(self, task: Extract, document: InputFile) -> Done:
        context = Context(self._loader(task.threads), task.settings or self._setup.settings, task.run_began)
        if not task.settings:  # a request's own settings may read a picture otherwise
            context.pictures_read = self._documents.pictures_read
        if isinstance(document, StructuredFile):
            from pagelift.runtime.structured import extract_structured  # a PDF needs none of its libraries

            return extract_structured(document, task.number, task.name, context, task.figures)
        extracted, state = extract_page(document, task.number, task.name, context)
        if task.survey:
            with context.timed("text"):
                extracted.survey = document.survey_around(task.number, REACH)
        with context.timed("write"):
            figures = save_figures(extracted.page, state) if task.figures else {}
            # A flattened page can't be drawn again without its model.
            wants_picture = task.picture or (task.figures and state.unwarped is not None)
            picture = page_picture(shown_canvas(state)) if wants_picture else None
        return Done(
            extracted,
            figures,
            picture,
            dict(context.seconds),
            frozenset(context.lacked),
            state.vlm_could_read,
            state.missed_vlm,
        )

    def _prepare(self, task: Prepare) -> Prepared:
        start, loader = time.perf_counter(), self._loader(task.threads)
        if task.stage == "layout" and self._setup.settings.stages.layout.model == PAGE_MODEL:
            return Prepared(page_model.RECORD, "loaded", "any", time.perf_counter() - start)
        model = loader.get(task.stage, download=task.warm)
        if task.warm:
            from pagelift.inference.local import LocalEngine

            if STAGE_MODELS[task.stage].through_paddlex:
                paddlex_bridge.predictor(model)
            if isinstance(model.engine, LocalEngine) and not model.info.shapes:  # the others are warm
                model.engine.warm()
        info = model.info
        shapes = ", ".join(map(show_shape, info.shapes)) or str(info.range)
        return Prepared(info.record, info.state, shapes, time.perf_counter() - start)
