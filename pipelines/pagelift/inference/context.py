"""What a stage is given besides the page: the settings, and models that are loaded on demand and timed."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.inference.engine import Model
from pagelift.inference.loader import Loader
from pagelift.inference.optional import do_without
from pagelift.records.errors import UnavailableError
from pagelift.records.page import StageRun


class Context:
    def __init__(self, loader: Loader, settings: Settings, run_began: float = math.inf) -> None:
        self.loader, self.settings, self._run_began = loader, settings, run_began
        self.ran: dict[str, StageRun] = {}
        self.lacked: set[StageName] = set()  # models that the page did without
        self.seconds: dict[str, float] = defaultdict(float)
        self.pictures_read: dict[Hashable, Any] = {}  # a worker shares this among a document's pages
        self._inner = 0.0

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Count time under `name`, less what is counted under another name within."""
        outer, self._inner, start = self._inner, 0.0, time.perf_counter()
        try:
            yield
        finally:
            elapsed = time.perf_counter() - start
            self.seconds[name] += elapsed - self._inner
            self._inner = outer + elapsed

    @contextmanager
    def using(self, stage: StageName) -> Iterator[Model]:
        with self.timed("load"):
            model = self.loader.get(stage)
        with self.timed(stage):
            yield model
        self.ran[stage] = model.info.record

    def turn_to(self, language: str) -> None:
        """Switch to this language's recogniser for the rest of the page, or raise."""
        other = self.loader.in_language(language)
        with self.timed("load"):
            other.get("rec")
        self.loader = other

    def at_hand(self, *stages: StageName) -> bool:
        """Return whether these stages' models were on this machine when the run began.

        A model that arrives during the run does not count, since only some pages would get it.
        """
        missing = {stage for stage in stages if not self.loader.store.was_at_hand(stage, self._run_began)}
        self.lacked |= missing
        return not missing

    def is_available(self, stage: StageName, otherwise: str) -> bool:
        """Load an optional stage's model, and return whether that worked.

        A failure is logged with the effect `otherwise`, or raised if the model was asked for by name.
        """
        try:
            with self.timed("load"):
                self.loader.get(stage)
        except UnavailableError as error:
            do_without(self.settings, stage, error, otherwise)
            self.lacked.add(stage)
            return False
        return True
