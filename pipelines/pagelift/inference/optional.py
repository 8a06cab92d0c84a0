"""Go on without an optional model that is missing or fails to load."""

from __future__ import annotations

import logging

from pagelift.config.settings import Settings
from pagelift.config.stages import StageName
from pagelift.records.errors import ModelMissingError, UnavailableError

log = logging.getLogger(__name__)


def do_without(
    settings: Settings, stage: StageName, error: UnavailableError, effect: str, level: int = logging.DEBUG
) -> None:
    """Log the error with its effect, or raise it if the user asked for what failed.

    It is a warning, unless the model is merely absent from a folder of the user's choosing. Then it has `level`.
    """
    is_missing = isinstance(error, ModelMissingError)
    if not settings.can_do_without(stage) or (settings.names_precision(stage) and not is_missing):
        raise error
    log.log(level if is_missing and settings.models_dir else logging.WARNING, "%s: %s", effect, error)
