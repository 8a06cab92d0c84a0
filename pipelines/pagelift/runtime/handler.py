"""Carry out a worker's tasks."""

from __future__ import annotations

import time
from collections.abc import Hashable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.stages import STAGE_MODELS
from pagelift.config.values import show_shape
from pagelift.document.running import REACH
from pagelift.inference import paddlex_bridge
from pagelift.inference.context import Context
from pagelift.inference.loader import Loader
from pagelift.inference.local import LocalEngine
from pagelift.inference.shared.client import Pause
from pagelift.inputs.base import InputFile
from pagelift.inputs.kinds import OFFICE, kind_of, open_input
from pagelift.inputs.pdf.canvas import free_memory
from pagelift.inputs.size import check_size, check_unchanged, stamp_of
from pagelift.layout.model import stage as page_model
from pagelift.pipeline import extract_page
from pagelift.records.errors import InputError, UnavailableError
from pagelift.runtime.pictures import page_picture, save_figures, shown_canvas
from pagelift.runtime.tasks import (
    Count,
    Done,
    Draw,
    ExtendSearchable,
    Extract,
    Open,
    Opened,
    PageTask,
    Prepare,
    Prepared,
    Setup,
    Task,
)
from pagelift.sample_check import check_on_sample
from pagelift.system.files import sha256_of

# An open PDF keeps every object that it has read, so it is opened afresh now and then.
_PAGES_PER_OPENING = 200


class Handler:
    def __init__(self, setup: Setup, clock_paused: Pause) -> None:
        self._setup, self._clock_paused = setup, clock_paused
        self._loaders: dict[int, Loader] = {}
        self._document: tuple[object, InputFile] | None = None
        self._pages_read = 0
        self._pictures_read: dict[Hashable, Any] = {}  # of the open document

    def __call__(self, task: Task) -> Opened | Done | Prepared | bytes | list[int] | list[str]:
        if isinstance(task, Open):
            return self._open(task)
        if isinstance(task, Prepare):
            return self._prepare(task)
        if isinstance(task, Count):
            return [self._page_count(path, task.password) if path else 0 for path in task.paths]
        try:
            if isinstance(task, ExtendSearchable):
                return self._extend_searchable(task)
            document = self._document_of(task)
            if isinstance(task, Draw):
                return page_picture(document.page(task.number).canvas)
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
            document = self._opened(path, task.password)
        except (InputError, UnavailableError) as error:
            return replace(opened, error=error)
        document.close()
        return replace(opened, page_count=document.page_count, needs_password=document.needs_password)

    def _opened(self, path: Path, password: str | None) -> InputFile:
        """LibreOffice has a time limit of its own."""
        with self._clock_paused() if kind_of(path) is OFFICE else nullcontext():
            return open_input(path, self._setup.settings.limits, password)

    def _page_count(self, path: str, password: str | None) -> int:
        try:
            if kind_of(Path(path)).is_converted:  # it is taken for one page until its turn comes
                return 1
            document = self._opened(Path(path), password)
        except InputError:
            return 0
        document.close()
        return document.page_count

    def _extend_searchable(self, task: ExtendSearchable) -> list[str]:
        from pagelift.writers.searchable.steps import (  # its libraries are imported only when needed
            cautions,
            extend,
        )

        with self._opened(Path(task.file.path), task.file.password) as source:
            extend(Path(task.target), source, task.numbers, task.texts)
            return cautions(source) if task.numbers.start == 1 else []

    def _document_of(self, task: PageTask) -> InputFile:
        path = Path(task.file.path)
        check_unchanged(path, task.stamp)
        key = task.file, stamp_of(path), task.version
        if self._document and (self._document[0] != key or self._pages_read >= _PAGES_PER_OPENING):
            self._document[1].close()
            self._document, self._pages_read, self._pictures_read = None, 0, {}
        self._document = self._document or (
            key,
            self._opened(path, task.file.password),
        )
        self._pages_read += 1
        return self._document[1]

    def _extract(self, task: Extract, document: InputFile) -> Done:
        context = Context(self._loader(task.threads), task.settings or self._setup.settings, task.run_began)
        if not task.settings:  # a request's own settings may read a picture otherwise
            context.pictures_read = self._pictures_read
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
            if STAGE_MODELS[task.stage].through_paddlex:
                paddlex_bridge.predictor(model)
            if isinstance(model.engine, LocalEngine) and not model.info.shapes:  # the others are warm
                model.engine.warm()
        info = model.info
        shapes = ", ".join(map(show_shape, info.shapes)) or str(info.range)
        return Prepared(info.record, info.state, shapes, time.perf_counter() - start)
