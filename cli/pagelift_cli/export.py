"""The `export` command."""

from __future__ import annotations

from pathlib import Path

from pagelift.batch.export import export
from pagelift.batch.pool import local_pool
from pagelift.config.load import default_settings
from pagelift.config.settings import Settings
from pagelift.core.text import counted
from pagelift_cli import display
from pagelift_cli.parse import known_formats


def run_export(settings: Settings, folder: Path, formats: str, password: str | None) -> int:
    """Returns the exit status."""
    names, documents, pages, failed = known_formats(formats), 0, 0, False
    # The one worker only draws pages, so no setting for models applies.
    drawing = default_settings().model_copy(update={"device": "cpu", "limits": settings.limits})
    with local_pool(drawing, 1, verbose=display.is_verbose()) as pool:
        for done in export(folder, names, settings.output, pool, password):
            documents, pages, failed = documents + 1, pages + done.pages, failed or bool(done.errors)
            for number, reason in done.errors.items():
                display.error(f"{folder / done.name}, page {number}: {reason}", one_line=True)
    display.say(
        f"Wrote {', '.join(sorted(names))} for {counted(pages, 'page')} of {counted(documents, 'document')}."
    )
    return int(failed)
