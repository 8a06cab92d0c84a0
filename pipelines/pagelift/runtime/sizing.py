"""Estimate what a run needs: memory, from the models that it may load, and whether one worker will do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.inference.models.store import ModelStore
from pagelift.inference.placement import prefers_cpu
from pagelift.inputs.find import Input

_MB = 1 << 20
# A worker with its pages, the page model and the small default models for OCR.
_WORKER = 800 * _MB
# What a larger model adds. A third party measured PP-DocLayoutV3, and the models of its family are
# taken to be like it. The others are estimates.
_LARGE_MODELS = {
    r"PP-DocLayout(V\d|_plus-L|-L)|RT-DETR": 1240 * _MB,
    r"UniMERNet|PP-FormulaNet(_plus)?-[ML]": 2000 * _MB,
    r"PP-FormulaNet": 800 * _MB,
    r"_server_|_medium_|UVDoc|LaTeX_OCR": 400 * _MB,
}
# A model with large files adds at least this many times their size, whatever its name.
_LARGE_WEIGHTS = 50 * _MB  # bytes
_COPIES_OF_WEIGHTS = 3
_SMALL_FILE = 64_000  # bytes; of real PDFs below this, four in five have three pages at most


class MemoryNeeds(NamedTuple):
    worker: int  # bytes, for each
    engine: int  # and for each engine process

    def workers_in(self, memory: int, engines: int) -> int:
        return max(1, (memory - engines * self.engine) // self.worker)


def memory_needs(settings: Settings, shared_engines: bool) -> MemoryNeeds:
    worker, engine = _WORKER, 0
    for stage in settings.stages_in_use():
        if shared_engines and not prefers_cpu(settings.on_gpu(), stage):
            engine += _added_by(settings, stage)
        else:
            worker += _added_by(settings, stage)
    return MemoryNeeds(worker, engine)


def is_short_run(inputs: Sequence[Input]) -> bool:
    """Guess, without opening it, whether the only input has so few pages that no second worker will start."""
    with suppress(OSError, ValueError):
        return len(inputs) == 1 and (
            inputs[0].looks_like_image or Path(inputs[0].path).stat().st_size < _SMALL_FILE
        )
    return False


def _added_by(settings: Settings, stage: StageName) -> int:
    own, store = settings.stages[stage], ModelStore(settings)
    runs_on_no_page = stage == "layout" and not (settings.reads_pixels or settings.stages.layout.paddle_named)
    if own.model == PAGE_MODEL or runs_on_no_page:
        return 0
    if folders := store.at_hand(stage):
        folder = folders[0]
        name, weights = folder.path.name, sum(file.stat().st_size for file in folder.files(folder.formats[0]))
    elif settings.models_dir or settings.offline:
        return 0
    else:
        name, weights = store.wanted(stage)[0], 0
    by_name = next((size for pattern, size in _LARGE_MODELS.items() if re.search(pattern, name)), 0)
    return max(by_name, _COPIES_OF_WEIGHTS * weights if weights > _LARGE_WEIGHTS else 0)
