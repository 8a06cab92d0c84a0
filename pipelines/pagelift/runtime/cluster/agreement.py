"""Keep a cluster's nodes from mixing models in one run.

Each node has a cache and a network of its own, so one may lack a model that a stage can do without.
"""

from __future__ import annotations

from pagelift.config.catalog import PAGE_MODEL
from pagelift.config.settings import Settings
from pagelift.config.stages import STAGE_MODELS, StageName
from pagelift.records.errors import UnavailableError
from pagelift.runtime.tasks import Done

_NO_MODEL = "no model"


class ModelAgreement:
    """Checks that all pages use the same optional models. The first page that needs one decides."""

    def __init__(self, settings: Settings) -> None:
        self._stages = [stage for stage in STAGE_MODELS if settings.can_do_without(stage)]
        self._decided: dict[StageName, str] = {}

    def check(self, done: Done) -> None:
        """Raises if the page was made with other models than the run's."""
        for stage in self._stages:
            run = done.page.stages.get(stage)
            if stage in done.lacked:
                model = _NO_MODEL
            elif run and run.model != PAGE_MODEL:
                model = run.model
            else:
                continue
            decided = self._decided.setdefault(stage, model)
            if model != decided:
                raise UnavailableError(
                    f"{stage}: this page's node has {model}, but the run began with {decided}",
                    "Run `pagelift models pull` on every node, and then this command again",
                )
