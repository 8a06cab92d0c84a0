"""Load models ahead of the pages: to check explicit choices, and to warm up."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Sequence
from pathlib import Path

from pagelift.config.load import default_settings
from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.inference.models.store import ModelStore
from pagelift.inference.optional import do_without
from pagelift.records.errors import ModelMissingError, UnavailableError, WorkerDiedError
from pagelift.runtime.pool import Pool
from pagelift.runtime.tasks import Prepare, Prepared


def check_choices(settings: Settings, pool: Pool) -> None:
    """Check each stage's explicit backend, precision, shape range and model folder before any work."""
    vlm_in_use(settings)
    for stage in settings.stages_in_use():
        own, usual = settings.stages[stage], default_settings().stages[stage]
        if Path(own.model).is_absolute():
            ModelStore(settings).check_folder(own.model)
        if own.backend != "auto" or own.precision or own.shape != usual.shape:
            # A model that is not here yet is checked when a page needs it, which may be never.
            with contextlib.suppress(ModelMissingError):
                try:
                    pool.submit(Prepare(stage, warm=False, threads=pool.threads_for())).result()
                except WorkerDiedError as error:
                    raise _died_loading(stage, error) from error


def vlm_in_use(settings: Settings) -> str:
    """Describe the VLM's model, dialect and `read` setting, or return "" if there is no VLM.

    Raises UnavailableError if its server can't be used.
    """
    if not (vlm := settings.stages.vlm).url:
        return ""
    from pagelift.ocr.vlm.client import server_for

    server = server_for(vlm)
    return f"{server.model}, {server.dialect_name}, {vlm.read}"


def warm_stages(settings: Settings, pool: Pool, stages: Sequence[StageName]) -> list[Prepared]:
    """Get, load and run the stages' models in every worker."""
    ready: list[Prepared] = []
    for stage in stages:
        try:
            ready += pool.on_every_worker(Prepare(stage, warm=True, threads=pool.threads_for()))
        except UnavailableError as error:
            do_without(settings, stage, error, f"continuing without the {stage} model", logging.INFO)
        except WorkerDiedError as error:
            raise _died_loading(stage, error) from error
    return ready


def _died_loading(stage: StageName, error: WorkerDiedError) -> UnavailableError:
    return UnavailableError(
        f"{stage}: while its model was loading, {error}. Choose another --backend {stage}=NAME"
    )
